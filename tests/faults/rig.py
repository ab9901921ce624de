"""Real processes for the fault tests, all on loopback, and the game that they solve."""

import contextlib
import json
import os
import re
import shlex
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import psutil
import pytest
import xarray as xr

import farkle_solver as fs

RULES = fs.load_rules("facebook", goal=1500, floor=-1000)
CHUNK_STEPS = 13
GAME = ("--goal", 1500, "--floor", -1000, "--chunk-steps", CHUNK_STEPS)
PATIENCE = 240  # seconds: only a failing test waits so long

# The command, saving every sweep, with time between them to strike, and with short-lived locks.
_PACED = """
import time
from farkle_solver.cli.main import main
from farkle_solver.solver import graph
from farkle_solver.store import lock

graph.CHECKPOINT_SECONDS = 0
lock.HEARTBEAT_SECONDS, lock.LAPSE_SECONDS = 0.2, 3
report = graph.report
graph.report = lambda progress: (report(progress), time.sleep(0.1 * progress.milestone))
main()
"""


def solve_saving_often(store):
    from farkle_solver.solver import graph

    graph.CHECKPOINT_SECONDS = 0
    fs.solve(RULES, store, full=True, chunk_steps=CHUNK_STEPS)


def until(condition):
    """What `condition` returns, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


class Process:
    """A process in a group of its own, as a shell would start it, with its output as it comes."""

    def __init__(self, command, env=None, **options):
        self._popen = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | (env or {}),
            start_new_session=True,
            **options,
        )
        self.pid, self.err, self._family = self._popen.pid, "", []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def _read(self):
        for line in self._popen.stderr:
            self.err += line

    def says(self, pattern):
        until(lambda: re.search(pattern, self.err) or not self._reader.is_alive())
        found = re.search(pattern, self.err)
        assert found, self.err
        return found

    @property
    def is_running(self):
        return self._popen.poll() is None

    def send(self, number):
        """To the whole group, as a terminal or a batch system does."""
        with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
            self._family += psutil.Process(self.pid).children(recursive=True)
            os.killpg(self.pid, number)

    def ends(self, status=0):
        self._popen.wait(PATIENCE)
        self._reader.join(PATIENCE)
        assert self._popen.returncode == status, self.err
        assert not re.search("Traceback|Warning|Exception|Unclosed| - [A-Z]+ - ", self.err), (
            self.err
        )
        return self

    def survivors(self):
        """Those of its descendants at the last signal that still run."""
        return [p for p in self._family if is_alive(p.pid) and p.is_running()]

    def kill(self):
        if self.is_running:
            self.send(signal.SIGKILL)
        self._popen.wait()

    def close(self):
        self.kill()
        for process in self.survivors():
            process.kill()
        self._popen.stdout.close()

    @property
    def json(self):
        return json.load(self._popen.stdout)


class Rig:
    """Starts processes, and ends them all afterwards."""

    def __init__(self, folder):
        self._folder, self._started = folder, []

    def start(self, *command, env=None, **options):
        self._started.append(Process(command, env, **{"cwd": self._folder} | options))
        return self._started[-1]

    def solve(self, store, *arguments, paced=True, game=GAME, within=(), **options):
        program = ("-c", _PACED) if paced else ("-m", "farkle_solver")
        arguments = ("solve", *game, "--store", store, "--format", "json", *arguments)
        return self.start(*within, sys.executable, *program, *arguments, **options)

    def scheduler(self, *arguments, python=(sys.executable,), **options):
        process = self.start(
            *(*python, "-m", "distributed.cli.dask_scheduler", "--port", 0),
            *(*_LOOPBACK, *arguments),
            **options,
        )
        process.address = process.says(r"Scheduler at: +(\S+)")[1]
        return process

    def worker(self, scheduler, *arguments, python=(sys.executable,), **options):
        return self.start(
            *(*python, "-m", "distributed.cli.dask_worker", scheduler.address, "--no-nanny"),
            *("--nthreads", 1, "--local-directory", self._folder, *_LOOPBACK, *arguments),
            **options,
        )

    def close(self):
        for process in self._started:
            process.close()


_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def is_alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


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
