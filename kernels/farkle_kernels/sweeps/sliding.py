"""The best play of a batch, in a number of rows that does not grow with the goal.

No play gets to row t more often than `survival[t]`. An error there thus reaches the turn's start
only that much weakened, and two savings follow while it stays within the chunk's `precision`:

- The table ends at a row past which no bank is worth its risk.
- Turns that bank into the same slices differ, in their far rows, only by the worth of a farkle.
  So the table *slides* from one such batch to the next, and only its near rows are passed again.
"""

from typing import NamedTuple

from farkle_kernels.compiling import helper
from farkle_kernels.score_sets import BANK, FARKLE, NEVER, UNPRUNED, ScoreSets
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
from farkle_kernels.sweeps.chunk import Chunk, turn_at
from farkle_kernels.sweeps.order import Order
from farkle_kernels.turns.batch import Batch, Lines, load_banks
from farkle_kernels.turns.choose import Banked, pass_rows, sparse_rows

# A new table is so many times as precise as it must be, so that more batches can slide on it. That
# saves no rows, but each new table loads its banks all the way to the goal.
_SPARE = 4.0


class Window(NamedTuple):
    """What a batch leaves to the next. But for `origin`, rows count from the turns' start."""

    origin: int  # the row of the batch's table at which the turns start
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
    lines: Lines,
    batch: Batch,
    banked: Banked,
    goal: int,
    slide: int,
    last: Window,
) -> Window:
    """Fill the table of a seated batch from the new window's origin on."""
    least, sparse = 0, sparse_rows(sets, 0)
    for lane in range(LANES):
        least = max(least, batch.least[lane])
        # The smaller of the turn's two chances, as last known. Only a marked play has `rolls`.
        batch.rolls[lane] = abs(chunk.new[turn_at(order, batch.turns[lane])])
    allowed = multiply(splat(chunk.precision), load(batch.rolls, 0))
    origin, top, unpruned_from = last.origin - slide, last.top + slide, last.unpruned_from + slide
    may_slide = slide >= 0 and least <= top <= goal <= last.goal + slide
    may_slide = may_slide and not (sets.can_win or sets.is_exact)  # their last rows are no banks
    may_slide = may_slide and sets.is_regular and not len(lines.gains)
    if may_slide:
        table = batch.table[origin * sets.row :]
        may_slide = _last_row(sets, chunk, batch, table, goal, top, allowed) == top
    if may_slide:
        lowest = min(max(last.unfinished + slide, least), top)
        rows = _stale_rows(sets, chunk, batch, table, top, lowest, allowed)
    else:
        origin, unpruned_from, lowest = chunk.new.shape[1], -1, goal
        table = batch.table[origin * sets.row :]
    load_banks(sets, lines, batch, table, lowest, NEVER)
    if not may_slide:
        finer = multiply(allowed, splat(1 / _SPARE))
        lowest = rows = top = _last_row(sets, chunk, batch, table, goal, least, finer)
    states = origin * sets.full
    own = Banked(banked.sums[states * LANES :], banked.prunings[states:])
    for state in range(lowest * sets.full):  # the rows whose banks are new
        own.prunings[state] = UNPRUNED
    is_orderly = unpruned_from < rows - 1
    found = pass_rows(sets, batch, table, own, top, rows, top, sparse, chunk.never_hurt, is_orderly)
    unpruned_from = found if is_orderly else unpruned_from
    return Window(origin, goal, top, unpruned_from, max(least, sparse), rows)


@helper
def _last_row(
    sets: ScoreSets,
    chunk: Chunk,
    batch: Batch,
    table: Floats,
    goal: int,
    lowest: int,
    allowed: Lanes,
) -> int:
    """The first row, from `lowest` up, at which the table may end.

    Ending there changes a worth by at most the size of a bank's, or of a farkle's where that is
    better than the bank or cannot be avoided.
    """
    farkle = load(batch.farkle, 0)
    if sets.must_roll:
        farkle = _size(farkle)
    if not sets.is_regular:  # any chance may be at stake
        farkle = splat(1.0)
    for row in range(goal, lowest - 1, -1):
        stake = maximum(_size(load(table, row * sets.row + BANK * LANES)), farkle)
        if any_above(multiply(splat(chunk.survival[row]), stake), allowed):
            return min(row + 1, goal)
    return lowest


@helper
def _stale_rows(
    sets: ScoreSets,
    chunk: Chunk,
    batch: Batch,
    table: Floats,
    top: int,
    lowest: int,
    allowed: Lanes,
) -> int:
    """How many rows must be passed again, given the farkle that each was last passed with."""
    farkle = load(batch.farkle, 0)
    for row in range(top - 1, lowest - 1, -1):
        error = _size(subtract(load(table, row * sets.row + (sets.full + FARKLE) * LANES), farkle))
        if any_above(multiply(splat(chunk.survival[row]), error), allowed):
            return row + 1
    return lowest


@helper
def _size(lanes: Lanes) -> Lanes:
    return copy_sign(lanes, splat(1.0))
