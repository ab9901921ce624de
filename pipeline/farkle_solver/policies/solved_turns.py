"""The solved game's worths for many turns, in the form that `best_pass` takes."""

import numpy as np

from farkle_kernels.policies.best_turns import BestTurns
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.policies.turn_starts import TurnStarts
from farkle_solver.solver import endings
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.start_reader import Starts
from farkle_solver.solver.turns import handovers


class SolvedBlock:
    """The turns of a block of scores and opponents, each followed `extra` rows past the goal."""

    def __init__(self, starts: Starts, scores: range, opponents: range, extra: int) -> None:
        problem = self._problem = starts.problem
        rules, own = problem.rules, np.array(scores)
        self._least = endings.least_rows(rules, own)
        self._top = endings.goal_rows(rules, own) + extra
        self._own = starts(scores, opponents)
        self._farkled = handovers(problem, starts, scores, opponents, 0)[1]
        # Turns that share a pass all run to the top of its longest.
        first, rows = range(scores.start, scores.start + 1), len(scores) + int(self._top.max())
        self.slices = np.ascontiguousarray(
            handovers(problem, starts, first, opponents, rows)[0][:, 0]
        )  # [seat, opponent, opponent_farkles, row from the block's first score]

    def turns(
        self, seat: Integers | int, b: Integers, d: Integers, f: Integers, e: Integers
    ) -> BestTurns:
        """Scores are indices from the block's corner."""
        _, opponents, streak, length = self.slices.shape
        seat = self._problem.part_of(np.asarray(seat))
        return BestTurns(
            self.slices.ravel(),
            ((seat * opponents + d.astype(np.int64)) * streak + e) * length + b,
            self._least[b],
            self._top[b],
            self._farkled[seat, b, d, f, e],
            self._own[seat, b, d, f, e],
        )


class SolvedGame:
    """Any turn of a game."""

    def __init__(self, starts: Starts) -> None:
        rules = starts.problem.rules
        self._rules, self._grid = rules, Grid.of(rules)
        self._extra, scores = Problem(rules).rows_past_goal, range(self._grid.scores)
        self._block = SolvedBlock(starts, scores, scores, self._extra)

    def groups(self, starts: TurnStarts) -> list[tuple[Integers, BestTurns]]:
        """The places and the worths of the ordinary turns, and of the last ones.

        Turns of about one length stand together, since a pass costs as much as its longest.
        """
        rules = self._rules
        order = np.argsort(flow.needed(rules, starts.score, starts.opponent), kind="stable")
        is_last = flow.is_last_turn(rules, starts.opponent[order])
        kinds = ((order[~is_last], self._ordinary), (order[is_last], self._last))
        return [(places, make(starts.where(places))) for places, make in kinds if len(places)]

    def _ordinary(self, starts: TurnStarts) -> BestTurns:
        b, d = ((points - self._grid.floor) // self._grid.step for points in starts[:2])
        return self._block.turns(starts.seat, b, d, starts.farkles, starts.opponent_farkles)

    def _last(self, starts: TurnStarts) -> BestTurns:
        rules, step = self._rules, self._grid.step
        least = flow.least_row(rules, starts.score)
        # A gap that no turn closes is as good as any other such.
        gaps = np.minimum((starts.opponent - starts.score) // step, least + self._extra)
        top = np.maximum(gaps + 1, least) + self._extra * flow.must_roll(rules, rules.dice)
        slices = endings.after_last_turn(rules, np.arange(-gaps.max(), top.max() + 1))
        lost: Floats = np.full(len(gaps), -0.0)
        return BestTurns(slices, gaps.max() - gaps, least, top, lost, -lost)
