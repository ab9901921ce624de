"""A finished store's cells as every player's chances, whichever arrays hold them."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from farkle_kernels.reference import Floats, Integers
from farkle_solver.errors import DamagedStoreError, InputError, RunError
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.store.reader import BlockReader

# The arrays that hold a turn start's chances, each with how far their sum may be from 1.
_SUM_ROUNDING = {"start_win": 1e-15, "start_lose": 1e-15, "start_chance": 1e-12}


class Stored:
    """Cells are given by their indices, as arrays that broadcast. Players go from the mover."""

    def __init__(self, store: GameStore, metadata: Metadata) -> None:
        self._store, self._metadata, self._axis = store, metadata, store.layout.axis
        self._arrays = [array for array in store.arrays() if array.name in _SUM_ROUNDING]
        self.block = BlockReader(self._axis, self._start_chunk)
        self._offers = BlockReader(self._axis, self._offer_chunk)
        self._lines = lru_cache(maxsize=2)(self.block.__call__)

    def starts(self, seat: int, scores: Sequence[Integers], farkles: Sequence[Integers]) -> Floats:
        """[..., player]. It keeps whole lines of chunks along the last player's score."""
        spans = [self._whole_chunks(axis) for axis in scores[:-1]]
        places = (axis - span.start for axis, span in zip(scores[:-1], spans, strict=True))
        lines = self._lines(*spans, range(self._axis.length))
        return np.asarray(lines[seat, *places, scores[-1], *farkles])

    def offers(self, seat: int, scores: Sequence[Integers], farkles: Sequence[Integers]) -> Floats:
        """[..., hand - 1, player]. The last two scores are the banker's, now and before."""
        spans = [range(axis.min(), axis.max() + 1) for axis in scores]
        places = (axis - span.start for axis, span in zip(scores, spans, strict=True))
        cells = np.asarray(self._offers(*spans)[seat, *places, *farkles])
        if cells.shape[-1] > 1:
            return cells
        return np.concatenate([cells + np.signbit(cells), ~np.signbit(cells) - cells], axis=-1)

    def read(self, array: ChunkedArray, position: Position) -> Floats | None:
        """A chunk as it is stored, or None if it is damaged."""
        try:
            return array.read(position)
        except DamagedStoreError:
            self._check_same_store()
            return None

    def are_chances(self, position: Position, chunks: dict[str, Floats]) -> bool:
        """Whether no value of these chunks but a bias is below 0, and each start's sum to 1."""
        sums = self._joined(position, [chunks[array.name] for array in self._arrays]).sum(axis=-1)
        is_whole = np.abs(sums - 1) <= _SUM_ROUNDING[self._arrays[0].name]
        least = min(chunk.min() for name, chunk in chunks.items() if name != "start_bias")
        return bool(is_whole.all() and least >= 0)

    def _whole_chunks(self, indices: Integers) -> range:
        first, last = (
            int(each) // self._axis.chunk_steps for each in (indices.min(), indices.max())
        )
        return range(self._axis.span(first).start, self._axis.span(last).stop)

    def _start_chunk(self, position: Position) -> Floats:
        self._check_same_store()
        return self._joined(position, [array.read(position) for array in self._arrays])

    def _joined(self, position: Position, chunks: list[Floats]) -> Floats:
        """[seat, *scores, *farkles, player]."""
        grid, sides = self._store.layout.grid, map(len, self._store.layout.spans(position))
        shape = grid.seats, *sides, *[grid.farkles] * grid.players, -1
        return np.concatenate([chunk.reshape(shape) for chunk in chunks], axis=-1)

    def _offer_chunk(self, position: Position) -> Floats:
        """A block can reach into the chunks where a bank would lower a score. None is stored."""
        self._check_same_store()
        array, grid, (*_, now, before) = self._store.offered, self._store.layout.grid, position
        chunk = array.read(position) if before <= now else np.zeros(array.shape_at(position))
        counts = [grid.farkles] * (grid.players - 1)
        columns = 1 if grid.players == 2 else grid.players
        return chunk.reshape(*chunk.shape[: 1 + array.cut], *counts, -1, columns)

    def _check_same_store(self) -> None:
        """A chunk also seems to be missing to a worker that sees no store, or during a solve."""
        try:
            self._metadata.check_current(self._store.location)
        except InputError:
            raise RunError(
                f"A worker cannot see {self._store.location}. Put the store on a disk that the "
                "workers share, or verify it without the cluster."
            ) from None
