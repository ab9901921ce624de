"""The games of a study, from lists of floors, goals or other values as people type them."""

import itertools
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.keys import spelt_key
from farkle_solver.game.rule_files import toml_value
from farkle_solver.game.rules import Rules, with_floor
from farkle_solver.game.typed_input import as_int, read_points, read_setting
from farkle_solver.solver.too_large import check_size
from farkle_solver.spelling import option, setting

Series = str | float | Iterable[float | str]

ARTICLE_FLOORS = (-2500, -3000)
MOST_GAMES = 50

_KINDS: dict[tuple[str, ...], str] = {("penalty.floor",): "floors", ("goal",): "goals"}
# The tables have the floor already, and the ranking has other `dice`.
_COLUMNS = {"penalty.floor": "floor", "dice": "rules.dice"}
_GROUPS_THOUSANDS = re.compile(r"(?<![\d.])[1-9][, ]\d{3}\b|\d[, ]0\d\d\b")


def series_games(
    rules: Rules, floors: Series | None, goals: Series | None, vary: Mapping[str, Any] | None
) -> tuple[tuple[str, ...], list[Rules]]:
    """The keys that a study varies, and its games. With no list, it varies the floor."""
    if sum(given is not None for given in (floors, goals, vary)) > 1:
        raise InputError(
            "A study is of floors or of goals, or varies other keys: give one list. To combine "
            "them, vary goal and penalty.floor too."
        )
    sizes: dict[str, Any] = {"penalty.floor": floors} if goals is None else {"goal": goals}
    values = sizes if vary is None else read_varied(vary)
    match series_name(varied := tuple(values)):
        case "floors":
            return varied, floor_games(rules, values["penalty.floor"])
        case "goals":
            return varied, goal_games(rules, values["goal"])
    return varied, varied_games(rules, values)


def series_name(varied: tuple[str, ...]) -> str:
    """The word with which the names of a study's files begin."""
    return _KINDS.get(varied, "vary")


def read_series(series: Series) -> list[int]:
    """The points in a list, or in text such as `-2500,-3000`, `-2,500 -3,000` or `10k 30k`."""
    if isinstance(series, str):
        return [read_points(number) for number in _numbers(series)]
    if type(points := as_int(series)) is int:
        return [points]
    if isinstance(series, Iterable):
        return [points for item in series for points in read_series(item)]
    raise InputError(f"Floors and goals are whole numbers of points, not {series!r}.")


def floor_games(rules: Rules, floors: Series | None) -> list[Rules]:
    """The rules at each floor, shallowest first. A lone floor is paired with the rules' own."""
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
    if len(wanted) < 2:
        raise InputError("A study of floors needs two different ones, such as -2500,-3000.")
    return _games(rules, {"penalty.floor": sorted(wanted, reverse=True)})


def goal_games(rules: Rules, goals: Series) -> list[Rules]:
    """The rules at each goal, lowest first."""
    wanted = sorted(set(read_series(goals)))
    if not wanted:
        raise InputError("The list of goals is empty: give some, such as 10k,30k.")
    return _games(rules, {"goal": wanted})


def varied_games(rules: Rules, values: Mapping[str, list[Any]]) -> list[Rules]:
    """The rules with each combination of these keys' values, in the order given."""
    games = _games(rules, values)
    if len(games) > 1 and len({game.identity for game in games}) == 1:
        raise InputError(
            f"Under these rules, every value of {' and '.join(values)} gives the same game. "
            "Vary another key, or change the rules."
        )
    return list({tuple(value_of(game, key) for key in values): game for game in games}.values())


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
            found[key] = _typed_values(key, values)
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


def value_of(rules: Rules, key: str) -> object:
    """For a table's cell. Where the rules spell a key's last part otherwise, its whole table."""
    if key == "penalty.floor":
        return rules.floor
    value = rules.model_dump(mode="json")
    for part in key.split("."):
        value = value.get(part, value) if isinstance(value, dict) else value
    return value if isinstance(value, int | str) else toml_value(value)


def _games(rules: Rules, values: Mapping[str, list[Any]]) -> list[Rules]:
    if math.prod(map(len, values.values())) > MOST_GAMES:
        raise InputError(f"This study has too many games; the limit is {MOST_GAMES}.")
    games = [
        rules.with_settings(dict(zip(values, combination, strict=True)))
        for combination in itertools.product(*values.values())
    ]
    for game in games:
        check_size(with_floor(game))
    return games


def _typed_values(key: str, text: str) -> list[Any]:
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
