"""Everyone's chances once a player has banked the goal, worked out afresh from the rules.

Each chaser either passes the top score and holds it, or drops out. Under piggybacking, one who
passes it offers that bank to the next, and one who drops out leaves no offer. Scores are in steps.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from farkle_kernels.reference import Floats, Integers, PlainSets
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.store.reader import keeping
from farkle_solver.verify.plain_turns import Ends, Play, both_aims

_CHASES_AT_ONCE, _CACHE_BYTES = 16, 200_000_000
_LEVEL = {"leader": (0.0, 1.0), "split": (0.5, 0.5), "chaser": (1.0, 0.0)}  # chaser, then holder


class Chaser(NamedTuple):
    gap: int  # to the top score
    least: int  # that may be banked
    may_take: bool  # an offer


Chasers = tuple[Chaser, ...]


class LastRound:
    """`sets` are each seat's, or one for all. A turn is cut off `margin` steps past its aim."""

    def __init__(self, rules: Rules, sets: list[PlainSets], margin: int) -> None:
        self._rules, self._grid, self._sets, self._margin = rules, Grid.of(rules), sets, margin
        new = self._new_offered_chases if rules.turn.piggyback else self._new_chases
        self._chases = keeping(new, _CACHE_BYTES)
        self._last_turns = cache(self._new_last_turns)

    def chances(self, seat: int, chasers: Chasers, count: int, total: int | None = None) -> Floats:
        """[steps, hand - 1, player] with a top score that is so many steps higher, up to `count`.

        The players are its holder and then the chasers, of whom the first has this seat. That one
        is offered any `total`, which is as many steps higher. With no offer, one hand is for all.
        """
        if not chasers:
            return np.ones((count, 1, 1))
        first, later, seat = chasers[0], chasers[1:], seat % len(self._sets)
        gaps = first.gap + np.arange(count)
        offers = total + np.arange(count) if total is not None and first.may_take else None
        if later:
            own, drops_out, *behind = self._chase(seat, first, later, gaps, offers).T
            holder, *others = drops_out * self.chances(seat + 1, later, count).T
            return np.array([holder, own, *np.add(behind, others)]).T
        fresh = self._last_turn(seat, gaps, first.least)[0, :, -1:]
        taken = fresh if offers is None else self._last_turn(seat, gaps, first.least, offers)[1]
        return np.stack([np.minimum(fresh, taken)[..., 1], np.maximum(fresh, taken)[..., 0]], -1)

    def _last_turn(
        self, seat: int, gaps: Integers, least: int, total: Integers | int = 0
    ) -> Floats:
        """[best or rolling, ..., hand - 1, outcome]. A least bank over the gap wins outright."""
        needed = np.maximum(np.maximum(gaps, least) - total, -1)
        return np.asarray(self._last_turns(seat)[:, (least > gaps).astype(int), needed + 1])

    def _new_last_turns(self, seat: int) -> Floats:
        """[best or rolling, whether just enough wins, steps needed + 1, hand - 1, outcome].

        The outcomes are that the last chaser wins, and that the holder does.
        """
        grid = self._grid
        most = grid.scores + grid.players * (2 * grid.turns + self._margin + 2 * _CHASES_AT_ONCE)
        bank = np.tile([1.0, 0.0], (most + self._margin + 3, 2, 1, 1))
        bank[most, 0] = _LEVEL[self._rules.end.tie]
        play = Play(_ends(self._sets[seat], bank, most), both_aims(2), rolls=True)
        return np.abs([play.best, play.rolling])[:, most + 1 :: -1].transpose(0, 4, 1, 2, 3)

    def _chase(
        self, seat: int, chaser: Chaser, later: Chasers, gaps: Integers, offers: Integers | None
    ) -> Floats:
        """[case, hand - 1, outcome] of a chaser with these gaps and offers, whom others follow.

        The outcomes are that this chaser wins, that the top score is not passed, and that it is
        and each later chaser wins. Each step more widens their gaps.
        """
        needed = np.maximum(gaps + 1, chaser.least)
        steps = needed - chaser.gap
        wider, pieces = (later[0].gap + steps) % _CHASES_AT_ONCE, []
        for first in np.unique(steps - wider).tolist():
            behind = tuple(each._replace(gap=each.gap + first) for each in later)
            cases = steps - wider == first
            if not self._rules.turn.piggyback:
                pieces.append(self._chases(seat, behind)[wider[cases], needed[cases], None])
                continue
            table = self._chases(seat, behind, chaser.gap + first)
            if offers is None:
                pieces.append(table[wider[cases], 0, -1:])
            else:
                places = (offers - needed + self._grid.turns + 1).clip(0, table.shape[1] - 1)
                pieces.append(table[wider[cases], places[cases]])
        return np.concatenate(pieces)

    def _passed(self, seat: int, later: Chasers, count: int, total: int | None = None) -> Floats:
        """`chances`, as the outcomes of this seat's chase."""
        return np.insert(self.chances(seat + 1, later, count, total), 1, 0.0, axis=-1)

    def _new_chases(self, seat: int, later: Chasers) -> Floats:
        """[wider, steps needed, outcome] for these gaps and the next, which share their banks."""
        count, outcomes = _CHASES_AT_ONCE, len(later) + 2
        passed = self._passed(seat, later, count + self._margin)
        # No one lies farther from the top than the goal, beyond a later chaser.
        most = later[0].gap + count + self._grid.scores
        bank = np.zeros((most + self._margin + 1, count, 1, outcomes))
        bank[most:] = passed[np.arange(self._margin + 1)[:, None] + np.arange(count)]
        play = Play(_ends(self._sets[seat], bank, most), both_aims(outcomes)[:1])
        return play.chances()[0, :, most::-1].copy()

    def _new_offered_chases(self, seat: int, later: Chasers, total: int) -> Floats:
        """[wider, offer, hand - 1, outcome] where a bank of `total` leaves these gaps.

        That bank is the next offer, so here a table serves just one number of steps needed. The
        first offer is none, and the others run from a whole turn under those steps to above them.
        """
        grid, count, outcomes = self._grid, _CHASES_AT_ONCE, len(later) + 2
        passed = self._passed(seat, later, count + grid.scores + self._margin, total)
        bank = passed[np.arange(-total, len(passed)).clip(0), None].repeat(count, axis=1)
        needed = total + np.arange(count)
        offers = np.pad(needed[:, None] + np.arange(-grid.turns, grid.scores), [(0, 0), (1, 0)])
        play = Play(_ends(self._sets[seat], bank, needed), both_aims(outcomes)[:1], rolls=True)
        return np.asarray(play.answers(offers)[0])


