"""Turns played by three thresholds for each hand, which say what to keep and when to bank.

Totals are in steps, and a keep is judged by the thresholds of the hand that it leaves. The richest
keep whose bank gains NEEDED is taken and banked. Failing that, a keep leads to banking if its total
is at least FROM, and its bank is allowed and gains less than UNTIL. It is then worth its total, and
otherwise its total plus a bonus, or least of all if it may not roll on. The best keep is taken.

Under an exact finish no keep may pass NEEDED. A winning roll gains more than NEVER, and so banks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.records import record
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.ties import BARRED, SURE, TIE, beats

NEEDED, FROM, UNTIL = range(3)
NEVER = 1 << 50
_LEAST_GAIN = -(1 << 39)  # that of a bank which is not allowed lies below it


@record
class Thresholds(NamedTuple):
    """For some infosets. Hands count from 0, and totals past an array's end are its last."""

    totals: Integers  # [infoset, hand, 3]
    tables: Integers  # [infoset] which bonuses and offers apply
    bonuses: Floats  # [table, total, hand]
    offers: Floats  # [table, total, hand] what one roll from there counts for, on average
    is_exact: bool
    may_roll: NDArray[np.bool_]  # [hand] if not, it banks from FROM up, and else it farkles
    scores: Integers  # [infoset] which of any gains it has
    gains: Integers  # as in `Lines`


@helper
def keep_key(thresholds: Thresholds, infoset: int, total: int, hand: int) -> tuple[float, bool]:
    """That of a keep which leads to this total and hand, and whether it then banks."""
    totals, bonuses = thresholds.totals, thresholds.bonuses
    gain, last = total, thresholds.gains.shape[1] - 1
    if last >= 0:
        gain = thresholds.gains[thresholds.scores[infoset], min(total, last)] + max(total - last, 0)
    if (total if thresholds.is_exact else gain) >= totals[infoset, hand, NEEDED]:
        passes = thresholds.is_exact and totals[infoset, hand, NEEDED] < total < NEVER
        return BARRED if passes else SURE, True
    is_enough = total >= totals[infoset, hand, FROM] and gain > _LEAST_GAIN
    if is_enough and gain < totals[infoset, hand, UNTIL]:
        return total * (1 + 2 * TIE), True
    if not thresholds.may_roll[hand]:
        return -float(NEVER), is_enough
    return total + bonuses[
        thresholds.tables[infoset], min(total, bonuses.shape[1] - 1), hand
    ], False


@helper
def offer_key(thresholds: Thresholds, infoset: int, total: int, hand: int) -> float:
    """That of starting the turn from this total and hand."""
    if thresholds.is_exact and total >= thresholds.totals[infoset, hand, NEEDED]:
        return BARRED
    offers = thresholds.offers
    return float(offers[thresholds.tables[infoset], min(total, offers.shape[1] - 1), hand])


@helper
def best_option(
    thresholds: Thresholds, infoset: int, total: int, options: Integers, first: int, end: int
) -> tuple[int, bool]:
    """The one to take of some options[option, steps and hand], and whether it then banks."""
    taken, taken_banks, best = first, False, BARRED
    for option in range(first, end):
        key, banks = keep_key(thresholds, infoset, total + options[option, 0], options[option, 1])
        if beats(key, best, TIE):
            taken, taken_banks, best = option, banks, key
    return taken, taken_banks


@kernel
def threshold_option(thresholds: Thresholds, total: int, options: Integers) -> tuple[int, bool]:
    """`best_option`, for the first infoset."""
    return best_option(thresholds, 0, total, options, 0, len(options))


@kernel
def takes_offer(thresholds: Thresholds, total: int, hand: int) -> bool:
    """Whether the first infoset prefers this offer to a fresh hand."""
    fresh = offer_key(thresholds, 0, 0, thresholds.totals.shape[1] - 1)
    return beats(offer_key(thresholds, 0, total, hand), fresh, TIE)
