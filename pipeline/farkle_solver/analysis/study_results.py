"""What a study finds."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from farkle_solver.analysis import decay
from farkle_solver.analysis.bounding import outward
from farkle_solver.analysis.ranking import USUAL, Ranking
from farkle_solver.analysis.series import column_of, game_name
from farkle_solver.display import NO_MATH, Shown
from farkle_solver.solution.solution import Solution

_DECIMALS = 9  # of a chance, as the solver's tolerance has


@dataclass(frozen=True, eq=False)
class Study(Shown):
    """Each table begins with the game that a row is about: any other key, `goal` and `floor`."""

    solutions: tuple[Solution, ...]
    games: pd.DataFrame  # a row for each, with its findings
    residuals: pd.DataFrame  # by sweep
    chances: pd.DataFrame  # by game and state: each seat's, and among floors any bounds
    refused: pd.DataFrame  # the games that were left out, by their varied keys alone
    deviation: pd.DataFrame | None = None  # of floors: `compare` of each with the deepest
    ranking: pd.DataFrame | None = None  # otherwise: the opening turn, to win and for points
    files: tuple[Path, ...] = ()
    varied: tuple[str, ...] = ()  # the dotted keys in which the games differ

    @property
    def stairs(self) -> pd.DataFrame | None:
        """The rows of `deviation` at both ends of each stair, as in the article's Table 8."""
        return self._of_each_floor(lambda df: decay.stairs(df, self.solutions[0].rules))

    @property
    def agreement(self) -> pd.DataFrame | None:
        """The rows of `deviation` from which no turn differs, as in the article's Table 9."""
        return self._of_each_floor(decay.agreeing_rows)

    def _of_each_floor(self, pick: Callable[[pd.DataFrame], pd.DataFrame]) -> pd.DataFrame | None:
        if self.deviation is None:
            return None
        return pd.concat(pick(rows) for _, rows in self.deviation.groupby("floor", sort=False))

    def _repr_html_(self) -> str:
        return self.games.to_html(index=False, border=0, classes=NO_MATH) + super()._repr_html_()

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"solutions": len(self.solutions), "games": None}


def game_names(study: Study) -> list[str]:
    columns = [column_of(key) for key in study.varied]
    return [game_name(row) for row in study.games[columns].to_dict("records")]  # type: ignore[arg-type]


def as_text(table: pd.DataFrame, decimals: int = _DECIMALS) -> pd.DataFrame:
    """A table's cells for a reader. Bounds are rounded outward, so that they still hold."""

    def cell(name: str, value: Any) -> str:
        if pd.isna(value):
            return ""
        if name in ("lower", "upper"):
            return outward(name, value, decimals)
        if name == "win" or name.startswith("chance_"):
            return f"{value:.{decimals}f}"
        return f"{value:.6g}" if isinstance(value, float) else str(value)

    return pd.DataFrame(
        {name: [cell(name, value) for value in table[name]] for name in table.columns}
    )


def rankings(study: Study) -> dict[tuple[int, int], Ranking]:
    """The parts of `ranking`, by the game's place among the `games` and by seat."""
    if study.ranking is None:
        return {}
    table = study.ranking.assign(**{n: v for n, v in USUAL.items() if n not in study.ranking})
    keys, found = study.games[[column_of(key) for key in study.varied]], {}
    for game, name in enumerate(game_names(study)):
        seats = keys.iloc[[game]].merge(table).groupby("seat")
        for seat, (_, rows) in enumerate(seats):
            found[game, seat] = Ranking(name, seat if len(seats) > 1 else None, rows)
    return found
