"""Under piggybacking: the offers that a task reads, makes and hands on.

Their chunks are cut along three scores: that of the player who is offered dice, the banker's, and
the banker's before the bank. So each chunk is made by one task, and read by one.
"""

import math
from collections.abc import Mapping

import numpy as np

from farkle_kernels.simd import Floats, Integers
from farkle_kernels.sweeps.offers import Offers
from farkle_kernels.sweeps.order import Order
from farkle_kernels.turns.batch import Lines, Turns
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.grid import Grid
from farkle_solver.game.starts import Starts, handover
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.solver.sweeps.buffers import Buffer, Held, fetch
from farkle_solver.store.chunks import Position

Handed = Mapping[Position, Held]  # chunks [seat, score, opponent, before, farkles, hand]


def load(
    problem: Problem,
    layout: Layout,
    pair: Position,
    parts: list[Part],
    order: Order,
    handed: Handed,
    starts: Starts,
    top: Integers,
) -> Offers:
    """For the turns of the order, which have these starts and last rows."""
    rules, grid, count = problem.rules, layout.grid, len(parts) // len(rotations(pair))
    size, corners = max(len(p.scores) for p in parts), np.array([p.opponents.start for p in parts])
    over, last = handover(rules, starts), (grid.farkles, DiceSet.of(rules, 0).full)
    past, past_origins = problem.offered_past_goal(over.banked, int(top.max()) + 1)
    shape = len(parts), size, max(grid.scores - corners.min(), size), size, *last
    cells = np.zeros(len(past) + math.prod(shape))
    cells[: len(past)], ahead = past, cells[len(past) :].reshape(shape)
    for side, (i, j) in enumerate(rotations(pair)):
        for k in range(i + 1, layout.count):
            chunk, at = fetch(handed[j, k, i])[::-1], (k - i) * layout.chunk_steps
            _, opponents, totals, scores = chunk.shape[:4]
            ahead[side * count : (side + 1) * count, :opponents, at : at + totals, :scores] = chunk
    part, b, d, _, e = order.turns.T
    origins = len(past) + np.ravel_multi_index((part, d, b, b, e, 0), shape)
    limits = over.passing, over.least, top, over.won_from, grid.index(starts.score), 0 * top - 1
    lines = Lines(cells, ahead[0, 0, 0].size, gains=flow.gains(rules))
    ends = np.zeros((4, len(top)))
    turns = Turns._make([lines, origins, past_origins, *limits, *ends])
    made = np.empty((len(parts), size, size, corners.max() + size, *last))
    points = grid.points(corners[::-1, None] + np.arange(size))
    return Offers(ahead, made, corners, flow.may_take(rules, points), turns)


def offer_rows(grid: Grid, starts: Starts) -> Integers:
    """Those in which each may be offered dice: up to a bank from the floor, if one came before."""
    return np.where(starts.farkles[-1] == 0, grid.index(starts.scores[-1]), 0) + 1


def put(layout: Layout, pair: Position, made: Floats, buffer: Buffer) -> Handed:
    held: dict[Position, Held] = {}
    for (i, j), parts in zip(rotations(pair), np.split(made, len(rotations(pair))), strict=True):
        own = parts[:, : len(layout.span(i)), : len(layout.span(j))]
        for k in range(j + 1):
            before = layout.span(k)
            chunk = np.ascontiguousarray(own[:, :, :, before.start : before.stop])
            held[i, j, k] = buffer.put((i, j, k), chunk)
    return held


def still_needed(pair: Position, offers: Handed) -> Handed:
    """By the pairs behind this one in the wavefront."""
    return {
        p: held for p, held in offers.items() for i, j in rotations(pair) if p[0] == j and p[2] < i
    }
