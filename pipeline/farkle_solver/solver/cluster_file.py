"""A small TOML file that describes a batch system's cluster, for dask-jobqueue."""

import contextlib
import logging
import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from farkle_solver.errors import InputError

_KINDS = {"slurm": "SLURMCluster", "pbs": "PBSCluster", "sge": "SGECluster", "lsf": "LSFCluster"}


@dataclass(frozen=True)
class ClusterFile:
    kind: str
    jobs: int
    options: dict[str, Any]  # keyword arguments of the dask-jobqueue cluster

    @classmethod
    def read(cls, path: str | os.PathLike[str], jobs: int | None = None) -> Self:
        try:
            options = tomllib.loads(Path(path).expanduser().read_text("utf-8-sig"))
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read the cluster file {path}: {error}") from None
        kind, stated = options.pop("kind", None), options.pop("jobs", 1)
        if kind not in _KINDS:
            raise InputError(f"kind in {path} must be one of {', '.join(_KINDS)}.")
        return cls(kind, jobs or stated, options)

    @property
    def threads(self) -> int:
        return self.jobs * int(self.options.get("cores", 1))

    @contextlib.contextmanager
    def start(self) -> Iterator[object]:
        import dask_jobqueue

        build = getattr(dask_jobqueue, _KINDS[self.kind])
        with build(**{"silence_logs": logging.ERROR, **self.options}) as cluster:
            # Unlike `scale`, `adapt` replaces a job that is cancelled or runs out of time.
            cluster.adapt(minimum_jobs=self.jobs, maximum_jobs=self.jobs)
            yield cluster
