"""The graded opponents `easy`, `medium` and `hard`. Each is one sentence, under any rules."""

from functools import lru_cache

import numpy as np

from farkle_kernels.simd import Integers
from farkle_kernels.turns.thresholds import FROM, NEVER
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.winning import for_points
from farkle_solver.policies.named.thresholds import BankAt, Points
from farkle_solver.policies.policy import Policy, maker

_ROUNDING = 1e-9  # of a total in steps, so that a roll that just breaks even is not made


@maker("easy")
def _easy(rules: Rules) -> Policy:
    """Keeps the most points, and banks as soon as it may."""
    return BankAt(rules, 0, "easy")


@maker("medium")
class Medium(BankAt):
    """Keeps the most points, and banks once another roll would lose as much as it gains."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, 0, "medium")

    def fill(self, starts: Starts, seat: int, hand: int, totals: Integers) -> None:
        totals[:, FROM] = _breaking_even(TurnModel.of(for_points(self.rules), seat))[hand - 1]


@maker("hard")
def _hard(rules: Rules) -> Policy:
    """Plays each turn for the most points on average."""
    return Points(rules, "hard")


@lru_cache(maxsize=16)
def _breaking_even(model: TurnModel) -> Integers:
    """[hand] the first total, in steps, at which one more roll gains nothing on average."""
    gains = model.average(model.steps[model.first_option[:-1]].astype(np.float64), 0.0)
    totals = np.divide(gains, model.farkle, np.full_like(gains, NEVER), where=model.farkle > 0)
    return np.ceil(np.minimum(totals, NEVER) - _ROUNDING).astype(np.int64)
