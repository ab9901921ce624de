"""The jobs of a cluster file: submitting them, replacing those that end, and cancelling them."""

import contextlib
import math
import re
import shutil
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from distributed import Client, SchedulerPlugin, Security, Status
from tornado.ioloop import PeriodicCallback

from farkle_solver.cluster import settings
from farkle_solver.cluster.cluster_file import ClusterFile
from farkle_solver.cluster.job_keys import security_of, share_s3_settings
from farkle_solver.cluster.jobs import JobQueueCluster, reporting
from farkle_solver.cluster.nodes import SchedulerWithoutWeb
from farkle_solver.errors import InputError, RunError
from farkle_solver.notes import log

_LOST_SECONDS = 10.0  # for a job's own nanny to restart its worker, before the job is replaced
_STAGGER = 0.05  # of the lifetime, either way, so that the workers do not all retire at once
_HANDOVER = 0.15  # of the lifetime: the stagger, and some time for a successor to spare
_LISTS = ("worker_extra_args", "job_script_prologue", "job_directives_skip")
_NO_ROUTES = "export DASK_DISTRIBUTED__WORKER__HTTP__ROUTES='[]'"


@contextlib.contextmanager
def jobqueue_cluster(file: ClusterFile) -> Iterator[Client]:
    """Submit the file's jobs, and cancel them when the block ends."""
    refusals: list[str] = []
    job = reporting(file.kind, refusals)
    if file.kind != "local" and not shutil.which(job.submit_command):
        raise InputError(
            f"{file.path} asks for {file.kind}, whose {job.submit_command} is not on this "
            'machine\'s PATH. Run this where jobs are submitted, or try kind = "local" here.'
        )
    with settings.for_jobs, contextlib.ExitStack() as stack:
        try:
            options = _options(file, stack.enter_context(security_of(file)))
            cluster = stack.enter_context(JobQueueCluster(job_cls=job, **options))
        except InputError:
            raise
        except Exception as error:  # a keyword's value is passed on unseen, and may fail in any way
            cause: BaseException = error
            while cause.__context__:  # closing a half-started cluster raises errors of its own
                cause = cause.__context__
            raise InputError(f"Cannot start the cluster of {file.path}: {cause}") from None
        client = stack.enter_context(Client(cluster, set_as_default=False))
        share_s3_settings(client)
        watch = cluster.sync(_submit, cluster, file, refusals)
        stack.callback(cluster.loop.add_callback, watch.stop)
        yield client


def _options(file: ClusterFile, security: Security | None) -> dict[str, Any]:
    """The file's options, over defaults that serve no web page and keep a local cluster local."""
    options: dict[str, Any] = {"name": "farkle", "silence_logs": False, "python": sys.executable}
    options |= file.options | {"security": security}
    for key in (*_LISTS, *["job_extra_directives"] * (file.kind != "htcondor")):
        if isinstance(options.get(key), str):  # else it would be read letter by letter
            options[key] = [options[key]]
    if file.kind == "sge":
        options["job_extra_directives"] = _sge_directives(options, file.memory)
    if "log_directory" in options:
        options["log_directory"] = str(Path(options["log_directory"]).expanduser().absolute())
    return options | _scheduler_options(file, options) | _worker_options(file, options)


def _scheduler_options(file: ClusterFile, options: dict[str, Any]) -> dict[str, Any]:
    scheduler = dict(options["scheduler_options"])
    if file.kind == "local" and "interface" not in options:
        scheduler.setdefault("host", "127.0.0.1")
    if options["security"] and (address := scheduler.get("contact_address")):
        scheduler["contact_address"] = "tls://" + address.rpartition("://")[2]
    if any(map(scheduler.get, ("dashboard", "dashboard_address"))):
        return {"scheduler_options": {"dashboard_address": "127.0.0.1:8787"} | scheduler}
    scheduler["dashboard"] = False
    return {"scheduler_options": scheduler, "scheduler_cls": SchedulerWithoutWeb}


