"""Many turn starts at once, and the totals that matter in each."""

from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import Integers
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State


class TurnStarts(NamedTuple):
    """The fields of `State` that hold for a whole turn, as arrays that broadcast together."""

    score: Integers
    opponent: Integers
    farkles: Integers
    opponent_farkles: Integers
    seat: Integers

    @staticmethod
    def of(state: State) -> "TurnStarts":
        return TurnStarts(*(np.array([getattr(state, field)]) for field in TurnStarts._fields))

    def where(self, chosen: np.ndarray) -> "TurnStarts":
        return TurnStarts(*(field[chosen] for field in self))

    def fields(self, rules: Rules) -> dict[str, Integers]:
        """All that a user's function may read about these turns."""
        return self._asdict() | {"least": self.least(rules), "needed": self.needed(rules)}

    def least(self, rules: Rules) -> Integers:
        """The least turn total that may be banked, in points."""
        grid = Grid.of(rules)
        return np.where(self.score <= 0, grid.entry_steps, grid.min_steps) * grid.step

    def needed(self, rules: Rules) -> Integers:
        """The least turn total that banks the goal or, in a last turn, wins outright."""
        grid = Grid.of(rules)
        past_leader = self.opponent + (0 if rules.end.tie == "chaser" else grid.step)
        target = np.where(self.opponent >= grid.goal, past_leader, grid.goal)
        return np.maximum(target - self.score, self.least(rules))
