"""What combines with what: the one table that the refusals and the docs both follow.

Whatever has no row in `CLASHES` works together.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from farkle_solver.errors import InputError
from farkle_solver.game.dice import dice_sets
from farkle_solver.game.jokers import JOKER
from farkle_solver.game.keys import USUAL_DICE, StatedRules
from farkle_solver.spelling import commands, settings


class Change(NamedTuple):
    """A key's new value."""

    key: str
    value: object


@dataclass(frozen=True)
class Feature:
    """Something that a rule set may have."""

    name: str
    is_in: Callable[[StatedRules], object]
    dropped_by: Change | str  # what to give to be rid of it: in words, if no one key does


@dataclass(frozen=True)
class Clash:
    """A feature does not go with another, or with a command (and the function of that name)."""

    feature: Feature
    other: Feature | str
    reason: str
    instead: str = ""  # what a command's user can do with the same rules


MANY_PLAYERS = Feature(
    "three or more players", lambda rules: rules.players > 2, Change("players", 2)
)
PENALTY = Feature("a penalty", lambda rules: rules.penalty.points, Change("penalty.points", 0))
OTHER_TIE = Feature(
    'end.tie other than "leader"',
    lambda rules: rules.end.tie != "leader",
    Change("end.tie", "leader"),
)
DICE_SETS = Feature("dice sets", lambda rules: rules.dice_sets, "rules with no dice sets")
SET_FOR_EACH = Feature(
    "a dice set for each seat", lambda rules: len(rules.dice_sets) > 1, "one dice set for all seats"
)
EXACT = Feature("end.exact", lambda rules: rules.end.exact, Change("end.exact", False))
WINS = Feature("scoring.wins", lambda rules: rules.scoring.wins, Change("scoring.wins", []))
LAST_PAIR = Feature(
    "scoring.last_pair",
    lambda rules: rules.scoring.last_pair is not None,
    Change("scoring.last_pair", False),
)
OPEN_SETS = Feature(
    "turn.add_to_sets", lambda rules: rules.turn.add_to_sets, Change("turn.add_to_sets", False)
)
PIGGYBACK = Feature(
    "turn.piggyback", lambda rules: rules.turn.piggyback, Change("turn.piggyback", False)
)
LAST_TURN = Feature(
    "a last turn", lambda rules: rules.end.rule != "first", Change("end.rule", "first")
)
MANY_DICE = Feature("more than six dice", lambda rules: rules.dice > USUAL_DICE, Change("dice", 6))
JOKERS = Feature(
    "jokers",
    lambda rules: any(JOKER in die.sides for each in dice_sets(rules) for die in each.dice),
    "dice with no joker",
)
HOUSE_RULES = Feature(
    "end.exact, scoring.wins, scoring.last_pair or turn.add_to_sets",
    lambda rules: any(each.is_in(rules) for each in (EXACT, WINS, LAST_PAIR, OPEN_SETS)),
    "rules without them",
)

_BY_DICE = "it knows a hand only by its number of dice"
_NO_OFFERS = "its file has no room for the offers"
_NO_FLOOR = "it is about the floor, which comes with a penalty"
_PAIRS_OF_SCORES = "its file holds a chance for each pair of scores"
_VARY = "use `study --vary`, which takes any rules and any key"

CLASHES = (
    Clash(MANY_PLAYERS, PENALTY, "such a game is solved in one pass, so no score may fall"),
    Clash(
        MANY_PLAYERS, OTHER_TIE, "among several chasers, a tie stays with the first to get there"
    ),
    Clash(MANY_PLAYERS, "solve --full", "only turn starts are stored", "ask `value` or `table`"),
    Clash(MANY_PLAYERS, "solve --start-from", "one pass needs no first guess", "leave it out"),
    Clash(
        MANY_PLAYERS,
        "sheet",
        "it is fitted by exact matches against one opponent",
        "seat the policy `against-leader` or `points`",
    ),
    Clash(MANY_PLAYERS, "compare", _NO_FLOOR),
    Clash(MANY_PLAYERS, "bounds", _NO_FLOOR, "check the store with `verify`"),
    Clash(MANY_PLAYERS, "export", _PAIRS_OF_SCORES, "read the store with `Solution.to_xarray`"),
    Clash(MANY_PLAYERS, "page", _PAIRS_OF_SCORES, "use `advise` and `play`"),
    Clash(MANY_PLAYERS, "dice", "it pits one set against another"),
    Clash(DICE_SETS, "sheet", _BY_DICE, "see where each hand banks with `table` or `expect`"),
    Clash(PIGGYBACK, MANY_PLAYERS, "the offers would add a fourth score to every state"),
    Clash(PIGGYBACK, SET_FOR_EACH, "the dice that are left are not the next player's"),
    Clash(
        PIGGYBACK,
        "bounds",
        "its proof needs that more points never hurt",
        "check the store with `verify`",
    ),
    Clash(PIGGYBACK, "sheet", "its page says nothing of offers", "ask `table` and `offer`"),
    Clash(PIGGYBACK, "dice", "it needs dice sets"),
    Clash(PIGGYBACK, "export", _NO_OFFERS, "read the store with `Solution.to_xarray`"),
    Clash(PIGGYBACK, "page", _NO_OFFERS, "use `advise`, `offer` and `play`"),
    Clash(EXACT, LAST_TURN, "no chaser could pass a score that is just the goal"),
    Clash(
        EXACT,
        "bounds",
        "its proof needs that more points never hurt",
        "check the store with `verify`",
    ),
    Clash(EXACT, "sheet", "its thresholds cannot aim at one total", "ask `table` or `advise`"),
    Clash(OPEN_SETS, JOKERS, "a joker's face is not settled, and so neither is its set"),
    Clash(OPEN_SETS, "sheet", _BY_DICE, "see where each hand banks with `table` or `expect`"),
)


def check_features(rules: StatedRules) -> None:
    """Refuse rules whose keys do not go together, with the nearest rules that work."""
    found = [
        ((clash.feature, clash.other), clash.reason)
        for clash in CLASHES
        if isinstance(clash.other, Feature)
        if clash.feature.is_in(rules) and clash.other.is_in(rules)
    ]
    if found:
        faults = [f"{a.name} cannot be combined with {b.name}: {why}" for (a, b), why in found]
        cures = [_without([pair[side] for pair, _ in found]) for side in (1, 0)]
        raise InputError(
            f"{'; and '.join(faults)}. For the nearest rules that work, use {' or '.join(cures)}"
        )


def _without(features: list[Feature]) -> str:
    """The changes stand together, ready to be pasted."""
    ways = [feature.dropped_by for feature in features]
    changes = dict(way for way in ways if isinstance(way, Change))
    words = dict.fromkeys(way for way in ways if isinstance(way, str))
    return " and ".join([*[settings(changes)] * bool(changes), *words])


def check_command(command: str, rules: StatedRules) -> None:
    """Refuse a command, or the function of its name, that does not take these rules."""
    for clash in CLASHES:
        if clash.other == command and clash.feature.is_in(rules):
            instead = f", or {commands(clash.instead)}" if clash.instead else ""
            raise InputError(
                f"{commands(f'`{command}`')} does not take {clash.feature.name}: {clash.reason}. "
                f"Give {_without([clash.feature])}{instead}."
            )
