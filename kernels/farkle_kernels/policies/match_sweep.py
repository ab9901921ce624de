"""One sweep of a match: `sweep`, with each seat playing a given policy instead of its best.

A tabulated policy's turn is a list of chances, E(0) of a farkle and E(t) of banking t steps:

    S(b, d, f, e) = E(0) * F + sum over t of E(t) * B(t)

The turns of `optimal` are too many to list, so `following` works each one out again.
"""

from typing import NamedTuple

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.order import Order
from farkle_kernels.policies.best_turns import BestTurns, best_pass
from farkle_kernels.policies.optimal_pass import follow_pass
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.signed import frame_of, from_frame, worth
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.sweep import (
    MOST_STEPS,
    Chunk,
    Scratch,
    accept,
    after_farkle,
    load_batch,
    new_scratch,
    read_batch,
    start_pairs,
    step_pairs,
    turn_at,
)

OPTIMAL = -1


class Followed(NamedTuple):
    """How each turn of an `Order` is played."""

    kinds: Integers  # [turn] a list of chances, or OPTIMAL
    firsts: Integers  # [kind + 1] where each list starts
    ends: Floats  # the lists, one after another
    best: BestTurns  # by turn; read only for those of `optimal`


def sweep_match(sets: ScoreSets, followed: Followed, chunk: Chunk, order: Order) -> None:
    """Fill `chunk.new`."""
    top = int(chunk.top.max())
    scratch = new_scratch(top, len(order.turns), chunk.new.shape[:3])
    _sweep(sets, followed, chunk, order, scratch, new_scratch(top))


@kernel
def _sweep(
    sets: ScoreSets,
    followed: Followed,
    chunk: Chunk,
    order: Order,
    scratch: Scratch,
    solved: Scratch,
) -> None:
    for stage in range(len(order.stages) - 1):
        first, end = order.batches[order.stages[stage]], order.batches[order.stages[stage + 1]]
        if not chunk.has_penalty:
            start_pairs(chunk, order, scratch, first, end)
        for step in range(MOST_STEPS):
            for batch in range(order.stages[stage], order.stages[stage + 1]):
                low, high = order.batches[batch], order.batches[batch + 1]
                if followed.kinds[low] == OPTIMAL:
                    top = load_batch(chunk, order, scratch, low, high)
                    best_pass(sets, followed.best, solved, low, high)
                    follow_pass(sets, solved, scratch, top)
                    read_batch(sets, scratch, low, high)
                else:
                    for index in range(low, high):
                        scratch.passed[index] = _tabulated(followed, chunk, order, index)
            if (
                chunk.has_penalty
                or step_pairs(chunk, order, scratch, first, end, step) <= chunk.tol
            ):
                break
        accept(chunk, order, scratch, first, end)


@helper
def _tabulated(followed: Followed, chunk: Chunk, order: Order, index: int) -> float:
    part, b, d, f, e = turn_at(order, index)
    kind, top = followed.kinds[index], chunk.top[part, b]
    first, frame = followed.firsts[kind], frame_of(chunk.new[part, b, d, f, e])
    total = followed.ends[first] * worth(after_farkle(chunk, part, b, d, f, e), frame)
    for row in range(1, followed.firsts[kind + 1] - first):
        banked = chunk.slices[part, d, e, b + min(row, top)]
        total += followed.ends[first + row] * worth(banked, frame)
    return from_frame(total, frame)
