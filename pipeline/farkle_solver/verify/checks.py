"""The tasks of `verify`. Each looks at one chunk of a finished store."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

import numpy as np

from farkle_solver.errors import DamagedStoreError, InputError, RunError
from farkle_solver.game.rules import Rules
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.start_reader import StartReader
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.verify.plain_turns import Floats, Integers, PlainTurns, Strip, Turns

_SMALLEST = 1e-290  # float64 runs out of digits soon after, so smaller chances are on this scale
_SUM_ROUNDING = 1e-15
_BATCH_TURNS, _BATCH_STATES = 64, 3_000_000


@dataclass(frozen=True)
class Job:
    """Of a chunk's turns in order, those in `turns`. Or else a sample of that many."""

    position: Position
    turns: range | int


@dataclass(frozen=True)
class Finding:
    """The largest relative gap between the stored and the recomputed chances of some turns."""

    chunk: str
    turns: int
    gap: float | None  # None if the chunk is damaged


@dataclass(frozen=True)
class BaseChecks(ABC):
    store: GameStore
    metadata: Metadata
    run: str

    @abstractmethod
    def turn_work(self, array: ChunkedArray) -> int:
        """About how many options are weighed to check one turn of this array."""

    @abstractmethod
    def are_chances(self, chunks: list[Floats]) -> bool:
        """Whether the chunks of the turn-start arrays at one position are chances that sum to 1."""

    @abstractmethod
    def start_values(self, job: Job) -> Finding: ...

    def start_bytes(self, position: Position) -> tuple[list[str], bool]:
        """The damaged chunks here and, if there are none, whether any values are no chances."""
        chunks = {chunk_name(a, position): self._read(a, position) for a in self.store.arrays()[:2]}
        sound = [chunk for chunk in chunks.values() if chunk is not None]
        damaged = [name for name, chunk in chunks.items() if chunk is None]
        return damaged, not (damaged or self.are_chances(sound))

    def _read(self, array: ChunkedArray, position: Position) -> Floats | None:
        try:
            return array.read(position)
        except DamagedStoreError:
            self._check_same_store()
            return None

    def _check_same_store(self) -> None:
        """A chunk also seems to be missing to a worker that sees no store, or during a solve."""
        try:
            self.metadata.check_current(self.store.location)
        except InputError:
            raise RunError(
                f"A worker cannot see {self.store.location}. Put the store on a disk that the "
                "workers share, or verify it without the cluster."
            ) from None


@dataclass(frozen=True)
class Checks(BaseChecks):
    store: GameStore

    def turn_work(self, array: ChunkedArray) -> int:
        rows = self.store.layout.grid.turns if array == self.store.win else 1
        return plain_turns(self.metadata.rules).work(rows)

    def are_chances(self, chunks: list[Floats]) -> bool:
        win, lose = chunks
        signs = np.signbit(np.minimum(win, lose) + 0.0)
        return not np.any(signs | ~(np.abs(win + lose - 1) <= _SUM_ROUNDING))

    def start_values(self, job: Job) -> Finding:
        array = self.store.start_win
        stored = as_worths(starts_read_by(self)(*array.spans(job.position)))
        return self._compare(array, job, stored[..., None, None, :])

    def win_values(self, job: Job) -> Finding:
        array = self.store.win
        if (stored := self._read(array, job.position)) is None:
            return Finding(chunk_name(array, job.position), 0, None)
        return self._compare(array, job, stored[..., None])

    def _compare(self, array: ChunkedArray, job: Job, stored: Floats) -> Finding:
        """`stored` ends in the first rows, the largest hands and the first halves of its turns."""
        name, chosen = chunk_name(array, job.position), chosen_turns(job, stored.shape[:5])
        if not len(chosen):
            return Finding(name, 0, 0.0)
        plain = plain_turns(self.metadata.rules)
        gaps: list[tuple[str, float]] = []
        scores, opponents = array.spans(job.position)
        strip, size = _strip(self, opponents), batch_turns(plain.most_states)
        second_seat = np.searchsorted(chosen, math.prod(stored.shape[1:5]))
        for batch in filter(
            len, np.split(chosen, sorted({second_seat, *range(0, len(chosen), size)}))
        ):
            cells = np.unravel_index(batch, stored.shape[:5])
            seat, score, opponent, own, other = cells
            turns = Turns(seat, score + scores.start, opponent + opponents.start, own, other)
            gaps += self.gaps(name, turns, strip, stored[cells]).items()
        name, gap = max(gaps, key=itemgetter(1))
        return Finding(name, len(chosen), gap)

    def gaps(self, name: str, turns: Turns, strip: Strip, stored: Floats) -> dict[str, float]:
        """The largest for some turns of the chunk with this name, by the chunk that has it."""
        rows, hands, halves = stored.shape[1:]
        played = plain_turns(self.metadata.rules).play(turns, strip, rows)
        return {name: largest_gap(played[:, :, -hands:, :halves], stored)}


def batch_turns(states: int) -> int:
    """How many turns of so many states share a plain pass."""
    return min(_BATCH_TURNS, math.ceil(_BATCH_STATES / states))


def as_worths(signed: Floats) -> Floats:
    return np.stack([signed + np.signbit(signed), signed - ~np.signbit(signed)], axis=-1)


def chunk_name(array: ChunkedArray, position: Position) -> str:
    return f"{array.name}/{array.key(position)}"


@lru_cache(maxsize=4)
def plain_turns(rules: Rules) -> PlainTurns:
    return PlainTurns(rules)


@lru_cache(maxsize=1)
def starts_read_by(checks: Checks) -> StartReader:
    """One cache of chunks for all the tasks of a run in this process."""
    return StartReader(checks.store.location, checks.metadata)


@lru_cache(maxsize=2)
def _strip(checks: Checks, opponents: range) -> Strip:
    signed = starts_read_by(checks)(opponents, range(checks.store.layout.grid.scores))
    return Strip(as_worths(signed), opponents.start)


def chosen_turns(job: Job, shape: tuple[int, ...]) -> Integers:
    """A sample has four turns at the chunk's edges, where the extreme chances and the seams are."""
    count = math.prod(shape)
    if isinstance(job.turns, range):
        return np.array(job.turns, np.int64)
    drawn = np.random.default_rng(job.position).choice(count, min(job.turns, count), replace=False)
    places = np.zeros((len(shape), 4), np.int64)
    places[1:4] = [0, 0, -1, -1], [0, -1, 0, -1], [-1] * 4
    corners = np.ravel_multi_index(tuple(places), shape, mode="wrap")
    return np.union1d(drawn, corners)


def largest_gap(played: Floats, stored: Floats) -> float:
    if not np.isfinite(stored).all():
        return 1.0
    size = np.maximum(np.maximum(np.abs(played), np.abs(stored)), _SMALLEST)
    return float(np.max(np.abs(played - stored) / size))
