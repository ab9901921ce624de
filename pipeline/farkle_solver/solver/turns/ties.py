"""Comparing plays, by signed chances or by plain worths, as `farkle_kernels.ties` does."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.ties import TIE
from farkle_solver.game.referee import Action
from farkle_solver.game.turn_model import TurnModel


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
