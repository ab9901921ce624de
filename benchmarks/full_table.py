"""Every state at floor -10,000 on disk, under a memory limit, and read back by bare xarray."""

from collections.abc import Iterator
from importlib.resources import as_file, files
from pathlib import Path

import pandas as pd
import xarray as xr

from benchmarks.harness import Figure, empty_home, time_farkle
from benchmarks.solves import plan_figures
from benchmarks.yardstick import Yardstick


def run(yardstick: Yardstick) -> Iterator[Figure]:
    with as_file(files("farkle_configs") / "published/facebook_turn_tables.csv") as path:
        yield from measure("--floor -10000", pd.read_csv(path))


def measure(game: str, cells: pd.DataFrame) -> Iterator[Figure]:
    """`cells` has the expected `win` of some states with no farkles, to six decimals."""
    with empty_home():
        options = ("--full", "--memory-limit", "2GB", "--format", "json")
        timing = time_farkle("solve", *game.split(), *options)
        store = Path(timing.json["store"])
        size = sum(path.stat().st_size for path in store.rglob("*") if path.is_file())
        error = _largest_error(store, cells)
    yield Figure(f"{game} --full", timing.seconds, "s", at_most=180)
    yield from plan_figures(timing)
    yield Figure("its peak memory", timing.peak_bytes / 1e6, "MB", at_most=2000)
    yield Figure("its size on disk", size / 1e9, "GB")
    name = f"largest error of {len(cells):,} cells, by bare xarray"
    yield Figure(name, error * 1e6, "millionths", at_most=0.6)


def _largest_error(store: Path, cells: pd.DataFrame) -> float:
    win = xr.open_zarr(store).win.sel(seat=0, farkles=0, opponent_farkles=0)
    errors = []
    for (score, opponent), table in cells.groupby(["score", "opponent"]):
        turn = win.sel(score=score, opponent=opponent).compute()
        found = turn.sel(turn=xr.DataArray(table.turn.values), dice=xr.DataArray(table.dice.values))
        errors.append(pd.Series(abs(found.values - table.win.values)))
    return float(pd.concat(errors).max(skipna=False))
