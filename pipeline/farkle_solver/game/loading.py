"""Rules from a preset or a file, with the caller's changes."""

import os
from collections.abc import Mapping, Sequence

from farkle_configs import presets
from farkle_solver.errors import InputError
from farkle_solver.game import open_sets
from farkle_solver.game.dice import Hand
from farkle_solver.game.dotted_keys import apply_settings, spelt_key
from farkle_solver.game.keys import FAIR, StatedRules
from farkle_solver.game.names import known_kinds
from farkle_solver.game.rule_files import read_rule_file
from farkle_solver.game.rules import Rules, changed_keys, check_no_variant, with_changes
from farkle_solver.game.typed_input import read_kinds
from farkle_solver.game.validation import validated
from farkle_solver.game.variant_tables import NO_TABLES
from farkle_solver.game.variants.finding import VariantName, find_variant
from farkle_solver.notes import log
from farkle_solver.spelling import either

Kinds = str | Sequence[str]

DEFAULT_PRESET = "facebook"


def preset_names() -> list[str]:
    """The rule sets that ship with the package, in alphabetical order.

    Example:
        >>> fs.preset_names()[:3]
        ['basic', 'cardgames', 'facebook']
    """
    return list(presets())


def load_rules(
    rules: str | os.PathLike[str] | Rules = DEFAULT_PRESET,
    *,
    goal: int | None = None,
    floor: int | None = None,
    players: int | None = None,
    dice_sets: Sequence[Kinds | None] | None = None,
    settings: Mapping[str, object] | None = None,
    variant: VariantName | None = None,
) -> Rules:
    """Read a preset or a rule file, and change it. Only the result has to be a valid game.

    Args:
        rules: A preset's name, a rule file's path, or a `Rules` to start from.
        goal: The points to reach.
        floor: The lowest score to which a penalty leads, in points. A preset has none.
        players: How many play.
        dice_sets: One set for all seats or one for each, such as `["odd*3,lucky", None]`. Each is
            filled up with fair dice. A seat with None, or past the list's end, keeps its dice.
        settings: New values by dotted key, such as `"turn.entry"` or `"scoring.singles.1"`. `goal`,
            `floor` and `players` are applied after them.
        variant: A `Variant`, the name of one that ships, or `"FILE.py:Class"`. It is asked about
            the rules with all other changes made.

    Example:
        >>> rules = fs.load_rules("facebook", goal=5000, settings={"turn.entry": 500})
        >>> rules.goal, rules.floor, rules.turn.entry
        (5000, -2500, 500)
    """
    changes = {spelt_key(str(key)): value for key, value in (settings or {}).items()}
    for key, value in (("goal", goal), ("penalty.floor", floor), ("players", players)):
        if value is not None:
            changes.pop(key, None)  # so that it comes last
            changes[key] = value
    data = rules.to_dict() if isinstance(rules, Rules) else read_rule_file(rules)
    check_no_variant(() if isinstance(rules, Rules) else data)
    if dice_sets is not None:
        before = validated(StatedRules, apply_settings(data, changes))
        changes["dice_sets"] = _seated(before, dice_sets)
    if variant is not None:
        earlier = changed_keys(rules) if isinstance(rules, Rules) else ()
        loaded = with_changes(data, changes, earlier, find_variant(variant))
    elif isinstance(rules, Rules):
        loaded = rules.with_settings(changes)
    else:
        loaded = with_changes(data, changes)
    # A `Rules` that comes back unchanged had its notes when it was first loaded.
    if loaded != rules:
        _note_idle_keys(loaded, "penalty.floor" in changes or not isinstance(rules, Rules))
    return loaded


def filled_up(rules: StatedRules, kinds: Kinds) -> Hand:
    """A dice set of these kinds, and as many fair dice as are missing."""
    named = known_kinds(rules, read_kinds(kinds))
    if len(named) > rules.dice:
        raise InputError(
            f"a dice set has {rules.dice} dice under these rules, and {len(named)} are named. "
            f"To choose among more, use {either(command='`farkle dice --own`', python='rank_dice')}"
        )
    return named + (FAIR,) * (rules.dice - len(named))


def _seated(rules: StatedRules, sets: Sequence[Kinds | None]) -> list[Hand]:
    if not isinstance(sets, list | tuple):
        raise InputError(f'dice_sets is a list of sets, such as ["odd*3", "fair"], not {sets!r}')
    held = dict(enumerate(rules.dice_sets * (rules.players if len(rules.dice_sets) == 1 else 1)))
    unnamed = [None] * (rules.players - len(sets) if len(sets) > 1 else 0)
    return [
        filled_up(rules, held.get(seat, FAIR) if kinds is None else kinds)
        for seat, kinds in enumerate([*sets, *unnamed])
    ]


def _note_idle_keys(rules: Rules, gave_floor: bool) -> None:
    if gave_floor and rules.penalty.floor and not rules.penalty.points:
        log.warning(
            "The floor of %d is ignored: with no penalty, no score falls below 0.",
            rules.penalty.floor,
        )
    if rules.variant and rules.tables is NO_TABLES:
        log.warning("The variant %s changes nothing under these rules.", rules.variant.name)
    if too_long := [group for group in rules.scoring.wins if len(group) > rules.dice]:
        log.warning(
            "scoring.wins %s is ignored: it has more dice than the %d of a full hand.",
            ", ".join(too_long),
            rules.dice,
        )
    if rules.turn.add_to_sets and not any(open_sets.that_can_grow(rules)):
        log.warning(
            "turn.add_to_sets changes nothing: no set can grow into one that is worth more. "
            "That takes four dice or more, and scoring.larger_sets."
        )
