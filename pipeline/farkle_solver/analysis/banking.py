"""Where the best play banks: in one turn, and across the scores."""

import itertools
from collections.abc import Iterable

import numpy as np
import pandas as pd

from farkle_kernels.simd import Floats, Integers
from farkle_solver.game import flow
from farkle_solver.game.state import check_state
from farkle_solver.solution.solution import Solution, questions_of

_MOST_SCORES_MAPPED = 200


def banking_ranges(solution: Solution, *positions: tuple[int, int]) -> pd.DataFrame:
    """For each (score, opponent) and number of dice, the reachable totals at which to bank."""
    return _by_dice(
        {f"{b:,} against {d:,}": solution.table(score=b, opponent=d) for b, d in positions}
    )


def opening_ranges(solutions: Iterable[Solution]) -> pd.DataFrame:
    """The same for the opening turn at each goal."""
    return _by_dice({f"goal {solved.rules.goal:,}": solved.table() for solved in solutions})


def first_banks(solution: Solution) -> tuple[Integers, Floats]:
    """Scores from 0, and [score, opponent, dice - 1] the lowest total at which to bank.

    That total is NaN where the best play rolls on until it has the goal.
    """
    rules, questions = solution.rules, questions_of(solution)
    stride = -(-rules.steps(rules.goal) // _MOST_SCORES_MAPPED) * rules.step
    scores = np.arange(0, rules.goal, stride)
    totals = np.empty((len(scores), len(scores), rules.dice))
    for i, j in np.ndindex(len(scores), len(scores)):
        state = check_state(rules, score=i * stride, opponent=j * stride)
        banks = questions.turn(state).banks[: flow.goal_row(rules, state.score, state.opponent)]
        totals[i, j] = np.where(banks.any(axis=0), banks.argmax(axis=0) * rules.step, np.nan)
    return scores, totals


def _by_dice(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    columns = {
        name: {dice: _ranges(rows) for dice, rows in table.query("reachable").groupby("dice")}
        for name, table in tables.items()
    }
    return pd.DataFrame(columns).rename_axis("dice").sort_index(ascending=False)


def _ranges(rows: pd.DataFrame) -> str:
    runs = itertools.groupby(zip(rows["action"], rows["turn"], strict=True), lambda row: row[0])
    banked = [[turn for _, turn in run] for action, run in runs if action == "bank"]
    last = rows["turn"].iloc[-1]
    spans = [f"{run[0]} up" if run[-1] == last else f"{run[0]} to {run[-1]}" for run in banked]
    return ", ".join(spans) or "never"
