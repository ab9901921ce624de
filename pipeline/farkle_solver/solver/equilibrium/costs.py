"""The time, memory and disk that a larger table takes, and the chunks that suit it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.costs import (
    FEW_THREADS,
    OFFER_ROWS_PAST_GOAL,
    Effort,
    Needs,
    Workers,
    quickest,
)
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.turns import last_round
from farkle_solver.solver.turns.packing import row_cost
from farkle_solver.store.chunks import Position

CERTAIN_DISK, CHECKPOINT_ARRAYS = 1.0, 0  # chances hardly compress, and regrets almost to nothing

# Each rate, and the solves of `make bench` that it is fitted to.
_SECONDS_PER_TURN, _SECONDS_PER_ROW = 5e-7, 9e-9  # for each player: `facebook` for three
_PASSES_OF_A_RING = 4  # with no penalty: `basic` for three and for four
_ROWS_BEFORE_A_CHASE = 150  # the least, for each chaser but one: `playmonster` for three and four
_SECONDS_PER_CHASED_ROW = 9e-8  # for each outcome: `playmonster` for five or more, to a low goal
_SECONDS_PER_OFFERED_TURN, _TIMES_WITH_OFFERS = 1.5e-5, 12  # `basic` for three, with piggybacking
_SECONDS_PER_CHUNK = 3e-3  # beside its turns and its files: any game, in small chunks and in large
# Under a penalty: the sweeps of `facebook` for three. Each chunk that a penalty crosses adds some.
_FIRST_SWEEPS, _SCORES_PER_SWEEP, _SWEEPS_PER_CROSSING = 9, 13, 2

_ROWS_PAST_GOAL = 330
_BYTES_PER_TURN, _BYTES_PER_SWEPT_TURN = 100, 280  # of a task, beside its lines
_SCRATCH_PER_SWEPT_TURN = 12

_LEAST_TASK_BYTES, _MOST_TASK_BYTES = 20_000_000, 350_000_000
_SHORTEST_TASK_SECONDS, _LONGEST_TASK_SECONDS = 0.25, 10.0  # a kill loses the tasks that it cuts


def choose_chunk_steps(rules: Rules, workers: Workers) -> int:
    """As large as a task's memory and a kill allow, since it reads all the way to the goal.

    But they must be many enough to keep the threads busy. A penalty that leaves its chunk waits for
    the next sweep, so there it pays to let them idle a little.
    """
    grid, threads, fitting = Grid.of(rules), workers.threads, []
    room = (workers.room - _cache_bytes(rules) * workers.processes) / threads
    most_bytes = min(max(room, _LEAST_TASK_BYTES), _MOST_TASK_BYTES)
    width = FEW_THREADS / (2 if grid.may_fall else 1)
    for steps in dict.fromkeys(math.ceil(grid.scores / n) for n in range(1, grid.scores + 1)):
        layout = Layout(grid, steps)
        seconds = _turns(layout) * _turn_seconds(rules, grid.scores)
        if seconds <= _LONGEST_TASK_SECONDS and _task_bytes(rules, layout) <= most_bytes:
            is_wide = _tasks(layout) / _stages(layout) >= width
            if threads <= FEW_THREADS and (is_wide or seconds <= _SHORTEST_TASK_SECONDS):
                return steps
            fitting.append(steps)
    return quickest(fitting or [1], lambda steps: _effort(rules, Layout(grid, steps)), threads)


def needs(rules: Rules, layout: Layout, workers: Workers) -> Needs:
    grid, slabs = layout.grid, _last_round(rules)
    memory = workers.threads * _task_bytes(rules, layout) + workers.processes * _cache_bytes(rules)
    plays = grid.may_fall * limits.turn_starts(grid) * _SCRATCH_PER_SWEPT_TURN
    return Needs(
        _effort(rules, layout),
        memory,
        held=memory + limits.stored_bytes(grid) * (1 + grid.may_fall),
        scratch={"the last round": slabs.size, "the plays of the last sweep": plays},
        scratch_files=slabs.files + grid.may_fall * round(_tasks(layout)),
    )


def task_seconds(rules: Rules, layout: Layout, position: Position) -> float:
    """In one sweep."""
    grid, spans, sides = layout.grid, layout.spans(position), len(rotations(position))
    to_goal = grid.scores - sum(span.start + span.stop for span in spans) / len(spans) / 2
    turns = grid.seats * math.prod(map(len, spans)) * grid.farkles**grid.players
    return float(sides * (turns * _turn_seconds(rules, to_goal) + _SECONDS_PER_CHUNK))


def slab_seconds(rules: Rules) -> float:
    """To build one part of the last round."""
    return _last_round(rules).seconds / max(_last_round(rules).files, 1)


def sweeps_left(layout: Layout, residuals: Sequence[float], tol: float) -> float:
    """Under a penalty. The largest change says little while plays still change."""
    digits, sweeps = math.log10(max(residuals[-1] / tol, 1.0)) if residuals else 0, _sweeps(layout)
    return max(sweeps - len(residuals), 1 + min(digits, sweeps) / 2)


def _effort(rules: Rules, layout: Layout) -> Effort:
    """A sweep ends before the next begins, and a task is submitted once those before it end."""
    grid, sweeps, turns = layout.grid, _sweeps(layout), limits.turn_starts(layout.grid)
    sweep = turns * _turn_seconds(rules, grid.scores / 2) + layout.chunks * _SECONDS_PER_CHUNK
    # A chunk is written, and read by all behind it in its line. Each chunk of offers is read once.
    chances = (layout.count + 1) / 2 + 2 * grid.may_fall
    # Under a penalty, a task also reads its note twice and writes it, or checks its chunks.
    others = 1 + grid.may_fall * (1 + 3 / grid.players) + grid.has_offers * (layout.count + 1) / 2
    return Effort(
        computing=sweeps * sweep + _last_round(rules).seconds,
        tasks=sweeps * _tasks(layout),
        path_share=_stages(layout) / _tasks(layout),
        hops=2 * sweeps * _stages(layout),
        requests=sweeps * layout.chunks * (chances + others),
        traffic=sweeps * (chances * 8 * grid.players * turns + 2 * limits.offer_bytes(grid)),
    )


def _sweeps(layout: Layout) -> float:
    grid = layout.grid
    crossings = min(grid.penalty_steps, grid.scores - layout.chunk_steps) / layout.chunk_steps
    sweeps = _FIRST_SWEEPS + grid.scores / _SCORES_PER_SWEEP + _SWEEPS_PER_CROSSING * crossings
    return sweeps if grid.may_fall else 1


class _Slabs(NamedTuple):
    files: int
    seconds: float
    size: int


@lru_cache(maxsize=16)
def _last_round(rules: Rules) -> _Slabs:
    """All but the first score have a slab for each gap, or each value if the entry is too high."""
    grid, count, seconds, size = Grid.of(rules), 0, 0.0, 0
    tops, blocks = grid.scores + _past_goal(rules), 2 * grid.scores // last_round.SLAB_STEPS + 1
    by_gaps = flow.least_bank(rules, 0) <= rules.goal
    for seat in range(grid.seats):
        if chasers := flow.chasers(rules, seat):
            fixed = chasers - (not grid.has_offers)
            slabs = blocks * max(grid.scores**fixed - by_gaps * (grid.scores - 1) ** fixed, 1)
            rows = tops * tops * (4 if grid.has_offers else 0.75) * row_cost(rules)
            count += slabs
            seconds += slabs * rows * sum(range(4, chasers + 3)) * _SECONDS_PER_CHASED_ROW
            size += slabs * last_round.SLAB_STEPS * tops * _hands(grid) * (chasers + 1) * 8
    return _Slabs(count, seconds, size)


def _cache_bytes(rules: Rules) -> int:
    return min(_last_round(rules).size, last_round.CACHE_BYTES)


def _task_bytes(rules: Rules, layout: Layout) -> int:
    grid, side, turns = layout.grid, layout.chunk_steps, _turns(layout)
    # The end of one rotation's lines is also held twice while it is filled.
    rows = grid.turns * (1 + grid.has_offers) + _past_goal(rules) * (1 + 2 / grid.players)
    if grid.has_offers:  # a line for each score before, and those that it makes
        rows = side * _hands(grid) * (rows + 2 * grid.scores)
    rows += grid.farkles * (layout.moved_steps + side * len(rules.tables.farkles))
    lines = turns / side / grid.farkles * rows * 8 * (grid.players + 1)
    return int(lines + turns * (_BYTES_PER_SWEPT_TURN if grid.may_fall else _BYTES_PER_TURN))


def _hands(grid: Grid) -> int:
    """That a bank is known by."""
    return grid.hands // grid.seats if grid.has_offers else 1


def _turns(layout: Layout) -> int:
    """Of the largest task."""
    grid = layout.grid
    chunk = grid.seats * (layout.chunk_steps * grid.farkles) ** grid.players
    return int(min(grid.players, layout.chunks) * chunk)


def _tasks(layout: Layout) -> float:
    """A chunk on the diagonal has no other rotations."""
    return (layout.chunks - layout.count) / layout.grid.players + layout.count


def _stages(layout: Layout) -> int:
    """The longest chain of tasks that wait for each other."""
    return layout.grid.players * (layout.axis.count - 1) + 1


def _past_goal(rules: Rules) -> int:
    rows = OFFER_ROWS_PAST_GOAL if Grid.of(rules).has_offers else _ROWS_PAST_GOAL
    return rows * bool(flow.goes_past_goal(rules))


def _turn_seconds(rules: Rules, to_goal: float) -> float:
    """In one sweep."""
    grid = Grid.of(rules)
    # The more chasers, the longer a leader rolls on.
    chases = bool(flow.goes_past_goal(rules)) * max(flow.chasers(rules, 0) - 1, 1)
    if grid.has_offers:
        rows = (to_goal + chases * OFFER_ROWS_PAST_GOAL) * _TIMES_WITH_OFFERS
    else:
        rows = max(to_goal, chases * _ROWS_BEFORE_A_CHASE)
    rows *= row_cost(rules) * (1 if grid.may_fall else _PASSES_OF_A_RING)
    turn = _SECONDS_PER_OFFERED_TURN if grid.has_offers else _SECONDS_PER_TURN
    return grid.players * (turn + rows * _SECONDS_PER_ROW)
