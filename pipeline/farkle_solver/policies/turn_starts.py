"""Many turn starts at once."""

from typing import NamedTuple

import numpy as np

from farkle_kernels.simd import Integers
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State


class TurnStarts(NamedTuple):
    """The fields of `State` that hold for a whole turn, as arrays that broadcast together."""

    score: Integers
    opponent: Integers
    farkles: Integers
    opponent_farkles: Integers
    seat: Integers
    others: Integers  # [turn, player]

    @staticmethod
    def of(state: State) -> "TurnStarts":
        return TurnStarts(*(np.array([getattr(state, field)]) for field in TurnStarts._fields))

    def where(self, chosen: np.ndarray) -> "TurnStarts":
        return TurnStarts(*(field[chosen] for field in self))

    def fields(self, rules: Rules) -> dict[str, Integers]:
        """The numbers that a user's function may read about these turns, besides `others`."""
        return dict(zip(self._fields[:-1], self, strict=False)) | {
            "least": flow.least_bank(rules, self.score),
            "needed": flow.needed(rules, self.score, self.opponent),
        }
