"""Projections to many workers at goal 30,000, from measured tasks and the real graph.

The graph is played through a model of Dask: a free worker takes the ready task of the earliest
sweep, each task costs its measured time and an overhead, each dependency a hop, and the one
scheduler handles the tasks one after another. Start-up and data transfer are left out.
"""

import heapq
import logging
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from dask.task_spec import Task, TaskRef
from distributed import Client, LocalCluster, wait

from benchmarks import serial
from benchmarks.harness import Figure
from benchmarks.yardstick import Yardstick
from farkle_solver.cli.main import collect_garbage_rarely
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game.grid import Grid
from farkle_solver.game.loading import load_rules
from farkle_solver.solver.estimate import choose_chunk_steps, sweeps_in_flight
from farkle_solver.solver.graph import sweep_graph
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.store.chunks import Position

SWEEPS = 15  # what `farkle solve --goal 30000` takes
TRIES = 3


@dataclass(frozen=True)
class Overheads:
    task: float  # a worker's time around each task
    hop: float  # from a task's end to the start of one that waited for it
    scheduler: float  # the scheduler's own CPU time for each task


@dataclass(frozen=True)
class Node:
    sweep: int
    seconds: float
    needs: list[Any]


def run(_: Yardstick) -> Iterator[Figure]:
    problem, overheads = Problem(load_rules(goal=30_000)), measure_overheads()
    for name, seconds in vars(overheads).items():
        yield Figure(f"Dask's overhead between processes: {name}", 1000 * seconds, "ms")
    layouts = {
        workers: Layout(Grid.of(problem.rules), choose_chunk_steps(problem.rules, workers))
        for workers in (1, 8, 32, 128)
    }
    least, alone = _least_times(problem, set(layouts.values())), None
    for workers, layout in layouts.items():
        times = least[layout]
        nodes = graph(layout, times, workers)
        seconds = play(nodes, workers, overheads)
        alone = alone or seconds
        name = f"{workers} workers, chunks of {layout.chunk_steps}"
        yield Figure(f"{name}: work in {len(nodes):,} tasks", SWEEPS * sum(times.values()), "s")
        path = play(nodes, len(nodes), Overheads(overheads.task, overheads.hop, 0))
        yield Figure(f"{name}: critical path", path, "s")
        yield Figure(f"{name}: PROJECTED speed-up", alone / seconds, "x", {32: 20}.get(workers))


def _least_times(problem: Problem, layouts: set[Layout]) -> dict[Layout, dict[Position, float]]:
    """Each task's best time. The layouts take turns, so that a busy minute favours none."""
    least: dict[Layout, dict[Position, float]] = {layout: {} for layout in layouts}
    for layout in [*layouts] * TRIES:
        times = serial.time_tasks(problem, layout, serial.first_guess(problem, layout))
        least[layout] = {pair: min(t, least[layout].get(pair, t)) for pair, t in times.items()}
    return least


def graph(layout: Layout, times: dict[Position, float], workers: int) -> dict[Any, Node]:
    """All the sweeps. One is submitted when the residual of an earlier one has come back."""
    nodes: dict[Any, Node] = {}
    last: dict[Position, Any] = dict.fromkeys(layout.pairs(), "start")
    in_flight = sweeps_in_flight(layout, workers)
    for sweep in range(SWEEPS):
        gate = [f"residual-{sweep - in_flight}"] * (sweep >= in_flight)
        tasks, last = sweep_graph(WorkerCheck(), str(sweep), "start", layout, last, True, workers)
        for key, task in tasks.items():
            seconds = times[key[1:]] if key[0] == f"sweep-{sweep}" else 0.0
            nodes[key] = Node(sweep, seconds, [*(task.dependencies - {"start"}), *gate])
    return nodes


def play(nodes: dict[Any, Node], workers: int, overheads: Overheads) -> float:
    """When the last task ends."""
    keys, waiting = list(nodes), {key: len(node.needs) for key, node in nodes.items()}
    followers = defaultdict(list)
    for index, node in enumerate(nodes.values()):
        for key in node.needs:
            followers[key].append(index)
    events = [(0.0, False, index) for index, key in enumerate(keys) if not waiting[key]]
    ready: list[int] = []
    now = scheduler_free = 0.0
    while events:
        now, has_ended, index = heapq.heappop(events)
        if has_ended:
            workers += 1
            scheduler_free = max(scheduler_free, now) + overheads.scheduler
            for follower in followers[keys[index]]:
                waiting[keys[follower]] -= 1
                if not waiting[keys[follower]]:
                    heapq.heappush(events, (scheduler_free + overheads.hop, False, follower))
        else:
            heapq.heappush(ready, index)
        while ready and workers:
            workers, index = workers - 1, heapq.heappop(ready)
            heapq.heappush(events, (now + overheads.task + nodes[keys[index]].seconds, True, index))
    return now


def measure_overheads(count: int = 2000) -> Overheads:
    """Time empty tasks, side by side and in a chain, with the worker in a process of its own."""
    collect_garbage_rarely()  # as does the `farkle` process, which holds a cluster file's scheduler
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    apart = {("apart", i): Task(("apart", i), abs, i) for i in range(count)}
    chain = {("chain", 0): Task(("chain", 0), abs, 0)}
    chain |= {
        ("chain", i): Task(("chain", i), abs, TaskRef(("chain", i - 1))) for i in range(1, count)
    }
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_kwargs=loopback,
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster) as client,
    ):
        client.submit(abs, 0).result()
        cpu = [client.run(time.process_time), time.process_time()]
        wait(list(client.get(apart, list(apart), sync=False)))
        task = sum(client.run(time.process_time).values()) - sum(cpu[0].values())
        scheduler = time.process_time() - cpu[1]
        began = time.perf_counter()
        client.get(chain, ("chain", count - 1))
        hop = time.perf_counter() - began
    return Overheads(task / count, hop / count, scheduler / count)
