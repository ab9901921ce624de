"""A series of games: solved on one cluster, compared, and written as tables and plots."""

import logging
import os
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import pandas as pd

from farkle_solver.analysis.comparison import agreement, deviations
from farkle_solver.analysis.decay import decay_rate
from farkle_solver.analysis.ranking import (
    USUAL,
    count_differences,
    last_ranked_total,
    opening_ranks,
)
from farkle_solver.analysis.series import Series, column_of, series_games, series_name, value_of
from farkle_solver.analysis.study_files import StudyFiles
from farkle_solver.analysis.study_results import Study
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.errors import InputError
from farkle_solver.files import FileName
from farkle_solver.game.combining import check_command
from farkle_solver.game.describing import SIZE_KEYS, title
from farkle_solver.game.loading import DEFAULT_PRESET, load_rules
from farkle_solver.game.rules import Rules, with_floor
from farkle_solver.game.traits import traits
from farkle_solver.solution.solution import Solution
from farkle_solver.solution.solving import RulesName, solve_on
from farkle_solver.solver.plan import check_fit, make_plan

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger("farkle_solver")


def study(
    rules: RulesName = DEFAULT_PRESET,
    *,
    floors: Series | None = None,
    goals: Series | None = None,
    vary: Mapping[str, Any] | None = None,
    output: FileName | None = None,
    plot_format: str = "png",
    force: bool = False,
    client: "Client | None" = None,
    workers: int | None = None,
    memory_limit: str | int | None = None,
    scheduler: str | None = None,
    cluster: str | os.PathLike[str] | None = None,
) -> Study:
    """Solve the rules at several floors, goals or values of any key, and compare the games.

    Solutions in the user's own folder are reused.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        floors: The floors, in points. With no list at all, -2500 and -3000.
        goals: The goals instead, in points.
        vary: Instead, the values for each of some dotted keys. Every combination is solved.
        output: A folder to write the tables and plots to.
        plot_format: `"png"`, `"svg"` or `"pdf"`.
        force: Whether to replace a file that no study wrote.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        The `solutions`, and DataFrames: the `games` and their `residuals`. For floors also the
        `deviation`, with its `stairs` and its `agreement`. Otherwise the `ranking`, of those games
        that can be set beside play for points.

    Example:
        >>> rules = fs.load_rules("basic", goal=500)
        >>> found = fs.study(rules, vary={"scoring.singles.5": [50, 100]})
        >>> found.games[["scoring.singles.5", "win"]].round(4)
           scoring.singles.5     win
        0                 50  0.6756
        1                100  0.7475
    """
    varied, games = series_games(load_rules(rules), floors, goals, vary)
    for game in games:
        check_command("study", game)
    series = series_name(varied)
    choice = _fitted(ClusterChoice(client, workers, memory_limit, scheduler, cluster), games)
    files = None if output is None else StudyFiles.prepare(output, series, plot_format, force)
    with session(choice) as executor:
        are_neighbours = series != "vary" and _takes_first_guess(games[0])
        solved = _Solved(_solve_in_turn(games, executor, are_neighbours), varied)
        found = _of_floors(solved, executor) if series == "floors" else _of_openings(solved)
    return found if files is None else replace(found, files=files.write(found))


def _fitted(choice: ClusterChoice, games: list[Rules]) -> ClusterChoice:
    """A local cluster gets as many workers as the largest game leaves memory for."""
    plans = [make_plan(with_floor(game), choice) for game in games]
    for plan in plans:
        check_fit(plan, choice)
    return choice.with_threads(min(plan.workers for plan in plans))


def _takes_first_guess(rules: Rules) -> bool:
    try:
        check_command("solve --start-from", rules)
    except InputError:
        return False
    return True


def _solve_in_turn(
    games: list[Rules], executor: Executor, are_neighbours: bool
) -> tuple[Solution, ...]:
    """Among floors or goals, each game starts from the one before, which is the next smaller."""
    solutions: list[Solution] = []
    for rules in games:
        log.info("%s", title(rules))
        before = solutions[-1] if solutions and are_neighbours else None
        solutions.append(solve_on(executor, rules, start_from=before))
    return tuple(solutions)


class _Solved(NamedTuple):
    """A study's games, which label the rows of its tables."""

    solutions: tuple[Solution, ...]
    varied: tuple[str, ...]

    def study(self, findings: list[dict[str, Any]], **tables: Any) -> Study:
        games, residuals = {}, {}
        for s, found in zip(self.solutions, findings, strict=True):
            solve = {"states": s.states, "sweeps": s.sweeps, "residual": s.residual}
            solve |= {} if traits(s.rules).zero_sum else {"regret": s.regret}
            games[s] = pd.DataFrame([solve | {"win": s.opening} | found])
            residuals[s] = pd.DataFrame({"sweep": range(1, s.sweeps + 1), "residual": s.residuals})
        return Study(
            self.solutions, self.stack(games), self.stack(residuals), varied=self.varied, **tables
        )

    def stack(self, tables: dict[Solution, pd.DataFrame]) -> pd.DataFrame:
        keyed = [
            table.assign(**(key := self._key(solution.rules)))[[*key, *table]]
            for solution, table in tables.items()
        ]
        return pd.concat(keyed, ignore_index=True)

    def _key(self, rules: Rules) -> dict[str, Any]:
        others = [key for key in self.varied if key not in SIZE_KEYS]
        size = {"goal": rules.goal, "floor": rules.floor}
        return {column_of(key): value_of(rules, key) for key in others} | size


def _of_floors(solved: _Solved, executor: Executor) -> Study:
    *shallower, deepest = solved.solutions
    tables = {solution: deviations(solution, deepest, executor) for solution in shallower}
    findings = [
        {
            "fall_per_penalty": decay_rate(table, deepest.rules),
            "agree_from": agreement(table)[int(table["max_farkles"].max())],
        }
        for table in tables.values()
    ]
    found = solved.study([*findings, {}], deviation=solved.stack(tables))
    return replace(found, games=found.games.astype({"agree_from": "Int64"}))


def _of_openings(solved: _Solved) -> Study:
    """Games of one step are ranked up to the same total."""
    tables = {}
    for solution in solved.solutions:
        alike = (s.rules for s in solved.solutions if s.rules.step == solution.rules.step)
        try:
            tables[solution] = opening_ranks(solution, min(map(last_ranked_total, alike)))
        except InputError as reason:
            log.info("%s has no ranking, only its chance: %s", title(solution.rules), reason)
    findings = [count_differences(tables[s]) if s in tables else {} for s in solved.solutions]
    if not tables:
        return solved.study(findings)
    ranking = solved.stack(tables)
    idle = [name for name, usual in USUAL.items() if (ranking[name] == usual).all()]
    return solved.study(findings, ranking=ranking.drop(columns=idle))
