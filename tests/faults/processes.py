"""Processes for the fault tests, each in a group of its own, as a shell would start it."""

import contextlib
import functools
import json
import multiprocessing
import multiprocessing.forkserver
import os
import re
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

PATIENCE = 240  # seconds: only a failing test waits so long


def until(condition):
    """What `condition` returns, once that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def is_alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


@functools.cache
def fork_server():
    """Its children have the libraries and kernels loaded, which is most of a small solve's time."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["faults.preloaded"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(sys.path))
        for name in [name for name in os.environ if name.startswith("FSSPEC_")]:
            patch.delenv(name)  # fsspec reads them on import, and they could name a real service
        multiprocessing.forkserver.ensure_running()
    return context


class Process:
    """With `forked`, a command `python -c` or `python -m` runs in a child of the fork server."""

    def __init__(self, command, cwd, env=None, forked=False, **options):
        command, env = list(map(str, command)), os.environ | (env or {})
        logs = Path(tempfile.mkdtemp(dir=cwd))
        self._out, self._err, self._family = logs / "out", logs / "err", []
        with self._out.open("w") as out, self._err.open("w") as err:
            if forked:
                child = fork_server().Process(target=_python, args=(command[1:], cwd, env, logs))
                child.start()
                self._status = lambda: child.exitcode
                until((logs / "started").exists)
            else:
                child = subprocess.Popen(
                    command,
                    stdout=out,
                    stderr=err,
                    cwd=cwd,
                    env=env,
                    start_new_session=True,
                    **options,
                )
                self._status = child.poll
        self.pid = child.pid

    @property
    def err(self):
        return self._err.read_text("utf-8", "replace")

    @property
    def json(self):
        return json.loads(self._out.read_text("utf-8"))

    @property
    def is_running(self):
        return self._status() is None

    def says(self, pattern):
        until(lambda: re.search(pattern, self.err) or not self.is_running)
        found = re.search(pattern, self.err)
        assert found, self.err
        return found

    def send(self, number):
        """To the whole group, as a terminal or a batch system does."""
        with contextlib.suppress(psutil.NoSuchProcess, ProcessLookupError):
            self._family += psutil.Process(self.pid).children(recursive=True)
            os.killpg(self.pid, number)

    def ends(self, status=0):
        until(lambda: not self.is_running)
        err = self.err
        assert self._status() == status, err
        assert not re.search("Traceback|Warning|Exception|Unclosed| - [A-Z]+ - ", err), err
        return self

    def survivors(self):
        """Those of its descendants at the last signal that still run."""
        return [p for p in self._family if is_alive(p.pid) and p.is_running()]

    def kill(self):
        if self.is_running:
            self.send(signal.SIGKILL)
        until(lambda: not self.is_running)

    def close(self):
        self.kill()
        for process in self.survivors():
            process.kill()


def _python(arguments, cwd, env, logs):
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    for number, name in ((1, "out"), (2, "err")):
        os.dup2(os.open(logs / name, os.O_WRONLY | os.O_APPEND), number)
    (logs / "started").touch()
    form, program, *sys.argv[1:] = arguments
    if form == "-m":
        sys.modules.pop(program, None)
        runpy.run_module(program, run_name="__main__")
    else:
        exec(program, {"__name__": "__main__"})
