"""What the sweeps solve. Bounds and matches are problems too, and change a few of its parts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from farkle_kernels.chunk import Chunk
from farkle_kernels.offers.sweeping import Offers
from farkle_kernels.order import Order
from farkle_kernels.signed import from_log_odds
from farkle_kernels.simd import Floats
from farkle_kernels.sweep import sweep_chunk
from farkle_solver.game import flow
from farkle_solver.game.dice import at_seat, seats_with_a_set
from farkle_solver.game.flow import Ints
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.traits import traits
from farkle_solver.solver import convergence, endings
from farkle_solver.solver.convergence import BRISK, Summary, Trend
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.limits import DEFAULT_TOL, LEAST_TOL
from farkle_solver.solver.offer_banks import Lines, Scores, best_chase
from farkle_solver.solver.packing import packed_seats
from farkle_solver.store.chunks import Position

_ROUGHEST, _ROUGHNESS = 1e-3, 1e-3  # of a pass: at most, and as a share of the change to come
_LIKELY_POWER = 0.8  # true errors were seen to go with the bound to the power of 1.5 or more


@dataclass(frozen=True)
class Part:
    """The turns of one seat in one chunk, by the indices of their scores."""

    seat: int
    scores: range
    opponents: range


@dataclass(frozen=True)
class Problem:
    """Both players playing their best under a rule set. Workers get it once, pickled."""

    rules: Rules
    tol: float = DEFAULT_TOL  # the most error that may be left, as a share of each chance
    is_refined: bool = field(default=False, kw_only=True)  # if so, its passes save on nothing
    earlier: int = field(default=0, kw_only=True)  # sweeps before it was resumed or refined

    # Whether a sweep may anticipate the change in what it takes from the last one.
    may_predict: ClassVar[bool] = True
    # Whether each turn is only passed once, exactly, with every penalty from the last sweep.
    is_plain: ClassVar[bool] = False

    @property
    def seats(self) -> int:
        """The parts of each chunk. Seat s plays against seat `seats - 1 - s`."""
        return Grid.of(self.rules).seats

    def part_of(self, seat: Ints) -> Ints:
        """The part that answers questions about a seat of the game."""
        return seat % self.seats

    @property
    def more_points_never_hurt(self) -> bool:
        """If so, early sweeps prune although their rough values suggest otherwise."""
        return traits(self.rules).more_never_hurts

    @property
    def rows_past_goal(self) -> int:
        return endings.rows_past_goal(self.rules, self._finest)

    @cached_property
    def survival(self) -> Floats:
        """[row] the best chance that a turn of either seat gains so many steps."""
        rows = Grid.of(self.rules).turns + self.rows_past_goal
        seats = (at_seat(self.rules, seat) for seat in seats_with_a_set(self.rules))
        return np.asarray(np.max([endings.chances_to_reach(r, rows)[::-1, -1] for r in seats], 0))

    def work(self, layout: Layout, pair: Position, precision: float) -> float:
        """About the rows that a pair's pass takes."""
        reach = int(np.count_nonzero(self.survival > precision))
        return layout.work(pair, reach, self.rows_past_goal)

    def sweeps_left(self, trend: Trend) -> float:
        """About how many more sweeps will pass a pair, the last whole one included."""
        return 1 + trend.sweeps_to_rest(self.tol) if flow.penalty(self.rules) else 0.25

    def precision(self, change: float) -> float:
        """The share of a chance by which a pass may be off, when it is about to change so much."""
        if self.is_plain:
            return 0.0
        if not flow.penalty(self.rules):  # the first sweep is the answer
            return self._finest
        return min(max(_ROUGHNESS * change, self._finest), _ROUGHEST)

    def likely_precision(self, change: float, leaders: range) -> float:
        """`precision`, trusting that turns go as far as the best play takes them and no farther.

        The bound is that of a player who never banks. Only a trailer's last chance is played so,
        when the leader, whose scores these are, is likely to end the game in one turn.
        """
        to_go = int(endings.goal_rows(self.rules, np.array(leaders[-1])))
        if not flow.penalty(self.rules) or self.survival[to_go] > 0.5:
            return self.precision(change)
        return max(math.pow(_ROUGHNESS * change, _LIKELY_POWER), self._finest)

    def sweeps_to_rest(self, trend: Trend) -> float:
        return trend.sweeps_to_rest(self.tol)

    def pace(self, last: Summary, residuals: Sequence[float]) -> float:
        """That by which to judge a sweep. Under a penalty it is often far too cautious.

        So past the usual tolerance the rate takes over: by then, any slow error has shown in it.
        """
        error = convergence.error_left(residuals, last.pace, self.precision(0.0))
        is_past = flow.penalty(self.rules) and error < DEFAULT_TOL
        return max(last.pace, BRISK) if is_past else last.pace

    def error(self, last: Summary, residuals: Sequence[float]) -> float:
        """The most that is left after this sweep. Only a whole one tells."""
        if not last.is_whole:
            return math.inf
        return convergence.error_left(residuals, self.pace(last, residuals), self.precision(0.0))

    def is_solved(self, last: Summary, residuals: Sequence[float]) -> bool:
        """Whether the run ends with this sweep. It raises if the run would never end."""
        if self.error(last, residuals) <= self.tol:
            return True
        by_pace = max(self.tol, DEFAULT_TOL) if flow.penalty(self.rules) else self.tol
        convergence.check_pace(replace(last, pace=self.pace(last, residuals)), by_pace)
        convergence.check_progress(residuals[self.earlier :] or residuals[-1:], self.tol)
        return False

    def refined(self, last: Summary, residuals: Sequence[float]) -> Self:
        """The problem for the next sweeps. In a slow game, what each pass leaves out adds up."""
        if self.is_refined or not self.leaves_out_too_much(last, residuals):
            return self
        return replace(self, is_refined=True, earlier=len(residuals))

    def leaves_out_too_much(self, last: Summary, residuals: Sequence[float]) -> bool:
        if not last.is_whole or last.residual > self.tol:
            return False
        recurrence = convergence.recurrence(residuals, self.pace(last, residuals))
        return self.precision(0.0) * recurrence > self.tol / 2

    def first_guess(self, part: Part) -> Floats:
        """Signed chances [score, opponent] to start from. A subclass may add both farkle counts.

        A race's normal deviate goes with the square roots of what each side still needs. Its scale
        is such that against a sure finisher, the trailer's chance is that of one long turn. That
        errs low, which washes out sooner than erring high.
        """
        rows = np.flatnonzero(self.survival > 1e-12)[-1] + 1
        decay = -np.log(max(self.survival[min(rows, len(self.survival) - 1)], 1e-13)) / rows
        own, other = (
            np.sqrt(2.8 * decay * endings.goal_rows(self.rules, np.array(span)) + 1.4)
            for span in (part.scores, part.opponents)
        )
        z = other - own[:, None] + 0.1
        return from_log_odds(z * np.sqrt(2.5 + z**2 / 4))

    def loses_below_floor(self, seat: int) -> bool:
        """Whether a penalty that would take this seat below the floor loses it the game."""
        return False

    def after_goal(self, part: Part, length: int) -> Floats:
        """The opponent's signed chance [opponent, opponent_farkles, score from the goal up]."""
        totals = Grid.of(self.rules).scores + np.arange(length)
        return endings.after_goal(self.rules, part.seat, np.array(part.opponents), totals)[:, None]

    def sweep(self, parts: list[Part], chunk: Chunk, order: Order) -> Summary:
        """Fill `chunk.new`."""
        seats = packed_seats(self.rules, (part.seat for part in parts))
        residual, _ = sweep_chunk(seats, chunk, order)
        return Summary(residual)

    def chase(self, turns: Scores, rows: int) -> Lines:
        """`after_goal` under piggybacking, where the chaser is offered dice."""
        return best_chase(self.rules, turns, rows)

    def sweep_offers(
        self, parts: list[Part], chunk: Chunk, order: Order, offers: Offers
    ) -> Summary:
        """`sweep` under piggybacking. It also fills `offers.made`."""
        seats = packed_seats(self.rules, (part.seat for part in parts))
        residual, _ = sweep_chunk(seats, chunk, order, offers=offers)
        return Summary(residual)

    @property
    def _finest(self) -> float:
        return (LEAST_TOL if self.is_refined else min(self.tol, DEFAULT_TOL)) / 100
