"""The turn starts that one task sweeps, and what each turn takes from them and gives back.

With S(b, d, f, e) the chance of the player who picks up the dice, each turn is one pass with

    B(t) = 1 - S(d, b + t, e, 0)        F = 1 - S(d, b', e, f'), as the farkle leaves them

A *part* is one seat on one side of the mirror. Parts are numbered so that the opponent of part p
plays in part `parts - 1 - p`. All chances are signed (see `signed`), and scores count from the
chunk's corner.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper
from farkle_kernels.records import record
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.signed import (
    frame_of,
    from_frame,
    odds_ratio,
    relative_change,
    scale_odds,
    worth,
)
from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.sweeps.order import Order
from farkle_kernels.turns.batch import Batch, cell_of


@record
class Chunk(NamedTuple):
    old: Floats  # [part, b, d, f, e] the last sweep's chances
    new: Floats  # the same for this sweep; it starts as a copy
    slices: Floats  # [part, d, e, b + t] the opponent's start after banking; updated in place
    behind: int  # the cells that a slice has before b = 0, for banks that lower a score
    gains: Integers  # as in `Lines`
    corners: Integers  # [part] where b counts from, among the scores of `gains`
    swept_from: Integers  # [part, d, e] the slice's first cell of this sweep; updated too
    drift: Floats  # [part, d, e] how the odds changed in that cell; updated too
    next_farkles: Integers  # [f] the count after a farkle, or -1 where it lowers the score
    landing: Integers  # [part, b] the b after a penalty; below 0 to take it from the last sweep
    penalised: Floats  # [part, b, d, e] the opponent's start after a penalty, from the last sweep
    predicted: Integers  # [part] below this b, the drift corrects what comes from the last sweep
    # [part, b, d, f, e, cause] the opponent's start after each sort of farkle, from the last
    # sweep. It is empty unless some cause moves the score.
    moved: Floats
    moves_plain: bool  # whether the first of those stands in for `landing` and the mirror
    goal: Integers  # [part, b] the first row that banks the goal
    least: Integers  # [part, b] the least gain that may be banked
    top: Integers  # [part, b] the last row of the turn
    survival: Floats  # [row] the best chance that a turn gets there, however it is played
    settles_rings: bool  # whether a turn and its mirror are solved together, with no penalty
    never_hurt: bool  # whether more points never hurt at convergence, so all sweeps may prune
    precision: float  # the share of a chance by which its pass may be off, to save work
    most_growth: float  # of a small chance, by prediction


@helper
def turn_at(order: Order, index: int) -> tuple[int, int, int, int, int]:
    turn, at = order.turns, np.uint64(index)
    return turn[at, 0], turn[at, 1], turn[at, 2], turn[at, 3], turn[at, 4]


@helper
def after_farkle(chunk: Chunk, part: int, b: int, d: int, f: int, e: int) -> float:
    rival = len(chunk.new) - 1 - part
    if chunk.moves_plain:
        return float(chunk.moved[part, b, d, f, e, 0])
    if chunk.next_farkles[f] >= 0:
        return float(chunk.new[rival, d, b, e, chunk.next_farkles[f]])
    if chunk.landing[part, b] >= chunk.swept_from[part, d, e]:
        return float(chunk.slices[part, d, e, chunk.behind + chunk.landing[part, b]])
    # This is the one input that the sweep has not reached yet. Errors vary slowly with the score,
    # so it will change much as its neighbour just did. At convergence the drift is 1.
    if b < chunk.predicted[part]:
        last, drift = chunk.penalised[part, b, d, e], chunk.drift[part, d, e]
        drift = min(drift, chunk.most_growth) if last > 0 else max(drift, 1 / chunk.most_growth)
        return scale_odds(last, drift)
    return float(chunk.penalised[part, b, d, e])


@helper
def load_slices(chunk: Chunk, order: Order, batch: Batch) -> int:
    """As `load_turns`, for turns whose banks lead to the slices. `load_farkles` does the rest."""
    (_, size, streak, length), top = chunk.slices.shape, 0
    for lane in range(LANES):
        part, b, d, _, e = turn_at(order, batch.turns[lane])
        origin = ((part * size + d) * streak + e) * length + chunk.behind + b
        batch.origins[lane] = batch.past_origins[lane] = origin
        batch.scores[lane] = chunk.corners[part] + b
        batch.goal[lane], batch.least[lane] = chunk.goal[part, b], chunk.least[part, b]
        batch.top[lane], top = chunk.top[part, b], max(top, chunk.top[part, b])
    return top


@helper
def load_farkles(chunk: Chunk, order: Order, batch: Batch, least_frame: float) -> bool:
    """Give each lane the frame that suits its start, and its farkle. Says if all kept theirs."""
    same_frames = True
    for lane in range(LANES):
        part, b, d, f, e = turn_at(order, batch.turns[lane])
        frame = max(frame_of(chunk.new[part, b, d, f, e]), least_frame)
        same_frames &= batch.frames[lane] == frame
        batch.frames[lane], batch.won[lane] = frame, 1.0 - frame
        batch.farkle[lane] = worth(after_farkle(chunk, part, b, d, f, e), frame)
        for cause in range(1, chunk.moved.shape[-1]):
            batch.lost[(cause - 1) * LANES + lane] = worth(
                chunk.moved[part, b, d, f, e, cause], frame
            )
    return same_frames


@helper
def read_starts(
    sets: ScoreSets, batch: Batch, table: Floats, passed: Floats, first: int, end: int
) -> None:
    for lane in range(end - first):
        start = table[cell_of(sets, 0, sets.full, lane)]
        passed[first + lane] = from_frame(start, batch.frames[lane])


@helper
def accept(chunk: Chunk, order: Order, passed: Floats, first: int, end: int) -> float:
    """Show a stage's results to the later stages, and return their largest relative change."""
    residual = 0.0
    for index in range(first, end):
        part, b, d, f, e = turn_at(order, index)
        old, new, rival = chunk.old[part, b, d, f, e], passed[index], len(chunk.new) - 1 - part
        chunk.new[part, b, d, f, e] = new
        change = relative_change(new, old)
        residual = np.inf if np.isnan(change) else max(residual, change)
        if e == 0:
            chunk.slices[rival, b, f, chunk.behind + d] = new
            if d < chunk.swept_from[rival, b, f]:
                chunk.swept_from[rival, b, f] = d
                chunk.drift[rival, b, f] = odds_ratio(new, old)
    return residual
