"""What a roll allows. All of it is derived from the rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, combinations_with_replacement

from farkle_solver.errors import InputError
from farkle_solver.game import open_sets
from farkle_solver.game.dice import DiceSet, Hand, dice_sets
from farkle_solver.game.groups import Faces, best_divisions
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.keys import Scoring, StatedRules
from farkle_solver.game.variant_tables import START, Answer, Choice, Recall
from farkle_solver.game.winning import shown_win

Handfuls = Mapping[Faces, Mapping[Faces, int]]  # by sorted roll, some of its faces and their points
Places = tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Keep:
    """Dice set aside. `dice_left` is the number to roll next: the full hand after hot dice.

    With dice sets, `kinds` says which die shows each face, and `hand_left` which are rolled next.
    `open_set` has the faces of the sets that those may join. A keep that `wins` ends the game.
    Under a variant, `recall` has the number of the turn's next memory, and what may be done `then`.
    """

    faces: Faces
    points: int
    dice_left: int
    kinds: Hand = ()
    hand_left: Hand = ()
    open_set: Faces = ()
    wins: bool = False
    recall: Recall = START


def keeps(
    rules: StatedRules,
    roll: Iterable[int],
    hand: Hand = (),
    seat: int | None = None,
    open_set: Faces = (),
    memory: int = 0,
) -> tuple[Keep, ...]:
    """Every legal keep: more points first, then the later hand, then lower faces.

    With dice sets, the faces are in the order of the hand. A winning roll has one keep: its group.
    """
    faces = tuple(roll) if rules.dice_sets else tuple(sorted(roll))
    return _keeps(rules, faces, hand, seat, open_set, memory)


def answer(rules: StatedRules, roll: Faces, open_set: Faces = (), memory: int = 0) -> Answer:
    """The choices of a sorted roll, or the cause of its farkle. A win is its roll's only choice."""
    if rules.variant and (answers := rules.variant.tables.answers):
        found = answers.get((open_set, memory, roll), 0)
        if rules.variant.may_win or isinstance(found, int) or found[0].recall.then != "win":
            return found
        return (found[0]._replace(recall=found[0].recall._replace(then="bank")),)
    legal = legal_handfuls(rules, open_set)[roll]
    if rules.scoring.wins and (group := shown_win(rules, roll)):
        return (Choice(group, legal.get(group, 0), Recall(0, "win")),)
    return tuple(Choice(*each) for each in legal.items()) or 0


def cause_of(rules: StatedRules, roll: Iterable[int], open_set: Faces = (), memory: int = 0) -> int:
    """That of a roll with no legal keep. If it has keeps that pass an exact goal, it is plain."""
    found = answer(rules, tuple(sorted(roll)), open_set, memory)
    return found if isinstance(found, int) else 0


def wins(found: Answer) -> bool:
    return not isinstance(found, int) and found[0].recall.then == "win"


def open_after(rules: StatedRules, open_set: Faces, kept: Faces) -> Faces:
    """The sets that a keep leaves open, if any dice can still grow them."""
    return open_sets.after_keep(open_set, kept) if rules.turn.add_to_sets else ()


def within_reach(rules: StatedRules, found: tuple[Keep, ...], to_go: int) -> tuple[Keep, ...]:
    """Those that are legal so many points short of the goal: all, but for an exact finish."""
    if not rules.end.exact:
        return found
    return tuple(
        replace(keep, wins=True) if keep.points == to_go else keep
        for keep in found
        if keep.wins or keep.points <= to_go
    )


def hand_after(dice_set: DiceSet, keep: Keep) -> int:
    """The number of the hand that a keep leaves."""
    return dice_set.number(keep.dice_left, keep.hand_left, keep.open_set, keep.recall)


def check_roll_size(rules: StatedRules, roll: Faces) -> None:
    if not 1 <= len(roll) <= rules.dice:
        raise InputError(
            f"a roll has 1 to {rules.dice} dice under these rules, and this one has {len(roll)}"
        )


