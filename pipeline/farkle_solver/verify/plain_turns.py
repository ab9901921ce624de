"""One turn in the plainest way: the dice's odds, what each end gives, and the best play.

An end gives the chance of each outcome, of which the first is the player's own win. A play makes
the most of an *aim*, which weighs those chances. Two aims mean the same: the player's own chance,
and minus the sum of the others. Each keeps its digits where it is small, so nothing is ever
subtracted from 1.
"""

from fractions import Fraction
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.reference import Floats, Integers, PlainSets, plain_chances, plain_values
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.odds import cause_chances, rolls, score_sets
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import hand_after, keeps
from farkle_solver.game.winning import WON

_CUTOFF = 1e-14
_HALF_WEIGHT = 10.0  # the total, in steps, whose bank weighs a half


class Ends(NamedTuple):
    """The ways in which some turns with the same dice can end. The last row is always banked."""

    sets: PlainSets
    bank: Floats  # [row, turn, offered hand - 1, outcome], where a single hand stands for all
    farkle: Floats  # [turn, cause, outcome], where a single cause stands for all
    allowed: NDArray[np.bool_]  # [row, turn] whether it may be banked
    to_go: Integers | None = None  # [turn] the row that wins, under an exact finish

    def only(self, turn: int) -> "Ends":
        to_go = None if self.to_go is None else self.to_go[[turn]]
        bank, allowed = self.bank[:, [turn]], self.allowed[:, [turn]]
        return Ends(self.sets, bank, self.farkle[[turn]], allowed, to_go)

    def weights(self) -> Floats:
        """[row, hand - 1, turn] of the banks, by which a store's bias holds a play."""
        rows, _, hands, _ = self.bank.shape
        totals = np.arange(rows)[:, None, None] + np.arange(hands)[:, None] / hands
        # A sure win weighs nothing.
        is_open = np.moveaxis(self.bank[..., 1:].sum(axis=-1), 1, 2) > 0
        return np.asarray(totals / (totals + _HALF_WEIGHT) * is_open)


class Play:
    """The best play of some turns for each of `aims` [aim, turn, outcome].

    The player takes a farkle to be worth `bias` [aim, turn] more than it is, and a bank `tilt`
    [turn] times its weight more. `best` has each state's worth by [row, hand - 1, aim, turn]. With
    `rolls`, `rolling` has that of rolling there, and the play can answer offers.
    """

    def __init__(
        self,
        ends: Ends,
        aims: Floats,
        bias: Floats | float = 0.0,
        tilt: Floats | None = None,
        rolls: bool = False,
    ) -> None:
        rows, turns, hands, outcomes = ends.bank.shape
        ends = ends._replace(
            bank=ends.bank[:, :, ends.sets.handed] if hands > 1 else ends.bank,
            farkle=np.broadcast_to(ends.farkle, (turns, ends.sets.farkle.shape[1], outcomes)),
        )
        aims = np.broadcast_to(aims, (len(aims), turns, outcomes))
        worths = np.einsum("rtho,ato->rhat", ends.bank, aims)
        if tilt is not None:
            worths += (tilt * ends.weights())[:, :, None]
        bank = np.where(ends.allowed[:, None, None], worths, -np.inf)
        bank[-1], count = worths[-1], len(aims) * turns
        farkle = (np.einsum("tco,ato->cat", ends.farkle, aims) + bias).reshape(-1, count)
        to_go = None if ends.to_go is None else np.tile(ends.to_go, len(aims))
        rolling = np.zeros((rows * rolls, len(ends.sets.farkle), count))
        bank = bank.reshape(rows, -1, count)
        best = plain_values(ends.sets, bank, farkle, aims[..., 0].ravel(), to_go, rolling)
        self._ends, self._pass = ends, (bank, best, to_go)
        self.best, self.rolling = (
            table.reshape(*table.shape[:2], len(aims), turns) for table in (best, rolling)
        )

    def chances(self) -> Floats:
        """[aim, turn, row, outcome] that this play gives from the full hand."""
        return np.reshape(self._states[:, :, -1], (*self.best.shape[2:], len(self.best), -1))

    def worths(self, totals: Integers) -> Floats:
        """[aim, turn, offer, hand - 1] of the better answer to offers of totals [turn, offer].

        A total of 0 or less is no offer.
        """
        return np.maximum(self._taken(totals), self.best[0, -1, ..., None, None])

    def answers(self, totals: Integers) -> Floats:
        """The same answers' chances, as [..., outcome]. Of equal ones, a fresh hand is taken."""
        takes = self._taken(totals) > self.best[0, -1, ..., None, None]
        fresh = self.chances()[:, :, :1, None]
        taken = self._rolled(totals.clip(0)) if takes.any() else fresh
        return np.where(takes[..., None], taken, fresh)

    def _taken(self, totals: Integers) -> Floats:
        if not len(self.rolling):
            return np.full((*totals.shape, 1), -np.inf)
        rolling = self.rolling[totals.clip(0), :, :, np.arange(len(totals))[:, None]]
        return np.where(totals[..., None] > 0, np.moveaxis(rolling, -1, 0), -np.inf)

    @cached_property
    def _states(self) -> Floats:
        """[aim and turn, row, hand - 1, outcome]."""
        return plain_chances(self._ends.sets, self._ends.bank, self._ends.farkle, *self._pass)

    def _rolled(self, totals: Integers) -> Floats:
        """As `answers`, if each offer is taken: one roll, and then on by the play."""
        sets, (_, best, to_go), aims = self._ends.sets, self._pass, self.best.shape[2]
        rows, farkled = np.tile(totals, (aims, 1)), np.tile(self._ends.farkle, (aims, 1, 1))
        (steps, left), firsts = sets.options.T, sets.first_option[:-1]
        turn, kept = np.arange(len(rows))[:, None, None], rows[..., None] + steps
        above = np.minimum(kept, len(best) - 1)
        worths = best[above, left, turn]  # [turn, offer, option]
        if to_go is not None:
            worths[kept > to_go[turn]] = -np.inf
        most = np.maximum.reduceat(worths, firsts, axis=-1)
        is_best = worths == most.repeat(np.diff(sets.first_option), axis=-1)
        option = np.maximum.reduceat(is_best * np.arange(len(steps)), firsts, axis=-1)
        after = self._states[turn, np.take_along_axis(above, option, axis=-1), left[option]]
        after = np.where(most[..., None] > -np.inf, after, farkled[turn, 0])
        by_hand = np.eye(len(sets.farkle)).repeat(np.diff(sets.first_set), axis=1) * sets.chances
        rolled = by_hand @ after + (sets.farkle @ farkled)[:, None]
        rolled[..., 0] += sets.wins
        again = self._states[turn[..., 0], rows, -1]
        rolled[:, :, -1] += sets.free_pairs * (again - rolled[:, :, -1])
        return np.reshape(rolled, (aims, *totals.shape, *rolled.shape[2:]))


