"""Reading and setting a rule set's values by dotted name, such as `turn.entry`."""

import copy
from collections.abc import Mapping
from typing import Any

from farkle_solver.errors import InputError
from farkle_solver.game.keys import KEYS, SECTIONS, StatedRules
from farkle_solver.game.typed_input import as_word
from farkle_solver.toml_files import DEEPEST


def dotted(rules: StatedRules) -> dict[str, Any]:
    """Each key's value as plain data, by the name that `apply_settings` takes."""
    data = rules.model_dump(mode="json")
    parts = {key: key.rpartition(".") for key in KEYS}
    return {key: data.get(parent, data)[name] for key, (parent, _, name) in parts.items()}


def spelt_key(key: str) -> str:
    """`Turn.Min-Bank` is `turn.min_bank`. A kind's name, which is the user's own, stays."""
    parts = key.split(".")
    own = 1 if as_word(parts[0]) == "kinds" else None
    return ".".join(
        part if place == own else str(as_word(part)) for place, part in enumerate(parts)
    )


def keys_in_use(rules: StatedRules) -> dict[str, Any]:
    """`dotted`, for the keys that are not at their defaults."""
    found: dict[str, Any] = {}
    stated = rules.model_dump(mode="json", exclude_defaults=True, exclude={"variant"})
    for name, value in stated.items():
        found |= {f"{name}.{k}": v for k, v in value.items()} if name in SECTIONS else {name: value}
    return found


def apply_settings(data: Mapping[str, Any], settings: Mapping[str, object]) -> dict[str, Any]:
    """A copy of a rule file's data with each dotted key set. Nothing is validated yet."""
    changed = copy.deepcopy(dict(data))
    if settings.get("dice_sets"):
        changed.pop("dice", None)
    for key, value in settings.items():
        *parents, last = str(key).split(".")
        if len(parents) >= DEEPEST:
            raise InputError(f"cannot set {key[:40]}...: the limit is {DEEPEST} parts in a key")
        table = changed
        for parent in parents:
            table = table.setdefault(parent, {})
            if not isinstance(table, dict):
                raise InputError(f"cannot set {key}: {parent} is not a table, so set it whole")
        table[last] = copy.deepcopy(value)
    return changed
