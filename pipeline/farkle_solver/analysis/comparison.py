"""How much the floor matters: two solutions compared in every state that they share."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from farkle_kernels.comparing import Frames, compare_turns
from farkle_kernels.simd import Floats, Integers
from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.errors import InputError, RunError
from farkle_solver.game import flow
from farkle_solver.game.combining import check_command
from farkle_solver.game.describing import differences
from farkle_solver.game.dice import hand_order
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules, at_floor, derived
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.validation import validated
from farkle_solver.policies.exact.courses import walk
from farkle_solver.policies.named.optimal import Optimal
from farkle_solver.solution.questions import last_row_shown
from farkle_solver.solution.solution import Solution, as_stored, solved_of
from farkle_solver.solution.solving import open_as, open_solution
from farkle_solver.solver.solved.tables import block_values
from farkle_solver.store.location import StoreName

# The solver's own tolerance: a smaller gap may be its error, and not the floor's.
RANKING_TIE = 1e-9

_TASK_STEPS = 64  # along each score of two. More players get about as many scores in a task
_BLOCK_CELLS = 500_000  # four such arrays are held at a time


def compare(
    solution: Solution | StoreName,
    other: Solution | StoreName,
    *,
    visits: bool = False,
    **where: Unpack[Where],
) -> pd.DataFrame:
    """How far two solutions deviate, whose rules differ only in the floor.

    Args:
        solution, other: Each a `Solution`, or its store.
        visits: Whether to weigh each turn by how often it is met, when all play their best under
            the shallower floor. That takes the time and memory of a `course`.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        A row for the turns with all scores at least `min_score` and all farkle counts at most
        `max_farkles`. `max_relative_deviation` is the largest `2|w1 - w2| / (w1 + w2)` in any of
        their states, and `turns_differing` counts those in which the two put a pair of reachable
        states in opposite orders. A relative gap under 1e-9 is a tie, which agrees with either
        order. With `visits`, three more columns follow. `visits` is the expected number of these
        turns in a game, and `visits_differing` that of those which differ.
        `mean_relative_deviation` is the mean, over the visits, of each turn's largest deviation.

    Example:
        >>> games = [fs.load_rules("facebook", goal=500, floor=floor) for floor in (0, -500)]
        >>> table = fs.compare(*map(fs.solve, games))
        >>> print(table["max_relative_deviation"].max().round(4))
        0.2007
    """
    choice = ClusterChoice.of("compare", where)
    opened = [
        as_stored(s) if isinstance(s, Solution) else open_solution(s) for s in (solution, other)
    ]
    for solved in opened:
        check_command("compare", solved.rules)
    deep, shallow = sorted(opened, key=lambda solved: solved.rules.floor)
    _check_comparable(deep, shallow)
    if hand_order(shallow.rules) != hand_order(deep.rules):
        shallow = open_as(shallow.store, at_floor(deep.rules, shallow.rules.floor))
    with session(choice) as executor:
        return deviations(shallow, deep, executor, visits)


def deviations(
    shallow: Solution, deep: Solution, executor: Executor, visits: bool = False
) -> pd.DataFrame:
    """`compare`, within an open session."""
    grid = Grid.of(shallow.rules)
    spans = _cut(range(grid.scores), round(_TASK_STEPS ** (2 / grid.players)))
    met = _visits(shallow, executor) if visits else None
    blocks = (
        _Block(each, None if met is None else met[np.ix_(range(grid.seats), *each)])
        for each in itertools.product(spans, repeat=grid.players)
    )
    tally, count = _Tally.empty(grid), len(spans) ** grid.players
    for part in executor.map(_Pair(shallow, deep).compare, blocks, count, "comparing"):
        tally.include(part)
    return tally.table(grid, visits)


def agreement(table: pd.DataFrame) -> dict[int, int | None]:
    """For each `max_farkles`, the score from which no turn is ranked differently, if any."""
    alike = table[table["turns_differing"] == 0].groupby("max_farkles")["min_score"].min()
    counts = sorted(map(int, table["max_farkles"].unique()))
    return {count: int(alike[count]) if count in alike else None for count in counts}


def _check_comparable(deep: Solution, shallow: Solution) -> None:
    games = [derived(s.rules, {"penalty.floor": 0}) for s in (deep, shallow)]
    if all(game.tables.moves_scores for game in games) and _answers(games[0]) == _answers(games[1]):
        games[1] = validated(Rules, games[1].to_dict() | {"variant": games[0].to_dict()["variant"]})
    if games[0].identity == games[1].identity:
        return
    found = [
        f"{key} is {first} in one and {second} in the other"
        for key, (first, second) in differences(*games).items()
    ]
    raise InputError(
        f"{deep.store} and {shallow.store} cannot be compared: {'; '.join(found[:4])}. "
        "Give two stores whose rules differ only in the floor."
    )


def _answers(rules: Rules) -> tuple[object, ...]:
    """A variant's, from a score of 0 up. Its tables themselves differ from floor to floor."""
    tables, scores = rules.tables, np.arange(0, rules.goal, rules.step)[:, None]
    totals, causes = np.arange(2 * len(scores)) * rules.step, np.arange(tables.causes)
    moves = (
        flow.may_bank(rules, scores, totals),
        flow.after_bank(rules, scores, totals)[0],
        flow.after_farkle(rules, scores, 0 * scores, causes)[0],
    )
    return tables.rolls, *(each.tobytes() for each in moves)


