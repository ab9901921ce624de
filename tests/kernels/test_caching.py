import errno
import os
import shutil
import subprocess
import sys
import types
from pathlib import Path

import numba
import pytest

import farkle_kernels
import farkle_solver as fs
from farkle_kernels.compiling import SOURCE_DIGEST, kernel
from farkle_solver.cluster.worker_check import build

NOTICE = "Compiling the kernels"
# Lists what Numba compiles while a game unlike any other in the tests is solved and questioned.
SCRIPT = """
import sys
from numba.core import event
import farkle_solver as fs

with event.install_recorder("numba:compile") as compiled:
    rules = fs.load_rules("greed", goal=400, settings={"dice": 4, "penalty.points": 150,
        "penalty.floor": -100, "end.rule": "equal_turns", "turn.must_roll_hot_dice": True})
    solution = fs.solve(rules, sys.argv[1], full=True)
    solution.table(), solution.plays("15", turn=300), fs.verify(solution)
print(*{e.data["dispatcher"].py_func.__name__ for _, e in compiled.buffer})
"""


@pytest.mark.slow
def test_other_rules_in_another_process_compile_nothing(client, tmp_path):
    first = fs.solve(fs.load_rules("basic", goal=300), tmp_path / "first", client=client)
    first.win(), fs.verify(first, client=client)
    command = [sys.executable, "-c", SCRIPT, tmp_path / "second"]
    assert subprocess.check_output(command, text=True).split() == []


@pytest.mark.slow
def test_a_cached_kernel_throws_dice_in_a_process_that_compiles_nothing(farkle):
    """Only a generator needs Numba's runtime, which compiling would set up unasked."""
    command = "simulate", "bank-at:300", "bank-at:400", "--rules", "basic", "--seed", 1
    first, second = (farkle(*command, "--games", 100) for _ in range(2))
    assert NOTICE not in second.stderr
    assert second.stdout == first.stdout


@pytest.mark.slow
def test_kernels_run_with_nowhere_to_cache_them(farkle, tmp_path):
    """A file stands where each cache folder would go, which stops the superuser too."""
    source, copy = Path(farkle_kernels.__file__).parent, tmp_path / "site/farkle_kernels"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for package in copy.rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    (tmp_path / "file").touch()
    env = {name: str(tmp_path / "file/x") for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR")}
    env["PYTHONPATH"] = os.fspath(copy.parent)
    done = farkle("solve", "--rules", "basic", "--goal", 2000, "--store", tmp_path / "s", env=env)
    assert NOTICE in done.stderr
    assert "0.578759" in done.stdout
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.fixture
def halve(tmp_path, monkeypatch):
    """Makes one small kernel afresh, as a new process would, with its cache in `tmp_path`."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return lambda: kernel(types.FunctionType(_halve.__code__, globals()))


def _halve(number):
    return number / 2


def test_a_kernel_comes_from_its_cache_unless_that_is_cut_short(halve, tmp_path):
    assert halve()(3) == 1.5
    for suffix in ("nbi", "nbc"):
        [file] = tmp_path.rglob(f"*.{suffix}")
        file.write_bytes(file.read_bytes()[:40])
        recompiled, cached = halve(), halve()
        assert recompiled(3) == cached(3) == 1.5
        assert not recompiled.stats.cache_hits and cached.stats.cache_hits


def test_a_cache_that_cannot_be_saved_stops_nothing(halve, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "replace", full)
    assert halve()(3) == 1.5


def test_builds_for_other_types_or_cpus_share_no_file(halve, tmp_path, monkeypatch):
    """In a shared index, two that are saved at once could get each other's code."""
    halve()(3), halve()(3.0)
    other = ("x86_64-unknown-linux-gnu", "another-cpu", "")
    monkeypatch.setattr(numba.core.codegen.CPUCodegen, "magic_tuple", lambda _: other)
    halve()(3)
    assert [len(list(tmp_path.rglob(f"*.{suffix}"))) for suffix in ("nbi", "nbc")] == [3, 3]


@pytest.mark.slow
def test_the_digests_follow_files_into_deeper_folders(tmp_path):
    for package in (farkle_kernels, fs):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(package.__file__).parent, tmp_path / package.__name__, ignore=ignore)
    script = "from farkle_solver.cluster.worker_check import *; print(SOURCE_DIGEST, build())"

    def digests_with(name):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("LIMIT = 1\n")
        return subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split()

    first = digests_with("farkle_solver/cli/deep/extra.py")
    assert first == [SOURCE_DIGEST.encode(), build().encode()]
    second = digests_with("farkle_solver/policies/deep/cli/extra.py")
    assert second[0] == first[0] and second[1] != first[1]
    third = digests_with("farkle_kernels/policies/deep/extra.py")
    assert third[0] != second[0] and third[1] != second[1]
