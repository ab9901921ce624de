"""The jobs of a cluster file: submitting them, replacing those that end, and cancelling them."""

import contextlib
import importlib
import logging
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import dask
from distributed import SchedulerPlugin, Security, Status
from tornado.ioloop import PeriodicCallback

from farkle_solver.cluster.cluster_file import ClusterFile
from farkle_solver.errors import InputError, RunError

# On import, dask-jobqueue would make Ctrl-C end the program as if it had succeeded.
with mock.patch("signal.signal"):
    from dask_jobqueue.core import Job, JobQueueCluster

_CLASSES = {"htcondor": "HTCondorJob", "moab": "MoabJob"}  # the rest are in capitals
_NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
_LOST_SECONDS = 10.0  # for a job's own nanny to restart its worker, before the job is replaced
_LISTS = ("worker_extra_args", "job_script_prologue", "job_directives_skip")

log = logging.getLogger("farkle_solver")


@contextlib.contextmanager
def batch_cluster(file: ClusterFile) -> Iterator[object]:
    refusals: list[str] = []
    with dask.config.set({"distributed.deploy.lost-worker-timeout": "365d"}):  # see _Watcher
        cluster = _build(file, _reporting(_job_class(file), refusals))
        with cluster, contextlib.ExitStack() as stack:
            # The files of a temporary key would wait for a garbage collection that may never come.
            for name in {"_job_ca_file", "_job_cert", "_job_key"} & set(vars(cluster)):
                stack.callback(getattr(cluster, name).close)
            watch = cluster.sync(_submit, cluster, file, refusals)
            stack.callback(cluster.loop.add_callback, watch.stop)
            yield cluster


class _LocalJob(Job):  # type: ignore[misc]
    """A job's script as a process of this machine. Like a real job, it never sees Ctrl-C."""

    config_name = "local"

    def __init__(self, scheduler: str, name: str, walltime: str = "", **options: Any) -> None:
        super().__init__(scheduler, name, **{"shebang": ""} | options)
        self.job_header = ""

    async def _submit_job(self, script: str) -> str:
        output = Path(self.log_directory, f"{self.name}.log") if self.log_directory else os.devnull
        with Path(output).open("ab") as logs:
            self._process = subprocess.Popen(
                ["bash", "-c", self.job_script()],
                stdin=subprocess.DEVNULL,
                stdout=logs,
                stderr=logs,
                start_new_session=True,
            )
        return str(self._process.pid)

    async def close(self) -> None:
        if self.job_id and self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


def _job_class(file: ClusterFile) -> Any:
    if file.kind == "local":
        return _LocalJob
    module = importlib.import_module(f"dask_jobqueue.{file.kind}")
    job = getattr(module, _CLASSES.get(file.kind, f"{file.kind.upper()}Job"))
    command = shlex.split(job.submit_command)[0]
    if not shutil.which(command):
        raise InputError(
            f"{file.path} asks for {file.kind}, whose {command} is not on this machine's PATH. Run "
            'this where jobs are submitted, or try the file here with kind = "local".'
        )
    return job


def _reporting(job: Any, refusals: list[str]) -> Any:
    """The job class, noting a refused submission where Dask would only log it."""

    class Reporting(job):  # type: ignore[misc]
        async def start(self) -> None:
            try:
                await super().start()
            except (RuntimeError, OSError, ValueError) as error:
                refusals.append(" ".join(str(error).rpartition("stderr:")[2].split()))
                self.status = Status.running

        async def close(self) -> None:
            await super().close()
            self.status = Status.closed

    return Reporting


def _build(file: ClusterFile, job: Any) -> Any:
    try:
        return JobQueueCluster(job_cls=job, **_options(file))
    except (ValueError, TypeError, AttributeError, ImportError, OSError, RuntimeError) as error:
        if unknown := re.search(r"unexpected keyword argument '(\w+)'", str(error)):
            raise InputError(
                f"{file.path} has the key {unknown[1]}, which is no option of dask-jobqueue's "
                f"{file.kind} cluster or its scheduler. Correct it or leave it out."
            ) from None
        cause: BaseException = error
        while cause.__context__:  # closing a half-started cluster raises errors of its own
            cause = cause.__context__
        raise InputError(f"Cannot start the cluster of {file.path}: {cause}") from None


