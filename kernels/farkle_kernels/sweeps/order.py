"""The order in which a chunk's turns are swept, cut into batches of independent turns.

A *shell* is all the turns with the same higher score: the leader's. Shells go downward from the
goal. Only the leader's penalty leads to a lower shell, so nearly every input is from this sweep.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.records import record
from farkle_kernels.simd import LANES, Integers


@record
class Order(NamedTuple):
    turns: NDArray[np.int32]  # [turn, 5] part, score, opponent, farkles, opponent_farkles
    batches: Integers  # [batch + 1] where each batch starts among the turns
    stages: Integers  # [stage + 1] where each stage starts among the batches
    slides: Integers  # [batch] see `_slides`


@lru_cache(maxsize=8)
def sweep_order(
    shapes: tuple[tuple[int, int], ...], is_diagonal: bool, farkles: int, band: int, rings: bool
) -> Order:
    """Order the turns of parts with these (score, opponent) lengths, in *stages*.

    No turn needs another of its stage. A bank gains at least `band` steps, so that many shells go
    together. Off the diagonal, the first half of the parts lead. With `rings`, a turn and its
    mirror need each other, and share a stage.
    """
    turns = np.concatenate(
        [
            np.insert(np.indices((*shape, farkles, farkles), np.int32).reshape(4, -1), 0, part, 0)
            for part, shape in enumerate(shapes)
        ],
        axis=1,
    )
    part, score, opponent, own, other = turns
    leads = score >= opponent if is_diagonal else part < len(shapes) // 2
    # Without farkle counts a shell is one chain of rings, so the shells advance side by side.
    height = score + opponent if rings else np.where(leads, score, opponent)
    depth = (height.max() - height) // band
    stage = depth * 4 * farkles
    if not rings:
        # A farkle raises the player's count. Where both scores lie in the band a bank leaves it,
        # so those turns go first. Elsewhere the trailer may bank into the leader's turns.
        is_level = is_diagonal & ((height.max() - np.minimum(score, opponent)) // band == depth)
        apart = 4 * farkles - 1 - 2 * np.where(leads, own, other) - leads
        stage += np.where(is_level, 2 * farkles - 1 - own - other, apart)
    # A batch takes neighbours from one part, which bank at about the same rows. Where it can, it
    # follows a batch that differs only in the player's own score and farkles.
    lane, across = np.where(leads, opponent, score), np.where(leads, score, opponent)
    if rings:
        keys = [-opponent, -score]
    else:
        inner, outer = (
            np.where(leads, *p) for p in ((across, lane // LANES), (lane // LANES, across))
        )
        keys = [-lane, own, -inner, other, -outer]
    order = np.lexsort((*keys, part, stage))
    runs = np.flatnonzero(np.diff((stage * len(shapes) + part)[order], prepend=-1, append=-1))
    firsts = np.concatenate([np.arange(a, b, LANES) for a, b in pairwise(runs)])
    stages = np.flatnonzero(np.diff(stage[order][firsts], prepend=-1, append=-1))
    ordered, batches = np.ascontiguousarray(turns.T[order]), np.append(firsts, len(order))
    return Order(ordered, batches, stages, _slides(ordered, batches, stages))


def _slides(turns: NDArray[np.int32], batches: Integers, stages: Integers) -> Integers:
    """By how much each batch's scores lie below the last one's, if it banks into the same slices.

    It is -1 for a batch that does not, or whose stage is new.
    """
    lanes = turns[np.minimum(batches[:-1, None] + np.arange(LANES), batches[1:, None] - 1)]
    fall = lanes[:-1] - lanes[1:]  # [batch, lane, field]
    steps = fall[:, 0, 1].astype(np.int64)
    alike = (fall[..., [0, 2, 4]] == 0).all(axis=(1, 2)) & (steps == fall[..., 1].T).all(axis=0)
    slides = np.append(-1, np.where(alike & (steps >= 0), steps, -1))
    slides[stages[:-1]] = -1
    return slides
