"""The games of a study, from a list of floors or goals as people type it."""

import re
from collections.abc import Iterable

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.typed_input import as_int, read_points
from farkle_solver.solver import limits

Series = str | float | Iterable[float | str]

ARTICLE_FLOORS = (-2500, -3000)
MOST_GAMES = 50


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
            "These rules have no penalty, and so no floor to study. Give goals instead, or a "
            "penalty such as --set penalty.points=500."
        )
    usual = [floor // rules.step * rules.step for floor in ARTICLE_FLOORS]
    wanted = set(usual if floors is None else read_series(floors))
    if len(wanted) == 1:
        wanted.add(rules.floor)
    if len(wanted) < 2:
        raise InputError("A study of floors needs two different ones, such as -2500,-3000.")
    return _games(rules, "penalty.floor", sorted(wanted, reverse=True))


def goal_games(rules: Rules, goals: Series) -> list[Rules]:
    """The rules at each goal, lowest first."""
    wanted = sorted(set(read_series(goals)))
    if not wanted:
        raise InputError("The list of goals is empty: give some, such as 10k,30k.")
    return _games(rules, "goal", wanted)


def _games(rules: Rules, key: str, values: list[int]) -> list[Rules]:
    if len(values) > MOST_GAMES:
        raise InputError(f"This study has {len(values)} games; the limit is {MOST_GAMES}.")
    games = [rules.with_settings({key: value}) for value in values]
    for game in games:
        limits.check_size(game)
    return games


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
