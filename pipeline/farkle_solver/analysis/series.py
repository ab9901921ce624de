"""The games of a study, from lists of floors, goals or other values as people type them."""

import itertools
import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.describing import SIZE_KEYS, one_line
from farkle_solver.game.dotted_keys import apply_settings, spelt_key
from farkle_solver.game.keys import Model, StatedRules
from farkle_solver.game.rule_files import toml_value
from farkle_solver.game.rules import Rules
from farkle_solver.game.typed_input import as_int, read_points, read_setting
from farkle_solver.game.validation import validated
from farkle_solver.notes import log
from farkle_solver.spelling import option, setting

Series = str | float | Iterable[float | str]
Found = TypeVar("Found")

ARTICLE_FLOORS = (-2500, -3000)
MOST_GAMES = 50
REASON = "refused_because"  # the last column of the refused games

_KINDS: dict[tuple[str, ...], str] = {("penalty.floor",): "floors", ("goal",): "goals"}
# The tables have the floor already, and the ranking has other `dice`.
_COLUMNS = {"penalty.floor": "floor", "dice": "rules.dice"}
_GROUPS_THOUSANDS = re.compile(r"(?<![\d.])[1-9][, ]\d{3}\b|\d[, ]0\d\d\b")


@dataclass(frozen=True)
class Refusals:
    """The games that a study leaves out: the values of its `varied` keys in each, and why."""

    varied: tuple[str, ...]
    rows: list[dict[str, Any]] = field(default_factory=list)

    def sift(self, games: Iterable[Model], attempt: Callable[[Model], Found]) -> list[Found]:
        """The results for those that are not refused. If too few are left, so is the study."""
        found, errors = [], {}
        for game in games:
            try:
                found.append(attempt(game))
            except InputError as error:
                errors[game] = error
        if len(found) < (2 if series_name(self.varied) == "floors" else 1):
            lone = InputError("A study of floors needs two different ones, such as -2500,-3000.")
            raise next(iter(errors.values()), lone)
        for game, reason in errors.items():
            values = {column_of(key): value_of(game, key) for key in self.varied}
            log.warning("Left out %s: %s", game_name(values), reason)
            self.rows.append(values | {REASON: one_line(str(reason))})
        return found


class Games(NamedTuple):
    rules: list[Rules]
    refusals: Refusals


def series_games(
    rules: Rules,
    floors: Series | None = None,
    goals: Series | None = None,
    vary: Mapping[str, Any] | None = None,
) -> Games:
    """Every combination of a study's values, in the order given. With no list, of two floors.

    A key or a value that no rules can have is a slip, and stops the study.
    """
    values = _values(rules, floors, goals, vary)
    if math.prod(map(len, values.values())) > MOST_GAMES:
        raise InputError(f"This study has too many games; the limit is {MOST_GAMES}.")
    changes = (dict(zip(values, each, strict=True)) for each in itertools.product(*values.values()))
    stated = {validated(StatedRules, apply_settings(rules.to_dict(), c)): c for c in changes}
    refusals = Refusals(tuple(values))
    games = refusals.sift(stated, lambda game: rules.with_settings(stated[game]))
    if len(stated) == len(games) > 1 and len({game.identity for game in games}) == 1:
        raise InputError(
            f"Under these rules, every value of {' and '.join(values)} gives the same game. "
            "Vary another key, or change the rules."
        )
    by_values = {tuple(value_of(game, key) for key in values): game for game in games}
    return Games([*by_values.values()], refusals)


def _values(
    rules: Rules, floors: Series | None, goals: Series | None, vary: Mapping[str, Any] | None
) -> dict[str, list[Any]]:
    """By key. Floors or goals alone are put in order, from the smallest game up."""
    if sum(given is not None for given in (floors, goals, vary)) > 1:
        raise InputError(
            "A study is of floors or of goals, or varies other keys: give one list. To combine "
            "them, vary goal and penalty.floor too."
        )
    sizes: dict[str, Any] = {"penalty.floor": floors} if goals is None else {"goal": goals}
    values = sizes if vary is None else read_varied(vary)
    match series_name(tuple(values)):
        case "floors":
            return {"penalty.floor": _floors(rules, values["penalty.floor"])}
        case "goals":
            if not (wanted := sorted(set(read_series(values["goal"])))):
                raise InputError("The list of goals is empty: give some, such as 10k,30k.")
            return {"goal": wanted}
    return values


def series_name(varied: tuple[str, ...]) -> str:
    """The word with which the names of a study's files begin."""
    return _KINDS.get(varied, "vary")


def changes_turn(varied: tuple[str, ...]) -> bool:
    """Whether they reach into a turn or set the goal, so that a turn's ranking tells of them."""
    return any(key.partition(".")[0] not in ("players", "penalty", "end") for key in varied)


