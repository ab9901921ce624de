"""Signals, kills and full disks: the run stops cleanly, and the same command resumes."""

import os
import signal
import sys
import time

import pytest

import farkle_solver as fs
import in_process
from faults.processes import until
from faults.rig import (
    GAME,
    RULES,
    assert_right,
    assert_tidy,
    bare,
    contents,
    saved_sweeps,
    with_own_disk,
)

slow = pytest.mark.slow
SIGNALS = pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["INT", "TERM"])
WIDE = ("--goal", 3000, "--floor", -1000)  # a game whose `win` has many chunks


def interrupt(run, number):
    run.send(number)
    run.ends(130)
    assert run.err.count("Interrupted") == 1
    assert "same command again to resume" in run.err.splitlines()[-1]
    assert not run.survivors()


@pytest.mark.parametrize("number", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=slow)])
def test_a_signal_among_the_sweeps(rig, store, undisturbed, client, number):
    run = rig.solve(store)
    run.says("sweep 3")
    interrupt(run, number)
    assert not store.with_suffix(".zarr.lock").exists()
    assert saved_sweeps(store) >= 2
    fs.solve(RULES, store, client=client)
    assert_right(store, undisturbed)


@slow
@SIGNALS
@pytest.mark.parametrize("library", ["numpy", "llvmlite", "numcodecs"])
def test_a_signal_among_the_imports(rig, store, number, library):
    run = rig.solve(store, paced=False, game=WIDE)
    maps = f"/proc/{run.pid}/maps"
    if not os.access(maps, os.R_OK):
        pytest.skip("needs /proc")
    with open(maps) as file:  # noqa: PTH123
        until(lambda: not file.seek(0) and library in file.read())
    interrupt(run, number)


