"""One solved game on disk: a Zarr group with its record, its arrays and a checkpoint."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from farkle_kernels.lanes import Floats
from farkle_kernels.signed import from_chances, to_lose, to_win
from farkle_solver.errors import DamagedStoreError
from farkle_solver.solver.arrays import (
    START_DIMENSIONS,
    WIN_DIMENSIONS,
    Coordinate,
    Plane,
    win_layout,
)
from farkle_solver.solver.layout import Layout, Position
from farkle_solver.solver.location import Location
from farkle_solver.solver.record import Record

CHECKPOINT = "checkpoint"


@dataclass(frozen=True)
class Store:
    location: Location
    layout: Layout

    @cached_property
    def start_win(self) -> Plane:
        return Plane(self.location, "start_win", self.layout)

    @cached_property
    def start_lose(self) -> Plane:
        return Plane(self.location, "start_lose", self.layout)

    @cached_property
    def win(self) -> Plane:
        return Plane(self.location, "win", win_layout(self.layout.grid), WIN_DIMENSIONS)

    @cached_property
    def checkpoint(self) -> Plane:
        """Signed chances from recent sweeps. Any mix of old and new chunks is a valid start."""
        return Plane(self.location, f"{CHECKPOINT}/signed", self.layout)

    def coordinates(self, full: bool) -> list[Coordinate]:
        names = WIN_DIMENSIONS if full else START_DIMENSIONS
        return [Coordinate(self.location, name, self.layout.grid) for name in names]

    def read_starts(self, position: Position) -> Floats:
        return from_chances(self.start_win.read(position), self.start_lose.read(position))

    def write_starts(self, position: Position, signed: Floats) -> None:
        self.start_win.write(position, to_win(signed))
        self.start_lose.write(position, to_lose(signed))

    def damage(self) -> Iterator[str]:
        """Read every turn-start chunk, and name those that are damaged."""
        for plane in (self.start_win, self.start_lose):
            for position in plane.positions():
                if not plane.is_sound(position):
                    yield f"{plane.name}/{plane.key(position)}"

    def is_sound(self, record: Record) -> bool:
        """Whether the store is complete, with nothing damaged. The chunks of `win` are not read."""
        if not record.complete:
            return False
        try:
            for coordinate in self.coordinates(record.full):
                coordinate.check()
            if record.full and not self.win.is_described():
                return False
            listed = self._read_json("zarr.json").get("consolidated_metadata")
            return listed == self._consolidated(record) and not any(self.damage())
        except DamagedStoreError:
            return False

    def write_record(self, record: Record) -> None:
        """Replace the root's metadata, in one write.

        Consolidated metadata goes stale, so only a complete store has it, and it then lists
        nothing unfinished. The arrays reach the disk before the mark that vouches for them.
        """
        group: dict[str, Any] = {"attributes": record.attributes()}
        if record.complete:
            self.location.sync(*self._names(record))
            group["consolidated_metadata"] = self._consolidated(record)
        self._write_group("zarr.json", group)
        self.location.sync("zarr.json")

    def remove_win(self) -> None:
        """Its description goes first, so that a kill leaves no half of it to be opened."""
        for name in ("win/zarr.json", "win", "turn", "dice"):
            self.location.remove(name)

    def tidy(self) -> None:
        """Remove what only a run needs. The checkpoint goes last: it shows that there is some."""
        self.location.remove_partial_files()
        self.location.remove(CHECKPOINT)

    def begin_run(self, run: str) -> None:
        """Leave the run's id where each worker must be able to see it."""
        self._write_group(f"{CHECKPOINT}/zarr.json", {"attributes": {"run": run}})

    def current_run(self) -> str | None:
        try:
            return str(self._read_json(f"{CHECKPOINT}/zarr.json")["attributes"]["run"])
        except (DamagedStoreError, KeyError):
            return None

    def _names(self, record: Record) -> list[str]:
        planes = [self.start_win, self.start_lose, *[self.win] * record.full]
        return [array.name for array in (*planes, *self.coordinates(record.full))]

    def _consolidated(self, record: Record) -> dict[str, Any]:
        metadata = {name: self._read_json(f"{name}/zarr.json") for name in self._names(record)}
        return {"kind": "inline", "must_understand": False, "metadata": metadata}

    def _read_json(self, name: str) -> Any:
        try:
            return json.loads(self.location.read(name) or b"")
        except ValueError:
            raise DamagedStoreError(
                f"{name} in {self.location} is missing or unreadable."
            ) from None

    def _write_group(self, name: str, group: dict[str, Any]) -> None:
        # Zarr's own calls would take two writes: one to consolidate, and one for the mark.
        text = json.dumps({"zarr_format": 3, "node_type": "group", **group}, indent=1)
        self.location.write(name, text.encode())
