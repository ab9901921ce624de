"""Solving a problem that needs no store, such as a match or the bounds, on the same pipeline."""

from dataclasses import dataclass

import numpy as np

from farkle_kernels.simd import Floats
from farkle_solver.cluster.executor import Executor
from farkle_solver.solver import tasks
from farkle_solver.solver.checkpoints import Checkpoints
from farkle_solver.solver.estimate import layout_in_memory
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps import Sweeps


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
    chunks = {position: array for pair in sweeps.run() for position, array in pair.items()}
    side = range(layout.count)
    signed = np.concatenate([np.concatenate([chunks[i, j] for j in side], 2) for i in side], 1)
    return Outcome(signed, tuple(sweeps.residuals))
