"""The export, its documented reader, and the two commands. None of this needs a browser."""

import base64
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import farkle_solver as fs
from in_process import as_json, run
from random_rules import random_rules
from web_games import (
    DOC,
    EQUAL,
    FACEBOOK,
    GREED,
    HIGH_ENTRY,
    LONG_ODDS,
    PRECISION,
    close_to,
    questions,
)

VERSION_1 = Path(__file__).parents[1] / "data" / "export_v1.json"


def doc_block(language, start):
    blocks = re.findall(f"```{language}\n(.*?)```", DOC.read_text(encoding="utf-8"), re.DOTALL)
    (block,) = (block for block in blocks if block.startswith(start))
    return block


@pytest.fixture
def load(tmp_path):
    (tmp_path / "reader.py").write_text(doc_block("python", "import base64"))
    return runpy.run_path(tmp_path / "reader.py")["load"]


def check_reader(reader, solution, asked):
    value, advise = reader
    for state, roll in asked:
        true = solution.value(**state)
        assert value(**state)[0] == close_to(true.win), state
        assert -value(**state, frame=1)[0] == close_to(true.lose), state
        plays = {tuple(play.keep): play for play in solution.plays(roll, **state) if play.keep}
        turn = {name: number for name, number in state.items() if name != "dice"}
        advice = advise(roll, **turn, frame=int(true.win > 0.5))
        assert {tuple(keep) for _, _, keep in advice} == set(plays)
        for _, action, keep in advice[:1]:
            chosen, best = plays[tuple(keep)], next(iter(plays.values()))
            assert (chosen.win, chosen.lose) == (close_to(best.win), close_to(best.lose))
            assert action == chosen.action, (state, roll)


@pytest.mark.parametrize("rules", [FACEBOOK, LONG_ODDS, GREED, EQUAL, HIGH_ENTRY])
def test_the_documented_reader_agrees(load, solved, tmp_path, rules):
    solution = solved(rules)
    asked = questions(rules, 6 if rules.dice > 4 else 20)  # plain Python is slow with many dice
    check_reader(load(fs.export(solution, tmp_path / "game.json")), solution, asked)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
def test_the_documented_reader_agrees_under_random_rules(load, solved, tmp_path, seed):
    solution = solved(fs.Rules.from_dict(random_rules(seed)))
    reader = load(fs.export(solution, tmp_path / "game.json"))
    check_reader(reader, solution, questions(solution.rules, 8))


def test_the_reader_keeps_tiny_chances_at_both_ends(load, solved, tmp_path):
    solution = solved(LONG_ODDS)
    value, _ = load(fs.export(solution, tmp_path / "game.json"))
    ahead = {"turn": 4950, "dice": 1}
    assert 0 < value(opponent=4950)[0] == close_to(solution.win(opponent=4950))
    assert 0 < -value(**ahead, frame=1)[0] == close_to(solution.lose(**ahead))
    assert f"**{PRECISION} of each chance" in DOC.read_text(encoding="utf-8")


def test_version_1_still_reads_and_is_still_what_is_written(load, solved, tmp_path):
    old = json.loads(VERSION_1.read_text())
    solution = solved(fs.Rules.from_dict(old["rules"]))
    value, _ = load(VERSION_1)
    for state, _ in questions(solution.rules, 20):
        assert value(**state)[0] == pytest.approx(solution.win(**state), rel=1e-8)
    new = json.loads(fs.export(solution, tmp_path / "new.json").read_text())
    assert (new["version"], new["rolls"]) == (1, old["rolls"])
    assert old.keys() <= new.keys() and old["game"].items() <= new["game"].items()
    assert decoded(new) == pytest.approx(decoded(old), rel=1e-8)


def decoded(export):
    return np.frombuffer(base64.b64decode(export["starts"]), "<f8")


def test_the_starts_are_the_stores_own(solved, tmp_path):
    solution = solved(EQUAL)
    signed = decoded(json.loads(fs.export(solution, tmp_path / "game.json").read_text()))
    stored = solution.to_xarray()
    win, lose = stored.start_win.values.ravel(), stored.start_lose.values.ravel()
    assert np.array_equal(signed, np.where(win <= lose, win, -lose))


def test_the_documented_examples_run_and_basic_is_small(farkle, solved, load, tmp_path):
    solved(fs.load_rules("basic"))
    for line in doc_block("sh", "farkle page").splitlines():
        assert "Wrote" in farkle(*line.partition("#")[0].split()[1:], cwd=tmp_path).stdout
    assert (tmp_path / "basic.json").stat().st_size < 1e6
    assert (tmp_path / "basic.html").stat().st_size < 2e6
    example = [sys.executable, "-S", "-c", doc_block("python", "from reader")]  # no packages
    assert subprocess.check_output(example, cwd=tmp_path, text=True).startswith("(0.53695303")
    rolls = json.loads((tmp_path / "basic.json").read_text())["rolls"]
    assert json.loads(doc_block("json", '{"roll"')) in rolls


@pytest.mark.slow
def test_facebook_is_small(solved, load, tmp_path):
    solution = solved(fs.load_rules("facebook"))
    path = fs.export(solution, tmp_path / "facebook.json")
    assert path.stat().st_size < 8e6
    check_reader(load(path), solution, questions(solution.rules, 30))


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
