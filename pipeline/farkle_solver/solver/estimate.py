"""What a solve will need, known before anything runs."""

import math
from dataclasses import dataclass

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.display import Shown
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.packing import row_cost
from farkle_solver.solver.shelf import CACHE_BYTES
from farkle_solver.spelling import option
from farkle_solver.store.chunks import Axis
from farkle_solver.store.location import Location
from farkle_solver.store.sizes import size_text

# Round figures, between those of the Zen 3 and the Zen 4 of docs/performance.md.
_SECONDS_PER_ROW = 8e-9  # as `Layout.work` counts them
_SECONDS_PER_WIN_CELL = 40e-9
_SCHEDULER_SECONDS_PER_TASK = 1e-3
_START_SECONDS = 1.5
_OFFER_ROW_COST = 16  # of a row under piggybacking, where nothing is pruned
_PASSES = 10  # of the average turn: in sweeps with a penalty, and in secant steps without
_USUAL_REACH = 400  # the rows past which a turn hardly ever goes
_BASE_BYTES = 330_000_000  # Python with its libraries
_WIN_BYTES_PER_STATE = 4.0
_DASK_BYTES_PER_TASK = 17_000

_USUAL_CHUNK_STEPS, _ALIGNED_STEPS = 64, 16  # whole vectors of turns let the tables slide
_LONGEST_TASK_SECONDS = 1.25
_FEW_THREADS = 4
_KEPT_SLICE_BYTES = 8_000_000  # for each thread, of one sweep
_TASK_OFFER_BYTES = 160_000_000
_HELD_OFFER_BYTES = 30_000_000  # of one sweep. More wait in the store, whatever the memory
_RESTING_SWEEPS = 2  # whose offers stay on the shelf, for the pairs that rest


@dataclass(frozen=True)
class Plan(Shown):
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
    threads = choice.expected_threads()
    layout = _layout(rules, threads, chunk_steps)
    grid = layout.grid
    if choice.is_local and choice.workers is None:
        while threads > 1 and _memory(layout, threads, 1, full, True) > choice.memory_available():
            threads -= 1
    in_store = shelves_in_store(layout, choice.with_threads(threads))
    copies = 3 + in_store * (sweeps_in_flight(layout, threads) + 1)
    offer_copies = 1 + in_store * (sweeps_in_flight(layout, threads) + 1 + _RESTING_SWEEPS)
    starts_and_offers = copies * 8 * limits.turn_starts(grid) + offer_copies * offer_bytes(layout)
    return Plan(
        states=grid.states,
        turn_starts=limits.turn_starts(grid),
        chunk_steps=layout.chunk_steps,
        chunks=layout.count**2,
        win_chunks=win_axis(grid).count ** 2 if full else 0,
        workers=threads,
        memory=_memory(layout, threads, choice.expected_processes(), full, in_store),
        disk=starts_and_offers + full * _win_bytes(rules),
        seconds=round(_START_SECONDS + _work_seconds(rules, full) / threads, 1),
    )


def check_fit(plan: Plan, choice: ClusterChoice, location: Location | None) -> None:
    """Refuse what clearly will not fit."""
    _check_memory(plan.memory, choice)
    if location:
        # A chunk of turn starts is a file within two folders, and one of `win` within four.
        location.check_room(plan.disk, 3 * 3 * plan.chunks + 5 * plan.win_chunks)


def layout_in_memory(rules: Rules, seats: int, choice: ClusterChoice) -> Layout:
    """For a problem that has no store to hold its chunks. It is refused if they will not fit."""
    threads, processes = choice.expected_threads(), choice.expected_processes()
    layout = _layout(rules, threads, None)
    memory = _sweeping_bytes(layout, threads, processes, False) * seats // layout.grid.seats
    _check_memory(processes * _BASE_BYTES + memory, choice)
    return layout


def shelves_in_store(layout: Layout, choice: ClusterChoice) -> bool:
    """Whether the sweeps' chunks must wait in the store, since they would not fit the memory."""
    if offer_bytes(layout) > _HELD_OFFER_BYTES:
        return True
    threads, processes = choice.expected_threads(), choice.expected_processes()
    held, stored = (_memory(layout, threads, processes, False, s) for s in (False, True))
    return held > max(stored, choice.workers_memory())


def choose_chunk_steps(rules: Rules, threads: int) -> int:
    """Large enough to outweigh a task's overhead, and small enough to keep every thread busy.

    Up to a few threads the choice is the same, and so then are the results, bit for bit.
    """
    scores = Grid.of(rules).scores
    sweep_seconds = _work_seconds(rules, False) / (_PASSES if flow.penalty(rules) else 1)
    steps = min(_USUAL_CHUNK_STEPS, scores * math.sqrt(_LONGEST_TASK_SECONDS / sweep_seconds / 2))
    # However dear its rows, or most lanes would be empty. With no penalty a batch is a diagonal of
    # the chunk, which is half as long on average.
    steps = max(steps, _ALIGNED_STEPS * (1 if flow.penalty(rules) else 2))
    if flow.has_offers(rules):
        steps = min(steps, math.sqrt(_TASK_OFFER_BYTES / _task_offer_bytes(Grid.of(rules), 1)))
    if threads > _FEW_THREADS:
        # With n chunks a side, a sweep adds about 12 / n² of its work to the critical path, and
        # n² tasks to the scheduler's. More chunks help only until the two meet.
        useful = (12 * sweep_seconds / _SCHEDULER_SECONDS_PER_TASK) ** 0.25
        steps = min(steps, scores / min(2 * threads / 3, useful))
    if steps > _ALIGNED_STEPS:
        steps = _ALIGNED_STEPS * round(steps / _ALIGNED_STEPS)
    return max(math.ceil(steps), math.ceil(scores / limits.MOST_CHUNKS_A_SIDE))


