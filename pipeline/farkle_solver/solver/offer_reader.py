"""Under piggybacking: any turns of a solved game, from its store's turn starts and offers."""

import numpy as np

from farkle_kernels.offers.turn import VALUES, Turns, turn_worths
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.solver import endings
from farkle_solver.solver.offer_banks import Lines, Scores, last_banks, new_banks
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.start_reader import Starts, with_cache


class OfferReader:
    """`cache_bytes` are for more chunks of offers than `starts` keeps by itself."""

    def __init__(self, starts: Starts, cache_bytes: int = 0) -> None:
        self._chunk = with_cache(starts.offer_chunk, cache_bytes)
        self._starts, self._layout = starts, starts.layout
        self.rules = starts.problem.rules

    def turns(self, turns: Scores, rolled: Integers | int, extra: int) -> Turns:
        """Each in the frame of its start. `rolled` and `extra` are as for `new_banks`."""
        rules, grid, problem = self.rules, self._layout.grid, self._starts.problem
        turns = turns._replace(seat=problem.part_of(turns.seat))
        seat, score, opponent, own, other = turns
        points, streak = flow.after_farkle(rules, grid.floor + grid.step * score, own)
        fallen = (points - grid.floor) // grid.step
        farkled = self._start(Scores(-1 - seat, opponent, fallen, other, streak))
        banks = new_banks(rules, turns, self._lines(turns), problem.chase, rolled, extra)
        return Turns(banks, farkled, np.signbit(self._start(turns)) * 1.0)

    def last_turns(self, turns: Scores, rolled: Integers | int, extra: int) -> Turns:
        """`turns`, where the opponent has banked the goal."""
        gaps, least = turns.opponent - turns.score, endings.least_rows(self.rules, turns.score)
        top = np.maximum(np.maximum(gaps + 1, least), rolled + 1)
        top += extra * flow.must_roll(self.rules, self.rules.dice)
        banks = last_banks(self.rules, gaps, least, top)
        return Turns(banks, np.full(len(gaps), -0.0), np.zeros(len(gaps)))

    def block_values(self, scores: range, opponents: range, rows: int, frame: float) -> Floats:
        """As `turns.block_values`."""
        grid = Grid.of(self.rules)
        axes = range(grid.seats), scores, opponents, range(grid.farkles), range(grid.farkles)
        block = Scores(*(axis.ravel() for axis in np.meshgrid(*axes, indexing="ij")))
        turns = self.turns(block, rows, endings.rows_past_goal(self.rules))
        turns.frames[:] = frame
        (values,) = turn_worths(packed_sets(self.rules), turns, rows, VALUES)
        clipped: Floats = np.clip(values, -frame, 1 - frame, out=values)
        return clipped.reshape(*map(len, axes), rows, -1)

    def _start(self, turns: Scores) -> Floats:
        seat, score, opponent, own, other = turns
        scores, opponents = (range(axis.min(), axis.max() + 1) for axis in (score, opponent))
        block = self._starts(scores, opponents)
        return block[seat, score - scores.start, opponent - opponents.start, own, other]

    def _lines(self, turns: Scores) -> Lines:
        """The opponent's chances after each bank that is short of the goal."""
        layout, grid = self._layout, self._layout.grid
        shape = self._starts.problem.seats, grid.scores, grid.scores, grid.farkles
        fields = turns.seat, turns.score, turns.opponent, turns.opponent_farkles
        distinct, line = np.unique(np.ravel_multi_index(fields, shape), return_inverse=True)
        seat, score, opponent, farkles = np.unravel_index(distinct, shape)
        (i, b), (j, d) = (np.divmod(axis, layout.chunk_steps) for axis in (score, opponent))
        lines = np.zeros((len(distinct), grid.scores, grid.dice))
        for own, other in set(zip(i.tolist(), j.tolist(), strict=True)):
            some = np.flatnonzero((i == own) & (j == other))
            for k in range(own, layout.count):
                span, chunk = layout.span(k), self._chunk((other, k, own))
                found = chunk[-1 - seat[some], d[some], :, b[some], farkles[some]]
                lines[some, span.start : span.stop] = found
        return Lines(lines.ravel(), grid.dice, (line * grid.scores + turns.score) * grid.dice)
