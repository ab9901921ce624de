import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import farkle_kernels
import farkle_solver as fs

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


def test_other_rules_in_another_process_compile_nothing(client, tmp_path):
    first = fs.solve(fs.load_rules("basic", goal=300), tmp_path / "first", client=client)
    first.win(), fs.verify(first, client=client)
    command = [sys.executable, "-c", SCRIPT, tmp_path / "second"]
    assert subprocess.check_output(command, text=True).split() == []


@pytest.mark.slow
def test_kernels_run_with_nowhere_to_cache_them(farkle, tmp_path):
    """A file stands where each cache folder would go, which stops the superuser too."""
    source, copy = Path(farkle_kernels.__file__).parent, tmp_path / "site/farkle_kernels"
    shutil.copytree(source, copy, ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "__pycache__").touch()
    (tmp_path / "file").touch()
    env = {name: str(tmp_path / "file/x") for name in ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR")}
    env["PYTHONPATH"] = os.fspath(copy.parent)
    done = farkle("solve", "--rules", "basic", "--goal", 2000, "--store", tmp_path / "s", env=env)
    assert NOTICE in done.stderr
    assert "0.578759" in done.stdout
    assert not list(tmp_path.rglob("*.nbi"))
