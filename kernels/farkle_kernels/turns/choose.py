"""The best play: one backward pass over a batch of turns.

With B(t, n) the worth of banking t steps with the hand n left, and F that of a farkle,

    R(t, n) = farkle[n] * F + sum over score sets of chance * max of V(t + steps, left)
    V(t, n) = max(B(t, n), R(t, n))

A hand may also be made to roll or to bank, and each cause of a farkle has its own F.

In a regular graph whose B is the same for all hands, poor keeps are pruned and hands that must bank
are not rolled. Each such shortcut is taken only where the rows above show it to be safe. Otherwise
every keep is weighed. Where B depends on the hand, R is kept too: it is the worth of taking the
offer (t, n).

Under an exact finish the pruned pass may take a keep that passes the goal, but never gains by it:
after a legal one, a player could roll on to a farkle or a win.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper
from farkle_kernels.score_sets import BANK, BEST, CEILING, FARKLE, NEVER, UNPRUNED, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    Lanes,
    add,
    any_above,
    copy_sign,
    index,
    load,
    maximum,
    minimum,
    multiply,
    multiply_add,
    span,
    splat,
    store,
    where_above,
)
from farkle_kernels.turns.batch import (
    Batch,
    Lines,
    bank_of,
    by_goal,
    end_table,
    farkled,
    load_banks,
    store_offer,
)

_ROUNDING = 1e-14  # of the worth of a roll, which is a sum of some hundred terms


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
    may_end = sets.is_regular and lines.is_signed
    may_end = may_end and not (sets.must_roll or sets.is_exact or sets.banks)
    banks_from, last = load_banks(sets, lines, batch, batch.table, top, rows if may_end else NEVER)
    sparse = sparse_rows(sets, rows)
    pass_rows(sets, batch, batch.table, None, last, last, banks_from, sparse, never_hurt, True)
    return int(last)


@helper
def sparse_rows(sets: ScoreSets, rows: int) -> int:
    """The first ones, in which the states that the turn's start cannot reach are passed over."""
    return 0 if rows or sets.banks else len(sets.reachable)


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
    for the first, which is otherwise checked. Near a row of `disorder`, a keep is still pruned if
    it stays below every state that is `unsafe`: worth more than one that should beat it.
    Returns the highest row passed without all the shortcuts, or -1.
    """
    last, rolled = top * sets.row + BANK * LANES, batch.rolled
    end_table(sets, table, top, sets.full + BEST)
    if sets.banks or not sets.is_regular:
        _pass_every_state(sets, batch, table, rows, last)
        return rows - 1
    for hand in range(1, sets.full + 1):
        rolled[hand] = _first_roll(sets, table, hand, rows, min(rows + sets.reach[hand] + 1, top))
        store(batch.ceilings, hand * LANES, splat(np.inf))
        store(batch.lowest, hand * LANES, splat(np.inf if is_orderly else -np.inf))
    # Until a bank's worth has fallen with more points, no other can, but for rounding.
    has_fallen = not is_orderly or any_above(load(batch.farkle, 0), load(table, last))
    disorder = unsafe = NEVER if is_orderly else rows  # the lowest such rows so far
    unpruned_from = -1
    for count in range(rows, 0, -1):
        row = index(count - 1)
        start, orderly = row * sets.row, disorder > row + sets.reach[BANK]
        unpruned_from = unpruned_from if orderly else max(unpruned_from, row)
        batch.prunings[row] = _pruning_at(sets, rolled, row, 0 if orderly else unsafe - row)
        is_sparse, may_roll = row < sparse, row < banks_from
        if _pass_row(sets, batch, table, banked, row, last, may_roll, is_sparse, orderly):
            disorder = unsafe = row
        for hand in range(1, 0 if orderly else sets.full + 1):
            store(batch.ceilings, hand * LANES, splat(np.inf))
        if never_hurt:
            continue
        if any_above(load(table, start + BANK * LANES), load(table, start + sets.row)):
            disorder, unsafe, has_fallen = row, row, True
        if is_sparse and not orderly:  # the hands that were passed over go unchecked
            unsafe = row
        for hand in range(1, sets.full + 1 if has_fallen else 0):
            value = load(table, start + hand * LANES)
            lowest = above = load(table, start + sets.row + hand * LANES)
            if not orderly:
                lowest = minimum(above, load(batch.lowest, hand * LANES))
            store(batch.lowest, hand * LANES, lowest)
            if any_above(value, lowest):
                disorder, unsafe = row if any_above(value, above) else disorder, row
    return unpruned_from


@helper
def _pass_row(
    sets: ScoreSets,
    batch: Batch,
    table: Floats,
    banked: Banked | None,
    row: int,
    last: int,
    may_roll: bool,
    is_sparse: bool,
    is_orderly: bool,
) -> bool:
    """Fill a row, from the full hand down. Returns whether a smaller one beats that.

    A hand that the turn cannot have in this row takes its value from the row above.
    """
    start = row * sets.row
    bank_at, best_at = start + BANK * LANES, start + (sets.full + BEST) * LANES
    may_skip = is_orderly and not any_above(load(batch.farkle, 0), load(table, bank_at))
    best = load(table, bank_at)
    store(table, start + (sets.full + FARKLE) * LANES, load(batch.farkle, 0))
    hands, has_rolled = sets.full, False
    while hands and may_roll:
        hand, cell = index(hands), start + hands * LANES
        if is_sparse and not sets.reachable[row, hand]:
            store(table, cell, load(table, cell + sets.row))
        elif may_skip and _must_bank(sets, batch, table, row, hand, last):
            if sets.is_nested:
                break
            store(table, cell, load(table, bank_at))
        else:
            roll, bank = _roll(sets, batch, table, banked, row, hand, last), load(table, bank_at)
            if any_above(roll, bank):
                batch.rolled[hand] = row
            if hand != sets.must_roll:
                roll = maximum(roll, bank)
            if sets.is_exact:
                roll = by_goal(sets, batch, row, roll, bank, bank)
            store(table, cell, roll)
            best, has_rolled = maximum(roll, best), hand < sets.full
        hands -= 1
    for hand in range(1, hands + 1):
        store(table, start + hand * LANES, load(table, bank_at))
    beats = has_rolled and _beats_hot_dice(sets, best, load(table, start + sets.full * LANES))
    if is_sparse:  # the row above bounds the hands that were passed over
        best = maximum(best, load(table, best_at + sets.row))
    store(table, best_at, best)
    return beats


@helper
def _must_bank(
    sets: ScoreSets, batch: Batch, table: Floats, row: int, hand: int, last: int
) -> bool:
    """By a cheap upper bound on its roll, which also holds in the orderly rows below.

    That is tried only if the hand banks in the row above.
    """
    if batch.rolled[hand] <= row + 1 or hand == sets.must_roll:
        return False
    start, group = row * sets.row, index(sets.spans[CEILING, hand, 0])
    if not any_above(load(batch.ceilings, hand * LANES), load(table, start + BANK * LANES)):
        return True
    ceiling = multiply(splat(sets.farkle[hand]), load(batch.farkle, 0))
    if group < sets.spans[CEILING, hand, 1]:
        ceiling = add_sets(sets, group, table, start, last, ceiling)
    store(batch.ceilings, hand * LANES, ceiling)
    return not any_above(ceiling, load(table, start + BANK * LANES))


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
    return NEVER


@helper
def _beats_hot_dice(sets: ScoreSets, best: Lanes, full: Lanes) -> bool:
    """Whether a hand does, although the prunings count on none doing so.

    Next to the goal, all hands that cannot farkle are worth the same but for rounding.
    """
    if not sets.trusts_hot_dice or not any_above(best, full):
        return False
    return bool(any_above(best, multiply_add(copy_sign(splat(_ROUNDING), full), full, full)))


@helper
def _pruning_at(sets: ScoreSets, rolled: Integers, row: int, to_unsafe: int) -> int:
    """By how many of the first hands bank after every keep that leaves them from this row."""
    hand = 1
    while hand < sets.full and rolled[index(hand)] > row + sets.reach[index(hand)]:
        hand += 1
    return index(sets.prunings[index(min(to_unsafe, len(sets.prunings) - 1)), index(hand - 1)])


@helper
def _roll(
    sets: ScoreSets,
    batch: Batch,
    table: Floats,
    banked: Banked | None,
    row: int,
    hand: int,
    last: int,
) -> Lanes:
    """The worth of rolling a hand, with what an earlier pass has added up already."""
    start, pruning = row * sets.row, index(batch.prunings[row])
    first, end = index(sets.spans[pruning, hand, 0]), sets.spans[pruning, hand, 1]
    total = multiply(splat(sets.farkle[hand]), load(batch.farkle, 0))
    if banked is not None and sets.spans[pruning, hand, 2] > first:
        state = index(row * sets.full + hand - 1)
        if banked.prunings[state] != pruning:
            banked.prunings[state] = pruning
            store(banked.sums, state * LANES, add_sets(sets, first, table, start, last, splat(0.0)))
        total, first = add(total, load(banked.sums, state * LANES)), first + 1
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
    for place in range(first_group, groups):
        group = index(place)
        if start + sets.groups[group, 3] >= last:
            return multiply_add(splat(sets.rest[group]), load(table, last), total)
        first, middle, end = sets.groups[group, 0], sets.groups[group, 1], sets.groups[group, 2]
        if first == middle:
            total = add_sets(sets, group, table, start, last, total)
            continue
        shared = load(table, min(start + sets.offsets[index(first)], last))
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
