"""How near the kernel comes to this CPU's limit, and where the rest of a solve's time goes."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numba
import numpy as np

from benchmarks.harness import Figure, empty_home
from benchmarks.serial import article_sweeps
from benchmarks.solves import time_solve
from benchmarks.yardstick import Yardstick
from farkle_kernels.simd import LANES, Floats, load, maximum, multiply_add, splat, store

AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home() as home:
        split = subprocess.check_output(
            [sys.executable, "-m", "benchmarks.split", str(time.time())]
        )
        for part, seconds in json.loads(split).items():
            yield Figure(f"the article's game: {part}", seconds, "s")
        yield from _share_of_peak(home / "cache")
    if numba.core.config.CPU_NAME is None and "avx512f" in _features():
        time_solve("--goal 500", env=AVX2)  # compiles
        seconds = time_solve("", runs=3, env=AVX2).seconds
        yield Figure("the article's game, compiled for AVX2", seconds, "s")
        yield Figure("the same, against the yardstick", yardstick.seconds / seconds, "x")


def _features() -> set[str]:
    import llvmlite.binding

    return {name for name, has in llvmlite.binding.get_host_cpu_features().items() if has}


def _share_of_peak(cache: Path) -> Iterator[Figure]:
    env = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    operations = int(
        subprocess.check_output([sys.executable, "-m", "benchmarks.counting"], env=env)
    )
    seconds, peak = sum(list(article_sweeps())[-1].seconds.values()), _peak()
    yield Figure("one sweep's maxima, comparisons and multiply-adds", operations / 1e9, "billion")
    yield Figure("that sweep on one core", seconds, "s")
    yield Figure("one core's peak for them, in registers", peak / 1e9, "billion/s")
    yield Figure("share of that peak", 100 * operations / seconds / peak, "%")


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
