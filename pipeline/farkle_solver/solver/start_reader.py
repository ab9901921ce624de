"""Reading any block of turn-start chances from a finished store."""

import threading
from collections.abc import Callable
from operator import attrgetter
from typing import Protocol

from cachetools import LRUCache, cached

from farkle_kernels.simd import Floats
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.problem import Problem
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location
from farkle_solver.store.reader import BlockReader

_OFFER_CACHE_BYTES = 100_000_000

ReadChunk = Callable[[Position], Floats]


def with_cache(read: ReadChunk, size: int) -> ReadChunk:
    """`size` is in bytes."""
    cache: LRUCache[object, Floats] = LRUCache(size, attrgetter("nbytes"))
    return cached(cache, lock=threading.Lock())(read)


class Starts(Protocol):
    """The signed chances that solve a problem, in a store or in memory."""

    @property
    def problem(self) -> Problem: ...

    @property
    def layout(self) -> Layout: ...

    @property
    def offer_chunk(self) -> ReadChunk: ...

    def __call__(self, scores: range, opponents: range) -> Floats:
        """[part, score, opponent, farkles, opponent_farkles], by the indices of the scores."""


class StartReader:
    """A store's signed turn-start chances, and any offers. It can be sent to workers."""

    def __init__(self, location: Location, metadata: Metadata) -> None:
        self._store, self.metadata = GameStore.of(location, metadata), metadata
        self.problem, self.layout = Problem(metadata.rules), metadata.layout
        self._blocks = BlockReader(metadata.layout.axis, self._chunk)
        self.offer_chunk = with_cache(self._offer_chunk, _OFFER_CACHE_BYTES)

    def __reduce__(self) -> tuple[Callable[..., "StartReader"], tuple[Location, Metadata]]:
        return StartReader, (self._store.location, self.metadata)

    def __call__(self, scores: range, opponents: range) -> Floats:
        """[seat, score, opponent, farkles, opponent_farkles], by the indices of the scores."""
        return self._blocks(scores, opponents)

    def check_current(self) -> None:
        self.metadata.check_current(self._store.location)

    def _chunk(self, position: Position) -> Floats:
        self.check_current()
        return self._store.read_starts(position)

    def _offer_chunk(self, position: Position) -> Floats:
        self.check_current()
        return self._store.offered.read(position)
