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
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.odds import rolls_by_kind
from farkle_solver.game.scoring import legal_handfuls

Integers = NDArray[np.int64]

_FACES = JOKER + 1  # with 0 for a blank


@dataclass(frozen=True)
class HandSets:
    """A hand's score sets. Hands are numbered from 0 here, as in a `TurnModel`."""

    ways: NDArray[np.object_]  # [set] whole weights, of any size
    farkles: int  # the same for a farkle
    sizes: Integers  # [set] how many options it has
    steps: Integers  # [option] the richest of each set first
    next_hand: Integers  # [option]
    _dice_set: DiceSet
    _hand: Hand
    _rolls: Integers  # [roll] as `_numbers` gives them, in order
    _set_of_roll: Integers

    @property
    def total(self) -> int:
        return int(self.ways.sum()) + self.farkles

    def set_of_throws(self) -> Integers:
        """[each die's side, in base 6] the set of each throw that can come up. A farkle has -1."""
        faces = np.array(list(product(*(self._dice_set.die(kind).faces for kind in self._hand))))
        kinds = _FACES * np.array([self._hand.index(kind) for kind in self._hand])
        places = np.searchsorted(self._rolls, _numbers(np.sort(faces + kinds) - kinds))
        return self._set_of_roll.take(places, mode="clip")


class SetCounter:
    """Faces in any order are known by their *tally*: a number with a digit for each face."""

    def __init__(self, rules: StatedRules) -> None:
        legal = legal_handfuls(rules)
        self._digits = np.append(0, (rules.dice + 1) ** np.arange(JOKER))
        digits = self._digits.tolist()
        numbers = {faces: i for i, faces in enumerate(legal)}
        self._by_tally = np.zeros(rules.dice * digits[-1] + 1, np.int16)
        self._by_tally[[sum(digits[f] for f in faces) for faces in legal]] = range(len(legal))
        handfuls = {faces: points for found in legal.values() for faces, points in found.items()}
        self._steps = np.zeros(len(legal), np.int64)  # [handful]
        self._steps[[numbers[f] for f in handfuls]] = [p // rules.step for p in handfuls.values()]
        self._may_keep = np.zeros((len(legal), len(legal)), bool)  # [roll, handful]
        self._is_used = np.zeros((len(legal), _FACES), bool)  # [roll, face]
        for roll, found in enumerate(legal.values()):
            self._may_keep[roll, [numbers[faces] for faces in found]] = True
            self._is_used[roll, list(set().union(*found))] = True

    def count(self, dice_set: DiceSet, hand: Hand) -> HandSets:
        faces, ways = _rolls(dice_set, hand)
        rolls = self._by_tally[self._digits[faces].sum(axis=1)]
        blanked = _numbers(faces * self._is_used[rolls[:, None], faces])
        _, examples, example_of = np.unique(blanked, return_index=True, return_inverse=True)
        options = self._options(dice_set, hand, faces[examples], rolls[examples])
        # The row of a farkle is all 0. One more such is put in, so that it is always the first.
        sets, set_of = _distinct_rows(np.vstack([0 * options[:1], options]))
        set_of, set_ways = set_of[1:][example_of], np.zeros(len(sets), object)
        np.add.at(set_ways, set_of, ways)
        sets = sets[1:, ::-1]
        steps, next_hand = np.divmod(sets[sets > 0] - 1, dice_set.full)
        sizes, farkles = np.count_nonzero(sets, axis=1), set_ways[0]
        throws = dice_set, hand, _numbers(faces), set_of - 1
        return HandSets(set_ways[1:], farkles, sizes, steps, next_hand, *throws)

    def _options(
        self, dice_set: DiceSet, hand: Hand, faces: Integers, rolls: NDArray[np.int16]
    ) -> Integers:
        """[roll, place] each distinct option as one number, rising, and then 0 to the row's end."""
        left = list(product((0, 1), repeat=len(hand)))[:-1]
        after = np.array([dice_set.after(compress(hand, dice)) for dice in left])
        handfuls = self._by_tally[self._digits[faces] @ (1 - np.array(left).T)]
        none = np.iinfo(np.int64).max
        options = self._steps[handfuls] * dice_set.full + after
        options[~self._may_keep[rolls[:, None], handfuls]] = none
        options.sort()
        options[:, 1:][options[:, 1:] == options[:, :-1]] = none
        options.sort()
        return np.where(options == none, 0, options)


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
