"""Finding a best reply in few sweeps of its two bounds, by starting them close together.

From a certain loss and a certain win the bounds take many sweeps under a penalty, and may save on
none. So the reply is first solved as a game is, and the bounds start a margin to either side. A
sweep keeps the order of its inputs. If the bounds end strictly within their margins, the true
chances thus lie between them, whatever the guess was.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from farkle_kernels.chunk import Chunk
from farkle_kernels.offers.sweeping import Offers
from farkle_kernels.order import Order
from farkle_kernels.signed import to_win
from farkle_kernels.simd import Floats
from farkle_solver.cluster.executor import Executor
from farkle_solver.game import flow
from farkle_solver.policies.match_problem import MatchProblem
from farkle_solver.solver.convergence import Summary, estimated_error
from farkle_solver.solver.in_memory import Outcome, solve_in_memory
from farkle_solver.solver.offer_banks import Lines, Scores
from farkle_solver.solver.problem import Part, Problem

_MOST_SWEEPS = 60  # of a guess. One that is still far off only makes the margin wide
_LEAST_MARGIN, _SAFETY = 2.0, 10.0  # times the tolerance, and times the guess's likely error


def solve_reply(match: MatchProblem, executor: Executor) -> Outcome:
    """With no penalty, the first sweep is the answer from any start."""
    if flow.penalty(match.rules):
        guess = solve_in_memory(_Guess(match.rules, match.tol, match=match), executor)
        margin = max(_LEAST_MARGIN * match.tol, _SAFETY * estimated_error(guess.residuals))
        near = replace(match, guess=guess.signed, margin=margin)
        found = solve_in_memory(near, executor, keep_offers=True)
        if np.abs(to_win(found.signed) - to_win(guess.signed).repeat(2, axis=0)).max() < margin:
            return found
    return solve_in_memory(match, executor, keep_offers=True)


@dataclass(frozen=True, kw_only=True)
class _Guess(Problem):
    """The match, with one part for each seat."""

    match: MatchProblem

    @property
    def seats(self) -> int:
        return 2

    @property
    def more_points_never_hurt(self) -> bool:
        return self.match.more_points_never_hurt

    def is_solved(self, last: Summary, residuals: Sequence[float]) -> bool:
        return (last.is_whole and last.residual < self.tol) or len(residuals) == _MOST_SWEEPS

    def after_goal(self, part: Part, length: int) -> Floats:
        return self.match.after_goal(self._in_match(part), length)

    def sweep(self, parts: list[Part], chunk: Chunk, order: Order) -> Summary:
        return self.match.sweep([*map(self._in_match, parts)], chunk, order)

    def chase(self, turns: Scores, rows: int) -> Lines:
        return self.match.chase(turns._replace(seat=self.match.part_of(turns.seat)), rows)

    def sweep_offers(
        self, parts: list[Part], chunk: Chunk, order: Order, offers: Offers
    ) -> Summary:
        return self.match.sweep_offers([*map(self._in_match, parts)], chunk, order, offers)

    def _in_match(self, part: Part) -> Part:
        return replace(part, seat=self.match.part_of(part.seat))