def both_aims(outcomes: int) -> Floats:
    """[aim, 1, outcome] the player's own chance, and minus the sum of the others."""
    own = np.eye(outcomes)[:1]
    return np.array([own, own - 1])


def smaller_aim(chances: Floats) -> Floats:
    """[1, turn, outcome] whichever of `both_aims` is nearer 0 at these chances [turn, outcome]."""
    own, others = both_aims(chances.shape[1])
    return np.asarray(np.where(chances[None, :, :1] > 0.5, others, own))


def plain_margin(rules: Rules, sets: PlainSets, is_moved: bool) -> int:
    """The steps past the goal that no hand lasts, however played, but with a tiny chance."""
    if rules.end.exact or (rules.end.rule == "first" and sets.may_bank.all() and not is_moved):
        return 0
    rows = 64
    while True:
        bank = np.append(np.zeros(rows), 1.0)[:, None]
        lasts = plain_values(sets, bank, np.zeros(1)).max(axis=(1, 2))[::-1]
        if lasts[-1] < _CUTOFF:
            return int(np.argmax(lasts < _CUTOFF))
        rows *= 2


def plain_sets(rules: Rules, seat: int | None = None) -> PlainSets:
    dice, again = DiceSet.of(rules, seat), _free_pairs(rules, seat)
    by_hand = [score_sets(rules, hand, seat) for hand in dice.numbers]
    scoring = [[each for each in sets if each.options[0][0] != WON] for sets in by_hand]
    wins = [sum(each.chance for each in sets if each.options[0][0] == WON) for sets in by_hand]
    farkle = np.array([cause_chances(rules, hand, seat) for hand in dice.numbers])
    farkle[-1] /= 1 - again
    sets = [each for sets in scoring for each in sets]
    options = [(points // rules.step, left - 1) for each in sets for points, left in each.options]
    free = {
        hand: {left - 1 for each in sets for points, left in each.options if not points}
        for hand, sets in enumerate(scoring)
    }
    thens = np.array([recall.then for recall in dice.recalls])
    is_hot = np.array([len(hand) == rules.dice for hand in dice.hands])
    return PlainSets(
        farkle.astype(float),
        np.array(wins, float),
        np.cumsum([0, *map(len, scoring)]),
        np.array([each.chance for each in sets], float),
        np.cumsum([0, *(len(each.options) for each in sets)]),
        np.array(options, np.int64).reshape(-1, 2),
        (thens != "roll") & ~(is_hot & rules.turn.must_roll_hot_dice),
        thens == "bank",
        np.array([dice.handed(hand) - 1 for hand in dice.numbers]),
        np.array([*TopologicalSorter(free).static_order()]),
        float(again),
    )


def _free_pairs(rules: Rules, seat: int | None) -> Fraction:
    """The chance that the full hand is a pair for no points, which the score sets leave out."""
    dice, free = DiceSet.of(rules, seat), Fraction(0)
    for roll, chance in rolls(rules, dice.full, seat) if rules.dice == 2 else ():
        legal = keeps(rules, roll, dice.named(dice.full), seat)
        leads = {(keep.points or keep.wins, hand_after(dice, keep)) for keep in legal}
        free += chance * (leads == {(0, dice.full)})
    return free
