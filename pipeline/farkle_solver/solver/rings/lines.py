"""The lines of cells that turns read: where each bank leads, from a score to past the goal."""

from collections.abc import Sequence

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver.endings import goal_rows, rows_past_goal
from farkle_solver.solver.rings.last_round import last_round


def top_rows(rules: Rules, scores: Integers) -> Integers:
    """The last row of a turn from each score, in steps."""
    return goal_rows(rules, scores) + rows_past_goal(rules)


def line_end(rules: Rules) -> int:
    """One more than the highest score that a turn is followed to."""
    scores = np.array([0, Grid.of(rules).scores - 1])
    return int((scores + top_rows(rules, scores)).max()) + 1


def fill_past_goal(rules: Rules, seat: int, others: Sequence[range], cells: Floats) -> None:
    """Fill cells[each other's score..., score from the goal up, player] for a banker's seat."""
    goal, chasers = Grid.of(rules).scores, flow.chasers(rules, seat)
    ending = last_round(rules, others[:chasers], range(goal, goal + cells.shape[-2]))
    ending = np.expand_dims(ending, tuple(range(chasers, len(others))))
    cells[..., :chasers], cells[..., chasers:-1] = ending[..., :-1], 0.0
    cells[..., -1] = ending[..., -1]
