import shutil
from pathlib import Path

import pytest

import farkle_solver as fs
from faults.rig import CHUNK_STEPS, RULES, Rig


@pytest.fixture
def rig(tmp_path_factory, undisturbed):
    rig = Rig(tmp_path_factory.mktemp("rig"))
    yield rig
    rig.close()


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, client):
    """The game, solved in full with no fault. That also compiles the kernels for all processes."""
    store = tmp_path_factory.mktemp("undisturbed") / "game.zarr"
    return Path(fs.solve(RULES, store, client=client, full=True, chunk_steps=CHUNK_STEPS).store)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "game.zarr"


@pytest.fixture
def finished(undisturbed, store):
    """A copy to damage."""
    return Path(shutil.copytree(undisturbed, store))
