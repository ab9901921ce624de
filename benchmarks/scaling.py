"""Many workers against one: emulated from a recorded solve, and beside the plan's figure.

A game is recorded once, by a real solve here, and kept in .bench_cache. Delete that folder after a
change to what a task does. A change to the run loop or to the graphs needs no new recording.
"""

import argparse
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.emulation import emulate
from benchmarks.harness import Figure, empty_home
from benchmarks.listened import Passed, listen_to_solve
from benchmarks.solves import against_the_plan
from benchmarks.yardstick import Yardstick
from farkle_solver.cli.main import collect_garbage_rarely
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.machine import cores
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules, with_floor
from farkle_solver.solver.equilibrium.costs import task_seconds
from farkle_solver.solver.forecast import Forecast
from farkle_solver.solver.layout import Layout, task_of
from farkle_solver.solver.problem import Problem

RECORDINGS = Path(__file__).parents[1] / ".bench_cache"
WORKERS = 32
RECORDED_TABLE = 2000  # the goal that is recorded for a larger table, whose own would take days
_EVERY_SWEEP = 3  # of which every so many are played

_DASK_SECONDS_PER_TASK = 8e-3  # in all processes together
_USUAL_LOAD, _MOST_LOAD = 0.4, 0.7
_LEAST_STRETCH = 0.2


def run(_: Yardstick) -> Iterator[Figure]:
    yield from speed_up(_facebook(100_000), target=24)
    yield from speed_up(_facebook(10_000, players=3), target=28)


def speed_up(
    rules: Rules,
    workers: int = WORKERS,
    target: float | None = None,
    stretch: float | None = None,
    recorded_goal: int = RECORDED_TABLE,
    chunk_steps: int | None = None,
) -> Iterator[Figure]:
    """One worker is taken to need the sum of the recorded tasks, with nothing for Dask."""
    collect_garbage_rarely()  # as does the `farkle` process, which holds a cluster file's scheduler
    forecast = Forecast.on(ClusterChoice(), rules, chunk_steps=chunk_steps).with_threads(workers)
    layout, effort = forecast.layout, forecast.effort._replace(requests=0, traffic=0)
    name = f"goal {rules.goal:,} for {rules.players}, in chunks of {layout.chunk_steps}"
    if rules.players > 2 and rules.goal > recorded_goal:
        small = _facebook(recorded_goal, rules.players, floor=-recorded_goal // 2)
        sweeps = _scaled_up(small, rules, layout)
        name += f": {len(sweeps)} sweeps scaled up from goal {recorded_goal:,}"
    else:
        sweeps = _recorded(rules, layout)
    work = sum(seconds for passed in sweeps for seconds, _ in passed.values())
    yield Figure(name, work, "s of work")

    planned = effort.time(workers)
    load = effort.tasks * _DASK_SECONDS_PER_TASK / planned.seconds / cores()
    stretch = stretch or max(load / _USUAL_LOAD, _LEAST_STRETCH)
    found = emulate(Problem(rules), layout, sweeps, workers, stretch)
    name = f"  EMULATED on {workers} workers, stretched by {stretch:.2f}"
    yield Figure(name, found.seconds, "s")
    yield Figure("  this machine's load meanwhile", found.load, "of its cores", at_most=_MOST_LOAD)
    yield Figure("  EMULATED speed-up", work / found.seconds, "x", target)
    speed = effort.computing / planned.seconds
    yield Figure(f"  the plan's with no store, limited by the {planned.limit}", speed, "x")
    yield against_the_plan(found.seconds, work / speed)


def keep(rules: Rules, chunk_steps: int, sweeps: list[Passed]) -> None:
    RECORDINGS.mkdir(exist_ok=True)
    _recording(rules, chunk_steps).write_bytes(pickle.dumps(sweeps))


def _recording(rules: Rules, chunk_steps: int) -> Path:
    return RECORDINGS / f"{rules.identity}-{chunk_steps}.pickle"


def _recorded(rules: Rules, layout: Layout) -> list[Passed]:
    if not (path := _recording(rules, layout.chunk_steps)).exists():
        game = "--goal", rules.goal, "--floor", rules.floor, "--players", rules.players
        print(f"Recording `farkle solve {' '.join(map(str, game))}`, once.", file=sys.stderr)
        with empty_home():
            solve = listen_to_solve(*game, "--chunk-steps", layout.chunk_steps)
        keep(rules, layout.chunk_steps, solve.sweeps)
    return pickle.loads(path.read_bytes())


def _scaled_up(small: Rules, rules: Rules, layout: Layout) -> list[Passed]:
    """Some of a small game's sweeps, with its last. The large game's graph stays as it is.

    Each task does as the small game's did at the same place, and takes as many times as long as
    the plan gives it. So it rests where that one did.
    """
    own = Forecast.on(ClusterChoice(workers=2), small).layout
    sweeps = _recorded(small, own)[::-_EVERY_SWEEP][::-1]
    scaled = [Passed() for _ in sweeps]
    for task in layout.tasks():
        like = task_of(tuple(chunk * own.count // layout.count for chunk in task))
        times = task_seconds(rules, layout, task) / task_seconds(small, own, like)
        for large, passed in zip(scaled, sweeps, strict=True):
            large[task] = times * passed[like][0], passed[like][1]
    return scaled


def _facebook(goal: int, players: int = 2, floor: int | None = None) -> Rules:
    return with_floor(load_rules(goal=goal, players=players, floor=floor))


def main() -> None:
    parser = argparse.ArgumentParser(description=f"The article's rules at any size. {__doc__}")
    for name, default in (("goal", 10_000), ("players", 2), ("floor", None)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--workers", type=int, default=WORKERS)
    parser.add_argument("--chunk-steps", type=int, help="by default, the plan's")
    parser.add_argument("--stretch", type=float, help="by default, one that leaves cores idle")
    parser.add_argument("--recorded-goal", type=int, default=RECORDED_TABLE, help="for 3 or more")
    options = vars(parser.parse_args())
    rules = _facebook(*map(options.pop, ("goal", "players", "floor")))
    for figure in speed_up(rules, **options):
        print(figure, flush=True)


if __name__ == "__main__":
    main()
