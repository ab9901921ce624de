import ast
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import zarr

import farkle_solver as fs
from in_process import as_csv, as_json, files_in, run

SETTINGS = {"goal": 600, "penalty.floor": -300, "penalty.farkles": 2, "end.rule": "equal_turns"}
SETTINGS["dice"] = 4  # so that the plain pass has few keeps, and few rows past the goal
CELL = (1, 9, 2, 1, 0)  # in chunk (1, 0)


@pytest.fixture(scope="module")
def original(tmp_path_factory, client):
    rules, store = fs.load_rules("facebook", settings=SETTINGS), tmp_path_factory.mktemp("v") / "s"
    return fs.solve(rules, store, client=client, full=True, chunk_steps=7).store


@pytest.fixture
def store(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def alter(store, name, cell, change):
    """Change values through Zarr itself, so that the checksums hold."""
    array = zarr.open_array(store / name, mode="r+")
    array[cell] = change(array[cell])


def edit_attributes(store, **changes):
    root = json.loads((store / "zarr.json").read_text())
    root["attributes"] |= changes
    (store / "zarr.json").write_text(json.dumps(root))


def test_a_sound_store_passes_and_is_left_alone(store, client):
    before = files_in(store.parent)
    found = fs.verify(store, client=client)
    assert (found.ok, found.sampled, found.problems) == (True, False, ())
    assert found.turns_checked == found.turns == 2 * 18**2 * 2**2
    assert found.chunks_checked == sum("c" in path.relative_to(store).parts for path in before)
    assert 0 < found.residual < 4e-9
    assert found.win_gap < 1e-13
    assert files_in(store.parent) == before


@pytest.mark.parametrize(
    ("chunk", "harm"),
    [
        ("start_win/c/0/1/2/0/0", "flip"),
        ("start_lose/c/0/2/0/0/0", "cut"),
        ("start_lose/c/0/0/0/0/0", "remove"),
        ("win/c/0/0/0/0/0/0/0", "flip"),
        ("score/c/0", "flip"),
        ("seat/c/0", "remove"),
        ("turn/c/0", "cut"),
        ("win/zarr.json", "remove"),
        ("start_win/zarr.json", "cut"),
        ("zarr.json", "cut"),
    ],
)
def test_damage_is_named(store, client, chunk, harm):
    data = bytearray((store / chunk).read_bytes())
    data[len(data) // 2] ^= 1
    (store / chunk).write_bytes(data if harm == "flip" else data[: len(data) // 2])
    if harm == "remove":
        (store / chunk).unlink()
    found = fs.verify(store, sample=True, client=client)
    assert not found.ok
    assert [chunk in problem for problem in found.problems] == [True]


def test_all_damage_is_named_at_once(store, client):
    chunks = ["dice/c/0", "start_win/c/0/0/1/0/0", "start_lose/c/0/2/2/0/0", "win/c/0/0/0/0/0/0/0"]
    for chunk in chunks:
        (store / chunk).unlink()
    found = fs.verify(store, client=client)
    assert [problem.split()[0] for problem in found.problems] == chunks
    assert found.residual is None
    assert f"`solve(rules, '{store}', full=True)` repairs it" in found.problems[-1]
    printed = run("verify", "--store", store, status=1).stdout
    assert f"`farkle solve --full --store {store}`" in printed


def test_one_altered_chance_is_found_under_valid_checksums(store, client):
    alter(store, "start_win", CELL, lambda win: win + 1e-8)
    alter(store, "start_lose", CELL, lambda lose: lose - 1e-8)
    found = fs.verify(store, client=client)
    assert not found.ok
    assert found.residual > 1e-8
    assert found.problems[0].startswith("start_win/c/0/1/0/0/0 differs from the plain pass")


def test_a_sample_finds_an_altered_chunk(store, client):
    chunk = (slice(None), slice(14, 18), slice(7, 14))
    alter(store, "start_win", chunk, lambda win: win - 1e-7)
    alter(store, "start_lose", chunk, lambda lose: lose + 1e-7)
    found = fs.verify(store, sample=True, client=client)
    assert (found.ok, found.sampled) == (False, True)
    assert any("start_win/c/0/2/1/0/0 differs" in problem for problem in found.problems)


@pytest.mark.parametrize(("name", "cell"), [("start_win", (0, 0, -1)), ("start_lose", (0, -1, 0))])
def test_a_chance_too_small_to_show_in_its_complement_is_checked(
    solved, tmp_path, client, name, cell
):
    rules = {"goal": 45, "dice": 2, "weights": [1, 9, 0, 0, 0, 0], "scoring": {"singles": {"1": 1}}}
    store = shutil.copytree(solved(fs.Rules.from_dict(rules)).store, tmp_path / "copy")
    assert zarr.open_array(store / name, mode="r")[cell].item() < 1e-12
    alter(store, name, cell, lambda chance: chance * (1 + 1e-6))
    assert fs.verify(store, client=client).residual == pytest.approx(1e-6, rel=0.01)


@pytest.mark.parametrize("change", [lambda lose: lose + 1e-12, lambda lose: float("inf")])
def test_win_and_lose_must_agree(store, client, change):
    alter(store, "start_lose", CELL, change)
    (problem,) = fs.verify(store, client=client).problems
    assert problem.startswith("start_win/c/0/1/0/0/0 and its start_lose")


def test_one_altered_cell_of_win_is_found(store, client):
    alter(store, "win", (*CELL, 17, 3), lambda win: win * (1 - 1e-10))
    found = fs.verify(store, client=client)
    assert [problem.split()[0] for problem in found.problems] == ["win/c/0/0/0/0/0/0/0"]
    assert found.win_gap == pytest.approx(1e-10, rel=0.01)


def test_a_store_is_held_to_the_tolerance_that_it_claims(tmp_path, client):
    store = tmp_path / "loose"
    fs.solve(fs.load_rules("facebook", goal=600, floor=-600), store, client=client, tol=1e-2)
    assert fs.verify(store, client=client).ok
    edit_attributes(store, tolerance=1e-9)
    assert not fs.verify(store, client=client).ok


def test_an_unfinished_store_is_not_ok(store):
    edit_attributes(store, complete=False)
    found = as_json("verify", "--store", store, status=1)
    assert (found["ok"], found["residual"]) == (False, None)
    assert "unfinished" in found["problems"][0]


def test_the_command_says_which_form_it_ran(store):
    whole, sample = (run("verify", "--store", store, *more).stdout for more in ([], ["--sample"]))
    assert re.search(r"all 2,592 turns.*result +ok$", whole, re.DOTALL)
    assert re.search(r"a sample.*result +sampled$", sample, re.DOTALL)
    (row,) = as_csv("verify", "--store", store, "--memory-limit", "8GB")
    assert (row["ok"], row["sampled"]) == ("true", "false")
    assert float(row["residual"]) < float(row["residual_allowed"])


def test_the_command_fails_on_damage(store, farkle):
    (store / "start_win/c/0/1/1/0/0").unlink()
    done = farkle("verify", "--store", store, status=1)
    assert "FAILED" in done.stdout
    assert "start_win/c/0/1/1/0/0" in done.stdout
    assert "start_win/c/0/1/1/0/0" in done.stderr


def test_the_plain_pass_imports_nothing_of_the_fast_one():
    script = "import sys, farkle_solver.verify.last_round; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    kernels = {name for name in loaded if name.startswith("farkle_kernels.")}
    assert kernels == {"farkle_kernels.compiling", "farkle_kernels.reference"}
    assert "farkle_solver.solver" not in loaded


def test_verify_takes_only_the_rules_and_the_stores_form_from_the_rest():
    trees = (ast.parse(p.read_text("utf-8")) for p in Path(fs.__file__).parent.glob("verify/*.py"))
    imports = [node for tree in trees for node in ast.walk(tree)]
    modules = {node.module for node in imports if isinstance(node, ast.ImportFrom)}
    allowed = {
        "farkle_kernels": {"reference"},
        "farkle_solver.game": {"dice", "grid", "hands", "odds", "rules", "scoring", "winning"},
        "farkle_solver.solver": {"game_store", "limits", "metadata"},
    }
    for package, names in allowed.items():
        assert {name.split(".")[-1] for name in modules if name.startswith(package)} == names