def _worker_options(file: ClusterFile, options: dict[str, Any]) -> dict[str, Any]:
    """The file's own come last, and so prevail."""
    arguments = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    if file.lifetime:
        arguments += ["--lifetime", f"{file.lifetime:.2f}s"]
        arguments += ["--lifetime-stagger", f"{file.lifetime * _STAGGER:.2f}s"]
    if file.kind == "local" and "interface" not in options:
        arguments += ["--host", "127.0.0.1"]
    arguments += options.get("worker_extra_args", [])
    prologue = [] if "--dashboard" in " ".join(arguments).split() else [_NO_ROUTES]
    prologue += options.get("job_script_prologue", [])
    return {"worker_extra_args": arguments, "job_script_prologue": prologue}


def _sge_directives(options: dict[str, Any], memory: int) -> list[str]:
    """Sites name these resources as they like, so dask-jobqueue asks SGE for neither."""
    directives, cores = list(options.get("job_extra_directives", [])), options["cores"]
    asked = " ".join([*directives, options.get("resource_spec", "")])
    if cores > 1 and "-pe" not in asked.split():
        directives.append(f"-pe smp {cores}")
    if not re.search(r"(mem\w*|_rss|_data|_free|\bvf|\bmf)=", asked):
        directives.append(f"-l mem_free={math.ceil(memory / cores / 2**20)}M")  # for each core
    return directives


async def _submit(cluster: Any, file: ClusterFile, refusals: list[str]) -> PeriodicCallback:
    watcher = _Watcher(cluster, file, refusals)
    cluster.scheduler.add_plugin(watcher)
    await watcher.fill()
    if refusals:
        raise RunError(f"A job of {file.path} was refused ({refusals[0]}). Correct the file.")
    await watcher.look()
    watch = PeriodicCallback(watcher.look, 1000)
    watch.start()
    return watch


@dataclass
class _Life:
    """The moments of one job."""

    submitted: float = field(default_factory=time.monotonic)
    joined: float = math.inf
    seen: float = math.inf

    def needs_successor(self, lifetime: float | None) -> bool:
        """A retiring worker can hand its results only to one that is there already.

        Else they are lost, and a sweep that outlasts a job would never end. The successor is given
        twice the time in the queue that this job took.
        """
        if lifetime is None or self.joined == math.inf:
            return False
        waited = self.joined - self.submitted
        return time.monotonic() - self.joined > (1 - _HANDOVER) * lifetime - 2 * waited


class _Watcher(SchedulerPlugin):
    """Replaces the jobs that will soon retire, were refused, or whose workers have all gone."""

    def __init__(self, cluster: Any, file: ClusterFile, refusals: list[str]) -> None:
        self._cluster, self._file, self._refusals = cluster, file, refusals
        self._named: set[str] = set()
        self._lives: dict[str, _Life] = {}

    def add_worker(self, scheduler: Any, worker: str) -> None:
        self._take_roll()

    async def look(self) -> None:
        if self._cluster.status != Status.running:
            return
        self._announce([job.job_id for job in self._cluster.workers.values() if job.job_id])
        now = self._take_roll()
        if lost := [name for name, life in self._lives.items() if now - life.seen > _LOST_SECONDS]:
            await self._cluster.scale_down(lost)
            for name in lost:
                del self._lives[name]
        await self.fill()

    async def fill(self) -> None:
        """Submit jobs until the file's number are there to stay."""
        cluster, file = self._cluster, self._file
        wanted = file.jobs + sum(x.needs_successor(file.lifetime) for x in self._lives.values())
        if wanted > len(cluster.worker_spec) and cluster.status == Status.running:
            cluster.scale(jobs=wanted)
            self._take_roll()
            await cluster

    def _take_roll(self) -> float:
        cluster, now = self._cluster, time.monotonic()
        joined = {worker.name for worker in cluster.scheduler.workers.values()}
        for name, spec in cluster.worker_spec.items():
            life = self._lives.setdefault(name, _Life())
            if joined & {name + suffix for suffix in spec.get("group", [""])}:
                life.joined, life.seen = min(life.joined, now), now
            elif name in cluster.workers and cluster.workers[name].job_id is None:
                life.seen = min(life.seen, now)
        return now

    def _announce(self, jobs: list[str]) -> None:
        while self._refusals:
            log.warning("A job was refused (%s), and will be tried again.", self._refusals.pop())
        if new := sorted(set(jobs) - self._named, key=lambda job: (len(job), job)):
            self._named.update(new)
            plural = "s" * (len(new) > 1)
            log.info("Submitted %s job%s %s.", self._file.kind, plural, ", ".join(new))
