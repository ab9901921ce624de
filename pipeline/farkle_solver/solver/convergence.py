"""Judging a run by its changes: which pairs of chunks need work, the error, and when to give up.

docs/method.md says why a residual alone proves little, and what a game's *pace* adds.
"""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from farkle_solver.errors import RunError
from farkle_solver.solver.tuning import Tuning

_PATIENCE, _PATIENCE_NEAR_ROUNDING = 300, 20
_NEAR_ROUNDING, _ROUNDING, _EPSILON = 1e-12, 4e-15, sys.float_info.epsilon
_MOST_SWEEPS_LEFT = 1_000_000
_SETTLED = 1e-4  # the residual under which a run's rate and pace are those that it will keep

BRISK = 0.005  # a pace. The presets have about 0.1, and it falls with the square root of the goal
_SAFETY = 3.0  # errors were seen to reach 1.8 times the residual over the pace
_ALL_SEEN = 1e-9  # in a brisk game, no slow error is still hidden under so small a residual
_SLOW_RULES = (
    "Games last very long where turns can seldom be banked, penalties undo them, or it pays both "
    "players to wait."
)


class OutOfReachError(RunError):
    """No more sweeps would meet the tolerance."""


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

    def sweeps_to_rest(self, tol: float, tuning: Tuning) -> float:
        """It rests, at 0, once one more sweep is likely to find it well within the tolerance."""
        enough = tuning.rest * tol / max(self.rate, tuning.usual_rate)
        if self.change < enough:
            return 0.0 if self.is_measured else 1.0
        rate = min(self.rate, 0.99) if self.change < 0.01 and self.rate < 1 else tuning.usual_rate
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
    pace: float = 1.0  # the least share of a chance that a turn is worth, in a whole sweep
    regret: float = 0.0  # the most that a player could gain at a turn start with no stable play
    unstable: int = 0  # how many such there are, with each ring counted once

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
            min(self.pace, other.pace),
            max(self.regret, other.regret),
            self.unstable + other.unstable,
        )


def is_gaining(residuals: Sequence[float], tuning: Tuning) -> bool:
    """If not, the run goes on with plain sweeps, which always converge.

    Predicting the change after a penalty can overshoot where penalties are common. It is kept only
    while every three sweeps gain a digit, once the first guess has worn off. The whole history
    counts, so that a resumed run decides as an unbroken one did.
    """
    large = sum(residual > tuning.worn_off for residual in residuals[: tuning.longest_guess])
    later = residuals[large:]
    return all(now * tuning.least_gain <= then for then, now in zip(later, later[3:], strict=False))


def error_left(residuals: Sequence[float], pace: float, precision: float) -> float:
    """How far a chance may be from its true value after a whole sweep, as a share of itself.

    The last change and the sweep's own `precision` both count, as often as they may recur.
    """
    last = residuals[-1]
    is_noise = last <= _ROUNDING and last >= min(residuals[:-1], default=math.inf)
    return (max(0.0 if is_noise else last, _EPSILON) + precision) * recurrence(residuals, pace)


def recurrence(residuals: Sequence[float], pace: float) -> float:
    """How many times its last change an error may be: by the run's rate, and by the game's pace."""
    rate = _rate(_before_rounding(residuals))
    seen = 0.0 if rate is None else _SAFETY * rate / (1 - rate)
    if rate is not None and seen < 1 and pace >= BRISK and residuals[-1] < _ALL_SEEN:
        return 1.0
    return max(seen, _SAFETY / max(pace, _EPSILON))


def estimated_error(residuals: Sequence[float]) -> float:
    """The likely error, by the residuals alone and with no margin.

    If each sweep multiplies the residual by r, the changes to come add up to r / (1 - r) times the
    last.
    """
    rate = _rate(residuals)
    return residuals[-1] * (1.0 if rate is None else rate / (1 - rate))


def check_progress(residuals: Sequence[float], tol: float) -> None:
    """Give up once the residual has stalled, or falls too slowly to wait for."""
    best, last = min(residuals), residuals[-1]
    since = len(residuals) - 1 - residuals.index(best)
    patience = _PATIENCE_NEAR_ROUNDING if best < _NEAR_ROUNDING else _PATIENCE
    if since > max(patience, len(residuals) // 2) or not math.isfinite(last):
        raise OutOfReachError(
            f"The residual has stalled at {best:.2e} after {len(residuals):,} sweeps, with an "
            f"error that may be above the tolerance of {tol:g}, so the game is not solved. "
            f"Give a looser tolerance. {_SLOW_RULES}"
        )
    if len(residuals) > _PATIENCE and _NEAR_ROUNDING < last < _SETTLED:
        rate = _rate(residuals)
        if rate and math.log(tol * (1 - rate) / last) < _MOST_SWEEPS_LEFT * math.log(rate):
            raise OutOfReachError(
                f"After {len(residuals):,} sweeps the error falls so slowly that a tolerance of "
                f"{tol:g} would take over {_MOST_SWEEPS_LEFT:,} more, so the game is not solved. "
                f"{_SLOW_RULES}"
            )


def check_pace(last: Summary, tol: float) -> None:
    """Give up if rounding alone could hide too large an error, once the pace has settled."""
    pace, least = last.pace, _SAFETY * _EPSILON / max(last.pace, _EPSILON)
    if pace < BRISK and least > tol and last.residual < pace * _SETTLED + _ROUNDING:
        remedy = f" Give a tolerance of 1e{math.ceil(math.log10(2 * least))} or more."
        raise OutOfReachError(
            f"At some scores of this game a turn changes a chance by only {pace:.0e} of itself, so "
            f"rounding could hide an error above the tolerance, and the game is not "
            f"solved.{remedy * (least < 0.05)} {_SLOW_RULES}"
        )


def _rate(residuals: Sequence[float]) -> float | None:
    """By which each sweep has multiplied the residual, in the last quarter and from its highest."""
    recent = list(residuals[-max(5, len(residuals) // 4) :])
    falling = recent[recent.index(max(recent)) :]
    if len(falling) < 2 or not falling[0]:
        return None
    return min(math.pow(falling[-1] / falling[0], 1 / (len(falling) - 1)), 1 - _EPSILON)


def _before_rounding(residuals: Sequence[float]) -> Sequence[float]:
    """Up to the first of the last ones that are mostly rounding, and so tell nothing of a rate."""
    clear = (n for n in reversed(range(len(residuals))) if residuals[n] > 10 * _ROUNDING)
    return residuals[: next(clear, -1) + 2]
