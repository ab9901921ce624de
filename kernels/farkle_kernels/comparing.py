"""How far two solutions differ in each turn: in its chances, and in how it ranks its states.

    deviation = max over all cells of 2 |a - b| / (a + b)

Neighbouring turns rank their states almost alike. So each is sorted by insertion from the order
of the one before it, which takes little more than one look at each state.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.signed import SMALLEST
from farkle_kernels.simd import Floats, Integers


class Frames(NamedTuple):
    """Turns [neighbour, series, cell] in both frames. Along `neighbour` they change little."""

    win: Floats
    win_less_one: Floats


def compare_turns(
    a: Frames, b: Frames, ranked: Integers, tie: float
) -> tuple[Floats, NDArray[np.bool_]]:
    """For each [neighbour, series], the deviation and whether the `ranked` cells rank otherwise.

    They do if each puts another of two cells ahead. Two chances (of losing, for a likely winner)
    tie where their relative gap is under `tie`, and a tie agrees with either order.
    """
    first_odds = a.win[0] / (SMALLEST - a.win_less_one[0])
    orders = np.ascontiguousarray(ranked[np.argsort(first_odds[:, ranked])], np.uint32)
    deviations, differs = np.empty(a.win.shape[:2]), np.empty(a.win.shape[:2], np.bool_)
    _compare(a, b, orders, tie, np.empty((3, a.win.shape[2])), deviations, differs)
    return deviations, differs


@kernel
def _compare(
    a: Frames,
    b: Frames,
    orders: NDArray[np.uint32],
    tie: float,
    room: Floats,
    deviations: Floats,
    differs: NDArray[np.bool_],
) -> None:
    keys_a, keys_b, rising = room[0], room[1], room[2]
    for turn in range(a.win.shape[0]):
        for series in range(a.win.shape[1]):
            deviations[turn, series] = _deviation(a.win[turn, series], b.win[turn, series])
            _fill_keys(a.win[turn, series], a.win_less_one[turn, series], keys_a)
            _fill_keys(b.win[turn, series], b.win_less_one[turn, series], keys_b)
            _sort(keys_a, orders[series], rising)
            differs[turn, series] = _reverses(keys_b, orders[series], rising, tie)


@helper
def _deviation(a: Floats, b: Floats) -> float:
    half = 0.0
    for cell in range(len(a)):
        gap, total = abs(a[cell] - b[cell]), a[cell] + b[cell] + SMALLEST
        if gap > half * total:
            half = gap / total
    return 2.0 * half


@helper
def _fill_keys(win: Floats, win_less_one: Floats, keys: Floats) -> None:
    """Keys rise with the chance, and keep the relative gaps of the smaller of win and lose."""
    for cell in range(len(keys)):
        likely = 0.25 / (SMALLEST - win_less_one[cell])
        keys[cell] = win[cell] if win[cell] <= 0.5 else likely


@helper
def _sort(keys: Floats, order: NDArray[np.uint32], rising: Floats) -> None:
    """Put `order` in the order of its cells' keys, and those keys in `rising`."""
    for index in range(len(order)):
        cell, place = order[index], index
        while place > 0 and rising[place - 1] > keys[cell]:
            rising[place], order[place] = rising[place - 1], order[place - 1]
            place -= 1
        rising[place], order[place] = keys[cell], cell


@helper
def _is_above(high: float, low: float, tie: float) -> bool:
    return (high > low) & (high - low >= tie * high)


@helper
def _reverses(keys: Floats, order: NDArray[np.uint32], rising: Floats, tie: float) -> bool:
    """Whether these keys put a cell below one that `rising` puts it above."""
    below, highest = 0, 0.0  # the cells below this one by `rising`, and their highest key
    for index in range(len(order)):
        while _is_above(rising[index], rising[below], tie):
            highest = max(highest, keys[order[below]])
            below += 1
        if _is_above(highest, keys[order[index]], tie):
            return True
    return False
