"""The best reply and the course of the article's game, once it is solved."""

from collections.abc import Iterator

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.yardstick import Yardstick

COMMANDS = (
    "exploit bank-at:350",
    "exploit points",
    "course points bank-at:350",
    "course optimal optimal",
)


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home():
        time_farkle("solve")
        for command in COMMANDS:
            time_farkle(*command.split(), "--goal=500", "--floor=0")  # compiles
            timing = time_farkle(*command.split())
            yield Figure(command, timing.seconds, "s")
            gain = yardstick.seconds / timing.seconds
            yield Figure("  faster than the yardstick", gain, "times", at_least=50)
            yield Figure("  peak memory", timing.peak_bytes / 1e9, "GB", at_most=1)
