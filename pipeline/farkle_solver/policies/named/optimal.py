"""Policies that play best by a solved game's chances. `optimal` is the first play of `advise`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from farkle_solver.game.groups import Faces
from farkle_solver.game.referee import Move
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.game.state import State, other_streaks
from farkle_solver.policies.policy import FindSolution, Policy, maker
from farkle_solver.solution.questions import Questions
from farkle_solver.solution.solution import Solution, solved_of
from farkle_solver.solver.solved.choosers import BySolved
from farkle_solver.solver.solved.estimated import all_pairs, pair_rules
from farkle_solver.solver.solved.hopeful import Hopeful


class BestPlay(Policy):
    """`choosers` are by seat. With `reads_seat` they differ, even if the rules treat all alike."""

    def __init__(
        self, name: str, rules: Rules, choosers: Sequence[BySolved], reads_seat: bool = False
    ) -> None:
        super().__init__(name, rules)
        self.choosers, self.reads_seat = choosers, reads_seat
        self._questions = cache(Questions)

    def choose(self, state: State, roll: Faces) -> Move:
        questions, seen = self._asked(state)
        keep, best = questions.keeps(seen, roll)[0]
        return Move(keep, best.action or "roll")

    def takes(self, state: State) -> bool:
        questions, seen = self._asked(state)
        return questions.offer(seen).action == "take"

    def _asked(self, state: State) -> tuple[Questions, State]:
        chooser, start = self.choosers[state.seat], Starts.of(state)
        if chooser.chasing and chooser.is_chasing(start):
            chooser = chooser.chasing
        seat, scores, streaks = chooser.seen(start)
        (score, *others), (farkles, *counts) = map(int, scores), map(int, streaks)
        seen = replace(
            state,
            seat=int(seat),
            score=score,
            opponent=max(others),
            others=tuple(others),
            farkles=farkles,
            opponent_farkles=other_streaks(chooser.solved.grid, counts),
        )
        return self._questions(chooser.solved), seen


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
    pairs = (pair_rules(rules, seat, seat) for seat in range(rules.players))
    chasing = BySolved(Hopeful(rules, {}))
    choosers = [BySolved(solved_of(solution(pair)), chasing=chasing) for pair in pairs]
    return BestPlay("against-leader", rules, choosers, reads_seat=True)


@maker("estimate", needs_solution=True)
def _estimate(rules: Rules, solution: FindSolution) -> Policy:
    """The best play by the estimate, with `Hopeful`'s last round."""
    if rules.players == 2:
        return Optimal(solution(rules), "estimate")
    solved = Hopeful(rules, {pair: solved_of(solution(pair)) for pair in all_pairs(rules)})
    return BestPlay("estimate", rules, [BySolved(solved)] * rules.players)
