"""One task's room: a cell for every turn start and offer that its turns can lead to.

Whoever has just played comes last in the next turn start. So with all else the same, a turn's ends
lie along that last score, and these parts of the room lie side by side:

    the line    with no farkles in a row: from where a penalty can land, up past the goal
    the counts  each of the other counts of farkles, within the chunk
    the offers  for each score of the chunk before the bank, a line with a cell for each hand

Where a variant's farkles move scores, each turn also has a cell for each cause, after all those.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.starts import Starts
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.turns.endings import goal_rows
from farkle_solver.store.chunks import Position


class Views(NamedTuple):
    """Of one rotation, with their axes in a store's order. Each ends in [player]."""

    line: Floats  # [seat, each score..., each count but the last...], with the last score longer
    counts: Floats  # [seat, each score..., each count...], with the last count from 1
    offers: Floats  # [seat, each score..., the last one before, each count but the last..., hand]


class Cells:
    """Sides are the places of the task's rotations. Scores are indices, but those of `Starts`."""

    def __init__(self, problem: Problem, layout: Layout, task: Position) -> None:
        self.grid = grid = layout.grid
        self.sides, self.seats = rotations(task), problem.seats
        self.spans = [layout.spans(side) for side in self.sides]
        self.hands = DiceSet.of(problem.rules, 0).full * grid.has_offers
        self._steps = max(map(len, self.spans[0]))
        own = np.array([(spans[-1].start, spans[-1].stop) for spans in self.spans]).T
        self.corners, self.length = own[0], line_end(problem)
        self.lowest = np.maximum(own[0] - max(grid.penalty_steps, grid.bank_fall), 0)
        # With offers, no bank leads along the line itself.
        self._counts_at = (own[1] if grid.has_offers else self.length) - self.lowest
        self._offers_at = self._counts_at + (grid.farkles - 1) * self._steps
        self._widths = self._offers_at + self._steps * (self.length - self.corners) * self.hands
        self._shape = (
            self.seats,
            *[self._steps] * (grid.players - 1),
            *[grid.farkles] * (grid.players - 1),
        )
        self._firsts = np.cumsum([0, *self._widths]) * math.prod(self._shape)
        self.slots = (
            len(self.sides),
            self.seats,
            *[self._steps] * grid.players,
            *[grid.farkles] * grid.players,
        )
        self._causes = len(problem.rules.tables.farkles)
        count = self._firsts[-1] + math.prod(self.slots) * self._causes
        # One more column, all 0, serves as the worth of an end when plays are marked.
        self.with_zeros = np.zeros((count, grid.players + 1), order="F")
        self.chances = self.with_zeros[:, :-1]

    def views(self, side: int) -> Views:
        players, (*others, own) = self.grid.players, self.spans[side]
        room = self.chances.T[:, self._firsts[side] : self._firsts[side + 1]]
        room = room.reshape(players, *self._shape, -1)[:, :, *(slice(len(s)) for s in others)]
        line, counts, offers = np.split(room, [self._counts_at[side], self._offers_at[side]], -1)
        counts = counts.reshape(*room.shape[:-1], -1, self._steps)[..., : len(own)]
        length, at = self.length - self.corners[side], players + 1
        offers = offers.reshape(*room.shape[:-1], self._steps, length, self.hands)
        return Views(
            np.moveaxis(line, [0, -1], [-1, at - 1]),
            np.moveaxis(counts, [0, -1], [-1, at - 1]),
            np.moveaxis(offers[..., : len(own), :, :], [0, -2, -3], [-1, at - 1, at]),
        )

    def chunk(self, side: int) -> Floats:
        """[seat, each score..., each count of farkles..., player] a copy of a rotation's own."""
        return np.concatenate(self._own(side), axis=-2)

    def put_chunk(self, side: int, chances: Floats) -> None:
        for own, given in zip(self._own(side), np.split(chances, [1], axis=-2), strict=True):
            own[:] = given

    def of(self, side: Integers, starts: Starts) -> Integers:
        """The cells of some turn starts, each of which lies along a line of that side."""
        last, count = self.grid.index(starts.scores[-1]), starts.farkles[-1]
        at = (self._counts_at - self.corners - self._steps)[side] + count * self._steps
        return np.asarray(self._row(side, starts) + last + np.where(count, at, -self.lowest[side]))

    def origins(self, side: Integers, banked: Starts) -> Integers:
        """Those of the lines of some banks, given the turn starts that a bank of 0 leads to."""
        if not self.hands:
            return self.of(side, banked)
        return self.offered(side, banked, self.grid.index(banked.scores[-1]))

    def offered(self, side: Integers, starts: Starts, before: Integers) -> Integers:
        """The first hand's cells of the offers from these scores in the chunk."""
        corner, now = self.corners[side], self.grid.index(starts.scores[-1])
        within = (before - corner) * (self.length - corner) + now - corner
        return np.asarray(self._row(side, starts) + self._offers_at[side] + within * self.hands)

    def slot(self, side: Integers, starts: Starts) -> Integers:
        """The flat places of some of the task's own turn starts, in an array of shape `slots`."""
        scores = (self._within(side, place, each) for place, each in enumerate(starts.scores))
        return _flat(self.slots, side, starts.seat % self.seats, *scores, *starts.farkles)

    def causes(self, slots: Integers) -> Integers:
        """The first of the cells that some turns have for their farkles."""
        return np.asarray(self._firsts[-1] + slots * self._causes)

    def by_side(self, slots: Floats, side: int) -> Floats:
        """A rotation's part of an array that begins with the shape `slots`."""
        index: Any = side, slice(None), *(slice(len(span)) for span in self.spans[side])
        return np.asarray(slots[index])

    def _own(self, side: int) -> tuple[Floats, Floats]:
        (line, counts, _), own = self.views(side), self.spans[side][-1]
        span = slice(own.start - self.lowest[side], own.stop - self.lowest[side])
        return line[*[slice(None)] * self.grid.players, span][..., None, :], counts

    def _row(self, side: Integers, starts: Starts) -> Integers:
        scores = (self._within(side, place, each) for place, each in enumerate(starts.scores[:-1]))
        row = _flat(self._shape, starts.seat % self.seats, *scores, *starts.farkles[:-1])
        return np.asarray(self._firsts[side] + row * self._widths[side])

    def _within(self, side: Integers, place: int, points: Integers) -> Integers:
        corners = np.array([self.grid.points(spans[place].start) for spans in self.spans])
        return np.asarray((points - corners[side]) // self.grid.step)


def line_end(problem: Problem) -> int:
    """One more than the highest score that a turn is followed to, with any offer."""
    rules, scores = problem.rules, np.arange(problem.grid.scores)
    highest = int((scores + goal_rows(rules, scores)).max())
    return (
        highest
        + problem.grid.scores * problem.grid.has_offers
        + problem.last_round.rows_past_goal
        + 1
    )


def _flat(shape: tuple[int, ...], *indices: Any) -> Integers:
    """`np.ravel_multi_index`, without its slow checks."""
    flat = indices[0]
    for size, index in zip(shape[1:], indices[1:], strict=True):
        flat = flat * size + index if size > 1 else flat
    return np.asarray(flat)
