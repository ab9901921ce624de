"""Comparing plays, by signed chances or by plain worths, as `farkle_kernels.ties` does."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.ties import TIE
from farkle_solver.game.referee import Action
from farkle_solver.game.turn_model import TurnModel

Signed = TypeVar("Signed", float, Floats)


def lead(a: Signed, b: Signed) -> Signed:
    """How much likelier a win is under `a` than under `b`."""
    return (_is_likely(a) * 1.0 - _is_likely(b)) + (a - b)  # type: ignore[no-any-return]


def tied(a: Signed, b: Signed) -> Any:
    """Whether the chances (of losing, for a likely winner) differ by under `TIE`, relatively."""
    gap = abs(lead(a, b))
    return (gap == 0) | (gap < TIE * abs(a)) | (gap < TIE * abs(b))


def ranks(signed: Sequence[float]) -> list[int]:
    """1 for the worst chance and counting up, with tied neighbours sharing a rank."""
    order = sorted(range(len(signed)), key=lambda i: (_is_likely(signed[i]), signed[i]))
    result = [1] * len(signed)
    for worse, better in pairwise(order):
        result[better] = result[worse] + (not tied(signed[better], signed[worse]))
    return result


def _is_likely(signed: Any) -> Any:
    """`np.signbit`, which is slow for one number."""
    return math.copysign(1, signed) < 0 if isinstance(signed, float) else np.signbit(signed)


def as_good(worth: Floats, best: Floats) -> NDArray[np.bool_]:
    """`tied` or better, for plain worths such as points."""
    return worth >= best - TIE * np.abs(best)


def best_first(levels: Sequence[float], actions: Sequence[Action]) -> list[int]:
    """The order of a roll's keeps, given as `keeps` lists them. Tied ones share a level."""
    return sorted(range(len(levels)), key=lambda i: (-levels[i], actions[i] != "bank"))


def best_options(model: TurnModel, worths: Floats, banks: NDArray[np.bool_]) -> Integers:
    """[..., set] the option to take, from the plain worth and the action of each [..., option]."""
    firsts, count = model.first_option[:-1], len(model.steps)
    best = np.maximum.reduceat(worths, firsts, axis=-1).repeat(np.diff(model.first_option), -1)
    order = np.arange(count) + count * (2 * ~as_good(worths, best) + ~banks)
    return np.asarray(np.minimum.reduceat(order, firsts, axis=-1) % count)
