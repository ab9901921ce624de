"""The order in which a chunk's turns are swept, cut into batches of independent turns."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import LANES, Integers


class Order(NamedTuple):
    turns: NDArray[np.int32]  # [turn, 5] part, score, opponent, farkles, opponent_farkles
    batches: Integers  # [batch + 1] where each batch starts among the turns
    stages: Integers  # [stage + 1] where each stage starts among the batches


@lru_cache(maxsize=8)
def sweep_order(shapes: tuple[tuple[int, int], ...], farkles: int, band: int) -> Order:
    """Order the turns of parts with these (score, opponent) lengths.

    Banking raises `score + opponent` by at least `band`, and a farkle without a penalty raises
    `farkles + opponent_farkles`. So bands of that many diagonals go downward, and within each the
    farkle counts do. The turns of one such stage are independent, mirrored pairs aside. A batch
    takes neighbours from one part, whose turns are about as long and bank at about the same rows.
    """
    turns = np.concatenate(
        [
            np.insert(np.indices((*shape, farkles, farkles), np.int32).reshape(4, -1), 0, part, 0)
            for part, shape in enumerate(shapes)
        ],
        axis=1,
    )
    part, score, opponent, own, other = turns
    diagonal = score + opponent
    stage = (diagonal.max() - diagonal) // band * 2 * farkles + 2 * farkles - own - other
    order = np.lexsort((-opponent, -score, part, stage))
    runs = np.flatnonzero(np.diff((stage * len(shapes) + part)[order], prepend=-1, append=-1))
    batches = np.concatenate([np.arange(a, b, LANES) for a, b in pairwise(runs)])
    stages = np.flatnonzero(np.diff(stage[order][batches], prepend=-1, append=-1))
    return Order(np.ascontiguousarray(turns.T[order]), np.append(batches, len(order)), stages)
