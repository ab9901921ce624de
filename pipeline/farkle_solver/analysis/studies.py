"""A series of games: solved on one cluster, compared, and written as tables and plots."""

import os
import shlex
import sys
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

import pandas as pd

from farkle_solver.analysis.comparison import agreement, deviations
from farkle_solver.analysis.decay import decay_rate
from farkle_solver.analysis.ranking import (
    USUAL,
    count_differences,
    last_ranked_total,
    opening_ranks,
)
from farkle_solver.analysis.series import (
    REASON,
    Games,
    Refusals,
    Series,
    column_of,
    columns_of,
    series_games,
    series_name,
)
from farkle_solver.analysis.states import Fields, States, read_states
from farkle_solver.analysis.study_chances import chances_table, check_states
from farkle_solver.analysis.study_files import StudyFiles
from farkle_solver.analysis.study_record import read_record, record_text
from farkle_solver.analysis.study_results import Study
from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.errors import InputError
from farkle_solver.files import FileName
from farkle_solver.game.combining import check_command, refusals
from farkle_solver.game.describing import title
from farkle_solver.game.loading import DEFAULT_PRESET, load_rules
from farkle_solver.game.rules import Rules, with_floor
from farkle_solver.game.traits import traits
from farkle_solver.notes import log
from farkle_solver.solution.solution import Solution
from farkle_solver.solution.solving import RulesName, solve_on
from farkle_solver.solver.plan import check_fit, make_plan
from farkle_solver.spelling import is_for_command, option


def study(
    rules: RulesName = DEFAULT_PRESET,
    *,
    floors: Series | None = None,
    goals: Series | None = None,
    vary: Mapping[str, Any] | None = None,
    states: States | None = None,
    record: FileName | None = None,
    output: FileName | None = None,
    plot_format: str = "png",
    force: bool = False,
    **where: Unpack[Where],
) -> Study:
    """Solve the rules at several floors, goals or values of any key, and compare the games.

    Solutions in the user's own folder are reused. A game that is refused is left out, and listed.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        floors: The floors, in points. With no list at all, -2500 and -3000.
        goals: The goals instead, in points.
        vary: Instead, the values for each of some dotted keys. Every combination is solved.
        states: Those whose chances are wanted: by default, the opening. Each is a mapping with the
            keywords that `Solution` lists, or text such as `"score=-500,0 farkles=2"`, which stands
            for every combination.
        record: In place of all the above: the record that an earlier study wrote, to run it again.
        output: A folder to write the tables, the plots and the record to.
        plot_format: `"png"`, `"svg"` or `"pdf"`.
        force: Whether to replace a file that no study wrote.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        The `solutions`, and DataFrames: the `games`, their `residuals`, the `chances` of each state
        by seat, and the games that were `refused`. For floors also the `deviation`, with its
        `stairs` and its `agreement`. Otherwise the `ranking`, of those games that can be set beside
        play for points.

    Example:
        >>> rules = fs.load_rules("basic", goal=500)
        >>> found = fs.study(rules, vary={"scoring.singles.5": [50, 100]})
        >>> found.games[["scoring.singles.5", "win"]].round(4)
           scoring.singles.5     win
        0                 50  0.6756
        1                100  0.7475
    """
    choice = ClusterChoice.of("study", where)
    given = {"floors": floors, "goals": goals, "vary": vary, "states": states}
    if record is None:
        command, asked = _command(rules, given), read_states({} if states is None else states)
        games = series_games(load_rules(rules), floors, goals, vary)
    elif rules != DEFAULT_PRESET or any(each is not None for each in given.values()):
        raise InputError(
            f"{option('record')} holds the rules, lists and states: give none of them."
        )
    else:
        command, games, asked = read_record(record)
    games, choice = _fitting(games, choice)
    check_states(games.rules, asked)
    varied = games.refusals.varied
    files = None if output is None else StudyFiles.prepare(output, varied, plot_format, force)
    with session(choice) as executor:
        solved = _solve_in_turn(games, executor)
        found = _compared(solved, games.refusals, asked, executor)
    if files is None:
        return found
    recorded = record_text(command, Games([*solved], games.refusals), asked)
    return replace(found, files=files.write(found, recorded))


