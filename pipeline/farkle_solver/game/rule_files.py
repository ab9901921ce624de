"""Finding and reading a preset or a rule file, and writing one to start one's own from."""

import difflib
import os
import re
import textwrap
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Any

from farkle_configs import presets, variants
from farkle_solver.errors import InputError
from farkle_solver.game.dotted_keys import dotted
from farkle_solver.game.keys import KEYS, MOST_POINTS, StatedRules
from farkle_solver.game.names import bare
from farkle_solver.game.typed_input import as_int
from farkle_solver.spelling import option
from farkle_solver.toml_files import misnamed, read_toml

_HEADER = """\
# A Farkle rule file. Read it back in plain words with: farkle rules FILE
# Only `goal` and [scoring] are required. A group worth 0 does not score.\
"""


def read_rule_file(name: str | os.PathLike[str]) -> dict[str, Any]:
    """The data of a preset or a file, not yet validated."""
    return read_toml(_find(name), "rule file")


def rule_file(rules: StatedRules) -> str:
    """TOML with every key and its meaning. It loads back to equal rules, but for any variant."""
    lines = [_HEADER]
    if rules.variant:
        lines.append(
            "# A rule file holds no variant: give it again beside this file, with --variant."
        )
    section = ""
    values = dotted(rules)
    kinds = values.pop("kinds")
    for key, value in values.items():
        parent, _, name = key.rpartition(".")
        if parent != section:
            section = parent
            lines += ["", f"[{section}]"]
        lines += _comment(key)
        unstated = value is None and key == "penalty.floor"
        lines.append(f"# {name} = {rules.floor}" if unstated else f"{name} = {toml_value(value)}")
    lines += [*_comment("kinds"), "[kinds]"]
    lines += [toml_value({name: kind})[1:-1] for name, kind in kinds.items()]
    return "\n".join(lines) + "\n"


def _comment(key: str) -> list[str]:
    comment = f"{KEYS[key].meaning}: {KEYS[key].allowed}."
    return ["", *textwrap.wrap(comment, 88, initial_indent="# ", subsequent_indent="# ")]


def toml_value(value: Any) -> str:
    """A key's value on one line, as a rule file and `--set` take it."""
    import tomlkit  # late, since most commands write no rules

    if value is None:  # TOML has no such value
        return "false"
    if isinstance(value, dict):
        pairs = ((tomlkit.key(k).as_string(), v) for k, v in value.items() if v is not None)
        return "{" + ", ".join(f"{key} = {toml_value(item)}" for key, item in pairs) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, float) and value <= MOST_POINTS:
        value = as_int(value)
    # TOML lets the upper control characters stand, and a terminal may obey them.
    return re.sub("[\x80-\x9f]", lambda c: f"\\u{ord(c[0]):04x}", tomlkit.item(value).as_string())


def _find(rules: str | os.PathLike[str]) -> Traversable:
    known = presets()
    if isinstance(rules, str) and rules in known:
        return known[rules]
    name = os.fspath(rules)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on an unknown user)
    if name and os.path.exists(path):  # noqa: PTH110 (Path's own raises on a long name)
        return path
    if isinstance(rules, str) and (meant := _preset_meant(rules)):
        return meant
    if name in variants():
        raise InputError(f"{name} is a variant of any rules: give {option('variant', name)}")
    if hint := misnamed(path):
        raise InputError(f"no rule file {name!r}: {hint}")
    close = difflib.get_close_matches(path.stem.lower(), known, n=1)
    hint = f"did you mean the preset {close[0]}? The" if close else "the"
    raise InputError(f"no preset or rule file {name!r}: {hint} presets are {', '.join(known)}")


def _preset_meant(typed: str) -> Traversable | None:
    """By its file's name or its own, such as `Kingdom Come` or `Facebook Farkle`. Never a path."""
    if re.search(r"[/\\]|\.\w*$", typed):
        return None
    for name, file in presets().items():
        if bare(typed) in (bare(name), bare(read_toml(file, "rule file")["name"])):
            return file
    return None
