"""Any list of turns, and a batch of them in the lanes of one table.

A turn is known by what its ends are worth, and by nothing else of the game around it. Its table is
flat, [row, column, lane]: a row for each total in steps, and the columns of `ScoreSets`.

Two sorts of row end a turn at once, whatever the hand. A winning roll leads past every table's
end, so where there is one, the last row is worth a win. Under an exact finish the goal's row is
worth a win too, and each later one a farkle.

A bank's *gain* is the steps that it adds to the score. As a rule that is its row.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper
from farkle_kernels.records import record
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.signed import worth
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    Lanes,
    add,
    any_above,
    copy_sign,
    gather,
    load,
    load_integers,
    maximum,
    minimum,
    multiply,
    multiply_add,
    splat,
    store,
    store_integers,
    subtract,
    where_above,
)

_HALF_WEIGHT = 10.0  # the row whose bank weighs a half


@record
class Lines(NamedTuple):
    """What follows the banks of some turns, which may share these cells."""

    cells: Floats  # flat
    stride: int = 1  # from one row to the next, short of the goal. Past it, rows lie side by side
    is_signed: bool = True  # whether a cell is the signed chance of not winning, or a plain worth
    # [score, row] unless each is its row. Past the last row, they rise as the rows do.
    gains: Integers = np.empty((0, 0), np.int64)


@record
class Turns(NamedTuple):
    """A bank leads to the cell `origin + gain * stride`, plus the hand where that matters."""

    lines: Lines
    origins: Integers  # [turn] for the gains short of the goal
    past_origins: Integers  # [turn] for the others
    goal: Integers  # [turn] the first of those
    least: Integers  # [turn] the least gain that may be banked. No cell below it is read
    top: Integers  # [turn] the last row: every total from there up is as that one
    won_from: Integers  # [turn] the first gain that is a sure win. Only a tilt asks
    scores: Integers  # [turn] which of any `gains` it has
    causes: Integers  # [turn] the first cell of its other farkles, or -1 if they are as plain ones
    frames: Floats  # [turn] see `signed`
    farkle: Floats  # [turn] the worth of a farkle
    won: Floats  # [turn] the worth of winning at once
    tilts: Floats  # [turn] each bank is taken to be worth so many times its `weights` more


@record
class Batch(NamedTuple):
    """Room for one turn in each lane. The first fields are those of `Turns`, by lane."""

    origins: Integers
    past_origins: Integers
    goal: Integers
    least: Integers
    top: Integers
    won_from: Integers
    scores: Integers
    causes: Integers
    frames: Floats
    farkle: Floats
    won: Floats
    tilts: Floats
    turns: Integers  # [lane] which one it holds
    cursors: Integers  # [lane] the cells of one row
    lost: Floats  # [cause, lane], flat: the worths of the other farkles
    lowest: Floats  # [hand, lane], flat: its least value in the rows above, near one that fell
    ceilings: Floats  # the same: the last upper bound on rolling it
    table: Floats
    rolls: Floats  # laid out as the table: 1 where the play rolls on, and 0 where the turn ends
    prunings: Integers  # [row] the one that holds for the play
    rolled: Integers  # [hand] the lowest row so far in which it rolls in some lane


def new_table(sets: ScoreSets, top: int) -> Floats:
    """A flat table for rows 0 to `top`."""
    return _aligned((top + 1) * sets.row)


def _aligned(size: int) -> Floats:
    """On a cache line, so that no load straddles two."""
    space = np.empty(size + 8)
    start = -space.ctypes.data % 64 // 8
    return space[start : start + size]


def new_batch(top: int, *seats: ScoreSets) -> Batch:
    """With room for the turns of any of these seats, up to the row `top`."""
    sets = max(seats, key=lambda sets: sets.full)
    numbers, floats = np.zeros((10, LANES), np.int64), _aligned(4 * LANES).reshape(4, LANES)
    floats[:] = 0.0
    by_lane = *numbers[:8], *floats, *numbers[8:], np.zeros(sets.causes.shape[1] * LANES)
    by_hand = _aligned(2 * (sets.full + 1) * LANES).reshape(2, -1)
    by_row = new_table(sets, top), new_table(sets, top), np.empty(top + 1, np.int64)
    return Batch._make([*by_lane, *by_hand, *by_row, np.empty(sets.full + 1, np.int64)])


@helper
def pick(batch: Batch, first: int, end: int) -> None:
    """Give the lanes the turns from `first` to `end`. Spare lanes repeat the last."""
    for lane in range(LANES):
        batch.turns[lane] = min(first + lane, end - 1)


@helper
def load_turns(turns: Turns, batch: Batch) -> int:
    """Fill the lanes from the turns that they hold, and return the highest of their last rows."""
    top = 0
    for lane in range(LANES):
        turn = np.uint64(batch.turns[lane])
        batch.origins[lane] = turns.origins[turn]
        batch.past_origins[lane] = turns.past_origins[turn]
        batch.goal[lane], batch.least[lane] = turns.goal[turn], turns.least[turn]
        batch.top[lane], top = turns.top[turn], max(top, turns.top[turn])
        batch.won_from[lane] = turns.won_from[turn]
        batch.frames[lane], batch.farkle[lane] = turns.frames[turn], turns.farkle[turn]
        batch.won[lane], batch.tilts[lane] = turns.won[turn], turns.tilts[turn]
        batch.scores[lane], batch.causes[lane] = turns.scores[turn], turns.causes[turn]
        for cause in range(len(batch.lost) // LANES):
            lost = batch.farkle[lane]
            if batch.causes[lane] >= 0:
                lost = _worth_of(turns.lines, batch, lane, batch.causes[lane] + cause)
            batch.lost[cause * LANES + lane] = lost
    return top


@helper
def farkled(sets: ScoreSets, batch: Batch, hand: int) -> Lanes:
    """What a hand's farkles add to the worth of rolling it."""
    total = multiply(splat(sets.farkle[hand]), load(batch.farkle, 0))
    for cause in range(sets.causes.shape[1]):
        total = multiply_add(
            splat(sets.causes[hand, cause]), load(batch.lost, cause * LANES), total
        )
    return total


