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
from farkle_solver.game.dice import DiceSet, Die, Hand
from farkle_solver.game.groups import Faces
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.scoring import answer, divisions, open_after, wins
from farkle_solver.game.winning import WON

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
    A hand that must bank has no options: it farkles if it cannot.
    """
    dice_set, kinds = _hand(rules, hand, seat)
    after, open_set = lru_cache(maxsize=None)(dice_set.after), dice_set.open_sets[hand - 1]
    memory, then = dice_set.recalls[hand - 1]
    for roll, ways in _rolls(dice_set, kinds):
        faces, shown_by = zip(*sorted(zip(roll, kinds, strict=True)), strict=True)
        if then == "bank":
            yield frozenset(), ways
        elif wins(answer(rules, faces, open_set, memory)):
            yield frozenset([(WON, dice_set.full)]), ways
        else:
            options = [
                (points, after(tuple([shown_by[i] for i in left]), opened, recall))
                for _, left, (kept, points, recall) in divisions(rules, faces, open_set, memory)
                for opened in [open_after(rules, open_set, kept)]
            ]
            if options != [(0, hand)]:
                yield frozenset(options), ways


@lru_cache(maxsize=256)
def score_sets(rules: StatedRules, hand: int, seat: int | None = None) -> tuple[ScoreSet, ...]:
    """The distinct choices that a roll of this hand can offer, farkles left out."""
    ways: Counter[frozenset[Option]] = Counter()
    for options, count in offers(rules, hand, seat):
        ways[options] += count
    total, found = ways.total(), sorted((sorted(options), n) for options, n in ways.items())
    return tuple(ScoreSet(tuple(options), Fraction(n, total)) for options, n in found if options)


def farkle_chance(rules: StatedRules, hand: int, seat: int | None = None) -> Fraction:
    return sum(cause_chances(rules, hand, seat), Fraction(0))


@lru_cache(maxsize=256)
def cause_chances(rules: StatedRules, hand: int, seat: int | None = None) -> tuple[Fraction, ...]:
    """That of each sort of farkle, from the plain one."""
    dice_set, kinds = _hand(rules, hand, seat)
    open_set, (memory, then) = dice_set.open_sets[hand - 1], dice_set.recalls[hand - 1]
    ways, farkles = sorted_rolls(tuple(map(dice_set.die, kinds))), [0] * rules.tables.causes
    for roll, count in ways.items():
        if isinstance(found := 0 if then == "bank" else answer(rules, roll, open_set, memory), int):
            farkles[found] += count
    return tuple(Fraction(count, sum(ways.values())) for count in farkles)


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
