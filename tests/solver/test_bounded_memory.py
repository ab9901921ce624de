"""Under a memory limit, the sweeps' chunks wait in the store."""

import platform

import numpy as np
import psutil
import pytest
import xarray as xr
from distributed import Scheduler

import farkle_solver as fs
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.progress import listening
from in_process import files_in, run


@pytest.mark.slow
def test_chunks_in_the_store_give_the_same_bits_and_leave_nothing(tmp_path, client, monkeypatch):
    rules, buffers = fs.load_rules(goal=1500, floor=-1000), []
    fs.solve(rules, tmp_path / "held", client=client, chunk_steps=16)
    monkeypatch.setattr("farkle_solver.solver.writer.buffers_in_store", lambda *_: True)
    with listening(lambda _: buffers.append(len(list(tmp_path.glob("stored/*/sweeps/*"))))):
        fs.solve(rules, tmp_path / "stored", client=client, chunk_steps=16)
    held, stored = (
        {str(p.relative_to(folder)): data for p, (data, _) in files_in(folder).items()}
        for folder in (tmp_path / "held", tmp_path / "stored")
    )
    assert held.keys() == stored.keys()
    assert all(held[name] == stored[name] for name in held if "/c/" in name)
    assert 2 <= max(buffers) < fs.store_info(tmp_path / "stored").sweeps


@pytest.mark.parametrize("in_store", [False, True])
@pytest.mark.slow
def test_dask_forgets_old_sweeps_and_no_bit_changes(in_store, tmp_path, monkeypatch):
    def known_sweeps():
        keys = [key for scheduler in list(Scheduler._instances) for key in list(scheduler.tasks)]
        return {key[0] for key in keys if key[0].startswith("sweep-")}

    def solve(most):
        monkeypatch.setattr("farkle_solver.solver.sweeps.run._MOST_REMEMBERED", most)
        rules, earlier, sweeps = fs.load_rules(goal=1500, floor=-1000), known_sweeps(), []
        with listening(lambda _: sweeps.append(len(known_sweeps() - earlier))):
            solution = fs.solve(rules, tmp_path / str(most), workers=2, chunk_steps=16)
        return max(sweeps), solution.residuals, xr.open_zarr(solution.store).start_win.values

    monkeypatch.setattr("farkle_solver.solver.writer.buffers_in_store", lambda *_: in_store)
    (many, residuals, starts), (few, same_residuals, same_starts) = solve(10**6), solve(15)
    assert few <= 6 < len(residuals) <= many
    assert (same_residuals, same_starts.tobytes()) == (residuals, starts.tobytes())


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc keeps the gaps")
def test_the_gaps_between_arrays_do_not_count_against_the_limit():
    kept = [np.ones(10_000) for _ in range(3000)][::10]
    with_gaps = psutil.Process().memory_info().rss
    ClusterChoice(memory_limit=with_gaps - 100_000_000).check_memory()
    assert psutil.Process().memory_info().rss < with_gaps - 5 * sum(array.nbytes for array in kept)


def test_a_limit_trades_memory_for_disk():
    rules = fs.load_rules(goal=100_000)
    free, limited = (fs.plan(rules, workers=2, memory_limit=size) for size in ("2GB", "600MB"))
    assert limited.memory < 600e6 < free.memory
    assert limited.disk > free.disk
    assert limited.chunk_steps == free.chunk_steps


@pytest.mark.parametrize(
    "command",
    [
        ("match", "bank-at:300", "bank-at:400"),
        pytest.param(("sheet",), marks=pytest.mark.slow),
        ("bounds",),
    ],
)
def test_every_command_honours_the_limit(command, solved):
    solved(fs.load_rules(goal=500, floor=0))
    refusal = run(*command, "--goal", 500, "--floor", 0, "--memory-limit", "50MB", status=2).stderr
    assert "the memory limit is 50.0 MB" in refusal
