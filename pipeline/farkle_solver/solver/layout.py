"""How the players' scores are cut into chunks, and which chunks one task solves and reads.

A farkle rotates the scores, so a chunk is solved together with its *rotations*. With two players
those are the chunk and its mirror. A task is named by the greatest of their positions.
"""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from farkle_solver.game.grid import Grid
from farkle_solver.store.chunks import Axis, Position

# In a turn's first rows every hand rolls, so they cost as much as so many more rows.
_FIRST_ROWS_EXTRA = 150


def rotations(position: Position) -> list[Position]:
    """The distinct ones, in the order in which farkles lead through them."""
    return list(dict.fromkeys(position[j:] + position[:j] for j in range(len(position))))


def task_of(position: Position) -> Position:
    return max(rotations(position))


@dataclass(frozen=True)
class Layout:
    grid: Grid
    chunk_steps: int

    @property
    def axis(self) -> Axis:
        return Axis(self.grid.scores, self.chunk_steps)

    @property
    def count(self) -> int:
        """Chunks along each axis."""
        return self.axis.count

    @property
    def chunks(self) -> int:
        return int(self.count**self.grid.players)

    @property
    def moved_steps(self) -> int:
        """About the most scores that a task reads from the last sweep for a variant's moves."""
        lowest, highest = self.grid.farkle_shifts
        farthest = highest + max(-lowest, self.grid.bank_fall)
        return min(farthest + 2 * self.chunk_steps, self.grid.scores) if farthest else 0

    def span(self, chunk: int) -> range:
        """The indices of a chunk's scores."""
        return self.axis.span(chunk)

    def spans(self, position: Position) -> list[range]:
        return [self.span(chunk) for chunk in position]

    def tasks(self) -> list[Position]:
        """Nearest the goal first, so that each comes long after those that it reads."""
        last, players = self.count - 1, self.grid.players
        totals = range(last * players, -1, -1)
        return [p for total in totals for p in _adding_up(total, players, last) if p == task_of(p)]

    def toward_goal(self, task: Position) -> list[Position]:
        """The tasks to wait for. All others that its banks lead to come before them."""
        steps = ((*task[:j], chunk + 1, *task[j + 1 :]) for j, chunk in enumerate(task))
        return sorted({task_of(step) for step in steps if max(step) < self.count})

    def reports_to(self, task: Position) -> Position:
        """The one task behind it that takes its summary. All summaries end up in the last task."""
        j = max(place for place, chunk in enumerate(task) if chunk)
        return task_of((*task[:j], task[j] - 1, *task[j + 1 :]))

    def penalised(self, chunk: int) -> range:
        """The chunks in which a penalty, or a variant, can leave a score from this one."""
        span, grid, (lowest, highest) = self.span(chunk), self.grid, self.grid.farkle_shifts
        first = span[0] - max(grid.penalty_steps - lowest, grid.bank_fall)
        last = span[-1] + (highest if lowest or highest or grid.bank_fall else -grid.penalty_steps)
        first, last = (
            min(max(end, 0), grid.scores - 1) // self.chunk_steps for end in (first, last)
        )
        return range(first, last + 1)

    def from_last_sweep(self, task: Position) -> list[Position]:
        """The tasks of the last sweep that one reads: itself, and where a penalty leads."""
        fallen = ((k, *others) for own, *others in rotations(task) for k in self.penalised(own))
        return sorted({task, *map(task_of, fallen)})

    def work(self, task: Position, reach: int, past_goal: int) -> float:
        """About the rows of one pass over a task's turns, none of which goes past `reach`."""
        grid, work = self.grid, 0.0
        for scores, *others in map(self.spans, rotations(task)):
            rows = min(grid.scores - (scores.start + scores.stop) / 2 + past_goal, reach)
            work += math.prod(map(len, (scores, *others))) * (rows + _FIRST_ROWS_EXTRA)
        return float(work * grid.seats * grid.farkles**grid.players)


def _adding_up(total: int, length: int, most: int) -> Iterator[Position]:
    if length == 1:
        return iter([(total,)])
    firsts = range(max(total - most * (length - 1), 0), min(total, most) + 1)
    return itertools.chain.from_iterable(
        [(first, *rest) for rest in _adding_up(total - first, length - 1, most)] for first in firsts
    )
