"""The best play: one backward pass over a batch of turns.

With B(t, n) the worth of banking t steps with the hand n left, and F that of a farkle,

    R(t, n) = farkle[n] * F + sum over score sets of chance * max of V(t + steps, left)
    V(t, n) = max(B(t, n), R(t, n))

A hand may also be made to roll or to bank, and each cause of a farkle has its own F.

In a regular graph whose B is the same for all hands, poor keeps are pruned and hands that must bank
are not rolled. Each such shortcut is taken only where the rows above show it to be safe. Otherwise
every keep is weighed. Where B depends on the hand, R is kept too: it is the worth of taking the
offer (t, n).
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper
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
    span,
    splat,
    store,
    where_above,
)
from farkle_kernels.turns.batch import (
    Batch,
    Lines,
    after_bank,
    bank_of,
    by_goal,
    end_table,
    farkled,
    load_banks,
    store_offer,
)

_ROUNDING = 1e-14  # of the worth of a roll, which is a sum of some hundred terms
_NEVER = 1 << 62  # a row


class Banked(NamedTuple):
    """What the rolls that end in a bank add to each state. It holds for as long as the banks do."""

    sums: Floats  # [row, hand - 1, lane], flat
    prunings: Integers  # [row, hand - 1], flat: the one that each sum is for, or `UNPRUNED`


@helper
def choose(
    sets: ScoreSets, lines: Lines, batch: Batch, top: int, rows: int, never_hurt: bool = False
) -> int:
    """Fill the table of a batch whose turns end by `top`, and return the last row that it needs.

    It is right for every hand in the first `rows` rows or, if that is 0, for all that the turn's
    start can reach. `never_hurt` is as for `pass_rows`.
    """
    banks_from = _banks_from(sets, lines, batch, rows)
    last = min(top, banks_from + sets.reach[BANK])
    load_banks(sets, lines, batch, batch.table, last)
    sparse = sparse_rows(sets, rows)
    pass_rows(sets, batch, batch.table, None, last, last, banks_from, sparse, never_hurt, True)
    return int(last)


@helper
def sparse_rows(sets: ScoreSets, rows: int) -> int:
    """The first ones, in which the states that the turn's start cannot reach are passed over."""
    return 0 if rows or sets.banks else len(sets.reachable)


@helper
def _banks_from(sets: ScoreSets, lines: Lines, batch: Batch, lowest: int) -> int:
    """A row from which on banking beats the safest roll, even if all but its farkles won."""
    if sets.must_roll or sets.is_exact or sets.banks or not (sets.is_regular and lines.is_signed):
        return _NEVER >> 1
    safest = 1.0
    for hand in range(1, sets.full + 1):
        safest = min(safest, sets.farkle[hand])
    for lane in range(LANES):
        bound = safest * batch.farkle[lane] + (1 - safest) * batch.won[lane]
        lowest, row = max(lowest, batch.least[lane]), batch.top[lane]
        if after_bank(sets, lines, batch, lane, row, 0) < bound:
            return _NEVER >> 1
        while row >= lowest and after_bank(sets, lines, batch, lane, row, 0) >= bound:
            row -= 1
        lowest = max(lowest, row + 1)
    return lowest


@helper
def pass_rows(
    sets: ScoreSets,
    batch: Batch,
    table: Floats,
    banked: Banked | None,
    top: int,
    rows: int,
    banks_from: int,
    sparse: int,
    never_hurt: bool,
    is_orderly: bool,
) -> int:
    """Fill the hands in the first `rows` rows of a table, given its banks and its rows up to `top`.

    The shortcuts need that within one keep's reach, more points never hurt and no hand beats hot
    dice. `is_orderly` says so of the rows that are filled, and `never_hurt` is the caller's word
    for the first, which is otherwise checked. Returns the highest row passed without them, or -1.
    """
    last, best_at = top * sets.row + BANK * LANES, (sets.full + BEST) * LANES
    rolled, filled, farkle = batch.rolled, batch.filled, load(batch.farkle, 0)
    end_table(sets, table, top, sets.full + BEST)
    if sets.banks or not sets.is_regular:
        _pass_every_state(sets, batch, table, rows, last)
        return rows - 1
    for hand in range(1, sets.full + 1):
        rolled[hand] = _first_roll(sets, table, hand, rows, min(rows + sets.reach[hand] + 1, top))
        filled[hand] = rows * sets.row + hand * LANES
    bank, best = load(table, rows * sets.row + BANK * LANES), load(table, rows * sets.row + best_at)
    # Until a bank's worth has fallen with more points, no other can, but for rounding.
    has_fallen = not never_hurt and (not is_orderly or any_above(farkle, load(table, last)))
    disorder, unpruned_from = _NEVER if is_orderly else rows, -1  # the lowest such row so far
    for row in range(rows - 1, -1, -1):
        start, orderly = row * sets.row, disorder > row + sets.reach[BANK]
        unpruned_from = unpruned_from if orderly else max(unpruned_from, row)
        batch.prunings[row] = pruning = _pruning_at(sets, rolled, row) if orderly else UNPRUNED
        bank_above, best_above = bank, best
        bank = best = load(table, start + BANK * LANES)
        if not never_hurt and any_above(bank, bank_above):
            disorder, has_fallen = row, True
        may_skip, banks = orderly and not any_above(farkle, bank), False
        for hand in range(sets.full, 0, -1):
            if row < sparse and not sets.reachable[row, hand]:
                continue
            # A hand that has just banked gets a cheap upper bound first.
            banks = row >= banks_from or (banks and sets.is_nested)
            if may_skip and not banks and rolled[hand] > row + 1 and hand != sets.must_roll:
                ceiling = _roll(sets, CEILING, hand, table, start, last, farkle)
                banks = not any_above(ceiling, bank)
            value = bank
            if not banks:
                roll = _roll_again(sets, pruning, hand, table, banked, row, last, farkle)
                if any_above(roll, bank):
                    rolled[hand] = row
                value = roll if hand == sets.must_roll else maximum(roll, bank)
                value = by_goal(sets, batch, row, value, bank, bank)
                best = maximum(best, value)
            if has_fallen and any_above(value, load(table, filled[hand])):
                disorder = row
            filled[hand] = start + hand * LANES
            store(table, start + hand * LANES, value)
        if _beats_hot_dice(sets, best, load(table, filled[sets.full])):
            disorder = row
        if row < sparse:  # the row above bounds the hands that were passed over
            best = maximum(best, best_above)
        store(table, start + best_at, best)
        store(table, start + (sets.full + FARKLE) * LANES, farkle)
    return unpruned_from


