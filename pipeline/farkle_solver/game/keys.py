"""The keys of a rule file: each one's type, default, meaning and allowed values, in one place."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    model_validator,
)

from farkle_solver.game.typed_input import as_int, as_word
from farkle_solver.game.variant_tables import NO_TABLES, Asked, Tables
from farkle_solver.toml_files import MaybeThousands

# Sums of a few such values still fit an int64 and are exact in a float64.
MOST_POINTS = 10**15
MOST_PLAYERS = 20
USUAL_FLOOR = -2500
USUAL_DICE, MOST_DICE = 6, 10
FAIR = "fair"  # the kind that every rule set has


@dataclass(frozen=True)
class Key:
    """What a key means and allows, in the words of messages and of a written rule file."""

    meaning: str
    allowed: str


class Mistake(ValueError):
    """A wrong value whose cause and cure say more than what its key allows."""


def _whole(value: object) -> object:
    if isinstance(value, MaybeThousands):
        raise Mistake(
            f"{value:.3f} is ambiguous, since a point starts the decimals. Write a number with "
            f"digits alone, as in {value * 1000:.0f}"
        )
    return as_int(value)


def _face(key: object) -> int:
    if not re.fullmatch("[1-6]", str(key)):
        raise ValueError("not a face")
    return int(str(key))


def _group(key: object) -> str:
    if not re.fullmatch("[1-6]{1,6}", str(key)):
        raise ValueError("not a group of faces")
    return str(key)


def _winning_groups(groups: object) -> object:
    """Sorted, and each once. One group may stand without its list."""
    given = groups if isinstance(groups, list | tuple) else [groups]
    listed = [str(group) for group in given]
    if not all(re.fullmatch(f"[1-6]{{1,{MOST_DICE}}}", group) for group in listed):
        raise ValueError("not groups of faces")
    may_be_one_roll = len(listed) > len(set(listed)) or listed != list(given)
    if len(listed) > 1 and max(map(len, listed)) == 1 and may_be_one_roll:
        raise Mistake(
            f'write the faces of a group together, as in ["{"".join(listed)}"]. A face that wins '
            "alone stands once, in quotes"
        )
    return sorted({"".join(sorted(group)) for group in listed})


def _whole_or_off(value: object) -> object:
    return None if value is False or as_word(value) == "none" else _whole(value)


def _by_face(singles: Mapping[int, int]) -> Mapping[int, int]:
    return dict(sorted(singles.items()))


def _by_sorted_group(combos: Mapping[str, int]) -> Mapping[str, int]:
    spellings: dict[str, str] = {}
    for group in combos:
        first = spellings.setdefault("".join(sorted(group)), group)
        if first != group:
            raise Mistake(f"{first} and {group} are the same dice, given twice. Delete one")
    if worthless := [group for group, points in combos.items() if not points]:
        raise Mistake(
            f"{worthless[0]} is worth 0, so it could never be kept, and would not stop its dice "
            "from scoring in other ways. Give it points, or delete it"
        )
    return {group: combos[spellings[group]] for group in sorted(spellings)}


def _one_list(weights: object) -> object:
    if isinstance(weights, list | tuple) and any(isinstance(w, list | tuple) for w in weights):
        raise Mistake(
            "this is a list of lists, but all dice share their weights. Give one list of six "
            "numbers, such as [2, 1, 1, 1, 1, 1]. For dice that differ, use kinds and dice_sets"
        )
    return weights


def _six_usable(weights: tuple[float, ...]) -> tuple[float, ...]:
    if len(weights) != 6 or not any(weights):
        raise ValueError("not six weights, or all 0")
    return tuple(abs(weight) for weight in weights)  # -0.0 is written as 0.0


def _kind_name(name: str) -> str:
    if not re.fullmatch(r"\w[\w'-]{0,39}", name):
        raise Mistake(
            f"{name[:40]!r} cannot name a kind. Use up to 40 letters, digits and hyphens, with no "
            "spaces, as in devils-head"
        )
    return name


def _fair_stays_fair(kinds: Mapping[str, "Kind"]) -> Mapping[str, "Kind"]:
    if FAIR in kinds and (kinds[FAIR].joker or len(set(kinds[FAIR].weights)) > 1):
        raise Mistake(f"{FAIR} is always the fair die. Give this kind another name")
    return dict(sorted(kinds.items()))


def _lists(sets: object) -> object:
    if isinstance(sets, list | tuple) and any(isinstance(kind, str) for kind in sets):
        raise Mistake(
            "each dice set is a list of its own, so even one set needs double brackets, as in "
            '[["odd", "odd", "fair", "fair", "fair", "fair"]]'
        )
    return sets


def _equal_lengths(sets: tuple[tuple[str, ...], ...]) -> tuple[tuple[str, ...], ...]:
    sizes = [len(kinds) for kinds in sets]
    if len(set(sizes)) > 1 or not all(1 <= size <= MOST_DICE for size in sizes):
        raise Mistake(
            f"a set has 1 to {MOST_DICE} dice, and all sets as many, not "
            f"{' and '.join(map(str, sizes))}. "
            f'Name each die, with "{FAIR}" for an ordinary one'
        )
    return sets


def lowest_terms(weights: tuple[float, ...]) -> tuple[int, ...]:
    """Decimals count as written: 0.1 to 0.3 is 1 to 3."""
    exact = [Fraction(repr(weight)) for weight in weights]
    scale = math.lcm(*(weight.denominator for weight in exact))
    whole = [int(weight * scale) for weight in exact]
    return tuple(weight // math.gcd(*whole) for weight in whole)


_WHOLE, _WORD = BeforeValidator(_whole), BeforeValidator(as_word)
Points = Annotated[int, Field(strict=True, ge=0, le=MOST_POINTS), _WHOLE]
Positive = Annotated[int, Field(strict=True, ge=1, le=MOST_POINTS), _WHOLE]
Floor = Annotated[int, Field(strict=True, ge=-MOST_POINTS, le=0), _WHOLE]
Dice = Annotated[int, Field(strict=True, ge=1, le=MOST_DICE), _WHOLE]
Players = Annotated[int, Field(strict=True, ge=2, le=MOST_PLAYERS), _WHOLE]
Weight = Annotated[float, Field(strict=True, ge=0, allow_inf_nan=False)]
Weights = Annotated[tuple[Weight, ...], BeforeValidator(_one_list), AfterValidator(_six_usable)]
Text = Annotated[str, Field(strict=True, min_length=0)]  # a constraint makes it check Unicode
Face = Annotated[int, BeforeValidator(_face)]
Group = Annotated[str, BeforeValidator(_group)]

Ending = Literal["first", "final_turn", "equal_turns"]
ENDINGS: tuple[Ending, ...] = get_args(Ending)

_POINTS = "a whole number of points, 0 or more"
_SWITCH = "true or false"
_TEXT = "text in quotes"
_WEIGHTS = "a list of six finite numbers, none negative and not all 0"


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Kind(_Section):
    """A sort of die."""

    weights: Annotated[Weights, Key("Relative chance of each face, 1 to 6", _WEIGHTS)] = (1.0,) * 6
    joker: Annotated[
        Annotated[int, Field(strict=True, ge=1, le=6), _WHOLE] | None,
        Key("The face that shows a joker in place of its number", "a face from 1 to 6"),
    ] = None


class Scoring(_Section):
    """What each group of dice is worth. A group worth 0 does not score and cannot be kept."""

    singles: Annotated[
        Mapping[Face, Points],
        AfterValidator(_by_face),
        Key(
            "Points for one die, by face",
            "a table from faces 1 to 6 to whole points, 0 or more, such as { 1 = 100, 5 = 50 }",
        ),
    ] = {}
    triples: Annotated[
        tuple[Points, ...],
        Field(min_length=6, max_length=6),
        Key(
            "Points for three alike, for faces 1 to 6",
            "a list of six whole numbers of points, 0 or more",
        ),
    ] = (0,) * 6
    larger_sets: Annotated[
        Literal["add", "double", "none"] | tuple[Points, Points, Points],
        _WORD,
        Key(
            "Four, five and six alike",
            '"add" (2, 3, 4 times the triple), "double" (2, 4, 8 times), "none", '
            "or a list of three whole numbers of points, 0 or more",
        ),
    ] = "none"
    straight: Annotated[Points, Key("One of each face", _POINTS)] = 0
    three_pairs: Annotated[Points, Key("Pairs of three different faces", _POINTS)] = 0
    four_and_pair: Annotated[Points, Key("Four alike and a pair of another face", _POINTS)] = 0
    two_triplets: Annotated[Points, Key("Triples of two different faces", _POINTS)] = 0
    nothing: Annotated[
        Points, Key("A roll of the full hand with nothing else to score", _POINTS)
    ] = 0
    combos: Annotated[
        Mapping[Group, Points],
        AfterValidator(_by_sorted_group),
        Key(
            "Any other group that scores",
            "a table from groups of up to six faces to whole points above 0, "
            "such as { 12345 = 500 }, with each group once",
        ),
    ] = {}
    wins: Annotated[
        tuple[str, ...],
        BeforeValidator(_winning_groups),
        Key(
            "A roll that shows one of these groups wins the game at once",
            f'a list of groups of up to {MOST_DICE} faces, such as ["111111"]',
        ),
    ] = ()
    last_pair: Annotated[
        Points | None,
        BeforeValidator(_whole_or_off),
        Key("A roll of just two dice that match, unless they score more", f"{_POINTS}, or false"),
    ] = None

    def __hash__(self) -> int:
        return hash(repr(self))

    def stated_points(self) -> list[int]:
        fixed = () if isinstance(self.larger_sets, str) else self.larger_sets
        shapes = (self.straight, self.three_pairs, self.four_and_pair, self.two_triplets)
        tables = (*self.singles.values(), *self.combos.values())
        return [*tables, *self.triples, *fixed, *shapes, self.nothing, self.last_pair or 0]


class Turn(_Section):
    min_bank: Annotated[Points, Key("Least turn total that may be banked", _POINTS)] = 0
    entry: Annotated[
        Points, Key("The same, while the player's banked score is 0 or less", _POINTS)
    ] = 0
    must_take_all: Annotated[
        StrictBool, Key("The only keep is the one with most dice, then most points", _SWITCH)
    ] = False
    must_roll_hot_dice: Annotated[
        StrictBool, Key("No banking with a full hand, even at the goal", _SWITCH)
    ] = False
    add_to_sets: Annotated[
        StrictBool, Key("Later dice may join three or more alike that were kept", _SWITCH)
    ] = False
    piggyback: Annotated[
        StrictBool | Literal["on_board"],
        _WORD,
        Key(
            "After a bank, the next player may go on from its total with its leftover dice",
            'true, false or "on_board" (only a player whose score is above 0 may)',
        ),
    ] = False


class Penalty(_Section):
    """`floor` is as stated, or None. `Rules.floor` is the one of a solve."""

    points: Annotated[Points, Key("Lost on the last farkle of a streak", _POINTS)] = 0
    farkles: Annotated[Positive, Key("Length of that streak", "a whole number, 1 or more")] = 3
    floor: Annotated[
        Floor | None,
        Key(
            "A penalty never takes a score below this. Without it, the game has no floor",
            "a whole number of points, 0 or less, on the score step",
        ),
    ] = None


class End(_Section):
    rule: Annotated[
        Ending,
        _WORD,
        Key(
            "What follows banking the goal",
            '"first" (it wins), "final_turn" (every other player has one more turn) '
            'or "equal_turns" (only the later seats have that turn)',
        ),
    ] = "first"
    tie: Annotated[
        Literal["leader", "chaser", "split"],
        _WORD,
        Key("Who wins when the last turn ends level", '"leader", "chaser" or "split"'),
    ] = "leader"
    exact: Annotated[
        StrictBool, Key("The goal must be hit exactly, and no keep may pass it", _SWITCH)
    ] = False


class StatedRules(_Section):
    """Rules whose every key is valid, though together they may make no game.

    Scoring and the checks of play take these, so that `Rules` can be built on both.
    """

    name: Annotated[Text, Key("A label; it does not change which game this is", _TEXT)] = ""
    source: Annotated[Text, Key("Where these rules come from; also only a label", _TEXT)] = ""
    goal: Annotated[Positive, Key("Points to reach", "a whole number of points above 0")]
    players: Annotated[
        Players, Key("Seats at the table", f"a whole number from 2 to {MOST_PLAYERS}")
    ] = 2
    dice: Annotated[Dice, Key("Dice in a full hand", f"a whole number from 1 to {MOST_DICE}")] = (
        USUAL_DICE
    )
    weights: Annotated[
        Weights, Key("Relative chance of each face, 1 to 6, on every die", _WEIGHTS)
    ] = (1.0,) * 6
    dice_sets: Annotated[
        tuple[tuple[Text, ...], ...],
        BeforeValidator(_lists),
        AfterValidator(_equal_lengths),
        Key(
            "Each die's kind, in place of dice and weights",
            "one list of kinds for all seats, or one for each seat, such as "
            '[["odd", "odd", "fair", "fair", "fair", "fair"]]',
        ),
    ] = ()
    kinds: Annotated[
        Mapping[Annotated[Text, AfterValidator(_kind_name)], Kind],
        AfterValidator(_fair_stays_fair),
        Key(
            "The sorts of dice that dice_sets may name, besides fair",
            "a table from names to their weights and joker, such as "
            "{ odd = { weights = [8, 2, 8, 2, 8, 2] }, wild = { joker = 1 } }",
        ),
    ] = {}
    scoring: Scoring
    turn: Turn = Turn()
    penalty: Penalty = Penalty()
    end: End = End()
    variant: Asked | None = None  # no key: it comes from Python, and never from a rule file

    @model_validator(mode="before")
    @classmethod
    def _count_dice(cls, data: Any) -> Any:
        """A dice set says how many dice there are. Any fault in it is reported under its key."""
        match data:
            case {"dice_sets": [[_, *_] as kinds, *_]} if len(kinds) <= MOST_DICE:
                if data.get("dice", USUAL_DICE) == USUAL_DICE:
                    return {**data, "dice": len(kinds)}
        return data

    def to_dict(self) -> dict[str, Any]:
        """The rule set as plain JSON data, by the keys of a rule file, with any variant's tables.

        Example:
            >>> fs.load_rules("facebook").to_dict()["turn"]["min_bank"]
            300
        """
        return self.model_dump(mode="json", exclude=None if self.variant else {"variant"})

    @property
    def tables(self) -> Tables:
        """What a variant changes."""
        return self.variant.tables if self.variant else NO_TABLES

    @cached_property
    def step(self) -> int:
        """The points of which every score is a multiple."""
        return math.gcd(*self.scoring.stated_points(), self.penalty.points, self.tables.step)

    @cached_property
    def floor(self) -> int:
        """The lowest banked score, in points."""
        if not self.penalty.points:
            return 0
        return self.usual_floor if self.penalty.floor is None else self.penalty.floor

    @property
    def usual_floor(self) -> int:
        """The article's floor, rounded down to the step."""
        return USUAL_FLOOR // self.step * self.step

    @property
    def has_no_floor(self) -> bool:
        """Whether scores may fall for ever. `floor` is then only where a solve stops them."""
        return bool(self.penalty.points) and self.penalty.floor is None

    @cached_property
    def whole_weights(self) -> tuple[int, ...]:
        return lowest_terms(self.weights)

    def steps(self, points: int) -> int:
        """A goal, minimum or entry in steps. One between steps acts as the next step up."""
        return -(-points // self.step)

    def __hash__(self) -> int:
        return hash(self._spelling)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StatedRules) and self._spelling == other._spelling

    @cached_property
    def _spelling(self) -> str:
        # Rules key the caches behind every query, and a string remembers its own hash.
        return self.model_dump_json()


Model = TypeVar("Model", bound=StatedRules)


def _keys(model: type[BaseModel], prefix: str = "") -> Iterator[tuple[str, Key]]:
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, _Section):
            yield from _keys(field.annotation, f"{name}.")
        elif name != "variant":
            (key,) = (note for note in field.metadata if isinstance(note, Key))
            yield prefix + name, key


KEYS, KIND_KEYS = dict(_keys(StatedRules)), dict(_keys(Kind))
SECTIONS = tuple(dict.fromkeys(key.partition(".")[0] for key in KEYS if "." in key))
