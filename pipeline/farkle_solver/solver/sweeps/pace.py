"""A game's *pace*: the least that a turn is worth, over a farkle, as a share of the smaller chance.

An error that goes round with the dice shrinks by about that share a turn, or more. Where the pace
is near 0 the players are waiting, and wrong chances meet the equation as well as the right ones.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.signed import SMALLEST
from farkle_kernels.simd import Floats
from farkle_kernels.sweeps.chunk import Chunk
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver.convergence import BRISK
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.solver.solved.game import Solved
from farkle_solver.solver.turns.last_round import handed_on


def least_pace(problem: Problem, chunk: Chunk, parts: Sequence[Part]) -> float:
    """In a pair of chunks that has been swept.

    A lone part is its own mirror: its seats are alike. Players who wait at level scores then have
    even chances, so that waiting hides no error there.
    """
    if chunk.moves_plain:
        paces = _worth(chunk.new, chunk.moved[..., 0]).max(axis=(3, 4))
        places = (_waiting(problem.rules, part.scores, part.opponents) for part in parts)
        return min(float(own[at].min(initial=1.0)) for own, at in zip(paces, places, strict=True))
    if problem.grid.penalty_steps:
        is_lowest = parts[0].scores.start == parts[0].opponents.start == 0
        return _at_floor(chunk.new[:, 0, 0], problem.tol) if is_lowest else 1.0
    paces = _paces(chunk.new)
    if len(parts) == 1:
        np.fill_diagonal(paces[0], np.maximum(paces[0].diagonal(), BRISK))
    return float(paces.min())


def stored_pace(solved: Solved) -> float:
    """That of a solved game whose seats differ."""
    if solved.grid.penalty_steps:
        return _at_floor(solved.signed(range(1), range(1))[:, 0, 0], DEFAULT_TOL)
    return float(_paces(solved.signed(*[range(solved.grid.scores)] * 2)).min())


def _waiting(rules: Rules, *spans: range) -> tuple[NDArray[np.intp], ...]:
    """The places in a block with only scores that plain farkles come back to."""
    return np.ix_(*(_is_returned_to(rules)[span] for span in spans))


@lru_cache(maxsize=16)
def _is_returned_to(rules: Rules) -> NDArray[np.bool_]:
    grid = Grid.of(rules)
    after = grid.points(scores := np.arange(grid.scores))
    for farkles in range(grid.farkles):
        after, _ = flow.after_farkle(rules, after, 0 * after + farkles)
    after = grid.index(after)
    for _ in range(grid.scores.bit_length()):
        after = after[after]
    return np.isin(scores, after)


def _paces(signed: Floats) -> Floats:
    """[part, score, opponent] with no penalty."""
    starts = signed[..., 0, 0]
    return _worth(starts, starts[::-1].swapaxes(1, 2))


def _at_floor(starts: Floats, tol: float) -> float:
    """Players who wait under a penalty sink to the floor, and go through every count there.

    The counts tell them apart, so where there are several, the chances must be seen to be even.
    """
    pace = float(_worth(starts, np.roll(starts[::-1].swapaxes(1, 2), -1, 1)).max())
    is_even = len(starts) == 1 and (starts.size == 1 or 0.5 - np.abs(starts).min() < tol / 8)
    return max(pace, BRISK) if is_even else pace


def _worth(starts: Floats, after_farkle: Floats) -> Floats:
    """From the signed chances of a player and then of the opponent. A sure result counts as 1."""
    size = np.maximum(np.abs(starts), np.abs(after_farkle))
    gain = (np.signbit(starts) * 1.0 - ~np.signbit(after_farkle)) + (starts + after_farkle)
    return np.where(size > SMALLEST, np.abs(gain) / np.maximum(size, SMALLEST), 1.0)


def table_pace(floor: Floats, tol: float) -> float:
    """`_at_floor`, from a larger table's chances [seat, each count of farkles..., player] there."""
    farkled = np.roll(np.moveaxis(np.roll(floor, -1, 0), -2, 1), -1, 1)
    pace = float(_worth(-handed_on(np.roll(floor, -1, -1)), handed_on(farkled)).max())
    is_even = len(floor) == 1 and np.ptp(floor, axis=-1).min() < tol / 4
    return max(pace, BRISK) if is_even else pace


def ring_pace(rules: Rules, spans: Sequence[range], rotated: Sequence[Floats]) -> float:
    """With no penalty, from the chances of a chunk's rotations. The first has these spans.

    Players who all wait leave everyone's chance the same all round a ring.
    """
    players, ring = len(spans), list[Floats]()
    for farkles in reversed(range(players)):
        turned = (np.roll(np.moveaxis(each, players, 1), (-1, 1), (0, -1)) for each in ring)
        ring = [rotated[farkles % len(rotated)], *turned]
    chances = np.moveaxis(np.array(ring), (0, 1), (-2, -3))[_waiting(rules, *spans)]
    size = chances.max(axis=-2)
    paces = np.where(size > SMALLEST, np.ptp(chances, axis=-2) / np.maximum(size, SMALLEST), 1.0)
    return float(paces.max(axis=-1).min(initial=1.0))
