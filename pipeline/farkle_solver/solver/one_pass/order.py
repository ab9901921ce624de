"""The order in which a task's rings are settled."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Integers
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.store.chunks import Position


def ring_order(layout: Layout, seats: int, task: Position) -> tuple[NDArray[np.int32], Integers]:
    """A task's rings in order, and where each stage of independent ones starts among them.

    A ring is given by one of its turn starts, as [seat and scores from the corner, ring].
    """
    return _rings((seats, *map(len, layout.spans(task))), len(rotations(task)))


def turned(starts: NDArray[np.int32], farkles: int, seats: int) -> NDArray[np.int32]:
    """[seat and scores, start] after so many farkles."""
    return np.vstack([(starts[0] + farkles) % seats, np.roll(starts[1:], -farkles, axis=0)])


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
