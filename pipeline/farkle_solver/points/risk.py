"""How often the strategy for points farkles, and what a farkle should cost under the penalty."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import LANES, Floats, Integers
from farkle_solver.errors import InputError, RunError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import farkle_chance, score_sets
from farkle_solver.points import table as points
from farkle_solver.points.high_totals import tail_of
from farkle_solver.solution.ties import TIE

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


class _Sets(NamedTuple):
    """Score sets with only the richest keep for each hand left, in the order that settles ties."""

    steps: Integers  # [set, option]
    columns: Integers  # [set, option] the hand left, less 1
    chances: Floats  # [hand - 1, set]
    farkle: Floats  # [hand - 1]


def outlook(rules: Rules, least: int, costs: Floats, row: int, hand: int) -> Outlook:
    """From this row and hand, where row `least` is the first that may be banked."""
    distinct, places = np.unique(costs, return_inverse=True)
    batches = np.split(distinct, range(LANES, len(distinct), LANES))
    found = np.concatenate([_follow(rules, least, batch, row) for batch in batches], axis=-1)
    return Outlook(costs, found[0, hand - 1, places], found[1, hand - 1, places])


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
    costs = np.append(np.zeros(grid.farkles - 1), float(rules.penalty.points))
    for _ in range(_MOST_ROUNDS):
        turns = outlook(rules, grid.min_steps, costs, 0, rules.dice)
        gains, risks = turns.corrected_expected, turns.farkle_probability
        shares = np.cumprod(np.append(1.0, risks[:-1]))
        shares /= shares.sum()
        average = float(shares @ gains - shares[-1] * risks[-1] * rules.penalty.points)
        costs = costs.copy()
        for farkles in range(grid.farkles - 1, 0, -1):
            cost = average - gains[farkles] + risks[farkles] * costs[farkles]
            # Rounded, so that the early turns of a long streak share one cost and one pass.
            costs[farkles - 1] = max(0.0, round(cost, 9))
        if np.allclose(costs, turns.farkle_cost, rtol=1e-9, atol=1e-8 * (1 + abs(average))):
            return LongRun(average, turns, shares)
    raise RunError(f"The strategy for each streak did not settle in {_MOST_ROUNDS} rounds.")


def roll_values(rules: Rules, table: points.PointsTable, farkle: float, rows: int) -> Floats:
    """[row, hand - 1] the worth of rolling once, even where banking is better, then the best."""
    sets = _sets(rules)
    starts = np.arange(rows)[:, None]
    values = np.tile(sets.farkle * farkle, (rows, 1))
    for steps, columns, chances in zip(sets.steps, sets.columns, sets.chances.T, strict=True):
        values += table.at(starts + steps, columns + 1).max(axis=1, keepdims=True) * chances
    return values


def _follow(rules: Rules, least: int, costs: Floats, first: int) -> Floats:
    """[expected or farkle probability, hand - 1, cost] at the row `first`."""
    survival, gain, _ = np.array(tail_of(rules).lines, float).T[:, :, None]
    rows = min(points.steady_row(rules, least, costs.min()) - first, points.horizon(rules))
    if rows <= 0:
        expected = survival * first * rules.step + gain - (1 - survival) * costs
        return np.array(np.broadcast_arrays(expected, 1 - survival))
    sets = _sets(rules)
    steps = np.minimum(sets.steps, points.horizon(rules))
    covered = rows + int(steps.max())
    firsts = np.full(len(costs), float(first))
    values = points.expected_totals(rules, least, costs, firsts, covered)
    totals = (first + np.arange(covered, dtype=np.float64)[:, None]) * rules.step
    banks = points.banks_where(rules, max(least - first, 0), values, totals)
    values, banks = np.moveaxis(values, 0, -1).copy(), np.moveaxis(banks, 0, -1).copy()
    risks = np.broadcast_to(1 - survival, values.shape).copy()
    for row in range(rows - 1, -1, -1):
        live = sets.chances[~banks[row].all(axis=1)].any(axis=0)  # the sets of hands that roll
        after = row + steps[live], sets.columns[live]
        worth = values[after]
        best = worth.max(axis=1, keepdims=True)
        tied = worth >= best - TIE * np.abs(best)
        chosen = (tied.astype(np.int8) + (tied & banks[after])).argmax(axis=1, keepdims=True)
        later = np.take_along_axis(risks[after], chosen, axis=1)[:, 0]
        risks[row] = np.where(banks[row], 0.0, sets.farkle[:, None] + sets.chances[:, live] @ later)
    return np.array([values[0], risks[0]])


@lru_cache(maxsize=32)
def _sets(rules: Rules) -> _Sets:
    hands = range(1, rules.dice + 1)
    chances: dict[tuple[tuple[int, int], ...], Floats] = {}
    for hand in hands:
        for found in score_sets(rules, hand):
            richest = {left - 1: gained // rules.step for gained, left in found.options}
            kept = sorted(((steps, column) for column, steps in richest.items()), reverse=True)
            padded = tuple(kept + kept[-1:] * (rules.dice - len(kept)))
            chances.setdefault(padded, np.zeros(rules.dice))[hand - 1] += float(found.chance)
    steps, columns = np.moveaxis(np.array(list(chances)), -1, 0)
    farkle = np.array([float(farkle_chance(rules, hand)) for hand in hands])
    return _Sets(steps, columns, np.array(list(chances.values())).T, farkle)
