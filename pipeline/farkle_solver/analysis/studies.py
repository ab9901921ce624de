"""A series of floors or goals: solved on one cluster, compared, and written as tables and plots."""

import logging
import math
import os
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from farkle_solver.analysis import study_files
from farkle_solver.analysis.comparison import agreement, deviations
from farkle_solver.analysis.falloff import fall_per_penalty
from farkle_solver.analysis.ranking import count_differences, last_ranked_total, opening_ranks
from farkle_solver.analysis.series import Series, floor_games, goal_games
from farkle_solver.analysis.study_results import Study
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.errors import InputError
from farkle_solver.files import FileName
from farkle_solver.game.combining import check_command
from farkle_solver.game.describing import title
from farkle_solver.game.loading import DEFAULT_PRESET, load_rules
from farkle_solver.game.rules import Rules
from farkle_solver.points.table import points_table
from farkle_solver.solution.solution import Solution
from farkle_solver.solution.solving import RulesName, solve_on
from farkle_solver.solver.estimate import check_fit, make_plan

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger("farkle_solver")


def study(
    rules: RulesName = DEFAULT_PRESET,
    *,
    floors: Series | None = None,
    goals: Series | None = None,
    output: FileName | None = None,
    force: bool = False,
    client: "Client | None" = None,
    workers: int | None = None,
    memory_limit: str | int | None = None,
    scheduler: str | None = None,
    cluster: str | os.PathLike[str] | None = None,
) -> Study:
    """Solve the rules at several floors (by default -2500 and -3000) or goals, and compare them.

    Solutions in the user's own folder are reused. With `output`, tables and plots are written to
    that folder; only `force` replaces a file that no study wrote. The cluster is as for `solve`.
    """
    if floors is not None and goals is not None:
        raise InputError("A study is of floors or of goals: give one list, and run it twice.")
    rules, kind = load_rules(rules), "floors" if goals is None else "goals"
    check_command("study", rules)
    games = floor_games(rules, floors) if goals is None else goal_games(rules, goals)
    if goals is not None:
        points_table(rules)  # rules with no strategy for points are refused before any solve
    choice = _fitted(ClusterChoice(client, workers, memory_limit, scheduler, cluster), games)
    folder = None if output is None else study_files.prepare(output, kind, force)
    with session(choice) as executor:
        solutions = _solve_in_turn(games, executor)
        found = _of_floors(solutions, executor) if goals is None else _of_goals(solutions)
    if folder is None:
        return found
    return replace(found, files=study_files.write(found, folder, kind, force))


def _fitted(choice: ClusterChoice, games: list[Rules]) -> ClusterChoice:
    """A local cluster gets as many workers as the largest game leaves memory for."""
    plans = [make_plan(game, choice) for game in games]
    for plan in plans:
        check_fit(plan, choice, None)
    return choice.with_threads(min(plan.workers for plan in plans))


def _solve_in_turn(games: list[Rules], executor: Executor) -> tuple[Solution, ...]:
    """Each game starts from the one before, which is the next smaller."""
    solutions: list[Solution] = []
    for rules in games:
        log.info("%s", title(rules))
        solutions.append(solve_on(executor, rules, start_from=solutions[-1] if solutions else None))
    return tuple(solutions)


def _of_floors(solutions: tuple[Solution, ...], executor: Executor) -> Study:
    *shallower, deepest = solutions
    tables = [deviations(solution, deepest, executor) for solution in shallower]
    findings = [
        {
            "fall_per_penalty": fall_per_penalty(table, deepest.rules),
            "agree_from": agreement(table)[int(table["max_farkles"].max())],
        }
        for table in tables
    ]
    games = _games(solutions, [*findings, {"fall_per_penalty": math.nan, "agree_from": None}])
    return Study(
        solutions,
        games.astype({"agree_from": "Int64"}),
        _residuals(solutions),
        deviation=_stack(solutions[:-1], tables),
    )


def _of_goals(solutions: tuple[Solution, ...]) -> Study:
    up_to = last_ranked_total(solutions[0].rules)
    tables = [opening_ranks(solution, up_to) for solution in solutions]
    games = _games(solutions, [count_differences(table) for table in tables])
    return Study(solutions, games, _residuals(solutions), ranking=_stack(solutions, tables))


def _games(solutions: tuple[Solution, ...], findings: list[dict[str, Any]]) -> pd.DataFrame:
    rows = [
        {"states": s.states, "sweeps": s.sweeps, "residual": s.residual, "win": s.opening} | found
        for s, found in zip(solutions, findings, strict=True)
    ]
    return pd.DataFrame([_key(s) | row for s, row in zip(solutions, rows, strict=True)])


def _residuals(solutions: tuple[Solution, ...]) -> pd.DataFrame:
    tables = [
        pd.DataFrame({"sweep": range(1, s.sweeps + 1), "residual": s.residuals}) for s in solutions
    ]
    return _stack(solutions, tables)


def _stack(solutions: tuple[Solution, ...], tables: list[pd.DataFrame]) -> pd.DataFrame:
    keyed = [
        table.assign(**_key(solution))[[*_key(solution), *table]]
        for solution, table in zip(solutions, tables, strict=True)
    ]
    return pd.concat(keyed, ignore_index=True)


def _key(solution: Solution) -> dict[str, int]:
    return {"goal": solution.rules.goal, "floor": solution.rules.floor}
