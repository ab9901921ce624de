"""Where sweeps start and end: in a store, or for a problem without one, in memory."""

import contextlib
from dataclasses import dataclass

from farkle_kernels.simd import Floats
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import DamagedStoreError
from farkle_solver.solver import tasks
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.layout import Layout, sides
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.tasks import Values
from farkle_solver.store.chunks import Position


@dataclass(frozen=True)
class InStore:
    store: GameStore
    worker_check: WorkerCheck

    def load(self, problem: Problem, pair: Position) -> Values:
        return {position: self._latest(problem, position) for position in sides(pair)}

    def save(self, values: Values) -> None:
        self.worker_check.check()
        for position, signed in values.items():
            self.store.checkpoint.write(position, signed)

    def finish(self, values: Values) -> None:
        self.worker_check.check()
        for position, signed in values.items():
            self.store.write_starts(position, signed)

    def _latest(self, problem: Problem, position: Position) -> Floats:
        """Sweeps converge from any start, so a damaged chunk costs only time."""
        for read in (self.store.checkpoint.read, self.store.read_starts):
            with contextlib.suppress(DamagedStoreError):
                return read(position)
        return tasks.first_guess(problem, self.store.layout, position)


@dataclass(frozen=True)
class InMemory:
    layout: Layout

    def load(self, problem: Problem, pair: Position) -> Values:
        return {p: tasks.first_guess(problem, self.layout, p) for p in sides(pair)}

    def save(self, values: Values) -> None:
        """Nothing outlives the run."""

    def finish(self, values: Values) -> Values:
        return values
