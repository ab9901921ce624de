"""How the (score, opponent) plane is cut into chunks, and which chunks a task reads."""

from dataclasses import dataclass

from farkle_solver.game.grid import Grid
from farkle_solver.store.chunks import Axis, Position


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

    def penalised(self, chunk: int) -> range:
        """The chunks in which a penalty can leave a score from this one."""
        span, steps = self.span(chunk), self.grid.penalty_steps
        first, last = (max(score - steps, 0) // self.chunk_steps for score in (span[0], span[-1]))
        return range(first, last + 1)

    def from_last_sweep(self, pair: Position) -> list[Position]:
        """The pairs of the last sweep that a task reads: itself, and where a penalty leads."""
        return sorted({pair} | {pair_of((k, j)) for i, j in sides(pair) for k in self.penalised(i)})

    def work(self, pair: Position) -> int:
        """The rows of all of a pair's turns, in proportion to which it takes time."""
        return sum(
            len(self.span(i))
            * len(self.span(j))
            * (2 * self.grid.scores - 2 * i * self.chunk_steps)
            for i, j in sides(pair)
        )
