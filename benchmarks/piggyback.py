"""Piggybacking at goal 10,000 on two workers, with no penalty and with one."""

from collections.abc import Iterator

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.solves import solve_figures, time_solve
from benchmarks.yardstick import Yardstick

RULE = "--set turn.piggyback=true"

# Each one's share of the yardstick.
SOLVES = {"playmonster": 40, "facebook --memory-limit 1GB": 4}


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home():  # compiles the kernels
        time_farkle("solve", "--rules", "playmonster", "--goal", 100, *RULE.split())
    for game, times in SOLVES.items():
        timing = time_solve(f"--rules {game} {RULE}")
        yield from solve_figures(game.split()[0], timing)
        yield Figure("  against the yardstick", yardstick.seconds / timing.seconds, "x", times)
