"""The time, memory and disk that the sweeps of a game take, and the chunks that suit them."""

import math

from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.costs import FEW_THREADS, Needs, Workers
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.sweeps.buffers import CACHE_BYTES
from farkle_solver.solver.turns.packing import row_cost

CERTAIN_DISK, CHECKPOINT_ARRAYS = 0.5, 1

# Round figures, between those of the Zen 3 and the Zen 4 of docs/performance.md.
_SECONDS_PER_ROW = 8e-9  # as `Layout.work` counts them
_SCHEDULER_SECONDS_PER_TASK = 1e-3
_OFFER_ROW_COST = 16  # of a row under piggybacking, where nothing is pruned
_PASSES = 10  # of the average turn: in sweeps with a penalty, and in secant steps without
_USUAL_REACH = 400  # the rows past which a turn hardly ever goes
_DASK_BYTES_PER_TASK = 17_000

_USUAL_CHUNK_STEPS, _ALIGNED_STEPS = 64, 16  # whole vectors of turns let the tables slide
_LONGEST_TASK_SECONDS = 1.25
_KEPT_SLICE_BYTES = 8_000_000  # for each thread, of one sweep
_TASK_OFFER_BYTES = 160_000_000
_HELD_OFFER_BYTES = 30_000_000  # of one sweep. More wait in the store, whatever the memory
_RESTING_SWEEPS = 2  # whose offers stay in the buffer, for the pairs that rest


def choose_chunk_steps(rules: Rules, workers: Workers) -> int:
    """Large enough to outweigh a task's overhead, and small enough to keep every thread busy."""
    grid = Grid.of(rules)
    sweep_seconds = _work_seconds(rules) / (_PASSES if grid.may_fall else 1)
    short = grid.scores * math.sqrt(_LONGEST_TASK_SECONDS / sweep_seconds / 2)
    # However dear its rows, or most lanes would be empty. With no penalty a batch is a diagonal of
    # the chunk, which is half as long on average.
    steps = max(min(_USUAL_CHUNK_STEPS, short), _ALIGNED_STEPS * (1 if grid.may_fall else 2))
    if grid.has_offers:
        steps = min(steps, math.sqrt(_TASK_OFFER_BYTES / _task_offer_bytes(grid, 1)))
    if workers.threads > FEW_THREADS:
        # With n chunks a side, a sweep adds about 12 / n² of its work to the critical path, and
        # n² tasks to the scheduler's. More chunks help only until the two meet.
        useful = (12 * sweep_seconds / _SCHEDULER_SECONDS_PER_TASK) ** 0.25
        steps = min(steps, grid.scores / min(2 * workers.threads / 3, useful))
    if steps > _ALIGNED_STEPS:
        steps = _ALIGNED_STEPS * round(steps / _ALIGNED_STEPS)
    return math.ceil(steps)


def needs(rules: Rules, layout: Layout, workers: Workers) -> Needs:
    in_store = buffers_in_store(layout, workers)
    buffers = in_store * _live_sweeps(layout, workers)
    starts = (2 + CHECKPOINT_ARRAYS + buffers) * 8 * limits.turn_starts(layout.grid)
    offers = (1 + buffers + in_store * _RESTING_SWEEPS) * offer_bytes(layout)
    seconds = _work_seconds(rules) / workers.threads
    memory, held = (_memory(layout, workers, stored) for stored in (in_store, False))
    return Needs(memory, starts + offers, seconds, held)


def buffers_in_store(layout: Layout, workers: Workers) -> bool:
    """Whether the sweeps' chunks must wait in the store, since they would not fit the memory."""
    held, stored = (_memory(layout, workers, in_store) for in_store in (False, True))
    return offer_bytes(layout) > _HELD_OFFER_BYTES or held > max(stored, workers.room)


def sweeps_in_flight(layout: Layout, threads: int) -> int:
    """One wavefront keeps about an eighth of its chunks a side busy, so more threads need more."""
    return min(max(2, math.ceil(8 * threads / layout.count)), 2 if threads <= FEW_THREADS else 12)


def frees_slices(layout: Layout, threads: int) -> bool:
    """On workers that copy them. It doubles a sweep's tasks, which only large slices are worth."""
    copies = 8 * limits.turn_starts(layout.grid) // layout.grid.farkles * (layout.count + 1) // 2
    return copies > threads * _KEPT_SLICE_BYTES


def sweep_work(layout: Layout, past_goal: int = 0) -> float:
    """About that of a whole sweep."""
    return sum(layout.work(pair, _USUAL_REACH, past_goal) for pair in layout.tasks())


def solve_work(layout: Layout, past_goal: int = 0) -> float:
    return _PASSES * sweep_work(layout, past_goal)


def offer_bytes(layout: Layout) -> int:
    """Of one sweep, in whole chunks."""
    return 8 * limits.offers(layout.grid) * (layout.count + 1) // layout.count


def _live_sweeps(layout: Layout, workers: Workers) -> int:
    """Each sweep in flight has its values, as has the last finished."""
    return sweeps_in_flight(layout, workers.threads) + 1


def _memory(layout: Layout, workers: Workers, in_store: bool) -> int:
    grid, sweeps = layout.grid, _live_sweeps(layout, workers)
    held = sweeps * 8 * limits.turn_starts(grid) * 3 // 2  # half as much again was seen
    slices = 2 * 8 * grid.seats * layout.chunk_steps * grid.farkles * grid.scores
    moved = 2 * 8 * grid.seats * layout.chunk_steps * grid.farkles**2 * layout.moved_steps
    task = 10_000_000 + 2 * (slices + moved) + _task_offer_bytes(grid, layout.chunk_steps)
    graphs = sweeps * math.comb(layout.count + 1, 2) * _DASK_BYTES_PER_TASK
    cached = workers.processes * min(held, CACHE_BYTES)
    kept = cached if in_store else held + sweeps * offer_bytes(layout)
    return kept + workers.threads * task + graphs


def _task_offer_bytes(grid: Grid, chunk_steps: int) -> int:
    """Each side of a pair reads a line of chunks, and makes another, with each seat's hands."""
    return grid.has_offers * 4 * 8 * chunk_steps**2 * grid.scores * grid.farkles * grid.hands


def _work_seconds(rules: Rules) -> float:
    grid = Grid.of(rules)
    coarse = Layout(grid, math.ceil(grid.scores / 16))
    rows = solve_work(coarse, _USUAL_REACH * flow.goes_past_goal(rules))
    return rows * (_OFFER_ROW_COST if grid.has_offers else 1) * row_cost(rules) * _SECONDS_PER_ROW