def sweeps_in_flight(layout: Layout, threads: int) -> int:
    """One wavefront keeps about an eighth of its chunks a side busy, so more threads need more."""
    return min(max(2, math.ceil(8 * threads / layout.count)), 2 if threads <= _FEW_THREADS else 12)


def frees_slices(layout: Layout, threads: int) -> bool:
    """On workers that copy them. It doubles a sweep's tasks, which only large slices are worth."""
    copies = 8 * limits.turn_starts(layout.grid) // layout.grid.farkles * (layout.count + 1) // 2
    return copies > threads * _KEPT_SLICE_BYTES


def sweep_work(layout: Layout) -> float:
    """About that of a whole sweep."""
    return sum(layout.work(pair, _USUAL_REACH, 0) for pair in layout.tasks())


def solve_work(layout: Layout) -> float:
    return _PASSES * sweep_work(layout)


def _layout(rules: Rules, threads: int, chunk_steps: int | None) -> Layout:
    limits.check_size(rules)
    grid = Grid.of(rules)
    limits.check_chunk_steps(chunk_steps)
    layout = Layout(grid, min(chunk_steps or choose_chunk_steps(rules, threads), grid.scores))
    if layout.count > limits.MOST_CHUNKS_A_SIDE:
        least = math.ceil(grid.scores / limits.MOST_CHUNKS_A_SIDE)
        raise InputError(f"{option('chunk_steps')} must be at least {least} for a game this large.")
    return layout


def _check_memory(memory: int, choice: ClusterChoice) -> None:
    """Nothing is taken to spill to disk: what a running task holds cannot."""
    if memory <= (limit := choice.workers_memory()):
        return
    if file := choice.file():
        raise InputError(
            f"This solve needs about {size_text(memory // file.jobs)} of memory in each job, and "
            f"one of {file.path} may use {size_text(int(file.usable_memory))}. Raise memory there, "
            "or lower cores."
        )
    whose = "the memory limit is" if limit == choice.memory_bytes() else "this process may use"
    raise InputError(
        f"This solve needs about {size_text(memory)} of memory, and {whose} "
        f"{size_text(int(limit))}. Allow more, use fewer workers or a cluster, or solve a smaller "
        "game."
    )


def _memory(layout: Layout, threads: int, processes: int, full: bool, in_store: bool) -> int:
    """Of all the processes together."""
    grid = layout.grid
    cell = 8 * win_cells(grid) // grid.scores**2
    own = _BASE_BYTES + full * 64_000_000
    expanding = full * threads * 8 * cell * win_axis(grid).chunk_steps ** 2
    return processes * own + _sweeping_bytes(layout, threads, processes, in_store) + expanding


def _sweeping_bytes(layout: Layout, threads: int, processes: int, in_store: bool) -> int:
    grid = layout.grid
    values = 8 * limits.turn_starts(grid)
    slices = 2 * 8 * grid.seats * layout.chunk_steps * grid.farkles * grid.scores
    # Each sweep in flight has its values, as has the last finished. Half as much again was seen.
    sweeps = sweeps_in_flight(layout, threads) + 1
    held, offers = sweeps * values * 3 // 2, sweeps * offer_bytes(layout)
    task = 10_000_000 + 2 * slices + _task_offer_bytes(grid, layout.chunk_steps)
    graphs = sweeps * math.comb(layout.count + 1, 2) * _DASK_BYTES_PER_TASK
    kept = processes * min(held, CACHE_BYTES) if in_store else held + offers
    return kept + threads * task + graphs


def offer_bytes(layout: Layout) -> int:
    """Of one sweep, in whole chunks."""
    return 8 * limits.offers(layout.grid) * (layout.count + 1) // layout.count


def _task_offer_bytes(grid: Grid, chunk_steps: int) -> int:
    """Each side of a pair reads a line of chunks, and makes another."""
    return grid.has_offers * 4 * 8 * chunk_steps**2 * grid.scores * grid.farkles * grid.hands


def _win_bytes(rules: Rules) -> int:
    grid = Grid.of(rules)
    return int(
        _WIN_BYTES_PER_STATE * (win_cells(grid) if flow.goes_past_goal(rules) else grid.states)
    )


def _work_seconds(rules: Rules, full: bool) -> float:
    grid = Grid.of(rules)
    coarse = Layout(grid, math.ceil(grid.scores / 16))
    past_goal = _USUAL_REACH * flow.goes_past_goal(rules)
    rows = _PASSES * sum(coarse.work(pair, _USUAL_REACH, past_goal) for pair in coarse.tasks())
    rows *= _OFFER_ROW_COST if grid.has_offers else 1
    return (
        rows * row_cost(rules) * _SECONDS_PER_ROW + full * win_cells(grid) * _SECONDS_PER_WIN_CELL
    )


def win_cells(grid: Grid) -> int:
    return grid.seats * (grid.scores * grid.farkles) ** 2 * grid.turns * grid.dice


def win_axis(grid: Grid) -> Axis:
    steps = math.isqrt(12_000_000 // (8 * win_cells(grid) // grid.scores**2))
    return Axis(grid.scores, min(max(steps, 1), grid.scores))
