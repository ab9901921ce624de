"""Where a task leaves its chunks for later tasks: in its result, or in the store.

With its buffer in the store, a sweep's memory does not grow with the game. Each sweep then writes
an array of its own, so that no task can read what a later sweep has replaced.
"""

import threading
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from cachetools import LRUCache, cached

from farkle_kernels.simd import Floats
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position

CACHE_BYTES = 110_000_000

_cache: LRUCache[object, Floats] = LRUCache(CACHE_BYTES, attrgetter("nbytes"))


@dataclass(frozen=True)
class Stored:
    array: ChunkedArray
    position: Position


# Signed chances [seat, score, opponent, farkles, opponent_farkles], or where they are stored.
Held = Floats | Stored


@dataclass(frozen=True)
class Buffer:
    """That of one sweep. With no array, chunks travel in the tasks' results."""

    sweep: str
    worker_check: WorkerCheck
    array: ChunkedArray | None = None
    offers: ChunkedArray | None = None  # under piggybacking

    def put(self, position: Position, signed: Floats) -> Held:
        """A chunk of turn starts or, where the position has a third score, one of offers."""
        array = self.array if len(position) == 2 else self.offers
        if array is None:
            return signed
        self.worker_check.check()
        array.write(position, signed)
        return Stored(array, position)


def fetch(held: Held) -> Floats:
    return held.array.read(held.position) if isinstance(held, Stored) else held


def slice_part(held: Held) -> Held:
    """Only the starts that a bank leads to, so that no more travels between workers."""
    return held if isinstance(held, Stored) else held[..., :1]


def after_banks(held: Held) -> Floats:
    """The starts [seat, score, farkles, opponent] whose opponent has no farkles."""
    return _stored_after_banks(held) if isinstance(held, Stored) else held[..., 0].swapaxes(2, 3)


def clear_cache() -> None:
    _stored_after_banks.cache_clear()


@cached(_cache, lock=threading.Lock())
def _stored_after_banks(stored: Stored) -> Floats:
    return np.ascontiguousarray(after_banks(fetch(stored)))
