"""Real solves on this machine's cores, and projections to more from the model in `projection`."""

import contextlib
import json
import logging
import time
from collections.abc import Iterator

from dask.task_spec import Task, TaskRef
from distributed import Client, LocalCluster, wait

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.projection import Overheads, graph, play
from benchmarks.serial import TimedSweep, layout_for, timed_sweeps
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
    yield from projected(30_000, {8: None, 32: 20, 128: None}, overheads)
    yield from projected(100_000, {32: None, 128: None}, overheads)


def measured(overheads: Overheads) -> Iterator[Figure]:
    """The sweeps' time on 1, 2, 4... cores, beside what the model makes of it."""
    solves = _Solves(MEASURED_GOAL)
    for workers in sorted({*(2**n for n in range(cores().bit_length())), cores()}):
        model = play(graph(*solves.on(workers), workers), workers, overheads)
        yield Figure(f"goal {MEASURED_GOAL:,} on {workers}: the model", model, "s")
        yield Figure("  threads", _sweeping_seconds(MEASURED_GOAL, "--workers", workers), "s")
        with _processes(workers) as client:
            options = "--scheduler", client.scheduler.address
            _sweeping_seconds(2000, *options)  # the workers load the kernels
            yield Figure("  processes", _sweeping_seconds(MEASURED_GOAL, *options), "s")


def projected(goal: int, targets: dict[int, int | None], overheads: Overheads) -> Iterator[Figure]:
    """Each speed-up is over the time of the same tasks, or of any others measured, on one core."""
    solves = _Solves(goal)
    graphs = {workers: graph(*solves.on(workers), workers) for workers in targets}
    alone = min(play(nodes, 1, overheads) for nodes in graphs.values())
    yield Figure(f"goal {goal:,} on 1 worker", alone, "s")
    for workers, nodes in graphs.items():
        seconds, steps = play(nodes, workers, overheads), solves.on(workers)[0].chunk_steps
        path = play(nodes, len(nodes), Overheads(overheads.task, overheads.hop, 0))
        yield Figure(
            f"on {workers}, {len(nodes):,} tasks, chunks of {steps}: PROJECTED", seconds, "s"
        )
        yield Figure("  critical path", path, "s")
        yield Figure("  PROJECTED speed-up", alone / seconds, "x", targets[workers])


class _Solves:
    """A game's timed tasks, for each chunk size that is asked for."""

    def __init__(self, goal: int) -> None:
        self._problem = Problem(load_rules(goal=goal))
        self._sweeps: dict[Layout, list[TimedSweep]] = {}

    def on(self, workers: int) -> tuple[Layout, list[TimedSweep]]:
        layout = layout_for(self._problem, workers)
        if layout not in self._sweeps:
            self._sweeps[layout] = list(timed_sweeps(self._problem, layout))
        return layout, self._sweeps[layout]


def _sweeping_seconds(goal: int, *options: object) -> float:
    with empty_home():
        told = time_farkle("solve", "--goal", goal, *options, module="benchmarks.listened").stderr
    return float(json.loads(told.splitlines()[-1])[0])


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
