"""Plans, the memory limit, and refusing what will not fit."""

import json

import pytest

import farkle_solver as fs
from benchmarks.harness import time_farkle
from farkle_solver.cluster.connect import ClusterChoice
from faults.rig import RULES, contents


def test_the_plan_counts_what_a_solve_makes(undisturbed):
    made = fs.plan(RULES, full=True, chunk_steps=13)
    files = [
        sum("/c/" in str(path) for path in contents(undisturbed / n)) for n in ("start_win", "win")
    ]
    assert files == [made.chunks, made.win_chunks]
    assert made.disk / 2 < fs.store_info(undisturbed).size < 2 * made.disk


def test_plan_touches_nothing(farkle, tmp_path):
    arguments = ("plan", "--floor", -10_000, "--full", "--memory-limit", "2GB", "--format", "json")
    made = json.loads(farkle(*arguments, env={"FARKLE_HOME": str(tmp_path / "home")}).stdout)
    assert made["states"] == 1_732_644_000
    assert made["memory"] < 2e9 < made["disk"]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"memory_limit": "50MB"}, "needs about .* of memory"),
        ({"memory_limit": "plenty"}, "no size"),
        ({"workers": 0}, "from 1 up"),
        ({"workers": 2, "scheduler": "tcp://127.0.0.1:1"}, "do not go together"),
    ],
)
def test_what_cannot_run_is_refused_at_the_start(store, options, message):
    with pytest.raises(fs.InputError, match=message):
        fs.solve(RULES, store, **options)
    assert not list(store.parent.iterdir())


def test_a_process_past_its_limit_is_stopped():
    ClusterChoice(memory_limit="1TB").check_memory()
    with pytest.raises(fs.RunError, match="past the memory limit of 20 MB"):
        ClusterChoice(memory_limit="20MB").check_memory()


@pytest.mark.slow
def test_a_table_larger_than_the_limit(store, undisturbed):
    game = ("--goal", 5000, "--floor", -2000)  # 1.2 GB of cells
    run = time_farkle("solve", *game, "--full", "--memory-limit", "600MB", "--store", store)
    assert run.peak_bytes < 600e6
    assert fs.store_info(store).full


def test_list_leaves_out_what_it_cannot_read(finished, monkeypatch, caplog):
    monkeypatch.setenv("FARKLE_HOME", str(finished.parent))
    finished.with_name("other.zarr").write_text("a file")
    [found] = fs.list_stores()
    assert (found.rules, found.complete, found.full) == (RULES, True, True)
    assert found.size == sum(len(data) for _, data in contents(finished).values())
    assert "other.zarr" in caplog.text
