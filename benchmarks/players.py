"""Three and four players on two workers, with no penalty. It takes 20 minutes and 6 GB of disk."""

from collections.abc import Iterator

from benchmarks.harness import Figure
from benchmarks.large_games import killed_and_resumed, whole
from benchmarks.other_commit import OtherCommit
from benchmarks.solves import plan_figures, time_solve
from benchmarks.yardstick import Yardstick

# Each game's share of the yardstick, and its megabytes.
TARGETS = {
    "--rules basic --players 3": (25, 600),
    "--rules playmonster --players 3": (4, 1000),
    "--rules basic --players 4 --goal 5000": (3, 1000),
}
LAST_ROUND = "--rules playmonster --players 4"


def run(yardstick: Yardstick, other: OtherCommit | None) -> Iterator[Figure]:
    for env in [None, *([other.env] if other else [])]:
        time_solve("--rules playmonster --players 3 --goal 100", env=env)  # compiles the kernels
    for game in (f"{LAST_ROUND} --goal 1500", *TARGETS):
        timing = time_solve(game)
        if game in TARGETS:
            yield from whole(game, timing, yardstick, *TARGETS[game])
        else:
            yield from (Figure(game, timing.seconds, "s"), *plan_figures(timing))
        if other and "playmonster" in game:
            then = time_solve(game, env=other.env).seconds
            yield Figure(f"  against {other.name}", then / timing.seconds, "x")
    yield from killed_and_resumed(LAST_ROUND, hours=6)
