"""The time, memory and disk that the sweeps of a game take, and the chunks that suit them."""

import math
from functools import lru_cache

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
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.sweeps.buffers import CACHE_BYTES
from farkle_solver.solver.turns.packing import row_cost
from farkle_solver.store.sizes import size_text

CERTAIN_DISK, CHECKPOINT_ARRAYS = 0.5, 1

# Each rate, and the solves of `make bench` that it is fitted to.
_SECONDS_PER_ROW = 7.5e-9  # as `Layout.work` counts them: goals 30,000 and 50,000
_SECONDS_PER_OFFER_ROW = 2e-7  # where nothing is pruned: both games with piggybacking
_FIRST_SWEEPS, _SCORES_PER_SWEEP = 7.5, 85  # under a penalty: the sweeps of goals up to 100,000
_FIRST_PASSES, _SHARE_AT_WORK = 6, 1 / 8  # of the average turn, and in each sweep: the same
_PASSES_WITH_NO_FALL = 4  # in secant steps and a second sweep: dice sets, and most variants
_SWEEPS_WITH_MOVES = 35  # where a variant's farkles move scores, none rests: `costly-full-hand`

_USUAL_REACH = 400  # the rows past which a turn hardly ever goes
_DASK_BYTES_PER_TASK = 17_000

_USUAL_CHUNK_STEPS, _ALIGNED_STEPS = 64, 16  # whole vectors of turns let the tables slide
# One pass of a task. With no penalty there is one wavefront, whose gaps no other fills.
_LONGEST_PASS_SECONDS, _LONGEST_ONLY_PASS_SECONDS = 1.25, 0.125
_KEPT_SLICE_BYTES = 8_000_000  # for each thread, of one sweep
_TASK_OFFER_BYTES = 160_000_000
_HELD_OFFER_BYTES = 30_000_000  # of one sweep. More wait in the store, whatever the memory
_RESTING_SWEEPS = 2  # whose offers stay in the buffer, for the pairs that rest


def choose_chunk_steps(rules: Rules, workers: Workers) -> int:
    """Large enough to outweigh a task's overhead, and small enough to keep every thread busy."""
    grid = Grid.of(rules)
    longest = _LONGEST_PASS_SECONDS if grid.may_fall else _LONGEST_ONLY_PASS_SECONDS
    short = grid.scores * math.sqrt(longest / _pass_seconds(rules) / 2)
    # However dear its rows, or most lanes would be empty. With no penalty a batch is a diagonal of
    # the chunk, which is half as long on average.
    steps = max(min(_USUAL_CHUNK_STEPS, short), _ALIGNED_STEPS * (1 if grid.may_fall else 2))
    if grid.has_offers:
        steps = min(steps, math.sqrt(_TASK_OFFER_BYTES / _task_offer_bytes(grid, 1)))
    if steps > _ALIGNED_STEPS:
        steps = _ALIGNED_STEPS * round(steps / _ALIGNED_STEPS)
    usual = math.ceil(steps)
    if workers.threads <= FEW_THREADS:
        return usual
    sizes = range(usual, 0, -_ALIGNED_STEPS)
    return quickest(sizes, lambda n: _effort(rules, Layout(grid, n), workers), workers.threads)


def needs(rules: Rules, layout: Layout, workers: Workers) -> Needs:
    in_store = buffers_in_store(layout, workers)
    memory, held = (_memory(layout, workers, stored) for stored in (in_store, False))
    starts, sweeps = 8 * limits.turn_starts(layout.grid), in_store * _live_sweeps(layout, workers)
    scratch = {"a checkpoint": CHECKPOINT_ARRAYS * starts}
    if in_store:
        size = sweeps * starts + (sweeps + _RESTING_SWEEPS) * offer_bytes(layout)
        scratch[f"sweeps that would otherwise take {size_text(held)} of memory"] = size
    return Needs(_effort(rules, layout, workers), memory, held, scratch, sweeps)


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


def sweep_work(layout: Layout) -> float:
    """About that of a whole sweep."""
    return sum(layout.work(pair, _USUAL_REACH, 0) for pair in layout.tasks())


def solve_work(layout: Layout) -> float:
    return _sweeps_and_passes(layout.grid)[1] * sweep_work(layout)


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


def _effort(rules: Rules, layout: Layout, workers: Workers) -> Effort:
    """The critical path is the first sweep's wavefront and the last one's, and a strip between.

    That strip lies beside the goal, and needs every sweep. In each a pair waits there for its
    neighbour, whose penalties it reads, and the turns of those far behind run all the way.
    """
    grid, count, (sweeps, passes) = layout.grid, layout.count, _sweeps_and_passes(layout.grid)
    wavefront, strip = max(2 * count - 2, 1), 2 * sweeps * grid.may_fall
    in_strip = strip * _pass_seconds(rules, max(grid.scores, _USUAL_REACH)) / _pass_seconds(rules)
    in_path = (2 if grid.may_fall else passes) * wavefront + in_strip
    frees = not workers.is_local and frees_slices(layout, workers.threads)
    tasks = (sweeps * (1 + frees) + passes) * math.comb(count + 1, 2)  # with the checkpoints'
    # A stored chunk is read by itself, after a penalty, and by all behind it in its line.
    in_store = buffers_in_store(layout, workers)
    starts = 2 + passes * (1 + in_store * (3 + count / 2))
    offers = 1 + 2 * in_store * min(passes, sweeps)
    return Effort(
        computing=passes * _pass_seconds(rules),
        tasks=tasks,
        path_share=2 * in_path / (passes * layout.chunks),
        hops=2 * wavefront + strip * (1 + frees),
        requests=layout.chunks * (starts + grid.has_offers * offers * (count + 1) / 2),
        traffic=starts * 8 * limits.turn_starts(grid) + offers * offer_bytes(layout),
    )


def _sweeps_and_passes(grid: Grid) -> tuple[float, float]:
    """Of a whole solve. The passes are those of the average turn, which rests in most sweeps."""
    if not grid.may_fall:
        return 2, _PASSES_WITH_NO_FALL
    if not grid.penalty_steps:
        return _SWEEPS_WITH_MOVES, _SWEEPS_WITH_MOVES
    sweeps = _FIRST_SWEEPS + grid.scores / _SCORES_PER_SWEEP
    return sweeps, _FIRST_PASSES + _SHARE_AT_WORK * sweeps


@lru_cache(maxsize=16)
def _pass_seconds(rules: Rules, reach: int = _USUAL_REACH) -> float:
    """Of one pass over every turn."""
    grid, goes_on = Grid.of(rules), bool(flow.goes_past_goal(rules))
    if grid.has_offers:  # a turn goes to the goal, or to the largest offer if that is farther
        rows = limits.turn_starts(grid) * (2 * grid.scores / 3 + goes_on * OFFER_ROWS_PAST_GOAL)
        return rows * row_cost(rules) * _SECONDS_PER_OFFER_ROW
    coarse = Layout(grid, math.ceil(grid.scores / 16))
    rows = sum(coarse.work(pair, reach, goes_on * _USUAL_REACH) for pair in coarse.tasks())
    return rows * row_cost(rules) * _SECONDS_PER_ROW
