"""Real processes for the fault tests, all on loopback, and the game that they solve."""

import contextlib
import shlex
import subprocess
import sys

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from faults.processes import Process

RULES = fs.load_rules("facebook", goal=1500, floor=-1000)
CHUNK_STEPS = 13
GAME = ("--goal", 1500, "--floor", -1000, "--chunk-steps", CHUNK_STEPS)
# Smaller still: one with a penalty, whose `win` has four chunks, and one with a last turn.
GAMES = [
    fs.load_rules("facebook", goal=1000, floor=-600),
    fs.load_rules("basic", goal=1000, settings={"end.rule": "final_turn"}),
]
# For three players, with ten scores each.
_TABLE = {"dice": 3, "penalty.points": 100, "penalty.farkles": 2}
TABLES = {"penalty": fs.load_rules("basic", goal=400, floor=-100, players=3, settings=_TABLE)}
TABLES["offers"] = TABLES["penalty"].with_settings({"turn.piggyback": True})

# The command, saving every sweep, with time between them to strike, and with short-lived locks.
_PACED = """
import time
from farkle_solver.cli.main import main
from farkle_solver.solver.sweeps import run as sweeps
from farkle_solver.store import lock

sweeps.CHECKPOINT_SECONDS = 0
lock.HEARTBEAT_SECONDS, lock.LAPSE_SECONDS = 0.2, 3
report = sweeps.report
sweeps.report = lambda progress: (report(progress), time.sleep(0.1 * progress.milestone))
main()
"""


class Rig:
    """Starts processes, and ends them all afterwards."""

    def __init__(self, folder):
        self._folder, self._started = folder, []

    def start(self, *command, **options):
        self._started.append(Process(command, self._folder, **options))
        return self._started[-1]

    def solve(self, store, *arguments, paced=True, game=GAME, within=(), **options):
        """A run that is not `paced` is the command just as users start it."""
        options.setdefault("forked", paced and not (within or options))
        program = ("-c", _PACED) if paced else ("-m", "farkle_solver")
        arguments = ("solve", *game, "--store", store, "--format", "json", *arguments)
        return self.start(*within, sys.executable, *program, *arguments, **options)

    def scheduler(self, *arguments, python=(sys.executable,), **options):
        options.setdefault("forked", len(python) == 1 and not options)
        process = self.start(
            *(*python, "-m", "distributed.cli.dask_scheduler", "--port", 0),
            *(*_LOOPBACK, *arguments),
            **options,
        )
        process.address = process.says(r"Scheduler at: +(\S+)")[1]
        return process

    def worker(self, scheduler, *arguments, python=(sys.executable,), **options):
        options.setdefault("forked", len(python) == 1 and not options)
        return self.start(
            *(*python, "-m", "distributed.cli.dask_worker", scheduler.address, "--no-nanny"),
            *("--nthreads", 1, "--local-directory", self._folder, *_LOOPBACK, *arguments),
            **options,
        )

    def close(self):
        for process in self._started:
            process.close()


_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def with_own_disk(folder, size="64m", then="true"):
    """A command prefix under which `folder` is a new tmpfs that no other process sees."""
    script = f'mount -t tmpfs -o size={size} none {shlex.quote(str(folder))} && {then} && exec "$@"'
    return needing_namespaces("unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh")


def needing_namespaces(*prefix):
    if subprocess.run(["env", *prefix, "true"], capture_output=True).returncode:
        pytest.skip("this system allows no private namespaces")
    return prefix


def saved_sweeps(store):
    with contextlib.suppress(fs.InputError):
        return fs.store_info(store).sweeps
    return 0


def bare(store, **options):
    return xr.open_zarr(str(store), chunks=None, **options)


def assert_right(store, undisturbed, full=False):
    """Every stored chance is within the tolerance of an undisturbed run's."""
    found, expected = bare(store), bare(undisturbed)
    for name in ["start_win", "start_lose", *["win"] * full]:
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-9, atol=0, equal_nan=False)
    assert found.attrs["complete"]


def assert_tidy(store):
    """Nothing is left but the arrays."""
    assert [path.name for path in store.parent.glob(f"{store.stem}.*")] == [store.name]
    assert not [*store.rglob("*.partial"), *store.glob("checkpoint")]


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}
