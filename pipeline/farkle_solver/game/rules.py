"""A rule set: the contents of a rule file, validated and frozen."""

import hashlib
import json
import math
import re
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from numbers import Integral
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
)

from farkle_solver.errors import InputError
from farkle_solver.game.keys import MOST_POINTS, apply_settings, explain
from farkle_solver.game.playable import check_playable
from farkle_solver.game.scoring import keep_points

DEFAULT_FLOOR = -2500


def _plain_int(value: object) -> object:
    """Let NumPy's integers through a strict field."""
    return int(value) if isinstance(value, Integral) and not isinstance(value, bool) else value


def _face(key: object) -> int:
    if not re.fullmatch("[1-6]", str(key)):
        raise ValueError("not a face")
    return int(str(key))


def _group(key: object) -> str:
    if not re.fullmatch("[1-6]{1,6}", str(key)):
        raise ValueError("not a group of faces")
    return str(key)


def _by_face(singles: Mapping[int, int]) -> Mapping[int, int]:
    return dict(sorted(singles.items()))


def _by_sorted_group(combos: Mapping[str, int]) -> Mapping[str, int]:
    groups = {"".join(sorted(group)): points for group, points in combos.items()}
    if len(groups) < len(combos):
        raise ValueError("a group is given twice")
    return dict(sorted(groups.items()))


def _six_usable(weights: tuple[float, ...]) -> tuple[float, ...]:
    if len(weights) != 6 or not any(weights):
        raise ValueError("not six weights, or all 0")
    return tuple(abs(weight) for weight in weights)  # -0.0 is written as 0.0


_WHOLE = BeforeValidator(_plain_int)
Points = Annotated[int, Field(strict=True, ge=0, le=MOST_POINTS), _WHOLE]
Positive = Annotated[int, Field(strict=True, ge=1, le=MOST_POINTS), _WHOLE]
Floor = Annotated[int, Field(strict=True, ge=-MOST_POINTS, le=0), _WHOLE]
Dice = Annotated[int, Field(strict=True, ge=2, le=6), _WHOLE]
Weight = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Label = Annotated[str, Field(strict=True, min_length=0)]  # a constraint makes it check Unicode
Face = Annotated[int, BeforeValidator(_face)]
Group = Annotated[str, BeforeValidator(_group)]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Scoring(_Section):
    """What each group of dice is worth. A group worth 0 does not score and cannot be kept."""

    singles: Annotated[Mapping[Face, Points], AfterValidator(_by_face)] = {}
    triples: Annotated[tuple[Points, ...], Field(min_length=6, max_length=6)] = (0,) * 6
    larger_sets: Literal["add", "double", "none"] | tuple[Points, Points, Points] = "none"
    straight: Points = 0
    three_pairs: Points = 0
    four_and_pair: Points = 0
    two_triplets: Points = 0
    nothing: Points = 0
    combos: Annotated[Mapping[Group, Points], AfterValidator(_by_sorted_group)] = {}

    def __hash__(self) -> int:
        return hash(repr(self))

    def stated_points(self) -> list[int]:
        fixed = () if isinstance(self.larger_sets, str) else self.larger_sets
        shapes = (self.straight, self.three_pairs, self.four_and_pair, self.two_triplets)
        tables = (*self.singles.values(), *self.combos.values())
        return [*tables, *self.triples, *fixed, *shapes, self.nothing]


class Turn(_Section):
    min_bank: Points = 0
    entry: Points = 0
    must_take_all: StrictBool = False
    must_roll_hot_dice: StrictBool = False


class Penalty(_Section):
    """`floor` is as stated, or None. `Rules.floor` is the one in force."""

    points: Points = 0
    farkles: Positive = 3
    floor: Floor | None = None


class End(_Section):
    rule: Literal["first", "final_turn", "equal_turns"] = "first"
    tie: Literal["leader", "chaser", "split"] = "leader"


class Rules(_Section):
    """One game of Farkle.

    Build it with `from_dict` and change it with `with_settings`. Unlike pydantic's own
    constructor and `model_copy`, they check that the game can be played.
    """

    name: Label = ""
    source: Label = ""
    goal: Positive
    dice: Dice = 6
    weights: Annotated[tuple[Weight, ...], AfterValidator(_six_usable)] = (1.0,) * 6
    scoring: Scoring
    turn: Turn = Turn()
    penalty: Penalty = Penalty()
    end: End = End()

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        """Read a rule file's data, or the result of `to_dict`."""
        try:
            rules = cls.model_validate(data)
        except ValidationError as error:
            raise InputError(explain(error)) from None
        rules._check_step()
        check_playable(rules)
        return rules

    def to_dict(self) -> dict[str, Any]:
        """The whole rule set as plain JSON data."""
        return self.model_dump(mode="json")

    def with_settings(self, settings: Mapping[str, object]) -> Self:
        """These rules with some dotted keys changed, such as `{"penalty.floor": -3000}`."""
        return self.from_dict(apply_settings(self.to_dict(), settings))

    @cached_property
    def step(self) -> int:
        """Every score is a multiple of this."""
        return math.gcd(*self.scoring.stated_points(), self.penalty.points)

    @property
    def floor(self) -> int:
        """The lowest banked score."""
        if not self.penalty.points:
            return 0
        if self.penalty.floor is None:
            return DEFAULT_FLOOR // self.step * self.step
        return self.penalty.floor

    @cached_property
    def whole_weights(self) -> tuple[int, ...]:
        """The weights in lowest whole terms. Decimals count as written: 0.1 to 0.3 is 1 to 3."""
        exact = [Fraction(repr(weight)) for weight in self.weights]
        scale = math.lcm(*(weight.denominator for weight in exact))
        whole = [int(weight * scale) for weight in exact]
        return tuple(weight // math.gcd(*whole) for weight in whole)

    def steps(self, points: int) -> int:
        """A goal, minimum or entry in steps. One between steps acts as the next step up."""
        return -(-points // self.step)

    @cached_property
    def identity(self) -> str:
        """A digest of which game this is, whatever its labels and spelling.

        Stores are named by it, so what goes into it must never change.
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
        }
        return hashlib.sha256(json.dumps(game, sort_keys=True).encode()).hexdigest()

    def __hash__(self) -> int:
        return hash(self._spelling)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self._spelling == other._spelling

    @cached_property
    def _spelling(self) -> str:
        # Rules key the caches behind every query, and a string remembers its own hash.
        return self.model_dump_json()

    def _check_step(self) -> None:
        if not any(self.scoring.stated_points()):
            raise InputError(
                "no turn can ever be banked: nothing scores. "
                "Give points under [scoring], such as singles = { 1 = 100, 5 = 50 }"
            )
        if self.floor % self.step:
            below = self.floor // self.step * self.step
            raise InputError(
                f"penalty.floor {self.floor} is off the score step of {self.step}: "
                f"use {below} or {below + self.step}"
            )
