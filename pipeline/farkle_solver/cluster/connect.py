"""The cluster of a run: the caller's, a running scheduler's, a batch system's or a local one."""

import contextlib
import math
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self, TypedDict

from farkle_solver.cluster import machine
from farkle_solver.errors import InputError, RunError
from farkle_solver.spelling import option
from farkle_solver.store.sizes import parse_size
from farkle_solver.threads import check_threads

if TYPE_CHECKING:
    from distributed import Client

    from farkle_solver.cluster.cluster_file import ClusterFile

_CONNECT_SECONDS = 10
_SERVICE_THREADS = 12  # of Dask and Zarr, beside those that run tasks


class Where(TypedDict, total=False):
    """The keywords with which a public function is told where to run, as `solve` explains them."""

    client: "Client | None"
    workers: int | None
    memory_limit: str | int | None
    scheduler: str | None
    cluster: str | os.PathLike[str] | None


@dataclass(frozen=True)
class ClusterChoice:
    """Where to run. With nothing given, a local cluster with a worker thread for each core."""

    client: "Client | None" = None
    workers: int | None = None
    memory_limit: str | int | None = None
    scheduler: str | None = None
    cluster: str | os.PathLike[str] | None = None

    def __post_init__(self) -> None:
        given = [name for name, value in vars(self).items() if value is not None]
        elsewhere = [name for name in given if name in ("client", "scheduler", "cluster")]
        if elsewhere and len(given) > 1 and set(given) != {"cluster", "workers"}:
            raise InputError(
                f"{' and '.join(map(option, given))} do not go together: a {elsewhere[0]} brings "
                "its own workers and their memory. Leave one out."
            )
        if self.workers is not None and not (isinstance(self.workers, int) and self.workers >= 1):
            raise InputError(
                f"{option('workers')} must be a whole number from 1 up, not {self.workers!r}."
            )
        if self.scheduler is not None and not str(self.scheduler).strip():
            raise InputError("The scheduler's address is empty: give one like tls://host:8786.")
        self.memory_bytes()
        self.file()

    @classmethod
    def of(cls, function: str, where: Where) -> Self:
        """From the keywords that are left over in a call of this public function."""
        if unknown := [name for name in where if name not in Where.__annotations__]:
            raise TypeError(f"{function}() got an unexpected keyword argument {unknown[0]!r}")
        return cls(**where)

    @property
    def is_local(self) -> bool:
        return self.client is None and self.scheduler is None and self.cluster is None

    def with_threads(self, threads: int) -> "ClusterChoice":
        """With this many threads, if the cluster is local."""
        return replace(self, workers=threads) if self.is_local else self

    def memory_bytes(self) -> int | None:
        if self.memory_limit is None:
            return None
        if limit := parse_size(self.memory_limit):
            return limit
        raise InputError(f"The memory limit {self.memory_limit!r} is no size: give one like 2GB.")

    def memory_available(self) -> int:
        """In bytes, for a local cluster: the limit given, or all that the process may use."""
        return min(self.memory_bytes() or machine.memory(), machine.memory())

    def workers_memory(self) -> float:
        """What all the workers together may use. Those that are not started here have no bound."""
        if file := self.file():
            return file.jobs * file.usable_memory
        return self.memory_available() if self.is_local else math.inf

    def expected_processes(self) -> int:
        """Those that share the threads, as far as is known before the cluster starts."""
        file = self.file()
        return file.jobs * int(file.options["processes"]) if file else 1

    def check_memory(self) -> None:
        """Called while a run waits. It gives back what is free, and catches a wrong plan."""
        import psutil

        machine.release_free_memory()
        limit = self.memory_bytes()
        if limit and (used := psutil.Process().memory_info().rss) > limit:
            raise RunError(
                f"The process holds {used / 1e6:,.0f} MB, past the memory limit of "
                f"{limit / 1e6:,.0f} MB. Allow more, or use fewer workers."
            )

    def file(self) -> "ClusterFile | None":
        if self.cluster is None:
            return None
        from farkle_solver.cluster.cluster_file import ClusterFile

        return ClusterFile.read(self.cluster, self.workers)

    def expected_threads(self) -> int:
        """The threads that a cluster will have, as far as is known before it starts."""
        if self.client is not None:
            return max(1, sum(self.client.nthreads().values()))
        file = self.file()
        return file.threads if file else self.workers or machine.cores()

    @contextlib.contextmanager
    def connect(self) -> Iterator["Client"]:
        """A client, with whatever had to be started for it stopped again afterwards."""
        if self.client is not None:
            yield self.client
            return
        from farkle_solver.cluster import settings

        check_threads(_SERVICE_THREADS + (self.expected_threads() if self.is_local else 0))
        with settings.quiet_logs, self._start() as client:
            yield client

    def _start(self) -> contextlib.AbstractContextManager["Client"]:
        if self.scheduler is not None:
            return _running_scheduler(self.scheduler)
        if file := self.file():
            return _jobs_of(file)
        return _local_cluster(self.expected_threads())


def _jobs_of(file: "ClusterFile") -> contextlib.AbstractContextManager["Client"]:
    try:
        from farkle_solver.cluster.jobqueue import jobqueue_cluster
    except ModuleNotFoundError as error:
        raise InputError(
            f"A cluster file needs the cluster extra ({error}): pip install '.[cluster]'."
        ) from None
    return jobqueue_cluster(file)


def _running_scheduler(address: str) -> "Client":
    import ssl

    from distributed import Client
    from distributed.comm.core import FatalCommClosedError

    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot use the scheduler address {address!r} ({error}). Give one like "
            "tls://host:8786 with Dask's TLS settings, or tcp://host:8786."
        ) from None
    except OSError as error:
        if isinstance(error, ssl.SSLError | FileNotFoundError | FatalCommClosedError):
            raise RunError(
                f"TLS failed with {address} ({error}). Check Dask's TLS files."
            ) from None
        raise RunError(
            f"No Dask scheduler answered at {address} within {_CONNECT_SECONDS} s. Check the "
            "address and any TLS settings, or start one with `dask scheduler`."
        ) from None


@contextlib.contextmanager
def _local_cluster(threads: int) -> Iterator["Client"]:
    import dask
    from distributed import Client

    from farkle_solver.cluster import nodes, settings

    _check_scratch_space(dask.config.get("temporary-directory", None))
    with (
        settings.for_local_cluster,
        nodes.in_process(threads) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def _check_scratch_space(chosen: str | None) -> None:
    """Dask makes itself a folder there, and fails obscurely if it cannot."""
    try:
        if chosen:
            os.makedirs(chosen, exist_ok=True)  # noqa: PTH103
        with tempfile.TemporaryDirectory(dir=chosen) as folder, tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise RunError(
            f"Cannot write Dask's temporary files in {chosen or tempfile.tempdir or 'any folder'}: "
            f"{error.strerror}. Make room there, or name another folder in "
            "DASK_TEMPORARY_DIRECTORY."
        ) from None
