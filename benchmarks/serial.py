"""A solve's real tasks, run one at a time outside Dask so that each can be timed alone."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game.grid import Grid
from farkle_solver.game.loading import load_rules
from farkle_solver.solver import convergence, tasks
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.estimate import choose_chunk_steps
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.shelf import Shelf
from farkle_solver.store.chunks import Position


@dataclass(frozen=True)
class TimedSweep:
    seconds: dict[Position, float]  # of each pair's task
    summary: Summary


def layout_for(problem: Problem, workers: int) -> Layout:
    return Layout(Grid.of(problem.rules), choose_chunk_steps(problem.rules, workers))


def article_sweeps() -> Iterator[TimedSweep]:
    problem = Problem(load_rules())
    return timed_sweeps(problem, layout_for(problem, 2))


def timed_sweeps(problem: Problem, layout: Layout) -> Iterator[TimedSweep]:
    """Those of a whole solve."""
    tasks.warm_up(problem)
    last = {pair: tasks.guessed_values(problem, layout, pair) for pair in layout.pairs()}
    residuals: list[float] = []
    is_whole = False
    while True:
        shelf = Shelf(str(len(residuals)), WorkerCheck())
        sweep = tasks.Sweep(layout, shelf, convergence.may_predict(residuals), is_whole)
        swept: dict[Position, tasks.Swept] = {}
        seconds = {}
        for pair in layout.pairs():
            old = [last[other] for other in layout.from_last_sweep(pair)]
            ahead = [swept[other] for other in layout.toward_goal(pair)]
            began = time.thread_time()
            swept[pair] = tasks.sweep_pair(problem, sweep, pair, old, ahead)
            seconds[pair] = time.thread_time() - began
        last, summary = {pair: each.values for pair, each in swept.items()}, swept[0, 0].summary
        residuals.append(summary.residual)
        yield TimedSweep(seconds, summary)
        if problem.is_solved(summary, residuals):
            return
        (is_whole,) = summary.next_sweeps(1)