def _options(file: ClusterFile) -> dict[str, Any]:
    """The file's options, over defaults that serve no web page and keep a local cluster local."""
    options: dict[str, Any] = {"name": "farkle", "job_name": "farkle", "silence_logs": False}
    options |= file.options
    for key in (*_LISTS, *["job_extra_directives"] * (file.kind != "htcondor")):
        if isinstance(options.get(key), str):  # else it would be read letter by letter
            options[key] = [options[key]]
    if options.get("security") is False:
        del options["security"]  # dask-jobqueue takes any value as a wish for TLS
    if Security().require_encryption:
        options.setdefault("security", Security())
    scheduler = dict(options.get("scheduler_options", {}))
    if not {"dashboard", "dashboard_address"} & set(scheduler):
        scheduler |= _NO_DASHBOARD
    scheduler.setdefault("dashboard_address", "127.0.0.1:8787")
    arguments = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    if file.lifetime:
        # Staggered, so that some workers are left to take the results of those that retire.
        arguments += ["--lifetime", f"{file.lifetime:g}s"]
        arguments += ["--lifetime-stagger", f"{file.lifetime / 20:g}s"]
    if file.kind == "local" and "interface" not in options:
        scheduler.setdefault("host", "127.0.0.1")
        arguments += ["--host", "127.0.0.1"]
    if "log_directory" in options:
        options["log_directory"] = str(Path(options["log_directory"]).expanduser().absolute())
    options.setdefault("python", shlex.quote(sys.executable))
    arguments += options.get("worker_extra_args", [])  # the file's come last, and so prevail
    return options | {"scheduler_options": scheduler, "worker_extra_args": arguments}


async def _submit(cluster: Any, file: ClusterFile, refusals: list[str]) -> PeriodicCallback:
    cluster.scale(jobs=file.jobs)
    await cluster
    if refusals:
        raise RunError(f"A job of {file.path} was refused ({refusals[0]}). Correct the file.")
    # Unlike `scale`, `adapt` submits a new job in place of one that is dropped.
    cluster.adapt(minimum_jobs=file.jobs, maximum_jobs=file.jobs)
    watcher = _Watcher(cluster, file, refusals)
    cluster.scheduler.add_plugin(watcher)
    await watcher.look()
    watch = PeriodicCallback(watcher.look, 1000)
    watch.start()
    return watch


class _Watcher(SchedulerPlugin):
    """Names new jobs, and drops those that were refused or whose workers have all gone.

    Dask's own timer would drop only jobs of one process, so it is turned off.
    """

    def __init__(self, cluster: Any, file: ClusterFile, refusals: list[str]) -> None:
        self._cluster, self._file, self._refusals = cluster, file, refusals
        self._named: set[str] = set()
        self._seen_at: dict[Any, float] = {}

    def add_worker(self, scheduler: Any, worker: str) -> None:
        self._take_roll()

    async def look(self) -> None:
        if self._cluster.status != Status.running:
            return
        self._announce([job.job_id for job in self._cluster.workers.values() if job.job_id])
        now = self._take_roll()
        if lost := [name for name, at in self._seen_at.items() if now - at > _LOST_SECONDS]:
            for name in lost:
                del self._seen_at[name]
            await self._cluster.scale_down(lost)

    def _take_roll(self) -> float:
        cluster, now = self._cluster, time.monotonic()
        joined = {worker.name for worker in cluster.scheduler.workers.values()}
        for name, spec in cluster.worker_spec.items():
            if joined & {name + suffix for suffix in spec.get("group", [""])}:
                self._seen_at[name] = now
            elif name in cluster.workers and cluster.workers[name].job_id is None:
                self._seen_at.setdefault(name, now)
        return now

    def _announce(self, jobs: list[str]) -> None:
        while self._refusals:
            log.warning("A job was refused (%s), and will be tried again.", self._refusals.pop())
        if new := sorted(set(jobs) - self._named, key=lambda job: (len(job), job)):
            self._named.update(new)
            plural = "s" * (len(new) > 1)
            log.info("Submitted %s job%s %s.", self._file.kind, plural, ", ".join(new))
