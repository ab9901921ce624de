"""The starts of turns, and what follows each way for one to end.

This is the one statement of what happens between turns, put together from the single rules in
`flow`. The referee and the simulator go by `step`. Solvers and readers have `handover`, or `flow`.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.state import State
from farkle_solver.game.variant_tables import LOST
from farkle_solver.game.winning import WON

Numbers = Any  # an int for one start, or an array [turn] for many


class Starts(NamedTuple):
    """What holds for a whole turn. The players count from the one with the dice."""

    seat: Numbers
    scores: tuple[Numbers, ...]  # in points
    farkles: tuple[Numbers, ...]  # in a row

    @staticmethod
    def of(state: State) -> "Starts":
        return Starts(state.seat, (state.score, *state.others), state.streaks)

    def listed(self) -> "Starts":
        """One start, as arrays of one turn."""
        seat, *rest = np.array([self.seat, *self.scores, *self.farkles])[:, None]
        return Starts(seat, tuple(rest[: len(self.scores)]), tuple(rest[len(self.scores) :]))

    @staticmethod
    def at(
        grid: Grid, seat: Numbers, scores: Sequence[Numbers], farkles: Sequence[Numbers]
    ) -> "Starts":
        """From the indices of the scores. All broadcast together, and come out flat."""
        seat, *rest = (each.flatten() for each in np.broadcast_arrays(seat, *scores, *farkles))
        return Starts(
            seat, tuple(map(grid.points, rest[: len(scores)])), tuple(rest[len(scores) :])
        )

    @staticmethod
    def block(grid: Grid, seat: int, spans: Sequence[range]) -> "Starts":
        """All those of one seat, in the order of [each score..., each count of farkles...]."""
        axes = np.ix_(*spans, *[range(grid.farkles)] * len(spans))
        return Starts.at(grid, seat, axes[: len(spans)], axes[len(spans) :])

    @property
    def score(self) -> NDArray[np.int64]:
        return self.scores[0]  # type: ignore[no-any-return]

    @property
    def opponent(self) -> Numbers:
        """The highest of the others' scores."""
        return flow.highest(self.scores[1:])

    def where(self, chosen: Numbers) -> "Starts":
        return Starts(self.seat[chosen], *(tuple(a[chosen] for a in each) for each in self[1:]))


class Handover(NamedTuple):
    """Where some turns lead. Rows are turn totals, in steps."""

    farkled: Starts  # the next turn's, after a plain farkle
    banked: Starts  # the same after a bank, but for the steps that it adds to the last score
    least: Numbers  # the fewest steps that a bank adds: as a rule, the least row that may be banked
    passing: Numbers  # the fewest that reach the goal or, in a last turn, pass the leader
    is_last: Numbers  # whether it is a last turn
    chasers: Numbers  # how many last turns are still to come, once the goal is banked

    @property
    def won_from(self) -> Numbers:
        """The fewest steps that are sure to win. With chasers to come, no turn has one."""
        return self.passing + (self.chasers > 0) * WON


def handover(rules: StatedRules, starts: Starts) -> Handover:
    seat, (score, *others), _ = starts
    opponent, goal = flow.highest(others), Grid.of(rules).goal
    return Handover(
        farkled=farkled(rules, starts),
        banked=_passed_on(rules, starts, score, 0 * score),
        least=flow.least_gain(rules, score),
        passing=(flow.highest([opponent + rules.step, goal]) - score) // rules.step,
        is_last=flow.is_last_turn(rules, opponent),
        chasers=flow.chasers_to_come(rules, seat, others),
    )


def farkled(rules: StatedRules, starts: Starts, cause: Numbers = 0) -> Starts:
    """The next turns after a farkle of this cause, unless it `loses` the game."""
    return _passed_on(
        rules, starts, *flow.after_farkle(rules, starts.score, starts.farkles[0], cause)
    )


def step(
    rules: StatedRules, starts: Starts, banked: Numbers, cause: Numbers = 0
) -> tuple[Starts, Numbers]:
    """The next turns, after ones that bank so many points or else farkle. And whether games end."""
    after = (
        flow.after_bank(rules, starts.score, banked),
        flow.after_farkle(rules, starts.score, starts.farkles[0], cause * (banked == 0)),
    )
    score, farkles = (b + (a - b) * (banked > 0) for a, b in zip(*after, strict=True))
    score = score + flow.loses(rules, cause * (banked == 0)) * LOST
    is_over = flow.is_over(rules, starts.seat, score, *starts.scores[1:])
    return _passed_on(rules, starts, score, farkles), is_over


def _passed_on(rules: StatedRules, starts: Starts, score: Numbers, farkles: Numbers) -> Starts:
    seat = flow.next_seat(rules, starts.seat)
    return Starts(seat, (*starts.scores[1:], score), (*starts.farkles[1:], farkles))
