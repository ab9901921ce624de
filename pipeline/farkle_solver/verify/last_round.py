"""Everyone's chances once a player has banked the goal, worked out afresh from the rules.

Each chaser either passes the top score and holds it, or drops out. Scores are in steps.
"""

from functools import cache, lru_cache

import numpy as np

from farkle_kernels.reference import Floats, Integers, PlainSets
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.verify.plain_turns import Ends, Play, both_aims

_CHASES_AT_ONCE = 16
_LEVEL = {"leader": (0.0, 1.0), "split": (0.5, 0.5), "chaser": (1.0, 0.0)}  # chaser, then holder

Chasers = tuple[tuple[int, int], ...]  # each one's gap to the top score, and least bank


class LastRound:
    """`sets` are each seat's, or one for all. A turn is cut off `margin` steps past its aim."""

    def __init__(self, rules: Rules, sets: list[PlainSets], margin: int) -> None:
        self._rules, self._grid, self._sets, self._margin = rules, Grid.of(rules), sets, margin
        self._chases = lru_cache(maxsize=512)(self._new_chases)
        self._last_turns = cache(self._new_last_turns)

    def chances(self, seat: int, chasers: Chasers, count: int) -> Floats:
        """[steps, player] with a top score that is so many steps higher, up to `count`.

        The players are its holder and then the chasers, of whom the first has this seat.
        """
        if not chasers:
            return np.ones((count, 1))
        (gap, least), later, seat = chasers[0], chasers[1:], seat % len(self._sets)
        gaps = gap + np.arange(count)
        if not later:
            return self._last_turn(seat, gaps, least)[0, :, -1, ::-1]
        needed = np.maximum(gaps + 1, least)
        own, drops_out, *behind = self._chase(seat, needed, later, needed - gap).T
        holder, *others = drops_out * self.chances(seat + 1, later, count).T
        return np.column_stack([holder, own, *np.add(behind, others)])

    def taken(self, seat: int, gaps: Integers, least: Integers, total: Integers) -> Floats:
        """[..., hand - 1, player] as `chances`, where the last chaser takes an offer of `total`."""
        return self._last_turn(seat % len(self._sets), gaps, least, total)[1, ..., ::-1]

    def _last_turn(
        self, seat: int, gaps: Integers, least: Integers | int, total: Integers | int = 0
    ) -> Floats:
        """[best or rolling, ..., hand - 1, outcome]. A least bank over the gap wins outright."""
        needed = np.maximum(np.maximum(gaps, least) - total, -1)
        return np.asarray(self._last_turns(seat)[:, (least > gaps).astype(int), needed + 1])

    def _new_last_turns(self, seat: int) -> Floats:
        """[best or rolling, whether just enough wins, steps needed + 1, hand - 1, outcome].

        The outcomes are that the last chaser wins, and that the holder does.
        """
        grid = self._grid
        most = grid.scores + grid.players * (grid.turns + self._margin + 2 * _CHASES_AT_ONCE)
        bank = np.tile([1.0, 0.0], (most + self._margin + 3, 2, 1, 1))
        bank[most, 0] = _LEVEL[self._rules.end.tie]
        ends = Ends(self._sets[seat], bank, np.tile([0.0, 1.0], (2, 1)), np.full(2, most))
        play = Play(ends, both_aims(2), rolls=True)
        return np.abs([play.best, play.rolling])[:, most + 1 :: -1].transpose(0, 4, 1, 2, 3)

    def _chase(self, seat: int, needed: Integers, later: Chasers, steps: Integers) -> Floats:
        """[case, outcome] of a chaser whose `needed` would raise the top score by `steps`.

        The outcomes are that this chaser wins, that the steps are not banked, and that they are
        and each later chaser wins. Each step more widens the gaps.
        """
        wider = (later[0][0] + steps) % _CHASES_AT_ONCE
        chances, firsts = np.empty((len(needed), len(later) + 2)), steps - wider
        for first in np.unique(firsts).tolist():
            table = self._chases(seat, tuple((gap + first, least) for gap, least in later))
            cases = firsts == first
            chances[cases] = table[wider[cases], needed[cases]]
        return chances

    def _new_chases(self, seat: int, later: Chasers) -> Floats:
        """[wider, steps needed, outcome] for these gaps and the next, which share their banks."""
        count, outcomes = _CHASES_AT_ONCE, np.eye(len(later) + 2)
        passed = np.insert(self.chances(seat + 1, later, count + self._margin), 1, 0.0, axis=1)
        # No one lies farther from the top than the goal, beyond a later chaser.
        most = later[0][0] + count + self._grid.scores
        bank = np.zeros((most + self._margin + 1, count, 1, len(outcomes)))
        bank[most:, :, 0] = passed[np.arange(self._margin + 1)[:, None] + np.arange(count)]
        ends = Ends(self._sets[seat], bank, outcomes[[1] * count], np.full(count, most))
        return Play(ends, both_aims(len(outcomes))[:1]).chances()[0, :, most::-1].copy()
