"""The published figures that ship with the package, each with the way to recompute it."""

import csv
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np

from farkle_solver.analysis.series import ARTICLE_FLOORS
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.game.grid import Grid
from farkle_solver.game.loading import load_rules
from farkle_solver.game.odds import farkle_chance
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import keeps
from farkle_solver.game.turn_model import reachable
from farkle_solver.game.typed_input import read_roll
from farkle_solver.points.expectation import expect
from farkle_solver.solution.solving import solution_of

if TYPE_CHECKING:
    import pandas as pd

Number = float | Fraction

_FLOOR, _DEEPER_FLOOR = ARTICLE_FLOORS
_TURN_TABLES = [(0, 0), (6000, 8000), (8000, 6000), (9000, 9500), (9500, 9000)]
_GAIN_TABLES = {0: 2, 72: 3, 500: 4}  # by farkle cost
_TABLE_9_ROWS = 3  # at the end of the file that it shares with Table 8


@dataclass(frozen=True)
class Figure:
    """`instead` is the value of a documented difference, which `note` explains."""

    source: str
    name: str
    published: Number
    tolerance: float
    compute: Callable[[], Number | None]
    instead: Number | None = None
    note: str = ""


class Answers:
    """The questions that figures ask of one rule set. Nothing is solved until it is needed."""

    def __init__(self, rules: Rules, choice: ClusterChoice) -> None:
        self._rules, self._choice = rules, choice
        self._solution = cache(partial(solution_of, rules, choice))
        self._expect = cache(partial(expect, rules))
        self._table = cache(lambda cost: self._expect(farkle_cost=cost).table(up_to=3200))
        self._sweep = cache(lambda: self._expect().sweep(range(501)))
        self._deviations = cache(self._compare)

    def states(self) -> int:
        return Grid.of(self._rules).states

    def farkle_chance(self, dice: int) -> Fraction:
        return farkle_chance(self._rules, dice)

    def points(self, roll: str) -> int:
        return keeps(self._rules, read_roll(roll))[0].points

    def win(self, **state: Any) -> float:
        return self._solution().win(**state)

    def reachable(self, turn: int, dice: int) -> int:
        return int((turn, dice) in reachable(self._rules, turn))

    def win_keeping(self, roll: str, keep: list[int]) -> float | None:
        return next((play.win for play in self._solution().plays(roll) if play.keep == keep), None)

    def banks_to_win(self, dice: int, **state: Any) -> int | None:
        rows = self._solution().table_rows(**state)
        return next((row.turn for row in rows if row.dice == dice and row.action == "bank"), None)

    def deviation(self, min_score: int, max_farkles: int) -> float:
        table = self._deviations()
        return _cell(table, "max_relative_deviation", min_score=min_score, max_farkles=max_farkles)

    def agreement(self, max_farkles: int) -> int | None:
        from farkle_solver.analysis.comparison import agreement

        return agreement(self._deviations())[max_farkles]

    def expected(self, **state: int) -> float:
        return self._expect(**state).expected

    def long_run(self) -> float:
        return self._expect().long_run

    def endless_gain(self) -> float | None:
        return self._expect().endless_gain

    def least_risk(self) -> float:
        return 1 - self._expect().reach(1).chance

    def bank_at(self, dice: int) -> int | None:
        return self._expect().bank_at[dice]

    def takes(self, roll: str, turn: int) -> int:
        return int(self._expect(turn=turn).advise(roll)["points"][0])

    def for_points(self, column: str, farkle_cost: int, turn: int, dice: int) -> float:
        return _cell(self._table(farkle_cost), column, turn=turn, dice=dice)

    def swept(self, column: str, farkle_cost: int) -> float:
        return _cell(self._sweep(), column, farkle_cost=farkle_cost)

    def _compare(self) -> "pd.DataFrame":
        from farkle_solver.analysis.comparison import compare

        deeper = solution_of(load_rules(self._rules, floor=_DEEPER_FLOOR), self._choice)
        return compare(self._solution(), deeper, **vars(self._choice))


