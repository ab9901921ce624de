"""The rows of a turn: the least bank, the goal, and how far past that it must be followed."""

import math
from functools import lru_cache

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.tables import turn_values
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import at_seat, seats_with_a_set
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.game.traits import traits
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.winning import for_points
from farkle_solver.solver.limits import most_rows
from farkle_solver.solver.turns.packing import packed_sets

# Queries and the last round follow a turn until the rest is far below the gap of a tie.
QUERY_CUTOFF = 1e-14


def best_cutoff(rules: Rules) -> float:
    """As good as `QUERY_CUTOFF`, where all play their best and it pays only to outrun the chasers.

    What is at stake past the goal is then their chance of getting as far, which falls as quickly as
    the turn's own. Offers, forced rolls and changed banks do not leave it so.
    """
    is_plain = not (traits(rules).bank_depends_on_hand or flow.may_be_forced(rules))
    is_plain &= not (rules.tables.moves_goal or rules.tables.rolls)
    return math.sqrt(QUERY_CUTOFF) / 10 if is_plain else QUERY_CUTOFF


def least_rows(rules: Rules, scores: Integers) -> Integers:
    """The least row that may be banked, at each index of a banked score."""
    return flow.least_row(rules, rules.floor + scores * rules.step)


def goal_rows(rules: Rules, scores: Integers) -> Integers:
    """The first row at which banking reaches the goal, at each index of a banked score."""
    return flow.goal_row(rules, rules.floor + scores * rules.step, 0 * scores)


def last_rows(
    rules: Rules, starts: Starts, rows: Integers | int = 0, cutoff: float = QUERY_CUTOFF
) -> Integers:
    """Where the tables of some turns must end, to be right in their first `rows` rows."""
    goes_on = flow.goes_past_goal(rules, starts.seat, *starts.scores[1:]) | flow.is_exact(rules)
    rows = rows * (goes_on | traits(rules).bank_depends_on_hand)  # else all past the goal are alike
    goal = flow.goal_row(rules, starts.score, starts.opponent)
    return np.asarray(np.maximum(goal, rows) + goes_on * rows_past_goal(rules, cutoff))


@lru_cache(maxsize=64)
def rows_past_goal(rules: Rules, cutoff: float = QUERY_CUTOFF) -> int:
    """How far to follow a turn past the goal, so that the rest is within `cutoff` of its loss.

    A turn that gains x more steps survives with a chance of at most R(x), whatever the play. So
    for each time that it gets there it farkles 1/R(x) - 1 times, and a farkle is no better than
    banking there. Ending the table at x thus changes the chance of losing by about R(x) of itself.
    """
    if flow.is_exact(rules):
        # One row stands for all that pass it, unless the last is for winning rolls alone.
        models = [TurnModel.of(rules, seat) for seat in seats_with_a_set(rules)]
        return 1 + max(model.richest for model in models) * any(model.can_win for model in models)
    seats = seats_with_a_set(rules) if flow.goes_past_goal(rules) else ()
    gains = [longest_gain(for_points(at_seat(rules, seat)), cutoff) for seat in seats]
    if None in gains:
        raise InputError(
            f"Under these rules a turn can run more than {most_rows(rules):,} steps past the goal, "
            'which is the limit. Make farkles likelier, or use end.rule = "first" without '
            "turn.must_roll_hot_dice."
        )
    # A variant's banks may add more than their totals, and so get farther.
    extra = max(int(rules.tables.extras.max()), 0) if rules.tables.moves_goal else 0
    if extra > most_rows(rules):
        raise InputError(
            f"A bank of this variant adds more than {most_rows(rules):,} steps to its total, which "
            "is the limit. Cap the score that after_bank returns."
        )
    return max(filter(None, gains), default=0) + extra


def longest_gain(rules: Rules, cutoff: float) -> int | None:
    """The fewest steps that no play gains, from any hand, with a chance above `cutoff`.

    None if that is past the limit on rows.
    """
    rows, most = 512, most_rows(rules)
    while (survival := chances_to_reach(rules, rows).max(axis=1))[0] > cutoff:
        if rows == most:
            return None
        rows = min(4 * rows, most)
    return int(np.count_nonzero(survival > cutoff))


def chances_to_reach(rules: Rules, least: int, beyond: int = 0) -> Floats:
    """[row, hand] the best chance of banking row `least` or more, in a turn cut off `beyond` it."""
    bank = np.append(np.full(least, -np.inf), np.ones(beyond + 1))
    return np.asarray(turn_values(packed_sets(rules), bank[None], np.zeros(1))[0])
