"""Reading everyone's chances from a finished store, and where a turn's banks lead."""

from collections.abc import Callable, Sequence

import numpy as np

from farkle_kernels.simd import Floats
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.rings.lines import fill_past_goal
from farkle_solver.solver.rings.ring_store import RingStore
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location
from farkle_solver.store.reader import BlockReader


class RingReader:
    """A store's `start_chance`, by scores in steps. It can be sent to workers."""

    def __init__(self, location: Location, metadata: Metadata) -> None:
        self._store, self._metadata = RingStore.of(location, metadata), metadata
        self._blocks = BlockReader(self._store.layout.axis, self._chunk)
        self.rules, self.layout = metadata.rules, self._store.layout

    def __reduce__(self) -> tuple[Callable[..., "RingReader"], tuple[Location, Metadata]]:
        return RingReader, (self._store.location, self._metadata)

    def __call__(self, *scores: range) -> Floats:
        """[seat, each score..., player]."""
        return self._blocks(*scores)

    def after_banks(self, seat: int, others: Sequence[range], scores: range) -> Floats:
        """[each other's score..., score, player] once this seat's turn ends at each of its scores.

        These begin below the goal, and may go past it. The players count from the next one.
        """
        grid = self.layout.grid
        cells = np.empty((*map(len, others), len(scores), grid.players))
        short = range(scores.start, min(scores.stop, grid.scores))
        cells[..., : len(short), :] = self(*others, short)[(seat + 1) % grid.seats]
        if len(short) < len(scores):
            fill_past_goal(self.rules, seat, others, cells[..., len(short) :, :])
        return cells

    def _chunk(self, position: Position) -> Floats:
        self._metadata.check_current(self._store.location)
        return self._store.start_chance.read(position)