def published_figures(choice: ClusterChoice) -> list[Figure]:
    """Every figure, by source."""
    by_rules = cache(lambda rules: Answers(rules, choice))
    facebook, zilch, mckenna = (by_rules(_game(n)) for n in ("facebook", "zilch", "mckenna"))
    figures = [
        *_turn_tables(facebook),
        *_deviation_tables(facebook),
        *_zilch_tables(zilch),
        *_mckenna_table(mckenna),
        *_single_figures(by_rules),
    ]
    return sorted(figures, key=lambda figure: figure.source)


def _game(preset: str, settings: dict[str, Any] | None = None) -> Rules:
    """A preset names no floor, and the published chances are those of a game with one."""
    rules = load_rules(preset, settings=settings)
    return load_rules(rules, floor=_FLOOR) if rules.has_no_floor else rules


def _turn_tables(answers: Answers) -> Iterator[Figure]:
    for row in _rows("facebook_turn_tables.csv"):
        win, is_reached = row.pop("win"), row.pop("reachable")
        source = f"Busche 2016, Table {_TURN_TABLES.index((row['score'], row['opponent'])) + 1}"
        # The article seems to round twice, so its last digit can be off by just over a half.
        yield Figure(source, f"win: {_place(row)}", win, 6e-7, partial(answers.win, **row))
        reached = partial(answers.reachable, row["turn"], row["dice"])
        yield Figure(source, f"reachable: {_place(row)}", is_reached, 0, reached)


def _deviation_tables(answers: Answers) -> Iterator[Figure]:
    rows = _rows("facebook_floor_deviation.csv")
    for i, row in enumerate(rows):
        source = f"Busche 2016, Table {8 if i < len(rows) - _TABLE_9_ROWS else 9}"
        published = row.pop("max_relative_deviation")
        name = f"deviation: scores from {row['min_score']}, farkles up to {row['max_farkles']}"
        yield Figure(source, name, published, 5e-9, partial(answers.deviation, **row))


def _zilch_tables(answers: Answers) -> Iterator[Figure]:
    for row in _rows("zilch_farkle_cost_sweep.csv"):
        cost = row.pop("farkle_cost")
        for column, published in row.items():
            name = f"{column.replace('_', ' ')}: cost {cost}"
            swept = partial(answers.swept, column, cost)
            yield Figure("Busche 2010, Table 1", name, published, 2e-6, swept)
    for row in _rows("zilch_roll_gain.csv"):
        source, gain = f"Busche 2010, Table {_GAIN_TABLES[row['farkle_cost']]}", row.pop("gain")
        found = partial(answers.for_points, "gain", **row)
        yield Figure(source, f"gain: {_place(row)}", gain, 5e-4, found)


def _mckenna_table(answers: Answers) -> Iterator[Figure]:
    for row in _rows("mckenna_expected.csv"):
        found = partial(answers.for_points, "expected", 0, row["turn"], row["dice"])
        yield Figure("McKenna, Figure 1", f"expected: {_place(row)}", row["expected"], 5e-4, found)


def _single_figures(by_rules: Callable[[Rules], Answers]) -> Iterator[Figure]:
    for source in tomllib.loads(_read("figures.toml"))["sources"]:
        answers = by_rules(_game(source["rules"], source.get("settings")))
        for figure in source["figures"]:
            yield Figure(
                source["name"],
                figure["name"],
                Fraction(figure["published"]),
                figure.get("tolerance", 0),
                partial(getattr(answers, figure["ask"]), **figure.get("of", {})),
                figure.get("instead"),
                figure.get("note", ""),
            )


def _place(row: dict[str, Any]) -> str:
    return f"turn {row['turn']}, dice {row['dice']}"


def _cell(table: "pd.DataFrame", column: str, **where: int) -> float:
    values = table[column].to_numpy()
    chosen = [table[name].to_numpy() == value for name, value in where.items()]
    return float(values[np.all(chosen, axis=0)].item())


def _rows(name: str) -> list[dict[str, Any]]:
    return [
        {column: float(cell) if "." in cell else int(cell) for column, cell in row.items()}
        for row in csv.DictReader(_read(name).splitlines())
    ]


def _read(name: str) -> str:
    return (files("farkle_configs") / "published" / name).read_text("utf-8")
