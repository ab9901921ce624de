"""The tasks of `verify` for three and more players. Each looks at one chunk of a finished store."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from farkle_solver.game.rules import Rules
from farkle_solver.solver.game_store import GameStore
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.store.reader import BlockReader
from farkle_solver.verify.checks import (
    BaseChecks,
    Finding,
    Job,
    batch_turns,
    chosen_turns,
    chunk_name,
    largest_gap,
)
from farkle_solver.verify.plain_rings import PlainRings
from farkle_solver.verify.plain_turns import Floats, Integers

_SUM_ROUNDING = 1e-12
_TILT = 1e-10  # of the player's own worth: plays as close as that may tie
_HALVINGS = 56

Start = tuple[int, ...]  # a seat, and each score in steps


@dataclass(frozen=True)
class RingChecks(BaseChecks):
    store: GameStore

    def turn_work(self, array: ChunkedArray) -> int:
        return _plain_rings(self.metadata.rules).work

    def are_chances(self, chunks: list[Floats]) -> bool:
        sums_to_one = np.abs(chunks[0].sum(axis=-1) - 1) <= _SUM_ROUNDING
        return bool(sums_to_one.all() and min(chunk.min() for chunk in chunks) >= 0)

    def unstable_rings(self, position: Position) -> list[tuple[Start, float]]:
        """Each regret here that is not 0, with the least turn start of its ring."""
        array, found = self.store.start_regret, []
        regrets, corner = array.read(position), [span.start for span in array.spans(position)]
        for seat, *place in np.argwhere(regrets).tolist():
            scores = np.add(place, corner).tolist()
            turns = range(len(scores))
            ring = [((seat + j) % len(regrets), *scores[j:], *scores[:j]) for j in turns]
            found.append((min(ring), float(regrets[seat, *place])))
        return found

    def start_values(self, job: Job) -> Finding:
        array, regrets = self.store.start_chance, self.store.start_regret.read(job.position)
        (own, *others), read = array.spans(job.position), _chances_read_by(self)
        stored, lines = read(own, *others), read(*others, range(own.start, array.axis.length))
        plain, gap, count = _plain_rings(self.metadata.rules), 0.0, 0
        for (seat, *place), indices in _by_line(job, regrets.shape):
            scores = tuple(span[index] for span, index in zip(others, place, strict=True))
            after = plain.after_banks(seat, scores, lines[(seat + 1) % len(lines), *place])
            for some in np.array_split(indices, -(-len(indices) // batch_turns(plain.most_states))):
                turns = _Turns(plain, own.start + some, after, stored[seat, some, *place])
                gap, count = max(gap, turns.gap(regrets[seat, some, *place])), count + len(some)
        return Finding(chunk_name(array, job.position), count, gap)


def _by_line(job: Job, shape: tuple[int, ...]) -> Iterator[tuple[Start, Integers]]:
    """A job's turns, as each seat and others' scores with the own scores that go with them.

    Lines whose later chasers are as far apart come together: they share a last round's tables.
    """
    seats, *sides = shape
    seat, *places = np.unravel_index(
        chosen_turns(job, (seats, *sides[::-1])), (seats, *sides[::-1])
    )
    own, first, second, *rest = places[::-1]
    rest = [(second + apart) % side for apart, side in zip(rest, sides[3:], strict=True)]
    turns = np.column_stack([seat, first, second, *rest, own]).tolist()
    for line, group in itertools.groupby(turns, lambda turn: tuple(turn[:-1])):
        yield line, np.array([turn[-1] for turn in group])


@dataclass(frozen=True)
class _Turns:
    """Some turns that differ only in the score of the player with the dice."""

    plain: PlainRings
    scores: Integers
    after: Floats
    stored: Floats  # [turn, player]

    @property
    def _aim(self) -> Floats:
        return np.asarray(np.eye(self.stored.shape[1])[0] - (self.stored[:, :1] > 0.5))

    def gap(self, regrets: Floats) -> float:
        """The best play must gain the player just the regret, relative to the smaller chance.

        The play that was kept must also give everyone the stored chance, compared as it is.
        """
        played = self.plain.play(self.scores, self.after, aim := self._aim)
        gap = largest_gap((played * aim).sum(axis=1), (self.stored * aim).sum(axis=1) + regrets)
        differs = np.abs(played - self.stored).max(axis=1) >= _SUM_ROUNDING
        for turn in np.flatnonzero(differs).tolist():
            gap = max(gap, (self._gap_of_kept if regrets[turn] else self._gap_among_ties)(turn))
        return gap

    def _gap_among_ties(self, turn: int) -> float:
        """Plays that tie for their player may differ for the others: any chance between will do."""
        stored, aim = self.stored[turn], self._aim[turn]
        tilts = np.eye(len(aim)) * max(_TILT * abs(float(stored @ aim)), 1e-300)
        least, most = (np.diag(self._play(turn, aim + sign * tilts)) for sign in (-1, 1))
        return float(np.abs(stored - stored.clip(least, most))[1:].max())

    def _gap_of_kept(self, turn: int) -> float:
        """A kept play is the best for some wrong worth of a farkle, too high or too low.

        The larger the mistake, the less its player is left with. So bisection finds its size.
        """
        stored, aim, gap = self.stored[turn], self._aim[[turn, turn]], 1.0
        low, high = np.full(2, np.log(1e-300)), np.zeros(2)
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            played = self._play(turn, aim, np.exp(middle) * [-1, 1])
            if (gap := min(gap, float(np.abs(played - stored).max(axis=1).min()))) < _SUM_ROUNDING:
                break
            low, high = np.where((played - stored) @ aim[0] > 0, (middle, high), (low, middle))
        return gap

    def _play(self, turn: int, aims: Floats, bias: Floats | float = 0.0) -> Floats:
        return self.plain.play(self.scores[[turn] * len(aims)], self.after, aims, bias)


@lru_cache(maxsize=1)
def _chances_read_by(checks: RingChecks) -> BlockReader:
    """One cache of chunks for all the tasks of a run in this process."""
    return BlockReader(checks.store.start_chance.axis, checks.store.start_chance.read)


@lru_cache(maxsize=2)
def _plain_rings(rules: Rules) -> PlainRings:
    return PlainRings(rules)
