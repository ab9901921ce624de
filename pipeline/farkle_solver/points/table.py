"""The strategy for most points in one turn: the turn pass, with banking worth the total itself."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farkle_kernels.simd import LANES, Floats
from farkle_kernels.turns.tables import turn_values
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.points.high_totals import high_totals
from farkle_solver.solver.limits import most_rows
from farkle_solver.solver.turns.endings import chances_to_reach, longest_gain
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.solver.turns.ties import as_good

_MOST_TURNS_LONG = 20  # a table of points, against the longest turn that is passed

# What a turn does with a smaller chance than this is lost in rounding.
_NEGLIGIBLE = 1e-17


@dataclass(frozen=True)
class PointsTable:
    """Rows are turn totals in steps.

    From row `steady` up the strategy no longer changes: each hand banks or rolls as it does there,
    and each roll has the same best keep. `points_table` goes on past `steady` by the richest keep.
    So for any total, choose a keep by `expected[min(row, steady) + steps, next_hand]` and an action
    by `banks[min(row, steady), hand]`. The expected total itself goes on rising: see `at`.
    """

    expected: Floats  # [row, hand] the final total in points, less the cost of a farkle
    banks: NDArray[np.bool_]  # [row, hand] whether the best play is to bank, which wins ties
    steady: int
    rise: Floats  # [hand] what each row past `steady` adds to `expected`

    def actions(self, model: TurnModel, rows: ArrayLike, hands: ArrayLike) -> NDArray[np.str_]:
        """For any rows and hands. A hand that must bank does so in name, even if it farkles."""
        rows, hands = np.minimum(rows, self.steady), np.asarray(hands)
        return np.where(self.banks[rows, hands] | ~model.may_roll[hands], "bank", "roll")

    def at(self, rows: ArrayLike, hands: ArrayLike) -> Floats:
        """`expected` for any rows, however high, and hands. The two broadcast."""
        within, hands = np.minimum(rows, len(self.expected) - 1), np.asarray(hands)
        return np.asarray(self.expected[within, hands] + (rows - within) * self.rise[hands])


def points_table(
    rules: Rules, *, score: int = 0, farkle_cost: float = 0.0, rows: int = 0
) -> PointsTable:
    """The best play in a turn that starts at this banked score, with at least `rows` rows.

    The score matters only for the entry. The penalty and the goal are ignored: a farkle is worth
    `-farkle_cost`.
    """
    least = flow.least_row(rules, score)
    steady = steady_row(rules, least, farkle_cost)
    rows = max(rows, steady + TurnModel.of(rules).richest + 1)
    if rows > (most := _MOST_TURNS_LONG * most_rows(rules)):
        raise InputError(
            f"The strategy for points has {rows:,} steps of {rules.step:,} to cover; the limit is "
            f"{most:,}. Make farkles likelier, or lower the minimum or the entry."
        )
    high, totals = high_totals(rules), np.arange(rows, dtype=np.float64)[:, None] * rules.step
    expected = high.expected(totals, farkle_cost)
    expected[:steady] = _first_rows(rules, least, farkle_cost, steady)
    banks = banks_where(rules, least, expected, totals)
    banks[steady:] = high.banks
    return PointsTable(expected, banks, steady, high.survival * rules.step)


def reach_table(rules: Rules, total: int, *, score: int = 0) -> PointsTable:
    """The safest play for banking at least `total`, with its chance in place of `expected`."""
    least = max(rules.steps(total), flow.least_row(rules, score))
    if least > (most := most_rows(rules)):
        raise InputError(
            f"A total of {least * rules.step:,} is past the limit of {most:,} steps: give at "
            f"most {most * rules.step:,}."
        )
    chances = np.tile(high_totals(rules).survival, (least + 1, 1))
    beyond = horizon(rules) if flow.may_be_forced(rules) else 0
    chances[:least] = chances_to_reach(rules, least, beyond)[:least]
    banks = banks_where(rules, least, chances, np.ones((least + 1, 1)))
    return PointsTable(chances, banks, least, np.zeros(chances.shape[1]))


def steady_row(rules: Rules, least: int, farkle_cost: float) -> int:
    """The first row from which `high_totals` holds, if `least` is the first that may be banked."""
    return max(
        least, math.floor((high_totals(rules).stake - Fraction(farkle_cost)) / rules.step) + 1
    )


def banks_where(rules: Rules, least: int, values: Floats, bank: Floats) -> NDArray[np.bool_]:
    """Whether banking is allowed and ties with the best play, for values[..., row, hand]."""
    banks = as_good(bank, values) & TurnModel.of(rules).may_bank
    banks[..., :least, :] = False
    return banks


def expected_totals(rules: Rules, least: int, costs: Floats, firsts: Floats, rows: int) -> Floats:
    """[turn, row, hand] for some turns, each with its farkle cost and from its first row."""
    row = firsts[:, None] + np.arange(rows + horizon(rules))
    bank = np.where(row >= least, row * rules.step, -np.inf)
    bank[:, -1] = np.where(row[:, -1] >= least, bank[:, -1], -costs)  # the minimum is out of reach
    return turn_values(packed_sets(rules), bank, -costs, rows)


@lru_cache(maxsize=32)
def horizon(rules: Rules) -> int:
    """A number of steps that no play gains, from any hand, with more than a negligible chance."""
    if (rows := longest_gain(rules, _NEGLIGIBLE)) is None:
        raise InputError(
            f"Under these rules a turn can run for more than {most_rows(rules):,} steps of "
            f"{rules.step:,}, which is the limit. Make farkles likelier, or use scoring values "
            "with a larger common step."
        )
    return rows


def _first_rows(rules: Rules, least: int, farkle_cost: float, rows: int) -> Floats:
    # A row depends only on those within the horizon, so each lane takes its own stretch.
    stretch = -(-rows // LANES)
    firsts = np.arange(LANES, dtype=np.float64) * stretch
    values = expected_totals(rules, least, np.full(LANES, float(farkle_cost)), firsts, stretch)
    return values.reshape(-1, values.shape[-1])[:rows]
