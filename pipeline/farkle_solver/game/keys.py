"""The keys of a rule file: what each means and allows, how to set one, and what to say when
one is wrong."""

import copy
import difflib
import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from farkle_solver.errors import InputError

# Sums of a few such values still fit an int64 and are exact in a float64.
MOST_POINTS = 10**15


class Key(NamedTuple):
    meaning: str
    allowed: str


_POINTS = "a whole number of points, 0 or more"
_SWITCH = "true or false"
_TEXT = "text in quotes"

SECTIONS = ("scoring", "turn", "penalty", "end")
KEYS = {
    "name": Key("A label; it does not change which game this is", _TEXT),
    "source": Key("Where these rules come from; also only a label", _TEXT),
    "goal": Key("Points to reach", "a whole number of points above 0"),
    "dice": Key("Dice in a full hand", "a whole number from 2 to 6"),
    "weights": Key(
        "Relative chance of each face, 1 to 6, on every die",
        "a list of six finite numbers, none negative and not all 0",
    ),
    "scoring.singles": Key(
        "Points for one die, by face",
        "a table from faces 1 to 6 to whole points, 0 or more, such as { 1 = 100, 5 = 50 }",
    ),
    "scoring.triples": Key(
        "Points for three alike, for faces 1 to 6",
        "a list of six whole numbers of points, 0 or more",
    ),
    "scoring.larger_sets": Key(
        "Four, five and six alike",
        '"add" (2, 3, 4 times the triple), "double" (2, 4, 8 times), "none", '
        "or a list of three whole numbers of points, 0 or more",
    ),
    "scoring.straight": Key("One of each face", _POINTS),
    "scoring.three_pairs": Key("Pairs of three different faces", _POINTS),
    "scoring.four_and_pair": Key("Four alike and a pair of another face", _POINTS),
    "scoring.two_triplets": Key("Triples of two different faces", _POINTS),
    "scoring.nothing": Key("A roll of the full hand with nothing else to score", _POINTS),
    "scoring.combos": Key(
        "Any other group that scores",
        "a table from groups of up to six faces to whole points, 0 or more, "
        "such as { 12345 = 500 }, with each group once",
    ),
    "turn.min_bank": Key("Least turn total that may be banked", _POINTS),
    "turn.entry": Key("The same, while the player's banked score is 0 or less", _POINTS),
    "turn.must_take_all": Key("The only keep is the one with most dice, then most points", _SWITCH),
    "turn.must_roll_hot_dice": Key("No banking with a full hand, even at the goal", _SWITCH),
    "penalty.points": Key("Lost on the last farkle of a streak", _POINTS),
    "penalty.farkles": Key("Length of that streak", "a whole number, 1 or more"),
    "penalty.floor": Key(
        "A penalty never takes a score below this",
        "a whole number of points, 0 or less, on the score step",
    ),
    "end.rule": Key(
        "What follows banking the goal",
        '"first" (it wins), "final_turn" (the opponent has one more turn) '
        'or "equal_turns" (only the second player has that turn)',
    ),
    "end.tie": Key("Who wins when the last turn ends level", '"leader", "chaser" or "split"'),
}


def apply_settings(data: Mapping[str, Any], settings: Mapping[str, object]) -> dict[str, Any]:
    """A copy of a rule file's data with each dotted key set. Nothing is validated yet."""
    changed = copy.deepcopy(dict(data))
    for key, value in settings.items():
        *parents, last = str(key).split(".")
        table = changed
        for parent in parents:
            table = table.setdefault(parent, {})
            if not isinstance(table, dict):
                raise InputError(f"cannot set {key}: {parent} is not a table, so set it whole")
        table[last] = copy.deepcopy(value)
    return changed


def explain(error: ValidationError) -> str:
    """The first thing to mend in a rule file, in the file's own terms."""
    # A misspelt key also leaves the right one missing, and the spelling is the cause.
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    path = [str(part) for part in problem["loc"]]
    value = problem["input"]
    if problem["type"] == "extra_forbidden":
        return _unknown_key(path)
    if not path:
        return f"rules must be a table of keys, not {_shown(value)}"
    key = ".".join(path[:2]) if path[0] in SECTIONS else path[0]
    allowed = KEYS[key].allowed if key in KEYS else f"a section, [{key}], with keys under it"
    if problem["type"] == "missing":
        return f"{key} is missing: it must be {allowed}"
    if problem["type"] in ("less_than_equal", "greater_than_equal") and _is_vast(value):
        return f"{key} is past the limit of {MOST_POINTS:,} in size: make it smaller"
    wants_no_text = problem["type"] in ("int_type", "float_type", "bool_type")
    given = f"the text {_shown(value)}" if wants_no_text and type(value) is str else _shown(value)
    return f"{key} cannot take {given}: it must be {allowed}"


def _unknown_key(path: list[str]) -> str:
    # Last parts are compared first, so that a key under the wrong section is found too.
    known = {key: key for key in (*SECTIONS, *KEYS)}
    known |= {key.rpartition(".")[2]: key for key in KEYS}
    close = difflib.get_close_matches(path[-1].lower(), known, n=1)
    unknown = f"unknown key {'.'.join(path)!r}"
    if close:
        return f"{unknown}: did you mean {known[close[0]]}?"
    section = ".".join(path[:-1])
    beside = [key for key in (*KEYS, *SECTIONS) if key.rpartition(".")[0] == section]
    return f"{unknown}: the keys here are {', '.join(beside)}"


def _is_vast(value: object) -> bool:
    return isinstance(value, int) and abs(value) > MOST_POINTS


def _shown(value: object) -> str:
    if isinstance(value, bool | str):
        return json.dumps(value, ensure_ascii=False)
    return str(value)
