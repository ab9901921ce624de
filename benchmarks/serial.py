"""One sweep's real tasks, run one at a time outside Dask so that each can be timed alone."""

import time

from farkle_solver.solver import tasks
from farkle_solver.solver.layout import Layout, sides
from farkle_solver.solver.problem import Problem
from farkle_solver.store.chunks import Position

Plane = dict[Position, tasks.Values]


def first_guess(problem: Problem, layout: Layout) -> Plane:
    return {
        pair: {position: tasks.first_guess(problem, layout, position) for position in sides(pair)}
        for pair in layout.pairs()
    }


def time_tasks(problem: Problem, layout: Layout, old: Plane) -> dict[Position, float]:
    tasks.warm_up(problem)
    swept: dict[Position, tasks.Swept] = {}
    seconds = {}
    for pair in layout.pairs():
        last = [old[other] for other in layout.from_last_sweep(pair)]
        ahead = [swept[other] for other in layout.toward_goal(pair)]
        began = time.thread_time()
        swept[pair] = tasks.sweep_pair(problem, layout, pair, True, last, ahead)
        seconds[pair] = time.thread_time() - began
    return seconds
