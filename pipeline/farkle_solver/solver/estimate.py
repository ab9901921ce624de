"""What a solve will need, known before anything runs."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.errors import InputError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.game_store import win_axis, win_cells
from farkle_solver.solver.layout import Layout
from farkle_solver.store.location import Location

# Round figures from the machines of docs/performance.md.
_SECONDS_PER_ROW = 11e-9  # of one turn, in one pass
_SECONDS_PER_WIN_CELL = 40e-9
_SCHEDULER_SECONDS_PER_TASK = 1e-3
_START_SECONDS = 1.5
_PASSES_WITH_PENALTY, _PASSES_WITHOUT = 11, 8
_USUAL_ROWS_PAST_GOAL = 450
_BASE_BYTES = 330_000_000  # Python with its libraries
_WIN_BYTES_PER_STATE = 4.0

_USUAL_CHUNK_STEPS = 64
_LONGEST_TASK_SECONDS = 1.25
_FEW_THREADS = 4
_KEPT_SLICE_BYTES = 8_000_000  # for each thread, of one sweep


@dataclass(frozen=True)
class Plan:
    """`memory` and `disk` are in bytes. They and `seconds` are estimates; the counts are exact."""

    states: int
    turn_starts: int
    chunk_steps: int
    chunks: int  # of each turn-start array
    win_chunks: int  # 0 without `full`
    workers: int
    memory: int
    disk: int
    seconds: float


def make_plan(
    rules: Rules, choice: ClusterChoice, *, full: bool = False, chunk_steps: int | None = None
) -> Plan:
    """A local cluster gets fewer workers than cores if that keeps it within its memory."""
    limits.check_size(rules)
    grid, threads = Grid.of(rules), choice.expected_threads()
    if chunk_steps is not None and not (isinstance(chunk_steps, int) and chunk_steps >= 1):
        raise InputError(f"chunk-steps must be a whole number from 1 up, not {chunk_steps!r}.")
    layout = Layout(grid, min(chunk_steps or choose_chunk_steps(rules, threads), grid.scores))
    if layout.count > limits.MOST_CHUNKS_A_SIDE:
        least = math.ceil(grid.scores / limits.MOST_CHUNKS_A_SIDE)
        raise InputError(f"chunk-steps must be at least {least} for a game of this size.")
    if choice.is_local and choice.workers is None:
        while threads > 1 and _memory(layout, threads, full) > _memory_limit(choice):
            threads -= 1
    return Plan(
        states=grid.states,
        turn_starts=limits.turn_starts(grid),
        chunk_steps=layout.chunk_steps,
        chunks=layout.count**2,
        win_chunks=win_axis(grid).count ** 2 if full else 0,
        workers=threads,
        memory=_memory(layout, threads, full),
        disk=3 * 8 * limits.turn_starts(grid) + full * _win_bytes(rules),
        seconds=round(_START_SECONDS + _work_seconds(rules, full) / threads, 1),
    )


def check_fit(plan: Plan, choice: ClusterChoice, location: Location | None) -> None:
    """Refuse what clearly will not fit."""
    if choice.is_local and plan.memory > (limit := _memory_limit(choice)):
        whose = "the memory limit is" if choice.memory_limit else "this machine has"
        raise InputError(
            f"This solve needs about {size_text(plan.memory)} of memory, and {whose} "
            f"{size_text(limit)}. Allow more, use fewer workers or a cluster, or solve a smaller "
            "game."
        )
    if file := choice.file():
        file.check_fit(plan.memory)
    if location and location.is_local:
        path = Path(location.url)
        free = shutil.disk_usage(next(p for p in (path, *path.parents) if p.exists())).free
        # Compression varies with the rules, so only half of the estimate counts as certain.
        if plan.disk / 2 > free and plan.disk / 2 > free + (path.exists() and location.size()):
            raise InputError(
                f"This solve needs about {size_text(plan.disk)} of disk, and {size_text(free)} is "
                f"free at {location}. Free some, use another store, or solve a smaller game."
            )


def choose_chunk_steps(rules: Rules, threads: int) -> int:
    """Large enough to outweigh a task's overhead, and small enough to keep every thread busy.

    Up to a few threads the choice is the same, and so then are the results, bit for bit.
    """
    grid = Grid.of(rules)
    passes = 1 if grid.penalty_steps else _PASSES_WITHOUT
    cell_seconds = 2 * grid.seats * grid.farkles**2 * passes * _rows(rules) * _SECONDS_PER_ROW
    steps = min(_USUAL_CHUNK_STEPS, math.sqrt(_LONGEST_TASK_SECONDS / cell_seconds))
    count = math.ceil(grid.scores / max(steps, 1))
    if threads > _FEW_THREADS:
        # With n chunks a side, a sweep adds about 12 / n² of its work to the critical path, and
        # n² tasks to the scheduler's. More chunks help only until the two meet.
        sweep_seconds = cell_seconds * grid.scores**2 / 4
        useful = (12 * sweep_seconds / _SCHEDULER_SECONDS_PER_TASK) ** 0.25
        count = max(count, round(min(2 * threads / 3, useful)))
    return math.ceil(grid.scores / min(count, grid.scores, limits.MOST_CHUNKS_A_SIDE))


def sweeps_in_flight(layout: Layout, threads: int) -> int:
    """One wavefront keeps about an eighth of its chunks a side busy, so more threads need more."""
    return min(max(2, math.ceil(8 * threads / layout.count)), 2 if threads <= _FEW_THREADS else 12)


def keeps_slices(layout: Layout, threads: int) -> bool:
    """Freeing a sweep's slices early doubles its tasks, which only large slices are worth."""
    return _slice_bytes(layout) <= threads * _KEPT_SLICE_BYTES


