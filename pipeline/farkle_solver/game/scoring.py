"""What a roll allows, and how likely each choice is. All of it is derived from the rules."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import combinations_with_replacement

from farkle_solver.errors import InputError
from farkle_solver.game.groups import FACES, Faces, best_divisions
from farkle_solver.game.keys import StatedRules

Option = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Keep:
    """Dice set aside. `dice_left` is the number to roll next: the full hand after hot dice."""

    faces: Faces
    points: int
    dice_left: int


@dataclass(frozen=True, slots=True)
class ScoreSet:
    """The rolls that offer the same `(points, dice_left)` options, and their total chance."""

    options: tuple[Option, ...]
    chance: Fraction


def keeps(rules: StatedRules, roll: Iterable[int]) -> tuple[Keep, ...]:
    """Every legal keep: more points first, then more dice left, then lower faces."""
    faces = tuple(sorted(roll))
    found = _keeps_by_roll(rules).get(faces)
    if found is None:
        raise InputError(_why_impossible(rules, faces))
    return found


@lru_cache(maxsize=256)
def rolls(rules: StatedRules, dice: int) -> tuple[tuple[Faces, Fraction], ...]:
    """Each sorted roll that can come up, with its chance."""
    total = sum(rules.whole_weights) ** dice
    ways = _ways(rules.whole_weights, _checked(rules, dice))
    return tuple((roll, Fraction(count, total)) for roll, count in ways.items())


@lru_cache(maxsize=256)
def score_sets(rules: StatedRules, dice: int) -> tuple[ScoreSet, ...]:
    """The distinct choices that a roll of `dice` can offer, farkles left out."""
    by_roll = _keeps_by_roll(rules)
    ways: Counter[tuple[Option, ...]] = Counter()
    for roll, count in _ways(rules.whole_weights, _checked(rules, dice)).items():
        ways[tuple(sorted({(keep.points, keep.dice_left) for keep in by_roll[roll]}))] += count
    total = ways.total()
    return tuple(
        ScoreSet(options, Fraction(ways[options], total)) for options in sorted(ways) if options
    )


@lru_cache(maxsize=256)
def farkle_chance(rules: StatedRules, dice: int) -> Fraction:
    by_roll = _keeps_by_roll(rules)
    ways = _ways(rules.whole_weights, _checked(rules, dice))
    farkles = sum(count for roll, count in ways.items() if not by_roll[roll])
    return Fraction(farkles, sum(ways.values()))


@lru_cache(maxsize=256)
def options(rules: StatedRules, dice: int) -> frozenset[Option]:
    """Every `(points, dice_left)` that some roll of `dice` offers."""
    return frozenset(option for found in score_sets(rules, dice) for option in found.options)


def reachable(rules: StatedRules, top: int) -> set[tuple[int, int]]:
    """The `(turn, dice)` up to a turn total of `top` that keeps lead to, and the turn start."""
    found = {(0, rules.dice)}
    waiting = list(found)
    while waiting:
        turn, dice = waiting.pop()
        for points, dice_left in options(rules, dice):
            state = (turn + points, dice_left)
            if state[0] <= top and state not in found:
                found.add(state)
                waiting.append(state)
    return found


def keep_points(rules: StatedRules) -> dict[Faces, int]:
    """The points of every handful that can be set aside, before `must_take_all` narrows them."""
    return {keep: points for within in _within(rules).values() for keep, points in within.items()}


@lru_cache(maxsize=32)
def _within(rules: StatedRules) -> Mapping[Faces, Mapping[Faces, int]]:
    """For each roll of any size, the handfuls in it that score, with their points."""
    faces = _live_faces(rules.whole_weights)
    points = best_divisions(rules.scoring, faces, rules.dice)
    within: dict[Faces, dict[Faces, int]] = {(): {}}
    for dice in range(1, rules.dice + 1):
        for roll in combinations_with_replacement(faces, dice):
            # A handful is the whole roll, or lies in the roll less one die.
            found = {roll: points[roll]} if roll in points else {}
            for index in range(dice):
                found |= within[roll[:index] + roll[index + 1 :]]
            if not found and dice == rules.dice and rules.scoring.nothing:
                found = {roll: rules.scoring.nothing}
            within[roll] = found
    del within[()]
    return within


@lru_cache(maxsize=32)
def _keeps_by_roll(rules: StatedRules) -> Mapping[Faces, tuple[Keep, ...]]:
    return {roll: _legal(rules, len(roll), found) for roll, found in _within(rules).items()}


def _legal(rules: StatedRules, dice: int, within: Mapping[Faces, int]) -> tuple[Keep, ...]:
    found = [Keep(keep, points, dice - len(keep) or rules.dice) for keep, points in within.items()]
    found.sort(key=lambda keep: (-keep.points, -keep.dice_left, keep.faces))
    if found and rules.turn.must_take_all:
        return (max(found, key=lambda keep: len(keep.faces)),)  # the first is the richest
    return tuple(found)


@lru_cache(maxsize=64)
def _ways(weights: tuple[int, ...], dice: int) -> Mapping[Faces, int]:
    """Each sorted roll's weight, out of `sum(weights) ** dice`."""
    ways = {}
    for roll in combinations_with_replacement(_live_faces(weights), dice):
        orders = math.factorial(dice)
        for face in set(roll):
            orders //= math.factorial(roll.count(face))
        ways[roll] = orders * math.prod([weights[face - 1] for face in roll])
    return ways


def _live_faces(weights: tuple[int, ...]) -> Faces:
    return tuple(face for face in FACES if weights[face - 1])


def _checked(rules: StatedRules, dice: int) -> int:
    if not 1 <= dice <= rules.dice:
        raise InputError(f"dice must be from 1 to {rules.dice} under these rules, not {dice}")
    return dice


def _why_impossible(rules: StatedRules, roll: Faces) -> str:
    for face in roll:
        if face not in FACES:
            return f"a die cannot show {face!r}: faces run from 1 to 6"
        if not rules.weights[FACES.index(face)]:
            return f"a die cannot show {face} under these rules: its weight is 0"
    return f"a roll has 1 to {rules.dice} dice under these rules, and this one has {len(roll)}"
