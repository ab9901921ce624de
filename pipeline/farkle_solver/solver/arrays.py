"""A store's arrays: their names, dimensions and chunks, and reads that check every chunk."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import BloscCodec, Crc32cCodec

from farkle_solver.errors import DamagedStoreError
from farkle_solver.game.grid import Grid
from farkle_solver.solver.layout import Layout, Position
from farkle_solver.solver.location import Location

START_DIMENSIONS = ("seat", "score", "opponent", "farkles", "opponent_farkles")
WIN_DIMENSIONS = (*START_DIMENSIONS, "turn", "dice")

_WIN_CHUNK_BYTES = 12_000_000
_NO_COORDINATE = -(2**63)


def coordinates(grid: Grid) -> dict[str, NDArray[np.int64]]:
    scores, farkles = np.arange(grid.floor, grid.goal, grid.step), np.arange(grid.farkles)
    turns, dice = np.arange(grid.turns) * grid.step, np.arange(grid.dice) + 1
    axes = (np.arange(grid.seats), scores, scores, farkles, farkles, turns, dice)
    return dict(zip(WIN_DIMENSIONS, axes, strict=True))


def shape(grid: Grid, dimensions: tuple[str, ...]) -> tuple[int, ...]:
    sizes = (
        grid.seats,
        grid.scores,
        grid.scores,
        grid.farkles,
        grid.farkles,
        grid.turns,
        grid.dice,
    )
    return tuple(sizes[WIN_DIMENSIONS.index(name)] for name in dimensions)


def win_layout(grid: Grid) -> Layout:
    """The chunks of `win` keep to one size in bytes, however long the turns are."""
    cell = 8 * math.prod(shape(grid, WIN_DIMENSIONS)) // grid.scores**2
    return Layout(grid, min(max(math.isqrt(_WIN_CHUNK_BYTES // cell), 1), grid.scores))


@dataclass(frozen=True)
class _Array:
    location: Location
    name: str

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_readable"}

    def _create(self, dimensions: tuple[str, ...], **options: Any) -> "zarr.Array[Any]":
        return zarr.create_array(
            f"{self.location}/{self.name}",
            dimension_names=dimensions,
            compressors=[BloscCodec(cname="lz4", shuffle="shuffle"), Crc32cCodec()],
            overwrite=True,
            **options,
        )

    def _open(self, mode: Any) -> "zarr.Array[Any]":
        try:
            return zarr.open_array(f"{self.location}/{self.name}", mode=mode, zarr_format=3)
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            raise self._damaged("zarr.json", "is missing or unreadable") from None

    @cached_property
    def _readable(self) -> "zarr.Array[Any]":
        return self._open("r")

    def _read(self, key: str, selection: Any) -> NDArray[Any]:
        array = self._readable
        try:
            return np.asarray(array[selection])
        except OSError:
            raise
        except Exception:  # each codec has errors of its own for bytes that make no sense
            raise self._damaged(key, "is cut short or fails its checksum") from None

    def _damaged(self, key: str, fault: str) -> DamagedStoreError:
        command = "farkle solve --full" if self.name == "win" else "farkle solve"
        return DamagedStoreError(
            f"{self.name}/{key} in {self.location} {fault}. "
            f"`{command}` on this store repairs the damage."
        )


@dataclass(frozen=True)
class Plane(_Array):
    """A float64 array that is chunked over score and opponent, and whole along the rest."""

    layout: Layout
    dimensions: tuple[str, ...] = START_DIMENSIONS

    def positions(self) -> list[Position]:
        return [(i, j) for i in range(self.layout.count) for j in range(self.layout.count)]

    def key(self, position: Position) -> str:
        """A chunk's file, within the array's folder."""
        return "/".join(map(str, ("c", 0, *position, *[0] * (len(self.dimensions) - 3))))

    def ensure(self) -> bool:
        """Create the array, unless it is there with a sound description. Say if it is new."""
        whole = shape(self.layout.grid, self.dimensions)
        side = min(self.layout.chunk_steps, whole[1])
        chunks = (whole[0], side, side, *whole[3:])
        try:
            array = self._open("r")
            if (array.shape, array.chunks, array.dtype) == (whole, chunks, np.dtype("f8")):
                return False
        except DamagedStoreError:
            pass
        self._create(self.dimensions, shape=whole, chunks=chunks, dtype="f8", fill_value=np.nan)
        vars(self).pop("_readable", None)
        return True

    def read(self, position: Position) -> NDArray[np.float64]:
        key = self.key(position)
        values = self._read(key, self._selection(position))
        lengths = tuple(len(self.layout.span(chunk)) for chunk in position)
        # Zarr reads a missing chunk as the fill value, and no true value is NaN.
        if values.shape[1:3] != lengths or np.isnan(values).any():
            raise self._damaged(key, "is missing")
        return values

    def is_sound(self, position: Position) -> bool:
        try:
            self.read(position)
        except DamagedStoreError:
            return False
        return True

    def write(self, position: Position, values: NDArray[np.float64]) -> None:
        # Told that no chunk is empty, Zarr does not compare every cell with the fill value.
        array = self._open("r+").with_config({"write_empty_chunks": True})
        array[self._selection(position)] = values

    def _selection(self, position: Position) -> tuple[slice, ...]:
        return slice(None), *(slice(s.start, s.stop) for s in map(self.layout.span, position))


@dataclass(frozen=True)
class Coordinate(_Array):
    """The labels of one dimension, in points where they are scores."""

    grid: Grid

    def ensure(self) -> None:
        """Write the labels, unless they are there and right."""
        try:
            self.check()
        except DamagedStoreError:
            labels = coordinates(self.grid)[self.name]
            self._create((self.name,), data=labels, chunks=labels.shape, fill_value=_NO_COORDINATE)

    def check(self) -> None:
        if not np.array_equal(self._read("c/0", ...), coordinates(self.grid)[self.name]):
            raise self._damaged("c/0", "is missing")
