"""The article's game for three, on two workers. It takes about an hour, and 5 GB of disk."""

from collections.abc import Iterator

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.large_games import killed_and_resumed, whole
from benchmarks.solves import time_solve
from benchmarks.yardstick import Yardstick

GAME = "--players 3"
SMALL, LARGE = f"{GAME} --goal 2000 --floor -1000", f"{GAME} --goal 5000"


def run(yardstick: Yardstick) -> Iterator[Figure]:
    time_solve(f"{GAME} --goal 100 --floor 0")  # compiles the kernels
    yield from whole(SMALL, time_solve(SMALL), yardstick, 10, 1000)
    with empty_home():
        timing = time_farkle("solve", *LARGE.split(), "--workers=2", "--format=json")
        yield from whole(LARGE, timing, yardstick, 0.5, 2000)
        checked = time_farkle("verify", *LARGE.split(), "--sample", "--workers=2")
        yield Figure("  verified on a sample", checked.seconds, "s")
    yield from killed_and_resumed(GAME, hours=8)
