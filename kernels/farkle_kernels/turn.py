"""One backward pass over a batch of turns, which knows nothing of the game around them.

With B(t) the worth of banking t steps and F that of a farkle, a turn with n dice in hand is worth

    V(t, n) = max(B(t), farkle[n] * F + sum over score sets of chance * max of V(t + steps, left))

B is -inf where banking is not allowed. The table ends at row `top`: every total from there up is
worth B(top). Each lane holds one turn, in a flat table of [row, column, lane].
"""

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.score_sets import BANK, BEST, CEILING, COLUMNS, FARKLE, ROW, UNPRUNED, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    Lanes,
    any_above,
    load,
    maximum,
    multiply_add,
    splat,
    store,
)


def new_table(top: int) -> Floats:
    """A flat table for rows 0 to `top`, on a cache line so that no load straddles two."""
    space = np.empty((top + 1) * ROW + 8)
    start = -space.ctypes.data % 64 // 8
    return space[start : start + (top + 1) * ROW]


def turn_values(sets: ScoreSets, bank: Floats, farkle: Floats, rows: int | None = None) -> Floats:
    """V[turn, row, hand - 1] of any number of turns, from bank[turn, row] and farkle[turn].

    The result has as many rows as `bank`, unless `rows` asks for more or fewer.
    """
    values = np.empty((len(bank), bank.shape[1] if rows is None else rows, sets.dice))
    # Arrays of another kind, read-only ones included, would each be compiled for anew.
    bank, farkle = (np.require(array, np.float64, ("C", "A", "W")) for array in (bank, farkle))
    _fill_values(sets, bank, farkle, new_table(bank.shape[1] - 1), values)
    return values


@kernel
def _fill_values(
    sets: ScoreSets, bank: Floats, farkle: Floats, table: Floats, values: Floats
) -> None:
    turns, rows = bank.shape
    farkles, rolled = np.empty(LANES), np.empty(COLUMNS, np.int64)
    for first in range(0, turns, LANES):
        for lane in range(LANES):
            turn = min(first + lane, turns - 1)
            farkles[lane] = farkle[turn]
            for row in range(rows):
                table[row * ROW + lane] = bank[turn, row]
        turn_pass(sets, table, rows - 1, load(farkles, 0), rolled, 0, False)
        for lane in range(min(LANES, turns - first)):
            for row in range(values.shape[1]):
                start = min(row, rows - 1) * ROW + LANES + lane
                for hand in range(sets.dice):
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
    pass_rows(sets, table, top, top, farkle, rolled, sparse_rows, never_hurt, True)


@helper
def pass_rows(
    sets: ScoreSets,
    table: Floats,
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
    last = top * ROW + BANK * LANES
    for column in range(1, BEST + 1):
        store(table, last + column * LANES, load(table, last))
    for hand in range(1, sets.dice + 1):
        rolled[hand] = _first_roll(table, hand, rows, min(rows + sets.reach[hand] + 1, top))
    bank, best = load(table, rows * ROW + BANK * LANES), load(table, rows * ROW + BEST * LANES)
    full, unpruned_from = load(table, rows * ROW + sets.dice * LANES), -1
    orderly = orderly and (never_hurt or not any_above(farkle, load(table, last)))
    for row in range(rows - 1, -1, -1):
        start = row * ROW
        unpruned_from = unpruned_from if orderly else max(unpruned_from, row)
        pruning = _hands_that_bank(sets, rolled, row) if orderly else UNPRUNED
        hands = sets.reachable[row] if row < sparse_rows else -1
        bank_above, best_above = bank, best
        bank = best = load(table, start + BANK * LANES)
        may_skip, all_bank = orderly and not any_above(farkle, bank), False
        for hand in range(sets.dice, 0, -1):
            if not hands >> hand & 1:
                continue
            # A hand that has just banked gets a cheap upper bound first, good for smaller ones too.
            if may_skip and not all_bank and rolled[hand] > row + 1 and hand != sets.must_roll:
                ceiling = _roll(sets, CEILING, hand, table, start, last, farkle)
                all_bank = not any_above(ceiling, bank)
            value = bank
            if not all_bank:
                value = _roll(sets, pruning, hand, table, start, last, farkle)
                if any_above(value, bank):
                    rolled[hand] = row
                if hand != sets.must_roll:
                    value = maximum(value, bank)
                best = maximum(best, value)
            store(table, start + hand * LANES, value)
            if hand == sets.dice:
                full = value
        falls = not never_hurt and any_above(bank, bank_above)
        orderly = orderly and not falls and not (sets.must_roll == 0 and any_above(best, full))
        if hands != -1:  # the row above bounds the hands that were passed over
            best = maximum(best, best_above)
        store(table, start + BEST * LANES, best)
        store(table, start + FARKLE * LANES, farkle)
    return unpruned_from


@helper
def _first_roll(table: Floats, hand: int, first: int, end: int) -> int:
    """The lowest of these filled rows in which a hand rolls in some lane."""
    for row in range(first, end):
        if any_above(load(table, row * ROW + hand * LANES), load(table, row * ROW + BANK * LANES)):
            return row
    return 1 << 62


@helper
def _hands_that_bank(sets: ScoreSets, rolled: Integers, row: int) -> int:
    """The largest k such that every keep from this row that leaves at most k dice then banks."""
    hands = 0
    while hands + 1 < sets.dice and rolled[hands + 1] > row + sets.reach[hands + 1]:
        hands += 1
    return hands


@helper
def _roll(
    sets: ScoreSets, pruning: int, hand: int, table: Floats, start: int, last: int, farkle: Lanes
) -> Lanes:
    """The worth of rolling a hand, in the row that begins at `start`."""
    total = multiply_add(splat(sets.farkle[hand]), farkle, splat(0.0))
    for group in _span(sets.spans[pruning, hand, 0], sets.spans[pruning, hand, 1]):
        first, middle, end = sets.groups[group, 0], sets.groups[group, 1], sets.groups[group, 2]
        if first == middle:
            for term in _span(middle, end):
                best = load(table, min(start + sets.offsets[term], last))
                total = multiply_add(splat(sets.chances[term]), best, total)
            continue
        shared = load(table, min(start + sets.offsets[first], last))
        for term in _span(first + 1, middle):
            shared = maximum(shared, load(table, min(start + sets.offsets[term], last)))
        for term in _span(middle, end):
            best = maximum(shared, load(table, min(start + sets.offsets[term], last)))
            total = multiply_add(splat(sets.chances[term]), best, total)
    return total


@helper
def _span(first: int, end: int) -> range:
    """A range of unsigned indices, which Numba need not test for wrapping around."""
    return range(np.uint64(first), np.uint64(end))
