"""How the scores of all the players are cut into chunks, and which chunks one task solves.

A farkle rotates the scores, so a chunk is solved together with its rotations. They are named by
the least of their positions.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Integers
from farkle_solver.game.grid import Grid
from farkle_solver.store.chunks import Axis, Position


def rotations(position: Position) -> list[Position]:
    """The distinct ones, in the order in which farkles lead through them."""
    return list(dict.fromkeys(position[j:] + position[:j] for j in range(len(position))))


@dataclass(frozen=True)
class RingLayout:
    grid: Grid
    chunk_steps: int

    @property
    def axis(self) -> Axis:
        return Axis(self.grid.scores, self.chunk_steps)

    @property
    def chunks(self) -> int:
        return int(self.axis.count**self.grid.players)

    def spans(self, position: Position) -> list[range]:
        return [self.axis.span(chunk) for chunk in position]

    def tasks(self) -> Iterator[Position]:
        """Nearest the goal first, so that each comes long after those that it reads."""
        last, players = self.axis.count - 1, self.grid.players
        for total in range(last * players, -1, -1):
            yield from (p for p in _adding_up(total, players, last) if p == min(rotations(p)))

    def toward_goal(self, position: Position) -> set[Position]:
        """The tasks to wait for. All others that this one reads come before them."""
        steps = ((*position[:j], chunk + 1, *position[j + 1 :]) for j, chunk in enumerate(position))
        return {min(rotations(step)) for step in steps if max(step) < self.axis.count}

    def rings(self, position: Position) -> tuple[NDArray[np.int32], Integers]:
        """A task's rings in order, and where each stage of independent ones starts among them.

        A ring is given by one of its turn starts, as [seat and scores from the corner, ring].
        """
        shape = (self.grid.seats, *map(len, self.spans(position)))
        return _rings(shape, len(rotations(position)))


def turned(starts: NDArray[np.int32], farkles: int, seats: int) -> NDArray[np.int32]:
    """[seat and scores, start] after so many farkles."""
    return np.vstack([(starts[0] + farkles) % seats, np.roll(starts[1:], -farkles, axis=0)])


def _adding_up(total: int, length: int, most: int) -> Iterator[Position]:
    if length == 1:
        return iter([(total,)])
    firsts = range(max(total - most * (length - 1), 0), min(total, most) + 1)
    return itertools.chain.from_iterable(
        [(first, *rest) for rest in _adding_up(total - first, length - 1, most)] for first in firsts
    )


@lru_cache(maxsize=8)
def _rings(shape: tuple[int, ...], period: int) -> tuple[NDArray[np.int32], Integers]:
    """Banking raises the sum of the scores, so rings of one sum are independent."""
    starts = np.indices(shape, np.int32).reshape(len(shape), -1)
    for farkles in range(period, len(shape) - 1, period):  # these lead back into the same chunk
        again = turned(starts, farkles, shape[0])
        starts = starts[
            :, np.ravel_multi_index(starts, shape) <= np.ravel_multi_index(again, shape)
        ]
    scores = starts[1:]
    # Neighbours share a batch, since their turns are as long and bank at about the same rows.
    order = np.lexsort((*scores[1:] // 2, *scores[1:] // 4, starts[0], -scores.sum(axis=0)))
    sums = scores.sum(axis=0)[order]
    return starts[:, order], np.flatnonzero(np.diff(sums, prepend=-1, append=-1))
