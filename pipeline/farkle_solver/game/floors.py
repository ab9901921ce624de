"""How deep a floor must lie to stand in for the real game, which has none.

A floor can change only the games in which a score would fall through it. A score is a random walk,
up by each bank and down by each penalty. If it drifts upward, it ever falls by x with a chance of
at most exp(-r x), where r is its adjustment coefficient: that is Lundberg's inequality. A fall
also takes time, in which the opponent may win, and that raises r.

For the best play we take the walk of a player who plays for points, and heeds the penalty only on a
streak's last turn. A trailer is bolder, but loses most of those games with a floor or without. So
the bound errs far on the deep side, and a coarse copy of the game may then show that less will do.
This is an estimate and no proof. docs/studies.md#the-floor says how it is checked.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from farkle_solver.game import flow
from farkle_solver.game.coarse_game import floor_error
from farkle_solver.game.dice import seats_with_a_set
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.turn_model import Floats, Integers
from farkle_solver.game.turn_totals import cause_shares, least_row, turn_totals
from farkle_solver.game.variant_tables import BARRED

FLOOR_ERROR = 5e-7  # absolute: half of the last digit that a chance is printed with
_DEEPEST = 25_000  # steps; no larger game is solved

_SAFETY = 10  # for what the coarse game leaves out
_MOST_TRIED = 12  # of the floors above the bound's
_RATES = 1e-9, 20.0  # for each step: from as good as none, to one at which a step is margin enough
_TILTS = np.append(0, np.geomspace(1e-3, 3, 12))  # each gives a bound, and the best is taken
_LONGEST_STREAK = 20  # a longer one only makes a fall rarer


class Walk(NamedTuple):
    """The ways in which a bank or a penalty ends a player's streak."""

    moves: Integers  # of the score, in steps
    turns: Integers  # that the streak took
    chances: Floats

    @staticmethod
    def of(rules: StatedRules, totals: Sequence[Floats]) -> "Walk":
        """From the chance of banking each row, by farkles in a row. Row 0 is the farkle.

        Where a variant moves scores, each end does the worst that it does to any from 0 down.
        """
        gains = _worst_gains(rules, max(map(len, totals)))
        falls = {0: 1.0}  # the chance of each shift, by a streak that has got so far
        ways = []
        for farkles, each in enumerate(totals):
            for fall, chance in falls.items():
                ways += [
                    (gains[r] + fall, farkles + 1, chance * each[r]) for r in range(1, len(each))
                ]
            falls, earlier = defaultdict(float), falls
            for (fall, chance), (shift, share) in product(earlier.items(), _worst_shifts(rules)):
                falls[fall + shift] += chance * each[0] * share
        penalty = flow.penalty(rules) // rules.step
        ways += [(fall - penalty, len(totals), chance) for fall, chance in falls.items()]
        return Walk(*map(np.array, zip(*(way for way in ways if way[-1] > 0), strict=True)))


def _worst_gains(rules: StatedRules, rows: int) -> list[int]:
    """[row] in steps. A bank that is barred gains nothing."""
    if not rules.tables.banks:
        return list(range(rows))
    extras = rules.tables.extras[_low_scores(rules)]
    extras = extras[:, np.arange(rows).clip(max=extras.shape[1] - 1)]
    return list(np.where(extras == BARRED, 0, extras + np.arange(rows)).min(axis=0))


def _worst_shifts(rules: StatedRules) -> list[tuple[int, float]]:
    """Each cause's, in steps, with its largest share of the farkles."""
    if not rules.tables.farkles:
        return [(0, 1.0)]
    shares = np.max([cause_shares(rules, seat) for seat in seats_with_a_set(rules)], axis=0)
    worst = rules.tables.shifts[:, _low_scores(rules)].min(axis=1)
    return list(zip(worst.tolist(), shares / shares.sum(), strict=True))


def _low_scores(rules: StatedRules) -> slice:
    """Those from the usual floor to 0, in a variant's tables."""
    zero = -rules.tables.lowest // rules.step
    return slice(max(zero + rules.usual_floor // rules.step, 0), zero + 1)


def _farthest_fall(rules: StatedRules) -> int:
    """The points that one farkle may cost, from 0 down."""
    shift = min(0, *(shift for shift, _ in _worst_shifts(rules)))
    return flow.penalty(rules) - shift * rules.step


@lru_cache(maxsize=256)
def deep_enough(rules: StatedRules, lowest: int) -> int | None:
    """The floor that leaves every state with scores from `lowest` up within `FLOOR_ERROR`.

    If scores do not drift upward there is none. A state may be all but sure of its next penalty.
    Each player meets the next one alone, since any further opponent only ends the game sooner.
    """
    walks = walks_for_points(rules)
    meetings = list(zip(walks, walks[1:] + walks[:1], strict=True))
    if not walks or not (deep := deep_enough_for(rules, meetings, lowest - _farthest_fall(rules))):
        return None
    for floor in range(rules.usual_floor, deep, rules.usual_floor)[-_MOST_TRIED:]:
        if _SAFETY * floor_error(rules, floor, deep, lowest) < FLOOR_ERROR:
            return floor
    return deep


def deep_enough_for(
    rules: StatedRules, meetings: Iterable[tuple[Walk, Walk]], lowest: int = 0
) -> int | None:
    """The same for each of these walks against its opponent's, from the start of a streak.

    It is a multiple of the usual floor, so that most work shares a few stores.
    """
    # A walk does not show how long an exact finish takes.
    tilts = _TILTS[:1] if flow.is_exact(rules) else _TILTS
    fall = max(_fall(*walks, rules.steps(rules.goal - lowest), tilts) for walks in meetings)
    if fall > _DEEPEST:
        return None
    return math.ceil((fall * rules.step - lowest) / -rules.usual_floor) * rules.usual_floor


def walks_for_points(rules: StatedRules) -> list[Walk]:
    """One for each dice set, or none for rules that are far too large to solve."""
    penalty, streak = flow.penalty(rules) // rules.step, min(rules.penalty.farkles, _LONGEST_STREAK)
    if max(least_row(rules), penalty) > _DEEPEST:
        return []
    costs = [*[0] * (streak - 1), penalty]
    return [
        Walk.of(rules, [turn_totals(rules, seat, cost) for cost in costs])
        for seat in seats_with_a_set(rules)
    ]


def _fall(own: Walk, other: Walk, to_go: int, tilts: Floats) -> float:
    """The steps by which a score all but never falls before the opponent has gained `to_go`.

    For each tilt t, the mean of exp(-t gain) shrinks at some rate with the opponent's every turn.
    That pays for a faster growth of exp(r fall), and the product of the two bounds the chance.
    """
    shrinking = _largest_rates(other.turns, np.log(other.chances) - np.outer(tilts, other.moves))
    rates = _largest_rates(-own.moves, np.log(own.chances) - np.outer(shrinking, own.turns))
    return float(np.min((tilts * to_go + shrinking - math.log(FLOOR_ERROR)) / rates))


def _largest_rates(sizes: Integers, logs: Floats) -> Floats:
    """[tilt] the largest r at which exp(logs + r sizes) adds up to 1 or less, by bisection."""
    low, high = (np.full(len(logs), rate) for rate in _RATES)
    for _ in range(14):
        middle = np.sqrt(low * high)
        is_below = np.exp(np.minimum(logs + np.outer(middle, sizes), 1.0)).sum(axis=1) <= 1
        low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    return low
