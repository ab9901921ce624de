"""The cluster of a run: the caller's, a running scheduler's, a batch system's or a local one."""

import contextlib
import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from farkle_solver.cluster.cluster_file import ClusterFile
from farkle_solver.errors import InputError, RunError

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 10
_ENCRYPTED = "distributed.comm.require-encryption"

# Dask's memory manager could only pause the one worker for ever, so the plan keeps to the limit.
_LOCAL_SETTINGS = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.limit": "1h",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.scheduler.worker-ttl": None,
    "distributed.client.scheduler-info-interval": "10s",
}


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
            names = " and ".join(name.replace("_", "-") for name in given)
            raise InputError(
                f"{names} do not go together: a {elsewhere[0]} brings its own workers and their "
                "memory. Leave one out."
            )
        if self.workers is not None and not (isinstance(self.workers, int) and self.workers >= 1):
            raise InputError(f"workers must be a whole number from 1 up, not {self.workers!r}.")
        if self.scheduler is not None and not str(self.scheduler).strip():
            raise InputError("The scheduler's address is empty: give one like tcp://host:8786.")
        self.memory_bytes()
        self.file()

    @property
    def is_local(self) -> bool:
        return self.client is None and self.scheduler is None and self.cluster is None

    def with_threads(self, threads: int) -> "ClusterChoice":
        """With this many threads, if the cluster is local."""
        return replace(self, workers=threads) if self.is_local else self

    def memory_bytes(self) -> int | None:
        if self.memory_limit is None:
            return None
        from dask.utils import parse_bytes

        with contextlib.suppress(ValueError, OverflowError):
            if (limit := parse_bytes(self.memory_limit)) >= 1000:  # less lacks its unit
                return limit
        raise InputError(f"The memory limit {self.memory_limit!r} is no size: give one like 2GB.")

    def check_memory(self) -> None:
        """The plan keeps to the limit. Called while a run waits, this catches a wrong plan."""
        import psutil

        limit = self.memory_bytes()
        if limit and (used := psutil.Process().memory_info().rss) > limit:
            raise RunError(
                f"The process holds {used / 1e6:,.0f} MB, past the memory limit of "
                f"{limit / 1e6:,.0f} MB. Allow more, or use fewer workers."
            )

    def file(self) -> ClusterFile | None:
        return None if self.cluster is None else ClusterFile.read(self.cluster, self.workers)

    def expected_threads(self) -> int:
        """The threads that a cluster will have, as far as is known before it starts."""
        from dask.system import CPU_COUNT

        if self.client is not None:
            return max(1, sum(self.client.nthreads().values()))
        file = self.file()
        return file.threads if file else self.workers or CPU_COUNT

    @contextlib.contextmanager
    def connect(self) -> Iterator["Client"]:
        """A client, with whatever had to be started for it stopped again afterwards."""
        if self.client is not None:
            yield self.client
        elif self.scheduler is not None:
            with _quiet(), _running_scheduler(self.scheduler) as client:
                yield client
        else:
            from distributed import Client

            file = self.file()
            start = file.start() if file else _local_cluster(self.expected_threads())
            with (
                _quiet(),
                start as cluster,
                Client(cluster, set_as_default=False) as client,
            ):
                yield client


def _running_scheduler(address: str) -> "Client":
    import ssl

    from distributed import Client
    from distributed.comm.core import FatalCommClosedError

    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(
            f"Cannot use the scheduler address {address!r} ({error}). Give one like "
            "tcp://host:8786, or tls://host:8786 with Dask's TLS settings."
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
def _quiet() -> Iterator[None]:
    """A failure reaches the user once, as an error, and not also in Dask's logs."""
    loggers = map(logging.getLogger, ("distributed", "distributed.client"))
    with contextlib.ExitStack() as stack:
        for logger in loggers:
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


@contextlib.contextmanager
def _local_cluster(threads: int) -> Iterator[object]:
    """One worker in this process. The kernels release the GIL, and threads share their slices."""
    import dask
    from distributed import LocalCluster

    with (
        dask.config.set(_LOCAL_SETTINGS),
        LocalCluster(
            n_workers=1,
            threads_per_worker=threads,
            processes=False,
            memory_limit=0,
            silence_logs=False,
            # Each of these keeps some socket on loopback: by default the dashboard binds every
            # interface, and an in-process cluster probes for an outside route.
            host="127.0.0.1",
            protocol="tls://" if dask.config.get(_ENCRYPTED, None) else "tcp://",
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        ) as cluster,
    ):
        yield cluster
