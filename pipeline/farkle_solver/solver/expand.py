"""The `win` array: each task expands a few blocks of turns, and writes its own chunks."""

from dataclasses import dataclass
from functools import lru_cache

from farkle_solver.solver.contest import Contest
from farkle_solver.solver.layout import Position
from farkle_solver.solver.location import Location
from farkle_solver.solver.record import Record
from farkle_solver.solver.runner import Runner
from farkle_solver.solver.starts import Starts
from farkle_solver.solver.store import Store
from farkle_solver.solver.ticket import Ticket
from farkle_solver.solver.turns import block_values

_CHUNKS_A_TASK = 4


def write_win(runner: Runner, store: Store, record: Record, is_new: bool) -> list[str]:
    """Write each chunk that is missing or damaged, and name those."""
    count = store.win.layout.count
    firsts = range(0, count, _CHUNKS_A_TASK)
    batches = (
        [(i, j) for i in range(first, min(first + _CHUNKS_A_TASK, count))]
        for j in range(count)
        for first in firsts
    )
    task = _Expansion(runner.ticket, store, record, is_new)
    stage = "checking win" if record.full else "writing win"
    written = runner.map(task.expand, batches, count * len(firsts), stage)
    return [f"win/{store.win.key(position)}" for batch in written for position in batch]


@dataclass(frozen=True)
class _Expansion:
    ticket: Ticket
    store: Store
    record: Record
    is_new: bool

    def expand(self, positions: list[Position]) -> list[Position]:
        win, contest = self.store.win, Contest(self.record.rules)
        starts = _starts(self.store.location, self.record, self.ticket.run)
        wanted = [position for position in positions if self.is_new or not win.is_sound(position)]
        for position in wanted:
            scores, opponents = map(win.layout.span, position)
            values = block_values(contest, starts, scores, opponents, win.layout.grid.turns)
            self.ticket.check()
            win.write(position, values)
        return wanted


@lru_cache(maxsize=1)
def _starts(location: Location, record: Record, run: str) -> Starts:
    """One cache of chunks for all of a run's tasks in this process."""
    return Starts(location, record)
