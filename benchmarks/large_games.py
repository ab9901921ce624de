"""What the benchmarks of larger tables share: a solve beside its plan, and one cut short."""

import re
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Figure, Timing, empty_home, watching_memory
from benchmarks.solves import machine_factor, plan_figures, planned_seconds
from benchmarks.yardstick import Yardstick
from farkle_solver.solver.equilibrium.costs import slab_seconds, task_seconds
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.location import Location

_SECONDS_TO_KILL = 40


def whole(
    game: str, timing: Timing, yardstick: Yardstick, times: float, megabytes: int
) -> Iterator[Figure]:
    found = timing.json
    yield Figure(f"{game}: {found['sweeps']} sweeps", timing.seconds, "s")
    yield Figure("  against the yardstick", yardstick.seconds / timing.seconds, "x", times)
    yield from plan_figures(timing)
    yield Figure("  peak memory", timing.peak_bytes / 1e6, "MB", at_most=megabytes)
    opening = " ".join(f"{chance:.6f}" for chance in found["chances"])
    yield Figure(f"  {opening}, regret {found['regret']:.1e}", found["unstable"], "unstable")


def killed_and_resumed(game: str, hours: float) -> Iterator[Figure]:
    """The whole is projected by the plan, scaled by how the part that ran kept to it."""
    planned = planned_seconds(*game.split(), "--workers=2")
    yield Figure(f"{game}, planned at", planned / 3600, "h", at_most=hours)
    with empty_home() as home:
        store = home / "game.zarr"
        _, first_peak = _solve_and_kill(game, store)
        kept = _written(store)
        log, second_peak = _solve_and_kill(game, store)
        done, again = _planned_seconds_done(store), len(kept.items() - _written(store).items())
    if not re.search("Resuming after", log):
        raise RuntimeError(f"The solve did not resume:\n{log}")
    yield Figure(f"  killed with {len(kept):,} chunks, of which solved again", again, "chunks")
    yield Figure("  peak memory", max(first_peak, second_peak) / 1e6, "MB", at_most=2000)
    pace = 2 * 2 * _SECONDS_TO_KILL / (done * machine_factor())  # two runs of two workers
    yield Figure("  time taken against the plan's", pace, "x")
    yield Figure("  PROJECTED", planned * pace / 3600, "h")


def _solve_and_kill(game: str, store: Path) -> tuple[str, int]:
    options = [*game.split(), "--workers=2", f"--store={store}"]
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
    chunks = (path for path in store.glob("start_chance/c/**/0") if path.is_file())
    return {path: path.stat().st_mtime_ns for path in chunks}


def _planned_seconds_done(store: Path) -> float:
    location = Location.of(store)
    metadata = Metadata.read(location)
    arrays = GameStore.of(location, metadata)
    done = filter(arrays.start_regret.is_sound, arrays.layout.tasks())
    slabs = len(list(store.glob("scratch/last-round-*"))) * slab_seconds(metadata.rules)
    return slabs + sum(task_seconds(metadata.rules, arrays.layout, task) for task in done)
