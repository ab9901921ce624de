"""The whole `farkle solve` process on two workers, from an empty store."""

from collections.abc import Iterator, Mapping
from operator import attrgetter

from benchmarks.harness import Figure, Timing, empty_home, time_farkle
from benchmarks.other_commit import OtherCommit
from benchmarks.yardstick import Yardstick, measure
from farkle_kernels.simd import LANES

# Computed independently. A fast wrong answer is no result.
OPENINGS = {
    "": 0.534870261795,
    "--floor -10000": 0.534870261795,
    "--goal 30000": 0.520279919632,
    "--rules basic": 0.536953031813,
    "--rules cardgames": 0.532518924529,
}

_PLANNED_YARDSTICK = 1830  # seconds, on the machine that the plan's rates are fitted to
_WITH_WIDE_VECTORS = 0.8  # of the time with AVX2, as `kernel` measures; the yardstick uses neither
_PLANNED_FROM_SECONDS, _WITHIN = 10, 1.5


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


def run(yardstick: Yardstick, other: OtherCommit | None) -> Iterator[Figure]:
    for game, runs in (("", 5), ("--floor -10000", 1), ("--goal 30000", 1)):
        timing, figures = timed_beside(other, game, runs)
        ratio = yardstick.seconds_for(timing.json["states"]) / timing.seconds
        yield from (*figures, Figure("  against the yardstick for its states", ratio, "x", 250))
    presets = ("zilch", 1, 20), ("basic", 3, 500), ("cardgames", 3, 500), ("playmonster", 3, 100)
    for preset, runs, target in presets:
        timing, figures = timed_beside(other, f"--rules {preset}", runs)
        ratio = yardstick.seconds / timing.seconds
        yield from (*figures, Figure("  against the yardstick", ratio, "x", target))


def timed_beside(
    other: OtherCommit | None, game: str, runs: int = 1
) -> tuple[Timing, list[Figure]]:
    """The working tree and any other commit take turns, so that a busy minute favours neither."""
    envs = [None, other.env] if other else [None]
    rounds = [[time_solve(game, env=env) for env in envs] for _ in range(runs)]
    now, *others = (_median(list(timings)) for timings in zip(*rounds, strict=True))
    figures = solve_figures(game or "the article's game", now)
    for then in others:
        if abs(now.json["win"] - then.json["win"]) > 1e-9:
            raise RuntimeError(f"`farkle solve {game}` gives another chance at {other.name}.")
        figures += [
            Figure(f"  at {other.name}: {then.json['sweeps']} sweeps", then.seconds, "s"),
            Figure(f"  against {other.name}", then.seconds / now.seconds, "x"),
        ]
    return now, figures


def solve_figures(name: str, timing: Timing, megabytes: int = 1000) -> list[Figure]:
    found = timing.json
    return [
        Figure(f"{name}: {found['sweeps']} sweeps, {found['win']:.12f}", timing.seconds, "s"),
        Figure("  peak memory", timing.peak_bytes / 1e6, "MB", at_most=megabytes),
        *plan_figures(timing),
    ]


def plan_figures(solve: Timing) -> list[Figure]:
    """For a solve that took long enough to be worth a plan."""
    if solve.seconds <= _PLANNED_FROM_SECONDS:
        return []
    return [against_the_plan(solve.seconds, planned_seconds(*solve.arguments[1:]))]


def planned_seconds(*options: object) -> float:
    return time_farkle("plan", *options, "--format=json").json["seconds"] * machine_factor()


def machine_factor() -> float:
    """How many times as long this machine should take as the plan's, by no solve of its own."""
    return measure().seconds / _PLANNED_YARDSTICK * (_WITH_WIDE_VECTORS if LANES > 16 else 1)


def against_the_plan(seconds: float, planned: float) -> Figure:
    name = "  time taken against the plan's, scaled to this machine"
    return Figure(name, seconds / planned, "x", round(1 / _WITHIN, 3), _WITHIN)


def _median(timings: list[Timing]) -> Timing:
    return sorted(timings, key=attrgetter("seconds"))[(len(timings) - 1) // 2]
