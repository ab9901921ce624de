"""The solver's own run loop and graphs on a real scheduler, with workers whose tasks only wait.

Each worker is a process on loopback. A task waits for as long as it took in a recorded solve, and
gives that task's summary, so the run makes the same decisions. No chunks travel between the workers
or to a store. All else is real: building graphs, scheduling, sweeps on a wrong guess, checkpoints.

A few cores cannot hold Dask's own work for many workers, so time is *stretched*. Each wait is so
many times as long, and each process, the scheduler's too, idles until its own work has taken so
many times as long as well. The time of the run is then divided by that. A stretch under 1 hurries
long tasks, but cannot hurry Dask, whose costs then count for more than they would.
"""

import asyncio
import contextlib
import gc
import multiprocessing
import selectors
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import dask
import psutil
from distributed import Client, Future, SpecCluster
from distributed.batched import BatchedSend

from benchmarks.listened import Passed
from farkle_solver.cluster import settings
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.nodes import SchedulerWithoutWeb, WorkerWithoutWeb
from farkle_solver.solver.convergence import Summary, Trend
from farkle_solver.solver.equilibrium.run import Done, Run
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.method import needs_equilibrium
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps import run, tasks
from farkle_solver.solver.sweeps.checkpoints import Checkpoints
from farkle_solver.store.chunks import Position

_JOINING_SECONDS = 120
# Dask's watch on itself. Its timers are not stretched, so they would count many times over.
_UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
}

_waits: list[Passed] = []  # in a worker: the recording, stretched


@dataclass(frozen=True)
class Emulated:
    seconds: float  # from the first task to the last
    load: float  # the share of this machine's cores that was busy meanwhile, with anything


def emulate(
    problem: Problem, layout: Layout, sweeps: list[Passed], workers: int, stretch: float
) -> Emulated:
    waits = [{task: (stretch * t, s) for task, (t, s) in passed.items()} for passed in sweeps]
    with _cluster(workers, waits, stretch) as client:
        executor = Executor(client, ClusterChoice(client))
        began, _ = time.monotonic(), psutil.cpu_percent()
        residuals = (_settle if needs_equilibrium(problem.rules) else _sweep)(
            executor, problem, layout, stretch
        )
        emulated = Emulated((time.monotonic() - began) / stretch, psutil.cpu_percent() / 100)
    if residuals != [max(s.residual for _, s in passed.values()) for passed in sweeps]:
        raise RuntimeError("The run took other sweeps than the recorded ones: record it again.")
    return emulated


def _wait(sweep: int, task: Position) -> Summary:
    """A sweep that was submitted on a guess may be past the last."""
    seconds, summary = _waits[min(sweep, len(_waits)) - 1][task]
    time.sleep(seconds)
    return summary


def _sweep(executor: Executor, problem: Problem, layout: Layout, stretch: float) -> list[float]:
    sweeps = run.Sweeps(executor, problem, layout, _NoChunks(layout), on_save=lambda _: None)
    with (
        patch.object(tasks, "sweep_pair", _sweep_pair),
        patch.object(run, "CHECKPOINT_SECONDS", run.CHECKPOINT_SECONDS * stretch),
    ):
        sweeps.run()
    return sweeps.residuals


class _NoChunks(Checkpoints):
    def load(self, *_: Any) -> tasks.Values:
        return _values(0)


def _values(sweep: int) -> tasks.Values:
    """They tell the next sweep its number."""
    return tasks.Values({}, Trend(1.0), source=str(sweep))


def _sweep_pair(
    problem: Problem, sweep: tasks.Sweep, pair: Position, last_sweep: Sequence[Any], ahead: Any
) -> tasks.Swept:
    number = int(tasks.values_of(last_sweep[0]).source) + 1
    return tasks.Swept(pair, _values(number), {}, {}, _wait(number, pair), {})


def _settle(executor: Executor, problem: Problem, layout: Layout, _: float) -> list[float]:
    settling = Run(executor, problem, layout, _NoStore(executor, problem))
    settling.finish()
    return settling.residuals


@dataclass(frozen=True)
class _NoStore:
    executor: Executor
    problem: Problem  # which travels with each task, as it does to a store's

    def submit(self, task: Position, sweep: Any, priority: int) -> Future[Done]:
        return self.executor.submit(_settle_task, self.problem, task, sweep, priority=priority)


def _settle_task(problem: Problem, task: Position, sweep: Any) -> Done:
    return Done(_wait(sweep.number, task))


@contextlib.contextmanager
def _cluster(workers: int, waits: list[Passed], stretch: float) -> Iterator[Client]:
    """The scheduler is in this process, as a cluster file's is."""
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload([__name__])  # so that only one of them loads the libraries
    scheduler = {"cls": SchedulerWithoutWeb, "options": {"host": "127.0.0.1", "port": 0}}
    with (
        settings.quiet_logs,
        _stretched(stretch),
        SpecCluster(scheduler=scheduler) as cluster,
        Client(cluster, set_as_default=False) as client,
        contextlib.ExitStack() as processes,
    ):
        for _ in range(workers):
            process = forks.Process(target=_work, args=(cluster.scheduler_address, waits, stretch))
            process.start()
            processes.callback(process.join)
            processes.callback(process.kill)
        client.wait_for_workers(workers, _JOINING_SECONDS)
        yield client


def _work(scheduler: str, waits: list[Passed], stretch: float) -> None:
    async def serve() -> None:
        options = {"host": "127.0.0.1", "nthreads": 1, "memory_limit": 0}
        async with WorkerWithoutWeb(scheduler, **options) as worker:
            await worker.finished()

    _waits[:] = waits
    gc.freeze()  # or a collection would copy every page that the workers share
    with settings.quiet_logs, _stretched(stretch):
        asyncio.run(serve())


@contextlib.contextmanager
def _stretched(stretch: float) -> Iterator[None]:
    """Before each look for events, the process idles. Time that it lost to others counts as that.

    Dask also holds messages back for some milliseconds, to send them together.
    """
    select, start = selectors.DefaultSelector.select, BatchedSend.start
    woke, used, times = time.monotonic(), time.process_time(), max(stretch, 1)

    def slow_select(selector: selectors.BaseSelector, timeout: float | None = None) -> Any:
        nonlocal woke, used
        before, used = used, time.process_time()
        if (idle := woke + times * (used - before) - time.monotonic()) > 0:
            time.sleep(idle)
            timeout = None if timeout is None else timeout - idle
        used = time.process_time()  # to wake from that is no work of Dask's
        events = select(selector, timeout)
        woke = time.monotonic()
        return events

    def slow_start(stream: BatchedSend, comm: Any) -> None:
        stream.interval *= times
        start(stream, comm)

    with (
        dask.config.set(_UNWATCHED),
        patch.object(selectors.DefaultSelector, "select", slow_select),
        patch.object(BatchedSend, "start", slow_start),
    ):
        yield
