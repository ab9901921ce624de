"""Comparing the article's two floors, once both are solved."""

from collections.abc import Iterator

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.yardstick import Yardstick


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home():
        time_farkle("compare", *_solved("--goal=500"))  # compiles
        timing = time_farkle("compare", *_solved())
    yield Figure("compare floors -2500 and -3000", timing.seconds, "s")
    yield Figure("  faster than the yardstick", yardstick.seconds / timing.seconds, "times", 40)
    yield Figure("  peak memory", timing.peak_bytes / 1e9, "GB", at_most=1)


def _solved(*options: str) -> list[str]:
    return [
        time_farkle("solve", f"--floor={floor}", "--format=json", *options).json["store"]
        for floor in (-2500, -3000)
    ]
