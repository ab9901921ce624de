"""A rule set: the contents of a rule file, frozen, and known to make a game."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from pydantic import ValidationError

from farkle_solver.display import html_table
from farkle_solver.errors import InputError
from farkle_solver.game.dice import distinct_dice, hand_order
from farkle_solver.game.dotted_keys import apply_settings, dotted, keys_in_use, spelt_key
from farkle_solver.game.groups import FACES, group_points
from farkle_solver.game.keys import KEYS, MOST_POINTS, StatedRules
from farkle_solver.game.playable import check_playable
from farkle_solver.game.rule_files import toml_value
from farkle_solver.game.scoring import keep_points
from farkle_solver.game.validation import validated
from farkle_solver.game.variant_tables import NO_TABLES
from farkle_solver.spelling import option

if TYPE_CHECKING:
    from farkle_solver.game.variants.classes import Variant

LABELS = ("name", "source")  # keys that are no part of the game
FAIR_DICE = ", fair dice"  # the end of a name, which weighted dice lose

# Keys that an identity has by what they do, or that do nothing. Any other counts as it is stated.
_DIGESTED = {
    *("name", "source", "goal", "dice", "weights", "kinds", "dice_sets"),
    *("scoring.singles", "scoring.triples", "scoring.larger_sets", "scoring.straight"),
    *("scoring.three_pairs", "scoring.four_and_pair", "scoring.two_triplets", "scoring.nothing"),
    *("scoring.combos", "turn.min_bank", "turn.entry", "turn.must_take_all"),
    *("turn.must_roll_hot_dice", "penalty.points", "penalty.farkles", "penalty.floor"),
    *("end.rule", "end.tie"),
}


class Rules(StatedRules):
    """One game of Farkle. Its attributes are the keys of a rule file, in points where they count.

    Get one from `load_rules` or `from_dict`, and change it with `with_settings`. Unlike pydantic's
    own constructor and `model_copy`, they check that the game can be played. It also has the `step`
    of which every score is a multiple, the `floor` of its solve, and `to_dict()`.

    Example:
        >>> rules = fs.load_rules("facebook")
        >>> rules.goal, rules.turn.min_bank, rules.penalty.points, rules.step
        (10000, 300, 500, 50)
    """

    _changed: frozenset[str] = frozenset()
    _code: Any = None  # its variant, to be asked again when a key changes

    def __getstate__(self) -> dict[Any, Any]:
        """With no code, which may not be where the rules are going."""
        return super().__getstate__() | {
            "__pydantic_private__": {"_changed": self._changed, "_code": None}
        }

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Rules from plain data.

        Args:
            data: A rule file's tables and keys, or the result of `to_dict`.

        Example:
            >>> fs.Rules.from_dict({"goal": 500, "scoring": {"singles": {"1": 100}}}).step
            100
        """
        rules = validated(cls, data)
        if rules.name.endswith(FAIR_DICE) and (rules.dice_sets or len(set(rules.weights)) > 1):
            return cls.from_dict({**data, "name": rules.name.removesuffix(FAIR_DICE)})
        check_playable(rules)
        return rules

    def with_settings(self, settings: Mapping[str, object]) -> "Rules":
        """These rules with some keys changed.

        Args:
            settings: New values by dotted key.

        Example:
            >>> fs.load_rules("facebook").with_settings({"penalty.floor": -3000}).floor
            -3000
        """
        data = self.to_dict()
        changed = apply_settings(data, _spelt(settings))
        is_same = changed | dict.fromkeys(LABELS) == data | dict.fromkeys(LABELS)
        if is_same or not self.variant:
            return derived(self, settings)
        return with_changes(data, settings, self._changed, _code_of(self))

    def _repr_html_(self) -> str:
        """The keys that are not at their defaults, as a rule file has them."""
        values = dotted(self)
        return html_table("Rules", {key: toml_value(values[key]) for key in keys_in_use(self)})

    @cached_property
    def floor(self) -> int:
        """The lowest banked score of a solve, in points.

        For a game with no floor, it is one that is deep enough for the states from 0 up.
        """
        if not self.has_no_floor:
            return super().floor
        from farkle_solver.game.floors import deep_enough  # late, since it needs NumPy

        return deep_enough(self, 0) or self.usual_floor

    @cached_property
    def identity(self) -> str:
        """A digest of which game this is, whatever its labels and spelling.

        Stores are named by it, so what goes into it must never change. A game with no floor has
        that of the one that it is solved at, so a change to `floors.py` may cost a new solve.
        """
        least = max(1, self.steps(self.turn.min_bank))
        penalty = self.penalty
        game = {
            "step": self.step,
            "goal": self.steps(self.goal),
            "dice": self.dice,
            "weights": self.whole_weights,
            "keeps": sorted(keep_points(self).items()),
            "min_bank": least,
            "entry": max(least, self.steps(self.turn.entry)),
            "must_take_all": self.turn.must_take_all,
            "must_roll_hot_dice": self.turn.must_roll_hot_dice,
            "penalty": [penalty.points, penalty.farkles, self.floor] if penalty.points else None,
            "end": None if self.end.rule == "first" else [self.end.rule, self.end.tie],
            **{key: value for key, value in keys_in_use(self).items() if key not in _DIGESTED},
        }
        if self.turn.add_to_sets:  # a set's own points may lie hidden below those of a better split
            points = group_points(self.scoring)
            game["sets"] = [points[(face,) * n] for face in FACES for n in range(3, self.dice + 1)]
        if self.tables is not NO_TABLES:
            game["variant"] = self.tables.digest
        if self.dice_sets:
            game["dice_sets"] = distinct_dice(self)
        if self.dice_sets and self.turn.piggyback:  # the offers are stored by hand
            game["hands"] = hand_order(self)
        return hashlib.sha256(json.dumps(game, sort_keys=True).encode()).hexdigest()


