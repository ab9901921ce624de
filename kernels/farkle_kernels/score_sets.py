"""Score sets in the arrays that a turn pass walks, in several prunings. `packing` makes them.

A score set is a chance and its options, each some steps and the next hand. Sets are grouped by all
their options but the richest, so that the group's best is found once and each set then costs one
maximum and one multiply-add. A set with a single option costs only the latter.

A group's *gain* is the offset of a row that each of its sets can reach, or 0 where more points may
hurt. A hand's groups are in that order. Once one reaches a table's last row, so do all the rest.
The sets that are sure to end in a bank come first, in a group of their own.

A hand is known by its column in a turn's table. They run from 1 by size, so where the dice are
alike and a turn remembers nothing, column n has n dice. An option that gains no steps stays in its
row, so a pass takes the hands in an `order` that has its next hand first.

Only a *regular* graph is pruned: its farkles have one cause, all its hands may roll, all but the
full one may bank, and an option for no steps is its set's only one and leads to the full hand.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.records import record
from farkle_kernels.simd import Floats, Integers

# A row holds the worth of banking, and then the hands. So many columns after the full hand come
# the best of them all and the worth of a farkle. Where a bank's worth depends on the hand, each
# hand has two more columns after those: see `banks` and `offers`.
BANK, BEST, FARKLE = 0, 1, 2

# The later prunings are listed in `ScoreSets.prunings`.
CEILING, UNPRUNED = 0, 1
NEVER = 1 << 61  # a row


@record
class ScoreSets(NamedTuple):
    full: int  # the last hand, which starts a turn
    row: int  # the floats in a row of the table
    is_regular: bool
    must_roll: int  # the full hand if it may not bank, or else 0
    is_nested: bool  # whether each hand lies in the next, so that a ceiling covers the smaller ones
    trusts_hot_dice: bool  # whether the prunings count on no hand beating the full one
    can_win: bool  # whether a roll can win at once
    is_exact: bool  # whether a keep that lands on the goal wins, and none may pass it
    banks: int  # plus a hand, the column with the worth of banking it; or 0 if that is BANK for all
    offers: int  # plus a hand, the column with the worth of taking it as an offer
    lost: int  # the first of the columns in which a forward pass gathers the other `causes`
    again: float  # the chance that the full hand is a pair for no points, which is in no set
    safest: float  # the least of the next
    farkle: Floats  # [hand] the chance of a plain farkle
    causes: Floats  # [hand, cause] that of each other sort, which has a worth of its own
    may_bank: NDArray[np.bool_]  # [hand]
    may_roll: NDArray[np.bool_]  # [hand] if not, it has no sets, and farkles unless it can bank
    order: Integers  # of the hands, in a backward pass
    handed: Integers  # [hand from 0] which of a row's cells its bank leads to
    reach: (
        Integers  # [hand] the most steps that a keep which leaves this hand can gain; at BANK, any
    )
    reachable: NDArray[np.bool_]  # [row, hand] whether a turn can be there; past its end, it can
    # [steps, n] the one that holds where the first n hands bank, and a keep of so many steps or
    # more may be better than a richer one. At 0 steps, none may.
    prunings: Integers
    spans: Integers  # [pruning, hand, 3] the first group, the end, and the first that may roll on
    groups: Integers  # [group, 4] the first shared option, the first set, the end, and its gain
    rest: Floats  # [group] the chance of its sets, and of those of its hand's later groups
    offsets: Integers  # [term] where an option leads, from the start of the current row
    chances: Floats  # [term] the chance of the set that this option ends
