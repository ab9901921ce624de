"""Turns played by a plan: three limits for each hand, which say what to keep and when to bank.

Totals are in steps, and a keep is judged by the limits of the hand that it leaves. The first keep
that brings the total to NEEDED is taken and banked. Failing that, a keep leads to banking if its
total lies from FROM up to, but not including, UNTIL. It is then worth its total, and otherwise its
total plus a bonus. The keep that is worth most is taken.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.simd import Floats, Integers

NEEDED, FROM, UNTIL = range(3)
NEVER = 1 << 50

TIE = 1e-12


class Plans(NamedTuple):
    limits: Integers  # [turn, hand - 1, 3]
    tables: Integers  # [turn] which bonuses apply
    bonuses: Floats  # [table, total, hand - 1]; every higher total is as the last


class Rolls(NamedTuple):
    """The score sets unpruned, since a policy may take any keep, and the dice that give them."""

    dice: int
    farkle: Floats  # [hand]
    hands: Integers  # [hand + 1] where each hand's sets start
    chances: Floats  # [set]
    sets: Integers  # [set + 1] where each set's options start
    options: Integers  # [option, 2] steps and dice left, in the order that settles a tie
    faces: Floats  # [face - 1] the chance of this face or a lower one
    set_of: NDArray[np.int16]  # [hand, the faces less one in base 6] -1 for a farkle


@kernel
def planned_option(plans: Plans, total: int, options: Integers) -> tuple[int, bool]:
    """The option that the first plan takes at this total, and whether it then banks."""
    return choose(plans, 0, total, options, 0, len(options))


@helper
def choose(
    plans: Plans, turn: int, total: int, options: Integers, first: int, end: int
) -> tuple[int, bool]:
    limits, last = plans.limits, plans.bonuses.shape[1] - 1
    taken, taken_banks, best = first, False, -np.inf
    for option in range(first, end):
        reached, left = total + options[option, 0], options[option, 1] - 1
        if reached >= limits[turn, left, NEEDED]:
            return option, True
        banks = limits[turn, left, FROM] <= reached < limits[turn, left, UNTIL]
        bonus = 0.0 if banks else plans.bonuses[plans.tables[turn], min(reached, last), left]
        if beats(reached + bonus, banks, best, taken_banks):
            taken, taken_banks, best = option, banks, reached + bonus
    return taken, taken_banks


@helper
def beats(worth: float, banks: bool, earlier: float, earlier_banks: bool) -> bool:
    """Whether a play displaces an earlier one. A tie goes to banking, and then to the earlier."""
    margin = TIE * abs(worth)
    return worth + margin >= earlier if banks and not earlier_banks else worth - margin > earlier


@kernel
def planned_ends(rolls: Rolls, plans: Plans, rolling: Floats, banked: Floats) -> None:
    """Add to banked[total] the chance that the first plan banks it.

    `rolling` [total, hand] is scratch space, all 0. Whatever reaches the last total banks there.
    """
    top = len(banked) - 1
    rolling[0, rolls.dice] = 1.0
    for total in range(top):
        for hand in range(1, rolls.dice + 1):
            here = rolling[total, hand]
            if here == 0.0:
                continue
            for found in range(rolls.hands[hand], rolls.hands[hand + 1]):
                first, end = rolls.sets[found], rolls.sets[found + 1]
                option, banks = choose(plans, 0, total, rolls.options, first, end)
                reached = min(total + rolls.options[option, 0], top)
                if banks or reached == top:
                    banked[reached] += here * rolls.chances[found]
                else:
                    rolling[reached, rolls.options[option, 1]] += here * rolls.chances[found]
