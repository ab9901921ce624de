"""Zarr arrays that are read and written a chunk at a time. Every read is checked.

Zarr writes an array's description. A whole chunk goes straight through its two codecs, which gives
the same bytes as Zarr's indexing, several times sooner and in the caller's own thread. So each file
is one request, wherever the store lies, and a question does not wait for Zarr to load.
"""

import contextlib
import io
import itertools
import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numcodecs import CRC32C, Blosc  # type: ignore[import-untyped]
from numpy.typing import NDArray

from farkle_solver.errors import DamagedStoreError
from farkle_solver.store.chunks import Axis, Position
from farkle_solver.store.copies import rewritten
from farkle_solver.store.location import Location

_NO_COORDINATE = -(2**63)
_BLOSC, _CHECKSUM = Blosc(cname="lz4", shuffle=Blosc.SHUFFLE), CRC32C(location="end")
_UNSOUND = (RuntimeError, ValueError, IndexError)  # from unpacking damaged bytes


@dataclass(frozen=True)
class _Form:
    """What an array's metadata must say. It has no checksum, and it decides what bytes mean."""

    dimension_names: tuple[str, ...]
    shape: tuple[int, ...]
    chunks: tuple[int, ...]
    dtype: str
    fill_value: float

    @property
    def stored_type(self) -> np.dtype[Any]:
        return np.dtype(self.dtype).newbyteorder("<")

    def describes(self, description: dict[str, Any]) -> bool:
        """By the fields of Zarr's specification. Blosc's settings are in each chunk itself."""
        expected = {
            "zarr_format": 3,
            "node_type": "array",
            "dimension_names": [*self.dimension_names],
            "shape": [*self.shape],
            "data_type": self.dtype,
            "fill_value": "NaN" if np.isnan(self.fill_value) else self.fill_value,
            "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": [*self.chunks]}},
            "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
        }
        match description.get("codecs"):
            case [
                {"name": "bytes", "configuration": {"endian": "little"}},
                {"name": "blosc"},
                {"name": "crc32c"},
            ]:
                return expected == {key: description.get(key) for key in expected}
        return False


