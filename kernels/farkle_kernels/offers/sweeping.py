"""A batch of a sweep under piggybacking: it reads the opponent's offers, and answers the banker's.

A turn whose opponent has no farkles may follow a bank. For each total t that the opponent can have
banked, and each hand n left over, it gives back the chance of being offered them:

    O(t, n) = max(R(0, full), R(t, n))

Banks lead only to turns that the sweep has passed, so no offer is needed from an earlier sweep.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.chunk import Chunk, after_farkle, turn_at
from farkle_kernels.compiling import helper
from farkle_kernels.offers.following import Followed, follow
from farkle_kernels.offers.turn import ROLLS, Banks, Tables, cell_of, load_banks, pass_rows
from farkle_kernels.order import Order
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.signed import frame_of, from_frame, worth
from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.ties import TIE

# A chance of losing under this has too few digits, if it comes from a pass in frame 0.
_SMALL = 1e-3


class Offers(NamedTuple):
    """Signed chances of the player who is offered dice. `before` is the banker's earlier score."""

    ahead: Floats  # [part, d, b + t, b, e, hand] the opponent's, after a bank; updated in place
    made: Floats  # [part, b, d, before, f, hand] the player's own; `before` counts from the floor
    corners: Integers  # [part] where d counts from
    may_take: NDArray[np.bool_]  # [part, b]
    banks: Banks  # by turn of the order. Those short of the goal lie in `ahead`
    tables: Tables


@helper
def play_offered(
    sets: ScoreSets, offers: Offers, chunk: Chunk, order: Order, passed: Floats, batch: int
) -> None:
    """By the best play."""
    first, end, tables = order.batches[batch], order.batches[batch + 1], offers.tables
    for again in range(2):
        _load_lanes(chunk, order, tables, first, end, again)
        pass_rows(sets, tables, load_banks(sets, offers.banks, tables, first, end))
        if not again:
            _read_starts(sets, tables, passed, first, end)
        if _answer(sets, offers, order, first, end, tables.worths[ROLLS], 0.0, again) >= _SMALL:
            break


@helper
def follow_offered(
    sets: ScoreSets,
    offers: Offers,
    followed: Followed,
    chunk: Chunk,
    order: Order,
    passed: Floats,
    batch: int,
) -> None:
    """By given policies. A match needs its chances only to an absolute precision."""
    first, end, tables = order.batches[batch], order.batches[batch + 1], offers.tables
    _load_lanes(chunk, order, tables, first, end, 0)
    follow(sets, followed, offers.banks, tables, first, end)
    _read_starts(sets, tables, passed, first, end)
    _answer(sets, offers, order, first, end, followed.tables.worths[ROLLS], TIE, 0)


@helper
def _load_lanes(
    chunk: Chunk, order: Order, tables: Tables, first: int, end: int, least_frame: int
) -> None:
    for lane in range(LANES):
        part, b, d, f, e = turn_at(order, min(first + lane, end - 1))
        tables.frames[lane] = frame = max(frame_of(chunk.new[part, b, d, f, e]), least_frame)
        tables.farkles[lane] = worth(after_farkle(chunk, part, b, d, f, e), frame)


@helper
def _read_starts(sets: ScoreSets, tables: Tables, passed: Floats, first: int, end: int) -> None:
    for lane in range(end - first):
        start = tables.worths[ROLLS][cell_of(sets, 0, sets.full - 1, lane)]
        passed[first + lane] = from_frame(start, tables.frames[lane])


@helper
def _answer(
    sets: ScoreSets,
    offers: Offers,
    order: Order,
    first: int,
    end: int,
    keys: Floats,
    tie: float,
    only_likely: int,
) -> float:
    """Write the turns' offers, each taken where its key beats that of a fresh hand.

    Returns the least chance of losing that came from frame 0.
    """
    rolls, least = offers.tables.worths[ROLLS], 1.0
    for lane in range(end - first):
        part, b, d, f, e = turn_at(order, first + lane)
        if e:
            continue
        frame, corner = offers.tables.frames[lane], offers.corners[part]
        fresh, rival = cell_of(sets, 0, sets.full - 1, lane), len(offers.corners) - 1 - part
        bar = keys[fresh] + tie * abs(keys[fresh]) if offers.may_take[part, b] else np.inf
        for before in range(corner + offers.made.shape[2]):
            row = corner + d - before
            for hand in range(sets.full):
                cell = cell_of(sets, row, hand, lane)
                chance = rolls[cell if row > 0 and keys[cell] > bar else fresh]
                if only_likely and chance < -0.5:
                    continue
                least = min(least, 1.0 - chance)
                offers.made[part, b, d, before, f, hand] = signed = from_frame(chance, frame)
                if before >= corner:
                    offers.ahead[rival, b, d, before - corner, f, hand] = signed
    return least
