"""What each command refuses: the one table from which the messages and the docs are made.

Any rules can be loaded, and whatever has no row in `REFUSALS` works together. A row is for a rule
with no meaning, for mathematics or for a format. What is only too large is left to the plan.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from farkle_solver.errors import InputError
from farkle_solver.game.dotted_keys import apply_settings
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.playable import check_playable
from farkle_solver.game.traits import traits
from farkle_solver.game.validation import validated
from farkle_solver.spelling import commands, settings


class Feature(NamedTuple):
    """Something that a rule set may have, or a trait that it may lack."""

    name: str
    is_in: Callable[[StatedRules], object]


class Refusal(NamedTuple):
    """These commands, and the functions of their names, refuse rules with all these features."""

    commands: tuple[str, ...]
    features: tuple[Feature, ...]
    reason: str
    instead: str = ""  # what can be done with the same rules

    @property
    def rules_with(self) -> str:
        first, *others = (feature.name for feature in self.features)
        return f"{first} with {' and '.join(others)}" if others else first


class Change(NamedTuple):
    """A step toward rules that work."""

    settings: dict[str, Any]
    words: str = ""  # for dice, which are seldom given as settings


def _jokers(rules: StatedRules) -> set[str]:
    """The kinds in play that have one."""
    in_play = set(itertools.chain(*rules.dice_sets))
    return {name for name, kind in rules.kinds.items() if kind.joker and name in in_play}


MANY_PLAYERS = Feature("three or more players", lambda rules: rules.players > 2)
LAST_TURN = Feature("a last turn", lambda rules: rules.end.rule != "first")
OTHER_TIE = Feature('end.tie other than "leader"', lambda rules: rules.end.tie != "leader")
EXACT = Feature("end.exact", lambda rules: rules.end.exact)
PIGGYBACK = Feature("turn.piggyback", lambda rules: rules.turn.piggyback)
OPEN_SETS = Feature("turn.add_to_sets", lambda rules: rules.turn.add_to_sets)
DICE_SETS = Feature("dice sets", lambda rules: rules.dice_sets)
SET_FOR_EACH = Feature("a dice set for each seat", lambda rules: len(set(rules.dice_sets)) > 1)
LOSING_ROLL = Feature("a variant's losing roll", lambda rules: None in rules.tables.farkles)
CHANGED_TOTALS = Feature(
    "a variant that changes what a bank adds", lambda rules: rules.tables.changes_totals
)
RECALLS = Feature(
    "a variant's memory, forced roll or forced bank", lambda rules: rules.tables.has_recalls
)
JOKERS = Feature("jokers", _jokers)

# A trait, or the lack of one, is named for the keys that cause it.
SCORES_RISE = Feature("no penalty", lambda rules: traits(rules).scores_only_rise)
MORE_MAY_HURT = Feature(
    "three or more players, turn.piggyback, end.exact, a last turn or a variant that moves scores",
    lambda rules: not traits(rules).more_never_hurts,
)

# Each of these refuses what the one before it does. Any other command needs a solve.
_STAGES = ("score", "simulate", "solve")
_STAGE_OF = {"score": 0, "expect": 0, "simulate": 1, "play": 1}
# The name of a policy is checked as a command is. These need no solve of the rules that they play.
_STAGE_OF |= dict.fromkeys(("points", "bank-at", "easy", "medium", "hard"), 1)
_STAGE_OF |= {"against-leader": 1, "estimate": 1}

_BY_DICE = "it knows a hand only by its number of dice"
_WHERE_TO_BANK = "see where each hand banks with `table` or `expect`"
_FROM_THE_STORE = "ask with `advise`, or read the store with `Solution.to_xarray`"

REFUSALS = (
    Refusal(
        ("score",),
        (OPEN_SETS, JOKERS),
        "a joker's face is not settled, and so neither is its set",
    ),
    Refusal(
        ("simulate",), (EXACT, LAST_TURN), "no chaser could pass a score that is just the goal"
    ),
    Refusal(
        ("simulate",),
        (MANY_PLAYERS, LAST_TURN, OTHER_TIE),
        "among several chasers, a tie stays with the first to get there",
    ),
    Refusal(
        ("simulate",),
        (PIGGYBACK, SET_FOR_EACH),
        "the dice that are left are not the next player's",
    ),
    Refusal(("simulate",), (MANY_PLAYERS, LOSING_ROLL), "nothing says who then wins"),
    Refusal(
        ("simulate",),
        (PIGGYBACK, CHANGED_TOTALS),
        "nothing says whether the total is on offer, or what it added",
    ),
    Refusal(
        ("solve --full",), (MANY_PLAYERS,), "only turn starts are stored", "ask `value` or `table`"
    ),
    Refusal(
        ("solve --start-from", "solve --tol"),
        (MANY_PLAYERS, SCORES_RISE),
        "one pass needs no first guess, and has no tolerance to set",
        "leave it out",
    ),
    Refusal(
        ("bounds",),
        (MORE_MAY_HURT,),
        "its proof needs that more points never hurt",
        "check the store with `verify`, and under a penalty compare two floors with `study`",
    ),
    Refusal(("dice",), (MANY_PLAYERS,), "it pits one set against another"),
    Refusal(("dice",), (PIGGYBACK,), "it gives each seat its own dice, which cannot be passed on"),
    Refusal(
        ("sheet",),
        (MANY_PLAYERS,),
        "its page weighs your score against one opponent's",
        "make the one for two players, and compare your score with the leader's",
    ),
    Refusal(("sheet",), (DICE_SETS,), _BY_DICE, _WHERE_TO_BANK),
    Refusal(("sheet",), (OPEN_SETS,), _BY_DICE, _WHERE_TO_BANK),
    Refusal(("sheet",), (RECALLS,), _BY_DICE, _WHERE_TO_BANK),
    Refusal(("sheet",), (PIGGYBACK,), "its page says nothing of offers", "ask `table` and `offer`"),
    Refusal(
        ("sheet",), (EXACT,), "its thresholds cannot aim at one total", "ask `table` or `advise`"
    ),
    Refusal(
        ("export",),
        (MANY_PLAYERS,),
        "its file holds a chance for each pair of scores",
        _FROM_THE_STORE,
    ),
    Refusal(("page",), (MANY_PLAYERS, SET_FOR_EACH), "it holds one game of two", _FROM_THE_STORE),
    Refusal(
        ("export", "page"), (PIGGYBACK,), "its file has no room for the offers", _FROM_THE_STORE
    ),
)

_MOST_SUGGESTIONS = 3


def check_command(command: str, rules: StatedRules) -> None:
    """Refuse a command, or the function of its name, that does not take these rules."""
    found = refusals(command, rules)
    if not found:
        return
    message = f"{'; and '.join(_fault(command, refusal) for refusal in found)}."
    if len(others := {refusal.instead for refusal in found}) == 1 and all(others):
        message += f" With these rules, {others.pop()}."
    if ways := [
        _spelt(way) for way in itertools.islice(nearest(command, rules), _MOST_SUGGESTIONS)
    ]:
        message += f" For the nearest rules that work, use {' or '.join(ways)}"
    raise InputError(commands(message))


def refusals(command: str, rules: StatedRules) -> list[Refusal]:
    """The rows that stop this command, its own and those of the stages that it needs."""
    names = {command, *_STAGES[: _STAGE_OF.get(command, len(_STAGES)) + 1]}
    return [
        refusal
        for refusal in REFUSALS
        if names & set(refusal.commands) and all(each.is_in(rules) for each in refusal.features)
    ]


def nearest(command: str, rules: StatedRules) -> Iterator[tuple[Change, ...]]:
    """Each way to make the command take the rules that has no change to spare, shortest first."""
    data = rules.to_dict()
    changes = [each for each in _changes(rules) if apply_settings(data, each.settings) != data]
    found: list[tuple[Change, ...]] = []
    for size in range(1, len(changes) + 1):
        for way in itertools.combinations(changes, size):
            is_new = not any(all(change in way for change in shorter) for shorter in found)
            if is_new and _works(command, apply_settings(data, merged(way))):
                found.append(way)
                yield way


def merged(way: Sequence[Change]) -> dict[str, Any]:
    return {key: value for change in way for key, value in change.settings.items()}


def _changes(rules: StatedRules) -> list[Change]:
    """Those that matter least to a game come first."""
    first_set = [list(kinds) for kinds in rules.dice_sets[:1]]
    return [
        Change({"end.tie": "leader"}),
        Change({"end.rule": "first"}),
        Change({"end.exact": False}),
        Change({"penalty.points": 0}),
        Change({"turn.add_to_sets": False}),
        Change({"turn.piggyback": False}),
        Change({f"kinds.{name}.joker": None for name in _jokers(rules)}, "dice with no joker"),
        Change({"dice_sets": first_set}, "the first dice set for all seats"),
        Change({"dice_sets": []}, "rules with no dice sets"),
        Change({"players": 2}),
        Change({"variant": None} if rules.variant else {}, "the rules with no variant"),
    ]


def _works(command: str, data: dict[str, Any]) -> bool:
    try:
        rules = validated(StatedRules, data)
        if refusals(command, rules):
            return False
        check_playable(rules)
    except InputError:
        return False
    return True


def _fault(command: str, refusal: Refusal) -> str:
    """A rule with no meaning is at fault whatever the command."""
    if refusal.commands[0] in _STAGES[:-1]:
        clash = refusal.rules_with.replace(" with ", " cannot be combined with ", 1)
        return f"{clash}: {refusal.reason}"
    name = command if command in refusal.commands else refusal.commands[0]
    return f"`{name}` does not take {refusal.rules_with}: {refusal.reason}"


def _spelt(way: Sequence[Change]) -> str:
    """The settings stand together, ready to be pasted."""
    typed = merged([change for change in way if not change.words])
    words = [change.words for change in way if change.words]
    return " and ".join([*[settings(typed)] * bool(typed), *words])
