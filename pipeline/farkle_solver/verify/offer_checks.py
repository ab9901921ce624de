"""The tasks of `verify` under piggybacking, where a turn also gives its offers."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from farkle_solver.game.rules import Rules
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.verify.checks import Checks, as_worths, chunk_name, largest_gap, starts_read_by
from farkle_solver.verify.plain_offers import PlainOffers
from farkle_solver.verify.plain_turns import Floats, Strip, Turns


@dataclass(frozen=True)
class OfferChecks(Checks):
    def turn_work(self, array: ChunkedArray) -> int:
        return super().turn_work(self.store.win) * (array != self.store.offered)

    def start_bytes(self, position: Position) -> tuple[list[str], bool]:
        (damaged, disagree), offered = super().start_bytes(position), self.store.offered
        places = [(*position, before) for before in range(position[1] + 1)]
        damaged += [chunk_name(offered, p) for p in places if self._read(offered, p) is None]
        return damaged, disagree

    def gaps(self, name: str, turns: Turns, strip: Strip, stored: Floats) -> dict[str, float]:
        """A turn start's offers are checked along with it."""
        rows, hands, halves = stored.shape[1:]
        theirs = np.stack([self._theirs(*turn) for turn in zip(*turns, strict=True)], axis=1)
        plain, grid = _plain(self.metadata.rules), self.store.layout.grid
        best, offered = plain.play_offered(turns, strip, as_worths(theirs), grid.turns)
        gaps = {name: largest_gap(best[:, :rows, -hands:, :halves], stored)}
        for turn in np.flatnonzero(turns.opponent_farkles == 0) if halves == 2 else ():
            seat, score, opponent, farkles, _ = (int(field[turn]) for field in turns)
            (i, b), (j, d) = (divmod(s, self.store.layout.chunk_steps) for s in (score, opponent))
            for k in range(j + 1):
                own = starts_read_by(self).offer_chunk((i, j, k))[seat, b, d, :, farkles]
                totals = np.maximum(opponent - np.array(self.store.layout.span(k)), 0)
                chunk = chunk_name(self.store.offered, (i, j, k))
                gap = largest_gap(offered[turn, totals], as_worths(own))
                gaps[chunk] = max(gaps.get(chunk, 0.0), gap)
        return gaps

    def _theirs(self, seat: int, score: int, opponent: int, _: int, farkles: int) -> Floats:
        """[the score after a bank, hand - 1] the opponent's signed chance."""
        layout, read = self.store.layout, starts_read_by(self).offer_chunk
        (i, b), (j, d) = (divmod(int(each), layout.chunk_steps) for each in (score, opponent))
        seat, below = (seat + 1) % layout.grid.seats, (layout.span(i).start, layout.grid.dice)
        line = [read((j, k, i))[seat, d, :, b, farkles] for k in range(i, layout.count)]
        return np.concatenate([np.zeros(below), *line])


@lru_cache(maxsize=4)
def _plain(rules: Rules) -> PlainOffers:
    return PlainOffers(rules)
