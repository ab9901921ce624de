"""The time, memory and disk that the rings of a game take, and the chunks that suit them."""

import math

from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.costs import FEW_THREADS, Needs, Workers
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.turns.packing import row_cost
from farkle_solver.store.chunks import Position

CERTAIN_DISK, CHECKPOINT_ARRAYS = 1.0, 0  # chances hardly compress, and regrets almost to nothing

# Round figures from the machine of docs/performance.md.
_SECONDS_PER_TURN, _SECONDS_PER_ROW = 3e-6, 7e-8
_SECONDS_PER_CHASER_CELL = 1e-7
_SECONDS_PER_TASK = 5e-3
_USUAL_ROWS_PAST_GOAL, _USUAL_ROWS_ROLLED_PAST_GOAL = 550, 200
_BYTES_PER_TURN = 120  # of a task, beside its lines: the order, the results and a chunk in transit

_LEAST_TASK_BYTES, _MOST_TASK_BYTES = 20_000_000, 160_000_000
# A kill loses the tasks that it cuts. A last round gets longer, since each chunk must build one.
_SHORTEST_TASK_SECONDS, _LONGEST_TASK_SECONDS, _LONGEST_LINES_SECONDS = 0.25, 4.0, 10.0


def choose_chunk_steps(rules: Rules, workers: Workers) -> int:
    """As large as a task's memory and a kill allow, since it reads all the way to the goal.

    But they must be many enough to keep the threads busy, unless their lines would then take longer
    than their turns.
    """
    grid, threads = Grid.of(rules), workers.threads
    most_bytes = min(max(workers.room / threads, _LEAST_TASK_BYTES), _MOST_TASK_BYTES)
    for count in range(1, grid.scores):
        layout = Layout(grid, math.ceil(grid.scores / count))
        seconds = _turns(layout) * _turn_seconds(rules, grid.scores)
        lines = grid.players * _line_seconds(rules, layout)
        is_wide = _tasks(layout) / _stages(layout) >= max(threads, FEW_THREADS)
        is_short = seconds <= _LONGEST_TASK_SECONDS and lines <= _LONGEST_LINES_SECONDS
        fits = is_short and _task_bytes(rules, layout) <= most_bytes
        if fits and (is_wide or seconds <= max(_SHORTEST_TASK_SECONDS, lines)):
            return layout.chunk_steps
    return 1


def needs(rules: Rules, layout: Layout, workers: Workers) -> Needs:
    """A stage of tasks lasts at least as long as one of them, however many the threads are."""
    grid, threads = layout.grid, workers.threads
    work = limits.turn_starts(grid) * _turn_seconds(rules, grid.scores / 2)
    work += layout.chunks * _line_seconds(rules, layout)
    chain = work / _tasks(layout) * _stages(layout)
    seconds = math.hypot(work / threads, chain) if threads > 1 else work
    memory, chances = threads * _task_bytes(rules, layout), limits.stored_bytes(grid)
    return Needs(memory, chances, seconds, held=memory + chances)


def task_seconds(rules: Rules, layout: Layout, position: Position) -> float:
    spans, sides = layout.spans(position), len(rotations(position))
    to_goal = layout.grid.scores - sum(span.start + span.stop for span in spans) / len(spans) / 2
    turns = sides * layout.grid.seats * math.prod(map(len, spans))
    return turns * _turn_seconds(rules, to_goal) + sides * _line_seconds(rules, layout)


def chaser_cells(rules: Rules, layout: Layout) -> float:
    """In the last round of a usual chunk. A chaser has a table for each set of later ones' gaps."""
    side, tops = layout.chunk_steps, _past_goal(rules)
    columns = sum(
        (side**later - (side - 1) ** later) * (later + 2)
        for later in range(1, flow.chasers(rules, 0))
    )
    return float(tops * columns * (tops + layout.grid.scores / 2))


def _task_bytes(rules: Rules, layout: Layout) -> int:
    grid, side = layout.grid, layout.chunk_steps
    line = 8 * grid.players * side ** (grid.players - 1)
    # A last round takes a few copies of one line's end while it is built.
    building = 5 * _past_goal(rules) * flow.has_last_turn(rules)
    rows = grid.players * grid.seats * (grid.turns + _past_goal(rules)) + building
    return int(line * rows + _turns(layout) * _BYTES_PER_TURN)


def _turns(layout: Layout) -> int:
    """Of the largest task."""
    grid = layout.grid
    return int(min(grid.players, layout.chunks) * grid.seats * layout.chunk_steps**grid.players)


def _tasks(layout: Layout) -> float:
    return float(max(layout.chunks / layout.grid.players, _stages(layout)))


def _stages(layout: Layout) -> int:
    """The longest chain of tasks that wait for each other."""
    return layout.grid.players * (layout.axis.count - 1) + 1


def _past_goal(rules: Rules) -> int:
    return _USUAL_ROWS_PAST_GOAL * bool(flow.goes_past_goal(rules))


def _turn_seconds(rules: Rules, to_goal: float) -> float:
    rows = to_goal + _USUAL_ROWS_ROLLED_PAST_GOAL * bool(flow.goes_past_goal(rules))
    return _SECONDS_PER_TURN + rows * row_cost(rules) * _SECONDS_PER_ROW


def _line_seconds(rules: Rules, layout: Layout) -> float:
    """For one chunk: its share of a task's overhead, and the tables of the last round."""
    return _SECONDS_PER_TASK + chaser_cells(rules, layout) * _SECONDS_PER_CHASER_CELL
