"""Where sweeps start, and where their values go. `load`, `save` and `finish` run on the workers."""

import contextlib
from dataclasses import dataclass
from typing import Any

from farkle_kernels.signed import from_chances
from farkle_kernels.simd import Floats
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import DamagedStoreError
from farkle_solver.solver.convergence import Trend
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.sweeps.buffers import Buffer, fetch
from farkle_solver.solver.sweeps.neighbour import Neighbour
from farkle_solver.solver.sweeps.tasks import Values, first_guess
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position

Start = tuple[Floats, bool]  # a chunk's signed chances, and whether they may be nearly right


@dataclass(frozen=True)
class Checkpoints:
    """Those of a problem with no store: it starts from its guess, and ends in memory."""

    layout: Layout

    def load(self, buffer: Buffer, is_saved: bool, problem: Problem, pair: Position) -> Values:
        """Unless a sweep `is_saved`, there is none to look for."""
        starts = {
            position: (is_saved and self._saved(position)) or self._guess(problem, position)
            for position in rotations(pair)
        }
        chunks = {position: buffer.put(position, start[0]) for position, start in starts.items()}
        are_close = all(is_close for _, is_close in starts.values())
        return Values(chunks, Trend(0.0 if are_close else 1.0), buffer.sweep)

    def save(self, saved: frozenset[str], values: Values) -> None:
        """Keep the values, unless their sweep is one whose values are `saved` already."""

    def finish(self, values: Values) -> Any:
        return values.chunks

    def new_arrays(self, sweep: str) -> list[ChunkedArray]:
        """For the buffer of a sweep, if that is in a store."""
        return []

    def remove_arrays(self, sweep: str) -> None:
        """Once no task needs them."""

    def _saved(self, position: Position) -> Start | None:
        return None

    def _guess(self, problem: Problem, position: Position) -> Start:
        return first_guess(problem, self.layout, position), False


@dataclass(frozen=True)
class StoreCheckpoints(Checkpoints):
    store: GameStore
    worker_check: WorkerCheck
    holds_buffers: bool
    neighbour: Neighbour | None

    def save(self, saved: frozenset[str], values: Values) -> None:
        if values.source not in saved:
            self.worker_check.check()
            for position, held in values.chunks.items():
                self.store.checkpoint.write(position, fetch(held))

    def finish(self, values: Values) -> None:
        self.worker_check.check()
        for position, held in values.chunks.items():
            self.store.write_starts(position, fetch(held))
        for position, held in values.offers.items():
            self.worker_check.check()
            self.store.offered.write(position, fetch(held))
        self.store.sync(values.chunks)

    def new_arrays(self, sweep: str) -> list[ChunkedArray]:
        return self.store.sweep_arrays(sweep) if self.holds_buffers else []

    def remove_arrays(self, sweep: str) -> None:
        if self.holds_buffers:
            self.store.remove_sweep(sweep)

    def _saved(self, position: Position) -> Start | None:
        """Sweeps converge from any start, so a damaged chunk costs only time."""
        for read in (self.store.checkpoint.read, self.store.read_starts):
            with contextlib.suppress(DamagedStoreError):
                return read(position), True
        return None

    def _guess(self, problem: Problem, position: Position) -> Start:
        if self.neighbour:
            chances, is_close = self.neighbour.guess(problem, self.layout.spans(position))
            return from_chances(chances[..., 0], chances[..., 1]), is_close
        return super()._guess(problem, position)
