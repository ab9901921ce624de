"""A batch in a match, where each seat plays a given policy instead of its best.

A tabulated policy's turn is a list of chances, E(0) of a farkle and E(t) of banking t steps:

    S(b, d, f, e) = E(0) * F + sum over t of E(t) * B(t)

The turns of `optimal` are too many to list, so `optimal_pass` works each one out again.
"""

from typing import NamedTuple

from farkle_kernels.batch import Scratch, fill_banks, load_lanes, read_lanes
from farkle_kernels.chunk import Chunk, after_farkle, turn_at
from farkle_kernels.compiling import helper
from farkle_kernels.order import Order
from farkle_kernels.policies.best_turns import BestTurns, best_pass
from farkle_kernels.policies.optimal_pass import follow_pass
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.signed import frame_of, from_frame, worth
from farkle_kernels.simd import Floats, Integers

OPTIMAL, REPLY = -1, -2  # the best play of a solved game, and that of this match itself


class GivenPlay(NamedTuple):
    """How each turn of an `Order` is played."""

    kinds: Integers  # [turn] a list of chances, OPTIMAL or REPLY
    firsts: Integers  # [kind + 1] where each list starts
    ends: Floats  # the lists, one after another
    best: BestTurns  # by turn; read only for those of `optimal`
    solved: Scratch  # for their tables in the solved game


@helper
def play_given(
    sets: ScoreSets,
    given: GivenPlay,
    chunk: Chunk,
    order: Order,
    scratch: Scratch,
    passed: Floats,
    batch: int,
) -> None:
    first, end = order.batches[batch], order.batches[batch + 1]
    if given.kinds[first] == OPTIMAL:
        top, _ = load_lanes(chunk, order, scratch, first, end)
        fill_banks(sets, chunk.slices, scratch, scratch.table, top)
        best_pass(sets, given.best, given.solved, first, end)
        follow_pass(sets, given.solved, scratch, top)
        read_lanes(sets, scratch, scratch.table, passed, first, end)
    else:
        for index in range(first, end):
            passed[index] = _tabulated(given, chunk, order, index, sets.can_win)


@helper
def _tabulated(given: GivenPlay, chunk: Chunk, order: Order, index: int, can_win: bool) -> float:
    part, b, d, f, e = turn_at(order, index)
    kind, top = given.kinds[index], chunk.top[part, b]
    first, frame = given.firsts[kind], frame_of(chunk.new[part, b, d, f, e])
    total = given.ends[first] * worth(after_farkle(chunk, part, b, d, f, e), frame)
    for row in range(1, given.firsts[kind + 1] - first):
        banked = 0.0 if can_win and row >= top else chunk.slices[part, d, e, b + min(row, top)]
        total += given.ends[first + row] * worth(banked, frame)
    return from_frame(total, frame)
