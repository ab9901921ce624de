"""The whole `farkle solve` process on two workers, from an empty store."""

from collections.abc import Iterator, Mapping
from operator import attrgetter

from benchmarks.harness import Figure, Timing, empty_home, time_farkle
from benchmarks.released import COMMIT, released_code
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
    return _median(timings)


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with released_code() as released:
        for game, runs, gain in (
            ("", 5, 1.4),
            ("--floor -10000", 1, 1.4),
            ("--goal 30000", 1, 2.5),
        ):
            timing, figures = against_release(game, released, runs, gain)
            yield from figures
            ratio = yardstick.seconds_for(timing.json["states"]) / timing.seconds
            yield Figure("  against the yardstick for its states", ratio, "x", 250)
        timing, figures = against_release("--rules zilch", released, 1, 2)
    yield from (*figures, _share(yardstick, timing, 20))
    for preset, target in (("basic", 500), ("cardgames", 500), ("playmonster", 100)):
        timing = time_solve(f"--rules {preset}", runs=3)
        yield Figure(f"--rules {preset}", timing.seconds, "s")
        yield _share(yardstick, timing, target)


def against_release(
    game: str, released: Mapping[str, str], runs: int, gain: float
) -> tuple[Timing, list[Figure]]:
    """The two take turns, so that a busy minute favours neither."""
    pairs = [(time_solve(game), time_solve(game, env=released)) for _ in range(runs)]
    now, then = (_median(list(timings)) for timings in zip(*pairs, strict=True))
    if abs(now.json["win"] - then.json["win"]) > 1e-9:
        raise RuntimeError(f"`farkle solve {game}` differs from commit {COMMIT}.")
    return now, [
        *solve_figures(game or "the article's game", now),
        Figure(f"  commit {COMMIT}: {then.json['sweeps']} sweeps", then.seconds, "s"),
        Figure(f"  against commit {COMMIT}", then.seconds / now.seconds, "x", gain),
    ]


def solve_figures(name: str, timing: Timing, megabytes: int = 1000) -> list[Figure]:
    found = timing.json
    return [
        Figure(f"{name}: {found['sweeps']} sweeps, {found['win']:.12f}", timing.seconds, "s"),
        Figure("  peak memory", timing.peak_bytes / 1e6, "MB", at_most=megabytes),
    ]


def _share(yardstick: Yardstick, timing: Timing, target: int) -> Figure:
    return Figure("  against the yardstick", yardstick.seconds / timing.seconds, "x", target)


def _median(timings: list[Timing]) -> Timing:
    return sorted(timings, key=attrgetter("seconds"))[(len(timings) - 1) // 2]
