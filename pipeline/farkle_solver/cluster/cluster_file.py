"""A small TOML file whose keys are the keywords of a dask-jobqueue cluster, and three of ours."""

import contextlib
import difflib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from dask.utils import parse_timedelta
from distributed import Scheduler

from farkle_solver.cluster.jobs import cluster_keywords, keywords, site_options
from farkle_solver.cluster.machine import LEAST_WORKER_BYTES
from farkle_solver.errors import InputError
from farkle_solver.store.sizes import parse_size
from farkle_solver.toml_files import read_toml

_LIFETIME_SHARE = 0.9  # of the walltime: a worker needs the rest to hand its results on
_USABLE_SHARE = 0.95  # of its memory: past this, Dask ends a worker
_OWN_KEYS = {"kind", "jobs", "lifetime"}
_TABLES = ("scheduler_options", "job_extra_directives")  # the last for HTCondor
_SECONDS = {"D": 86_400, "H": 3_600, "M": 60, "S": 1}
_SLURM_FORMS = ("H:M:S", "M", "M:S", "D-H", "D-H:M", "D-H:M:S")
_WALLTIME_FORMS = {
    "slurm": _SLURM_FORMS,
    "pbs": ("H:M:S", "M:S", "S"),
    "sge": ("H:M:S", "S"),
    "lsf": ("H:M", "M"),
    "moab": ("H:M:S", "M:S", "S", "D:H:M:S"),
    "oar": ("H:M:S", "H:M", "H"),
    "htcondor": (),
    "local": _SLURM_FORMS,
}
# dask-jobqueue takes its older names, but would ignore some beside the arguments added here.
_OTHER_NAMES = {
    "extra": "worker_extra_args",
    "env_extra": "job_script_prologue",
    "job_extra": "job_extra_directives",
    "header_skip": "job_directives_skip",
    "n_workers": "jobs",
    "workers": "jobs",
    "partition": "queue",
    "time": "walltime",
}


@dataclass(frozen=True)
class ClusterFile:
    path: str
    kind: str
    jobs: int
    memory: int  # of each job, in bytes
    lifetime: float | None  # seconds after which a worker retires, and a new job takes its place
    options: dict[str, Any]  # keyword arguments of the dask-jobqueue cluster

    @classmethod
    def read(cls, file: str | os.PathLike[str], jobs: int | None = None) -> Self:
        """`jobs` overrides the file's. The file overrides the site's `jobqueue.yaml`."""
        path = os.fspath(file)
        kind, options = _load(path)
        for key in ("jobs", "cores", "processes"):
            if type(options.get(key)) is not int or options[key] < 1:
                raise InputError(f"{path} must give {key} as a whole number, such as {key} = 2.")
        if options["processes"] > options["cores"]:
            raise InputError(f"{path} has more processes than cores: give each process a core.")
        if not isinstance(options.get("security", True), bool):
            raise InputError(f"security in {path} must be true or false, with no quotes.")
        if not (memory := parse_size(options.get("memory"))):
            raise InputError(f'{path} must give the memory of each job, such as memory = "4GB".')
        if memory < options["processes"] * LEAST_WORKER_BYTES:
            raise InputError(f"{path} has too little memory: give each process 1GB or more.")
        own_jobs, lifetime = options.pop("jobs"), _lifetime(kind, options, path)
        return cls(path, kind, jobs or own_jobs, memory, lifetime, options)

    @property
    def threads(self) -> int:
        """The processes of a job have equal shares of its cores."""
        cores, processes = self.options["cores"], self.options["processes"]
        return self.jobs * int(cores - cores % processes)

    @property
    def usable_memory(self) -> float:
        """Of each job, in bytes."""
        return _USABLE_SHARE * self.memory


def _load(path: str) -> tuple[str, dict[str, Any]]:
    """The kind, and the other keys over the site's, once each is known to have an effect."""
    stated = _underscored(read_toml(Path(os.path.expanduser(path)), "cluster file"), path)  # noqa: PTH111
    for key, value in stated.items():
        if isinstance(value, dict) and key.lower() not in _TABLES:
            raise InputError(
                f"{path} has the header [{key}], which hides the keys below it. Delete that line: "
                "the one header of a cluster file is [scheduler_options]."
            )
        if key != key.lower():
            raise InputError(f"{path} has the key {key}. Write it in small letters: {key.lower()}.")
    kind = str(stated.pop("kind", "")).lower()
    if kind not in _WALLTIME_FORMS:
        raise InputError(f"kind in {path} must be one of {', '.join(_WALLTIME_FORMS)}.")
    site = site_options(kind, stated.get("config_name", kind))
    # The kernels release the GIL, and the threads of one process share their slices.
    options = {"jobs": 1, "processes": 1, "job_name": "farkle"} | site | stated
    options["scheduler_options"] = _scheduler_options(site, path) | _scheduler_options(stated, path)

    above, below = _OWN_KEYS | cluster_keywords(kind) - _OTHER_NAMES.keys(), keywords(Scheduler)
    for key in sorted(stated.keys() - above):
        cure = "Put it under [scheduler_options]." if key in below else _cure(key, above)
        raise InputError(f"{path} has the key {key}, which a {kind} cluster lacks. {cure}")
    for key in sorted(_scheduler_options(stated, path).keys() - below):
        cure = "Move it above [scheduler_options]." if key in above else _cure(key, below)
        raise InputError(f"{path} has the key {key}, which Dask's scheduler lacks. {cure}")
    return kind, options


def _scheduler_options(options: dict[str, Any], path: str) -> dict[str, Any]:
    if not isinstance(table := options.get("scheduler_options", {}), dict):
        raise InputError(f"scheduler_options in {path} must be a header: [scheduler_options].")
    return _underscored(table, path)


def _cure(key: str, known: set[str]) -> str:
    if _OTHER_NAMES.get(key) in known:
        return f"Call it {_OTHER_NAMES[key]}."
    close = difflib.get_close_matches(key, known, 1, 0.75)
    return f"Did you mean {close[0]}?" if close else "Correct it or leave it out."


def _underscored(table: dict[str, Any], path: str) -> dict[str, Any]:
    """Dask's own files spell these keys with hyphens."""
    options = {}
    for key, value in table.items():
        if (name := key.replace("-", "_")) in options:
            raise InputError(f"{path} gives {name} twice, in two spellings. Leave one out.")
        options[name] = value
    return options


def _lifetime(kind: str, options: dict[str, Any], path: str) -> float | None:
    """As stated, or else most of the walltime, which each batch system reads in its own way."""
    if "walltime" in options:
        options["walltime"] = str(options["walltime"])  # TOML reads a bare 01:00:00 as a time
    if "lifetime" in options:
        with contextlib.suppress(ValueError, KeyError, IndexError, TypeError):
            if 0 < (seconds := float(parse_timedelta(options.pop("lifetime")))) < 1e9:
                return seconds
        raise InputError(f'lifetime in {path} must be a time, such as lifetime = "55m".')
    walltime = options.get("walltime", "infinite").strip()
    if walltime.lower() in ("infinite", "infinity", "unlimited"):
        return None
    for form in _WALLTIME_FORMS[kind]:
        if parts := re.fullmatch(re.sub(r"(\w)", r"(?P<\1>[0-9]{1,9})", form), walltime):
            whole = sum(int(count) * _SECONDS[unit] for unit, count in parts.groupdict().items())
            return _LIFETIME_SHARE * whole or None
    raise InputError(
        f"The walltime {walltime!r} for {path} is in none of {kind}'s forms "
        f"({', '.join(_WALLTIME_FORMS[kind])}). Use one, or also give a lifetime."
    )
