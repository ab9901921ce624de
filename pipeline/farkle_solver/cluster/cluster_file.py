"""A small TOML file that describes a batch system's cluster, for dask-jobqueue."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from farkle_solver.errors import InputError
from farkle_solver.toml_files import read_toml

KINDS = ("slurm", "pbs", "sge", "lsf", "moab", "oar", "htcondor", "local")

LEAST_WORKER_BYTES = 300_000_000  # Python with its libraries; with less, Dask restarts it for ever

_LIFETIME_SHARE = 0.9  # of the walltime: a worker needs the rest to hand its results on
_WALLTIME = re.compile(r"(?:(\d+)-)?(\d+):(\d\d):(\d\d)")


@dataclass(frozen=True)
class ClusterFile:
    path: str
    kind: str
    jobs: int
    memory: int  # of each job, in bytes
    lifetime: float | None  # seconds after which a worker retires, and a new job takes its place
    options: dict[str, Any]  # keyword arguments of the dask-jobqueue cluster

    @classmethod
    def read(cls, path: str | os.PathLike[str], jobs: int | None = None) -> Self:
        """`jobs` overrides the file's. Keys that are passed on are checked when they are used."""
        options = _load(path)
        kind = str(options.pop("kind", "")).lower()
        if kind not in KINDS:
            raise InputError(f"kind in {path} must be one of {', '.join(KINDS)}.")
        if "n_workers" in options:
            raise InputError(f"n_workers in {path} would not replace lost jobs: call it jobs.")
        # The kernels release the GIL, and the threads of one process share their slices.
        options = {"jobs": 1, "processes": 1} | options
        for key in ("jobs", "cores", "processes"):
            if type(options.get(key)) is not int or options[key] < 1:
                raise InputError(f"{path} must give {key} as a whole number, such as {key} = 2.")
        if options["processes"] > options["cores"]:
            raise InputError(f"{path} has more processes than cores: give each process a core.")
        memory = _memory(options.get("memory"), path)
        if memory < options["processes"] * LEAST_WORKER_BYTES:
            raise InputError(f"{path} has too little memory: give each process 1GB or more.")
        stated, lifetime = options.pop("jobs"), _lifetime(options, path)
        return cls(os.fspath(path), kind, jobs or stated, memory, lifetime, options)

    @property
    def threads(self) -> int:
        return self.jobs * int(self.options["cores"])

    def check_fit(self, memory: int) -> None:
        """Workers can spill to disk, so only half of a plan's memory counts as certain."""
        if memory / 2 > self.jobs * self.memory:
            raise InputError(
                f"This solve needs about {memory / 1e9:.1f} GB of memory, and the jobs of "
                f"{self.path} have {self.jobs * self.memory / 1e9:.1f} GB. Raise jobs or memory."
            )

    def start(self) -> contextlib.AbstractContextManager[object]:
        """Submit the jobs, and cancel them when the block ends."""
        try:
            from farkle_solver.cluster.jobqueue import batch_cluster
        except ModuleNotFoundError:
            raise InputError(
                "A cluster file needs the cluster extra (dask-jobqueue): pip install '.[cluster]'."
            ) from None
        return batch_cluster(self)


def _load(path: str | os.PathLike[str]) -> dict[str, Any]:
    return _underscored(read_toml(Path(os.path.expanduser(path)), "cluster file"))  # noqa: PTH111


def _underscored(table: dict[str, Any]) -> dict[str, Any]:
    """Dask's own files spell these keys with hyphens."""
    return {
        key.replace("-", "_"): _underscored(value) if isinstance(value, dict) else value
        for key, value in table.items()
    }


def _memory(memory: object, path: str | os.PathLike[str]) -> int:
    from dask.utils import parse_bytes

    with contextlib.suppress(ValueError, OverflowError):
        if isinstance(memory, str | int) and parse_bytes(memory) >= 1_000_000:
            return parse_bytes(memory)
    raise InputError(f'{path} must give the memory of each job, such as memory = "4GB".')


def _lifetime(options: dict[str, Any], path: str | os.PathLike[str]) -> float | None:
    """As stated, or else most of the walltime. Shorter walltimes read differently by system."""
    from dask.utils import parse_timedelta

    if "walltime" in options:
        options["walltime"] = str(options["walltime"])  # TOML reads a bare 01:00:00 as a time
    if "lifetime" in options:
        with contextlib.suppress(ValueError, KeyError, IndexError, TypeError):
            if 0 < (seconds := float(parse_timedelta(options.pop("lifetime")))) < 1e9:
                return seconds
        raise InputError(f'lifetime in {path} must be a time, such as lifetime = "55m".')
    if walltime := _WALLTIME.fullmatch(options.get("walltime", "")):
        days, hours, minutes, whole = (int(part or 0) for part in walltime.groups())
        return _LIFETIME_SHARE * (((24 * days + hours) * 60 + minutes) * 60 + whole) or None
    return None
