"""How near the kernel comes to this CPU's limit, and where the rest of a solve's time goes."""

import json
import random
import subprocess
import sys
import time
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numba
import numpy as np

import farkle_solver as fs
from benchmarks import serial
from benchmarks.harness import Figure, empty_home
from benchmarks.solves import time_solve
from benchmarks.yardstick import Yardstick
from farkle_kernels import turn
from farkle_kernels.chunk import Chunk
from farkle_kernels.order import Order
from farkle_kernels.score_sets import COLUMNS, ROW
from farkle_kernels.signed import worths
from farkle_kernels.simd import LANES, Floats, load, maximum, multiply_add, splat, store
from farkle_solver.solution.solution import starts_of
from farkle_solver.solver.layout import sides
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.packing import packed_sets
from farkle_solver.solver.problem import Part, Problem
from farkle_solver.store.location import Location

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
_SAMPLED_BATCHES = 200


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home():
        split = subprocess.check_output(
            [sys.executable, "-m", "benchmarks.split", str(time.time())]
        )
        for part, seconds in json.loads(split).items():
            yield Figure(f"the article's game: {part}", seconds, "s")
        yield from _share_of_peak(fs.solve("facebook"))
    if numba.core.config.CPU_NAME is None and "avx2" in _features():
        time_solve("--goal 500", env=AVX2)  # compiles
        seconds = time_solve("", runs=3, env=AVX2).seconds
        yield Figure("the article's game, compiled for AVX2", seconds, "s")
        yield Figure("the same, against the yardstick", yardstick.seconds / seconds, "x")


def _features() -> set[str]:
    import llvmlite.binding

    return {name for name, has in llvmlite.binding.get_host_cpu_features().items() if has}


@dataclass(frozen=True)
class _Recording(Problem):
    """Keeps what each task gave the kernel."""

    calls: list[tuple[Chunk, Order]] = field(default_factory=list)

    def sweep(self, parts: list[Part], chunk: Chunk, order: Order) -> float:
        self.calls.append((chunk, order))
        return super().sweep(parts, chunk, order)


def _share_of_peak(solution: Any) -> Iterator[Figure]:
    layout, starts = Metadata.read(Location.of(solution.store)).layout, starts_of(solution)
    old = {
        pair: {position: starts(*map(layout.span, position)) for position in sides(pair)}
        for pair in layout.pairs()
    }
    problem = _Recording(solution.rules)
    seconds = min(sum(serial.time_tasks(problem, layout, old).values()) for _ in range(3))
    calls = problem.calls[-len(layout.pairs()) :]
    batches = [(*call, batch) for call in calls for batch in range(len(call[1].batches) - 1)]
    sample = random.Random(0).sample(batches, _SAMPLED_BATCHES)
    operations = LANES * len(batches) * np.mean([_count(problem, *batch) for batch in sample])
    peak = _peak()
    yield Figure("one sweep's maxima, comparisons and multiply-adds", operations / 1e9, "billion")
    yield Figure("one sweep on one core", seconds, "s")
    yield Figure("one core's peak for them, in registers", peak / 1e9, "billion/s")
    yield Figure("share of that peak", 100 * operations / seconds / peak, "%")


def _count(problem: Problem, chunk: Chunk, order: Order, batch: int) -> int:
    """Interpret the kernel's own source on one batch, with vector operations that count."""
    count = 0

    def counted(operation: Any) -> Any:
        def run(*operands: Any) -> Any:
            nonlocal count
            count += 1
            return operation(*operands)

        return run

    names = vars(turn) | {
        "load": lambda array, index: array[index : index + LANES].copy(),
        "store": lambda array, index, lanes: array.put(range(index, index + LANES), lanes),
        "splat": float,
        "maximum": counted(np.maximum),
        "multiply_add": counted(lambda a, b, c: a * b + c),
        "any_above": counted(lambda a, b: bool(np.any(a > b))),
    }
    for name, function in vars(turn).items():
        if hasattr(function, "py_func"):
            names[name] = types.FunctionType(function.py_func.__code__, names)
    sets, (table, top, farkle) = packed_sets(problem.rules), _inputs(chunk, order, batch)
    rolled = np.empty(COLUMNS, np.int64)
    names["turn_pass"](sets, table, top, farkle, rolled, len(sets.reachable), True)
    return count


def _inputs(chunk: Chunk, order: Order, batch: int) -> tuple[Floats, int, Floats]:
    first, end = order.batches[batch : batch + 2]
    part, b, d, f, e = order.turns[np.minimum(np.arange(first, first + LANES), end - 1)].T
    frame, top = np.signbit(chunk.new[part, b, d, f, e]) * 1.0, int(chunk.top[part, b].max())
    rows, streak = np.arange(top + 1)[:, None], chunk.new.shape[3]
    bank = worths(chunk.slices[part, d, e, b + rows], frame)
    table = np.zeros((top + 1, ROW))
    table[:, :LANES] = np.where(rows < chunk.least[part, b], -np.inf, bank)
    mirror = chunk.new[len(chunk.new) - 1 - part, d, b, e, (f + 1) % streak]
    farkled = np.where(f + 1 < streak, mirror, chunk.penalised[part, b, d, e])
    return table.ravel(), top, worths(farkled, frame)


def _peak(rounds: int = 20_000_000) -> float:
    """Operations a second on one core, in the kernel's mix, with nothing to wait for."""
    numbers = np.linspace(0.1, 0.9, 4 * LANES)
    _spin(numbers, 1)
    best = np.inf
    for _ in range(5):
        began = time.thread_time()
        _spin(numbers, rounds)
        best = min(best, time.thread_time() - began)
    return 4 * LANES * rounds / best


@numba.njit  # type: ignore[untyped-decorator]
def _spin(numbers: Floats, rounds: int) -> None:
    a, b = load(numbers, 0), load(numbers, LANES)
    c, d = load(numbers, 2 * LANES), load(numbers, 3 * LANES)
    half = splat(0.5)
    for _ in range(rounds):
        c, d = maximum(c, a), maximum(d, b)
        a, b = multiply_add(a, half, half), multiply_add(b, half, half)
    store(numbers, 0, maximum(maximum(a, b), maximum(c, d)))
