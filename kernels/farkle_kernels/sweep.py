"""One sweep of value iteration over the turn starts of a chunk and its mirror.

Solves, bounds and matches all run this loop. They differ only in how a batch is played.
"""

from collections.abc import Sequence

import numpy as np

from farkle_kernels.batch import Scratch, new_scratch
from farkle_kernels.best_play import Window, play_best
from farkle_kernels.chunk import Chunk, accept
from farkle_kernels.compiling import kernel
from farkle_kernels.order import Order
from farkle_kernels.policies.given_play import GivenPlay, play_given
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.secants import FIELDS, MOST_STEPS, start_rings, step_rings
from farkle_kernels.simd import Floats, Integers

_ROUNDING = 4e-15


def sweep_chunk(
    by_part: Sequence[ScoreSets], chunk: Chunk, order: Order, given: GivenPlay | None = None
) -> tuple[float, int]:
    """Fill `chunk.new`, by the best play or a given one. The parts have at most two dice sets.

    Returns the largest relative change, and how many rows the best play passed.
    """
    seats = by_part[0], by_part[-1]
    seat_of = np.array([sets is not seats[0] for sets in by_part], np.int64)
    scratch = new_scratch(int(chunk.top.max()) + chunk.new.shape[1], *seats)
    passed, secant = np.empty(len(order.turns)), np.empty((*chunk.new.shape[:3], FIELDS))
    return _sweep(seats, seat_of, chunk, order, given, scratch, passed, secant)


@kernel
def _sweep(
    seats: tuple[ScoreSets, ScoreSets],
    seat_of: Integers,
    chunk: Chunk,
    order: Order,
    given: GivenPlay | None,
    scratch: Scratch,
    passed: Floats,
    secant: Floats,
) -> tuple[float, int]:
    residual, rows, window = 0.0, 0, Window(0, 0, 0, 0, 0, 0)
    for stage in range(len(order.stages) - 1):
        first, end = order.batches[order.stages[stage]], order.batches[order.stages[stage + 1]]
        if chunk.settles_rings:
            start_rings(chunk, order, secant, first, end)
        unsettled = 0.0
        for step in range(MOST_STEPS):
            for batch in range(order.stages[stage], order.stages[stage + 1]):
                sets = seats[seat_of[order.turns[order.batches[batch], 0]]]
                if given is None:  # Numba compiles only the branch that the type of `given` takes
                    window = play_best(sets, chunk, order, scratch, passed, batch, window)
                    rows += window.passed
                else:
                    play_given(sets, given, chunk, order, scratch, passed, batch)
            if chunk.settles_rings:
                unsettled = step_rings(chunk, order, secant, passed, first, end, step)
            if unsettled <= max(chunk.precision, _ROUNDING):
                break
        residual = max(residual, unsettled, accept(chunk, order, passed, first, end))
    return residual, rows
