"""Rules from a preset or a file, with the caller's changes."""

import logging
import os
from collections.abc import Mapping

from farkle_configs import presets
from farkle_solver.game.rule_files import read_rule_file
from farkle_solver.game.rules import Rules, with_changes

DEFAULT_PRESET = "facebook"

log = logging.getLogger("farkle_solver")


def preset_names() -> list[str]:
    return list(presets())


def load_rules(
    rules: str | os.PathLike[str] | Rules = DEFAULT_PRESET,
    *,
    goal: int | None = None,
    floor: int | None = None,
    players: int | None = None,
    settings: Mapping[str, object] | None = None,
) -> Rules:
    """Read a preset or a rule file, or start from a `Rules`.

    `settings` maps dotted keys, such as `"turn.entry"` or `"scoring.singles.1"`, to new values.
    `goal`, `floor` and `players` are applied after them. Only the result has to be a valid game.
    """
    changes = dict(settings or {})
    for key, value in (("goal", goal), ("penalty.floor", floor), ("players", players)):
        if value is not None:
            changes.pop(key, None)  # so that it comes last
            changes[key] = value
    if isinstance(rules, Rules):
        loaded = rules.with_settings(changes)
    else:
        loaded = with_changes(read_rule_file(rules), changes)
    # A `Rules` that comes back unchanged had its notes when it was first loaded.
    if loaded != rules:
        _note_idle_keys(loaded)
    return loaded


def _note_idle_keys(rules: Rules) -> None:
    if rules.penalty.floor and not rules.penalty.points:
        log.warning(
            "The floor of %d is ignored: with no penalty, no score falls below 0.",
            rules.penalty.floor,
        )
    if worthless := [group for group, points in rules.scoring.combos.items() if not points]:
        log.warning(
            "scoring.combos %s is ignored: a combo worth 0 cannot be kept, and does not stop its "
            "dice from scoring in other ways. Give it points, or delete it.",
            ", ".join(worthless),
        )
