"""Comparing signed chances: the gap between two, when they tie, and how they rank."""

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Floats, Integers

TIE = 1e-12


def lead(a: Floats, b: Floats) -> Floats:
    """How much likelier a win is under `a` than under `b`."""
    return (np.signbit(a) * 1.0 - np.signbit(b)) + (a - b)


def tied(a: Floats, b: Floats, tie: float = TIE) -> NDArray[np.bool_]:
    """Whether the chances (of losing, for a likely winner) differ by under `tie`, relatively."""
    gap = np.abs(lead(a, b))
    return np.asarray((gap == 0) | (gap < tie * np.maximum(np.abs(a), np.abs(b))))


def ranks(signed: Floats, tie: float = TIE) -> Integers:
    """1 for the worst chance and counting up, with tied neighbours sharing a rank."""
    order = np.lexsort((signed, np.signbit(signed)))
    rising = ~tied(signed[order[1:]], signed[order[:-1]], tie)
    result = np.empty(len(signed), np.int64)
    result[order] = np.cumsum(np.append(1, rising))[: len(signed)]
    return result
