"""The best play of a batch of turns, when each way to end a turn is a chance for every player.

A *cell* holds those chances as the next player sees them, so the player with the dice comes last.
Banking t steps leads to the cell at `origin + t`. The play is that of `turn`'s equation, on the
player's own chance or, for a likely winner, on minus the sum of the others'. Nothing is subtracted
from 1, so tiny chances keep their digits.

More points may hurt here, so each shortcut is taken only where the rows above show it to be safe.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.exact import GOING_ON, hold_finished, if_past, stop_at_goal
from farkle_kernels.score_sets import BANK, BEST, CEILING, UNPRUNED, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    Lanes,
    any_above,
    load,
    maximum,
    splat,
    store,
    subtract,
    where_above,
)
from farkle_kernels.turn import _roll, beats_hot_dice, new_table, pruning_at

_NEVER = 1 << 62


class Turns(NamedTuple):
    cells: Floats  # [cell, player]
    origins: Integers  # [turn] the cell of row 0; no row below `least` is read
    least: Integers  # [turn] the least row that may be banked
    top: Integers  # [turn] the last row: every total from there up is as that one
    likely: NDArray[np.bool_]  # [turn] whether to judge by the others' chances
    farkle: Floats  # [turn] the worth of a farkle, judged so


class Batch(NamedTuple):
    """Room for one turn in each lane, and for the play that `choose` finds."""

    turns: Integers  # [lane]
    values: Floats  # flat [row, column, lane], as in `turn`
    banked: Floats  # flat [row, player, lane]
    farkle: Floats  # [lane]
    likely: Floats  # [lane] 1 or 0
    prunings: Integers  # [row]
    rolling: NDArray[np.bool_]  # [row, hand] whether it rolls in some lane
    rolled: Integers  # [hand] the lowest row so far at which it does
    filled: Integers  # [hand] where its lowest value so far is
    spare: Floats  # a table like `values`, for following the play; all 0 to begin with


def new_batch(sets: ScoreSets, top: int, players: int) -> Batch:
    spare = new_table(sets, top)
    spare[:] = 0.0
    return Batch(
        np.zeros(LANES, np.int64),
        new_table(sets, top),
        np.zeros((top + 1) * players * LANES),
        np.empty(LANES),
        np.empty(LANES),
        np.empty(top + 1, np.int64),
        np.empty((top + 1, sets.full + 1), bool),
        np.empty(sets.full + 1, np.int64),
        np.empty(sets.full + 1, np.int64),
        spare,
    )


@helper
def worth(cells: Floats, cell: int, likely: bool) -> float:
    """What a cell is worth to the player with the dice."""
    own, total = cells.shape[1] - 1, 0.0
    if not likely:
        return float(cells[np.uint64(cell), own])
    for player in range(own):
        total -= cells[np.uint64(cell), player]
    return total


@kernel
def choose(sets: ScoreSets, turns: Turns, batch: Batch, rows: int) -> int:
    """Find the play of `batch.turns`, and return the table's last row.

    It is right for every hand in the first `rows` rows or, if that is 0, for all that the turn's
    start can reach.
    """
    reach, top, banks_from = 0, 0, rows
    for hand in range(1, sets.full + 1):
        reach = max(reach, sets.reach[hand])
    for turn in batch.turns:
        top = max(top, turns.top[turn])
        banks_from = max(banks_from, _banks_from(sets, turns, turn, banks_from))
    last = min(top, banks_from + reach)
    _load(sets, turns, batch, last)
    _pass(sets, batch, last, banks_from, reach, 0 if rows else len(sets.reachable))
    return last


@helper
def _banks_from(sets: ScoreSets, turns: Turns, turn: int, lowest: int) -> int:
    """A row from which on banking beats the safest roll, even if all but its farkles won."""
    if sets.must_roll or sets.past_goal:
        return _NEVER >> 1
    safest, likely = 1.0, turns.likely[turn]
    for hand in range(1, sets.full + 1):
        safest = min(safest, sets.farkle[hand])
    bound = safest * turns.farkle[turn] + (0.0 if likely else 1 - safest)
    lowest = max(lowest, turns.least[turn])
    for row in range(turns.top[turn], lowest - 1, -1):
        if worth(turns.cells, turns.origins[turn] + row, likely) < bound:
            return row + 1
    return lowest


@helper
def _load(sets: ScoreSets, turns: Turns, batch: Batch, last: int) -> None:
    """Put each turn's cells in its lane, and fill the BANK column."""
    players, zero = turns.cells.shape[1], splat(0.0)
    for lane in range(LANES):
        turn = batch.turns[lane]
        origin, top = turns.origins[turn], turns.top[turn]
        batch.likely[lane], batch.farkle[lane] = turns.likely[turn], turns.farkle[turn]
        for player in range(players):
            for row in range(turns.least[turn], last + 1):
                place = np.uint64((row * players + player) * LANES + lane)
                batch.banked[place] = turns.cells[np.uint64(origin + min(row, top)), player]
    for row in range(last + 1):
        start, less_one = row * players * LANES, zero
        for player in range(players - 1):
            less_one = subtract(less_one, load(batch.banked, start + player * LANES))
        own = load(batch.banked, start + (players - 1) * LANES)
        bank = where_above(load(batch.likely, 0), zero, less_one, own)
        store(batch.values, row * sets.row + BANK * LANES, bank)
    for lane in range(LANES):
        for row in range(turns.least[batch.turns[lane]]):
            batch.values[row * sets.row + BANK * LANES + lane] = -np.inf
    for lane in range(LANES if sets.can_win or sets.past_goal else 0):
        goal, won = turns.top[batch.turns[lane]] - sets.past_goal, 1.0 - batch.likely[lane]
        stop_at_goal(sets, batch.values, lane, goal, last, won, batch.farkle[lane])
        for player in range(players if sets.can_win else 0):
            batch.banked[(last * players + player) * LANES + lane] = player == players - 1