@helper
def _pass_every_state(sets: ScoreSets, batch: Batch, table: Floats, rows: int, last: int) -> None:
    for row in range(rows - 1, -1, -1):
        start, batch.prunings[row] = row * sets.row, UNPRUNED
        for hand in sets.order:
            first, end = sets.spans[UNPRUNED, hand, 0], sets.spans[UNPRUNED, hand, 1]
            roll, bank = (
                farkled(sets, batch, hand),
                load(table, start + bank_of(sets, hand) * LANES),
            )
            if sets.is_exact:
                roll = _add_legal(sets, first, end, batch, table, start, last, roll)
            else:
                roll = _add_groups(sets, first, end, table, start, last, roll)
            value = roll
            if sets.may_bank[hand]:
                rival = roll if sets.may_roll[hand] else splat(-np.inf)
                value = where_above(bank, rival, bank, roll)
            value = by_goal(sets, batch, row, value, bank, bank)
            store(table, start + hand * LANES, value)
            if sets.banks:
                store_offer(sets, table, row, hand, roll, value)


@helper
def _add_legal(
    sets: ScoreSets,
    first_group: int,
    groups: int,
    batch: Batch,
    table: Floats,
    start: int,
    last: int,
    total: Lanes,
) -> Lanes:
    """`_add_groups`, where no keep may pass the goal. A roll with no other is a plain farkle."""
    barred = splat(-np.inf)
    for group in span(first_group, groups):
        shared = barred
        for term in span(sets.groups[group, 0], sets.groups[group, 2]):
            cell = start + sets.offsets[term]
            best = load(table, min(cell, last))
            if not (sets.can_win and cell >= last):
                best = by_goal(sets, batch, cell // sets.row, best, best, barred)
            best = maximum(shared, best)
            if term < sets.groups[group, 1]:
                shared = best
            else:
                best = where_above(best, barred, best, load(batch.farkle, 0))
                total = multiply_add(splat(sets.chances[term]), best, total)
    return total


@helper
def _first_roll(sets: ScoreSets, table: Floats, hand: int, first: int, end: int) -> int:
    """The lowest of these filled rows in which a hand rolls in some lane."""
    for row in range(first, end):
        start = row * sets.row
        if any_above(load(table, start + hand * LANES), load(table, start + BANK * LANES)):
            return row
    return _NEVER


@helper
def _beats_hot_dice(sets: ScoreSets, best: Lanes, full: Lanes) -> bool:
    """Whether a hand does, although the prunings count on none doing so.

    Next to the goal, all hands that cannot farkle are worth the same but for rounding.
    """
    if not sets.trusts_hot_dice or not any_above(best, full):
        return False
    return bool(any_above(best, multiply_add(copy_sign(splat(_ROUNDING), full), full, full)))


@helper
def _pruning_at(sets: ScoreSets, rolled: Integers, row: int) -> int:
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
            store(banked.sums, state * LANES, add_sets(sets, first, table, start, last, total))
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
    for group in span(first_group, groups):
        if start + sets.groups[group, 3] >= last:
            return multiply_add(splat(sets.rest[group]), load(table, last), total)
        first, middle, end = sets.groups[group, 0], sets.groups[group, 1], sets.groups[group, 2]
        if first == middle:
            total = add_sets(sets, group, table, start, last, total)
            continue
        shared = load(table, min(start + sets.offsets[first], last))
        for term in span(first + 1, middle):
            shared = maximum(shared, load(table, min(start + sets.offsets[term], last)))
        for term in span(middle, end):
            best = maximum(shared, load(table, min(start + sets.offsets[term], last)))
            total = multiply_add(splat(sets.chances[term]), best, total)
    return total


@helper
def add_sets(
    sets: ScoreSets, group: int, table: Floats, start: int, last: int, total: Lanes
) -> Lanes:
    """Of a group whose sets have one option each."""
    for term in span(sets.groups[group, 1], sets.groups[group, 2]):
        best = load(table, min(start + sets.offsets[term], last))
        total = multiply_add(splat(sets.chances[term]), best, total)
    return total
