"""One sweep of value iteration over the turn starts of a chunk and its mirror.

Solves, bounds and matches all run this loop. They differ only in how a batch is played.
"""

import numpy as np

from farkle_kernels.batch import Scratch, new_scratch
from farkle_kernels.best_play import Window, play_best
from farkle_kernels.chunk import Chunk, accept
from farkle_kernels.compiling import helper, kernel
from farkle_kernels.offers.following import Followed
from farkle_kernels.offers.sweeping import Offers, follow_offered, play_offered
from farkle_kernels.order import Order
from farkle_kernels.policies.given_play import REPLY, GivenPlay, play_given
from farkle_kernels.score_sets import Seats
from farkle_kernels.secants import FIELDS, MOST_STEPS, start_rings, step_rings
from farkle_kernels.simd import Floats

_ROUNDING = 4e-15


def sweep_chunk(
    seats: Seats,
    chunk: Chunk,
    order: Order,
    given: GivenPlay | None = None,
    offers: Offers | None = None,
    followed: Followed | None = None,
) -> tuple[float, int]:
    """Fill `chunk.new`, by the best play or a given one.

    Under piggybacking it fills `offers.made` too, and a given play is `followed`.
    Returns the largest relative change, and how many rows the best play passed.
    """
    scratch = new_scratch(int(chunk.top.max()) + chunk.new.shape[1], *seats.sets)
    passed, secant = np.empty(len(order.turns)), np.empty((*chunk.new.shape[:3], FIELDS))
    return _sweep(seats, chunk, order, given, offers, followed, scratch, passed, secant)


@kernel
def _sweep(
    seats: Seats,
    chunk: Chunk,
    order: Order,
    given: GivenPlay | None,
    offers: Offers | None,
    followed: Followed | None,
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
                window = _play(
                    seats, chunk, order, given, offers, followed, scratch, passed, batch, window
                )
                rows += window.passed
            if chunk.settles_rings:
                unsettled = step_rings(chunk, order, secant, passed, first, end, step)
            if unsettled <= max(chunk.precision, _ROUNDING):
                break
        residual = max(residual, unsettled, accept(chunk, order, passed, first, end))
    return residual, rows


@helper
def _play(
    seats: Seats,
    chunk: Chunk,
    order: Order,
    given: GivenPlay | None,
    offers: Offers | None,
    followed: Followed | None,
    scratch: Scratch,
    passed: Floats,
    batch: int,
    window: Window,
) -> Window:
    """A batch's turns are all of one part."""
    first = order.batches[batch]
    sets = seats.sets[seats.of_part[order.turns[first, 0]]]
    # Numba compiles only the branches that the types of the arguments can take.
    if offers is not None:
        if followed is None or followed.kinds[first] == REPLY:
            play_offered(sets, offers, chunk, order, passed, batch)
        else:
            follow_offered(sets, offers, followed, chunk, order, passed, batch)
        return window
    if given is None or given.kinds[first] == REPLY:
        return play_best(sets, chunk, order, scratch, passed, batch, window)
    play_given(sets, given, chunk, order, scratch, passed, batch)
    return window
