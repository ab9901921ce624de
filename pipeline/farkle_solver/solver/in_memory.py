"""Solving a problem that needs no store, such as a match or the bounds, on the same pipeline."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from farkle_kernels.simd import Floats
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game.grid import Grid
from farkle_solver.solver import tasks
from farkle_solver.solver.checkpoints import Checkpoints
from farkle_solver.solver.convergence import may_predict
from farkle_solver.solver.estimate import layout_in_memory
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.shelf import Shelf
from farkle_solver.solver.sweeps import Sweeps
from farkle_solver.store.chunks import Position

_CHUNK_STEPS = 96  # the larger a chunk, the fuller its vectors


@dataclass(frozen=True)
class Outcome:
    signed: Floats  # [seat, score, opponent, farkles, opponent_farkles]
    residuals: tuple[float, ...]

    def starts(self, scores: range, opponents: range) -> Floats:
        return self.signed[:, scores.start : scores.stop, opponents.start : opponents.stop]


def solve_in_memory(problem: Problem, executor: Executor) -> Outcome:
    layout = layout_in_memory(problem.rules, problem.seats, executor.choice)
    tasks.warm_up(problem)
    sweeps = Sweeps(executor, problem, layout, Checkpoints(layout))
    return _outcome(layout, sweeps.run(), sweeps.residuals)


def solve_in_one_task(problem: Problem) -> Outcome:
    """With the same sweeps, one pair after another. Many small games are quickest side by side."""
    layout = Layout(Grid.of(problem.rules), _CHUNK_STEPS)
    last = {pair: tasks.guessed_values(problem, layout, pair) for pair in layout.pairs()}
    residuals: list[float] = []
    is_whole = False
    while True:
        shelf = Shelf(str(len(residuals)), WorkerCheck())
        sweep = tasks.Sweep(layout, shelf, may_predict(residuals), is_whole)
        swept: dict[Position, tasks.Swept] = {}
        for pair in layout.pairs():
            old = [last[other] for other in layout.from_last_sweep(pair)]
            ahead = [swept[other] for other in layout.toward_goal(pair)]
            swept[pair] = tasks.sweep_pair(problem, sweep, pair, old, ahead)
        last, summary = {pair: each.values for pair, each in swept.items()}, swept[0, 0].summary
        residuals.append(summary.residual)
        if problem.is_solved(summary, residuals):
            return _outcome(layout, map(Checkpoints(layout).finish, last.values()), residuals)
        (is_whole,) = summary.next_sweeps(1)


def _outcome(layout: Layout, pairs: Iterable[Any], residuals: list[float]) -> Outcome:
    chunks = {position: array for pair in pairs for position, array in pair.items()}
    side = range(layout.count)
    signed = np.concatenate([np.concatenate([chunks[i, j] for j in side], 2) for i in side], 1)
    return Outcome(signed, tuple(residuals))
