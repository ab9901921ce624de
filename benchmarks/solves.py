"""The whole `farkle solve` process on two workers, from an empty store."""

import statistics
from collections.abc import Iterator, Mapping

from benchmarks.harness import Figure, Timing, empty_home, time_farkle
from benchmarks.yardstick import Yardstick

# Computed independently. A fast wrong answer is no result.
OPENINGS = {
    "": 0.534870261795,
    "--floor -10000": 0.534870261795,
    "--goal 30000": 0.520279919632,
    "--rules basic": 0.536953031813,
    "--rules cardgames": 0.532518924529,
}


def time_solve(
    game: str, workers: int = 2, runs: int = 1, env: Mapping[str, str] | None = None
) -> Timing:
    """The median run."""
    timings = []
    for _ in range(runs):
        with empty_home():
            options = (*game.split(), "--workers", workers, "--format", "json")
            timings.append(time_farkle("solve", *options, env=env))
        win = timings[-1].json["win"]
        if game in OPENINGS and abs(win - OPENINGS[game]) > 1e-9:
            raise RuntimeError(f"`farkle solve {game}` gave {win}, not {OPENINGS[game]}")
    median = statistics.median_low(timing.seconds for timing in timings)
    return next(timing for timing in timings if timing.seconds == median)


def run(yardstick: Yardstick) -> Iterator[Figure]:
    yield from _scaled("the article's game", time_solve("", runs=5), yardstick)
    deep = time_solve("--floor -10000", runs=3)
    yield from _scaled("floor -10,000", deep, yardstick)
    yield Figure("floor -10,000, peak memory", deep.peak_bytes / 1e6, "MB", at_most=1000)
    alone = time_solve("--floor -10000", workers=1)
    yield Figure("floor -10,000, two workers against one", alone.seconds / deep.seconds, "x", 1.7)
    far = time_solve("--goal 30000")
    yield from _scaled("goal 30,000", far, yardstick)
    yield Figure("goal 30,000, peak memory", far.peak_bytes / 1e6, "MB")
    for preset, target in (("basic", 500), ("cardgames", 500), ("playmonster", 100), ("zilch", 20)):
        seconds = time_solve(f"--rules {preset}", runs=1 if preset == "zilch" else 3).seconds
        yield Figure(preset, seconds, "s")
        name = f"{preset}, against the article's game by the yardstick"
        yield Figure(name, yardstick.seconds / seconds, "x", target)


def _scaled(name: str, timing: Timing, yardstick: Yardstick) -> Iterator[Figure]:
    yield Figure(f"{name}, {timing.json['sweeps']} sweeps", timing.seconds, "s")
    ratio = yardstick.seconds_for(timing.json["states"]) / timing.seconds
    yield Figure(f"{name}, against the yardstick for its states", ratio, "x", 250)