@dataclass(frozen=True)
class _Array:
    location: Location
    name: str
    repair_options: tuple[str, ...] = field(default=(), kw_only=True)  # keywords, each set to true
    # Whether its description is known to be sound. A task's copy knows what the driver has found.
    is_checked: bool = field(default=False, kw_only=True, compare=False)

    @property
    def _form(self) -> _Form:
        raise NotImplementedError

    def _create(self) -> None:
        import zarr
        from zarr.codecs import BloscCodec, BytesCodec, Crc32cCodec
        from zarr.storage import MemoryStore

        files: dict[str, Any] = {}
        zarr.create_array(
            MemoryStore(files),
            **vars(self._form),
            serializer=BytesCodec(endian="little"),
            compressors=[BloscCodec(cname="lz4", shuffle="shuffle"), Crc32cCodec()],
        )
        self.location.remove(self.name)
        self.location.write(f"{self.name}/zarr.json", files["zarr.json"].to_bytes(), sync=False)
        vars(self)["is_checked"] = True

    def _check_description(self) -> None:
        vars(self)["is_checked"] = False
        text = self.location.read(f"{self.name}/zarr.json")
        try:
            found = dict(json.loads(text or b""))
        except (ValueError, TypeError):
            raise self._damaged("zarr.json", "is missing or unreadable") from None
        if not self._form.describes(found):
            if "_FillValue" in str(found):  # xarray's mark. A repair would overwrite the copy.
                raise rewritten(self.location)
            raise self._damaged("zarr.json", "does not describe this array")
        vars(self)["is_checked"] = True

    def _read(self, key: str) -> NDArray[Any]:
        """A chunk, with the padding that it has past the array's end. It is read-only."""
        if not self.is_checked:
            self._check_description()
        form, stored = self._form, self.location.read(f"{self.name}/{key}")
        if stored is None:
            raise self._damaged(key, "is missing")
        try:
            cells = _unpacked(stored)
            return np.frombuffer(cells, form.stored_type).reshape(form.chunks)
        except _UNSOUND:
            raise self._damaged(key, "is cut short or fails its checksum") from None

    def _write(self, key: str, chunk: NDArray[Any]) -> None:
        if not self.is_checked:
            self._check_description()
        cells = np.ascontiguousarray(chunk, self._form.stored_type)
        self.location.write(f"{self.name}/{key}", _packed(cells), sync=False)

    def _damaged(self, key: str, fault: str) -> DamagedStoreError:
        command = self.location.command(**dict.fromkeys(self.repair_options, True))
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
    has_gaps: bool = False  # whether some cells of each chunk stand for nothing, and are NaN

    def positions(self) -> list[Position]:
        return list(itertools.product(range(self.axis.count), repeat=self.cut))

    def positions_at(self, place: Position) -> list[Position]:
        """Those of its chunks that go with a place along the axes which all arrays share."""
        return [place]

    def spans(self, position: Position) -> list[range]:
        return [self.axis.span(chunk) for chunk in position]

    def shape_at(self, position: Position) -> tuple[int, ...]:
        """Of a chunk, as far as it lies within the array."""
        return self.shape[0], *map(len, self.spans(position)), *self.shape[1 + self.cut :]

    def key(self, position: Position) -> str:
        """A chunk's file, within the array's folder."""
        return "/".join(map(str, ("c", 0, *position, *[0] * (len(self.shape) - 1 - self.cut))))

    def file(self, position: Position) -> str:
        """The same, within the store."""
        return f"{self.name}/{self.key(position)}"

    @property
    def chunks(self) -> tuple[int, ...]:
        side = min(self.axis.chunk_steps, self.axis.length)
        return self.shape[0], *[side] * self.cut, *self.shape[1 + self.cut :]

    @property
    def inodes(self) -> int:
        """How many files and folders it has, once every chunk is written."""
        levels = [int(self.axis.count**depth) for depth in range(self.cut + 1)]
        return 3 + sum(levels) + levels[-1] * (len(self.shape) - 1 - self.cut)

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
            self._check_description()
        except DamagedStoreError:
            return False
        return True

    def read(self, position: Position) -> NDArray[np.float64]:
        key = self.key(position)
        values = self._read(key)[self._cells(position)].copy()
        missing = np.isnan(values)  # the fill value, which no true value is
        if missing.all() if self.has_gaps else missing.any():
            raise self._damaged(key, "is missing")
        return values

    def is_sound(self, position: Position) -> bool:
        try:
            self.read(position)
        except DamagedStoreError:
            return False
        return True

    def write(self, position: Position, values: NDArray[np.float64]) -> None:
        chunk = np.full(self.chunks, np.nan)
        chunk[self._cells(position)] = values
        self._write(self.key(position), chunk)

    def _cells(self, position: Position) -> tuple[slice, ...]:
        """Those of a chunk that lie within the array."""
        return slice(None), *(slice(len(span)) for span in self.spans(position))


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
            self._write("c/0", np.array(self.labels))
        self.location.sync(f"{self.name}/c/0")

    def check(self) -> None:
        self._check_description()
        if not np.array_equal(self._read("c/0"), np.array(self.labels)):
            raise self._damaged("c/0", "has other labels")


@dataclass(frozen=True)
class Scratch:
    """Arrays of any shape that a run can make again. One that is damaged is as good as missing."""

    location: Location
    folder: str

    def read(self, name: str) -> list[NDArray[np.float64]]:
        """The arrays of one file, or none."""
        stored, arrays = self.location.read(f"{self.folder}/{name}.npy.blosc"), []
        with contextlib.suppress(*_UNSOUND, EOFError):  # the last is from past the last array
            data = io.BytesIO(_unpacked(stored or b""))
            while True:
                arrays.append(np.load(data))
        return arrays

    def write(self, name: str, *arrays: NDArray[np.float64]) -> None:
        data = io.BytesIO()
        for array in arrays:
            np.save(data, array)
        stored = _packed(np.frombuffer(data.getbuffer(), np.float64))
        self.location.write(f"{self.folder}/{name}.npy.blosc", stored, sync=False)


def checksum(values: NDArray[np.float64]) -> int:
    return int(_CHECKSUM.checksum(values.ravel().view(np.uint8)))


def _packed(cells: NDArray[Any]) -> bytes:
    return bytes(_CHECKSUM.encode(_BLOSC.encode(cells)))


def _unpacked(stored: bytes) -> Any:
    return _BLOSC.decode(_CHECKSUM.decode(stored))
