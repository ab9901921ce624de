"""The jobs of a cluster file: submitting them, replacing those that end, and cancelling them."""

import contextlib
import logging
import math
import os
import re
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from distributed import SchedulerPlugin, Security, Status
from tornado.ioloop import PeriodicCallback

from farkle_solver.cluster import settings
from farkle_solver.cluster.cluster_file import ClusterFile
from farkle_solver.cluster.jobs import JobQueueCluster, reporting
from farkle_solver.errors import InputError, RunError

_NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
_LOST_SECONDS = 10.0  # for a job's own nanny to restart its worker, before the job is replaced
_LISTS = ("worker_extra_args", "job_script_prologue", "job_directives_skip")
_OLDER_NAMES = {"extra": "worker_extra_args", "job_extra": "job_extra_directives"}

log = logging.getLogger("farkle_solver")


@contextlib.contextmanager
def jobqueue_cluster(file: ClusterFile) -> Iterator[object]:
    """Submit the file's jobs, and cancel them when the block ends."""
    refusals: list[str] = []
    job = reporting(file, refusals)
    with settings.for_jobs, contextlib.ExitStack() as stack:
        try:
            options = _options(file)
            if options.get("security") is True:
                options["security"] = stack.enter_context(_key_for_the_run(options))
            cluster = stack.enter_context(JobQueueCluster(job_cls=job, **options))
        except (ValueError, TypeError, AttributeError, ImportError, OSError, RuntimeError) as error:
            cause: BaseException = error
            while cause.__context__:  # closing a half-started cluster raises errors of its own
                cause = cause.__context__
            raise InputError(f"Cannot start the cluster of {file.path}: {cause}") from None
        watch = cluster.sync(_submit, cluster, file, refusals)
        stack.callback(cluster.loop.add_callback, watch.stop)
        yield cluster


def _options(file: ClusterFile) -> dict[str, Any]:
    """The file's options, over defaults that serve no web page and keep a local cluster local."""
    options: dict[str, Any] = {"name": "farkle", "silence_logs": False} | file.options
    for old, new in _OLDER_NAMES.items():  # dask-jobqueue would drop them for those set below
        if old in options:
            options.setdefault(new, options.pop(old))
    for key in (*_LISTS, *["job_extra_directives"] * (file.kind != "htcondor")):
        if isinstance(options.get(key), str):  # else it would be read letter by letter
            options[key] = [options[key]]
    if options.get("security") is False:
        del options["security"]  # dask-jobqueue takes any value as a wish for TLS
    if Security().require_encryption:
        options.setdefault("security", Security())
    scheduler = dict(options["scheduler_options"])
    if not {"dashboard", "dashboard_address"} & set(scheduler):
        scheduler |= _NO_DASHBOARD
    scheduler.setdefault("dashboard_address", "127.0.0.1:8787")
    arguments = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    if file.lifetime:
        # Staggered, so that some workers are left to take the results of those that retire.
        arguments += ["--lifetime", f"{file.lifetime:.2f}s"]
        arguments += ["--lifetime-stagger", f"{file.lifetime / 20:.2f}s"]
    if file.kind == "local" and "interface" not in options:
        scheduler.setdefault("host", "127.0.0.1")
        arguments += ["--host", "127.0.0.1"]
    if file.kind == "sge":
        options["job_extra_directives"] = _sge_directives(options, file.memory)
    if "log_directory" in options:
        options["log_directory"] = str(Path(options["log_directory"]).expanduser().absolute())
    options.setdefault("python", shlex.quote(sys.executable))
    arguments += options.get("worker_extra_args", [])  # the file's come last, and so prevail
    return options | {"scheduler_options": scheduler, "worker_extra_args": arguments}


def _sge_directives(options: dict[str, Any], memory: int) -> list[str]:
    """Sites name these resources as they like, so dask-jobqueue asks SGE for neither."""
    directives, cores = list(options.get("job_extra_directives", [])), options["cores"]
    asked = " ".join([*directives, options.get("resource_spec", "")])
    if cores > 1 and "-pe" not in asked.split():
        directives.append(f"-pe smp {cores}")
    if not re.search(r"(mem\w*|_rss|_data|_free|\bvf|\bmf)=", asked):
        directives.append(f"-l mem_free={math.ceil(memory / cores / 2**20)}M")  # for each core
    return directives


@contextlib.contextmanager
def _key_for_the_run(options: dict[str, Any]) -> Iterator[Security]:
    """In files that the jobs can read. dask-jobqueue's own would outlive the run."""
    shared = Path(os.path.expandvars(options.get("shared_temp_directory", "."))).expanduser()
    made = Security.temporary().get_tls_config_for_role("worker")
    with tempfile.TemporaryDirectory(prefix=".dask-tls-", dir=shared.absolute()) as folder:
        paths = {part: Path(folder, part) for part in ("ca_file", "cert", "key")}
        for part, path in paths.items():
            path.write_text(made[part])
        roles = {
            f"tls_{role}_{part}": str(paths[part])
            for role in ("client", "scheduler", "worker")
            for part in ("cert", "key")
        }
        yield Security(require_encryption=True, tls_ca_file=str(paths["ca_file"]), **roles)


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
    """Names new jobs, and drops those that were refused or whose workers have all gone."""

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
