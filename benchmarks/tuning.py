"""What it costs to switch off each of the solver's tuning constants, counted and not timed.

A figure is the rows that a whole solve passes, as a share of those with every constant on.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from benchmarks.harness import Figure
from benchmarks.serial import layout_for, timed_sweeps
from benchmarks.yardstick import Yardstick
from farkle_kernels.sweeps.sweep import sweep_chunk
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps import tasks
from farkle_solver.solver.tuning import Tuning

_MOST_TIMES = 3  # the usual sweeps, after which a run is given up

_TWO_DICE = {"dice": 2, "scoring": {"singles": {"1": 100}}}
GAMES = {
    "the article's": load_rules(),
    "zilch": load_rules("zilch", goal=4000, floor=-1000),
    "piggybacking": load_rules("playmonster", goal=2000, settings={"turn.piggyback": True}),
    "swinging": Rules.from_dict(
        _TWO_DICE | {"goal": 3000, "penalty": {"points": 1000, "farkles": 1, "floor": 0}}
    ),
}
OFF: dict[str, Any] = {
    "roughness": 0.0,
    "likely_power": 1.0,
    "short_cutoff": 1e-11,
    "slides": False,
    "rest": 1.0,
    "usual_rate": 1e-9,
    "rough_penalties": 0,
    "most_growth": math.inf,
    "least_gain": 0.0,
    "worn_off": math.inf,
    "longest_guess": 10**6,
    "damping": 0.0,
}


def run(_: Yardstick) -> Iterator[Figure]:
    for game, rules in GAMES.items():
        sweeps, rows = sweeps_and_rows(Problem(rules))
        yield Figure(f"{game}: {sweeps} sweeps", rows / 1e6, "million rows")
        for name, value in OFF.items():
            problem = Problem(rules, tuning=replace(Tuning(), **{name: value}))
            found = sweeps_and_rows(problem, _MOST_TIMES * sweeps)
            if found != (sweeps, rows):
                yield Figure(f"  no {name}: {found[0]} sweeps", found[1] / rows, "x")


def sweeps_and_rows(problem: Problem, most: float = math.inf) -> tuple[int, int]:
    sweeps = rows = 0

    def counted(*arguments: Any) -> tuple[float, int]:
        nonlocal rows
        residual, passed = sweep_chunk(*arguments)
        rows += passed
        return residual, passed

    with patch.object(tasks, "sweep_chunk", counted):
        for sweeps, _ in enumerate(timed_sweeps(problem, layout_for(problem, 2)), 1):
            if sweeps >= most:
                break
    return sweeps, rows
