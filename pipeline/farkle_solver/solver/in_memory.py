"""Solving a problem that needs no store, such as a match or the bounds, on the same pipeline."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any

from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game.grid import Grid
from farkle_solver.solver.equilibrium.places import InResults
from farkle_solver.solver.equilibrium.run import Run
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.method import needs_equilibrium
from farkle_solver.solver.plan import layout_in_memory
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.solved.held import InMemory
from farkle_solver.solver.sweeps import tasks
from farkle_solver.solver.sweeps.buffers import Buffer
from farkle_solver.solver.sweeps.checkpoints import Checkpoints
from farkle_solver.solver.sweeps.run import Sweeps
from farkle_solver.store.chunks import Position

LAST_PAIR = (0, 0)  # of a sweep, whose summary is that of them all

_CHUNK_STEPS = 96  # the larger a chunk, the fuller its vectors


class _KeepingOffers(Checkpoints):
    def finish(self, values: tasks.Values) -> Any:
        return {**values.chunks, **values.offers}


def solve_in_memory(problem: Problem, executor: Executor, keep_offers: bool = False) -> InMemory:
    layout = layout_in_memory(problem.rules, problem.seats * problem.bounds, executor.choice)
    if needs_equilibrium(problem.rules):
        with closing(InResults(executor, problem, layout)) as place:
            (run := Run(executor, problem, layout, place)).finish()
            return InMemory(problem, layout, place.chunks(), tuple(run.residuals))
    tasks.warm_up(problem)
    checkpoints = (_KeepingOffers if keep_offers else Checkpoints)(layout)
    sweeps = Sweeps(executor, problem, layout, checkpoints)
    return _outcome(problem, layout, sweeps.run(), sweeps.residuals)


def solve_in_one_task(problem: Problem) -> InMemory:
    """For small games, many of which are quickest side by side."""
    layout, values, residuals = Layout(Grid.of(problem.rules), _CHUNK_STEPS), {}, []
    for swept in serial_tasks(problem, layout):
        values[swept.pair] = swept.values
        if swept.pair == LAST_PAIR:
            residuals.append(swept.summary.residual)
    return _outcome(problem, layout, map(Checkpoints(layout).finish, values.values()), residuals)


def serial_tasks(problem: Problem, layout: Layout) -> Iterator[tasks.Swept]:
    """The result of each task of a whole solve, run one after another with no cluster."""
    last = {pair: tasks.guessed_values(problem, layout, pair) for pair in layout.tasks()}
    residuals: list[float] = []
    is_whole = False
    while True:
        buffer = Buffer(str(len(residuals)), WorkerCheck())
        sweep = tasks.Sweep(layout, buffer, problem.predicts(residuals), is_whole)
        swept: dict[Position, tasks.Swept] = {}
        for pair in layout.tasks():
            old = [last[other] for other in layout.from_last_sweep(pair)]
            ahead = [swept[other] for other in layout.toward_goal(pair)]
            swept[pair] = tasks.sweep_pair(problem, sweep, pair, old, ahead)
            yield swept[pair]
        last = {pair: each.values for pair, each in swept.items()}
        summary = swept[LAST_PAIR].summary
        residuals.append(summary.residual)
        if problem.is_solved(summary, residuals):
            return
        problem = problem.refined(summary, residuals)
        (is_whole,) = summary.next_sweeps(1)


def _outcome(
    problem: Problem, layout: Layout, pairs: Iterable[Any], residuals: list[float]
) -> InMemory:
    chunks = {position: array for pair in pairs for position, array in pair.items()}
    return InMemory(problem, layout, chunks, tuple(residuals))
