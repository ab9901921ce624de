"""Reading any block of an array, through a cache of whole chunks."""

import itertools
import threading
from collections.abc import Callable
from operator import attrgetter

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from farkle_solver.store.chunks import Axis, Position

_CACHE_BYTES = 64_000_000


def keeping(
    read: Callable[..., NDArray[np.float64]], most_bytes: int
) -> Callable[..., NDArray[np.float64]]:
    """With its latest results at hand, for any thread."""
    return cached(LRUCache(most_bytes, attrgetter("nbytes")), lock=threading.Lock())(read)


class BlockReader:
    """`read` gives one chunk. The axes that are cut come straight after the first."""

    def __init__(self, axis: Axis, read: Callable[[Position], NDArray[np.float64]]) -> None:
        self._axis, self._chunk = axis, keeping(read, _CACHE_BYTES)

    def __call__(self, *spans: range) -> NDArray[np.float64]:
        """A copy of the cells at these indices."""
        block, steps = None, self._axis.chunk_steps
        for cuts in itertools.product(*map(self._axis.cuts, spans)):
            part = self._chunk(tuple(chunk for chunk, _ in cuts))[:, *(cut for _, cut in cuts)]
            if block is None:
                block = np.empty((len(part), *map(len, spans), *part.shape[1 + len(spans) :]))
            place = [
                slice(chunk * steps + cut.start - span.start, (chunk + 1) * steps - span.start)
                for (chunk, cut), span in zip(cuts, spans, strict=True)
            ]
            block[:, *place] = part
        assert block is not None
        return block
