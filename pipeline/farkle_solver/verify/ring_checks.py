"""The tasks of `verify` for three and more players. Each looks at one chunk of a finished store."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from farkle_solver.game.rules import Rules
from farkle_solver.solver.rings.ring_store import RingStore
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.store.reader import BlockReader
from farkle_solver.verify.checks import (
    BaseChecks,
    Finding,
    Job,
    chosen_turns,
    chunk_name,
    largest_gap,
)
from farkle_solver.verify.plain_rings import PlainRings
from farkle_solver.verify.plain_turns import Floats

_SUM_ROUNDING = 1e-12
_TILT = 1e-10  # of the player's own worth: plays as close as that may tie

Start = tuple[int, ...]  # a seat, and each score in steps


@dataclass(frozen=True)
class RingChecks(BaseChecks):
    store: RingStore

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
        stored, (own, *others) = array.read(job.position), array.spans(job.position)
        lines = BlockReader(array.axis, array.read)(*others, range(own.start, array.axis.length))
        plain, gap, chosen = (
            _plain_rings(self.metadata.rules),
            0.0,
            chosen_turns(job, regrets.shape),
        )
        for seat, *place in np.transpose(np.unravel_index(chosen, regrets.shape)).tolist():
            scores = tuple(span[index] for span, index in zip((own, *others), place, strict=True))
            line = lines[(seat + 1) % len(lines), *place[1:], place[0] :]
            turn = _Turn(plain, seat, scores, line)
            gap = max(gap, turn.gap(stored[seat, *place], regrets[seat, *place]))
        return Finding(chunk_name(array, job.position), len(chosen), gap)


@dataclass(frozen=True)
class _Turn:
    plain: PlainRings
    seat: int
    scores: tuple[int, ...]
    line: Floats

    def gap(self, stored: Floats, regret: float) -> float:
        """The best play must gain the player just the regret, relative to the smaller chance.

        Where that is 0, it must also give the others their chances, which are compared as they are.
        """
        aim = np.eye(len(stored))[0] - (stored[0] > 0.5)
        played = self._play(aim)
        gap = largest_gap(played @ aim, stored @ aim + regret)
        others = 0.0 if regret else float(np.abs(played - stored).max())
        return max(gap, others if others < _SUM_ROUNDING else self._gap_among_ties(stored, aim))

    def _gap_among_ties(self, stored: Floats, aim: Floats) -> float:
        """Plays that tie for their player may differ for the others: any chance between will do."""
        tilts = np.eye(len(aim)) * max(_TILT * abs(float(stored @ aim)), 1e-300)
        least, most = (np.diag([self._play(aim + s * t) for t in tilts]) for s in (-1, 1))
        return float(np.abs(stored - stored.clip(least, most))[1:].max())

    def _play(self, aim: Floats) -> Floats:
        return self.plain.play(self.seat, self.scores, self.line, aim)


@lru_cache(maxsize=2)
def _plain_rings(rules: Rules) -> PlainRings:
    return PlainRings(rules)
