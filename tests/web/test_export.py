"""The export and the two commands. None of this needs a browser."""

import base64
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import farkle_solver as fs
from in_process import as_json, run
from web_games import DOC, EQUAL, EXACT, FACEBOOK, PRECISION

VERSION_1 = Path(__file__).parents[1] / "data" / "export_v1.json"
VERSION_2 = VERSION_1.with_name("export_v2.json")
VERSION_3 = VERSION_1.with_name("export_v3.json")


def doc_block(language, start):
    blocks = re.findall(f"```{language}\n(.*?)```", DOC.read_text(encoding="utf-8"), re.DOTALL)
    (block,) = (block for block in blocks if block.startswith(start))
    return block


def test_the_precision_that_is_tested_is_the_one_documented():
    assert f"**{PRECISION} of each chance" in DOC.read_text(encoding="utf-8")


def test_an_export_of_version_1_is_replaced_by_the_same_game_in_version_2(solved, tmp_path):
    old, path = json.loads(VERSION_1.read_text()), shutil.copy(VERSION_1, tmp_path)
    solution = solved(fs.Rules.from_dict(old["rules"]))
    new = json.loads(fs.export(solution, path).read_bytes().decode("ascii"))
    assert (old["version"], new["version"]) == (1, 2)
    assert fs.Rules.from_dict(new["rules"]) == fs.Rules.from_dict(old["rules"])
    assert old.keys() <= new.keys() and old["game"].items() <= new["game"].items()
    assert decoded(new) == pytest.approx(decoded(old), rel=1e-8)


@pytest.mark.parametrize("path", [VERSION_2, VERSION_3], ids=["plain", "variant"])
def test_versions_2_and_3_are_still_what_is_written(solved, tmp_path, path):
    old = json.loads(path.read_text())
    solution = solved(fs.Rules.from_dict(old["rules"]))
    new = json.loads(fs.export(solution, tmp_path / "new.json").read_text())
    assert new.keys() == old.keys()
    for key in old.keys() - {"solver", "tolerance", "rules", "game", "starts"}:
        assert new[key] == old[key]
    assert old["game"].items() <= new["game"].items()
    assert decoded(new) == pytest.approx(decoded(old), rel=1e-8)


def test_a_variant_that_changes_nothing_is_written_as_version_2(solved, tmp_path):
    rules = fs.load_rules("basic", goal=300, settings={"dice": 2}, variant=fs.Variant())
    assert json.loads(fs.export(solved(rules), tmp_path / "game.json").read_text())["version"] == 2


def test_an_export_and_a_page_state_a_floor_that_the_rules_leave_out(solved, tmp_path):
    rules = {"goal": 1000, "scoring": {"singles": {"1": 500}}, "penalty": {"points": 2000}}
    solution = solved(fs.Rules.from_dict(rules))
    export = json.loads(fs.export(solution, tmp_path / "game.json").read_text())
    floor = solution.to_xarray().score.values[0]
    assert export["rules"]["penalty"]["floor"] == export["game"]["floor"] == floor < 0
    page = fs.page(solution, tmp_path / "game.html").read_text(encoding="utf-8")
    assert f"down to a floor of {floor:,}" in page


def test_the_documented_roll_is_a_real_one():
    rolls = json.loads(VERSION_1.read_text())["rolls"]
    assert json.loads(doc_block("json", '{"roll"')) in rolls


def test_the_documented_variant_is_a_real_one():
    documented = json.loads(doc_block("json", '{"memories"'))
    assert documented.items() <= json.loads(VERSION_3.read_text()).items()


def test_the_documented_hand_is_a_real_one(solved, tmp_path):
    export = json.loads(fs.export(solved(EXACT), tmp_path / "game.json").read_text())
    assert json.loads(doc_block("json", '{"dice"')) == export["models"][0]["hands"][0]


@pytest.mark.parametrize("command", ["export", "page"])
def test_piggybacking_is_refused_with_the_reason_before_any_solve(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    refusal = run(command, "--rules", "basic", "--set", "turn.piggyback=true", status=2).stderr
    assert "no room for the offers" in refusal and not list(tmp_path.iterdir())


def test_dice_that_are_too_slow_for_a_page_are_refused(solved, tmp_path, monkeypatch):
    monkeypatch.setattr("farkle_solver.play.pages.MOST_OPTIONS", 10)
    with pytest.raises(fs.InputError, match="Use fewer dice or fewer kinds"):
        fs.page(solved(FACEBOOK), tmp_path / "game.html")


def decoded(export):
    return np.frombuffer(base64.b64decode(export["starts"]), "<f8")


def test_the_starts_are_the_stores_own(solved, tmp_path):
    solution = solved(EQUAL)
    signed = decoded(json.loads(fs.export(solution, tmp_path / "game.json").read_text()))
    stored = solution.to_xarray()
    win, lose = stored.start_win.values.ravel(), stored.start_lose.values.ravel()
    assert np.array_equal(signed, np.where(win <= lose, win, -lose))


def test_basic_is_small(solved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    solved(fs.load_rules("basic"))
    for command, file in {"page": "basic.html", "export": "basic.json"}.items():
        assert "Wrote" in run(command, "--rules", "basic", "--output", file).stdout
    assert (tmp_path / "basic.json").stat().st_size < 1e6
    assert (tmp_path / "basic.html").stat().st_size < 2e6


@pytest.mark.slow
def test_facebook_is_small(solved, tmp_path):
    solution = solved(fs.load_rules("facebook"))
    path = fs.export(solution, tmp_path / "facebook.json")
    assert path.stat().st_size < 8e6


def test_each_replaces_only_its_own_file(solved, tmp_path):
    solution, path = solved(FACEBOOK), tmp_path / "out"
    for write, other in [(fs.export, fs.page), (fs.page, fs.export)]:
        written = write(solution, path, force=True).read_bytes()
        assert write(solution, path).read_bytes() == written
        with pytest.raises(fs.InputError, match="did not write it"):
            other(solution, path)
        assert path.read_bytes() == written


@pytest.mark.parametrize(
    ("command", "default", "limit"),
    [("export", "farkle.json", "25,000,000"), ("page", "farkle.html", "4,000,000")],
)
def test_refusals_come_before_any_solve(solved, tmp_path, monkeypatch, command, default, limit):
    store = solved(EQUAL).store
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path / "home"))
    assert limit in run(command, "--goal", "100k", status=2).stderr
    (tmp_path / default).write_text("mine")
    assert "--force" in run(command, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    forced = as_json(command, "--store", store, "--force")
    path = (tmp_path / default).resolve()
    assert forced == {"output": str(path), "bytes": path.stat().st_size}
