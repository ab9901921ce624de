"""Rules from a preset or a file, with the caller's changes."""

import difflib
import logging
import os
from collections.abc import Mapping
from importlib.resources.abc import Traversable
from pathlib import Path

from farkle_configs import presets
from farkle_solver.errors import InputError
from farkle_solver.game.keys import apply_settings
from farkle_solver.game.rules import Rules
from farkle_solver.toml_files import read_toml

DEFAULT_PRESET = "facebook"

log = logging.getLogger("farkle_solver")


def preset_names() -> list[str]:
    return list(presets())


def load_rules(
    rules: str | os.PathLike[str] | Rules = DEFAULT_PRESET,
    *,
    goal: int | None = None,
    floor: int | None = None,
    settings: Mapping[str, object] | None = None,
) -> Rules:
    """Read a preset or a rule file, or start from a `Rules`.

    `settings` maps dotted keys, such as `"turn.entry"` or `"scoring.singles.1"`, to new values.
    `goal` and `floor` are applied after them. Only the result has to be a valid game.
    """
    changes = dict(settings or {})
    data = rules.to_dict() if isinstance(rules, Rules) else read_toml(_find(rules), "rule file")
    named = {"goal": goal, "penalty.floor": floor}
    named = {key: value for key, value in named.items() if value is not None}
    loaded = Rules.from_dict(apply_settings(apply_settings(data, changes), named))
    # A `Rules` that comes back unchanged had its note when it was first loaded.
    if loaded.penalty.floor and not loaded.penalty.points and loaded != rules:
        log.warning(
            "The floor of %d is ignored: with no penalty, no score falls below 0.",
            loaded.penalty.floor,
        )
    return loaded


def _find(rules: str | os.PathLike[str]) -> Traversable:
    known = presets()
    if isinstance(rules, str) and rules in known:
        return known[rules]
    name = os.fspath(rules)
    path = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's own raises on an unknown user)
    if name and os.path.exists(path):  # noqa: PTH110 (Path's own raises on a long name)
        return path
    close = difflib.get_close_matches(path.stem.lower(), known, n=1)
    hint = f"did you mean the preset {close[0]}? The" if close else "the"
    raise InputError(f"no preset or rule file {name!r}: {hint} presets are {', '.join(known)}")
