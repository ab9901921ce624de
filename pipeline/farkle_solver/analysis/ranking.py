"""Playing to win beside playing for points: how each ranks the states of the opening turn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from farkle_kernels.simd import Integers
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import WITH, DiceSet, at_seat, distinct_dice, spelt_faces, spelt_kinds
from farkle_solver.game.rules import Rules
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.winning import for_points
from farkle_solver.points.table import points_table
from farkle_solver.solution.solution import Solution
from farkle_solver.solver.turns.ties import ranks

# A study's table leaves out each of these columns unless some row has another value.
USUAL: dict[str, int | str] = {"seat": 0, "hand": "", "open_set": "", "recall": ""}

# The article's tables end at 1500 points, which is this many of its steps.
_RANKED_STEPS = 30


@dataclass(frozen=True)
class Ranking:
    """One seat's rows in one game, to be shown."""

    game: str  # its name
    seat: int | None  # None where all seats have the same dice
    rows: pd.DataFrame

    @property
    def whose(self) -> str:
        """To follow a heading."""
        return "" if self.seat is None else f", seat {self.seat}"

    def grid(self, cells: "pd.Series") -> pd.DataFrame:
        """A cell for each row, by turn total and by the hand's name, from the full hand down."""
        rows = self.rows
        dice = rows["hand"].where(rows["hand"] != "", rows["dice"].astype(str))
        names = dice + (WITH + rows["open_set"]).where(rows["open_set"] != "", "")
        names += (", " + rows["recall"]).where(rows["recall"] != "", "")
        grid = cells.set_axis([rows["turn"], -rows["dice"], names]).unstack([1, 2])
        return grid.sort_index(axis=1).droplevel(0, axis=1)


def last_ranked_total(rules: Rules) -> int:
    """Totals that reach the goal are left out, since playing for points knows of no goal."""
    return min(_RANKED_STEPS, rules.steps(rules.goal) - 1) * rules.step


def opening_ranks(solution: Solution, up_to: int) -> pd.DataFrame:
    """Each reachable state of a turn from scores of 0, with its rank and action under both aims.

    Seats that have different dice are each ranked by themselves. An `InputError` says why the two
    aims cannot be compared.
    """
    if flow.is_exact(solution.rules):
        raise InputError("an exact finish bars keeps that a player for points would make.")
    seats = range(len(distinct_dice(solution.rules)))
    return pd.concat([_seat_ranks(solution, seat, up_to) for seat in seats], ignore_index=True)


def count_differences(ranking: pd.DataFrame) -> dict[str, int]:
    """How far the two aims disagree. A pair that only one of them ties is ranked otherwise."""
    return {
        "states_ranked": len(ranking),
        "pairs_differing": sum(int(_passed(rows)[0].sum()) for _, rows in ranking.groupby("seat")),
        "actions_differing": int((ranking["win_action"] != ranking["points_action"]).sum()),
    }


def _seat_ranks(solution: Solution, seat: int, up_to: int) -> pd.DataFrame:
    rules, table = at_seat(for_points(solution.rules), seat), solution.table(seat=seat, up_to=up_to)
    dice_set, points = DiceSet.of(rules), points_table(rules, rows=up_to // rules.step + 1)
    known = [*filter(dice_set.is_known, reversed(dice_set.numbers))]
    hands = np.resize(known, len(table))[table["reachable"]]
    table = table[table["reachable"]]
    cells = table["turn"].to_numpy() // rules.step, hands - 1
    ranking = table[["turn", "dice", "win"]].assign(
        expected=points.expected[cells],
        win_action=table["action"],
        points_action=points.actions(TurnModel.of(rules), *cells),
        win_rank=table["rank"].to_numpy(np.int64),
        points_rank=ranks(points.expected[cells].tolist()),
    )
    passes, passed_by = _passed(ranking)
    return ranking.assign(
        differs=passes + passed_by > 0,
        shift=passes - passed_by,
        seat=seat,
        hand=[spelt_kinds(dice_set.named(hand)) for hand in hands],
        open_set=[spelt_faces(dice_set.open_sets[hand - 1]) for hand in hands],
        recall=[dice_set.recall_text(dice_set.recalls[hand - 1]) for hand in hands],
    )


def _passed(ranking: pd.DataFrame) -> tuple[Integers, Integers]:
    """For each state, how many it gains on when playing to win, and how many gain on it.

    The ranks themselves are not compared: one broken tie would mark every state above it.
    """
    both = ranking[["win_rank", "points_rank"]].to_numpy()
    gains = np.array([np.greater(*np.sign(state - both).T) for state in both])
    return gains.sum(axis=1), gains.sum(axis=0)
