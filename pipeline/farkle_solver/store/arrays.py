"""Zarr arrays that are read and written a chunk at a time. Every read is checked."""

import contextlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec

from farkle_solver.errors import DamagedStoreError
from farkle_solver.store.chunks import Axis, Position
from farkle_solver.store.location import Location, is_access_error

_NO_COORDINATE = -(2**63)


@dataclass(frozen=True)
class _Form:
    """What an array's metadata must say. It has no checksum, and it decides what bytes mean."""

    dimension_names: tuple[str, ...]
    shape: tuple[int, ...]
    chunks: tuple[int, ...]
    dtype: str
    fill_value: float

    def describes(self, array: "zarr.Array[Any]") -> bool:
        names = getattr(array.metadata, "dimension_names", None)
        found = (names, array.shape, array.chunks, array.dtype.name)
        return (
            found == (self.dimension_names, self.shape, self.chunks, self.dtype)
            and np.array_equal(array.fill_value, self.fill_value, equal_nan=True)
            and array.serializer == BytesCodec(endian="little")
            and [type(codec) for codec in array.compressors] == [BloscCodec, Crc32cCodec]
        )


@dataclass(frozen=True)
class _Array:
    location: Location
    name: str
    repair_options: tuple[str, ...] = field(default=(), kw_only=True)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key != "_opened"}

    @property
    def _form(self) -> _Form:
        raise NotImplementedError

    def _create(self) -> None:
        vars(self).pop("_opened", None)
        with self.location.explained("write"):
            zarr.create_array(
                self.location.for_zarr(self.name),
                **vars(self._form),
                serializer=BytesCodec(endian="little"),
                compressors=[BloscCodec(cname="lz4", shuffle="shuffle"), Crc32cCodec()],
                overwrite=True,
            )

    def _open(self, mode: Any) -> "zarr.Array[Any]":
        with self._checked("zarr.json", "is missing or unreadable"):
            array = zarr.open_array(self.location.for_zarr(self.name), mode=mode, zarr_format=3)
        if not self._form.describes(array):
            raise self._damaged("zarr.json", "does not describe this array")
        return array

    def _readable(self) -> "zarr.Array[Any]":
        """Opened once in each process: a connection to S3 does not survive a fork."""
        opened: dict[int, zarr.Array[Any]] = vars(self).setdefault("_opened", {})
        if os.getpid() not in opened:
            opened[os.getpid()] = self._open("r")
        return opened[os.getpid()]

    def _read(self, key: str, selection: Any) -> NDArray[Any]:
        array = self._readable()
        with self._checked(key, "is cut short or fails its checksum"):
            return np.asarray(array[selection])

    def _write(self, selection: Any, values: NDArray[Any]) -> None:
        # Told that no chunk is empty, Zarr does not compare every cell with the fill value.
        array = self._open("r+").with_config({"write_empty_chunks": True})
        with self.location.explained("write"):
            array[selection] = values

    @contextlib.contextmanager
    def _checked(self, key: str, fault: str) -> Iterator[None]:
        """Each codec has errors of its own for bytes that make no sense."""
        with self.location.explained():
            try:
                yield
            except FileNotFoundError:
                raise self._damaged(key, fault) from None
            except Exception as error:
                if is_access_error(error) or isinstance(error, MemoryError):
                    raise
                raise self._damaged(key, fault) from None

    def _damaged(self, key: str, fault: str) -> DamagedStoreError:
        command = self.location.command(*self.repair_options)
        return DamagedStoreError(
            f"{self.name}/{key} in {self.location} {fault}. {command} repairs the damage."
        )


@dataclass(frozen=True)
class ChunkedArray(_Array):
    """A float64 array. Its first dimension is whole, the next few are cut, and the rest whole."""

    dimensions: tuple[str, ...]
    shape: tuple[int, ...]
    axis: Axis  # of each dimension that is cut
    cut: int  # how many those are

    def positions(self) -> list[Position]:
        return list(itertools.product(range(self.axis.count), repeat=self.cut))

    def spans(self, position: Position) -> list[range]:
        return [self.axis.span(chunk) for chunk in position]

    def key(self, position: Position) -> str:
        """A chunk's file, within the array's folder."""
        return "/".join(map(str, ("c", 0, *position, *[0] * (len(self.shape) - 1 - self.cut))))

    @property
    def chunks(self) -> tuple[int, ...]:
        side = min(self.axis.chunk_steps, self.axis.length)
        return self.shape[0], *[side] * self.cut, *self.shape[1 + self.cut :]

    @property
    def _form(self) -> _Form:
        return _Form(self.dimensions, self.shape, self.chunks, "float64", np.nan)

    def ensure(self) -> bool:
        """Create the array, unless it is there with a sound description. Say if it is new."""
        if is_new := not self.is_described():
            self._create()
        return is_new

    def is_described(self) -> bool:
        try:
            self._open("r")
        except DamagedStoreError:
            return False
        return True

    def read(self, position: Position) -> NDArray[np.float64]:
        key = self.key(position)
        values = self._read(key, self._selection(position))
        # Zarr reads a missing chunk as the fill value, and no true value is NaN.
        if np.isnan(values).any():
            raise self._damaged(key, "is missing")
        return values

    def is_sound(self, position: Position) -> bool:
        try:
            self.read(position)
        except DamagedStoreError:
            return False
        return True

    def write(self, position: Position, values: NDArray[np.float64]) -> None:
        self._write(self._selection(position), values)

    def _selection(self, position: Position) -> tuple[slice, ...]:
        return slice(None), *(slice(s.start, s.stop) for s in self.spans(position))


@dataclass(frozen=True)
class Coordinate(_Array):
    """The labels of one dimension."""

    labels: range

    @property
    def _form(self) -> _Form:
        whole = (len(self.labels),)
        return _Form((self.name,), whole, whole, "int64", _NO_COORDINATE)

    def ensure(self) -> None:
        """Write the labels, unless they are there and right."""
        try:
            self.check()
        except DamagedStoreError:
            self._create()
            self._write(..., np.array(self.labels))

    def check(self) -> None:
        if not np.array_equal(self._read("c/0", ...), np.array(self.labels)):
            raise self._damaged("c/0", "is missing")
