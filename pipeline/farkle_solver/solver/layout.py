"""How the (score, opponent) plane is cut into chunks, and which chunks a task reads."""

from dataclasses import dataclass

from farkle_solver.game.grid import Grid
from farkle_solver.store.chunks import Axis, Position

# In a turn's first rows every hand rolls, so they cost as much as so many more rows.
_FIRST_ROWS_EXTRA = 150


def pair_of(position: Position) -> Position:
    """The name that a chunk shares with its mirror: one task sweeps both."""
    return max(position), min(position)


def sides(pair: Position) -> list[Position]:
    """A chunk and its mirror, which on the diagonal are one."""
    return list(dict.fromkeys([pair, pair[::-1]]))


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

    def span(self, chunk: int) -> range:
        """The indices of a chunk's scores."""
        return self.axis.span(chunk)

    def pairs(self) -> list[Position]:
        """Every pair, nearest the goal first: an order in which a sweep can run."""
        pairs = [(i, j) for i in range(self.count) for j in range(i + 1)]
        return sorted(pairs, key=sum, reverse=True)

    def toward_goal(self, pair: Position) -> list[Position]:
        """The pairs of this sweep that hand on the opponent-start slices."""
        return sorted({pair_of((i + 1, j)) for i, j in sides(pair) if i + 1 < self.count})

    def reports_to(self, pair: Position) -> Position:
        """The one pair behind it that takes its summary. All summaries end up in the last pair."""
        i, j = pair
        return (i, j - 1) if j else (i - 1, 0)

    def penalised(self, chunk: int) -> range:
        """The chunks in which a penalty can leave a score from this one."""
        span, steps = self.span(chunk), self.grid.penalty_steps
        first, last = (max(score - steps, 0) // self.chunk_steps for score in (span[0], span[-1]))
        return range(first, last + 1)

    def from_last_sweep(self, pair: Position) -> list[Position]:
        """The pairs of the last sweep that a task reads: itself, and where a penalty leads."""
        return sorted({pair} | {pair_of((k, j)) for i, j in sides(pair) for k in self.penalised(i)})

    def work(self, pair: Position, reach: int, past_goal: int) -> float:
        """About the rows of one pass over a pair's turns, none of which goes past `reach`."""
        grid, work = self.grid, 0.0
        for i, j in sides(pair):
            scores = self.span(i)
            rows = min(grid.scores - (scores.start + scores.stop) / 2 + past_goal, reach)
            work += len(scores) * len(self.span(j)) * (rows + _FIRST_ROWS_EXTRA)
        return work * grid.seats * grid.farkles**2
