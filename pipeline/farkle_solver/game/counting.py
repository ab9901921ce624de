"""Counting a hand's score sets with arrays, since six different dice have 117,648 rolls in all.

Scoring says which faces of a roll may be kept. Here each such handful is matched with the dice
that show it, and so with the hand that it leaves. Dice that no keep can use are blanked first,
which leaves about a tenth of the rolls to look at.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import compress, product

import numpy as np
from numpy.typing import NDArray

from farkle_solver.game.dice import DiceSet, Hand
from farkle_solver.game.groups import Faces
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.odds import rolls_by_kind
from farkle_solver.game.scoring import answer, legal_handfuls, open_after, wins
from farkle_solver.game.variant_tables import START, Recall
from farkle_solver.game.winning import WON

Integers = NDArray[np.int64]

# In place of a roll's score set. A pair for no points is rolled again where it is the full hand.
# A farkle of another cause has so much less than that.
FARKLE, AGAIN = -1, -2

_FACES = JOKER + 1  # with 0 for a blank
_NO_OPTION = np.iinfo(np.int64).max
_WINNING = _NO_OPTION - 1
_OPTIONS_AT_ONCE = 500_000


@dataclass(frozen=True)
class HandSets:
    """A hand's score sets. Hands are numbered from 0 here, as in a `TurnModel`."""

    ways: NDArray[np.object_]  # [set] whole weights, of any size
    causes: tuple[int, ...]  # the same for each sort of farkle
    again: int  # and for a roll that is only rolled again, which `total` leaves out
    sizes: Integers  # [set] how many options it has
    steps: Integers  # [option] the richest of each set first
    next_hand: Integers  # [option]
    _dice_set: DiceSet
    _hand: Hand
    _rolls: Integers  # [roll] as `_numbers` gives them, in order
    _set_of_roll: Integers

    @property
    def farkles(self) -> int:
        return sum(self.causes)

    @property
    def total(self) -> int:
        return int(self.ways.sum()) + self.farkles

    def throws(self) -> list[Integers]:
        """For each die, [roll so far, its side] the roll that results or, for the last, its set.

        The rolls of each length are numbered from 0. A side with no weight may lead anywhere.
        """
        kinds = _FACES * np.array([self._hand.index(kind) for kind in self._hand])
        tables, rolls = [], np.zeros((1, 0), np.int64)
        for dice, kind in enumerate(self._hand, start=1):
            sides = np.tile(self._dice_set.die(kind).faces, len(rolls))
            grown = np.column_stack([rolls.repeat(6, axis=0), sides])
            grown = np.sort(grown + kinds[:dice]) - kinds[:dice]
            _, firsts, which = np.unique(_numbers(grown), return_index=True, return_inverse=True)
            tables.append(which.reshape(-1, 6))
            rolls = grown[firsts]
        sets = self._set_of_roll.take(np.searchsorted(self._rolls, _numbers(rolls)), mode="clip")
        return [*tables[:-1], sets[tables[-1]]]


