"""The estimate as policies play by it, with a last round that is cheap in any number of games.

An exact last round costs too much to build for every turn at a large table. So a policy's *hopes*
of holding the top score are a product: each chaser's chance of failing, if only the highest of the
later ones followed. That is exact for up to two chasers, and all positions share a few slabs. Under
piggybacking a slab serves far fewer, so there each chaser is taken to be the last.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from farkle_kernels.signed import SMALLEST
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game.dice import dice_sets
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Handover
from farkle_solver.solver.solved.estimated import Estimated, Pairs, pair_rules
from farkle_solver.solver.turns.grouping import groups
from farkle_solver.solver.turns.last_round import CACHE_BYTES, LastRound, handed_on
from farkle_solver.solver.turns.ways import Slab
from farkle_solver.store.reader import keeping

_TOPS_AT_ONCE = 256


class _Chase:
    """One chaser of a game of two, who may be followed by the other."""

    def __init__(self, rules: Rules) -> None:
        self._round, self._kept = LastRound(rules), keeping(self.failing, CACHE_BYTES)

    def failing(self, slab: Slab) -> Floats:
        """As `LastRound.build`, with one outcome: the log of the first one's chance of failing."""
        held = self._held(slab)
        if slab.later:
            held = np.minimum(held - self._held(slab.after_first(slab.tops, False)), 0.0)
        return held

    def lines(self, seat: int, chasers: Integers, count: int, before: Integers | None) -> Floats:
        """[line, top score from the goal up, hand] the same, as `LastRound.lines` has them."""
        return self._round.lines(seat, chasers, count, before=before, read=self._read)[..., 0]

    def _read(self, slab: Slab) -> Floats:
        """With more top scores than it asks for, so that turns of many lengths share a slab."""
        stop = slab.tops.stop + -len(slab.tops) % _TOPS_AT_ONCE
        return self._kept(slab._replace(tops=range(slab.tops.start, stop)))

    def _held(self, slab: Slab) -> Floats:
        chances = self._round.build(slab)
        held, passed = chances[..., -1:], chances[..., :-1].sum(axis=-1, keepdims=True)
        near_one = np.log1p(-np.minimum(passed, 0.5))
        return np.where(passed < 0.5, near_one, np.log(np.maximum(held, SMALLEST)))


class Hopeful(Estimated):
    """A play needs only its own chance, so a cell has all the others' together, and then that.

    Its last turns need no `pairs`.
    """

    def __init__(self, rules: Rules, pairs: Pairs) -> None:
        super().__init__(rules, pairs)
        self._columns = 2
        self._chase_in: Callable[[Rules], _Chase] = cache(_Chase)

    def last_rounds(
        self, seat: int, chasers: Integers, count: int, farkles: Integers, before: Integers | None
    ) -> Floats:
        held = np.zeros((chasers.shape[1], count, self.hands))
        for place in range(len(chasers)):
            places = self._with_follower(chasers, place)
            scores, offered = np.take_along_axis(chasers, places, 0), None if place else before
            for sets, some in groups(*self._sets(seat + 1 + places)):
                chase, own = self._chase(sets)
                held[some] += chase.lines(own, scores[:, some], count, offered)
        return _as_cells(held)

    def hopes(self, after: Slab) -> Floats:
        chasers = np.array([after.scores[0], *after.later])
        held = np.zeros((len(after.tops), self.hands))
        for place, score in enumerate(chasers.tolist()):
            places = self._with_follower(chasers[:, None], place)[:, 0]
            chase, own = self._chase(self._sets(after.seat + places).tolist())
            later, befores = tuple(chasers[places[1:]].tolist()), after.befores[: int(not place)]
            scores, farkles = range(score, score + 1), (0,) * (1 + len(later))
            slab = Slab(own, scores, later, farkles, befores, after.tops, of_lengths=False)
            held += chase.failing(slab)[0, -1, ..., 0]
        return handed_on(_as_cells(held))

    def _with_follower(self, chasers: Integers, place: int) -> Integers:
        """[one or two, line] this place, and that of any chaser who is taken to follow it."""
        own, later = np.full(chasers.shape[1], place), chasers[place + 1 :]
        if self.grid.has_offers or not len(later):
            return own[None]
        return np.array([own, place + 1 + later.argmax(axis=0)])

    def _sets(self, seats: Integers) -> Integers:
        return seats % len(dice_sets(self.rules))

    def _chase(self, sets: Sequence[int]) -> tuple[_Chase, int]:
        """That of one or two chasers with these dice sets, and the first one's seat in it."""
        return self._chase_in(pair_rules(self.rules, sets[0], sets[-1])), int(sets[0] > sets[-1])

    def _dropped_out(
        self, over: Handover, seat: int, chasers: int, top: Integers
    ) -> tuple[Floats, Integers]:
        return np.tile([1.0, 0.0], (len(top), 1)), np.maximum(over.least, over.passing)

    def _scaled(self, chances: list[Floats]) -> Floats:
        return super()._scaled([np.asarray(sum(chances[:-1])), chances[-1]])


def _as_cells(held: Floats) -> Floats:
    """From the log of the chance of holding the top score."""
    return np.stack([np.abs(np.expm1(held)), np.exp(held)], axis=-1)
