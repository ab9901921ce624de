"""Judging a run by its changes: how much work each pair of chunks needs, and when to give up.

Odd rules converge slowly, so no count of sweeps is too many.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from farkle_solver.errors import RunError

_PATIENCE, _PATIENCE_NEAR_ROUNDING = 300, 20
_NEAR_ROUNDING = 1e-12

_REST = 0.1  # of the tolerance
_USUAL_RATE = 0.05

# The first guess lasts while the residual is above the first figure, and for so many sweeps.
_WORN_OFF, _SHORTEST_GUESS, _LONGEST_GUESS = 0.05, 6, 20


@dataclass(frozen=True)
class Trend:
    """How a pair of chunks is converging."""

    change: float  # the largest relative one in the last sweep that passed the pair
    rate: float = 1.0  # its ratio to the one before, or 1 if it did not fall
    is_measured: bool = False  # until it is, `change` is a guess

    def after(self, change: float) -> Self:
        falls = self.is_measured and change < self.change
        return type(self)(change, change / self.change if falls else 1.0, True)

    @property
    def next_change(self) -> float:
        return self.change * self.rate

    @property
    def is_slow(self) -> bool:
        return self.rate > 0.5

    def sweeps_to_rest(self, tol: float) -> float:
        """It rests, at 0, once one more sweep is likely to find it well within the tolerance.

        A sudden fall is not trusted to go on: an error that changes its sign is small for a while.
        """
        enough = _REST * tol / max(self.rate, _USUAL_RATE)
        if self.change < enough:
            return 0.0 if self.is_measured else 1.0
        rate = min(self.rate, 0.99) if self.change < 0.01 and self.rate < 1 else _USUAL_RATE
        return max(1.0, math.log(enough / self.change) / math.log(rate) + 0.5)


@dataclass(frozen=True)
class Summary:
    """What some pairs did in one sweep. With all of them, what the sweep did."""

    residual: float = 0.0  # the largest change
    is_whole: bool = True  # whether every turn was passed, to the full precision
    sweeps_to_rest: float = 0.0  # a guess for the slowest pair, and 0 only if all may rest
    work: float = 0.0  # in rows passed, as `Layout.work` counts them
    work_left: float = 0.0  # a guess, for all later sweeps
    gap: float = 0.0  # between two bounds of the opening's chance, where a problem has those
    sources: frozenset[str] = frozenset()  # the sweeps whose values are still the latest somewhere
    held: int = 0  # the bytes of the latest values, but for those in the store

    def next_sweeps(self, most: int) -> list[bool]:
        """Whether each is whole, as is the one after all pairs rest. Only the first is certain."""
        return [*[False] * round(min(self.sweeps_to_rest, most)), True][:most]

    def __add__(self, other: "Summary") -> "Summary":
        return Summary(
            max(self.residual, other.residual),
            self.is_whole and other.is_whole,
            max(self.sweeps_to_rest, other.sweeps_to_rest),
            self.work + other.work,
            self.work_left + other.work_left,
            max(self.gap, other.gap),
            self.sources | other.sources,
            self.held + other.held,
        )


def may_predict(residuals: Sequence[float]) -> bool:
    """If not, the run goes on with plain sweeps, which always converge.

    Predicting the change after a penalty can overshoot where penalties are common. It is kept only
    while every three sweeps gain a digit, once the first guess has worn off. The whole history
    counts, so that a resumed run decides as an unbroken one did.
    """
    large = sum(residual > _WORN_OFF for residual in residuals[:_LONGEST_GUESS])
    later = residuals[max(large, _SHORTEST_GUESS) :]
    return all(now <= then / 10 for then, now in zip(later, later[3:], strict=False))


def check_progress(residuals: Sequence[float], tol: float) -> None:
    """Give up once the residual has stalled."""
    best = min(residuals)
    since = len(residuals) - 1 - residuals.index(best)
    patience = _PATIENCE_NEAR_ROUNDING if best < _NEAR_ROUNDING else _PATIENCE
    if since > max(patience, len(residuals) // 2) or not math.isfinite(residuals[-1]):
        raise RunError(
            f"The residual has stalled at {best:.2e} after {len(residuals)} sweeps, above the "
            f"tolerance of {tol:g}, so the game is not solved. Give a looser tolerance."
        )


def estimated_error(residuals: Sequence[float]) -> float:
    """About how far a chance may still be from its true value, as a share of itself.

    If each sweep multiplies the residual by r, the changes to come add up to r / (1 - r) times the
    last. The rate is taken over the last quarter of the sweeps, from where they were highest.
    """
    recent = list(residuals[-max(5, len(residuals) // 4) :])
    falling = recent[recent.index(max(recent)) :]
    if len(falling) < 2 or not falling[-1]:
        return falling[-1]
    rate = min(math.pow(falling[-1] / falling[0], 1 / (len(falling) - 1)), 1 - 1e-6)
    return falling[-1] * rate / (1 - rate)