@lru_cache(maxsize=16_384)
def _keeps(
    rules: StatedRules, roll: Faces, hand: Hand, seat: int | None, open_set: Faces, memory: int
) -> tuple[Keep, ...]:
    dice_set = DiceSet.of(rules, seat)
    check_roll_size(rules, roll)
    hand = hand or dice_set.alike(len(roll))
    dice_set.check_faces(roll, hand)
    faces, kinds = zip(*sorted(zip(roll, hand, strict=True)), strict=True)
    if not isinstance(choices := answer(rules, faces, open_set, memory), int) and wins(choices):
        ((group, points, _),) = choices
        places = [faces.index(face) + group[:i].count(face) for i, face in enumerate(group)]
        shown_by = tuple(kinds[i] for i in places if rules.dice_sets)
        return (Keep(group, points, rules.dice, shown_by, dice_set.named(dice_set.full), (), True),)
    found = {}
    for kept, left, (taken, points, recall) in divisions(rules, faces, open_set, memory):
        after = dice_set.after((kinds[i] for i in left), open_after(rules, open_set, taken), recall)
        keep = Keep(
            taken,
            points,
            len(left) or rules.dice,
            tuple(kinds[i] for i in kept if rules.dice_sets),
            dice_set.named(after),
            dice_set.open_sets[after - 1],
            recall=recall,
        )
        found[keep] = -points, -after, keep.faces, keep.kinds
    return tuple(sorted(found, key=found.__getitem__))


@lru_cache(maxsize=4096)
def divisions(
    rules: StatedRules, roll: Faces, open_set: Faces = (), memory: int = 0
) -> tuple[tuple[Places, Places, Choice], ...]:
    """Each legal way to divide a sorted roll: the places kept, those left, and the choice."""
    found, places = answer(rules, roll, open_set, memory), range(len(roll))
    by_keep: dict[Faces, list[Choice]] = {}
    for choice in () if isinstance(found, int) else found:
        by_keep.setdefault(choice.keep, []).append(choice)
    return tuple(
        (kept, tuple(i for i in places if i not in kept), choice)
        for size in {*map(len, by_keep)}
        for kept, faces in zip(combinations(places, size), combinations(roll, size), strict=True)
        for choice in by_keep.get(faces, ())
    )


@lru_cache(maxsize=256)  # ten dice can have 159 different open sets
def legal_handfuls(rules: StatedRules, open_set: Faces = ()) -> Handfuls:
    """For each roll of any size, the faces that may be kept, whichever dice show them."""
    within = _within(rules.scoring, live_faces(rules), rules.dice)
    for alike in open_sets.each_set(open_set):
        within = _with_joins(rules.scoring, within, alike, rules.dice - len(open_set))
    if rules.scoring.last_pair is not None:
        within = _with_last_pairs(within, rules.scoring.last_pair)
    if not rules.turn.must_take_all:
        return within
    return {roll: _largest(rules, found) for roll, found in within.items()}


def keep_points(rules: StatedRules) -> dict[Faces, int]:
    """The points of every handful that can be set aside, before `must_take_all` narrows them."""
    within = _within(rules.scoring, live_faces(rules), rules.dice)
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


def _with_joins(scoring: Scoring, within: Handfuls, alike: Faces, most_dice: int) -> Handfuls:
    """Of the rolls of up to so many dice. Some of a handful's dice may join this one set."""
    face, joined = alike[0], {}
    gains = [open_sets.gain(scoring, alike, dice) for dice in range(most_dice + 1)]
    for roll in (roll for roll in within if len(roll) <= most_dice):
        found = joined[roll] = dict(within[roll])
        for dice in range(1, roll.count(face) + 1):
            rest = roll[: roll.index(face)] + roll[roll.index(face) + dice :]
            for others, points in {(): 0, **within.get(rest, {})}.items() if gains[dice] else ():
                faces = tuple(sorted(others + (face,) * dice))
                found[faces] = max(found.get(faces, 0), points + gains[dice])
    return joined


def _with_last_pairs(within: Handfuls, points: int) -> Handfuls:
    pairs = [roll for roll in within if len(roll) == 2 and roll[0] == roll[1] != JOKER]
    return {**within} | {
        pair: {**within[pair], pair: max(within[pair].get(pair, 0), points)} for pair in pairs
    }


def _largest(rules: StatedRules, found: Mapping[Faces, int]) -> dict[Faces, int]:
    """The most dice, and then the most points. A tie is a choice only among dice that differ."""
    sizes = {faces: (len(faces), points) for faces, points in sorted(found.items())}
    most = max(sizes.values(), default=None)
    tied = [(faces, found[faces]) for faces, size in sizes.items() if size == most]
    return dict(tied if rules.dice_sets else tied[:1])


def live_faces(rules: StatedRules) -> Faces:
    """Those that some die in play can show, in order."""
    dice = [die for dice_set in dice_sets(rules) for die in dice_set.dice]
    return tuple(sorted({face for die in dice for face in die.sides}))
