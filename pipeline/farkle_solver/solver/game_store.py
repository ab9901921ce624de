"""The arrays of one game's store: their names, dimensions and chunks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from farkle_kernels.signed import from_chances, to_lose, to_win
from farkle_kernels.simd import Floats
from farkle_solver.errors import DamagedStoreError
from farkle_solver.game.grid import Grid
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.metadata import Metadata
from farkle_solver.store.arrays import ChunkedArray, Coordinate
from farkle_solver.store.chunks import Axis, Position
from farkle_solver.store.group import CHECKPOINT, Group
from farkle_solver.store.location import Location

START_DIMENSIONS = ("seat", "score", "opponent", "farkles", "opponent_farkles")
WIN_DIMENSIONS = (*START_DIMENSIONS, "turn", "dice")

_WIN_CHUNK_BYTES = 12_000_000


def labels(grid: Grid) -> dict[str, range]:
    """Of each dimension, in points where they are scores."""
    scores, farkles = range(grid.floor, grid.goal, grid.step), range(grid.farkles)
    turns, dice = range(0, grid.turns * grid.step, grid.step), range(1, grid.dice + 1)
    axes = (range(grid.seats), scores, scores, farkles, farkles, turns, dice)
    return dict(zip(WIN_DIMENSIONS, axes, strict=True))


def win_cells(grid: Grid) -> int:
    return math.prod(map(len, labels(grid).values()))


def win_axis(grid: Grid) -> Axis:
    """The chunks of `win` keep to one size in bytes, however long the turns are."""
    steps = math.isqrt(_WIN_CHUNK_BYTES // (8 * win_cells(grid) // grid.scores**2))
    return Axis(grid.scores, min(max(steps, 1), grid.scores))


@dataclass(frozen=True)
class GameStore:
    location: Location
    layout: Layout

    @property
    def group(self) -> Group:
        return Group(self.location)

    @cached_property
    def start_win(self) -> ChunkedArray:
        return self._array("start_win", START_DIMENSIONS, self.layout.axis)

    @cached_property
    def start_lose(self) -> ChunkedArray:
        return self._array("start_lose", START_DIMENSIONS, self.layout.axis)

    @cached_property
    def win(self) -> ChunkedArray:
        return self._array("win", WIN_DIMENSIONS, win_axis(self.layout.grid), "--full")

    @cached_property
    def checkpoint(self) -> ChunkedArray:
        """Signed chances from recent sweeps. Any mix of old and new chunks is a valid start."""
        return self._array(f"{CHECKPOINT}/signed", START_DIMENSIONS, self.layout.axis)

    def sweep_array(self, sweep: str) -> ChunkedArray:
        """The signed chances of one sweep, where the memory cannot hold them."""
        return self._array(f"{CHECKPOINT}/sweeps/{sweep}", START_DIMENSIONS, self.layout.axis)

    def coordinates(self, full: bool) -> list[Coordinate]:
        names, every = WIN_DIMENSIONS if full else START_DIMENSIONS, labels(self.layout.grid)
        return [Coordinate(self.location, name, every[name]) for name in names]

    def read_starts(self, position: Position) -> Floats:
        return from_chances(self.start_win.read(position), self.start_lose.read(position))

    def write_starts(self, position: Position, signed: Floats) -> None:
        self.start_win.write(position, to_win(signed))
        self.start_lose.write(position, to_lose(signed))

    def damage(self) -> Iterator[str]:
        """Read every turn-start chunk, and name those that are damaged."""
        for array in (self.start_win, self.start_lose):
            for position in array.positions():
                if not array.is_sound(position):
                    yield f"{array.name}/{array.key(position)}"

    def is_sound(self, metadata: Metadata) -> bool:
        """Whether the store is complete, with nothing damaged. The chunks of `win` are not read."""
        if not (metadata.complete and self.start_win.is_described()):
            return False
        try:
            for coordinate in self.coordinates(metadata.full):
                coordinate.check()
            if metadata.full and not self.win.is_described():
                return False
            return self.group.lists(self._finished(metadata)) and not any(self.damage())
        except DamagedStoreError:
            return False

    def write_metadata(self, metadata: Metadata) -> None:
        self.group.write(metadata.attributes(), self._finished(metadata))

    def remove_win(self) -> None:
        """Its description goes first, so that a kill leaves no half of it to be opened."""
        for name in ("win/zarr.json", "win", "turn", "dice"):
            self.location.remove(name)

    def _finished(self, metadata: Metadata) -> list[str]:
        arrays = [self.start_win, self.start_lose, *[self.win] * metadata.full]
        names = [array.name for array in (*arrays, *self.coordinates(metadata.full))]
        return names if metadata.complete else []

    def _array(
        self, name: str, dimensions: tuple[str, ...], axis: Axis, *repair: str
    ) -> ChunkedArray:
        shape = tuple(len(labels(self.layout.grid)[dimension]) for dimension in dimensions)
        return ChunkedArray(self.location, name, dimensions, shape, axis, 2, repair_options=repair)
