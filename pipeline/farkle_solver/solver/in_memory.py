"""Solving a contest that needs no store, such as a match or the bounds, on the same pipeline."""

from dataclasses import dataclass

import numpy as np

from farkle_kernels.lanes import Floats
from farkle_solver.game.grid import Grid
from farkle_solver.solver import tasks
from farkle_solver.solver.cluster import ClusterChoice
from farkle_solver.solver.contest import Contest
from farkle_solver.solver.keepers import InMemory
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.plan import check_fit, make_plan
from farkle_solver.solver.runner import Runner
from farkle_solver.solver.schedule import Sweeps


@dataclass(frozen=True)
class Outcome:
    signed: Floats  # [seat, score, opponent, farkles, opponent_farkles]
    residuals: tuple[float, ...]

    def starts(self, scores: range, opponents: range) -> Floats:
        return self.signed[:, scores.start : scores.stop, opponents.start : opponents.stop]


def solve_contest(contest: Contest, choice: ClusterChoice) -> Outcome:
    plan = make_plan(contest.rules, choice)
    check_fit(plan, choice, None)
    layout = Layout(Grid.of(contest.rules), plan.chunk_steps)
    tasks.warm_up(contest)
    with choice.connect() as client:
        sweeps = Sweeps(Runner(client), contest, layout, InMemory(layout))
        chunks = {position: array for pair in sweeps.run() for position, array in pair.items()}
    side = range(layout.count)
    signed = np.concatenate([np.concatenate([chunks[i, j] for j in side], 2) for i in side], 1)
    return Outcome(signed, tuple(sweeps.residuals))
