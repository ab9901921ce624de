"""Solving the rings of one chunk and its rotations, from the chunks between them and the goal."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from farkle_kernels.rings.settling import Rings, settle
from farkle_kernels.simd import Floats
from farkle_solver.game.rules import Rules
from farkle_solver.solver.endings import least_rows
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.rings.lines import fill_past_goal, line_end, top_rows
from farkle_solver.solver.rings.order import ring_order, turned
from farkle_solver.store.chunks import Position


class Solved(NamedTuple):
    chances: Floats  # [seat, each score..., player]
    regrets: Floats  # [seat, each score...]


def solve_rotations(
    rules: Rules, layout: Layout, position: Position, read: Callable[[Position], Floats]
) -> dict[Position, Solved]:
    """`read` gives the chances of a chunk that is solved already."""
    sides, (players, seats) = rotations(position), (layout.grid.players, layout.grid.seats)
    spans = [layout.spans(side) for side in sides]
    shapes = [(seats, *map(len, each[:-1]), line_end(rules) - each[-1].start) for each in spans]
    firsts = np.cumsum([0, *map(math.prod, shapes)])
    cells = np.empty((firsts[-1], players))
    lines = [
        cells[a:b].reshape(*s, -1) for a, b, s in zip(firsts, firsts[1:], shapes, strict=False)
    ]
    for side, line in zip(sides, lines, strict=True):
        _fill(rules, layout, side, read, line)

    rings, stages = ring_order(layout, seats, position)
    starts = [turned(rings, farkles, seats) for farkles in range(players)]
    cell_of = [
        firsts[j % len(sides)] + np.ravel_multi_index(start, shapes[j % len(sides)])
        for j, start in enumerate(starts)
    ]
    scores = np.ascontiguousarray(rings[1:].T + np.array([span.start for span in spans[0]]))
    origins = np.column_stack([*cell_of[1:], cell_of[0]])
    limits = least_rows(rules, scores), top_rows(rules, scores)
    gains = settle(packed_sets(rules), Rings(cells, origins, *limits, stages))

    chances = [line[..., : len(each[-1]), :] for line, each in zip(lines, spans, strict=True)]
    solved = [Solved(each.copy(), np.zeros(each.shape[:-1])) for each in chances]
    unstable = np.flatnonzero(gains.any(axis=1))
    for j, start in enumerate(starts):
        solved[j % len(sides)].regrets[*start[:, unstable]] = gains[unstable, j]
    return dict(zip(sides, solved, strict=True))


def _fill(
    rules: Rules,
    layout: Layout,
    position: Position,
    read: Callable[[Position], Floats],
    line: Floats,
) -> None:
    """All of a line but its first chunk."""
    *others, own = layout.spans(position)
    for chunk in range(position[-1] + 1, layout.axis.count):
        span = layout.axis.span(chunk)
        line[..., span.start - own.start : span.stop - own.start, :] = read((*position[:-1], chunk))
    for seat in range(len(line)):
        past_goal = line[(seat + 1) % len(line), ..., layout.grid.scores - own.start :, :]
        fill_past_goal(rules, seat, others, past_goal)
