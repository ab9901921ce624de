"""The offers that a sweep reads and makes, where a bank depends on the hand that it leaves.

A turn whose opponent has no farkles may follow a bank. For each total t that the opponent can have
banked, and each hand n left over, it gives back the chance of being offered them:

    O(t, n) = max(R(0, full), R(t, n))

Banks lead only to turns that the sweep has passed, so no offer is needed from an earlier sweep.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper
from farkle_kernels.records import record
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.signed import from_frame
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.sweeps.chunk import turn_at
from farkle_kernels.sweeps.order import Order
from farkle_kernels.turns.batch import Batch, Turns
from farkle_kernels.turns.follow import offered


@record
class Offers(NamedTuple):
    """Signed chances of the player who is offered dice. `before` is the banker's earlier score."""

    ahead: Floats  # [part, d, b + t, b, e, hand] the opponent's, after a bank; updated in place
    made: Floats  # [part, b, d, before, f, hand] the player's own; `before` counts from the floor
    corners: Integers  # [part] where d counts from
    may_take: NDArray[np.bool_]  # [part, b]
    turns: Turns  # of the order. Their lines hold `ahead`, and the chunk has their farkles


@helper
def answer(
    sets: ScoreSets,
    offers: Offers,
    order: Order,
    batch: Batch,
    lanes: int,
    keys: Floats,
    tie: float,
    only_likely: bool,
) -> float:
    """Write the offers of a batch's turns. Returns the least chance of losing from frame 0."""
    least = 1.0
    for lane in range(lanes):
        part, b, d, f, e = turn_at(order, batch.turns[lane])
        frame, corner = batch.frames[lane], offers.corners[part]
        rival = len(offers.corners) - 1 - part
        for before in range(0 if e else corner + offers.made.shape[2]):
            row = max(corner + d - before, 0) * offers.may_take[part, b]
            for hand in range(sets.full):
                chance = offered(sets, keys, batch.table, row, hand + 1, lane, tie)
                if only_likely and chance < -0.5:
                    continue
                least = min(least, 1.0 - chance)
                offers.made[part, b, d, before, f, hand] = signed = from_frame(chance, frame)
                if before >= corner:
                    offers.ahead[rival, b, d, before - corner, f, hand] = signed
    return least
