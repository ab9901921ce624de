"""A real `farkle solve` that also tells of each sweep: its progress, and its local tasks' times."""

import functools
import json
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from benchmarks.harness import Timing, time_farkle
from benchmarks.serial import TimedSweep
from farkle_solver.cli.main import main
from farkle_solver.cluster.progress import Progress, listening
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.sweeps import tasks
from farkle_solver.store.chunks import Position


@dataclass(frozen=True)
class Listened:
    timing: Timing
    spent: list[float]  # seconds, at the end of each sweep
    left: list[float]  # as the progress told then
    sweeps: list[TimedSweep]


def listen_to_solve(*options: object) -> Listened:
    timing = time_farkle("solve", *options, "--format", "json", module="benchmarks.listened")
    told = [json.loads(line) for line in timing.stderr.splitlines() if line.startswith("[")]
    spent, left, rests, times = map(list, zip(*told, strict=True))
    sweeps = [
        TimedSweep({(i, j): seconds for i, j, seconds in pairs}, Summary(sweeps_to_rest=rest))
        for rest, pairs in zip(rests, times, strict=True)
    ]
    return Listened(timing, spent, left, sweeps)


def _solve() -> None:
    sweep_pair = tasks.sweep_pair
    times: dict[str, list[tuple[int, int, float]]] = defaultdict(list)
    # By residual, which tells the sweeps that counted from those that were dropped.
    ended: dict[float, tuple[float, list[tuple[int, int, float]]]] = defaultdict(lambda: (0, []))

    @functools.wraps(sweep_pair)
    def timed(problem: Any, sweep: tasks.Sweep, pair: Position, *inputs: Any) -> tasks.Swept:
        began = time.thread_time()
        swept = sweep_pair(problem, sweep, pair, *inputs)
        times[sweep.buffer.sweep].append((*pair, time.thread_time() - began))
        if pair == (0, 0):
            ended[swept.summary.residual] = swept.summary.sweeps_to_rest, times[sweep.buffer.sweep]
        return swept

    def tell(progress: Progress) -> None:
        if progress.milestone and progress.residual is not None:
            line = [progress.seconds, progress.seconds_left, *ended[progress.residual]]
            print(json.dumps(line), file=sys.stderr)

    tasks.sweep_pair = timed  # type: ignore[assignment]
    with listening(tell):
        main()


if __name__ == "__main__":
    _solve()
