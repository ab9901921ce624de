"""Time and memory as the goal grows. It takes a quarter of an hour."""

import re
import signal
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.harness import Figure, empty_home, watching_memory
from benchmarks.solves import time_solve
from benchmarks.yardstick import Yardstick
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game.grid import Grid
from farkle_solver.game.loading import load_rules
from farkle_solver.solver.estimate import choose_chunk_steps
from farkle_solver.solver.graph import sweep_graph
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.limits import turn_starts


def run(_: Yardstick) -> Iterator[Figure]:
    sweeps = {}
    for goal in (10_000, 30_000, 50_000):
        timing = time_solve(f"--goal {goal}")
        sweeps[goal], win = timing.json["sweeps"], timing.json["win"]
        yield Figure(
            f"goal {goal:,}: {sweeps[goal]} sweeps, opening {win:.9f}", timing.seconds, "s"
        )
        yield from _sizes(goal, timing.peak_bytes)
    seconds, peak = _two_sweeps(100_000)
    yield Figure("goal 100,000: two sweeps", seconds, "s")
    yield from _sizes(100_000, peak)
    count = round(sweeps[50_000] + (sweeps[50_000] - sweeps[30_000]) * 2.5)
    yield Figure(f"goal 100,000: PROJECTED for {count} sweeps", seconds / 2 * count / 60, "min")


def _sizes(goal: int, peak_bytes: int) -> Iterator[Figure]:
    rules = load_rules(goal=goal)
    layout = Layout(Grid.of(rules), choose_chunk_steps(rules, 2))
    last = {pair: pair for pair in layout.pairs()}
    tasks, _ = sweep_graph(WorkerCheck(), "", "problem", layout, last, True, 2)
    edges = sum(len(task.dependencies) for task in tasks.values())
    yield Figure(f"goal {goal:,}: peak memory", peak_bytes / 1e6, "MB")
    yield Figure(f"goal {goal:,}: turn-start values", 8 * turn_starts(layout.grid) / 1e6, "MB")
    yield Figure(f"goal {goal:,}: {len(tasks):,} tasks a sweep", edges / len(tasks), "edges a task")


def _two_sweeps(goal: int) -> tuple[float, int]:
    """Read the log of a real solve, and interrupt it after its second sweep."""
    command = [sys.executable, "-m", "farkle_solver", "solve", f"--goal={goal}", "--workers=2"]
    with (
        empty_home(),
        subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process,
        watching_memory(process.pid) as sizes,
    ):
        for line in process.stderr or ():
            if found := re.match(r"sweep 2 .* ([\d.]+) s$", line):
                process.send_signal(signal.SIGTERM)
                process.communicate()
                return float(found[1]), max(sizes)
    raise RuntimeError("The solve ended before its second sweep.")
