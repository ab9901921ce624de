"""Playing to win beside playing for points: how each ranks the states of the opening turn."""

import numpy as np
import pandas as pd

from farkle_kernels.simd import Integers
from farkle_solver.game.combining import check_command
from farkle_solver.game.rules import Rules
from farkle_solver.points.table import points_table
from farkle_solver.solution.solution import Solution
from farkle_solver.solver.ties import ranks

# The article's tables end at 1500 points, which is this many of its steps.
_RANKED_STEPS = 30


def check_can_rank(rules: Rules) -> None:
    """Refuse rules with no ranking: it is by turn total and dice, against a strategy for points."""
    check_command("study", rules)
    points_table(rules)


def last_ranked_total(rules: Rules) -> int:
    """Totals that reach the goal are left out, since playing for points knows of no goal."""
    return min(_RANKED_STEPS, rules.steps(rules.goal) - 1) * rules.step


def opening_ranks(solution: Solution, up_to: int) -> pd.DataFrame:
    """Each reachable state of the opening turn, with its rank and action under both aims."""
    rules, table = solution.rules, solution.table(up_to=up_to)
    table = table[table["reachable"]].reset_index(drop=True)
    points = points_table(rules, score=0, rows=up_to // rules.step + 1)
    cells = table["turn"].to_numpy() // rules.step, table["dice"].to_numpy() - 1
    ranking = table[["turn", "dice", "win"]].assign(
        expected=points.expected[cells],
        win_action=table["action"],
        points_action=np.where(points.banks[cells], "bank", "roll"),
        win_rank=table["rank"].to_numpy(np.int64),
        points_rank=ranks(points.expected[cells]),
    )
    # The ranks themselves are not compared: one broken tie would mark every state above it.
    moves = _moves(ranking)
    return ranking.assign(differs=np.count_nonzero(moves, axis=1) > 0, shift=moves.sum(axis=1))


def count_differences(ranking: pd.DataFrame) -> dict[str, int]:
    """How far the two aims disagree. A pair that only one of them ties is ranked otherwise."""
    return {
        "states_ranked": len(ranking),
        "pairs_differing": int(np.count_nonzero(_moves(ranking))) // 2,
        "actions_differing": int((ranking["win_action"] != ranking["points_action"]).sum()),
    }


def _moves(ranking: pd.DataFrame) -> Integers:
    """[state, other] 1 where playing to win lifts the state against the other, -1 for down."""
    win, points = (ranking[name].to_numpy() for name in ("win_rank", "points_rank"))
    return np.asarray(np.sign(np.sign(win[:, None] - win) - np.sign(points[:, None] - points)))
