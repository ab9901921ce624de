"""The order in which a task's turns are settled, in *stages* of independent ones.

A turn start is given as a column [side, seat, each score..., each count of farkles...]. Its side is
the one of the task's rotations that it lies in, and its scores count from that chunk's corner.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Integers
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.store.chunks import Position


class Order(NamedTuple):
    firsts: NDArray[np.int16]  # [field, ring] the turn start that each ring is given by
    size: int  # of a ring. Under a penalty it is 1
    stages: Integers  # [stage + 1] where each starts among the rings


def order_of(layout: Layout, seats: int, task: Position) -> Order:
    grid, sides = layout.grid, tuple(map(len, layout.spans(task)))
    if not grid.may_fall:
        return _rings((seats, *sides), len(rotations(task)))
    leading = tuple(chunk == max(task) for chunk in task)
    return _shells(seats, sides, leading, len(rotations(task)), grid.farkles)


def turned(starts: NDArray[np.integer], farkles: int, seats: int) -> NDArray[np.integer]:
    """[seat and scores, start] after so many farkles, in a game with no penalty."""
    return np.vstack([(starts[0] + farkles) % seats, np.roll(starts[1:], -farkles, axis=0)])


@lru_cache(maxsize=8)
def _rings(shape: tuple[int, ...], period: int) -> Order:
    """Banking raises the sum of the scores, so rings of one sum are independent."""
    starts, players = np.indices(shape, np.int16).reshape(len(shape), -1), len(shape) - 1
    for farkles in range(period, players, period):  # these lead back into the same chunk
        places, again = (
            np.ravel_multi_index(tuple(each), shape)
            for each in (starts, turned(starts, farkles, shape[0]))
        )
        starts = starts[:, places <= again]
    scores = starts[1:]
    # Neighbours share a batch, since their turns are as long and bank at about the same rows.
    order = np.lexsort((*scores[1:] // 2, *scores[1:] // 4, starts[0], -scores.sum(axis=0)))
    firsts = np.pad(starts[:, order], [(1, players), (0, 0)])
    return Order(firsts, players, _edges(scores.sum(axis=0)[order]))


@lru_cache(maxsize=4)
def _shells(
    seats: int, sides: tuple[int, ...], leading: tuple[bool, ...], period: int, counts: int
) -> Order:
    """By the top score, from the goal down. Only the chunks that are `leading` can hold it.

    A leader who banks leaves the shell, and one who farkles counts one more. So within a shell go
    first the turns with more leaders, then those with more farkles among them, and then those that
    are nearer a leader's turn. Only a leader's penalty leads to a later stage.
    """
    players, pieces, keys, width = len(sides), [], [], max(sides) * counts
    for side in range(period):
        shape = 1, seats, *np.roll(sides, -side), *[counts] * players
        turns = np.indices(shape, np.int16).reshape(len(shape), -1)
        turns[0], (scores, farkles) = side, np.split(turns[2:], 2)
        heights = np.where(np.roll(leading, -side)[:, None], scores, -1)
        leads = heights == (top := heights.max(axis=0))
        stage = (top.astype(np.int64) * players + leads.sum(axis=0)) * players * counts
        stage = (stage + (farkles * leads).sum(axis=0)) * players - leads.argmax(axis=0)
        # Turns with the same score and count share a batch, since they bank at about the same rows.
        keys.append(scores[0].astype(np.int64) * counts + farkles[0] - stage * width)
        pieces.append(turns)
    order = np.argsort(key := np.concatenate(keys), kind="stable")
    return Order(np.hstack(pieces)[:, order], 1, _edges(key[order] // width))


def _edges(stages: Integers) -> Integers:
    return np.concatenate([[0], 1 + np.flatnonzero(np.diff(stages)), [len(stages)]])
