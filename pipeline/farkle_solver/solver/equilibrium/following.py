"""Following the plays of some settled turns backward, for what their starts alone do not tell.

That is every player's chance at each offer, and what a held play gives up.
"""

from collections.abc import Iterator

import numpy as np

from farkle_kernels.rings import Rings
from farkle_kernels.simd import Floats, Integers
from farkle_kernels.turns.batch import Lines, Turns
from farkle_kernels.turns.plays import BEST, Play
from farkle_kernels.turns.tables import followed_tables, in_frames
from farkle_solver.game import flow
from farkle_solver.game.starts import Starts
from farkle_solver.solver.equilibrium.cells import Cells
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.turns.grouping import groups
from farkle_solver.solver.turns.last_round import by_outcome, handed_on
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.store.chunks import Position

_ROUNDING = 1e-13  # of a chance, relative to itself


class Following:
    def __init__(self, problem: Problem, cells: Cells, lines: Lines) -> None:
        self._problem, self._cells, self._lines = problem, cells, lines
        befores = max(spans[-1].stop for spans in cells.spans) * bool(cells.hands)
        self._made = np.zeros((*cells.slots[:-1], befores, cells.hands, cells.grid.players))

    def make_offers(self, side: Integers, starts: Starts, rings: Rings, biases: Floats) -> Floats:
        """Those to the turns that may follow a bank. Returns [turn] the sum of their marks."""
        cells, marks = self._cells, np.zeros(len(side))
        if not len(some := np.flatnonzero(starts.farkles[-1] == 0)):
            return marks
        side, own = side[some], starts.where(some)
        answers = self._answers(starts, rings, some, biases[some])
        marks[some] = answers[..., -1].sum(axis=(1, 2))
        now, turns = cells.grid.index(own.scores[-1]), np.arange(len(some))[:, None]
        rows = np.maximum(now[:, None] - np.arange(self._made.shape[-3]), 0)
        made = answers[turns, rows * (rows < answers.shape[1]), :, -len(own.scores) - 1 : -1]
        made = np.roll(made, 1, axis=-1)  # so that the taker comes first
        slots = cells.slot(side, own) // cells.grid.farkles
        self._made.reshape(-1, *made.shape[1:])[slots] = made
        turn, before = np.nonzero(
            (rows > 0) & (np.arange(rows.shape[1]) >= cells.corners[side, None])
        )
        places = cells.offered(side[turn], own.where(turn), before)[:, None] + np.arange(
            cells.hands
        )
        cells.chances[places] = made[turn, before]
        self._lines.cells[places] = handed_on(made[turn, before])
        return marks

    def made(self, side: int) -> Iterator[tuple[Position, Floats]]:
        """The chunks of offers of one rotation."""
        cells, position = self._cells, self._cells.sides[side]
        if cells.hands:
            made = np.moveaxis(cells.by_side(self._made, side), -3, 1 + len(position))
            own = cells.spans[side][-1]
            steps = own.start // position[-1] if position[-1] else len(own)
            for chunk in range(position[-1] + 1):
                before = slice(chunk * steps, min((chunk + 1) * steps, own.stop))
                yield (*position, chunk), made[*[slice(None)] * (1 + len(position)), before]

    def regrets(self, starts: Starts, rings: Rings, biases: Floats) -> Floats:
        """Of the turns with a bias: the most that each could gain, afresh or at any offer."""
        some, worths = np.flatnonzero(biases), []
        for bias in (biases[some], np.zeros(len(some))):
            *others, own, _ = np.moveaxis(self._answers(starts, rings, some, bias), -1, 0)
            worths.append(np.where(rings.turns.frames[some, None, None], -sum(others), own))
        kept, best = worths
        return np.asarray(
            ((best - kept) * (best - kept > _ROUNDING * np.abs(best))).max(axis=(1, 2))
        )

    def _answers(self, starts: Starts, rings: Rings, some: Integers, biases: Floats) -> Floats:
        """[turn, total on offer, hand, each player from the next and then the mark].

        An offer that a turn cannot be made, or may not take, is as none.
        """
        problem, cells, own = self._problem, self._cells, starts.where(some)
        highest = cells.grid.index(own.scores[-1]) * (own.farkles[-1] == 0)
        highest *= flow.may_take(problem.rules, own.score)
        shape = int(highest.max()) + 1, max(cells.hands, 1)
        found = np.empty((cells.grid.players + 1, len(some), *shape))
        for (seat,), places in groups(rings.seats[some]):
            turns = Turns._make([self._lines, *(each[some[places]] for each in rings.turns[1:])])
            farkled = cells.with_zeros[rings.farkled[some[places]]]
            seen = in_frames(turns, handed_on(farkled[:, :-1]), turns.frames)
            play = Play(BEST, problem.biased(seen, biases[places]), tie=0.0)
            if problem.ways and (way := problem.ways[seat]):
                play = way.play(own.where(places), turns.top)
            valued = by_outcome(turns, cells.with_zeros, farkled, np.eye(len(found))[-2])
            valued.tilts[-len(turns.top) :] = 1.0
            found[:, places] = followed_tables(
                packed_sets(problem.rules, seat, True), play, valued, *shape
            )
        rows = np.arange(shape[0]) * (np.arange(shape[0]) <= highest[:, None])
        return np.asarray(np.moveaxis(found, 0, -1)[np.arange(len(some))[:, None], rows])
