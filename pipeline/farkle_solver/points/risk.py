"""How often the strategy for points farkles, and what a farkle should cost under the penalty."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import LANES, Floats, Integers
from farkle_solver.errors import InputError, RunError
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.turn_totals import turn_ends
from farkle_solver.points import table as points
from farkle_solver.points.high_totals import high_totals
from farkle_solver.solver.turns.ties import best_options

MOST_STREAK = 1000

_MOST_ROUNDS = 100  # of policy iteration, which takes about four


class Outlook(NamedTuple):
    """The best play from one state, for each of several farkle costs."""

    farkle_cost: Floats
    expected: Floats  # less the cost of a farkle
    farkle_probability: Floats

    @property
    def corrected_expected(self) -> Floats:
        """The points that this play banks, where the cost is only pretended."""
        return self.expected + self.farkle_cost * self.farkle_probability


class LongRun(NamedTuple):
    average: float
    streaks: Outlook  # [farkles] the turn to play after so many farkles in a row
    shares: Floats  # [farkles] the share of all turns that start so


def outlook(rules: Rules, least: int, costs: Floats, row: int, hand: int) -> Outlook:
    """From this row and hand, where row `least` is the first that may be banked."""
    distinct, places = np.unique(costs, return_inverse=True)
    groups = np.split(distinct, range(LANES, len(distinct), LANES))
    found = np.hstack([_follow(rules, least, tuple(group), row, hand) for group in groups])
    return Outlook(costs, *found[:, places])


@lru_cache(maxsize=8)
def long_run(rules: Rules) -> LongRun:
    """The best average a turn under the penalty, for a player past the entry and off the floor.

    This is policy iteration on the streak. A farkle costs what the longer streak is worth less
    than a fresh start, and the last one costs the penalty.
    """
    grid = Grid.of(rules)
    if grid.farkles > MOST_STREAK:
        raise InputError(
            f"A streak has {grid.farkles:,} farkles; the limit is {MOST_STREAK:,}. "
            "Lower penalty.farkles."
        )
    costs = np.append(np.zeros(grid.farkles - 1), float(flow.penalty(rules)))
    for _ in range(_MOST_ROUNDS):
        turns = outlook(rules, grid.min_steps, costs, 0, TurnModel.of(rules).full)
        gains, risks = turns.corrected_expected, turns.farkle_probability
        shares = np.cumprod(np.append(1.0, risks[:-1]))
        shares /= shares.sum()
        average = float(shares @ gains - shares[-1] * risks[-1] * flow.penalty(rules))
        costs = costs.copy()
        for farkles in range(grid.farkles - 1, 0, -1):
            cost = average - gains[farkles] + risks[farkles] * costs[farkles]
            # Rounded, so that the early turns of a long streak share one cost and one pass.
            costs[farkles - 1] = max(0.0, round(cost, 9))
        if np.allclose(costs, turns.farkle_cost, rtol=1e-9, atol=1e-8 * (1 + abs(average))):
            return LongRun(average, turns, shares)
    raise RunError(f"The strategy for each streak did not settle in {_MOST_ROUNDS} rounds.")


@lru_cache(maxsize=8)  # with no penalty or entry, the long run's turn is also the one asked about
def _follow(
    rules: Rules, least: int, farkle_costs: tuple[float, ...], first: int, hand: int
) -> Floats:
    """[expected or farkle probability, cost] from the row `first`."""
    costs, high, model = np.array(farkle_costs), high_totals(rules), TurnModel.of(rules)
    rows = min(points.steady_row(rules, least, costs.min()) - first, points.horizon(rules))
    if rows <= 0:
        expected = high.expected(first * rules.step, costs[:, None])[:, hand]
        return np.array([expected, np.full_like(costs, 1 - high.survival[hand])])
    covered = rows + min(model.richest, points.horizon(rules))
    values = points.expected_totals(rules, least, costs, np.full_like(costs, first), covered)
    totals = (first + np.arange(covered, dtype=np.float64)[:, None]) * rules.step
    banks = points.banks_where(rules, max(least - first, 0), values, totals)

    def chosen(row: int) -> Integers:
        after = np.minimum(row + model.steps, covered - 1) * len(model.hands) + model.next_hand
        worths, banking = (each.reshape(len(costs), -1).take(after, 1) for each in (values, banks))
        return best_options(model, worths, banking)

    by_cause, ends = turn_ends(model, hand, rows, banks, chosen)
    farkle = by_cause.sum(axis=1)
    farkle += ends[:, rows:].sum(axis=1) @ (1 - high.survival)
    return np.array([values[:, 0, hand], farkle])
