"""Policies that play best by a solved game's chances. `optimal` is the first play of `advise`."""

from collections.abc import Sequence
from dataclasses import replace

from farkle_solver.game.dice import at_seat
from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.game.state import State
from farkle_solver.policies.policy import FindSolution, Policy, maker
from farkle_solver.solution.questions import Questions
from farkle_solver.solution.solution import Solution, solved_of
from farkle_solver.solver.solved.choosers import BySolved


class BestPlay(Policy):
    """`choosers` are by seat. With `reads_seat` they differ, even if the rules treat all alike."""

    def __init__(
        self, name: str, rules: Rules, choosers: Sequence[BySolved], reads_seat: bool = False
    ) -> None:
        super().__init__(name, rules)
        self.choosers, self.reads_seat = choosers, reads_seat
        self._questions = {each.solved: Questions(each.solved) for each in choosers}

    def choose(self, state: State, roll: Faces) -> Move:
        questions, seen = self._asked(state)
        keep, best = questions.keeps(seen, roll)[0]
        return Move(keep, best.action or "roll")

    def takes(self, state: State) -> bool:
        questions, seen = self._asked(state)
        return questions.offer(seen).action == "take"

    def _asked(self, state: State) -> tuple[Questions, State]:
        chooser = self.choosers[state.seat]
        seat, (_, *others), _ = chooser.seen(Starts(state.seat, (state.score, *state.others), ()))
        return self._questions[chooser.solved], replace(state, seat=int(seat), others=tuple(others))


class Optimal(BestPlay):
    def __init__(self, solution: Solution, name: str = "optimal") -> None:
        rules = solution.rules
        super().__init__(name, rules, [BySolved(solved_of(solution))] * rules.players)
        self.solution = solution


@maker("optimal", needs_solution=True)
def _optimal(rules: Rules, solution: FindSolution) -> Optimal:
    return Optimal(solution(rules))


@maker("against-leader", needs_solution=True)
def _against_leader(rules: Rules, solution: FindSolution) -> Policy:
    """The strategy for two, with the seat's own dice for both, played against the highest score."""
    if rules.players == 2:
        return Optimal(solution(rules), "against-leader")
    pairs = (at_seat(rules, seat).with_settings({"players": 2}) for seat in range(rules.players))
    choosers = [BySolved(solved_of(solution(pair))) for pair in pairs]
    return BestPlay("against-leader", rules, choosers, reads_seat=True)