@helper
def cell_of(sets: ScoreSets, row: int, column: int, lane: int) -> int:
    return row * sets.row + column * LANES + lane


@helper
def bank_of(sets: ScoreSets, hand: int) -> int:
    """The column with the worth of banking a hand."""
    return sets.banks + hand if sets.banks else BANK


@helper
def hands_banked(sets: ScoreSets) -> int:
    """How many cells a row of `Lines` has."""
    return sets.full if sets.banks else 1


@helper
def after_bank(
    sets: ScoreSets, lines: Lines, batch: Batch, lane: int, row: int, hand: int
) -> float:
    """The worth of one bank, or -inf if it is not allowed. This hand counts from 0."""
    gain = _gain(lines, batch, lane, row)
    if gain < batch.least[lane]:
        return -np.inf
    cell = batch.past_origins[lane] + gain * hands_banked(sets)
    if gain < batch.goal[lane]:
        cell = batch.origins[lane] + gain * lines.stride
    return _worth_of(lines, batch, lane, cell + sets.handed[hand])


@helper
def _worth_of(lines: Lines, batch: Batch, lane: int, cell: int) -> float:
    found = float(lines.cells[np.uint64(cell)])
    return worth(found, batch.frames[lane]) if lines.is_signed else found


@helper
def _gain(lines: Lines, batch: Batch, lane: int, row: int) -> int:
    """The last row is never barred, since a table must end. No turn is likely to get there."""
    top, last = batch.top[lane], lines.gains.shape[1] - 1
    gain = row = min(row, top)
    if last >= 0:
        gain = lines.gains[batch.scores[lane], min(row, last)] + max(row - last, 0)
    return int(min(max(gain, batch.least[lane]) if row == top else gain, top))


@helper
def gains_of_row(lines: Lines, batch: Batch, row: int) -> Lanes:
    if not len(lines.gains):
        return splat(float(row))
    for lane in range(LANES):
        batch.cursors[lane] = _gain(lines, batch, lane, row)
    return load_integers(batch.cursors, 0)


@helper
def cells_of_row(sets: ScoreSets, lines: Lines, batch: Batch, gains: Lanes) -> Lanes:
    """The first cell of each lane's gain, or of the nearest that it has."""
    least, top = load_integers(batch.least, 0), load_integers(batch.top, 0)
    at = minimum(maximum(gains, least), top)
    short = multiply_add(at, splat(float(lines.stride)), load_integers(batch.origins, 0))
    past = multiply_add(at, splat(float(hands_banked(sets))), load_integers(batch.past_origins, 0))
    return where_above(load_integers(batch.goal, 0), at, short, past)


@helper
def by_goal(
    sets: ScoreSets, batch: Batch, row: int, short: Lanes, landed: Lanes, passed: Lanes
) -> Lanes:
    """Under an exact finish, one of three by where a row lies. Otherwise, always the first."""
    if not sets.is_exact:
        return short
    here, goal = splat(float(row)), load_integers(batch.goal, 0)
    return where_above(goal, here, short, where_above(here, goal, passed, landed))


