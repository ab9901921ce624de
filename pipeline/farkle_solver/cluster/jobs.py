"""dask-jobqueue's classes, as they are needed here. All that leans on its ways is in this file."""

import contextlib
import importlib
import inspect
import os
import re
import shlex
import signal
import subprocess
from pathlib import Path
from typing import Any

import dask
from distributed import Security, Status

# On import, dask-jobqueue sets a handler that makes Ctrl-C end the program as if it had succeeded.
# Putting the old handler back would not do: outside the main thread, the import itself fails.
_set_handler, signal.signal = signal.signal, lambda *_: None
try:
    from dask_jobqueue.core import Job, JobQueueCluster
    from dask_jobqueue.lsf import LSFJob
finally:
    signal.signal = _set_handler

__all__ = ["JobQueueCluster", "cluster_keywords", "keywords", "reporting", "site_options"]

_CLASSES = {"htcondor": "HTCondorJob", "moab": "MoabJob"}  # the rest are in capitals
_CLUSTER_KEYWORDS = {"scheduler_options", "shared_temp_directory", "silence_logs"}  # not its jobs'


class _LocalJob(Job):  # type: ignore[misc]
    """A job's script as a process of this machine. Like a real job, it never sees Ctrl-C."""

    config_name = "local"
    submit_command = "bash -c"

    def __init__(self, scheduler: str, name: str, walltime: str = "", **options: Any) -> None:
        super().__init__(scheduler, name, **{"shebang": ""} | options)
        self.job_header = ""

    async def start(self) -> None:
        output = Path(self.log_directory, f"{self.name}.log") if self.log_directory else os.devnull
        with Path(output).open("ab") as logs:
            self._process = subprocess.Popen(
                [*shlex.split(self.submit_command), self.job_script()],
                stdin=subprocess.DEVNULL,
                stdout=logs,
                stderr=logs,
                start_new_session=True,
            )
        self.job_id = str(self._process.pid)

    async def close(self) -> None:
        if self.job_id and self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()


class _LSFJob(LSFJob):  # type: ignore[misc]
    """dask-jobqueue throws away bsub's errors when it pipes the script in."""

    async def _submit_job(self, script: str) -> Any:
        if not self.use_stdin:
            return await super()._submit_job(script)
        return await self._call([f"{self.submit_command} < {shlex.quote(script)}"], shell=True)


class _Quoting:
    """dask-jobqueue puts paths in a script as they are, so that a space would cut them in two."""

    job_header: str | None

    def __init__(self, *arguments: Any, security: Security | None, **options: Any) -> None:
        files = security.get_tls_config_for_role("worker") if security else {}
        options["worker_extra_args"] = options["worker_extra_args"] + [
            f"--tls-{part.replace('_', '-')} {shlex.quote(files[part])}"
            for part in ("ca_file", "cert", "key")
            if files.get(part)
        ]
        if Path(options["python"]).is_file():  # it may also be a command with arguments
            options["python"] = shlex.quote(options["python"])
        if folder := options.get("local_directory"):  # whose variables are the job's to expand
            options["local_directory"] = f'"{Path(folder).expanduser()}"'
        super().__init__(*arguments, **options)
        if self.job_header and (logs := options.get("log_directory")):
            named = rf"(?m)(?<= -[eo] ){re.escape(logs)}/.*"
            self.job_header = re.sub(named, r'"\g<0>"', self.job_header)


def _job_class(kind: str) -> Any:
    if own := {"local": _LocalJob, "lsf": _LSFJob}.get(kind):
        return own
    module = importlib.import_module(f"dask_jobqueue.{kind}")
    return getattr(module, _CLASSES.get(kind, f"{kind.upper()}Job"))


def keywords(kind: type) -> set[str]:
    """What a class takes, where each of its bases passes on the keywords that it does not know."""
    inits = [vars(base)["__init__"] for base in kind.__mro__ if "__init__" in vars(base)]
    parameters = [p for init in inits for p in inspect.signature(init).parameters.values()]
    return {p.name for p in parameters if p.default is not p.empty}


def cluster_keywords(kind: str) -> set[str]:
    """Those that a file can give. The others take Python objects."""
    return _CLUSTER_KEYWORDS | keywords(_job_class(kind)) - {"scheduler"}


def site_options(kind: str, section: str) -> dict[str, Any]:
    """A section of `jobqueue.yaml`, over dask-jobqueue's defaults. It has no say in the key."""
    keys = cluster_keywords(kind) - {"security", "protocol"}
    options = {key: dask.config.get(f"jobqueue.{section}.{key}", None) for key in keys}
    if (name := options.pop("name")) and name != "dask-worker":  # which is no site's choice
        options["job_name"] = name
    return {key: value for key, value in options.items() if value}


def reporting(kind: str, refusals: list[str]) -> Any:
    """The job class of a kind, noting a refused submission where Dask would only log it."""

    class Reporting(_Quoting, _job_class(kind)):  # type: ignore[misc]
        async def start(self) -> None:
            try:
                await super().start()
            except (RuntimeError, OSError, ValueError) as error:
                refusals.append(_reason(error) or f"{self.submit_command} gave no reason")
            self.status = Status.running

        async def close(self) -> None:
            await super().close()
            self.status = Status.closed

    return Reporting


def _reason(refusal: Exception) -> str:
    """What the batch system printed, which dask-jobqueue gives only within its own message."""
    return " ".join(str(refusal).rpartition("\nstdout:\n")[2].replace("\nstderr:\n", " ").split())
