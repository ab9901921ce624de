"""Where the best play banks, for a whole block of turns at once."""

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.signed import from_chances, worths
from farkle_kernels.simd import Floats
from farkle_solver.game import flow
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solution.offer_table import block_offer_banks
from farkle_solver.solution.ties import tied
from farkle_solver.solver import endings
from farkle_solver.solver.offer_reader import OfferReader
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.start_reader import StartReader
from farkle_solver.solver.turns import ReadStarts, block_values, handovers, without_open_sets


def block_banks(
    problem: Problem,
    starts: ReadStarts,
    scores: range,
    opponents: range,
    rows: int,
    seat: int | None = None,
) -> NDArray[np.bool_]:
    """`TurnTable.banks`, in the shape of `block_values`."""
    if flow.has_offers(problem.rules):
        assert isinstance(starts, StartReader)
        return block_offer_banks(OfferReader(starts), scores, opponents, rows)
    win, win_less_one = (
        block_values(problem, starts, scores, opponents, rows, frame, seat) for frame in (0.0, 1.0)
    )
    banked, _ = handovers(problem, starts, scores, opponents, rows - 1, seat)
    bank = from_chances(worths(banked, 0.0), -worths(banked, 1.0))[:, :, :, None, :, :, None]
    rules, own, row = problem.rules, np.array(scores), np.arange(rows)[:, None]
    may_bank = row >= _by_score(endings.least_rows(rules, own))
    may_bank = may_bank & without_open_sets(rules, TurnModel.of(rules, seat).may_bank, seat)
    if flow.is_exact(rules):  # landing wins, even with forced hot dice
        may_bank |= row == _by_score(endings.goal_rows(rules, own))
    return np.asarray(tied(from_chances(win, -win_less_one), bank) & may_bank)


def block_bank_at(
    problem: Problem, starts: ReadStarts, scores: range, opponents: range, seat: int | None = None
) -> Floats:
    """[seat, score, opponent, farkles, opponent_farkles, hand] the lowest total to bank, in points.

    It is NaN where the best play banks no total up to the first that reaches the goal.
    """
    last = endings.goal_rows(problem.rules, np.array(scores))
    rows = int(last.max()) + 1
    banks = block_banks(problem, starts, scores, opponents, rows, seat)
    banks &= np.arange(rows)[:, None] <= _by_score(last)
    return np.where(banks.any(axis=-2), banks.argmax(axis=-2) * problem.rules.step, np.nan)


def _by_score(values: NDArray[np.int64]) -> NDArray[np.int64]:
    """One value for each score, shaped to broadcast over a block."""
    return values.reshape(-1, 1, 1, 1, 1, 1)
