"""Reading everyone's chances from a finished store, and where a turn's banks lead."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from farkle_kernels.simd import Floats
from farkle_solver.solver.endings import least_rows
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.rings.kept_plays import judged_farkle
from farkle_solver.solver.rings.lines import fill_past_goal, top_rows
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location
from farkle_solver.store.reader import BlockReader

Start = tuple[int, ...]  # a seat of the store, and each score in steps


class RingReader:
    """A store's `start_chance`, by scores in steps. It can be sent to workers."""

    def __init__(self, location: Location, metadata: Metadata) -> None:
        self._store, self._metadata = GameStore.of(location, metadata), metadata
        self._blocks = BlockReader(self._store.layout.axis, self._chunk)
        self.rules, self.layout = metadata.rules, self._store.layout
        self.regrets, self.judged_farkle = (
            cache(self._regrets),
            lru_cache(4096)(self._judged_farkle),
        )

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

    def _regrets(self, position: Position) -> dict[Start, float]:
        """Those of a chunk that are not 0."""
        self._metadata.check_current(self._store.location)
        chunk = self._store.start_regret.read(position)
        starts = np.argwhere(chunk) + np.array([0, *position]) * self.layout.chunk_steps
        return dict(zip(map(tuple, starts.tolist()), chunk[chunk != 0].tolist(), strict=True))

    def _judged_farkle(self, start: Start) -> Floats | None:
        """The chances after a farkle that a turn with a regret plays by, from the next player.

        Any other turn plays by the true ones, and has None.
        """
        seat, own, *others = start
        position = tuple(score // self.layout.chunk_steps for score in start[1:])
        if not (regret := self.regrets(position).get(start)):
            return None
        spans, score = [range(each, each + 1) for each in others], np.array(own)
        scores = range(own, own + int(top_rows(self.rules, score)) + 1)
        cells = self.after_banks(seat, spans, scores).reshape(len(scores), -1)
        stored = np.roll(self(scores[:1], *spans)[seat].ravel(), -1)
        return judged_farkle(self.rules, cells, int(least_rows(self.rules, score)), stored, regret)

    def _chunk(self, position: Position) -> Floats:
        self._metadata.check_current(self._store.location)
        return self._store.start_chance.read(position)
