"""A model of Dask, through which a solve's real graph is played with its measured tasks.

A free worker takes the ready task of the earliest sweep. Each task costs its measured time and an
overhead, each dependency a hop, and the one scheduler handles the tasks one after another.
Start-up, checkpoints, data transfer and sweeps that were submitted on a wrong guess are left out.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmarks.serial import TimedSweep
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.sweeps.buffers import Buffer
from farkle_solver.solver.sweeps.costs import frees_slices, sweeps_in_flight
from farkle_solver.solver.sweeps.graph import sweep_graph
from farkle_solver.solver.sweeps.tasks import Sweep
from farkle_solver.store.chunks import Position


@dataclass(frozen=True)
class Overheads:
    task: float  # a worker's time around each task
    hop: float  # from a task's end to the start of one that waited for it
    scheduler: float  # the scheduler's own CPU time for each task


@dataclass(frozen=True)
class Node:
    seconds: float
    needs: list[Any]


def graph(layout: Layout, sweeps: list[TimedSweep], workers: int) -> dict[Any, Node]:
    """All the tasks of a solve on so many worker processes."""
    nodes: dict[Any, Node] = {}
    last: dict[Position, Any] = dict.fromkeys(layout.tasks(), "start")
    summaries: list[Any] = ["start"]
    gates = _gates([sweep.summary for sweep in sweeps], sweeps_in_flight(layout, workers))
    for number, (timed, gate) in enumerate(zip(sweeps, gates, strict=True)):
        sweep = Sweep(layout, Buffer(str(number), WorkerCheck()), True, False)
        tasks, summary, last = sweep_graph("start", sweep, last, frees_slices(layout, workers))
        for key, task in tasks.items():
            seconds = timed.seconds[key[1:]] if key[0] == f"sweep-{number}" else 0.0
            nodes[key] = Node(seconds, list({*task.dependencies, summaries[gate]} - {"start"}))
        summaries.append(summary)
    return nodes


def _gates(summaries: list[Summary], in_flight: int) -> Iterator[int]:
    """For each sweep, how many have ended when it is submitted for the last time."""
    flight: list[tuple[bool, int]] = []
    for ended, last in enumerate([Summary(sweeps_to_rest=math.inf), *summaries[:-1]]):
        for index, is_whole in enumerate(last.next_sweeps(in_flight)):
            if index == len(flight) or flight[index][0] != is_whole:
                flight[index:] = [(is_whole, ended)]
        yield flight.pop(0)[1]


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
