"""What is solved: a game, with a way to play for each seat.

A solve, a match and a best reply differ only in those ways. Bounds change a few of its other parts.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import ClassVar, Self

import numpy as np

from farkle_kernels.signed import SMALLEST, from_log_odds, to_lose, to_win
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.sweeps.chunk import Chunk
from farkle_kernels.turns.batch import Turns
from farkle_kernels.turns.plays import REPLY, Play
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet, at_seat, seats_with_a_set
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.game.traits import traits
from farkle_solver.solver import convergence
from farkle_solver.solver.convergence import BRISK, Summary, Trend
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.limits import DEFAULT_TOL, LEAST_TOL
from farkle_solver.solver.tuning import Tuning
from farkle_solver.solver.turns import endings
from farkle_solver.solver.turns.grouping import distinct, groups
from farkle_solver.solver.turns.last_round import LastRound
from farkle_solver.solver.turns.ways import NO_TURNS, Way
from farkle_solver.store.chunks import Position


@dataclass(frozen=True)
class Part:
    """The turns of one seat in one chunk, by the indices of their scores."""

    seat: int
    scores: range
    opponents: range
    bound: int = 0  # which of them, in a problem with two


@dataclass(frozen=True)
class Problem:
    """Workers get it once, pickled. What is said of sweeps holds for games of two."""

    rules: Rules
    tol: float = DEFAULT_TOL  # the most error that may be left, as a share of each chance
    # By seat, with None for the best play. If there are none, all play their best.
    ways: tuple[Way | None, ...] = field(default=(), kw_only=True)
    is_refined: bool = field(default=False, kw_only=True)  # if so, its passes save on nothing
    earlier: int = field(default=0, kw_only=True)  # sweeps before it was resumed or refined
    tuning: Tuning = field(default=Tuning(), kw_only=True)

    # Whether a sweep may anticipate the change in what it takes from the last one.
    may_predict: ClassVar[bool] = True
    # Whether each turn is only passed once, exactly, with every penalty from the last sweep.
    is_plain: ClassVar[bool] = False
    # With 2 it is solved from below and from above, and each bound plays against the other.
    bounds: ClassVar[int] = 1

    @property
    def grid(self) -> Grid:
        return Grid.of(self.rules)

    @property
    def seats(self) -> int:
        """Those that play differently."""
        return len(self.ways) or Grid.of(self.rules).seats

    def parts(self, scores: range, opponents: range) -> list[Part]:
        """Those of a chunk. The first plays against the last of its mirror, and so on."""
        seats, bounds = range(self.seats), range(self.bounds)
        return [Part(seat, scores, opponents, bound) for seat in seats for bound in bounds]

    @property
    def may_fall(self) -> bool:
        """Whether a score may, so that no order of the turns makes one pass enough."""
        return not traits(self.rules).scores_only_rise

    @property
    def more_points_never_hurt(self) -> bool:
        """If so, early sweeps prune although their rough values suggest otherwise.

        A given policy may well play better when it is further behind.
        """
        return traits(self.rules).more_never_hurts and not self.ways

    @cached_property
    def last_round(self) -> LastRound:
        return LastRound(self.rules, self.ways)

    def plays(self, starts: Starts, top: Integers) -> tuple[tuple[Play, ...], Integers]:
        """By seat, how its share of these turns is played. And [turn] its place in that share."""
        plays, places = [], np.empty(len(top), np.int64)
        for seat, way in enumerate(self.ways):
            own = np.flatnonzero(starts.seat == seat)
            places[own], none = np.arange(len(own)), Play(REPLY, NO_TURNS)
            plays.append(way.play(starts.where(own), top[own]) if way else none)
        return tuple(plays), places

    @property
    def rows_past_goal(self) -> int:
        return endings.rows_past_goal(self.rules, self.finest)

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
        return 1 + trend.sweeps_to_rest(self.tol, self.tuning) if self.may_fall else 0.25

    def precision(self, change: float) -> float:
        """The share of a chance by which a pass may be off, when it is about to change so much."""
        if self.is_plain:
            return 0.0
        if not self.may_fall:  # the first sweep is the answer
            return self.finest
        return max(self.tuning.roughness * min(change, 1.0), self.finest)

    def likely_precision(self, change: float, leaders: range) -> float:
        """`precision`, trusting that turns go as far as the best play takes them and no farther.

        The bound is that of a player who never banks. Only a trailer's last chance is played so,
        when the leader, whose scores these are, is likely to end the game in one turn.
        """
        to_go = int(endings.goal_rows(self.rules, np.array(leaders[-1])))
        if not self.may_fall or self.survival[to_go] > 0.5:
            return self.precision(change)
        return max(math.pow(self.tuning.roughness * change, self.tuning.likely_power), self.finest)

    def sweeps_to_rest(self, trend: Trend) -> float:
        return trend.sweeps_to_rest(self.tol, self.tuning)

    def predicts(self, residuals: Sequence[float]) -> bool:
        """Whether the sweep after those with these residuals does."""
        return self.may_predict and convergence.is_gaining(residuals, self.tuning)

    def pace(self, last: Summary, residuals: Sequence[float]) -> float:
        """That by which to judge a sweep. Under a penalty it is often far too cautious.

        So past the usual tolerance the rate takes over: by then, any slow error has shown in it.
        """
        error = convergence.error_left(residuals, last.pace, self.precision(0.0))
        is_past = self.may_fall and error < DEFAULT_TOL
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
        by_pace = max(self.tol, DEFAULT_TOL) if self.may_fall else self.tol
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

    def guessed_chances(self, spans: Sequence[range]) -> Floats:
        """[seat, each score..., each count of farkles..., player] by each pair's `first_guess`."""
        players, against = len(spans), np.zeros((*map(len, spans), len(spans)))
        for first, second in combinations(range(players), 2):
            signed = self.first_guess(Part(0, spans[first], spans[second]))
            signed = np.expand_dims(signed, [p for p in range(players) if p not in (first, second)])
            against[..., first] += to_lose(signed) / to_win(signed)
            against[..., second] += to_win(signed) / to_lose(signed)
        chances = np.expand_dims(1 / (1 + against), tuple(range(players, 2 * players)))
        shape = self.seats, *map(len, spans), *[self.grid.farkles] * players, players
        return np.broadcast_to(chances / chances.sum(axis=-1, keepdims=True), shape)

    def judged(self, spans: Sequence[range], new: Floats, old: Floats) -> Summary:
        """`summary`, of a chunk with every player's chances."""
        return Summary(
            float(np.max(np.abs(new - old) / np.maximum(np.maximum(new, old), SMALLEST)))
        )

    def biased(self, turns: Turns, biases: Floats) -> Turns:
        """Some turns in their frames, as those see them who keep to a play that is not the best.

        In a ring such a play was the best for another worth of a farkle. Under a penalty the banks
        change from sweep to sweep as well, so there the bias tilts them.
        """
        if self.may_fall:
            return turns._replace(tilts=biases)
        return turns._replace(farkle=turns.farkle + biases)

    def loses_below_floor(self, bound: int) -> bool:
        """Whether a penalty that would take a player below the floor loses the game."""
        return False

    def summary(self, parts: list[Part], chunk: Chunk, residual: float) -> Summary:
        """Of a chunk that has been swept, given its largest relative change."""
        return Summary(residual)

    def after_goal(self, part: Part, length: int) -> Floats:
        """The opponent's signed chance [opponent, opponent_farkles, score from the goal up]."""
        grid = Grid.of(self.rules)
        if not flow.is_chased(self.rules, part.seat) or not length:
            return np.zeros(length)
        counts = range(grid.farkles if self.ways else 1)
        axes = np.ix_(part.opponents, counts, range(grid.scores, grid.scores + length))
        return self.last_round.last_turn(part.seat + 1, *axes)

    def offered_past_goal(self, after: Starts, rows: int) -> tuple[Floats, Integers]:
        """The same where the chaser is offered dice, for the turns whose banks lead to `after`.

        Returns some flat lines [line, row, hand], and each turn's origin in them.
        """
        grid, hands = Grid.of(self.rules), DiceSet.of(self.rules, 0).full
        chaser, before = grid.index(np.array(after.scores))
        is_chased = flow.is_chased(self.rules, 1 - after.seat) * 1
        place = after.score > 0 if self.last_round.by_gaps else chaser
        keys = after.seat, before - chaser, place, after.farkles[0] * bool(self.ways)
        # Of the turns that share a line, the one nearest the goal reads most of it.
        order = np.argsort(-before, kind="stable")
        firsts, line = distinct(is_chased[order], *((key * is_chased)[order] for key in keys))
        examples, totals = order[firsts], np.arange(rows)
        lines, origins = np.zeros((len(examples), rows, hands)), np.empty_like(order)
        for (seat, chased), some in groups(after.seat[examples], is_chased[examples]):
            if chased:
                own = examples[some, None]
                tops = np.maximum(before[own] + totals, grid.scores)
                lines[some] = self.last_round.last_turn(
                    seat, chaser[own], after.farkles[0][own], tops, totals
                )
        origins[order] = line * rows * hands
        return lines.ravel(), origins

    @property
    def finest(self) -> float:
        """The least share of a chance that its passes ever leave out."""
        return (LEAST_TOL if self.is_refined else min(self.tol, DEFAULT_TOL)) / 100
