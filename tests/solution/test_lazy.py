import shutil

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_solver.solver.stores import game_store

SETTINGS = {"goal": 350, "penalty.floor": -200, "penalty.farkles": 2, "end.rule": "equal_turns"}


@pytest.fixture(scope="module")
def datasets(tmp_path_factory, client):
    """What a bare xarray reads from a full store, and the lazy forms with and without `win`."""
    folder, rules = tmp_path_factory.mktemp("lazy"), fs.load_rules("facebook", settings=SETTINGS)
    small = fs.solve(rules, folder / "small", client=client, chunk_steps=4)
    shutil.copytree(small.store, folder / "full")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(game_store, "_WIN_CHUNK_BYTES", 110_000)  # several chunks, in so small a game
        full = fs.solve(rules, folder / "full", client=client, full=True)
        lazy = {"stored": full.to_xarray(), "computed": small.to_xarray()}
    assert len(lazy["computed"].win.chunks[1]) == 3
    return xr.open_zarr(full.store).load(), lazy


@pytest.mark.parametrize("form", ["stored", "computed"])
@pytest.mark.parametrize(
    "selection",
    [
        {},
        {"score": slice(3, 9), "opponent": slice(4, 6)},
        {"score": 6, "turn": 2},
        {"opponent": -1, "seat": 1},
        {"seat": 1, "score": 5, "opponent": 9, "farkles": 1, "opponent_farkles": 0}
        | {"turn": 7, "dice": 2},
        {"score": slice(4, 4)},
        {"opponent": slice(20, 30), "dice": slice(0, 0)},
        {"score": slice(1, None, 3), "opponent": slice(None, None, -2), "turn": slice(0, 9, 4)},
        {"score": [10, 0, 5], "dice": [5, 0]},
    ],
    ids=str,
)
def test_any_selection_is_as_a_bare_xarray_reads_it(datasets, form, selection):
    expected, lazy = datasets[0].isel(selection), datasets[1][form].isel(selection)
    for name in ("win", "start_win", "start_lose"):
        xr.testing.assert_allclose(lazy[name].compute(), expected[name], rtol=1e-13, atol=0)


def test_nothing_is_read_until_it_is_used(solved, tmp_path):
    store = tmp_path / "copy"
    shutil.copytree(solved(fs.load_rules("basic", goal=2000)).store, store)
    shutil.rmtree(store / "start_win/c")
    cell = fs.open_solution(store).to_xarray().win.sel(score=0, opponent=0, turn=300, dice=3)
    with pytest.raises(fs.DamagedStoreError, match="start_win/c/0/0/0/0/0"):
        cell.compute()


def test_a_won_game_is_one(solved):
    win = solved(fs.load_rules("basic", goal=2000)).to_xarray().win
    assert np.all(win.sel(score=1500, turn=slice(500, None)) == 1)
    assert np.all(win.sel(score=1500, turn=slice(None, 450)) < 1)
