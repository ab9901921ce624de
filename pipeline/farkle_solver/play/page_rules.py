"""The rules as a page tells them to a player who has never seen the game."""

import re
from collections import Counter
from collections.abc import Iterator

from farkle_solver.game import flow
from farkle_solver.game.describing import SIZE_KEYS, describe, label
from farkle_solver.game.dice import dice_sets, spelt_faces
from farkle_solver.game.grid import Grid
from farkle_solver.game.groups import Faces, best_divisions, group_points
from farkle_solver.game.jokers import JOKER, with_jokers
from farkle_solver.game.keys import KEYS
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import live_faces

_TIES = {
    0.0: "A tie goes to whoever got there first.",
    0.5: "Players who tie share the win.",
    1.0: "A tie goes to whoever got there last.",
}


def player_title(rules: Rules) -> str:
    """The name, which says that there are changes but not which: the sections have those."""
    name = label(rules, besides=KEYS)
    is_changed = label(rules, besides=(*SIZE_KEYS, "players", "dice_sets")) != name
    return name + ", with house rules" * is_changed


def sections(rules: Rules) -> list[list[str]]:
    """Each is its heading and then its lines."""
    # Labels may hold line ends, so they are left out of the text that is split on those.
    _, *paragraphs = describe(rules.with_settings({"name": "", "source": ""})).split("\n\n")
    *described, odds = (paragraph.split("\n  ") for paragraph in paragraphs)
    (scoring,) = (section for section in described if section[0] == "Scoring")
    found = [
        ["How to win", *_ending(rules)],
        ["A turn", *_turn(rules)],
        [*scoring, *_sets(rules)],
        *described[-1:] * bool(rules.variant),
        ["The dice", *_dice(rules)],
        [re.sub(r"^Seat (\d+)", lambda seat: _set_name(int(seat[1])), line) for line in odds],
    ]
    return [section for section in found if len(section) > 1]


def joker_faces(rules: Rules) -> dict[str, list[int]]:
    """By each handful with a joker that scores: its points, and what its jokers stand for."""
    faces = live_faces(rules)
    if JOKER not in faces:
        return {}
    points = {(): 0, **best_divisions(rules.scoring, faces, rules.dice)}
    stood: dict[Faces, Faces] = {keep: () for keep in points if JOKER not in keep}
    wild_groups = [
        (wild, _without(group, wild), worth)
        for group, worth in group_points(rules.scoring).items()
        for wild in with_jokers(group)
        if worth
    ]
    for rest in points:  # the smaller handfuls come first
        for wild, replaced, worth in wild_groups:
            keep = tuple(sorted(rest + wild))
            if points.get(keep) == points[rest] + worth:
                stood.setdefault(keep, stood[rest] + replaced)
    return {spelt_faces(keep): [points[keep], *sorted(own)] for keep, own in stood.items() if own}


def _without(group: Faces, taken: Faces) -> Faces:
    return tuple((Counter(group) - Counter(taken)).elements())


def _ending(rules: Rules) -> Iterator[str]:
    goal = f"{Grid.of(rules).goal:,}"
    yield "Players take turns to roll for points. To bank them is to add them to your score."
    if flow.is_exact(rules):
        yield f"You win as soon as your score and your turn total add up to exactly {goal}."
        yield "You may not keep dice that would take you past that."
    elif not flow.has_last_turn(rules):
        yield f"The first to bank a score of {goal} or more wins."
    else:
        if flow.ends_with_the_round(rules):
            rest = "the round is played out, so that everyone has had as many turns"
        else:
            rest = "everyone else has one last turn"
        yield f"Once a player has banked a score of {goal} or more, {rest}."
        yield f"The highest score then wins. {_TIES[flow.tie_share(rules)]}"


def _turn(rules: Rules) -> Iterator[str]:
    grid = Grid.of(rules)
    if rules.dice == 1:
        yield "Roll the die. If it scores, its points add up in your turn total."
    else:
        which = "every die that scores" if rules.turn.must_take_all else "one or more that score"
        yield f"Roll all {rules.dice} dice, and keep {which}."
        yield "The points of all that you keep in a turn add up in your turn total."
    again = "again" if rules.dice == 1 else "the other dice"
    yield f"Then choose: bank the turn total, which ends your turn, or roll {again} for more."
    blanks = [face for face in live_faces(rules) if not rules.scoring.singles.get(face)]
    is_one_die = rules.dice == 1 and blanks and not rules.variant
    roll = f"A {' or a '.join(map(str, blanks))}" if is_one_die else "A roll with nothing to keep"
    yield f"{roll} is a farkle: it ends your turn, and you lose the turn total."
    if rules.dice > 1:
        is_forced = flow.must_roll(rules, rules.dice)
        must = "must roll them all again" if is_forced else "may roll all again"
        yield f"If you have kept every die, you have hot dice: you {must}, and keep adding up."
    if grid.min_steps > 1:
        yield f"You may bank only a turn total of {grid.min_steps * grid.step:,} or more."
    if grid.entry_steps > grid.min_steps:
        entry = grid.entry_steps * grid.step
        yield f"Until your score is above 0, a bank takes {entry:,}. That gets you on the board."
    if cost := flow.penalty(rules):
        streak = f"{grid.farkles} farkles in a row take" if grid.farkles > 1 else "A farkle takes"
        yield f"{streak} {cost:,} off your score, down to a floor of {grid.floor:,}."


def _sets(rules: Rules) -> Iterator[str]:
    if rules.dice >= 3:
        yield "Dice that score together, such as three alike, must come in one roll."
    if rules.turn.add_to_sets:
        yield (
            "But three or more alike stay open until hot dice: later dice of that face may join "
            "them, up to six alike, for what they add to the set's worth."
        )


def _dice(rules: Rules) -> Iterator[str]:
    """Nothing needs saying of ordinary ones."""
    sets = dice_sets(rules)
    for seat, each in enumerate(sets if rules.dice_sets else ()):
        whose = _set_name(seat) if len(sets) > 1 else "Each player"
        yield f"{whose} has these dice: {', '.join(each.stated)}."
    for kind, die in {kind: each.die(kind) for each in sets for kind in each.stated}.items():
        if kind or len(set(die.weights)) > 1:
            sides = zip(die.faces, die.chances, strict=True)
            odds = ", ".join(f"a {face} ({100 * chance:.3g}%)" for face, chance in sides if chance)
            yield f"{f'The die {kind}' if kind else 'Each die'} can show {odds}."
    if JOKER in live_faces(rules):
        yield (
            "J is a joker. It stands for any face in a group of three or more dice, of which at "
            "least one is no joker."
        )


def _set_name(seat: int) -> str:
    return f"The {('first', 'second')[seat]} set"
