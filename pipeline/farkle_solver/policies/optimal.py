"""The policy `optimal`: the first play that `advise` gives."""

from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State
from farkle_solver.policies.policy import Policy, Solved, maker
from farkle_solver.solution.solution import Solution, questions_of


class Optimal(Policy):
    def __init__(self, solution: Solution, name: str = "optimal") -> None:
        super().__init__(name, solution.rules)
        self.solution = solution

    def choose(self, state: State, roll: Faces) -> Move:
        keep, best = questions_of(self.solution).keeps(state, roll)[0]
        return Move(keep, best.action or "roll")

    def takes(self, state: State) -> bool:
        return questions_of(self.solution).offer(state).action == "take"


@maker("optimal", needs_solution=True)
def _optimal(rules: Rules, solved: Solved) -> Optimal:
    return Optimal(solved(rules))
