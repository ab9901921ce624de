"""Goal 100,000: solved, verified, and solved again in little memory."""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Timing, empty_home, time_farkle
from benchmarks.solves import solve_figures
from benchmarks.yardstick import Yardstick

GAME = ("--goal", 100_000, "--workers", 2, "--format", "json")


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home() as home:
        free = _solve(home / "free")
        yield from solve_figures("goal 100,000", free, 1600)
        yield from _forecasts(free)
        checked = time_farkle("verify", "--store", home / "free", *GAME[2:])
        turns, residual = checked.json["turns_checked"], checked.json["residual"]
        yield Figure(f"  verify: {turns:,} turns, residual {residual:.1e}", checked.seconds, "s")
        share = (free.seconds + checked.seconds) / yardstick.seconds
        yield Figure("  solved and verified", share, "yardsticks", at_most=1)
        limited = _solve(home / "limited", "--memory-limit", "600MB")
        yield from solve_figures("with --memory-limit 600MB", limited, 600)
        yield Figure("  against no limit", limited.seconds / free.seconds, "x", at_most=1.3)
        if _chunks(home / "free") != _chunks(home / "limited"):
            raise RuntimeError("The memory limit changed the result.")


def _solve(store: Path, *options: str) -> Timing:
    return time_farkle("solve", *GAME, "--store", store, *options, module="benchmarks.listened")


def _forecasts(timing: Timing) -> Iterator[Figure]:
    """The time that `plan` foretold, and that the progress did from the end of the second sweep."""
    planned = time_farkle("plan", *GAME).json["seconds"]
    yield Figure("  the plan's time, against the true one", planned / timing.seconds, "x", 0.5, 2)
    *told, (end, _) = (json.loads(line) for line in timing.stderr.splitlines() if line[:1] == "[")
    ratios = [left / (end - seconds) for seconds, left in told[1:]]
    yield Figure("  the time left as told, at its lowest", min(ratios), "x the true one", 0.5)
    yield Figure("  and at its highest", max(ratios), "x the true one", at_most=2)


def _chunks(store: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted(store.glob("start_*/c/**/*")) if path.is_file()]