def _command(rules: RulesName, given: Mapping[str, object]) -> str:
    """As it was typed or called, for a reader."""
    if is_for_command():
        return shlex.join(["farkle", *sys.argv[1:]])
    arguments = [f"{name}={value!r}" for name, value in given.items() if value is not None]
    name = title(rules) if isinstance(rules, Rules) else os.fspath(rules)
    return f"farkle_solver.study({', '.join([repr(name), *arguments])})"


def _fitting(games: Games, choice: ClusterChoice) -> tuple[Games, ClusterChoice]:
    """Those that can be solved there, with as many local workers as the largest has memory for."""

    def planned(rules: Rules) -> tuple[Rules, int]:
        check_command("study", rules)
        check_fit(plan := make_plan(with_floor(rules), choice), choice)
        return rules, plan.workers

    workers = dict(games.refusals.sift(games.rules, planned))
    return games._replace(rules=[*workers]), choice.with_threads(min(workers.values()))


def _solve_in_turn(games: Games, executor: Executor) -> dict[Rules, Solution]:
    """Among floors or goals, each game starts from the one before, which is the next smaller."""
    solved: dict[Rules, Solution] = {}

    def solve(rules: Rules) -> None:
        log.info("%s", title(rules))
        is_series = series_name(games.refusals.varied) != "vary"
        takes_guess = solved and is_series and not refusals("solve --start-from", rules)
        before = [*solved.values()][-1] if takes_guess else None
        solved[rules] = solve_on(executor, rules, start_from=before)

    games.refusals.sift(games.rules, solve)
    return solved


def _compared(
    solved: dict[Rules, Solution], left_out: Refusals, states: list[Fields], executor: Executor
) -> Study:
    solutions, varied = tuple(solved.values()), left_out.varied
    deviation = ranking = None
    if series_name(varied) == "floors":
        tables = {each: deviations(each, solutions[-1], executor) for each in solutions[:-1]}
        findings = {each: _floor_findings(table, each.rules) for each, table in tables.items()}
        deviation = _stacked(tables, varied)
    else:
        tables = _rankings(solutions)
        findings = {each: count_differences(table) for each, table in tables.items()}
        if tables:
            ranking = _stacked(tables, varied)
            idle = [name for name, usual in USUAL.items() if (ranking[name] == usual).all()]
            ranking = ranking.drop(columns=idle)
    games = _stacked(
        {s: pd.DataFrame([_outcome(s) | findings.get(s, {})]) for s in solutions}, varied
    )
    residuals = {
        s: pd.DataFrame({"sweep": range(1, s.sweeps + 1), "residual": s.residuals})
        for s in solutions
    }
    return Study(
        solutions,
        games if deviation is None else games.astype({"agree_from": "Int64"}),
        _stacked(residuals, varied),
        chances_table([*solved], varied, states, executor),
        pd.DataFrame(left_out.rows, columns=[*map(column_of, varied), REASON]),
        deviation,
        ranking,
        varied=varied,
    )


def _stacked(tables: dict[Solution, pd.DataFrame], varied: tuple[str, ...]) -> pd.DataFrame:
    keyed = [
        table.assign(**(key := columns_of(solution.rules, varied)))[[*key, *table]]
        for solution, table in tables.items()
    ]
    return pd.concat(keyed, ignore_index=True)


def _outcome(solution: Solution) -> dict[str, Any]:
    names = "states", "sweeps", "residual", *["regret"] * (not traits(solution.rules).zero_sum)
    return {name: getattr(solution, name) for name in names} | {"win": solution.opening}


def _floor_findings(deviation: pd.DataFrame, rules: Rules) -> dict[str, Any]:
    return {
        "fall_per_penalty": decay_rate(deviation, rules),
        "agree_from": agreement(deviation)[int(deviation["max_farkles"].max())],
    }


def _rankings(solutions: tuple[Solution, ...]) -> dict[Solution, pd.DataFrame]:
    """Games of one step are ranked up to the same total."""
    tables = {}
    for solution in solutions:
        alike = (s.rules for s in solutions if s.rules.step == solution.rules.step)
        try:
            tables[solution] = opening_ranks(solution, min(map(last_ranked_total, alike)))
        except InputError as reason:
            log.info("%s has no ranking, only its chance: %s", title(solution.rules), reason)
    return tables
