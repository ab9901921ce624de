"""Three and four players on two workers. It takes a quarter of an hour, and 6 GB of disk."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, empty_home, time_farkle, watching_memory
from benchmarks.solves import time_solve
from benchmarks.yardstick import Yardstick
from farkle_solver.game.loading import load_rules
from farkle_solver.solution.solving import plan
from farkle_solver.solver.equilibrium.costs import task_seconds
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.location import Location

# Each game's share of the yardstick, and its megabytes.
TARGETS = {
    "--rules basic --players 3": (25, 600),
    "--rules playmonster --players 3": (4, 1000),
    "--rules basic --players 4 --goal 5000": (3, 1000),
}
LARGEST = "--rules basic --players 4"
_SECONDS_TO_KILL = 40


def run(yardstick: Yardstick) -> Iterator[Figure]:
    time_solve("--rules playmonster --players 3 --goal 100")  # compiles the kernels
    for game in TARGETS:
        yield from whole(game, yardstick.seconds)
    yield from killed_and_resumed()


def whole(game: str, yardstick_seconds: float) -> Iterator[Figure]:
    timing, (times, megabytes) = time_solve(game), TARGETS[game]
    found = timing.json
    yield Figure(game, timing.seconds, "s")
    yield Figure("  against the yardstick", yardstick_seconds / timing.seconds, "x", times)
    yield Figure("  peak memory", timing.peak_bytes / 1e6, "MB", at_most=megabytes)
    opening = " ".join(f"{chance:.6f}" for chance in found["chances"])
    yield Figure(f"  {opening}, regret {found['regret']:.1e}", found["unstable"], "unstable")


def killed_and_resumed() -> Iterator[Figure]:
    """The whole is projected by the plan, scaled by how the part that ran kept to it."""
    rules = load_rules("basic", players=4)
    yield Figure(f"{LARGEST}, planned in", time_farkle("plan", *LARGEST.split()).seconds, "s")
    with empty_home() as home:
        store = home / "game.zarr"
        _, first_peak = _solve_and_kill(store)
        before, kept = _planned_seconds_done(store), _written(store)
        log, second_peak = _solve_and_kill(store)
        gained = _planned_seconds_done(store) - before
        again = len(kept.items() - _written(store).items())
    if not re.search("Resuming after", log):
        raise RuntimeError(f"The solve did not resume:\n{log}")
    yield Figure(f"  killed with {len(kept):,} chunks, of which solved again", again, "chunks")
    yield Figure("  peak memory", max(first_peak, second_peak) / 1e6, "MB", at_most=2000)
    pace = 2 * 2 * _SECONDS_TO_KILL / (before + gained)  # two runs of two workers
    yield Figure("  time taken against the plan's", pace, "x")
    for workers in (2, 128):
        seconds = plan(rules, workers=workers).seconds * pace
        yield Figure(f"  PROJECTED for {workers} workers", seconds / 60, "min")


def _solve_and_kill(store: Path) -> tuple[str, int]:
    options = [*LARGEST.split(), "--workers=2", f"--store={store}"]
    command = [sys.executable, "-m", "farkle_solver", "solve", *options]
    with (
        subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process,
        watching_memory(process.pid) as sizes,
    ):
        time.sleep(_SECONDS_TO_KILL)
        has_ended = process.poll() is not None
        process.kill()
        log = process.communicate()[1]
    if has_ended:
        raise RuntimeError(f"The solve ended before it was killed:\n{log}")
    return log, max(sizes)


def _written(store: Path) -> dict[Path, int]:
    return {path: path.stat().st_mtime_ns for path in store.glob("start_chance/c/0/*/*/*/*/0")}


def _planned_seconds_done(store: Path) -> float:
    location = Location.of(store)
    metadata = Metadata.read(location)
    rings = GameStore.of(location, metadata)
    done = filter(rings.start_regret.is_sound, rings.layout.tasks())
    return sum(task_seconds(metadata.rules, rings.layout, task) for task in done)
