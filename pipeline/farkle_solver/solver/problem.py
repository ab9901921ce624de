"""What the sweeps solve. Bounds and matches are problems too, and change a few of its parts."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from farkle_kernels.order import Order
from farkle_kernels.signed import from_chances
from farkle_kernels.simd import Floats
from farkle_kernels.sweep import Chunk, sweep_chunk
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import score_sets
from farkle_solver.solver import endings
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.packing import packed_sets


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
    tol: float = DEFAULT_TOL

    # Whether a sweep may anticipate the change in what it takes from the last one.
    may_predict: ClassVar[bool] = True

    @property
    def seats(self) -> int:
        """2 where the seats have different chances, else 1."""
        return Grid.of(self.rules).seats

    @property
    def more_points_never_hurt(self) -> bool:
        """If so, early sweeps prune although their rough values suggest otherwise."""
        return self.rules.end.rule == "first"

    @property
    def rows_past_goal(self) -> int:
        return endings.rows_past_goal(self.rules, min(self.tol, DEFAULT_TOL) / 100)

    def first_guess(self, part: Part) -> Floats:
        """Signed chances [score, opponent] to start from, at any farkle counts."""
        grid, sets = Grid.of(self.rules), score_sets(self.rules, self.rules.dice)
        # A race's log-odds go with the square roots of the rolls that each side still needs.
        roll = sum(float(s.chance) * min(max(s.options)[0], 100 * grid.step) for s in sets)
        own, other = (
            np.sqrt(endings.goal_rows(self.rules, np.array(span)) * grid.step / roll + 0.4)
            for span in (part.scores, part.opponents)
        )
        odds = np.exp(np.clip(3.0 * (other - own[:, None]) + 0.1, -600, 600))
        return from_chances(odds / (1 + odds), 1 / (1 + odds))

    def loses_below_floor(self, seat: int) -> bool:
        """Whether a penalty that would take this seat below the floor loses it the game."""
        return False

    def after_goal(self, part: Part, length: int) -> Floats:
        """The opponent's signed chance [opponent, opponent_farkles, score from the goal up]."""
        totals = Grid.of(self.rules).scores + np.arange(length)
        return endings.after_goal(self.rules, part.seat, np.array(part.opponents), totals)[:, None]

    def sweep(self, parts: list[Part], chunk: Chunk, order: Order) -> float:
        """Fill `chunk.new`, and return the largest relative change."""
        return sweep_chunk(packed_sets(self.rules), chunk, order)
