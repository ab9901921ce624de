"""Each variant that ships, at goal 10,000 on `basic`, and one that changes nothing."""

from collections.abc import Iterator

from benchmarks.harness import Figure
from benchmarks.solves import solve_figures, time_solve
from benchmarks.yardstick import Yardstick
from farkle_configs import variants

GAME = "--rules basic"


def run(yardstick: Yardstick) -> Iterator[Figure]:
    plain = time_solve(GAME, runs=3).seconds
    idle = time_solve(f"{GAME} --variant benchmarks/idle_variant.py:Idle", runs=3).seconds
    yield Figure("the plain game", plain, "s")
    yield Figure(
        "  times that, with a variant that changes nothing", idle / plain, "x", at_most=1.5
    )
    for name in variants():
        game = "--rules pig --set dice=2" if name == "two-dice-pig" else GAME
        timing = time_solve(f"{game} --variant {name}")
        yield from solve_figures(name, timing)
        yield Figure("  against the yardstick", yardstick.seconds / timing.seconds, "x", 50)
