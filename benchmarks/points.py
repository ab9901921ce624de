"""How long `expect` takes once compiled, from the start of the process to its exit."""

from collections.abc import Iterator

from benchmarks.harness import Figure, time_farkle
from benchmarks.yardstick import Yardstick


def run(yardstick: Yardstick) -> Iterator[Figure]:
    time_farkle("expect")  # compiles, if need be
    for preset in ("facebook", "zilch"):
        seconds = min(time_farkle("expect", "--rules", preset).seconds for _ in range(3))
        yield Figure(f"expect, {preset}", seconds, "s", at_most=2)
    sweep = time_farkle("expect", "--rules", "zilch", "--sweep", 500)
    yield Figure("expect, zilch, a sweep of 501 farkle costs", sweep.seconds, "s")
