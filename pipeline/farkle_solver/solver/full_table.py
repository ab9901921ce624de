"""The `win` array: each task expands a few blocks of turns, and writes its own chunks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial

from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game.hands import Hands
from farkle_solver.solver.solved.held import InStore
from farkle_solver.solver.solved.tables import block_wins
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location

CHECKING, WRITING = WIN_STAGES = "checking win", "writing win"

_CHUNKS_A_TASK = 4


def write_win(executor: Executor, store: GameStore, metadata: Metadata, is_new: bool) -> list[str]:
    """Write each chunk that is missing or damaged, and name those."""
    count = store.win.axis.count
    firsts = range(0, count, _CHUNKS_A_TASK)
    batches: Iterator[list[Position]] = (
        [(i, j) for i in range(first, min(first + _CHUNKS_A_TASK, count))]
        for j in range(count)
        for first in firsts
    )
    task = _Expansion(executor.worker_check, store, metadata, is_new)
    stage = CHECKING if metadata.full else WRITING
    written = executor.map(task.expand, batches, count * len(firsts), stage)
    return [store.win.file(position) for batch in written for position in batch]


@dataclass(frozen=True)
class _Expansion:
    worker_check: WorkerCheck
    store: GameStore
    metadata: Metadata
    is_new: bool

    def expand(self, positions: list[Position]) -> list[Position]:
        win, hands = self.store.win, Hands.of(self.store.rules)
        solved = _solved(self.store.location, self.metadata, self.worker_check.run)
        wanted = [position for position in positions if self.is_new or not win.is_sound(position)]
        for position in wanted:
            values = hands.of_each_seat(partial(block_wins, solved, spans=win.spans(position)))
            self.worker_check.check()
            win.write(position, values)
        win.location.sync(*map(win.file, positions))  # also those that a killed run wrote
        return wanted


@lru_cache(maxsize=1)
def _solved(location: Location, metadata: Metadata, run: str) -> InStore:
    """One cache of chunks for all of a run's tasks in this process."""
    return InStore(location, metadata)
