"""`basic` at goal 10,000 with one house rule at a time, on two workers."""

from collections.abc import Iterator

from benchmarks.harness import Figure
from benchmarks.solves import solve_figures, time_solve
from benchmarks.yardstick import Yardstick

GAMES = (
    "--set end.exact=true",
    "--set scoring.wins=111111",
    "--set scoring.last_pair=0",
    "--set turn.add_to_sets=true",
    # Under `basic` no set can grow, so the rule above costs nothing.
    "--set turn.add_to_sets=true --set scoring.larger_sets=double",
    "--set dice=8",
    "--set dice=10",
)
_TIMES, _MEGABYTES = 200, 400


def run(yardstick: Yardstick) -> Iterator[Figure]:
    for game in GAMES:
        timing = time_solve(f"--rules basic {game}", runs=3)
        yield from solve_figures(game.replace("--set ", ""), timing, _MEGABYTES)
        yield Figure("  against the yardstick", yardstick.seconds / timing.seconds, "x", _TIMES)
