"""The policy `sheet`: a few numbers for each hand, which fit on a page."""

from collections.abc import Mapping
from enum import StrEnum

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.thresholds import FROM, NEEDED, NEVER, UNTIL
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.policies.named.thresholds import ThresholdPolicy


class Column(StrEnum):
    BONUS = "bonus"  # what rolling on with this hand adds to a keep's points
    BEHIND = "behind"  # the total from which to bank, in each of four situations
    LEVEL = "level"
    AHEAD = "ahead"
    AT_RISK = "at risk"  # one farkle from the penalty
    NEAR = "near"  # roll on if banking would leave the goal at most this far
    THREAT = "threat"  # roll on if the opponent is at most this far from the goal
    LEAD = "lead"  # the lead with which to bank the goal, where a last turn follows


BANK_AT = (Column.BEHIND, Column.LEVEL, Column.AHEAD, Column.AT_RISK)

# In steps, by column and dice left. At 0 dice, BEHIND and AHEAD hold the gap that makes it so.
Numbers = Mapping[tuple[Column, int], int]


def columns_of(rules: Rules) -> list[Column]:
    unused = {
        Column.AT_RISK: Grid.of(rules).farkles == 1,
        Column.LEAD: not flow.has_last_turn(rules),
    }
    return [column for column in Column if not unused.get(column)]


class SheetPolicy(ThresholdPolicy):
    """A threshold as high as the turn axis is long stands for never."""

    reads = frozenset({"score", "opponent", "farkles", "seat"})

    def __init__(self, rules: Rules, numbers: Numbers) -> None:
        super().__init__("sheet", rules)
        self.numbers, self._grid = numbers, Grid.of(rules)

    def bonuses(self, seat: int = 0) -> Floats:
        sizes = range(1, self.rules.dice + 1)
        return np.array([[[float(self.numbers[Column.BONUS, dice]) for dice in sizes]]])

    def fill(self, starts: Starts, seat: int, dice: int, totals: Integers) -> None:
        grid, numbers = self._grid, self.numbers
        to_go, theirs = ((grid.goal - points) // grid.step for points in starts.scores)
        lead = theirs - to_go
        situation = 1 - (-lead >= numbers[Column.BEHIND, 0]) + (lead >= numbers[Column.AHEAD, 0])
        if grid.farkles > 1:
            situation[flow.is_at_risk(self.rules, starts.farkles[0])] = BANK_AT.index(
                Column.AT_RISK
            )
        bank_at = np.array([numbers.get((column, dice), NEVER) for column in BANK_AT])
        totals[:, FROM] = np.where(bank_at < grid.turns, bank_at, NEVER)[situation]
        is_safe = theirs > numbers[Column.THREAT, dice]
        totals[:, UNTIL] = np.where(is_safe, to_go - numbers[Column.NEAR, dice], -NEVER)
        if flow.has_last_turn(self.rules):
            wanted = (numbers[Column.LEAD, dice] - lead) * flow.is_chased(self.rules, starts.seat)
            totals[:, NEEDED] = np.maximum(totals[:, NEEDED], wanted)
