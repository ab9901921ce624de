"""Solving the rings of one chunk and its rotations, from the chunks between them and the goal."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from farkle_kernels.settling import Given, Rings, settle
from farkle_kernels.simd import Floats
from farkle_solver.game import flow
from farkle_solver.game.dice import distinct_dice
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Starts
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.one_pass.order import ring_order, turned
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.turns.endings import goal_rows, least_rows, rows_past_goal
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.store.chunks import Position


class Settled(NamedTuple):
    chances: Floats  # [seat, each score..., player]
    regrets: Floats  # [seat, each score...]


def solve_rotations(
    problem: Problem, layout: Layout, position: Position, read: Callable[[Position], Floats]
) -> dict[Position, Settled]:
    """`read` gives the chances of a chunk that is solved already."""
    rules, sides, grid = problem.rules, rotations(position), layout.grid
    players, seats = grid.players, problem.seats
    spans = [layout.spans(side) for side in sides]
    shapes = [(seats, *map(len, each[:-1]), _line_end(rules) - each[-1].start) for each in spans]
    firsts = np.cumsum([0, *map(math.prod, shapes)])
    cells = np.empty((firsts[-1], players))
    lines = [
        cells[a:b].reshape(*s, -1) for a, b, s in zip(firsts, firsts[1:], shapes, strict=False)
    ]
    for side, line in zip(sides, lines, strict=True):
        _fill(problem, layout, side, read, line)

    rings, stages = ring_order(layout, seats, position)
    starts = [turned(rings, farkles, seats) for farkles in range(players)]
    cell_of = [
        firsts[j % len(sides)] + np.ravel_multi_index(start, shapes[j % len(sides)])
        for j, start in enumerate(starts)
    ]
    scores = np.ascontiguousarray(rings[1:].T + np.array([span.start for span in spans[0]]))
    origins = np.column_stack([*cell_of[1:], cell_of[0]])
    goal, least = goal_rows(rules, scores), least_rows(rules, scores)
    top = goal + rows_past_goal(rules)
    own = np.column_stack([each[0] for each in starts]).astype(np.int64)
    sets = tuple(
        packed_sets(rules, seat) for seat in range(len(problem.ways or distinct_dice(rules)))
    )
    given = None
    if problem.ways:
        around = [np.roll(scores, -later, axis=1) for later in range(players)]
        plays, places = problem.plays(Starts.at(grid, own, around, [0] * players), top.ravel())
        given = Given(plays, places.reshape(top.shape))
    gains = settle(sets, Rings(cells, origins, goal, least, top, own % len(sets), stages), given)

    chances = [line[..., : len(each[-1]), :] for line, each in zip(lines, spans, strict=True)]
    solved = [Settled(each.copy(), np.zeros(each.shape[:-1])) for each in chances]
    unstable = np.flatnonzero(gains.any(axis=1))
    for j, start in enumerate(starts):
        solved[j % len(sides)].regrets[*start[:, unstable]] = gains[unstable, j]
    return dict(zip(sides, solved, strict=True))


def _fill(
    problem: Problem,
    layout: Layout,
    position: Position,
    read: Callable[[Position], Floats],
    line: Floats,
) -> None:
    """All of a line but its first chunk: where banks lead, up to the goal and past it."""
    *others, own = layout.spans(position)
    for chunk in range(position[-1] + 1, layout.axis.count):
        span = layout.axis.span(chunk)
        line[..., span.start - own.start : span.stop - own.start, :] = read((*position[:-1], chunk))
    for seat in range(len(line)):
        past_goal = line[(seat + 1) % len(line), ..., layout.grid.scores - own.start :, :]
        chasers = flow.chasers(problem.rules, seat)
        tops = range(layout.grid.scores, layout.grid.scores + past_goal.shape[-2])
        ending = problem.last_round.chances(seat + 1, others[:chasers], tops)
        ending = np.expand_dims(ending, tuple(range(chasers, len(others))))
        past_goal[..., :chasers], past_goal[..., chasers:-1] = ending[..., :-1], 0.0
        past_goal[..., -1] = ending[..., -1]


def _line_end(rules: Rules) -> int:
    """One more than the highest score that a turn is followed to."""
    scores = np.array([0, Grid.of(rules).scores - 1])
    return int((scores + goal_rows(rules, scores)).max()) + rows_past_goal(rules) + 1
