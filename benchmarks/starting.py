"""How long a user waits for small things: the first compile, one value, and the help."""

import statistics
import tempfile
from collections.abc import Iterator

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.solves import time_solve
from benchmarks.yardstick import Yardstick


def run(_: Yardstick) -> Iterator[Figure]:
    for preset in ("basic", "playmonster"):  # a last turn needs a second kernel
        with tempfile.TemporaryDirectory() as cache:
            game, env = f"--rules {preset}", {"NUMBA_CACHE_DIR": cache}
            first, later = time_solve(game, env=env), time_solve(game, env=env)
        extra = first.seconds - later.seconds
        yield Figure(f"the first solve of {preset}, which compiles", extra, "s more", at_most=8)
    with empty_home():
        time_farkle("solve")
        for command, target in (("value", 1.5), ("--help", 0.5)):
            seconds = statistics.median(time_farkle(command).seconds for _ in range(5))
            yield Figure(f"farkle {command}", seconds, "s", at_most=target)