def size_text(size: float) -> str:
    unit = min(max(int(math.log10(max(size, 1)) // 3), 1), 5)
    return f"{size / 1000**unit:.1f} {' kMGTP'[unit]}B"


def _memory_limit(choice: ClusterChoice) -> int:
    from distributed.system import MEMORY_LIMIT

    return choice.memory_bytes() or MEMORY_LIMIT


def _slice_bytes(layout: Layout) -> int:
    """Of all the tasks of one sweep."""
    return 8 * limits.turn_starts(layout.grid) // layout.grid.farkles * (layout.count + 1) // 2


def _memory(layout: Layout, threads: int, full: bool) -> int:
    grid = layout.grid
    values = 8 * limits.turn_starts(grid)
    slices = 2 * 8 * grid.seats * layout.chunk_steps * grid.farkles * grid.scores
    held = _slice_bytes(layout) if keeps_slices(layout, threads) else layout.count * slices // 2
    # Each sweep in flight has its values and all its slices or a front, as has the last finished.
    sweeping = (sweeps_in_flight(layout, threads) + 1) * (values + held)
    cell = 8 * win_cells(grid) // grid.scores**2
    expanding = full * (64_000_000 + threads * 8 * cell * win_axis(grid).chunk_steps ** 2)
    return _BASE_BYTES + sweeping + threads * (10_000_000 + 2 * slices) + expanding


def _rows(rules: Rules) -> int:
    """About how many rows the longest turn has."""
    ends_at_goal = rules.end.rule == "first" and not rules.turn.must_roll_hot_dice
    return Grid.of(rules).turns + (0 if ends_at_goal else _USUAL_ROWS_PAST_GOAL)


def _win_bytes(rules: Rules) -> int:
    grid = Grid.of(rules)
    cells = grid.states if _rows(rules) == grid.turns else win_cells(grid)
    return int(cells * _WIN_BYTES_PER_STATE)


def _work_seconds(rules: Rules, full: bool) -> float:
    grid = Grid.of(rules)
    rows = grid.states / grid.dice + limits.turn_starts(grid) * (_rows(rules) - grid.turns)
    passes = _PASSES_WITH_PENALTY if grid.penalty_steps else _PASSES_WITHOUT
    cells = full * win_cells(grid)
    return float(rows * passes * _SECONDS_PER_ROW + cells * _SECONDS_PER_WIN_CELL)
