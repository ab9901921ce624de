"""The estimate as policies play by it, with a last round that is cheap in any number of games.

An exact last round costs too much to build for every turn at a large table. So a policy's *hopes* of
holding the top score are a product: each chaser's chance of failing, if only the highest of the
later ones followed. That is exact for up to two chasers, and all positions share a few slabs. Under
piggybacking a slab serves far fewer, so there each chaser is taken to be the last.
"""

from collections.abc import Callable
from functools import cache

import numpy as np

from farkle_kernels.signed import SMALLEST
from farkle_kernels.simd import Floats, Integers
from farkle_solver.game.dice import dice_sets
from farkle_solver.game.rules import Rules
from farkle_solver.game.starts import Handover
from farkle_solver.solver.solved.estimated import Estimated, Pairs, pair_rules
from farkle_solver.solver.turns.grouping import groups
from farkle_solver.solver.turns.last_round import LastRound, handed_on, keeping
from farkle_solver.solver.turns.ways import Slab

_TOPS_AT_ONCE = 256  # so that turns of many lengths share a slab


class _Chase:
    """One chaser of a game of two, who may be followed by the other."""

    def __init__(self, rules: Rules) -> None:
        self._round, self._kept = LastRound(rules), keeping(self.failing)

    def failing(self, slab: Slab) -> Floats:
        """As `LastRound.build`, with one outcome: the log of the first one's chance of failing."""
        held = self._held(slab)
        if slab.later:
            held = np.minimum(held - self._held(slab.after_first(slab.tops, False)), 0.0)
        return held

    def lines(self, seat: int, chasers: Integers, count: int, before: Integers | None) -> Floats:
        """[line, top score from the goal up, hand] the same, as `LastRound.lines` has them."""
        tops = -(-count // _TOPS_AT_ONCE) * _TOPS_AT_ONCE
        found = self._round.lines(seat, chasers, tops, before=before, read=self._kept)
        return found[:, :count, :, 0]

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
        held, lines = np.zeros((chasers.shape[1], count, self.hands)), np.arange(chasers.shape[1])
        for place in range(len(chasers)):
            followers = self._followers(chasers, place)
            offered = None if place else before
            by_dice = followers * (len(dice_sets(self.rules)) > 1)
            for _, some in groups(by_dice[0] if len(followers) else 0 * lines):
                chase, own = self._chase(seat + 1, place, *followers[:, some][:, 0])
                scores = np.vstack([chasers[place], chasers[followers, lines]])[:, some]
                held[some] += chase.lines(own, scores, count, offered)
        return _as_cells(held)

    def hopes(self, after: Slab) -> Floats:
        chasers = np.array([after.scores[0], *after.later])
        held = np.zeros((len(after.tops), self.hands))
        for place, score in enumerate(chasers.tolist()):
            followers = self._followers(chasers[:, None], place)[:, 0]
            chase, own = self._chase(after.seat, place, *followers)
            later, befores = tuple(chasers[followers].tolist()), after.befores[: int(not place)]
            scores, farkles = range(score, score + 1), (0,) * (1 + len(later))
            slab = Slab(own, scores, later, farkles, befores, after.tops, of_lengths=False)
            held += chase.failing(slab)[0, -1, ..., 0]
        return handed_on(_as_cells(held))

    def _followers(self, chasers: Integers, place: int) -> Integers:
        """[none or one, line] the place of the chaser who is taken to follow this one."""
        later = chasers[place + 1 :]
        if self.grid.has_offers or not len(later):
            return later[:0]
        return np.asarray(place + 1 + later.argmax(axis=0)[None])

    def _chase(self, first: int, *places: int) -> tuple[_Chase, int]:
        """That of one or two chasers, who count from the seat `first`. And the seat to start it."""
        sets = len(dice_sets(self.rules))
        own, other = ((first + place) % sets for place in (places[0], places[-1]))
        return self._chase_in(pair_rules(self.rules, own, other)), int(own > other)

    def _dropped_out(
        self, over: Handover, seat: int, chasers: int, top: Integers
    ) -> tuple[Floats, Integers]:
        return np.tile([1.0, 0.0], (len(top), 1)), np.maximum(over.least, over.passing)

    def _scaled(self, chances: list[Floats]) -> Floats:
        return super()._scaled([np.asarray(sum(chances[:-1])), chances[-1]])


def _as_cells(held: Floats) -> Floats:
    """From the log of the chance of holding the top score."""
    return np.stack([np.abs(np.expm1(held)), np.exp(held)], axis=-1)
