"""The pass that follows the solved game's choices, and values them by other worths.

With V the solved table, and B' and F' the worths of banking and of a farkle against some policy,

    W(t, n) = B'(t) where V banks, else farkle[n] * F' + sum of chance * W(V's best option)

Ties go as everywhere: to banking, then to more points, then to the later hand. A pruned option can
win no tie, so the prunings of `turn` hold here too.
"""

import numpy as np

from farkle_kernels.batch import Scratch
from farkle_kernels.compiling import helper
from farkle_kernels.exact import hold_finished
from farkle_kernels.score_sets import BANK, UNPRUNED, ScoreSets
from farkle_kernels.signed import SMALLEST
from farkle_kernels.simd import (
    LANES,
    Floats,
    Lanes,
    any_above,
    copy_sign,
    load,
    maximum,
    multiply,
    multiply_add,
    splat,
    store,
    where_above,
)
from farkle_kernels.ties import TIE
from farkle_kernels.turn import _span, beats_hot_dice, pruning_at


@helper
def follow_pass(sets: ScoreSets, solved: Scratch, followed: Scratch, top: int) -> None:
    """Fill the hands of `followed`, whose BANK column is given, from a filled `solved`.

    The solved table is used up: each cell that banks is raised a little, so that it wins ties.
    """
    keys, table, rolled = solved.table, followed.table, solved.rolled
    frames, last = load(solved.frames, 0), top * sets.row + BANK * LANES
    lower, higher = tie_factors(frames)
    bank = full = load(keys, last)
    orderly, farkle = not any_above(load(solved.farkles, 0), bank), load(followed.farkles, 0)
    store(keys, last, multiply_add(bank, higher, splat(SMALLEST)))
    for hand in range(len(rolled)):
        rolled[hand] = 1 << 62
    for row in range(top - 1, -1, -1):
        start = row * sets.row
        pruning = pruning_at(sets, rolled, row) if orderly else UNPRUNED
        bank_above, bank = bank, load(keys, start + BANK * LANES)
        best, raised = bank, multiply_add(bank, higher, splat(SMALLEST))
        for hand in range(sets.full, 0, -1):
            if row < len(sets.reachable) and not sets.reachable[row, hand]:
                continue
            value, worth = load(keys, start + hand * LANES), load(table, start + BANK * LANES)
            rolling, key = multiply(value, lower), raised
            banking = splat(-np.inf) if hand == sets.must_roll else bank
            if any_above(rolling, banking):
                rolled[hand] = row
                roll = _roll(sets, pruning, hand, keys, table, start, last, farkle)
                worth = where_above(rolling, banking, roll, worth)
                key = where_above(rolling, banking, value, raised)
            store(keys, start + hand * LANES, key)
            store(table, start + hand * LANES, worth)
            best = maximum(best, value)
            if hand == sets.full:
                full = value
        store(keys, start + BANK * LANES, raised)
        hold_finished(sets, keys, start)
        hold_finished(sets, table, start)
        hot_dice_lose = beats_hot_dice(sets, best, full)
        orderly = orderly and not any_above(bank, bank_above) and not hot_dice_lose


@helper
def tie_factors(frames: Lanes) -> tuple[Lanes, Lanes]:
    """Those that lower a worth by the gap of a tie, and that raise it by two.

    Worths are at least 0 in frame 0 and at most 0 in frame 1, so the factors differ by lane.
    """
    lower = multiply_add(frames, splat(2 * TIE), splat(1 - TIE))
    return lower, multiply_add(frames, splat(-4 * TIE), splat(1 + 2 * TIE))


@helper
def lowered(keys: Lanes) -> Lanes:
    """By the gap of a tie. The frame does not tell a key's sign: a sure win's is raised past 0."""
    return multiply_add(copy_sign(keys, splat(1.0)), splat(-TIE), keys)


@helper
def _roll(
    sets: ScoreSets,
    pruning: int,
    hand: int,
    keys: Floats,
    table: Floats,
    start: int,
    last: int,
    farkle: Lanes,
) -> Lanes:
    """The followed worth of rolling a hand. Later options win ties, being richer."""
    total = multiply(splat(sets.farkle[hand]), farkle)
    for group in _span(sets.spans[pruning, hand, 0], sets.spans[pruning, hand, 1]):
        bar, shared = splat(-np.inf), splat(0.0)
        for term in _span(sets.groups[group, 0], sets.groups[group, 1]):
            cell = min(start + sets.offsets[term], last)
            key = load(keys, cell)
            shared = where_above(bar, key, shared, load(table, cell))
            bar = where_above(bar, key, bar, lowered(key))
        for term in _span(sets.groups[group, 1], sets.groups[group, 2]):
            cell = min(start + sets.offsets[term], last)
            worth = where_above(bar, load(keys, cell), shared, load(table, cell))
            total = multiply_add(splat(sets.chances[term]), worth, total)
    return total