@helper
def _pass(
    sets: ScoreSets, batch: Batch, last: int, banks_from: int, reach: int, sparse_rows: int
) -> None:
    table, end, farkle = batch.values, last * sets.row + BANK * LANES, load(batch.farkle, 0)
    bank = best = load(table, end)
    best_at = (sets.full + BEST) * LANES
    store(table, end + best_at, bank)
    for hand in range(1, sets.full + 1):
        store(table, end + hand * LANES, bank)
        batch.rolled[hand], batch.filled[hand], batch.rolling[last, hand] = _NEVER, end, False
    # The lowest row so far at which more points hurt, or some hand beats hot dice.
    disorder, has_fallen = _NEVER, any_above(farkle, bank)
    for row in range(last - 1, -1, -1):
        start, orderly = row * sets.row, disorder > row + reach
        pruning = pruning_at(sets, batch.rolled, row) if orderly else UNPRUNED
        is_sparse = row < sparse_rows
        bank_above, best_above = bank, best
        bank = best = load(table, start + BANK * LANES)
        may_skip, banks = orderly and not any_above(farkle, bank), False
        if any_above(bank, bank_above):
            disorder, has_fallen = row, True
        for hand in range(sets.full, 0, -1):
            batch.rolling[row, hand] = False
            if is_sparse and not sets.reachable[row, hand]:
                continue
            banks = row >= banks_from or (banks and sets.is_nested)
            has_banked = batch.rolled[hand] > row + 1 and hand != sets.must_roll
            if may_skip and has_banked and not banks:
                ceiling = _roll(sets, CEILING, hand, table, start, end, farkle)
                banks = not any_above(ceiling, bank)
            value = bank
            if not banks:
                value = _roll(sets, pruning, hand, table, start, end, farkle)
                if hand == sets.must_roll or any_above(value, bank):
                    batch.rolled[hand], batch.rolling[row, hand] = row, True
                if hand != sets.must_roll:
                    value = maximum(value, bank)
                best = maximum(best, value)
            # Until a bank worth has fallen, no other can, but for rounding.
            if has_fallen and any_above(value, load(table, batch.filled[hand])):
                disorder = row
            batch.filled[hand] = start + hand * LANES
            store(table, start + hand * LANES, value)
        hold_finished(sets, table, start)
        if beats_hot_dice(sets, best, load(table, batch.filled[sets.full])):
            disorder = row
        if is_sparse:  # the row above bounds the hands that were passed over
            best = maximum(best, best_above)
        store(table, start + best_at, best)
        batch.prunings[row] = pruning


@helper
def if_rolls(
    sets: ScoreSets, batch: Batch, start: int, hand: int, then: Lanes, otherwise: Lanes
) -> Lanes:
    """`then` in the lanes that roll this hand, in the row at `start`. A tie banks."""
    if hand == sets.must_roll:
        return if_past(sets, batch.values, start, GOING_ON, otherwise, then)
    value, bank = load(batch.values, start + hand * LANES), load(batch.values, start + BANK * LANES)
    return where_above(value, bank, then, otherwise)