class SetCounter:
    """For the hands that have the same open sets and recall.

    Faces in any order are known by their *tally*: a number with a digit for each face. A roll may
    have several choices that keep the same faces. Together they are a *bundle*, with one in each
    layer, and each has a *sequel*: the open sets and the recall that it leaves.
    """

    def __init__(self, rules: StatedRules, open_set: Faces = (), recall: Recall = START) -> None:
        rolls, most_dice = legal_handfuls(rules, open_set), rules.dice - len(open_set)
        may_roll, self._causes = recall.then != "bank", rules.tables.causes
        answers = [may_roll and answer(rules, roll, open_set, recall.memory) for roll in rolls]
        choices = [() if isinstance(each, int) else each for each in answers]
        # Those that may be kept are numbered from 1, and 0 stands for all the rest.
        keeps = dict.fromkeys(choice.keep for each in choices for choice in each)
        handfuls = {faces: number for number, faces in enumerate(keeps, start=1)}
        self._digits = np.append(0, (most_dice + 1) ** np.arange(JOKER))
        digits = self._digits.tolist()
        self._roll, self._handful = np.zeros((2, most_dice * digits[-1] + 1), np.int16)  # [tally]
        self._roll[[sum(digits[f] for f in faces) for faces in rolls]] = range(len(rolls))
        self._handful[[sum(digits[f] for f in faces) for faces in keeps]] = [*handfuls.values()]
        self._wins = np.array([*map(wins, answers)])  # [roll]
        self._cause = np.array([each if isinstance(each, int) else 0 for each in answers], int)
        self._bundle = np.zeros((len(rolls), len(handfuls) + 1), np.int32)  # [roll, handful]
        self._is_used = np.zeros((len(rolls), _FACES), bool)  # [roll, face]
        sequels: dict[tuple[Faces, Recall], int] = {((), START): 0}
        bundles: dict[tuple[tuple[int, int], ...], int] = {(): 0}
        for roll, found in enumerate(choices):
            own: dict[int, tuple[tuple[int, int], ...]] = {}
            for keep, points, after in found:
                sequel = sequels.setdefault(
                    (open_after(rules, open_set, keep), after), len(sequels)
                )
                own[handfuls[keep]] = *own.get(handfuls[keep], ()), (points // rules.step, sequel)
            numbers = [bundles.setdefault(bundle, len(bundles)) for bundle in own.values()]
            self._bundle[roll, list(own)] = numbers
            self._is_used[roll, list({face for each in found for face in each.keep})] = True
        alike = {each: number for number, each in enumerate(dict.fromkeys(answers))}
        self._alike = np.array([alike[each] for each in answers])  # [roll] those with one answer
        layers, self._sequels = max(1, *map(len, bundles)), list(sequels)
        padded = np.array([[*each, *[(-1, 0)] * (layers - len(each))] for each in bundles])
        self._steps, self._sequel = np.moveaxis(padded, -1, 0)  # [bundle, layer]

    def count(self, dice_set: DiceSet, number: int) -> HandSets:
        hand = dice_set.hands[number - 1]
        faces, ways = _rolls(dice_set, hand)
        rolls = self._roll[self._digits[faces].sum(axis=1)]
        blanked = _numbers(faces * self._is_used[rolls[:, None], faces])
        blanked = blanked * len(self._alike) + self._alike[rolls]
        _, examples, example_of = np.unique(blanked, return_index=True, return_inverse=True)
        options = self._options(dice_set, hand, faces[examples], rolls[examples])
        is_again = (options[:, 0] == dice_set.full) & (number == dice_set.full)
        options[is_again] = 0
        # The row of a farkle is all 0. One more such is put in, so that it is always the first.
        sets, set_of = _distinct_rows(np.vstack([0 * options[:1], options]))
        set_of, set_ways = set_of[1:][example_of], np.zeros(len(sets), object)
        counts, causes = ~is_again[example_of], self._cause[rolls]
        np.add.at(set_ways, set_of[counts], ways[counts])
        others = [ways[causes == cause].sum() for cause in range(1, self._causes)]
        farkles, sets = (set_ways[0] - sum(others), *others), sets[1:, ::-1]
        steps, next_hand = np.divmod(sets[sets > 0] - 1, dice_set.full)
        is_win = sets[sets > 0] == _WINNING
        steps[is_win], next_hand[is_win] = WON, dice_set.full - 1
        sizes, again = np.count_nonzero(sets, axis=1), ways[~counts].sum()
        outcomes = np.where(counts & (causes == 0), set_of - 1, AGAIN - causes)
        throws = dice_set, hand, _numbers(faces), outcomes
        return HandSets(set_ways[1:], farkles, again, sizes, steps, next_hand, *throws)

    def _options(
        self, dice_set: DiceSet, hand: Hand, faces: Integers, rolls: NDArray[np.int16]
    ) -> Integers:
        """[roll, place] each distinct option as one number, rising, and then 0 to the row's end."""
        left = list(product((0, 1), repeat=len(hand)))
        kinds = [tuple(compress(hand, dice)) for dice in left]
        by_kinds = {each: [dice_set.after(each, *s) for s in self._sequels] for each in {*kinds}}
        after = np.array([by_kinds[each] for each in kinds])
        kept, at_once, blocks = 1 - np.array(left).T, _OPTIONS_AT_ONCE // len(left), []
        for some in (slice(first, first + at_once) for first in range(0, len(rolls), at_once)):
            handfuls = self._handful[self._digits[faces[some]] @ kept]
            bundles = self._bundle[rolls[some, None], handfuls]
            steps = self._steps[bundles]
            options = after[np.arange(len(left))[:, None], self._sequel[bundles]]
            options = np.where(steps < 0, _NO_OPTION, steps * dice_set.full + options)
            options[self._wins[rolls[some]]] = _WINNING
            blocks.append(_distinct_in_rows(options.reshape(len(options), -1)))
        width = max(block.shape[1] for block in blocks)
        return np.vstack([np.pad(block, [(0, 0), (0, width - block.shape[1])]) for block in blocks])


def _distinct_in_rows(options: Integers) -> Integers:
    options.sort()
    options[:, 1:][options[:, 1:] == options[:, :-1]] = _NO_OPTION
    options.sort()
    options = options[:, : max(np.count_nonzero(options.min(axis=0) != _NO_OPTION), 1)]
    return np.where(options == _NO_OPTION, 0, options)


def _rolls(dice_set: DiceSet, hand: Hand) -> tuple[Integers, NDArray[np.object_]]:
    """The faces [roll, die], sorted within each kind, and each roll's weight."""
    by_kind = rolls_by_kind(dice_set, hand)
    places = np.indices([len(ways) for ways in by_kind]).reshape(len(by_kind), -1)
    faces = [np.array(list(ways))[place] for ways, place in zip(by_kind, places, strict=True)]
    weights = [np.array(list(ways.values()), object) for ways in by_kind]
    return np.hstack(faces), reduce(np.multiply.outer, weights).ravel()


def _numbers(faces: Integers) -> Integers:
    """Each [roll, die] as a number, whose digits are its faces."""
    return np.asarray(faces @ _FACES ** np.arange(faces.shape[1])[::-1])


def _distinct_rows(rows: Integers) -> tuple[Integers, Integers]:
    """In order, and which of them each row is. Rows compare far faster as strings of bytes."""
    strings = rows.astype(">i8").view(f"V{8 * rows.shape[1]}").ravel()
    _, firsts, which = np.unique(strings, return_index=True, return_inverse=True)
    return rows[firsts], which
