"""The model of "Hacking Farkle": every scoring die is taken, and a turn has only so many rolls.

Its value is that of rolling now. A player who has no roll left and may not bank has farkled.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel, Worth
from farkle_solver.points.table import horizon


class FittedLine(NamedTuple):
    dice: int  # the hand's number
    fit: str
    slope: float
    intercept: float
    worst_error: float
    worst_turn: int


class RollLimit:
    """`rules` are for points, and have `turn.must_take_all`."""

    def __init__(self, rules: Rules, least: int, farkle_cost: float, rolls: int) -> None:
        self.rules, self._model = rules, TurnModel.of(rules)
        self._hands = len(self._model.hands)
        self._least, self._farkle, self._rolls = least, -farkle_cost, rolls

    def exact(self, rows: int) -> Floats:
        """[row, hand] the expected total."""
        beyond = min(self._rolls * self._model.richest, horizon(self.rules))
        every = np.arange(rows + beyond)
        values = np.full((len(every), self._hands), self._farkle)
        for _ in range(self._rolls):
            values, before = self._roll(every, _looked_up(values)), values
            if np.array_equal(values, before):
                break
        return values[:rows]

    def lines(self, rows: int) -> list[FittedLine]:
        """Two straight lines for each hand, with their worst errors over these rows."""
        exact, totals = self.exact(rows), np.arange(rows) * self.rules.step
        fits = {"chained": self._chained(rows - 1), "least squares": np.polyfit(totals, exact, 1)}
        found = []
        for fit, (slopes, intercepts) in fits.items():
            errors = np.abs(totals[:, None] * slopes + intercepts - exact)
            for i in reversed(range(self._hands)):
                worst = errors[:, i].max(), totals[errors[:, i].argmax()]
                found.append(FittedLine(i + 1, fit, slopes[i], intercepts[i], *worst))
        return found

    def _chained(self, last: int) -> Floats:
        """The article's lines: each joins two values, found from the lines for one roll fewer."""
        line = np.array([[0.0], [self._farkle]]).repeat(self._hands, axis=1)
        for _ in range(self._rolls):
            low, high = self._roll(np.array([0, last]), _on_line(line, self.rules.step))
            line = np.array([(high - low) / (last * self.rules.step), low])
        return line

    def _roll(self, rows: Integers, roll_on: Worth) -> Floats:
        def worth(after: Integers, hands: Integers) -> Floats:
            may_bank = (after >= self._least) & self._model.may_bank[hands]
            bank = np.where(may_bank, after * self.rules.step, -np.inf)
            return np.asarray(np.maximum(bank, roll_on(after, hands)))

        return self._model.roll_worths(rows, worth, self._farkle)


def _looked_up(values: Floats) -> Worth:
    return lambda rows, hand: values[np.minimum(rows, len(values) - 1), hand]


def _on_line(line: Floats, step: int) -> Worth:
    return lambda rows, hand: line[0, hand] * rows * step + line[1, hand]
