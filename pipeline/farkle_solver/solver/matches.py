"""Solving a game in which seats play in given ways: a match, or a best reply.

Two players' bounds, from a certain loss and a certain win, take many sweeps under a penalty and may
save on none. So a reply is first solved as a game is, and the bounds start a margin to either side.
A sweep keeps the order of its inputs. If the bounds end strictly within their margins, the true
chances thus lie between them, whatever the guess was.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from farkle_kernels.signed import to_win
from farkle_kernels.simd import Floats
from farkle_kernels.sweeps.chunk import Chunk
from farkle_solver.cluster.executor import Executor
from farkle_solver.game.rules import Rules
from farkle_solver.solver.convergence import Summary, estimated_error
from farkle_solver.solver.in_memory import solve_in_memory
from farkle_solver.solver.method import needs_equilibrium
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.solver.solved.game import Solved
from farkle_solver.solver.solved.held import InMemory
from farkle_solver.solver.sweeps.match_problem import MatchProblem, TableMatch, never_finish
from farkle_solver.solver.turns.ways import Way

_GAP = 1e-9
_MOST_SWEEPS = 60  # of a guess. One that is still far off only makes the margin wide
_LEAST_MARGIN, _SAFETY = 2.0, 10.0  # times the tolerance, and times the guess's likely error


class Matched(NamedTuple):
    solved: Solved  # a reply is sure to reach its chances there
    openings: Floats  # [the seat that has the first turn, seat] each one's chance


def solve_match(
    rules: Rules, ways: Sequence[Way | None], names: Sequence[str], executor: Executor
) -> Matched:
    """`ways` and their `names` are by seat, with None for the best reply to the others."""
    if needs_equilibrium(rules):
        problem = TableMatch(rules, _GAP, ways=tuple(ways), names=tuple(names))
        solved = solve_in_memory(problem, executor)
        bounds = [solved]
    else:
        solved = _enclosed(
            MatchProblem(rules, _GAP, ways=tuple(ways), names=tuple(names)), executor
        )
        bounds = [solved, solved.upper()]
    firsts = range(rules.players)
    openings = np.mean([[np.roll(each.opening(s), s) for s in firsts] for each in bounds], axis=0)
    if np.isnan(openings[0]).any():
        raise never_finish(names)
    return Matched(solved, openings)


def _enclosed(match: MatchProblem, executor: Executor) -> InMemory:
    """With no penalty, the first sweep is the answer from any start."""
    if match.has_reply and match.may_fall:
        guess = solve_in_memory(_Guess(match.rules, match.tol, ways=match.ways), executor)
        margin = max(_LEAST_MARGIN * match.tol, _SAFETY * estimated_error(guess.residuals))
        plane = [range(guess.grid.scores)] * 2
        near = replace(match, guess=guess.signed(*plane), margin=margin)
        found = solve_in_memory(near, executor, keep_offers=True)
        wins = (each.chances(*plane)[..., 0] for each in (found, found.upper()))
        if all(np.abs(each - guess.chances(*plane)[..., 0]).max() < margin for each in wins):
            return found
    return solve_in_memory(match, executor, keep_offers=match.has_reply)


@dataclass(frozen=True)
class _Guess(Problem):
    """The match, with no bounds. As there, changes count by their size."""

    def summary(self, parts: list[Part], chunk: Chunk, residual: float) -> Summary:
        return Summary(float(np.abs(to_win(chunk.new) - to_win(chunk.old)).max()))

    def is_solved(self, last: Summary, residuals: Sequence[float]) -> bool:
        return (last.is_whole and last.residual < self.tol) or len(residuals) == _MOST_SWEEPS
