"""Settings of the whole process, which runs in several threads may need at once."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any

import dask
import distributed  # noqa: F401  Its import sets the defaults and the levels that are changed here.


class _Shared:
    """A change that the first run to begin makes, and the last one to end undoes."""

    def __init__(self, change: Callable[[], AbstractContextManager[Any]]) -> None:
        self._change, self._undo = change, contextlib.ExitStack()
        self._runs, self._mutex = 0, threading.Lock()

    def __enter__(self) -> None:
        with self._mutex:
            if not self._runs:
                self._undo.enter_context(self._change())
            self._runs += 1

    def __exit__(self, *_: object) -> None:
        with self._mutex:
            self._runs -= 1
            if not self._runs:
                self._undo.close()


@contextlib.contextmanager
def _quiet_logs() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)
        yield


_LOCAL = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.limit": "1h",
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.scheduler.worker-ttl": None,
    "distributed.client.scheduler-info-interval": "10s",
}

# A failure reaches the user once, as an error, and not also in Dask's logs.
quiet_logs = _Shared(_quiet_logs)
for_local_cluster = _Shared(lambda: dask.config.set(_LOCAL))
# Dask's own timer would drop only lost jobs of one process, so `jobqueue.py` drops them all.
for_jobs = _Shared(lambda: dask.config.set({"distributed.deploy.lost-worker-timeout": "365d"}))