def _visits(solution: Solution, executor: Executor) -> Floats:
    """[seat, each score..., all farkle counts], with one seat for all where they are alike."""
    grid = Grid.of(solution.rules)
    visits = walk([Optimal(solution)] * grid.players, executor).visits
    scores = [grid.scores] * grid.players
    return np.asarray(visits.reshape(grid.seats, -1, *scores, grid.farkles**grid.players).sum(1))


def _cut(span: range, size: int) -> list[range]:
    return [span[first : first + size] for first in range(0, len(span), size)]


class _Block(NamedTuple):
    spans: tuple[range, ...]  # of each score
    visits: Floats | None  # its part of `_visits`


@dataclass(frozen=True)
class _Tally:
    """By the lowest of a turn's scores and the highest of its farkle counts."""

    deviation: Floats
    differing: Integers
    met: Floats  # [score, farkles, 3] the visits, those that differ, and their deviations' sum

    @classmethod
    def empty(cls, grid: Grid) -> "_Tally":
        shape = grid.scores, grid.farkles
        return cls(np.zeros(shape), np.zeros(shape, np.int64), np.zeros((*shape, 3)))

    def include(self, other: "_Tally") -> None:
        np.maximum(self.deviation, other.deviation, out=self.deviation)
        np.add(self.differing, other.differing, out=self.differing)
        np.add(self.met, other.met, out=self.met)

    def table(self, grid: Grid, with_visits: bool) -> pd.DataFrame:
        deviation = np.maximum.accumulate(np.maximum.accumulate(self.deviation[::-1]), axis=1)
        differing = self.differing[::-1].cumsum(axis=0).cumsum(axis=1)
        scores, farkles = np.indices(deviation.shape)
        columns: dict[str, ArrayLike] = {
            "min_score": grid.floor + grid.step * scores,
            "max_farkles": farkles,
            "max_relative_deviation": deviation[::-1],
            "turns_differing": differing[::-1],
        }
        if with_visits:
            visits, differ, total = np.moveaxis(self.met[::-1].cumsum(0).cumsum(1)[::-1], -1, 0)
            mean = np.divide(total, visits, np.zeros_like(total), where=visits > 0)
            columns |= {
                "visits": visits,
                "visits_differing": differ,
                "mean_relative_deviation": mean,
            }
        return pd.DataFrame({name: np.ravel(column) for name, column in columns.items()})


@dataclass(frozen=True)
class _Pair:
    """What a worker needs. Scores are indices on the grid of the shallower floor."""

    shallow: Solution
    deep: Solution

    def compare(self, block: _Block) -> _Tally:
        rules, (scores, *others) = self.shallow.rules, block.spans
        grid = Grid.of(rules)
        self._check_seen()
        tally = _Tally.empty(grid)
        for score in scores:
            cells = grid.farkles**grid.players * _rows(rules, score) * grid.hands
            side = max(1, int((_BLOCK_CELLS / cells) ** (1 / len(others))))
            for some in itertools.product(*(_cut(span, side) for span in others)):
                self._add_turns(block, (range(score, score + 1), *some), tally)
        return tally

    def _check_seen(self) -> None:
        for solution in (self.shallow, self.deep):
            try:
                solved_of(solution).check_current()
            except InputError:
                raise RunError(
                    f"A worker does not see the store at {solution.store}. Put it on a disk that "
                    "all workers share under that path, or on S3."
                ) from None

    def _add_turns(self, block: _Block, spans: Sequence[range], tally: _Tally) -> None:
        """Those with one score of the player's own."""
        rules, score = self.shallow.rules, spans[0].start
        grid = Grid.of(rules)
        lowest = reduce(np.minimum, np.ix_(*spans)).reshape(-1, 1)
        places = lowest, np.indices([grid.farkles] * grid.players).max(axis=0).ravel()
        for seat in range(grid.seats):
            a, b = (self._frames(each, seat, spans) for each in (self.shallow, self.deep))
            ranked = np.flatnonzero(_reachable(rules, seat)[: _table_rows(rules, score, seat)])
            deviation, differs = compare_turns(a, b, ranked, RANKING_TIE)
            np.maximum.at(tally.deviation, places, deviation)
            np.add.at(tally.differing, places, differs)
            if block.visits is not None:
                within = (np.array(s) - t.start for s, t in zip(spans, block.spans, strict=True))
                visits = block.visits[seat, *np.ix_(*within)].reshape(deviation.shape)
                np.add.at(
                    tally.met, places, np.dstack([visits, visits * differs, visits * deviation])
                )

    def _frames(self, solution: Solution, seat: int, spans: Sequence[range]) -> Frames:
        """Some turns, as [the others' scores, all farkle counts, cell]."""
        grid, rows = Grid.of(solution.rules), _rows(self.shallow.rules, spans[0].start)
        shift = grid.index(self.shallow.rules.floor)
        own = [range(span.start + shift, span.stop + shift) for span in spans]
        values = block_values(solved_of(solution), seat, own, rows, (0.0, 1.0))
        return Frames(*values.reshape(2, -1, grid.farkles**grid.players, rows * values.shape[-1]))


def _table_rows(rules: Rules, score: int, seat: int) -> int:
    """The rows that are ranked: those that `Solution.table` shows."""
    return last_row_shown(rules, Grid.of(rules).points(score), (0,), seat) + 1


def _rows(rules: Rules, score: int) -> int:
    """The rows in which chances may differ. A leader who can be chased has all of a store's too."""
    return max(_table_rows(rules, score, 0), Grid.of(rules).turns * flow.has_last_turn(rules))


@lru_cache(maxsize=4)
def _reachable(rules: Rules, seat: int) -> NDArray[np.bool_]:
    """[row, hand] of the longest turn."""
    return TurnModel.of(rules, seat).reachable(_table_rows(rules, 0, 0))
