"""Each seat's chance in some states of a study's games."""

import math
from typing import Any

import pandas as pd

from farkle_solver.analysis.bounding import bounds_of
from farkle_solver.analysis.series import columns_of, series_name
from farkle_solver.analysis.states import Fields, labels
from farkle_solver.cluster.executor import Executor
from farkle_solver.errors import InputError
from farkle_solver.game.describing import title
from farkle_solver.game.rules import Rules, derived
from farkle_solver.game.state_checks import check_state
from farkle_solver.notes import log
from farkle_solver.solution.solution import as_stored, questions_of
from farkle_solver.solution.solving import solution_of


def check_states(games: list[Rules], states: list[Fields]) -> None:
    """One that no game has is a slip."""
    for state in states:
        errors = []
        for rules in games:
            try:
                check_state(rules, **state)
            except InputError as error:
                errors.append(error)
        if len(errors) == len(games):
            raise errors[-1]


def chances_table(
    games: list[Rules], varied: tuple[str, ...], states: list[Fields], executor: Executor
) -> pd.DataFrame:
    """A row for each game and state, with no chances where the game has no such state."""
    seats = [f"chance_{seat}" for seat in range(max(rules.players for rules in games))]
    is_of_floors = series_name(varied) == "floors"
    bounds = _bounds(games[-1], states, executor) if is_of_floors else [{}] * len(states)
    rows = []
    for rules in games:
        for state, label, bounded in zip(states, labels(states), bounds, strict=True):
            answering, chances = _chances(rules, state, executor)
            by_seat = {name: chances.get(seat, math.nan) for seat, name in enumerate(seats)}
            rows.append(columns_of(answering, varied) | label | by_seat | bounded)
    return pd.DataFrame(rows)


def _chances(rules: Rules, fields: Fields, executor: Executor) -> tuple[Rules, dict[int, float]]:
    """By seat, after the game that they come from. With no floor, that may be a deeper one."""
    try:
        state = check_state(rules, **fields)
        solution = as_stored(solution_of(rules, executor, state.lowest_score))
        found = enumerate(questions_of(solution).chances(state), start=state.seat)
    except InputError as reason:
        log.warning("%s gives no chance for %s: %s", title(rules), fields, reason)
        return rules, {}
    return solution.rules, {seat % rules.players: chance for seat, chance in found}


def _bounds(rules: Rules, states: list[Fields], executor: Executor) -> list[dict[str, Any]]:
    """[state] cut off at the deepest floor, or at the usual one of `bounds` if that is higher."""
    try:
        log.info("Bounds for the game with no floor")
        if rules.floor < rules.usual_floor:
            rules = max(rules, derived(rules, {"penalty.floor": None}), key=lambda game: game.floor)
        found = bounds_of(rules, states, executor)
    except InputError as reason:
        log.info("There are none: %s", str(reason).partition(". ")[0])
        return [{}] * len(states)
    return [{"lower": each.lower, "upper": each.upper} for each in found]
