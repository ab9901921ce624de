"""Real solves on this machine's cores, and projections to more from the model in `projection`."""

import contextlib
import logging
import time
from collections.abc import Iterator

from dask.task_spec import Task, TaskRef
from distributed import Client, LocalCluster, wait

from benchmarks.harness import Figure, empty_home
from benchmarks.listened import Listened, listen_to_solve
from benchmarks.projection import Overheads, graph, play
from benchmarks.serial import TimedSweep, layout_for
from benchmarks.yardstick import Yardstick
from farkle_solver.cli.main import collect_garbage_rarely
from farkle_solver.cluster.machine import cores
from farkle_solver.game.loading import load_rules
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem

MEASURED_GOAL = 15_000


def run(_: Yardstick) -> Iterator[Figure]:
    overheads = measure_overheads()
    for name, seconds in vars(overheads).items():
        yield Figure(f"Dask's overhead between processes: {name}", 1000 * seconds, "ms")
    yield from measured(overheads)
    sweeps = _solve(30_000, "--chunk-steps", _layout(30_000, 32).chunk_steps).sweeps
    yield from projected(30_000, sweeps, {8: None, 32: 20, 128: None}, overheads)


def measured(overheads: Overheads) -> Iterator[Figure]:
    """The sweeps' time on 1, 2, 4... cores, beside what the model makes of the threads' tasks."""
    for workers in sorted({*(2**n for n in range(cores().bit_length())), cores()}):
        threads = _solve(MEASURED_GOAL, "--workers", workers)
        nodes = graph(_layout(MEASURED_GOAL, workers), threads.sweeps, workers)
        name = f"goal {MEASURED_GOAL:,} on {workers}: the model"
        yield Figure(name, play(nodes, workers, overheads), "s")
        yield Figure("  threads", threads.spent[-1], "s")
        with _processes(workers) as client:
            options = "--scheduler", client.scheduler.address
            _solve(2000, *options, "--chunk-steps", 8)  # every worker loads the kernels
            yield Figure("  processes", _solve(MEASURED_GOAL, *options).spent[-1], "s")


def projected(
    goal: int, sweeps: list[TimedSweep], targets: dict[int, int | None], overheads: Overheads
) -> Iterator[Figure]:
    """From tasks of the size that 32 workers get. A speed-up is over their own sum."""
    layout = _layout(goal, 32)
    work = sum(sum(sweep.seconds.values()) for sweep in sweeps)
    yield Figure(f"goal {goal:,} in chunks of {layout.chunk_steps}: the tasks' work", work, "s")
    for workers, target in targets.items():
        nodes = graph(layout, sweeps, workers)
        seconds = play(nodes, workers, overheads)
        path = play(nodes, len(nodes), Overheads(overheads.task, overheads.hop, 0))
        yield Figure(f"{workers} workers, {len(nodes):,} tasks: PROJECTED", seconds, "s")
        yield Figure("  critical path", path, "s")
        yield Figure("  PROJECTED speed-up", work / seconds, "x", target)


def _layout(goal: int, workers: int) -> Layout:
    return layout_for(Problem(load_rules(goal=goal)), workers)


def _solve(goal: int, *options: object) -> Listened:
    with empty_home():
        return listen_to_solve("--goal", goal, *options)


@contextlib.contextmanager
def _processes(count: int) -> Iterator[Client]:
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(
            n_workers=count,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_kwargs=loopback,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def measure_overheads(count: int = 2000) -> Overheads:
    """Time empty tasks, side by side and in a chain, with the worker in a process of its own."""
    collect_garbage_rarely()  # as does the `farkle` process, which holds a cluster file's scheduler
    apart = {("apart", i): Task(("apart", i), abs, i) for i in range(count)}
    chain = {("chain", 0): Task(("chain", 0), abs, 0)}
    chain |= {
        ("chain", i): Task(("chain", i), abs, TaskRef(("chain", i - 1))) for i in range(1, count)
    }
    with _processes(1) as client:
        client.submit(abs, 0).result()
        cpu = [client.run(time.process_time), time.process_time()]
        wait(list(client.get(apart, list(apart), sync=False)))
        task = sum(client.run(time.process_time).values()) - sum(cpu[0].values())
        scheduler = time.process_time() - cpu[1]
        began = time.perf_counter()
        client.get(chain, ("chain", count - 1))
        hop = time.perf_counter() - began
    return Overheads(task / count, hop / count, scheduler / count)
