"""The policies `sheet` and `card`: a few numbers for each hand, which fit on a page."""

from collections.abc import Mapping
from enum import StrEnum
from typing import Self

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.thresholds import FROM, NEEDED, NEVER, UNTIL
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.policies.named.thresholds import ThresholdPolicy

_RANK = 1e7  # in steps: a bonus that no turn's points make up for


class Column(StrEnum):
    """Each is its heading."""

    BONUS = "Bonus"  # what rolling on with this hand adds to a keep's points
    BEHIND = "Behind"  # the total from which to bank, in each of four situations
    LEVEL = "Level"
    AHEAD = "Ahead"
    AT_RISK = "At risk"  # one farkle from the penalty
    NEAR = "Yours"  # roll on if banking would leave the goal at most this far
    THREAT = "Theirs"  # roll on if the opponent is at most this far from the goal
    LEAD = "Lead"  # the lead with which to bank the goal, where a last turn follows
    SPARE = "Spare"  # on a card, the fewest dice to roll for which points are passed up


BANK_AT = (Column.BEHIND, Column.LEVEL, Column.AHEAD, Column.AT_RISK)

# In steps, by column and dice left. A number at 0 dice holds for every hand, but there BEHIND and
# AHEAD have the gap that makes it so. Any column but LEVEL may be left out.
Numbers = Mapping[tuple[Column, int], int]


class SheetPolicy(ThresholdPolicy):
    """A total to bank at that is as high as the goal stands for `never`."""

    reads = frozenset({"score", "opponent", "farkles", "seat"})
    kind = "sheet"

    def __init__(self, rules: Rules, numbers: Numbers) -> None:
        super().__init__(self.kind, rules)
        self.numbers, self.never = numbers, rules.steps(rules.goal)

    @property
    def columns(self) -> list[Column]:
        """Those with a number for each hand."""
        return [column for column in Column if (column, 1) in self.numbers]

    def number(self, column: Column, dice: int = 0) -> int:
        return self.numbers.get((column, dice), self.numbers.get((column, 0), 0))

    def changed(self, column: Column, dice: int, number: int) -> Self:
        """The rest of the row gives way, so that a player never banks sooner for being behind."""
        numbers = {**self.numbers, (column, dice): number}
        if dice and column in (standings := BANK_AT[:3]):
            for other in set(standings) & set(self.columns):
                bound = max if standings.index(other) < standings.index(column) else min
                numbers[other, dice] = bound(numbers[other, dice], number)
        return type(self)(self.rules, numbers)

    def without(self, column: Column) -> Self:
        return type(self)(self.rules, {k: n for k, n in self.numbers.items() if k[0] != column})

    def bonuses(self, seat: int = 0) -> Floats:
        return np.array([[[self.bonus(dice) for dice in range(1, self.rules.dice + 1)]]])

    def bonus(self, dice: int) -> float:
        return float(self.number(Column.BONUS, dice))

    def fill(self, starts: Starts, seat: int, dice: int, totals: Integers) -> None:
        grid = Grid.of(self.rules)
        to_go, theirs = ((grid.goal - points) // grid.step for points in starts.scores)
        lead = theirs - to_go
        situations = {  # of those that hold, the last counts
            Column.LEVEL: slice(None),
            Column.BEHIND: -lead >= self.number(Column.BEHIND),
            Column.AHEAD: lead >= self.number(Column.AHEAD),
            Column.AT_RISK: flow.is_at_risk(self.rules, starts.farkles[0]),
        }
        for column, turns in situations.items():
            if (total := self.numbers.get((column, dice))) is not None:
                totals[turns, FROM] = total if total < self.never else NEVER
        is_safe = theirs > self.number(Column.THREAT, dice)
        totals[:, UNTIL] = np.where(is_safe, to_go - self.number(Column.NEAR, dice), -NEVER)
        if flow.has_last_turn(self.rules):
            is_chased = flow.is_chased(self.rules, starts.seat)
            wanted = (self.number(Column.LEAD, dice) - lead) * is_chased
            totals[:, NEEDED] = np.maximum(totals[:, NEEDED], wanted)


class CardPolicy(SheetPolicy):
    """A sheet that takes no sums: its bonuses are so far apart that they only put keeps in order.

    Hot dice come first, and then banks. The rest go by the dice that they leave, down to SPARE.
    """

    kind = "card"

    def bonus(self, dice: int) -> float:
        if dice == self.rules.dice:
            return _RANK
        return _RANK * (max(dice, self.number(Column.SPARE) - 1) - self.rules.dice - 1)
