"""Turns played by three thresholds for each hand, which say what to keep and when to bank.

Totals are in steps, and a keep is judged by the thresholds of the hand that it leaves. The first
keep that brings the total to NEEDED is taken and banked. Failing that, a keep leads to banking if
its total lies from FROM up to, but not including, UNTIL. It is then worth its total, and otherwise
its total plus a bonus. The keep that is worth most is taken.

Under an exact finish no keep may pass NEEDED. A winning roll gains more than NEVER, and so banks.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.policies.rolls import Rolls
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.ties import beats

NEEDED, FROM, UNTIL = range(3)
NEVER = 1 << 50


class Thresholds(NamedTuple):
    totals: Integers  # [turn, hand, 3]
    tables: Integers  # [turn] which bonuses apply
    bonuses: Floats  # [table, total, hand]; every higher total is as the last
    is_exact: bool


@kernel
def threshold_option(thresholds: Thresholds, total: int, options: Integers) -> tuple[int, bool]:
    """The option that the first turn takes at this total, and whether it then banks."""
    return choose(thresholds, 0, total, options, 0, len(options))


@helper
def choose(
    thresholds: Thresholds, turn: int, total: int, options: Integers, first: int, end: int
) -> tuple[int, bool]:
    """The option to take, or -1 if none is legal, and whether it then banks."""
    totals, bonuses, last = thresholds.totals, thresholds.bonuses, thresholds.bonuses.shape[1] - 1
    taken, taken_banks, best = -1, False, -np.inf
    for option in range(first, end):
        reached, hand = total + options[option, 0], options[option, 1]
        if reached >= totals[turn, hand, NEEDED]:
            if thresholds.is_exact and totals[turn, hand, NEEDED] < reached < NEVER:
                continue
            return option, True
        banks = totals[turn, hand, FROM] <= reached < totals[turn, hand, UNTIL]
        bonus = 0.0 if banks else bonuses[thresholds.tables[turn], min(reached, last), hand]
        if beats(reached + bonus, banks, best, taken_banks):
            taken, taken_banks, best = option, banks, reached + bonus
    return taken, taken_banks


@kernel
def threshold_ends(rolls: Rolls, thresholds: Thresholds, rolling: Floats, banked: Floats) -> None:
    """Add to banked[total] the chance that the first turn banks it.

    `rolling` [total, hand] is scratch space, all 0. Whatever reaches the last total banks there.
    """
    top = len(banked) - 1
    rolling[0, rolls.full] = 1.0
    for total in range(top):
        for hand in range(len(rolls.dice)):
            here = rolling[total, hand]
            if here == 0.0:
                continue
            for found in range(rolls.first_set[hand], rolls.first_set[hand + 1]):
                first, end = rolls.first_option[found], rolls.first_option[found + 1]
                option, banks = choose(thresholds, 0, total, rolls.options, first, end)
                if option < 0:
                    continue
                reached = min(total + rolls.options[option, 0], top)
                if banks or reached == top:
                    banked[reached] += here * rolls.chances[found]
                else:
                    rolling[reached, rolls.options[option, 1]] += here * rolls.chances[found]
