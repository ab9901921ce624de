"""What users stored with the release is still found, and opens whole."""

import base64
import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from in_process import as_json, files_in
from released import cases
from released.comparing import TOLERANCE, breaks, recorded

TESTS = Path(__file__).parents[1]
RULES, KILLED = recorded("rules"), recorded("unfinished")


@pytest.fixture
def own_folder(tmp_path):
    with cases.inside(tmp_path):
        yield tmp_path / "home"


@pytest.mark.parametrize("words", RULES)
def test_saved_rules_load_as_the_same_game(words, tmp_path):
    released, file = RULES[words], tmp_path / "saved.toml"
    file.write_text(released["toml"], encoding="utf-8")
    rules = fs.Rules.from_dict(released["dict"])
    assert (rules.identity, rules.name) == (released["identity"], released["dict"]["name"])
    assert breaks(released["dict"], rules.to_dict()) == []
    assert fs.load_rules(file) == rules
    assert as_json("rules", *shlex.split(words))["identity"] == released["identity"]


@pytest.mark.parametrize("words", RULES)
def test_a_store_is_looked_for_under_its_released_name(words, own_folder, client):
    """Another game lies under that name, so a solve that looks there is refused at once."""
    store = own_folder / RULES[words]["store"]
    store.mkdir(parents=True)
    shutil.copy(cases.UNFINISHED / "zarr.json", store)
    with pytest.raises(fs.InputError, match=re.escape(store.name)):
        fs.solve(fs.Rules.from_dict(RULES[words]["dict"]), client=client)


def test_an_unfinished_store_is_listed_and_left_alone(own_folder):
    store = shutil.copytree(cases.UNFINISHED, own_folder / KILLED["store"])
    before = files_in(store)
    (found,) = fs.list_stores()
    assert (found.complete, found.residuals) == (False, tuple(KILLED["saved"]))
    assert files_in(store) == before


@pytest.mark.parametrize("named", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_unfinished_store_resumes_from_its_checkpoint(named, own_folder, client):
    store = shutil.copytree(cases.UNFINISHED, own_folder / KILLED["store"])
    if named:
        opening = as_json("solve", "--store", store)["win"]
    else:
        opening = fs.solve(fs.store_info(store).rules, client=client).opening
    assert opening == pytest.approx(KILLED["opening"], rel=TOLERANCE)

    found, saved = fs.store_info(store), KILLED["saved"]
    assert (found.complete, found.chunk_steps) == (True, KILLED["chunk_steps"])
    assert list(found.residuals[: len(saved)]) == saved
    assert found.residuals[len(saved)] < saved[0] / 2  # a fresh start would repeat the first
    with xr.open_zarr(store) as game:
        for name, chances in KILLED["starts"].items():
            np.testing.assert_allclose(game[name].values.ravel(), chances, rtol=TOLERANCE)
    assert fs.verify(store, client=client).ok


def test_the_export_is_written_as_it_was_and_replaces_a_released_one(own_folder, client):
    def read(path):
        data = json.loads(path.read_bytes().decode("ascii"))
        starts = np.frombuffer(base64.b64decode(data.pop("starts")), "<f8")
        return data, np.where(np.signbit(starts), 1 + starts, starts)

    file = Path(shutil.copy(TESTS / "data" / "export_v1.json", "export.json"))
    released, released_starts = read(file)
    file.write_text(file.read_text().replace('"starts":"', '"starts":"AAAA'))  # to see it replaced
    fs.export(fs.solve(fs.Rules.from_dict(released["rules"]), client=client), file)
    today, starts = read(file)
    assert breaks(released, today) == []
    np.testing.assert_allclose(starts, released_starts, rtol=TOLERANCE)
