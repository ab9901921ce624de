"""The best play of a batch, in a number of rows that does not grow with the goal.

No play gets to row t more often than `survival[t]`. An error there thus reaches the turn's start
only that much weakened, and two savings follow while it stays within the chunk's `precision`:

- The table ends at a row past which no bank is worth its risk.
- Turns that bank into the same slices differ, in their far rows, only by the worth of a farkle.
  So the table *slides* from one such batch to the next, and only its near rows are passed again.
"""

from typing import NamedTuple

from farkle_kernels.batch import Scratch, fill_banks, forbid_banks, load_lanes, read_lanes
from farkle_kernels.chunk import Chunk, turn_at
from farkle_kernels.compiling import helper
from farkle_kernels.order import Order
from farkle_kernels.score_sets import BANK, FARKLE, UNPRUNED, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Floats,
    Lanes,
    any_above,
    copy_sign,
    load,
    maximum,
    multiply,
    splat,
    subtract,
)
from farkle_kernels.turn import Banked, pass_rows

_SPARE = 4.0  # a new table is this much more precise than it must be, to serve later batches too


class Window(NamedTuple):
    """What a batch leaves to the next. But for `origin`, rows count from the turns' start."""

    origin: int  # the row of the scratch table at which the turns start
    goal: int  # the last row with a bank's worth
    top: int  # the row at which the table ends
    unpruned_from: int  # the highest row that had to weigh every keep, or -1
    unfinished: int  # the rows below this one lack some banks or some hands
    passed: int  # how many rows were passed


@helper
def play_best(
    sets: ScoreSets,
    chunk: Chunk,
    order: Order,
    scratch: Scratch,
    passed: Floats,
    batch: int,
    last: Window,
) -> Window:
    first, end, slide = order.batches[batch], order.batches[batch + 1], order.slides[batch]
    goal, same_frames = load_lanes(chunk, order, scratch, first, end)
    allowed = multiply(splat(chunk.precision), load(scratch.sizes, 0))
    origin, top, unpruned_from = last.origin - slide, last.top + slide, last.unpruned_from + slide
    least, sparse = _highest_least(chunk, order, first, end), len(sets.reachable)
    may_slide = slide >= 0 and same_frames and least <= top <= goal <= last.goal + slide
    may_slide = may_slide and not (sets.can_win or sets.past_goal)  # their last rows are no banks
    if may_slide:
        table = scratch.table[origin * sets.row :]
        may_slide = _last_row(sets, chunk, scratch, table, goal, top, allowed) == top
    if may_slide:
        lowest = min(max(last.unfinished + slide, least), top)
        rows = _stale_rows(sets, chunk, scratch, table, top, lowest, allowed)
        fill_banks(sets, chunk.slices, scratch, table, lowest)
    else:
        origin, unpruned_from = chunk.new.shape[1], -1
        table = scratch.table[origin * sets.row :]
        fill_banks(sets, chunk.slices, scratch, table, goal)
        finer = multiply(allowed, splat(1 / _SPARE))
        lowest = rows = top = _last_row(sets, chunk, scratch, table, goal, least, finer)
    for lane in range(LANES):
        part, b, _, _, _ = turn_at(order, min(first + lane, end - 1))
        forbid_banks(sets, table, lane, chunk.least[part, b])
    states = origin * sets.full
    banked = Banked(scratch.banked.sums[states * LANES :], scratch.banked.prunings[states:])
    for state in range(lowest * sets.full):  # the rows whose banks are new
        banked.prunings[state] = UNPRUNED
    farkle, is_orderly = load(scratch.farkles, 0), unpruned_from < rows - 1
    rolled, never_hurt = scratch.rolled, chunk.never_hurt
    found = pass_rows(
        sets, table, banked, top, rows, farkle, rolled, sparse, never_hurt, is_orderly
    )
    read_lanes(sets, scratch, table, passed, first, end)
    unpruned_from = found if is_orderly else unpruned_from
    return Window(origin, goal, top, unpruned_from, max(least, sparse), rows)


@helper
def _highest_least(chunk: Chunk, order: Order, first: int, end: int) -> int:
    least = 0
    for index in range(first, end):
        part, b, _, _, _ = turn_at(order, index)
        least = max(least, chunk.least[part, b])
    return least


@helper
def _last_row(
    sets: ScoreSets,
    chunk: Chunk,
    scratch: Scratch,
    table: Floats,
    goal: int,
    lowest: int,
    allowed: Lanes,
) -> int:
    """The first row, from `lowest` up, at which the table may end.

    Ending there changes a worth by at most the size of a bank's, or of a farkle's where that is
    better than the bank or cannot be avoided.
    """
    farkle = load(scratch.farkles, 0)
    if sets.must_roll:
        farkle = _size(farkle)
    for row in range(goal, lowest - 1, -1):
        stake = maximum(_size(load(table, row * sets.row + BANK * LANES)), farkle)
        if any_above(multiply(splat(chunk.survival[row]), stake), allowed):
            return min(row + 1, goal)
    return lowest


@helper
def _stale_rows(
    sets: ScoreSets,
    chunk: Chunk,
    scratch: Scratch,
    table: Floats,
    top: int,
    lowest: int,
    allowed: Lanes,
) -> int:
    """How many rows must be passed again, given the farkle that each was last passed with."""
    farkle = load(scratch.farkles, 0)
    for row in range(top - 1, lowest - 1, -1):
        error = _size(subtract(load(table, row * sets.row + (sets.full + FARKLE) * LANES), farkle))
        if any_above(multiply(splat(chunk.survival[row]), error), allowed):
            return row + 1
    return lowest


@helper
def _size(lanes: Lanes) -> Lanes:
    return copy_sign(lanes, splat(1.0))
