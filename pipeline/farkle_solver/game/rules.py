"""A rule set: the contents of a rule file, frozen, and known to make a game."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Self

from pydantic import ValidationError

from farkle_solver.display import html_table
from farkle_solver.errors import InputError
from farkle_solver.game.dice import distinct_dice, hand_order
from farkle_solver.game.groups import FACES, group_points
from farkle_solver.game.keys import (
    KEYS,
    MOST_POINTS,
    StatedRules,
    apply_settings,
    dotted,
    keys_in_use,
    spelt_key,
)
from farkle_solver.game.playable import check_playable
from farkle_solver.game.rule_files import toml_value
from farkle_solver.game.scoring import keep_points
from farkle_solver.game.validation import validated
from farkle_solver.spelling import option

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
        return with_changes(self.to_dict(), settings, self._changed)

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
        if self.dice_sets:
            game["dice_sets"] = distinct_dice(self)
        if self.dice_sets and self.turn.piggyback:  # the offers are stored by hand
            game["hands"] = hand_order(self)
        return hashlib.sha256(json.dumps(game, sort_keys=True).encode()).hexdigest()


def with_changes(
    data: Mapping[str, Any], settings: Mapping[str, object], earlier: Iterable[str] = ()
) -> Rules:
    """The rules of `data` under `settings`, which remember the keys that these changed.

    `earlier` are the keys that were changed before. A new name starts afresh.
    """
    settings = {spelt_key(str(key)): value for key, value in settings.items()}
    rules = Rules.from_dict(apply_settings(data, settings))
    before, after = _dotted_if_valid(data), dotted(rules)
    keys = {key for key in KEYS if before[key] != after[key]} if before else _keys_set(settings)
    rules._changed = frozenset() if "name" in settings else frozenset({*earlier, *keys})
    return rules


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
    return with_changes(
        apply_settings(rules.to_dict(), {"penalty.floor": floor}), {}, rules._changed
    )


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
