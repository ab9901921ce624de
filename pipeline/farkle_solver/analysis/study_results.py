"""What a study finds."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from farkle_solver.display import NO_MATH, Shown
from farkle_solver.solution.solution import Solution


@dataclass(frozen=True, eq=False)
class Study(Shown):
    """Each table begins with the `goal` and the `floor` of the game that a row is about."""

    solutions: tuple[Solution, ...]
    games: pd.DataFrame  # a row for each, with its findings
    residuals: pd.DataFrame  # by sweep
    deviation: pd.DataFrame | None = None  # of floors: `compare` of each with the deepest
    ranking: pd.DataFrame | None = None  # of goals: the opening turn, to win and for points
    files: tuple[Path, ...] = ()

    def _repr_html_(self) -> str:
        return self.games.to_html(index=False, border=0, classes=NO_MATH) + super()._repr_html_()

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"solutions": len(self.solutions), "games": None}
