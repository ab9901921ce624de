"""The arrays of the store of a game of three or more players."""

from dataclasses import dataclass
from functools import cached_property

from farkle_solver.solver.base_store import BaseStore
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.rings.layout import RingLayout
from farkle_solver.store.arrays import ChunkedArray, Coordinate
from farkle_solver.store.location import Location


@dataclass(frozen=True)
class RingStore(BaseStore):
    layout: RingLayout

    @staticmethod
    def of(location: Location, metadata: Metadata) -> "RingStore":
        return RingStore(location, RingLayout(metadata.layout.grid, metadata.chunk_steps))

    @property
    def labels(self) -> dict[str, range]:
        """Of each dimension, in points where they are scores."""
        grid = self.layout.grid
        names = ["score", *(f"other_{number}" for number in range(1, grid.players))]
        scores = dict.fromkeys(names, range(0, grid.goal, grid.step))
        return {"seat": range(grid.seats), **scores, "player": range(grid.players)}

    @cached_property
    def start_chance(self) -> ChunkedArray:
        return self._array("start_chance", tuple(self.labels))

    @cached_property
    def start_regret(self) -> ChunkedArray:
        """What the player with the dice could gain by another play: 0 in every stable ring."""
        return self._array("start_regret", tuple(self.labels)[:-1])

    def arrays(self, full: bool = False) -> list[ChunkedArray]:
        return [self.start_chance, self.start_regret]

    def coordinates(self, full: bool = False) -> list[Coordinate]:
        return [Coordinate(self.location, name, axis) for name, axis in self.labels.items()]

    def _array(self, name: str, dimensions: tuple[str, ...]) -> ChunkedArray:
        shape, layout = tuple(len(self.labels[each]) for each in dimensions), self.layout
        return ChunkedArray(
            self.location, name, dimensions, shape, layout.axis, layout.grid.players
        )