@slow
def test_signals_in_the_first_compile(rig, store, tmp_path, undisturbed):
    env = {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for number, seconds in ((signal.SIGINT, 0.5), (signal.SIGTERM, 1.5)):
        run = rig.solve(store, paced=False, env=env)
        run.says("Compiling")
        time.sleep(seconds)
        interrupt(run, number)
    rig.solve(store, paced=False, env=env).ends()
    assert_right(store, undisturbed)


@slow
@SIGNALS
def test_a_signal_while_win_is_written(rig, store, number):
    run = rig.solve(store, "--full", game=WIDE)
    until((store / "win/c").exists)
    interrupt(run, number)
    assert fs.store_info(store).complete
    assert "win" not in bare(store)


def test_a_killed_driver_resumes_at_once(rig, store, undisturbed):
    run = rig.solve(store)
    until(lambda: saved_sweeps(store) >= 3)
    run.kill()
    saved = fs.store_info(store)
    assert not saved.complete
    with pytest.raises(fs.InputError, match=f"unfinished, with {saved.sweeps} sweeps saved"):
        fs.open_solution(store)
    (store / f"start_win/zarr.{'0' * 32}.partial").write_text("cut short")
    notes = rig.solve(store, game=(), paced=False, forked=True).ends().err
    assert f"Resuming after sweep {saved.sweeps}." in notes
    assert "lapse" not in notes
    assert_right(store, undisturbed)
    assert_tidy(store)
    # The saved sweeps were really used.
    assert fs.store_info(store).sweeps <= fs.store_info(undisturbed).sweeps + 1


@slow
def test_full_resumes_after_a_kill(rig, store):
    rig.solve(store, game=WIDE, paced=False, forked=True).ends()
    starts = contents(store / "start_win") | contents(store / "start_lose")
    run = rig.solve(store, "--full", game=WIDE)
    first = store / "win/c/0/0/0/0/0/0/0"
    until(first.exists)
    run.kill()
    written = first.stat().st_mtime_ns
    assert "win" not in bare(store)
    lazy = fs.open_solution(store).to_xarray().win.compute()
    assert "sweep" not in rig.solve(store, "--full", game=WIDE).ends().err
    assert first.stat().st_mtime_ns == written
    assert contents(store / "start_win") | contents(store / "start_lose") == starts
    assert bare(store).win.equals(lazy)
    assert_tidy(store)


_LIMITING_FILES = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
os.execv(sys.argv[2], sys.argv[2:])
"""


def with_files_up_to(size):
    """A command prefix. The output goes through a pipe, which the limit does not bind."""
    piped = ("bash", "-o", "pipefail", "-c", '"$@" 2>&1 | cat >&2', "bash")
    return *piped, sys.executable, "-c", _LIMITING_FILES, size


@slow
@pytest.mark.parametrize("size", [10, 8_000, 100_000], ids=["lock", "checkpoint", "win"])
@pytest.mark.slow
def test_a_write_that_fails(rig, store, undisturbed, client, size):
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    run = rig.solve(store, "--full", within=with_files_up_to(size), env=env).ends(1)
    assert f"Error: Cannot write {store}: " in run.err
    assert not store.with_suffix(".zarr.lock").exists()
    fs.solve(RULES, store, client=client, full=True)
    assert_right(store, undisturbed, full=True)
    assert_tidy(store)


_FILL_THEN_FREE = """
"$@" & solve=$!
until [ -e game.zarr/checkpoint/signed/c ]; do sleep 0.02; done
cat /dev/zero > filler 2> /dev/null
wait $solve; echo "status $?" >&2
rm filler && "$@" && cp -r game.zarr ..
"""


@slow
def test_a_disk_that_fills_up(rig, store, undisturbed):
    disk = store.with_name("disk")
    disk.mkdir()
    within = (*with_own_disk(disk, "8m", f"cd {disk}"), "sh", "-c", _FILL_THEN_FREE, "sh")
    run = rig.solve("game.zarr", within=within).ends()
    assert "No space left on device" in run.err
    assert "will resume.\nstatus 1" in run.err
    assert_right(store, undisturbed)


@slow
def test_a_disk_that_is_clearly_too_small(rig, tmp_path):
    within = with_own_disk(tmp_path, "1m")
    assert "of disk" in rig.solve(tmp_path / "s.zarr", "--full", within=within).ends(2).err


_INTERRUPTED_CALLER = """
import os, signal, sys, time
import farkle_solver as fs
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.progress import listening

def interrupt(progress):
    if progress.stage == "sweep 2":
        os.kill(os.getpid(), signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
rules = fs.load_rules("facebook", goal=1500, floor=-1000)
with ClusterChoice(workers=2).connect() as client:
    try:
        with listening(interrupt):
            fs.solve(rules, sys.argv[1], client=client, chunk_steps=13)
    except KeyboardInterrupt as error:
        kept = error  # as a notebook does, with every frame of its traceback
    assert "resume" in str(kept)
    for _ in range(2):
        while client.cluster.scheduler.tasks:
            time.sleep(0.01)
        assert client.submit(sum, [1, 2]).result() == 3
        fs.solve(rules, sys.argv[1], client=client)
"""


@slow
def test_a_callers_client_is_left_usable_and_clean(rig, store, undisturbed):
    rig.start(sys.executable, "-c", _INTERRUPTED_CALLER, store, forked=True).ends()
    assert_right(store, undisturbed)


@slow
def test_info_and_list_during_a_run(rig, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    run = rig.solve(tmp_path / "game.zarr")
    until(lambda: saved_sweeps(tmp_path / "game.zarr") >= 2)
    run.send(signal.SIGSTOP)
    [found] = fs.list_stores()
    assert not found.complete and found.size > 0
    text = in_process.run("info", *GAME[:4], "--store", found.store).stdout
    assert "running" in text and f"{found.sweeps} saved" in text
    assert "running" in in_process.run("list").stdout


@slow
def test_the_resume_command_keeps_the_tolerance(rig, store):
    run = rig.solve(store, "--tol", 1e-12)
    until(lambda: saved_sweeps(store) >= 1)
    run.kill()
    with pytest.raises(fs.InputError, match=r"solve\(rules, .*tol=1e-12\)"):
        fs.open_solution(store)
    rig.solve(store, game=(), paced=False, forked=True).ends()
    assert fs.store_info(store).tol == 1e-12
