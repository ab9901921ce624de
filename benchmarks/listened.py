"""A real `farkle solve` on this machine that also tells of its progress, and of each task."""

import functools
import os
import pickle
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.harness import Timing, time_farkle
from farkle_solver.cli.main import main
from farkle_solver.cluster.progress import Progress, listening
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.solution.stores import store_info
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.equilibrium.run import Done
from farkle_solver.solver.sweeps.tasks import Swept
from farkle_solver.store.chunks import Position

Passed = dict[Position, tuple[float, Summary]]  # each task's CPU seconds and result, in one sweep

_TOLD = "FARKLE_BENCH_TOLD"  # the variable that names the file in which the solve tells


@dataclass(frozen=True)
class Listened:
    timing: Timing
    told: list[Progress]  # at the end of each sweep
    sweeps: list[Passed]  # but for those that were submitted on a wrong guess, and dropped


def listen_to_solve(*options: object) -> Listened:
    with tempfile.NamedTemporaryFile() as file:
        options, env = (*options, "--format", "json"), {_TOLD: file.name}
        timing = time_farkle("solve", *options, env=env, module="benchmarks.listened")
        told, submitted = pickle.load(file)
    by_residual = {max(s.residual for _, s in passed.values()): passed for passed in submitted}
    residuals = store_info(timing.json["store"]).residuals
    return Listened(timing, told, [by_residual[residual] for residual in residuals])


def _solve() -> None:
    admit, told, sweeps = WorkerCheck.admit, list[Progress](), defaultdict[object, Passed](dict)

    @functools.wraps(admit)
    def timed(check: WorkerCheck, task: Callable[..., Any], *arguments: Any) -> Any:
        began = time.thread_time()
        result = admit(check, task, *arguments)
        seconds = time.thread_time() - began
        match result, arguments:
            case Swept(), (_, sweep, position, *_):
                sweeps[sweep.buffer.sweep][position] = seconds, result.summary
            case Done(), (position, sweep, *_):
                sweeps[sweep.number][position] = seconds, result.summary
        return result

    def tell(progress: Progress) -> None:
        if progress.milestone and progress.residual is not None:
            told.append(progress)

    WorkerCheck.admit = timed
    try:
        with listening(tell):
            main()
    finally:
        Path(os.environ[_TOLD]).write_bytes(pickle.dumps((told, list(sweeps.values()))))


if __name__ == "__main__":
    _solve()
