"""A rule set as a commented rule file, to start one's own from."""

import textwrap
from collections.abc import Mapping
from typing import Any

from farkle_solver.game.keys import KEYS
from farkle_solver.game.rules import Rules

_HEADER = """\
# A Farkle rule file. Read it back in plain words with: farkle rules FILE
# Only `goal` and [scoring] are required. A group worth 0 does not score.\
"""


def rule_file(rules: Rules) -> str:
    """TOML with every key and its meaning. It loads back to equal rules."""
    lines = [_HEADER]
    section = ""
    for key, value in dotted(rules).items():
        parent, _, name = key.rpartition(".")
        if parent != section:
            section = parent
            lines += ["", f"[{section}]"]
        comment = f"{KEYS[key].meaning}: {KEYS[key].allowed}."
        lines += ["", *textwrap.wrap(comment, 88, initial_indent="# ", subsequent_indent="# ")]
        # An unstated floor stays unstated, so that it follows the step when the scoring is edited.
        lines.append(f"# {name} = {rules.floor}" if value is None else f"{name} = {_toml(value)}")
    return "\n".join(lines) + "\n"


def dotted(rules: Rules) -> dict[str, Any]:
    """Each key's value as plain data, by the name that `with_settings` takes."""
    data = rules.to_dict()
    parts = {key: key.rpartition(".") for key in KEYS}
    return {key: data.get(parent, data)[name] for key, (parent, _, name) in parts.items()}


def _toml(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case str():
            return '"' + "".join(map(_escaped, value)) + '"'
        case list():
            return "[" + ", ".join(map(_toml, value)) + "]"
        case Mapping():
            pairs = ", ".join(f"{key} = {_toml(item)}" for key, item in value.items())
            return f"{{ {pairs} }}" if pairs else "{}"
    return repr(value).removesuffix(".0")


def _escaped(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    return character if character.isprintable() else f"\\U{ord(character):08X}"
