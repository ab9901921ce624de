"""The two places where a solved game's chances are held: in a store, and in memory."""

from collections.abc import Callable, Mapping

from farkle_kernels.simd import Floats
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.solved.game import CACHE_BYTES, Array, Solved
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location


class InStore(Solved):
    """That of a finished store. It can be sent to workers, who read the store for themselves."""

    def __init__(
        self, location: Location, metadata: Metadata, cache_bytes: int = CACHE_BYTES
    ) -> None:
        self._store, self._metadata = GameStore.of(location, metadata), metadata
        self.has_regrets, self.has_biases = metadata.unstable > 0, self._store.has_biases
        super().__init__(Problem(metadata.rules), metadata.layout, cache_bytes=cache_bytes)

    def __reduce__(self) -> tuple[Callable[..., Solved], tuple[object, ...]]:
        return InStore, (self._store.location, self._metadata)

    def holding(self, cache_bytes: int) -> Solved:
        return InStore(self._store.location, self._metadata, max(cache_bytes, CACHE_BYTES))

    def check_current(self) -> None:
        self._metadata.check_current(self._store.location)

    def read(self, array: Array, position: Position) -> Floats:
        self.check_current()
        if array == "starts":
            return self._store.read_starts(position)
        return self._store.named(array).read(position)


class InMemory(Solved):
    """That of a problem with no store. Its chunks of offers, if kept, are among the others."""

    def __init__(
        self,
        problem: Problem,
        layout: Layout,
        chunks: Mapping[Position, Floats],
        residuals: tuple[float, ...] = (),
        bound: int = 0,
    ) -> None:
        self.chunks, self.residuals = chunks, residuals
        super().__init__(problem, layout, bound)

    def __reduce__(self) -> tuple[Callable[..., Solved], tuple[object, ...]]:
        return InMemory, (self.problem, self.layout, self.chunks, self.residuals, self.bound)

    def upper(self) -> "InMemory":
        """The other of its problem's two bounds."""
        return InMemory(self.problem, self.layout, self.chunks, self.residuals, 1)

    def read(self, array: Array, position: Position) -> Floats:
        return self.chunks[position]
