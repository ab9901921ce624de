"""One turn of all the games at once: how a policy's turns end, and where that leaves the dice.

Arrays of turn starts here are [score, farkles, opponent_farkles, opponent], so that the banks of
one turn lie side by side. Scores are indices.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from farkle_kernels.batch import new_scratch
from farkle_kernels.policies.forward import NEGLIGIBLE, add_banks, best_ends, new_forward
from farkle_kernels.simd import Floats, Integers
from farkle_solver.cluster.executor import Executor
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.policies.solved_turns import SolvedBlock
from farkle_solver.policies.tabulating import Table
from farkle_solver.solver import endings
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.start_reader import Starts

_SCORES_IN_A_TASK = 8


class Standing(NamedTuple):
    """The chance that a turn begins from each place."""

    starts: Floats
    offers: Floats | None = None  # the share that is offered dice, under piggybacking


class Played(NamedTuple):
    banked: Standing  # the opponent's, after the banks that are short of the goal
    farkled: Floats  # by the player's own turn start
    at_goal: float  # the chance of banking the goal
    won: float  # the chance of a winning roll


Mover = Callable[[Standing], Played]


class Ends(NamedTuple):
    """The chance of each way for some turns of one score to end."""

    farkle: Floats  # [turn]
    banks: Floats  # [turn, row] short of the goal. Row 0 has no meaning
    at_goal: Floats  # [turn]
    won: Floats  # [turn]

    @staticmethod
    def of(rules: Rules, seat: int, score: int, rows: Floats, top: int) -> "Ends":
        """From [turn, row] of a table that ends at `top`, with the chance of a farkle in row 0."""
        goal = Grid.of(rules).scores - score
        won = top if packed_sets(rules, seat).can_win else rows.shape[1]
        reached = 1 + np.flatnonzero(rows[:, :goal].max(axis=0) > NEGLIGIBLE).max(initial=0)
        return Ends(
            rows[:, 0].copy(),
            rows[:, :reached].copy(),
            rows[:, goal:won].sum(axis=1),
            rows[:, won:].sum(axis=1),
        )


def mover(rules: Rules, player: Table | Starts, seat: int, executor: Executor) -> Mover:
    """Each turn's ends are found once, and held."""
    if isinstance(player, Table):
        return partial(_play, list(_tabulated(rules, player, seat)))
    scores = range(Grid.of(rules).scores)
    spans = [scores[first : first + _SCORES_IN_A_TASK] for first in scores[::_SCORES_IN_A_TASK]]
    found = executor.map(partial(_solved, player, seat), spans, len(spans), "following the turns")
    return partial(_play, list(chain.from_iterable(found)))


def bytes_held(rules: Rules, player: object) -> int:
    """By a `mover`, at most. A tabulated policy has too few kinds of turn to count."""
    grid = Grid.of(rules)
    if isinstance(player, Table):
        return 0
    reach = np.count_nonzero(Problem(rules).survival > NEGLIGIBLE)
    rows = np.minimum(np.arange(grid.scores) + 1, reach) + len(Ends._fields)
    return 8 * int(rows.sum()) * grid.scores * grid.farkles**2


def turn_shape(rules: Rules) -> tuple[int, int, int, int]:
    grid = Grid.of(rules)
    return grid.scores, grid.farkles, grid.farkles, grid.scores


def _play(by_score: list[tuple[Integers, Ends]], standing: Standing) -> Played:
    (after, farkled), at_goal, won = np.zeros((2, *standing.starts.shape)), 0.0, 0.0
    for score, (here, (kinds, ends)) in enumerate(zip(standing.starts, by_score, strict=True)):
        add_banks(here, kinds, ends.banks, score, after)
        farkled[score] = here * ends.farkle[kinds]
        at_goal += (here * ends.at_goal[kinds]).sum()
        won += (here * ends.won[kinds]).sum()
    return Played(Standing(after), farkled, at_goal, won)


def _tabulated(rules: Rules, table: Table, seat: int) -> Iterator[tuple[Integers, Ends]]:
    """For each score, the kind of each turn, and each kind's ends."""
    shape = turn_shape(rules)
    kinds = np.broadcast_to(np.moveaxis(table.kinds[seat % len(table.kinds)], 1, -1), shape)
    tops = endings.goal_rows(rules, np.arange(shape[0])) + Problem(rules).rows_past_goal
    for score, top in enumerate(tops.tolist()):
        used, numbers = np.unique(kinds[score], return_inverse=True)
        rows = np.zeros((len(used), max(len(table.ends[kind]) for kind in used)))
        for row, kind in zip(rows, used, strict=True):
            row[: len(table.ends[kind])] = table.ends[kind]
        yield numbers.reshape(shape[1:]), Ends.of(rules, seat, score, rows, top)


def _solved(starts: Starts, seat: int, scores: range) -> list[tuple[Integers, Ends]]:
    """`_tabulated`, for the best play. Each of its turns is a kind of its own."""
    rules, found = starts.problem.rules, []
    (count, *shape), sets = turn_shape(rules), packed_sets(rules, seat)
    block = SolvedBlock(starts, scores, range(count), Problem(rules).rows_past_goal)
    own, other, opponent = np.indices(shape).reshape(3, -1)
    kinds = np.arange(len(own)).reshape(shape)
    for place, score in enumerate(scores):
        best = block.turns(seat, np.full_like(own, place), opponent, own, other)
        top = int(best.top[0])
        rows = np.empty((len(own), top + 1))
        best_ends(sets, best, new_scratch(top, sets), new_forward(sets, top), rows)
        if flow.is_exact(rules):  # a roll whose keeps all pass the goal is a farkle
            passed = rows[:, count - score + 1 : top + (not sets.can_win)]
            rows[:, 0] += passed.sum(axis=1)
            passed[:] = 0.0
        found.append((kinds, Ends.of(rules, seat, score, rows, top)))
    return found
