"""Checks each key of a rule file's data, and says what to mend in the file's own terms."""

import difflib
import json
import re
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from farkle_solver.errors import InputError
from farkle_solver.game.keys import (
    KEYS,
    KIND_KEYS,
    MOST_POINTS,
    SECTIONS,
    Mistake,
    Model,
    StatedRules,
)
from farkle_solver.game.names import known_kinds


def validated(model: type[Model], data: Mapping[str, Any]) -> Model:
    try:
        rules = model.model_validate(data)
    except ValidationError as error:
        raise InputError(_explain(error)) from None
    _check_step(rules)
    _check_dice_sets(rules)
    sets = tuple(known_kinds(rules, kinds) for kinds in rules.dice_sets)
    return rules if sets == rules.dice_sets else model.model_validate({**data, "dice_sets": sets})


def _check_dice_sets(rules: StatedRules) -> None:
    if not rules.dice_sets:
        return
    if len(set(rules.weights)) > 1:
        raise InputError(
            "dice_sets cannot stand beside weights: delete weights, and give them to a kind under "
            "[kinds]"
        )
    if rules.dice != (size := len(rules.dice_sets[0])):
        raise InputError(f"dice is {rules.dice}, but a dice set has {size}: delete dice")


def _check_step(rules: StatedRules) -> None:
    if not any(rules.scoring.stated_points()):
        raise InputError(
            "no turn can ever be banked: nothing scores. "
            "Give points under [scoring], such as singles = { 1 = 100, 5 = 50 }"
        )
    if rules.penalty.points and (floor := rules.penalty.floor or 0) % rules.step:
        below = floor // rules.step * rules.step
        raise InputError(
            f"penalty.floor {floor} is off the score step of {rules.step}: "
            f"use {below} or {below + rules.step}"
        )


def _explain(error: ValidationError) -> str:
    """The first thing to mend in a rule file."""
    # A misspelt key also leaves the right one missing, and the spelling is the cause.
    problem = min(error.errors(), key=lambda p: (p["type"] != "extra_forbidden", not _mistake(p)))
    path = [str(part) for part in problem["loc"]]
    value = problem["input"]
    if problem["type"] == "extra_forbidden":
        return _unknown_key(path)
    if not path:
        return f"rules must be a table of keys, not {_shown(value)}"
    key, allowed = _key_at(path)
    if mistake := _mistake(problem):
        return f"{key}: {mistake}"
    if problem["type"] == "missing":
        return f"{key} is missing: it must be {allowed}"
    if problem["type"] in ("less_than_equal", "greater_than_equal") and _is_vast(value):
        return f"{key} is past the limit of {MOST_POINTS:,} in size: make it smaller"
    wants_no_text = problem["type"] in ("int_type", "float_type", "bool_type")
    given = f"the text {_shown(value)}" if wants_no_text and type(value) is str else _shown(value)
    return f"{key} cannot take {given}: it must be {allowed}{_comma_hint(value)}"


def _key_at(path: list[str]) -> tuple[str, str]:
    """Its dotted name, and what it allows."""
    if path[0] == "kinds" and len(path) > 2 and path[2] in KIND_KEYS:
        return ".".join(path[:3]), KIND_KEYS[path[2]].allowed
    key = ".".join(path[:2]) if path[0] in SECTIONS else path[0]
    return key, KEYS[key].allowed if key in KEYS else f"a section, [{key}], with keys under it"


def _mistake(problem: Mapping[str, Any]) -> Mistake | None:
    error = problem.get("ctx", {}).get("error")
    return error if isinstance(error, Mistake) else None


def _comma_hint(value: object) -> str:
    """In a list, TOML reads 1,500 as two numbers."""
    split = isinstance(value, list) and re.search(r"\b(\d{1,2}), (\d{3})\b", str(value))
    if not split:
        return ""
    return f". If {split[1]},{split[2]} is one number, write it as {split[1]}{split[2]}"


def _unknown_key(path: list[str]) -> str:
    if path[0] == "kinds":
        return f"unknown key {'.'.join(path)!r}: a kind has only {' and '.join(KIND_KEYS)}"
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