def read_series(series: Series) -> list[int]:
    """The points in a list, or in text such as `-2500,-3000`, `-2,500 -3,000` or `10k 30k`."""
    if isinstance(series, str):
        return [read_points(number) for number in _numbers(series)]
    if type(points := as_int(series)) is int:
        return [points]
    if isinstance(series, Iterable):
        return [points for item in series for points in read_series(item)]
    raise InputError(f"Floors and goals are whole numbers of points, not {series!r}.")


def _floors(rules: Rules, floors: Series | None) -> list[int]:
    """A lone floor is paired with the rules' own."""
    if not flow.penalty(rules):
        raise InputError(
            f"These rules have no penalty, and so no floor to study. Give {option('goals')} or "
            f"{option('vary')} instead, or add a penalty, such as "
            f"{setting('penalty.points', 500)}."
        )
    usual = [floor // rules.step * rules.step for floor in ARTICLE_FLOORS]
    wanted = set(usual if floors is None else read_series(floors))
    if len(wanted) == 1:
        wanted.add(rules.floor)
    return sorted(wanted, reverse=True)


def read_varied(vary: Mapping[str, Any]) -> dict[str, list[Any]]:
    """Each key's values, from a list or from text such as `0,300,500` or `first,final_turn`."""
    if not isinstance(vary, Mapping) or not vary:
        raise InputError(f'vary maps keys to values, as {{"turn.entry": [0, 500]}}, not {vary!r}.')
    found = {}
    for typed, values in vary.items():
        key = spelt_key(str(typed))
        if key in ("name", "source"):
            raise InputError(f"The {key} is only a label, and changes no game. Vary another key.")
        if isinstance(values, str):
            found[key] = typed_values(key, values)
        else:
            listed = values if isinstance(values, Iterable) else [values]
            found[key] = list(map(as_int, itertools.islice(listed, MOST_GAMES + 1)))
        if not found[key]:
            raise InputError(
                f"The list of values for {key} is empty: give some, as in {key}=V1,V2."
            )
    return found


def column_of(key: str) -> str:
    """The name under which a study's tables have a varied key."""
    return _COLUMNS.get(key, key)


def columns_of(rules: Rules, varied: tuple[str, ...]) -> dict[str, Any]:
    """Those with which a table's rows about this game begin."""
    keys = [key for key in varied if key not in SIZE_KEYS]
    return {column_of(key): value_of(rules, key) for key in (*keys, *SIZE_KEYS)}


def value_of(rules: StatedRules, key: str) -> object:
    """For a table's cell. Where the rules spell a key's last part otherwise, its whole table."""
    if key == "penalty.floor":
        return rules.floor
    value = rules.model_dump(mode="json")
    for part in key.split("."):
        value = value.get(part, value) if isinstance(value, dict) else value
    return value if isinstance(value, int | str) else toml_value(value)


def game_name(values: Mapping[str, object]) -> str:
    """From what sets it apart, by column: such as "floor -2,500"."""
    words = (
        f"{name.removeprefix('rules.')} {v:{',' * (type(v) is int)}}" for name, v in values.items()
    )
    return one_line(", ".join(words))


def typed_values(key: str, text: str) -> list[Any]:
    """Commas and spaces part the values, except in brackets and where they group thousands."""
    if _GROUPS_THOUSANDS.search(text) and not re.search(r"[\[{]", text):
        return read_series(text)
    pieces, depth = [""], 0
    for letter in text:
        depth += (letter in "[{") - (letter in "]}")
        if depth == 0 and re.match(r"[\s,;]", letter):
            pieces.append("")
        else:
            pieces[-1] += letter
    return [read_setting(f"{key}={piece}")[1] for piece in pieces if piece]


def _numbers(text: str) -> list[str]:
    """Split at commas and spaces, except where they group the thousands of one number."""
    bare = re.sub(r"(?i)(?<=\d)\s+k\b", "k", text.strip().strip("[]()"))
    numbers: list[str] = []
    for separator, piece in re.findall(r"([\s,;]*)([^\s,;]+)", bare):
        if numbers and _continues(text, numbers[-1], separator, piece):
            numbers[-1] += separator + piece
        else:
            numbers.append(piece)
    return numbers


def _continues(text: str, number: str, separator: str, piece: str) -> bool:
    """Whether a piece is the next three digits of the number before it."""
    grouped = re.fullmatch(rf"\D?[1-9]\d{{0,2}}({re.escape(separator)}\d{{3}})*", number)
    if not grouped or len(separator) > 1 or separator == ";":
        return False
    is_group = re.fullmatch(r"\d{3}", piece)
    may_stand_alone = is_group and piece[0] != "0" and re.search(r"\d{3}$", number)
    may_be_decimal = separator == "," and not grouped[1] and re.fullmatch(r"(?i)\d{1,2}k", piece)
    if may_stand_alone or (may_be_decimal and len(number) < 3):
        raise InputError(
            f"{text!r} is ambiguous: {number}{separator}{piece} may be one number or two. Put a "
            f"comma and a space between numbers, and none inside them, as in '{number}, {piece}'."
        )
    return bool(is_group)
