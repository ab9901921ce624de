"""The tasks of `verify`. Each looks at one chunk of a finished store."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from operator import itemgetter

import numpy as np

from farkle_kernels.reference import Floats, Integers
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.hands import Hands
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.verify.equilibrium import SMALLEST, Claims, others_gaps, own_gaps
from farkle_solver.verify.plain_turns import Play, both_aims, smaller_aim
from farkle_solver.verify.stored import Stored
from farkle_solver.verify.turn_ends import StoredTurns, TurnEnds

# A sweep's input after a penalty is the last sweep's, moved by a neighbour's change in odds. That
# is within 1 + 2 tolerances of its final value, and a pass never enlarges a relative error. The
# fourth tolerance covers the cut-off past the goal.
TOLERANCES_ALLOWED = 4

_BATCH_TURNS, _BATCH_STATES = 128, 3_000_000
_BATCH_SCORES = 16  # a batch's turns all have the rows of its lowest score, so theirs lie so close

Start = tuple[int, ...]  # a seat, each score's index, and any counts of farkles
Cells = tuple[Integers, ...]  # of some turns in their chunk: the seat, the scores and the farkles
Gaps = Iterator[tuple[str, float]]  # each with the chunk that has it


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
class Checks:
    """Each array that the store has brings its own check."""

    store: GameStore
    metadata: Metadata
    run: str

    def has(self, name: str) -> bool:
        return any(array.name == name for array in self.store.arrays(self.metadata.full))

    def turn_work(self, array: ChunkedArray) -> int:
        """About how many options are weighed to check one turn of this array."""
        only_its_start = array.name == "start_win" and not self.has("offered")
        return _turn_ends(self.store.rules).work(
            1 if only_its_start else self.store.layout.grid.turns
        )

    def start_bytes(self, position: Position) -> tuple[list[str], bool]:
        """The damaged chunks here and, if there are none, whether any values are no chances."""
        stored = _stored(self)
        starts = [array for array in self.store.arrays() if array.name != "offered"]
        chunks = {a.name: chunk for a in starts if (chunk := stored.read(a, position)) is not None}
        damaged = [array.file(position) for array in starts if array.name not in chunks]
        disagree = not (damaged or stored.are_chances(position, chunks))
        for place in self._offer_chunks(position):
            if stored.read(self.store.offered, place) is None:
                damaged.append(self.store.offered.file(place))
        return damaged, disagree

    def start_values(self, job: Job) -> Finding:
        """The best play must gain its player just the regret, relative to the smaller chance.

        A turn's offers come from the same pass. Between two players that is made at both ends,
        since each offer has its own smaller chance.
        """
        store, stored, ends_of = self.store, _stored(self), _turn_ends(self.store.rules)
        array, places = store.arrays()[0], self._offer_chunks(job.position)
        name, block = array.file(job.position), stored.block(*array.spans(job.position))
        regrets, biases = (
            held.read(job.position).reshape(block.shape[:-1]) if self.has(held.name) else None
            for held in (store.start_regret, store.start_bias)
        )
        drift = TOLERANCES_ALLOWED * self.metadata.tol * store.layout.grid.may_fall

        def gaps(turns: StoredTurns, cells: Cells) -> Gaps:
            starts = block[cells]
            claims = Claims(
                *self._cases(turns, starts, places),
                np.zeros(len(starts)) if regrets is None else regrets[cells],
                None if biases is None else biases[cells],
                drift,
            )
            ends = ends_of(turns, stored, int(turns.scores[-1].max()) + 1 if places else 1)
            aims = both_aims(2) if places and regrets is None else smaller_aim(starts)
            with np.errstate(invalid="ignore"):  # from a stored value that is infinite
                play = Play(ends, aims, rolls=bool(places))
                found = own_gaps(play, aims, claims)
                if regrets is not None:
                    found = np.maximum(found, others_gaps(ends, play, aims, claims))
            by_case = np.fmin(found, 1.0).max(axis=0)
            yield name, float(by_case[0])
            for place in places:
                befores = store.layout.span(place[-1])
                yield store.offered.file(place), float(by_case[1:][befores].max())

        held = None if regrets is None else np.argwhere(regrets).T
        return self._finding(array, job, gaps, held)

    def win_values(self, job: Job) -> Finding:
        array, rules = self.store.win, self.store.rules
        name, chunk = array.file(job.position), _stored(self).read(array, job.position)
        if chunk is None:
            return Finding(name, 0, None)
        rows, columns = chunk.shape[-2:]
        held = Hands.of(rules).places if "hand" in array.dimensions else None

        def gaps(turns: StoredTurns, cells: Cells) -> Gaps:
            play = Play(_turn_ends(rules)(turns, _stored(self), rows), both_aims(rules.players)[:1])
            hands = np.array(DiceSet.of(rules, turns.seat).closed) - 1
            wins, own = chunk[cells], held[turns.seat] if held else list(range(columns))
            yield name, _gap(play.best[:rows, hands, 0].transpose(2, 0, 1), wins[..., own])
            yield name, float(not np.isnan(np.delete(wins, own, axis=-1)).all())

        return self._finding(array, job, gaps)

    def unstable(self, position: Position) -> list[tuple[Start, float]]:
        """Each regret here but 0, with its turn start: after one pass, its ring's least."""
        array, found = self.store.start_regret, []
        regrets, corner = array.read(position), [span.start for span in array.spans(position)]
        for seat, *place in np.argwhere(regrets).tolist():
            scores, farkles = np.add(place[: array.cut], corner).tolist(), place[array.cut :]
            turns = range(1 if self.store.layout.grid.may_fall else len(scores))
            ring = [((seat + j) % len(regrets), *scores[j:], *scores[:j], *farkles) for j in turns]
            found.append((min(ring), float(regrets[seat, *place])))
        return found

    def _offer_chunks(self, position: Position) -> list[Position]:
        """Those with the offers that the turns of this chunk can be made."""
        return self.store.offered.positions_at(position) if self.has("offered") else []

    def _cases(
        self, turns: StoredTurns, starts: Floats, places: list[Position]
    ) -> tuple[Integers, Floats]:
        """The totals and chances of `Claims`, with the offers of these chunks.

        A turn that follows a farkle is made none, so its start stands in for them.
        """
        totals, fresh = np.zeros((len(starts), 1), np.int64), starts[:, None, None]
        if not places:
            return totals, fresh
        befores = self.store.layout.span(places[-1][-1]).stop
        offers, chances = _turn_ends(self.store.rules).offers(turns, _stored(self), befores)
        chances = np.where(turns.farkles[-1, :, None, None, None] == 0, chances, fresh)
        return np.hstack([totals, offers]), np.hstack([fresh.repeat(chances.shape[2], 2), chances])

    def _finding(
        self,
        array: ChunkedArray,
        job: Job,
        gaps: Callable[[StoredTurns, Cells], Gaps],
        held: Integers | None = None,
    ) -> Finding:
        """The largest of the `gaps` of a job's turns, which are taken a batch at a time.

        The cells [axis, turn] that are `held` are too rare to be drawn, so a sample adds them.
        """
        grid, spans = self.store.layout.grid, array.spans(job.position)
        cells = _chosen(job, grid.seats, [*map(len, spans)], [grid.farkles] * grid.players)
        if held is not None and isinstance(job.turns, int):
            drawn = {*map(tuple, cells.T.tolist())}
            cells = np.hstack([cells, held[:, [tuple(c) not in drawn for c in held.T.tolist()]]])
        size = min(
            _BATCH_TURNS, math.ceil(_BATCH_STATES / _turn_ends(self.store.rules).most_states)
        )
        corner, found = [[span.start] for span in spans], [(array.file(job.position), 0.0)]
        for seat in range(grid.seats):
            own = cells[:, cells[0] == seat]
            own = own[:, np.argsort(own[1] // _BATCH_SCORES, kind="stable")]
            for first in range(0, own.shape[1], size):
                batch = own[:, first : first + size]
                scores, farkles = np.split(batch[1:], 2)
                found += gaps(StoredTurns(seat, scores + corner, farkles), tuple(batch))
        name, gap = max(found, key=itemgetter(1))
        return Finding(name, cells.shape[1], gap)


_turn_ends = lru_cache(maxsize=2)(TurnEnds)


@lru_cache(maxsize=1)
def _stored(checks: Checks) -> Stored:
    """One cache of chunks for all the tasks of a run in this process."""
    return Stored(checks.store, checks.metadata)


def _chosen(job: Job, seats: int, sides: list[int], streaks: list[int]) -> Integers:
    """[axis, turn] the `Cells` of a job's turns, in a chunk with these sides.

    Turns that share a last round's tables come together: those with the same other scores, and
    then those whose later chasers are as far apart. A sample has four turns at the chunk's
    corners, where the extreme chances and the seams are.
    """
    shape = seats, *sides[:0:-1], *streaks, sides[0]
    if isinstance(job.turns, range):
        chosen = np.array(job.turns, np.int64)
    else:
        count, rng = math.prod(shape), np.random.default_rng(job.position)
        places = np.zeros((len(shape), 4), np.int64)
        places[1 : len(sides)], places[len(sides)], places[-1] = [0, -1, 0, -1], -1, [0, 0, -1, -1]
        corners = np.ravel_multi_index(tuple(places), shape, mode="wrap")
        chosen = np.union1d(rng.choice(count, min(job.turns, count), replace=False), corners)
    seat, *rest, own = np.unravel_index(chosen, shape)
    scores, farkles = [own, *rest[len(sides) - 2 :: -1]], rest[len(sides) - 1 :]
    for later in range(3, len(sides)):
        scores[later] = (scores[2] + scores[later]) % sides[later]
    return np.array([seat, *scores, *farkles])


def _gap(played: Floats, stored: Floats) -> float:
    """The largest, relatively."""
    if not np.isfinite(stored).all():
        return 1.0
    size = np.maximum(np.maximum(np.abs(played), np.abs(stored)), SMALLEST)
    return float(np.max(np.abs(played - stored) / size))
