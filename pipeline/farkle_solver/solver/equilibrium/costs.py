"""The time, memory and disk that a larger table takes, and the chunks that suit it."""

import math
from collections.abc import Sequence

from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.costs import FEW_THREADS, Needs, Workers
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.turns import last_round
from farkle_solver.solver.turns.packing import row_cost
from farkle_solver.store.chunks import Position

CERTAIN_DISK, CHECKPOINT_ARRAYS = 1.0, 0  # chances hardly compress, and regrets almost to nothing

# Round figures from the machine of docs/performance.md. A turn of a ring is passed several times.
_SECONDS_PER_TURN, _SECONDS_PER_ROW, _SECONDS_PER_TASK = 2.5e-6, 6e-8, 5e-3
_SHARE_OF_ONE_PASS, _TIMES_WITH_OFFERS = 0.6, 20.0
_SECONDS_PER_CHASED_ROW = 5e-8  # for each outcome
_ROWS_PAST_GOAL, _ROWS_PAST_GOAL_WITH_OFFERS, _ROWS_ROLLED_PAST_GOAL = 330, 570, 300
# Under a penalty: how many there are, and the share of their tasks that do not rest.
_USUAL_SWEEPS, _SHARE_AT_WORK = 18, 0.8
_BYTES_PER_TURN, _BYTES_PER_SWEPT_TURN = 100, 280  # of a task, beside its lines
_SCRATCH_PER_SWEPT_TURN = 12

_LEAST_TASK_BYTES, _MOST_TASK_BYTES = 20_000_000, 350_000_000
_SHORTEST_TASK_SECONDS, _LONGEST_TASK_SECONDS = 0.25, 10.0  # a kill loses the tasks that it cuts


def choose_chunk_steps(rules: Rules, workers: Workers) -> int:
    """As large as a task's memory and a kill allow, since it reads all the way to the goal.

    But they must be many enough to keep the threads busy. A penalty that leaves its chunk waits for
    the next sweep, so there it pays to let them idle a little.
    """
    grid, threads = Grid.of(rules), workers.threads
    room = (workers.room - _cache_bytes(rules) * workers.processes) / threads
    most_bytes = min(max(room, _LEAST_TASK_BYTES), _MOST_TASK_BYTES)
    width = max(threads, FEW_THREADS) / (2 if grid.may_fall else 1)
    for count in range(1, grid.scores):
        layout = Layout(grid, math.ceil(grid.scores / count))
        seconds = _turns(layout) * _turn_seconds(rules, grid.scores)
        fits = seconds <= _LONGEST_TASK_SECONDS and _task_bytes(rules, layout) <= most_bytes
        if fits and (
            _tasks(layout) / _stages(layout) >= width or seconds <= _SHORTEST_TASK_SECONDS
        ):
            return layout.chunk_steps
    return 1


def needs(rules: Rules, layout: Layout, workers: Workers) -> Needs:
    """A stage of tasks lasts at least as long as one of them, however many the threads are."""
    grid, threads, is_swept = layout.grid, workers.threads, layout.grid.may_fall
    work = limits.turn_starts(grid) * _turn_seconds(rules, grid.scores / 2)
    work = (work + layout.chunks * _SECONDS_PER_TASK) * (_USUAL_SWEEPS * _SHARE_AT_WORK) ** is_swept
    slab_seconds, slab_bytes = _last_round(rules)
    work += slab_seconds
    chain = work / _tasks(layout) * _stages(layout)
    seconds = math.hypot(work / threads, chain) if threads > 1 else work
    memory = threads * _task_bytes(rules, layout) + workers.processes * _cache_bytes(rules)
    chances = limits.stored_bytes(grid)
    scratch = slab_bytes + is_swept * limits.turn_starts(grid) * _SCRATCH_PER_SWEPT_TURN
    return Needs(memory, chances + scratch, seconds, held=memory + chances * (1 + is_swept))


def task_seconds(rules: Rules, layout: Layout, position: Position) -> float:
    """In one sweep."""
    grid, spans, sides = layout.grid, layout.spans(position), len(rotations(position))
    to_goal = grid.scores - sum(span.start + span.stop for span in spans) / len(spans) / 2
    turns = grid.seats * math.prod(map(len, spans)) * grid.farkles**grid.players
    return float(sides * (turns * _turn_seconds(rules, to_goal) + _SECONDS_PER_TASK))


def sweeps_left(residuals: Sequence[float], tol: float) -> float:
    """Under a penalty, as whole ones. The largest change says little while plays still change."""
    digits = math.log10(max(residuals[-1] / tol, 1.0)) if residuals else math.inf
    return max(_USUAL_SWEEPS * _SHARE_AT_WORK - len(residuals), 1 + min(digits, _USUAL_SWEEPS) / 2)


def _last_round(rules: Rules) -> tuple[float, int]:
    """The seconds and the bytes of its slabs. All but the first score have one for each gap."""
    grid, seconds, size = Grid.of(rules), 0.0, 0
    tops, blocks = grid.scores + _past_goal(rules), 2 * grid.scores // last_round.SLAB_STEPS + 1
    for seat in range(grid.seats):
        if chasers := flow.chasers(rules, seat):
            fixed = chasers - (not grid.has_offers)
            slabs = blocks * max(fixed, 1) * grid.scores ** max(fixed - 1, 0)
            rows = tops * tops * (4 if grid.has_offers else 0.75) * row_cost(rules)
            seconds += slabs * rows * sum(range(4, chasers + 3)) * _SECONDS_PER_CHASED_ROW
            size += slabs * last_round.SLAB_STEPS * tops * _hands(grid) * (chasers + 1) * 8
    return seconds, size


def _cache_bytes(rules: Rules) -> int:
    return min(_last_round(rules)[1], last_round.CACHE_BYTES)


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
    return float(max(layout.chunks / layout.grid.players, _stages(layout)))


def _stages(layout: Layout) -> int:
    """The longest chain of tasks that wait for each other."""
    return layout.grid.players * (layout.axis.count - 1) + 1


def _past_goal(rules: Rules) -> int:
    rows = _ROWS_PAST_GOAL_WITH_OFFERS if Grid.of(rules).has_offers else _ROWS_PAST_GOAL
    return rows * bool(flow.goes_past_goal(rules))


def _turn_seconds(rules: Rules, to_goal: float) -> float:
    """In one sweep."""
    grid = Grid.of(rules)
    rolled = _past_goal(rules) if grid.has_offers else _ROWS_ROLLED_PAST_GOAL
    rolled *= max(flow.chasers(rules, 0) - 1, 1)  # the more chasers, the longer a leader rolls on
    rows = to_goal + rolled * bool(flow.goes_past_goal(rules))
    seconds = _SECONDS_PER_TURN + rows * row_cost(rules) * _SECONDS_PER_ROW
    return seconds * _SHARE_OF_ONE_PASS**grid.may_fall * _TIMES_WITH_OFFERS**grid.has_offers
