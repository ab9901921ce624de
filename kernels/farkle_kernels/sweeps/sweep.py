"""One sweep of value iteration over the turn starts of a chunk and its mirror.

Solves, bounds and matches all run this loop. They differ only in how a batch is played.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.records import record
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.sweeps.chunk import Chunk, accept, load_farkles, load_slices, read_starts
from farkle_kernels.sweeps.offers import Offers, answer
from farkle_kernels.sweeps.order import Order
from farkle_kernels.sweeps.secants import FIELDS, MOST_STEPS, start_rings, step_rings
from farkle_kernels.sweeps.sliding import Window, play_best
from farkle_kernels.turns.batch import Batch, Lines, load_turns, new_batch, new_table, pick
from farkle_kernels.turns.choose import Banked, choose
from farkle_kernels.turns.follow import Follower, follow, new_follower
from farkle_kernels.turns.plays import REPLY, Play, decide

_ROUNDING = 4e-15
# A chance of losing under this has too few digits, if it comes from a pass in frame 0.
_SMALL = 1e-3


@record
class Seats(NamedTuple):
    """The dice of a chunk's parts."""

    sets: tuple[ScoreSets, ScoreSets]
    of_part: Integers  # [part] 0 or 1


@record
class Given(NamedTuple):
    """How the seats play, unless both play their best."""

    plays: tuple[Play, Play]
    turns: Integers  # [turn of the order] which of its seat's


@record
class _Room(NamedTuple):
    lines: Lines
    batch: Batch
    banked: Banked
    passed: Floats  # [turn of the order] its new signed chance
    secant: Floats


def sweep_chunk(
    seats: Seats,
    chunk: Chunk,
    order: Order,
    given: Given | None = None,
    offers: Offers | None = None,
) -> tuple[float, int]:
    """Fill `chunk.new`, and any `offers.made`.

    Returns the largest relative change, and how many rows the best play passed.
    """
    sets = max(seats.sets, key=lambda sets: sets.full)
    top = int(offers.turns.top.max() if offers else chunk.top.max() + chunk.new.shape[1])
    follower = given and new_follower(top, seats.sets, given.plays)
    room = _Room(
        offers.turns.lines if offers else Lines(chunk.slices.reshape(-1), gains=chunk.gains),
        new_batch(top, sets),
        Banked(new_table(sets, top), np.empty((top + 1) * sets.full, np.int64)),
        np.empty(len(order.turns)),
        np.empty((*chunk.new.shape[:3], FIELDS)),
    )
    return _sweep(seats, chunk, order, given, follower, offers, room)


@kernel
def _sweep(
    seats: Seats,
    chunk: Chunk,
    order: Order,
    given: Given | None,
    follower: Follower | None,
    offers: Offers | None,
    room: _Room,
) -> tuple[float, int]:
    residual, rows, window = 0.0, 0, Window(0, 0, 0, 0, 0, 0)
    for stage in range(len(order.stages) - 1):
        first, end = order.batches[order.stages[stage]], order.batches[order.stages[stage + 1]]
        if chunk.settles_rings:
            start_rings(chunk, order, room.secant, first, end)
        unsettled = 0.0
        for step in range(MOST_STEPS):
            for index in range(order.stages[stage], order.stages[stage + 1]):
                window = _play(seats, chunk, order, given, follower, offers, room, index, window)
                rows += window.passed
            if chunk.settles_rings:
                unsettled = step_rings(chunk, order, room.secant, room.passed, first, end, step)
            if unsettled <= max(chunk.precision, _ROUNDING):
                break
        residual = max(residual, unsettled, accept(chunk, order, room.passed, first, end))
    return residual, rows


@helper
def _play(
    seats: Seats,
    chunk: Chunk,
    order: Order,
    given: Given | None,
    follower: Follower | None,
    offers: Offers | None,
    room: _Room,
    index: int,
    window: Window,
) -> Window:
    """Play the batch with this index. Its turns are all of one part."""
    first, end, batch = order.batches[index], order.batches[index + 1], room.batch
    own = seats.of_part[order.turns[first, 0]]
    sets, table = seats.sets[own], batch.table
    pick(batch, first, end)
    # Numba compiles only the branches that the types of the arguments can take.
    top = load_slices(chunk, order, batch) if offers is None else load_turns(offers.turns, batch)
    same_frames = load_farkles(chunk, order, batch, 0.0)
    if given is not None and follower is not None and given.plays[own].way != REPLY:
        play, keys = given.plays[own], follower.keys
        for lane in range(LANES):
            keys.turns[lane] = given.turns[batch.turns[lane]]
        follow(sets, play, follower, room.lines, batch, decide(sets, play, keys, 0))
        if offers is not None:  # a match needs its chances only to an absolute precision
            answer(sets, offers, order, batch, end - first, keys.table, play.tie, False)
    elif offers is None:
        slide = order.slides[index] if same_frames else -1
        window = play_best(sets, chunk, order, room.lines, batch, room.banked, top, slide, window)
        table = table[window.origin * sets.row :]
    else:
        for again in (False, True):
            choose(sets, room.lines, batch, top, 0)
            if not again:
                read_starts(sets, batch, table, room.passed, first, end)
            least = answer(sets, offers, order, batch, end - first, table, 0.0, again)
            if again or least >= _SMALL:
                return Window(0, 0, 0, 0, 0, (1 + again) * top)
            load_farkles(chunk, order, batch, 1.0)
    read_starts(sets, batch, table, room.passed, first, end)
    return window
