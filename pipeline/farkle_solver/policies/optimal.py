"""Policies that play best by some solved chances. `optimal` is the first play of `advise`."""

from abc import abstractmethod

from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State
from farkle_solver.policies.policy import Policy, Solved, maker
from farkle_solver.solution.questions import Questions
from farkle_solver.solution.solution import Solution, questions_of, starts_of
from farkle_solver.solver.start_reader import Starts


class BestPlay(Policy):
    reads_seat = False  # even where the rules treat the seats alike

    @property
    @abstractmethod
    def starts(self) -> Starts:
        """The chances by which it chooses, in a game of two."""

    @property
    @abstractmethod
    def questions(self) -> Questions:
        """Answers by those chances."""

    def choose(self, state: State, roll: Faces) -> Move:
        keep, best = self.questions.keeps(state, roll)[0]
        return Move(keep, best.action or "roll")

    def takes(self, state: State) -> bool:
        return self.questions.offer(state).action == "take"


class Optimal(BestPlay):
    def __init__(self, solution: Solution, name: str = "optimal") -> None:
        super().__init__(name, solution.rules)
        self.solution = solution

    @property
    def starts(self) -> Starts:
        return starts_of(self.solution)

    @property
    def questions(self) -> Questions:
        return questions_of(self.solution)


@maker("optimal", needs_solution=True)
def _optimal(rules: Rules, solved: Solved) -> Optimal:
    return Optimal(solved(rules))
