"""One backward pass over a batch of turns, which knows nothing of the game around them.

With B(t) the worth of banking t steps and F that of a farkle, a turn with the hand n is worth

    V(t, n) = max(B(t), farkle[n] * F + sum over score sets of chance * max of V(t + steps, left))

B is -inf where banking is not allowed. The table ends at row `top`: every total from there up is
worth B(top). Each lane holds one turn, in a flat table of [row, column, lane].
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.exact import hold_finished, stop_at_goal
from farkle_kernels.score_sets import BANK, BEST, CEILING, FARKLE, UNPRUNED, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    Lanes,
    any_above,
    copy_sign,
    load,
    maximum,
    multiply_add,
    splat,
    store,
)

_ROUNDING = 1e-14  # of the worth of a roll, which is a sum of some hundred terms


class Banked(NamedTuple):
    """What the rolls that end in a bank add to each state. It holds for as long as the banks do."""

    sums: Floats  # [row, hand - 1, lane], flat
    prunings: Integers  # [row, hand - 1], flat: the one that each sum is for, or `UNPRUNED`


def new_table(sets: ScoreSets, top: int) -> Floats:
    """A flat table for rows 0 to `top`, on a cache line so that no load straddles two."""
    space = np.empty((top + 1) * sets.row + 8)
    start = -space.ctypes.data % 64 // 8
    return space[start : start + (top + 1) * sets.row]


def turn_values(
    sets: ScoreSets,
    bank: Floats,
    farkle: Floats,
    rows: int | None = None,
    *,
    goals: ArrayLike | None = None,
    won: ArrayLike | None = None,
) -> Floats:
    """V[turn, row, hand - 1] of any number of turns, from bank[turn, row] and farkle[turn].

    The result has as many rows as `bank`, unless `rows` asks for more or fewer. `won` is the worth
    of winning at once, by default that of the last row, and `goals` are the rows of an exact goal.
    """
    values = np.empty((len(bank), bank.shape[1] if rows is None else rows, sets.full))
    # Arrays of another kind, read-only ones included, would each be compiled for anew.
    bank, farkle = (np.require(array, np.float64, ("C", "A", "W")) for array in (bank, farkle))
    goals = np.full(len(bank), bank.shape[1] if goals is None else goals, np.int64)
    won = np.full(len(bank), bank[:, -1] if won is None else won, np.float64)
    _fill_values(sets, bank, farkle, goals, won, new_table(sets, bank.shape[1] - 1), values)
    return values


@kernel
def _fill_values(
    sets: ScoreSets,
    bank: Floats,
    farkle: Floats,
    goals: Integers,
    won: Floats,
    table: Floats,
    values: Floats,
) -> None:
    turns, rows = bank.shape
    farkles, rolled = np.empty(LANES), np.empty(sets.full + 1, np.int64)
    for first in range(0, turns, LANES):
        for lane in range(LANES):
            turn = min(first + lane, turns - 1)
            farkles[lane] = farkle[turn]
            for row in range(rows):
                table[row * sets.row + lane] = bank[turn, row]
            stop_at_goal(sets, table, lane, goals[turn], rows - 1, won[turn], farkle[turn])
        turn_pass(sets, table, rows - 1, load(farkles, 0), rolled, 0, False)
        for lane in range(min(LANES, turns - first)):
            for row in range(values.shape[1]):
                start = min(row, rows - 1) * sets.row + LANES + lane
                for hand in range(sets.full):
                    values[first + lane, row, hand] = table[start + hand * LANES]


@helper
def turn_pass(
    sets: ScoreSets,
    table: Floats,
    top: int,
    farkle: Lanes,
    rolled: Integers,
    sparse_rows: int,
    never_hurt: bool,
) -> None:
    """Fill the hands of a table whose BANK column is given.

    In the first `sparse_rows` rows, states that the turn's start cannot reach are passed over.
    `never_hurt` is the caller's word that more points never hurt, which is otherwise checked.
    `rolled` is scratch space: the lowest row so far at which each hand rolls in some lane.
    """
    pass_rows(sets, table, None, top, top, farkle, rolled, sparse_rows, never_hurt, True)


@helper
def pass_rows(
    sets: ScoreSets,
    table: Floats,
    banked: Banked | None,
    top: int,
    rows: int,
    farkle: Lanes,
    rolled: Integers,
    sparse_rows: int,
    never_hurt: bool,
    orderly: bool,
) -> int:
    """`turn_pass`, for the first `rows` rows of a table whose others are filled.

    The shortcuts need that in the rows above, more points never hurt and no hand beats hot dice.
    `orderly` says so of the filled rows. Returns the highest row passed without them, or -1.
    """
    last, best_at = top * sets.row + BANK * LANES, (sets.full + BEST) * LANES
    for column in range(1, sets.full + BEST + 1):
        store(table, last + column * LANES, load(table, last))
    for hand in range(1, sets.full + 1):
        rolled[hand] = _first_roll(sets, table, hand, rows, min(rows + sets.reach[hand] + 1, top))
    bank, best = load(table, rows * sets.row + BANK * LANES), load(table, rows * sets.row + best_at)
    full, unpruned_from = load(table, rows * sets.row + sets.full * LANES), -1
    orderly = orderly and (never_hurt or not any_above(farkle, load(table, last)))
    for row in range(rows - 1, -1, -1):
        start = row * sets.row
        unpruned_from = unpruned_from if orderly else max(unpruned_from, row)
        pruning = pruning_at(sets, rolled, row) if orderly else UNPRUNED
        is_sparse = row < sparse_rows
        bank_above, best_above = bank, best
        bank = best = load(table, start + BANK * LANES)
        may_skip, banks = orderly and not any_above(farkle, bank), False
        for hand in range(sets.full, 0, -1):
            if is_sparse and not sets.reachable[row, hand]:
                continue
            # A hand that has just banked gets a cheap upper bound first.
            banks = banks and sets.is_nested
            if may_skip and not banks and rolled[hand] > row + 1 and hand != sets.must_roll:
                ceiling = _roll(sets, CEILING, hand, table, start, last, farkle)
                banks = not any_above(ceiling, bank)
            value = bank
            if not banks:
                value = _roll_again(sets, pruning, hand, table, banked, row, last, farkle)
                if any_above(value, bank):
                    rolled[hand] = row
                if hand != sets.must_roll:
                    value = maximum(value, bank)
                best = maximum(best, value)
            store(table, start + hand * LANES, value)
            if hand == sets.full:
                full = value
        hold_finished(sets, table, start)
        falls = not never_hurt and any_above(bank, bank_above)
        orderly = orderly and not falls and not beats_hot_dice(sets, best, full)
        if is_sparse:  # the row above bounds the hands that were passed over
            best = maximum(best, best_above)
        store(table, start + best_at, best)
        store(table, start + (sets.full + FARKLE) * LANES, farkle)
    return unpruned_from


@helper
def _first_roll(sets: ScoreSets, table: Floats, hand: int, first: int, end: int) -> int:
    """The lowest of these filled rows in which a hand rolls in some lane."""
    for row in range(first, end):
        start = row * sets.row
        if any_above(load(table, start + hand * LANES), load(table, start + BANK * LANES)):
            return row
    return 1 << 62


@helper
def beats_hot_dice(sets: ScoreSets, best: Lanes, full: Lanes) -> bool:
    """Whether a hand does, although the prunings count on none doing so.

    Next to the goal, all hands that cannot farkle are worth the same but for rounding.
    """
    if not sets.trusts_hot_dice or not any_above(best, full):
        return False
    return bool(any_above(best, multiply_add(copy_sign(splat(_ROUNDING), full), full, full)))


@helper
def pruning_at(sets: ScoreSets, rolled: Integers, row: int) -> int:
    """By how many of the first hands bank after every keep that leaves them from this row."""
    hands = 0
    while hands + 1 < sets.full and rolled[hands + 1] > row + sets.reach[hands + 1]:
        hands += 1
    return int(sets.prunings[hands])


@helper
def _roll(
    sets: ScoreSets, pruning: int, hand: int, table: Floats, start: int, last: int, farkle: Lanes
) -> Lanes:
    """The worth of rolling a hand, in the row that begins at `start`."""
    first, end = sets.spans[pruning, hand, 0], sets.spans[pruning, hand, 1]
    total = multiply_add(splat(sets.farkle[hand]), farkle, splat(0.0))
    return _add_groups(sets, first, end, table, start, last, total)


@helper
def _roll_again(
    sets: ScoreSets,
    pruning: int,
    hand: int,
    table: Floats,
    banked: Banked | None,
    row: int,
    last: int,
    farkle: Lanes,
) -> Lanes:
    """`_roll`, with what an earlier pass has added up already."""
    first, end = sets.spans[pruning, hand, 0], sets.spans[pruning, hand, 1]
    start, total = row * sets.row, splat(0.0)
    if banked is not None and sets.spans[pruning, hand, 2] > first:
        state = row * sets.full + hand - 1
        if banked.prunings[state] != pruning:
            banked.prunings[state] = pruning
            store(banked.sums, state * LANES, _add_sets(sets, first, table, start, last, total))
        total, first = load(banked.sums, state * LANES), first + 1
    total = multiply_add(splat(sets.farkle[hand]), farkle, total)
    return _add_groups(sets, first, end, table, start, last, total)


@helper
def _add_groups(
    sets: ScoreSets,
    first_group: int,
    groups: int,
    table: Floats,
    start: int,
    last: int,
    total: Lanes,
) -> Lanes:
    for group in _span(first_group, groups):
        if start + sets.groups[group, 3] >= last:
            return multiply_add(splat(sets.rest[group]), load(table, last), total)
        first, middle, end = sets.groups[group, 0], sets.groups[group, 1], sets.groups[group, 2]
        if first == middle:
            total = _add_sets(sets, group, table, start, last, total)
            continue
        shared = load(table, min(start + sets.offsets[first], last))
        for term in _span(first + 1, middle):
            shared = maximum(shared, load(table, min(start + sets.offsets[term], last)))
        for term in _span(middle, end):
            best = maximum(shared, load(table, min(start + sets.offsets[term], last)))
            total = multiply_add(splat(sets.chances[term]), best, total)
    return total


@helper
def _add_sets(
    sets: ScoreSets, group: int, table: Floats, start: int, last: int, total: Lanes
) -> Lanes:
    """Of a group whose sets have one option each."""
    for term in _span(sets.groups[group, 1], sets.groups[group, 2]):
        best = load(table, min(start + sets.offsets[term], last))
        total = multiply_add(splat(sets.chances[term]), best, total)
    return total


@helper
def _span(first: int, end: int) -> range:
    """A range of unsigned indices, which Numba need not test for wrapping around."""
    return range(np.uint64(first), np.uint64(end))
