"""A match of two as a problem for the sweeps, which close in on it from both sides."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from farkle_kernels.signed import from_chances, to_lose, to_win
from farkle_kernels.simd import Floats
from farkle_kernels.sweeps.chunk import Chunk
from farkle_solver.errors import InputError, NoExactResultError
from farkle_solver.game.grid import Grid
from farkle_solver.solver.convergence import BRISK, Summary, Trend
from farkle_solver.solver.problem import Part, Problem

MOST_SWEEPS = 1000

_SWEEPS_TO_JUDGE, _SWEEPS_OF_TREND = 60, 20
_ROUNDING = 1e-14


def never_finish(names: Sequence[str], share: float | None = None) -> InputError:
    games = "Some games" if share is None else f"About {100 * share:.3g}% of the games"
    return InputError(
        f"{'Games' if share and share > 0.9995 else games} between {' and '.join(names)} never "
        f"finish, or all but never, since {'neither' if len(names) == 2 else 'none'} banks its way "
        "to the goal. Let one of them bank sooner."
    )


@dataclass(frozen=True, kw_only=True)
class MatchProblem(Problem):
    """Two bounds on a match, which close in on it from both sides. `tol` is how near they end.

    A match may mix so slowly that a wrong chance hardly moves, so no residual proves anything.
    It is thus swept twice over. A seat's lower bound starts as if it lost every game that is not
    over, and the upper one as if it won them all. Changes count by their size and not their ratio.

    The bounds must meet at the opening. For a best reply they must meet everywhere, since it is
    then played by them.
    """

    names: tuple[str, ...]
    guess: Floats | None = None  # signed, by seat. With one, the bounds start `margin` from it
    margin: float = 1.0

    may_predict: ClassVar[bool] = False
    bounds: ClassVar[int] = 2

    @property
    def has_reply(self) -> bool:
        return any(way is None for way in self.ways)

    def precision(self, change: float) -> float:
        return super().precision(0.0)

    def sweeps_to_rest(self, trend: Trend) -> float:
        return math.inf

    def first_guess(self, part: Part) -> Floats:
        is_upper = part.bound
        if self.guess is None:
            return np.full((len(part.scores), len(part.opponents)), -0.0 if is_upper else 0.0)
        guess = self.guess[part.seat][np.ix_(part.scores, part.opponents)]
        shift = self.margin if is_upper else -self.margin
        return from_chances(*np.clip([to_win(guess) + shift, to_lose(guess) - shift], 0.0, 1.0))

    def summary(self, parts: list[Part], chunk: Chunk, residual: float) -> Summary:
        wins, zero, gap = to_win(chunk.new), Grid.of(self.rules).index(0), 0.0
        if self.has_reply:
            gap = float(np.abs(wins[::2] - wins[1::2]).max())
        elif zero in parts[0].scores and zero in parts[0].opponents:
            at = zero - parts[0].scores.start
            gap = float(np.ptp(wins[:4, at, at, 0, 0].reshape(2, 2), axis=1).max())
        return Summary(float(np.abs(wins - to_win(chunk.old)).max()), gap=gap)

    def is_solved(self, last: Summary, residuals: Sequence[float]) -> bool:
        if last.gap <= self.tol:
            return self.refined(last, residuals) is self
        between = f"between {' and '.join(self.names)}"
        is_stuck = last.residual <= _ROUNDING
        if not is_stuck and self._sweeps_needed(last.gap, residuals) <= MOST_SWEEPS:
            return False
        if self.has_reply:
            raise InputError(
                f"Some games {between} last too long, if they finish at all, to be solved in "
                f"{MOST_SWEEPS:,} sweeps, which is the limit. It pays to wait where a policy "
                "stalls: let it bank sooner."
            )
        if is_stuck:
            raise never_finish(self.names, last.gap)
        raise NoExactResultError(
            f"Games {between} last too long, if they finish at all: an exact match would take "
            f"more than {MOST_SWEEPS:,} sweeps, which is the limit. Let one of them bank sooner, "
            "or lower the goal."
        )

    def leaves_out_too_much(self, last: Summary, residuals: Sequence[float]) -> bool:
        """Both bounds leave out the same. With no penalty, one sweep stands for any number."""
        return last.gap <= self.tol and last.pace < BRISK and not self.may_fall

    def _sweeps_needed(self, gap: float, residuals: Sequence[float]) -> float:
        """The changes never grow, and once there are many they fall at a steady rate."""
        least = len(residuals) + (gap - self.tol) / (2 * residuals[-1])
        if len(residuals) < _SWEEPS_TO_JUDGE:
            return least
        gain = math.log(residuals[-1 - _SWEEPS_OF_TREND] / residuals[-1]) / _SWEEPS_OF_TREND
        return (
            max(least, len(residuals) + math.log(gap / self.tol) / gain) if gain > 0 else math.inf
        )


@dataclass(frozen=True, kw_only=True)
class TableMatch(MatchProblem):
    """The same for a larger table, where one bound is enough.

    Every chance starts at 0, as if no one won the games that are not over. What the players'
    chances then lack of 1 is the gap to their upper bounds.
    """

    bounds: ClassVar[int] = 1

    def guessed_chances(self, spans: Sequence[range]) -> Floats:
        counts = [self.grid.farkles] * len(spans)
        return np.zeros((self.seats, *map(len, spans), *counts, len(spans)))

    def judged(self, spans: Sequence[range], new: Floats, old: Floats) -> Summary:
        lacking, zero, gap = 1 - new.sum(axis=-1), self.grid.index(0), 0.0
        if self.has_reply:
            gap = lacking.max()
        elif all(zero in span for span in spans):
            gap = lacking[:, *(span.index(zero) for span in spans), *[0] * len(spans)].max()
        return Summary(float(np.abs(new - old).max()), gap=float(gap))
