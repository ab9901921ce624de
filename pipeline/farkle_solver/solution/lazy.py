"""Every state of a solved game as an xarray Dataset, read or computed only when asked for."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import dask.array
import numpy as np
import xarray as xr

from farkle_kernels.lanes import Floats
from farkle_solver.solver.arrays import Plane, coordinates, shape
from farkle_solver.solver.contest import Contest
from farkle_solver.solver.layout import Position
from farkle_solver.solver.location import Location
from farkle_solver.solver.record import Record
from farkle_solver.solver.starts import Starts
from farkle_solver.solver.store import Store
from farkle_solver.solver.turns import block_values


def to_dataset(location: Location, record: Record) -> xr.Dataset:
    store, starts = Store(location, record.layout), Starts(location, record)
    stored = [store.start_win, store.start_lose, *[store.win] * record.full]
    readers = {plane: partial(_stored, starts, plane) for plane in stored}
    readers.setdefault(store.win, partial(_computed, starts, store.win, Contest(record.rules)))
    arrays = {plane.name: (plane.dimensions, _lazy(plane, read)) for plane, read in readers.items()}
    return xr.Dataset(arrays, coordinates(record.layout.grid), record.attributes())


def _stored(starts: Starts, plane: Plane, position: Position) -> Floats:
    starts.check_current()
    return plane.read(position)


def _computed(starts: Starts, plane: Plane, contest: Contest, position: Position) -> Floats:
    scores, opponents = map(plane.layout.span, position)
    return block_values(contest, starts, scores, opponents, plane.layout.grid.turns)


def _lazy(plane: Plane, read: Callable[[Position], Floats]) -> Any:
    cells, side = _Cells(plane, read), plane.layout.chunk_steps
    return dask.array.from_array(
        cells,
        chunks=(-1, side, side, *[-1] * (cells.ndim - 3)),
        name=f"{plane.name}-{uuid.uuid4().hex}",
        fancy=False,
        meta=np.empty((0,) * cells.ndim),
        inline_array=True,
    )


@dataclass(frozen=True)
class _Cells:
    """What Dask slices. It asks for a part of one chunk at a time."""

    plane: Plane
    read: Callable[[Position], Floats]
    dtype = np.dtype(np.float64)

    @property
    def shape(self) -> tuple[int, ...]:
        return shape(self.plane.layout.grid, self.plane.dimensions)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    def __getitem__(self, index: tuple[Any, ...]) -> Floats:
        side, scores = self.plane.layout.chunk_steps, np.arange(self.shape[1])
        wanted = [scores[index[1]], scores[index[2]]]
        i, j = (int(np.min(axis, initial=scores[-1])) // side for axis in wanted)
        chunk = self.read((i, j)).take(wanted[1] - j * side, 2).take(wanted[0] - i * side, 1)
        kept = [slice(None)] * sum(np.ndim(axis) for axis in wanted)
        return np.asarray(chunk[index[0], *kept, *index[3:]])
