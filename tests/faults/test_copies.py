"""What people make of a store to move it. The message says what it is, and nothing is changed."""

import shutil

import pytest
import xarray as xr

import farkle_solver as fs
from faults.rig import contents

pytestmark = pytest.mark.filterwarnings("ignore:Consolidated metadata")


@pytest.fixture
def original(solved):
    return solved(fs.load_rules("facebook", goal=500, floor=-100))


def opened(solution):
    return xr.open_zarr(solution.store, chunks=None)


COPIES = {
    "unzipped": (lambda s, path: shutil.copytree(s.store, path / "in"), "Give .*game.zarr/in"),
    "lazy": (lambda s, path: s.to_xarray().compute().to_zarr(path), "to_zarr.*cp -r"),
    "plain": (lambda s, path: opened(s).drop_encoding().to_zarr(path), "to_zarr.*cp -r"),
    "part": (lambda s, path: opened(s).isel(score=slice(3)).to_zarr(path), "to_zarr.*cp -r"),
    "array": (lambda s, path: opened(s).start_win.to_zarr(path), "to_zarr.*cp -r"),
    "older": (
        lambda s, path: opened(s).drop_encoding().to_zarr(path, zarr_format=2),
        "to_zarr.*cp -r",
    ),
}


@pytest.mark.parametrize("name", COPIES)
def test_a_copy_that_is_no_store(original, store, client, name):
    make, message = COPIES[name]
    make(original, store)
    before = contents(store.parent)
    with pytest.raises(fs.InputError, match=message):
        fs.open_solution(store).win()
    with pytest.raises(fs.InputError, match=message):
        fs.solve(original.rules, store, client=client)
    assert contents(store.parent) == before


def test_a_faithful_copy_by_xarray_opens(original, store):
    opened(original).to_zarr(store)
    assert fs.open_solution(store).win() == original.win()