class MovedLastRound:
    """`LastRound`, where a variant changes the banks that reach the goal, so gaps say too little.

    reached[score, total] is the top score that a bank gives, from the goal up, or else negative.
    """

    def __init__(self, rules: Rules, sets: list[PlainSets], reached: Integers) -> None:
        self._rules, self._sets, self._reached = rules, sets, reached
        self._tops = np.arange(max(reached.max(), 0) + 1)
        self._chases = keeping(self._new_chases, _CACHE_BYTES)

    def chances(self, seat: int, chasers: Chasers, count: int, total: int | None = None) -> Floats:
        if not chasers:
            return np.ones((count, 1, 1))
        table = self._chases(seat % len(self._sets), chasers)
        tops = np.arange(count).clip(max=len(table) - 1)
        return np.asarray(table[tops, (total or 0) * chasers[0].may_take])

    def _new_chases(self, seat: int, chasers: Chasers) -> Floats:
        """[top, the holder's gap to the goal before, hand - 1, player]. A gap of 0 is no offer."""
        (first, *later), count = chasers, len(self._tops)
        reached, offers = self._reached[-first.gap], bool(self._rules.turn.piggyback)
        passed = self.chances(seat + 1, tuple(later), count, first.gap)[reached.clip(0), None]
        passed = np.insert(passed, 1, 0.0, axis=-1)
        farkle = np.insert(self.chances(seat + 1, tuple(later), count)[:, -1:], 0, 0.0, axis=-1)
        gaps, pieces = np.arange(len(self._reached) * first.may_take + 1), []
        for tops in np.split(self._tops, range(_CHASES_AT_ONCE, count, _CHASES_AT_ONCE)):
            leads = reached[:, None] - tops
            bank = np.where(leads[..., None, None] > 0, passed, farkle[tops])
            if not later:
                bank[leads == 0] = _LEVEL[self._rules.end.tie]
            ends = Ends(self._sets[seat], bank, farkle[tops], leads >= bool(later))
            totals = np.minimum(tops[:, None] + gaps, len(reached) - 2) * (gaps > 0)
            pieces.append(Play(ends, both_aims(len(later) + 2)[:1], rolls=offers).answers(totals))
        return np.concatenate(pieces, axis=1)[0, ...][..., [1, 0, *range(2, len(later) + 2)]]


def _ends(sets: PlainSets, bank: Floats, least: Integers | int) -> Ends:
    """Of chases that may bank from some rows on. A farkle has the second outcome."""
    rows, turns, _, outcomes = bank.shape
    farkle = np.tile(np.eye(outcomes)[1], (turns, 1, 1))
    return Ends(sets, bank, farkle, np.arange(rows)[:, None] >= np.full(turns, least))