def with_changes(
    data: Mapping[str, Any],
    settings: Mapping[str, object],
    earlier: Iterable[str] = (),
    variant: "Variant | None" = None,
) -> Rules:
    """The rules of `data` under `settings`, which remember the keys that these changed.

    `earlier` are the keys that were changed before. A new name starts afresh. A `variant` is asked
    about the result, and takes the place of any tables in the data.
    """
    settings = _spelt(settings)
    changed = apply_settings(data, settings)
    rules = Rules.from_dict(changed) if variant is None else _with_variant(changed, variant)
    before, after = _dotted_if_valid(data), dotted(rules)
    keys = {key for key in KEYS if before[key] != after[key]} if before else _keys_set(settings)
    rules._changed = frozenset() if "name" in settings else frozenset({*earlier, *keys})
    return rules


def derived(rules: Rules, settings: Mapping[str, object]) -> Rules:
    """`with_settings`, but any variant is not asked again. Its tables must serve the new rules."""
    return _keeping_variant(rules, rules.to_dict(), settings)


def _keeping_variant(
    rules: Rules, data: Mapping[str, Any], settings: Mapping[str, object]
) -> Rules:
    changed = with_changes(data, settings, rules._changed)
    changed._code = rules._code
    return changed


def _with_variant(data: Mapping[str, Any], variant: "Variant") -> Rules:
    """With no floor, it is asked down to the one that its own answers show to be deep enough."""
    from farkle_solver.game.variants.asking import ask, blaming  # late, since it needs NumPy

    plain = {key: value for key, value in data.items() if key != "variant"}
    floor = (stated := validated(StatedRules, plain)).floor
    while True:
        named = apply_settings(plain, {"penalty.floor": floor}) if stated.has_no_floor else plain
        asked = validated(Rules, named)
        with blaming(variant, asked):
            rules = Rules.from_dict({**plain, "variant": ask(variant, asked)})
        if rules.floor >= floor:
            rules._code = variant
            return rules
        floor = rules.floor // stated.step * stated.step


def _code_of(rules: Rules) -> Any:
    if rules.variant and rules._code is None:
        raise InputError(
            f"These rules hold only the tables of the variant {rules.variant.name}, which are for "
            f"this one game. To change it, give the rules again with {option('variant')}."
        )
    return rules._code


def _spelt(settings: Mapping[str, object]) -> dict[str, object]:
    spelt = {spelt_key(str(key)): value for key, value in settings.items()}
    check_no_variant(spelt)
    return spelt


def check_no_variant(keys: Iterable[str]) -> None:
    if any(key.partition(".")[0] == "variant" for key in keys):
        raise InputError(
            f"variant is not a key, since a rule file never names code: give {option('variant')}"
        )


def with_floor(rules: Rules, lowest: int = 0) -> Rules:
    """What is solved or played for a game with no floor, where scores start from `lowest` up.

    Rules that have a floor, or no penalty, stay as they are.
    """
    if not rules.has_no_floor:
        return rules
    from farkle_solver.game.floors import deep_enough

    return at_floor(rules, deep_enough(rules, min(lowest, 0)))


def at_floor(rules: Rules, floor: int | None) -> Rules:
    """The rules with this floor named. None says that no floor is deep enough."""
    if floor is None:
        raise InputError(
            "The penalties can outweigh the banks, so scores may sink for ever, and no floor is "
            "deep enough to stand in for none. Name the floor of your game, as with "
            f"{option('floor', rules.usual_floor)}."
        )
    floor = max(floor, -(MOST_POINTS // rules.step) * rules.step)
    data = apply_settings(rules.to_dict(), {"penalty.floor": floor})
    if floor != rules.floor and (rules._code or rules.tables.moves_scores):
        return with_changes(data, {}, rules._changed, _code_of(rules))
    return _keeping_variant(rules, data, {})


def at_floor_of(rules: Rules, held: Rules) -> Rules:
    """Rules with no floor take that of a store or a policy which is named beside them."""
    is_open = rules.has_no_floor and held.step == rules.step
    return at_floor(rules, held.floor) if is_open else rules


def stored_rules(data: Mapping[str, Any], changed: Iterable[str]) -> Rules:
    """A store's rules. It may leave the usual floor unstated, and hold combos that are worth 0."""
    combos = {group: points for group, points in data["scoring"]["combos"].items() if points}
    stated = validated(StatedRules, apply_settings(data, {"scoring.combos": combos}))
    floor = {"penalty.floor": stated.floor} if stated.has_no_floor else {}
    return with_changes(apply_settings(stated.to_dict(), floor), {}, changed)


def changed_keys(rules: Rules) -> list[str]:
    """The keys that were changed since the rules were given their name."""
    return [key for key in KEYS if key in rules._changed]


def _dotted_if_valid(data: Mapping[str, Any]) -> dict[str, Any] | None:
    try:
        return dotted(StatedRules.model_validate(data))
    except ValidationError:  # a file may leave a key, such as the goal, to the settings
        return None


def _keys_set(settings: Iterable[str]) -> set[str]:
    """`scoring.singles.1` sets the key `scoring.singles`."""
    return {".".join(setting.split(".")[:parts]) for setting in settings for parts in (1, 2)}
