"""Goal 100,000: solved, verified on a sample, and solved again in little memory."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.listened import Listened, listen_to_solve
from benchmarks.scaling import keep
from benchmarks.solves import solve_figures
from benchmarks.yardstick import Yardstick
from farkle_solver import store_info

GAME = ("--goal", 100_000, "--workers", 2)


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with empty_home() as home:
        free = listen_to_solve(*GAME, "--store", home / "free")
        seconds = free.timing.seconds
        plan = time_farkle("plan", *GAME, "--format", "json").json
        yield from solve_figures("goal 100,000", free.timing, plan["memory"] // 10**6)
        yield from _forecasts(free)
        found = store_info(home / "free")
        keep(found.rules, found.chunk_steps, free.sweeps)  # which spares `scaling` the same solve
        checked = time_farkle("verify", "--sample", "--store", home / "free", "--format", "json")
        turns, residual = checked.json["turns_checked"], checked.json["residual"]
        yield Figure(f"  verify: {turns:,} turns, residual {residual:.1e}", checked.seconds, "s")
        share = (seconds + checked.seconds) / yardstick.seconds
        yield Figure("  solved and verified", share, "yardsticks", at_most=1)
        limit = ("--memory-limit", "600MB")
        limited = listen_to_solve(*GAME, *limit, "--store", home / "limited").timing
        yield from solve_figures("with --memory-limit 600MB", limited, 600)
        yield Figure("  against no limit", limited.seconds / seconds, "x", at_most=1.3)
        if _chunks(home / "free") != _chunks(home / "limited"):
            raise RuntimeError("The memory limit changed the result.")


def _forecasts(solve: Listened) -> Iterator[Figure]:
    """The time that the progress foretold, from the end of the second sweep."""
    _, *told, last = solve.told
    ratios = [each.seconds_left / (last.seconds - each.seconds) for each in told]
    yield Figure("  the time left as told, at its lowest", min(ratios), "x the true one", 0.5)
    yield Figure("  and at its highest", max(ratios), "x the true one", at_most=2)


def _chunks(store: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted(store.glob("start_*/c/**/*")) if path.is_file()]
