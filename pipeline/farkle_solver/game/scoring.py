"""What a roll allows. All of it is derived from the rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, combinations_with_replacement

from farkle_solver.errors import InputError
from farkle_solver.game.dice import DiceSet, Hand, dice_sets
from farkle_solver.game.groups import Faces, best_divisions
from farkle_solver.game.keys import Scoring, StatedRules

Handfuls = Mapping[Faces, Mapping[Faces, int]]  # by sorted roll, some of its faces and their points
Places = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Keep:
    """Dice set aside. `dice_left` is the number to roll next: the full hand after hot dice.

    With dice sets, `kinds` says which die shows each face, and `hand_left` which are rolled next.
    """

    faces: Faces
    points: int
    dice_left: int
    kinds: Hand = ()
    hand_left: Hand = ()


def keeps(
    rules: StatedRules, roll: Iterable[int], hand: Hand = (), seat: int | None = None
) -> tuple[Keep, ...]:
    """Every legal keep: more points first, then the later hand, then lower faces.

    With dice sets, the faces are in the order of the hand.
    """
    return _keeps(rules, tuple(roll) if rules.dice_sets else tuple(sorted(roll)), hand, seat)


def check_roll_size(rules: StatedRules, roll: Faces) -> None:
    if not 1 <= len(roll) <= rules.dice:
        raise InputError(
            f"a roll has 1 to {rules.dice} dice under these rules, and this one has {len(roll)}"
        )


@lru_cache(maxsize=16_384)
def _keeps(rules: StatedRules, roll: Faces, hand: Hand, seat: int | None) -> tuple[Keep, ...]:
    dice_set = DiceSet.of(rules, seat)
    check_roll_size(rules, roll)
    hand = hand or dice_set.alike(len(roll))
    dice_set.check_faces(roll, hand)
    faces, kinds = zip(*sorted(zip(roll, hand, strict=True)), strict=True)
    found = {}
    for kept, left, points in divisions(rules, faces):
        after = dice_set.after(kinds[i] for i in left)
        keep = Keep(
            tuple(faces[i] for i in kept),
            points,
            len(left) or rules.dice,
            tuple(kinds[i] for i in kept if rules.dice_sets),
            dice_set.named(after),
        )
        found[keep] = -points, -after, keep.faces, keep.kinds
    return tuple(sorted(found, key=found.__getitem__))


@lru_cache(maxsize=4096)
def divisions(rules: StatedRules, roll: Faces) -> tuple[tuple[Places, Places, int], ...]:
    """Each legal way to divide a sorted roll: the places kept, those left, and the points."""
    legal, places = legal_handfuls(rules)[roll], range(len(roll))
    return tuple(
        (kept, tuple(i for i in places if i not in kept), legal[faces])
        for size in {len(handful) for handful in legal}
        for kept, faces in zip(combinations(places, size), combinations(roll, size), strict=True)
        if faces in legal
    )


@lru_cache(maxsize=32)
def legal_handfuls(rules: StatedRules) -> Handfuls:
    """For each roll of any size, the faces that may be kept, whichever dice show them."""
    within = _within(rules.scoring, _live_faces(rules), rules.dice)
    if not rules.turn.must_take_all:
        return within
    return {roll: _largest(rules, found) for roll, found in within.items()}


def keep_points(rules: StatedRules) -> dict[Faces, int]:
    """The points of every handful that can be set aside, before `must_take_all` narrows them."""
    within = _within(rules.scoring, _live_faces(rules), rules.dice)
    return {keep: points for found in within.values() for keep, points in found.items()}


@lru_cache(maxsize=32)
def _within(scoring: Scoring, faces: Faces, most_dice: int) -> Handfuls:
    """For each roll of any size, the handfuls in it that score."""
    points = best_divisions(scoring, faces, most_dice)
    within: dict[Faces, dict[Faces, int]] = {(): {}}
    for dice in range(1, most_dice + 1):
        for roll in combinations_with_replacement(faces, dice):
            # A handful is the whole roll, or lies in the roll less one die.
            found = {roll: points[roll]} if roll in points else {}
            for index in range(dice):
                found |= within[roll[:index] + roll[index + 1 :]]
            if not found and dice == most_dice and scoring.nothing:
                found = {roll: scoring.nothing}
            within[roll] = found
    del within[()]
    return within


def _largest(rules: StatedRules, found: Mapping[Faces, int]) -> dict[Faces, int]:
    """The most dice, and then the most points. A tie is a choice only among dice that differ."""
    sizes = {faces: (len(faces), points) for faces, points in sorted(found.items())}
    most = max(sizes.values(), default=None)
    tied = [(faces, found[faces]) for faces, size in sizes.items() if size == most]
    return dict(tied if rules.dice_sets else tied[:1])


def _live_faces(rules: StatedRules) -> Faces:
    dice = [die for dice_set in dice_sets(rules) for die in dice_set.dice]
    return tuple(sorted({face for die in dice for face in die.sides}))
