"""Every state of a solved game as an xarray Dataset, read or computed only when asked for."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask.array
import numpy as np
import xarray as xr

from farkle_kernels.simd import Floats
from farkle_solver.solver.any_store import store_of
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.start_reader import StartReader
from farkle_solver.solver.turns import block_values
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location


def to_dataset(location: Location, metadata: Metadata) -> xr.Dataset:
    store = store_of(location, metadata)
    readers = {array: partial(_stored, metadata, array) for array in store.arrays(metadata.full)}
    has_win = not metadata.rules.dice_sets
    if isinstance(store, GameStore) and has_win:
        starts, problem = StartReader(location, metadata), Problem(metadata.rules)
        readers.setdefault(store.win, partial(_computed, starts, store.win, problem))
    arrays = {array.name: (array.dimensions, _lazy(array, read)) for array, read in readers.items()}
    coordinates = {axis.name: np.array(axis.labels) for axis in store.coordinates(has_win)}
    return xr.Dataset(arrays, coordinates, metadata.attributes())


def _stored(metadata: Metadata, array: ChunkedArray, position: Position) -> Floats:
    metadata.check_current(array.location)
    return array.read(position)


def _computed(
    starts: StartReader, array: ChunkedArray, problem: Problem, position: Position
) -> Floats:
    scores, opponents = array.spans(position)
    return block_values(problem, starts, scores, opponents, array.shape[-2])


def _lazy(array: ChunkedArray, read: Callable[[Position], Floats]) -> Any:
    cells = _Cells(array, read)
    return dask.array.from_array(
        cells,
        chunks=array.chunks,
        name=f"{array.name}-{uuid.uuid4().hex}",
        fancy=False,
        meta=np.empty((0,) * cells.ndim),
        inline_array=True,
    )


@dataclass(frozen=True)
class _Cells:
    """What Dask slices. It asks for a part of one chunk at a time."""

    array: ChunkedArray
    read: Callable[[Position], Floats]
    dtype = np.dtype(np.float64)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.array.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, index: tuple[Any, ...]) -> Floats:
        side, scores = self.array.axis.chunk_steps, np.arange(self.shape[1])
        wanted = [scores[each] for each in index[1 : 1 + self.array.cut]]
        position = tuple(int(np.min(axis, initial=scores[-1])) // side for axis in wanted)
        chunk = self.read(position)
        for axis in reversed(range(len(wanted))):
            chunk = chunk.take(wanted[axis] - position[axis] * side, 1 + axis)
        kept = [slice(None)] * sum(np.ndim(axis) for axis in wanted)
        return np.asarray(chunk[index[0], *kept, *index[1 + len(wanted) :]])
