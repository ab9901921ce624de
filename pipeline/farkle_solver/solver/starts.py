"""Reading any block of turn-start chances from a finished store."""

import threading
from collections import OrderedDict
from collections.abc import Callable

import numpy as np

from farkle_kernels.lanes import Floats
from farkle_solver.errors import RunError
from farkle_solver.solver.layout import Position
from farkle_solver.solver.location import Location
from farkle_solver.solver.record import Record
from farkle_solver.solver.store import Store

_CACHE_BYTES = 64_000_000


class Starts:
    """Any block of a store's signed turn-start chances, read through a cache of whole chunks."""

    def __init__(self, location: Location, record: Record) -> None:
        self._store, self._record = Store(location, record.layout), record
        self._chunks: OrderedDict[Position, Floats] = OrderedDict()
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Callable[..., "Starts"], tuple[Location, Record]]:
        return Starts, (self._store.location, self._record)

    def __call__(self, scores: range, opponents: range) -> Floats:
        """[seat, score, opponent, farkles, opponent_farkles], by the indices of the scores."""
        rows = [
            np.concatenate([self._chunk((i, j))[:, a, b] for j, b in self._cuts(opponents)], axis=2)
            for i, a in self._cuts(scores)
        ]
        return rows[0] if len(rows) == 1 else np.concatenate(rows, axis=1)

    def check_current(self) -> None:
        """Refuse to read on from a place that now holds another game or an unfinished one."""
        now = Record.read(self._store.location)
        same = (now.rules.identity, now.layout) == (self._record.rules.identity, self._store.layout)
        if not (same and now.complete):
            raise RunError(f"{self._store.location} changed after it was opened. Open it again.")

    def _cuts(self, span: range) -> list[tuple[int, slice]]:
        size = self._store.layout.chunk_steps
        return [
            (chunk, slice(max(span.start - chunk * size, 0), span.stop - chunk * size))
            for chunk in range(span.start // size, span[-1] // size + 1)
        ]

    def _chunk(self, position: Position) -> Floats:
        with self._lock:
            if position not in self._chunks:
                self.check_current()
                self._chunks[position] = chunk = self._store.read_starts(position)
                while len(self._chunks) > max(1, _CACHE_BYTES // chunk.nbytes):
                    self._chunks.popitem(last=False)
            self._chunks.move_to_end(position)
            return self._chunks[position]
