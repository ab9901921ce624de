"""A solve's real tasks, run one at a time outside Dask so that each can be timed alone."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from farkle_solver.game.grid import Grid
from farkle_solver.game.loading import load_rules
from farkle_solver.solution.solving import plan
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.in_memory import LAST_PAIR, serial_tasks
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps import tasks
from farkle_solver.store.chunks import Position


@dataclass(frozen=True)
class TimedSweep:
    seconds: dict[Position, float]  # of each pair's task
    summary: Summary


def layout_for(problem: Problem, workers: int) -> Layout:
    return Layout(Grid.of(problem.rules), plan(problem.rules, workers=workers).chunk_steps)


def article_sweeps() -> Iterator[TimedSweep]:
    problem = Problem(load_rules())
    return timed_sweeps(problem, layout_for(problem, 2))


def timed_sweeps(problem: Problem, layout: Layout) -> Iterator[TimedSweep]:
    """Those of a whole solve."""
    tasks.warm_up(problem)
    seconds, began = {}, time.thread_time()
    for swept in serial_tasks(problem, layout):
        seconds[swept.pair] = time.thread_time() - began
        if swept.pair == LAST_PAIR:
            yield TimedSweep(seconds, swept.summary)
            seconds = {}
        began = time.thread_time()
