"""Under a memory limit, the sweeps' chunks wait in the store."""

import pytest

import farkle_solver as fs
from farkle_solver.cluster.progress import listening
from in_process import files_in, run


def test_chunks_in_the_store_give_the_same_bits_and_leave_nothing(tmp_path, client, monkeypatch):
    rules, shelves = fs.load_rules(goal=1500, floor=-1000), []
    fs.solve(rules, tmp_path / "held", client=client, chunk_steps=16)
    monkeypatch.setattr("farkle_solver.solver.writers.shelves_in_store", lambda *_: True)
    with listening(lambda _: shelves.append(len(list(tmp_path.glob("stored/*/sweeps/*"))))):
        fs.solve(rules, tmp_path / "stored", client=client, chunk_steps=16)
    held, stored = (
        {str(p.relative_to(folder)): data for p, (data, _) in files_in(folder).items()}
        for folder in (tmp_path / "held", tmp_path / "stored")
    )
    assert held.keys() == stored.keys()
    assert all(held[name] == stored[name] for name in held if "/c/" in name)
    assert 2 <= max(shelves) < fs.store_info(tmp_path / "stored").sweeps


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
