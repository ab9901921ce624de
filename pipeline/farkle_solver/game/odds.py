"""How likely each roll and each choice is, in exact fractions and one roll at a time.

A hand is given by its number in the seat's `DiceSet`: where the dice are alike, by its size.
The solver counts the same score sets with arrays, in `counting`. `verify` takes them from here.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import product

from farkle_solver.errors import InputError
from farkle_solver.game import open_sets
from farkle_solver.game.dice import DiceSet, Die, Hand
from farkle_solver.game.groups import Faces
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.scoring import Places, divisions, legal_handfuls
from farkle_solver.game.winning import WON, shown_win

Option = tuple[int, int]  # points, and the next hand. A winning roll offers only WON points.


@dataclass(frozen=True, slots=True)
class ScoreSet:
    """The rolls that offer the same options, and their total chance."""

    options: tuple[Option, ...]
    chance: Fraction


@lru_cache(maxsize=256)
def rolls(
    rules: StatedRules, hand: int, seat: int | None = None
) -> tuple[tuple[Faces, Fraction], ...]:
    """Each roll that can come up, with its chance. Faces follow the hand, sorted within a kind."""
    ways = dict(_rolls(*_hand(rules, hand, seat)))
    total = sum(ways.values())
    return tuple((roll, Fraction(count, total)) for roll, count in ways.items())


def offers(
    rules: StatedRules, hand: int, seat: int | None = None
) -> Iterator[tuple[frozenset[Option], int]]:
    """Each roll's options and its weight. They come one by one, so that a search may stop early.

    A last pair for no points is left out where it is the full hand, since it is only rolled again.
    """
    dice_set, kinds = _hand(rules, hand, seat)
    after, open_set = lru_cache(maxsize=None)(dice_set.after), dice_set.open_sets[hand - 1]

    def set_after(faces: Faces, kept: Places) -> Faces:
        if not dice_set.growing:
            return ()
        return open_sets.after_keep(open_set, tuple(faces[i] for i in kept))

    for roll, ways in _rolls(dice_set, kinds):
        faces, shown_by = zip(*sorted(zip(roll, kinds, strict=True)), strict=True)
        options = [
            (points, after(tuple([shown_by[i] for i in left]), set_after(faces, kept)))
            for kept, left, points in divisions(rules, faces, open_set)
        ]
        if shown_win(rules, faces):
            yield frozenset([(WON, dice_set.full)]), ways
        elif options != [(0, hand)]:
            yield frozenset(options), ways


@lru_cache(maxsize=256)
def score_sets(rules: StatedRules, hand: int, seat: int | None = None) -> tuple[ScoreSet, ...]:
    """The distinct choices that a roll of this hand can offer, farkles left out."""
    ways: Counter[frozenset[Option]] = Counter()
    for options, count in offers(rules, hand, seat):
        ways[options] += count
    total, found = ways.total(), sorted((sorted(options), n) for options, n in ways.items())
    return tuple(ScoreSet(tuple(options), Fraction(n, total)) for options, n in found if options)


@lru_cache(maxsize=256)
def farkle_chance(rules: StatedRules, hand: int, seat: int | None = None) -> Fraction:
    dice_set, kinds = _hand(rules, hand, seat)
    legal = legal_handfuls(rules, dice_set.open_sets[hand - 1])
    ways = sorted_rolls(tuple(map(dice_set.die, kinds)))
    farkles = sum(n for roll, n in ways.items() if not legal[roll] and not shown_win(rules, roll))
    return Fraction(farkles, sum(ways.values()))


@lru_cache(maxsize=256)
def sorted_rolls(dice: tuple[Die, ...]) -> Mapping[Faces, int]:
    """The weight of each sorted roll of these dice, in order."""
    if not dice:
        return {(): 1}
    ways: Counter[Faces] = Counter()
    for (roll, count), (face, weight) in product(
        sorted_rolls(dice[:-1]).items(), dice[-1].sides.items()
    ):
        ways[tuple(sorted((*roll, face)))] += count * weight
    return dict(sorted(ways.items()))


def rolls_by_kind(dice_set: DiceSet, hand: Hand) -> list[Mapping[Faces, int]]:
    return [sorted_rolls((dice_set.die(kind),) * count) for kind, count in Counter(hand).items()]


def _rolls(dice_set: DiceSet, hand: Hand) -> Iterator[tuple[Faces, int]]:
    for parts in product(*(ways.items() for ways in rolls_by_kind(dice_set, hand))):
        faces, counts = zip(*parts, strict=True)
        yield sum(faces, ()), math.prod(counts)


def _hand(rules: StatedRules, hand: int, seat: int | None) -> tuple[DiceSet, Hand]:
    dice_set = DiceSet.of(rules, seat)
    if hand not in dice_set.numbers:
        raise InputError(f"dice must be from 1 to {rules.dice} under these rules, not {hand}")
    return dice_set, dice_set.hands[hand - 1]
