"""How often the strategy for points farkles, and what a farkle should cost under the penalty."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import LANES, Floats
from farkle_solver.errors import InputError, RunError
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.points import table as points
from farkle_solver.points.high_totals import high_totals
from farkle_solver.solver.ties import best_options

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
    found = np.concatenate([_follow(rules, least, tuple(group), row) for group in groups], axis=-1)
    return Outlook(costs, found[0, hand, places], found[1, hand, places])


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
def _follow(rules: Rules, least: int, farkle_costs: tuple[float, ...], first: int) -> Floats:
    """[expected or farkle probability, hand, cost] at the row `first`."""
    costs = np.array(farkle_costs)
    survival, gain, _ = np.array(high_totals(rules).lines, float).T[:, :, None]
    rows = min(points.steady_row(rules, least, costs.min()) - first, points.horizon(rules))
    if rows <= 0:
        expected = survival * first * rules.step + gain - (1 - survival) * costs
        return np.array(np.broadcast_arrays(expected, 1 - survival))
    model = TurnModel.of(rules)
    steps = np.minimum(model.steps, points.horizon(rules))
    covered = rows + int(steps.max())
    firsts = np.full(len(costs), float(first))
    values = points.expected_totals(rules, least, costs, firsts, covered)
    totals = (first + np.arange(covered, dtype=np.float64)[:, None]) * rules.step
    banks = points.banks_where(rules, max(least - first, 0), values, totals)
    risks = np.broadcast_to(1 - survival.T, values.shape).copy()
    # Each of these is [cost, row and hand], in which one index finds where an option leads.
    worths, later = values.reshape(len(costs), -1), risks.reshape(len(costs), -1)
    banking = banks.reshape(len(costs), -1)
    for row in np.arange(rows)[::-1].repeat(1 + model.has_free_keeps):
        after = (row + steps) * len(model.hands) + model.next_hand
        chosen = after[best_options(model, worths.take(after, 1), banking.take(after, 1))]
        rolled = model.average(np.take_along_axis(later, chosen, axis=1), 1.0)
        risks[:, row] = np.where(banks[:, row], 0.0, rolled)
    return np.array([values[:, 0].T, risks[:, 0].T])
