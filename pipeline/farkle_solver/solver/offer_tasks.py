"""Under piggybacking: the offers that a task reads, makes and hands on.

Their chunks are cut along three scores: that of the player who is offered dice, the banker's, and
the banker's before the bank. So each chunk is made by one task, and read by one.
"""

from collections.abc import Mapping

import numpy as np

from farkle_kernels.offers.sweeping import Offers
from farkle_kernels.offers.turn import new_tables
from farkle_kernels.order import Order
from farkle_kernels.simd import Floats
from farkle_solver.game import flow
from farkle_solver.solver import endings
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.offer_banks import Lines, Scores, new_banks
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.solver.shelf import Held, Shelf, fetch
from farkle_solver.store.chunks import Position

# The best play stops well short of the bound. A looser cut-off was seen to cost one more sweep.
_SHORT_CUTOFF = 1e-7

Handed = Mapping[Position, Held]  # chunks [seat, score, opponent, before, farkles, hand]


def load(
    problem: Problem,
    layout: Layout,
    pair: Position,
    parts: list[Part],
    order: Order,
    handed: Handed,
    is_short: bool,
) -> Offers:
    """Tables that are short end soon after the goal, and so prove nothing."""
    rules, grid, seats = problem.rules, layout.grid, problem.seats
    size, corners = max(len(p.scores) for p in parts), np.array([p.opponents.start for p in parts])
    far, last = grid.scores - corners.min(), (grid.farkles, grid.dice)
    ahead = np.zeros((len(parts), size, max(far, size), size, *last))
    for side, (i, j) in enumerate(rotations(pair)):
        for k in range(i + 1, layout.count):
            chunk, at = fetch(handed[j, k, i])[::-1], (k - i) * layout.chunk_steps
            _, opponents, totals, scores = chunk.shape[:4]
            ahead[side * seats : (side + 1) * seats, :opponents, at : at + totals, :scores] = chunk
    part, b, d, _, e = order.turns.T.astype(np.int64)
    origins = np.ravel_multi_index((part, d, b, b, e, 0), ahead.shape)
    short, turns = Lines(ahead.ravel(), ahead[0, 0, 0].size, origins), scores_of(parts, order)
    extra = endings.rows_past_goal(rules, _SHORT_CUTOFF) if is_short else problem.rows_past_goal
    banks = new_banks(rules, turns, short, problem.chase, highest_offers(turns), extra)
    points = grid.floor + grid.step * (corners[::-1, None] + np.arange(size))
    made = np.empty((len(parts), size, size, corners.max() + size, *last))
    tables = new_tables(packed_sets(rules), banks)
    return Offers(ahead, made, corners, flow.may_take(rules, points), banks, tables)


def scores_of(parts: list[Part], order: Order) -> Scores:
    part, b, d, f, e = order.turns.T.astype(np.int64)
    seat, score, opponent = np.array([(p.seat, p.scores[0], p.opponents[0]) for p in parts])[part].T
    return Scores(seat, score + b, opponent + d, f, e)


def highest_offers(turns: Scores) -> np.ndarray:
    """In steps: a bank from the floor, unless the opponent has just farkled."""
    return np.where(turns.opponent_farkles == 0, turns.opponent, 0)


def put(problem: Problem, layout: Layout, pair: Position, made: Floats, shelf: Shelf) -> Handed:
    held: dict[Position, Held] = {}
    for side, (i, j) in enumerate(rotations(pair)):
        seats = made[side * problem.seats : (side + 1) * problem.seats]
        own = seats[:, : len(layout.span(i)), : len(layout.span(j))]
        for k in range(j + 1):
            before = layout.span(k)
            chunk = np.ascontiguousarray(own[:, :, :, before.start : before.stop])
            held[i, j, k] = shelf.put_offers((i, j, k), chunk)
    return held


def still_needed(pair: Position, offers: Handed) -> Handed:
    """By the pairs behind this one in the wavefront."""
    return {
        p: held for p, held in offers.items() for i, j in rotations(pair) if p[0] == j and p[2] < i
    }
