"""The policy `against-leader`: the two-player strategy, played against the highest score."""

from dataclasses import replace

import numpy as np

from farkle_kernels.simd import Integers
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State
from farkle_solver.policies.optimal import Optimal
from farkle_solver.policies.policy import Policy, Solved, maker
from farkle_solver.policies.turn_starts import TurnStarts

NAME = "against-leader"


class AgainstLeader(Policy):
    """`pair` is the best play of the same rules with two players."""

    def __init__(self, rules: Rules, pair: Optimal) -> None:
        super().__init__(NAME, rules)
        self.pair = pair

    def choose(self, state: State, roll: Faces) -> Move:
        seat = int(self.seats_in_pair(TurnStarts.of(state))[0])
        return self.pair.choose(replace(state, seat=seat, others=()), roll)

    def seats_in_pair(self, starts: TurnStarts) -> Integers:
        """0 if a leader sits after the player, and otherwise 1."""
        leader = starts.seat + 1 + starts.others.argmax(axis=1)
        return np.asarray(leader // self.rules.players)


@maker(NAME, needs_solution=True)
def _against_leader(rules: Rules, solved: Solved) -> Policy:
    if rules.players == 2:
        return Optimal(solved(rules), NAME)
    return AgainstLeader(rules, Optimal(solved(rules.with_settings({"players": 2}))))
