"""Where sweeps start and end: in a store, or for a contest without one, in memory."""

import contextlib
from dataclasses import dataclass

from farkle_kernels.lanes import Floats
from farkle_solver.errors import DamagedStoreError
from farkle_solver.solver import tasks
from farkle_solver.solver.contest import Contest
from farkle_solver.solver.layout import Layout, Position, sides
from farkle_solver.solver.store import Store
from farkle_solver.solver.tasks import Values
from farkle_solver.solver.ticket import Ticket


@dataclass(frozen=True)
class InStore:
    store: Store
    ticket: Ticket

    def load(self, contest: Contest, pair: Position) -> Values:
        return {position: self._latest(contest, position) for position in sides(pair)}

    def save(self, values: Values) -> None:
        self.ticket.check()
        for position, signed in values.items():
            self.store.checkpoint.write(position, signed)

    def finish(self, values: Values) -> None:
        self.ticket.check()
        for position, signed in values.items():
            self.store.write_starts(position, signed)

    def _latest(self, contest: Contest, position: Position) -> Floats:
        """Sweeps converge from any start, so a damaged chunk costs only time."""
        for read in (self.store.checkpoint.read, self.store.read_starts):
            with contextlib.suppress(DamagedStoreError):
                return read(position)
        return tasks.first_guess(contest, self.store.layout, position)


@dataclass(frozen=True)
class InMemory:
    layout: Layout

    def load(self, contest: Contest, pair: Position) -> Values:
        return {p: tasks.first_guess(contest, self.layout, p) for p in sides(pair)}

    def save(self, values: Values) -> None:
        """Nothing outlives the run."""

    def finish(self, values: Values) -> Values:
        return values