@helper
def load_banks(
    sets: ScoreSets, lines: Lines, batch: Batch, table: Floats, last: int, banks_from: int
) -> tuple[int, int]:
    """Set the worth of banking in rows 0 to `last`, which is -inf where that is not allowed.

    Unless `banks_from` is `NEVER`, look from there on for rows in which banking beats the safest
    roll, even if all but its farkles won. The table ends once no keep can pass over them.
    Returns the first such row, and the last of the table.
    """
    (first, end), farkle = rows_in_step(sets, lines, batch), load(batch.farkle, 0)
    sure = multiply_add(
        splat(sets.safest), farkle, multiply(splat(1 - sets.safest), load(batch.won, 0))
    )
    is_tilted = any_above(copy_sign(load(batch.tilts, 0), splat(1.0)), splat(0.0))
    for row in range(last + 1):
        gains = gains_of_row(lines, batch, row)
        for hand in range(hands_banked(sets)):
            if first <= row < end:
                bank = _worths(lines, batch, batch.origins, row * lines.stride + sets.handed[hand])
            else:
                store_integers(batch.cursors, 0, cells_of_row(sets, lines, batch, gains))
                bank = _worths(lines, batch, batch.cursors, sets.handed[hand])
                bank = where_above(load_integers(batch.least, 0), gains, splat(-np.inf), bank)
                bank = by_goal(sets, batch, row, bank, load(batch.won, 0), load(batch.farkle, 0))
            if is_tilted:
                weight = weights(sets, batch, row, hand, gains)
                bank = multiply_add(load(batch.tilts, 0), weight, bank)
            store(table, cell_of(sets, row, bank_of(sets, hand + 1), 0), bank)
        if row >= banks_from and any_above(sure, load(table, cell_of(sets, row, BANK, 0))):
            banks_from = row + 1
        if row >= banks_from + sets.reach[BANK]:
            last = row
            break
    final = load(batch.won, 0) if sets.can_win else splat(-np.inf)
    for hand in range(0 if sets.can_win else hands_banked(sets)):
        final = maximum(final, load(table, cell_of(sets, last, bank_of(sets, hand + 1), 0)))
    store(table, cell_of(sets, last, BANK, 0), final)
    return banks_from, last


@helper
def weights(sets: ScoreSets, batch: Batch, row: int, hand: int, gains: Lanes) -> Lanes:
    """Of a bank, in each lane. No two plays are likely to have the same mean of them.

    They rise toward 1, so that no tilt draws a turn out. A farkle and a sure win weigh 0.
    """
    rows = row + hand / hands_banked(sets)
    weight = splat(rows / (rows + _HALF_WEIGHT))
    return where_above(load_integers(batch.won_from, 0), gains, weight, splat(0.0))


@helper
def rows_in_step(sets: ScoreSets, lines: Lines, batch: Batch) -> tuple[int, int]:
    """The span of those that every lane may bank, and reads straight on from its origin."""
    first = 0
    end = 0 if len(lines.gains) else batch.top[0] + 1
    is_straight = lines.stride == hands_banked(sets) and not sets.is_exact
    for lane in range(LANES):
        first, end = max(first, batch.least[lane]), min(end, batch.top[lane] + 1)
        if not (is_straight and batch.origins[lane] == batch.past_origins[lane]):
            end = min(end, batch.goal[lane])
    return first, end


@helper
def _worths(lines: Lines, batch: Batch, cells: Integers, shift: int) -> Lanes:
    """`worth`, in lanes."""
    found = gather(lines.cells, cells, shift)
    if not lines.is_signed:
        return found
    half = splat(0.5)
    return subtract(add(copy_sign(half, found), subtract(half, load(batch.frames, 0))), found)


@helper
def end_table(sets: ScoreSets, table: Floats, last: int, columns: int) -> None:
    """Give the first columns of the last row the worth in its BANK."""
    for column in range(1, columns + 1):
        store(table, cell_of(sets, last, column, 0), load(table, cell_of(sets, last, BANK, 0)))


@helper
def store_offer(
    sets: ScoreSets, table: Floats, row: int, hand: int, roll: Lanes, value: Lanes
) -> None:
    """What taking an offer is worth. A full hand's pair for no points frees a taker to bank."""
    if sets.again and hand == sets.full:
        roll = multiply_add(splat(sets.again), subtract(value, roll), roll)
    store(table, cell_of(sets, row, sets.offers + hand, 0), roll)
