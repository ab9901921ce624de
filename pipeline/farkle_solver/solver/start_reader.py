"""Reading any block of turn-start chances from a finished store."""

from collections.abc import Callable

from farkle_kernels.simd import Floats
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.metadata import Metadata
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location
from farkle_solver.store.reader import BlockReader


class StartReader:
    """A store's signed turn-start chances. It can be sent to workers."""

    def __init__(self, location: Location, metadata: Metadata) -> None:
        self._store, self._metadata = GameStore(location, metadata.layout), metadata
        self._blocks = BlockReader(metadata.layout.axis, self._chunk)

    def __reduce__(self) -> tuple[Callable[..., "StartReader"], tuple[Location, Metadata]]:
        return StartReader, (self._store.location, self._metadata)

    def __call__(self, scores: range, opponents: range) -> Floats:
        """[seat, score, opponent, farkles, opponent_farkles], by the indices of the scores."""
        return self._blocks(scores, opponents)

    def check_current(self) -> None:
        self._metadata.check_current(self._store.location)

    def _chunk(self, position: Position) -> Floats:
        self.check_current()
        return self._store.read_starts(position)
