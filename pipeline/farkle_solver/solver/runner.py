"""Waiting on Dask tasks, with an eye on the workers, and every failure turned into a message."""

import contextlib
import itertools
import logging
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from distributed import Client, Future, KilledWorker
from distributed.comm.core import CommClosedError

from farkle_solver.errors import FarkleError, RunError
from farkle_solver.solver.progress import Progress, report
from farkle_solver.solver.ticket import Ticket

Item = TypeVar("Item")
Result = TypeVar("Result")

_TICK_SECONDS, _ROLL_CALL_SECONDS, _REMINDER_SECONDS = 0.2, 1.0, 30.0
_MOST_RETRIES = 5

log = logging.getLogger("farkle_solver")


class WorkLostError(RunError):
    """Results went down with a worker, and the caller knows a quicker way back than Dask's."""


class Runner:
    """Runs tasks on a client. `checks` are called while it waits, and stop the run by raising."""

    def __init__(
        self,
        client: Client,
        ticket: Ticket | None = None,
        checks: Sequence[Callable[[], None]] = (),
    ) -> None:
        self.client, self.ticket, self._checks = client, ticket or Ticket(), checks
        self.threads = 0
        self._admitted: set[str] = set()
        self._called_at = self._reminded_at = -_REMINDER_SECONDS
        with self._explained():
            while not self._roll_call():
                time.sleep(_TICK_SECONDS)

    def submit(self, task: Callable[..., Any], *arguments: Any, priority: int = 0) -> Future[Any]:
        key = f"{getattr(task, '__name__', 'task').strip('_')}-{uuid.uuid4().hex}"
        with self._explained():
            future: Future[Any] = self.client.submit(
                self.ticket.admit, task, *arguments, key=key, priority=priority
            )
        return future

    def submit_graph(self, graph: dict[Any, Any], keys: list[Any], priority: int) -> list[Any]:
        with self._explained():
            return list(self.client.get(graph, keys, sync=False, priority=priority))

    def result(self, future: Future[Result], tick: Callable[[], None] = lambda: None) -> Result:
        """Wait for a result, calling `tick` several times a second."""
        with self._explained():
            while True:
                try:
                    return future.result(timeout=_TICK_SECONDS)
                except TimeoutError:
                    if future.status == "error":  # the task's own, and not the wait's
                        raise
                if time.monotonic() - self._called_at > _ROLL_CALL_SECONDS:
                    self._roll_call()
                tick()

    def map(
        self, task: Callable[[Item], Result], items: Iterable[Item], count: int, stage: str
    ) -> Iterator[Result]:
        """The results of `count` independent tasks, in order. Only a few are held at a time."""
        items, began = iter(items), time.monotonic()
        waiting: deque[tuple[Item, Future[Result]]] = deque()
        try:
            for done in range(1, count + 1):
                room = max(4 * self.threads, 4) - len(waiting)
                for item in itertools.islice(items, max(room, 0)):
                    waiting.append((item, self.submit(task, item, priority=-done)))
                yield self._retried(task, *waiting[0])
                waiting.popleft()
                seconds = time.monotonic() - began
                tenth = 10 * done // count > 10 * (done - 1) // count and seconds > 2
                report(Progress(stage, done / count, seconds, milestone=tenth))
        finally:
            self.cancel(future for _, future in waiting)

    def cancel(self, futures: Iterable[Future[Any]]) -> None:
        for future in futures:
            future.release()

    def _retried(self, task: Callable[[Item], Result], item: Item, first: Future[Result]) -> Result:
        """Dask gives up on a task that saw a few workers die, though it need not be the cause."""
        for _ in range(_MOST_RETRIES):
            with contextlib.suppress(WorkLostError):
                return self.result(first)
            first = self.submit(task, item)
        return self.result(first)

    def _roll_call(self) -> bool:
        """Check any new workers, and say whether there are some at all."""
        for check in self._checks:
            check()
        threads = self.client.nthreads()
        self.threads, self._called_at = sum(threads.values()), time.monotonic()
        if new := [address for address in threads if address not in self._admitted]:
            replies = self.client.run(self.ticket.check, workers=new, on_error="return")
            for address, reply in replies.items():
                if isinstance(reply, FarkleError):
                    raise RunError(str(reply).replace("This process", f"The worker at {address}"))
                if isinstance(reply, ImportError | AttributeError):
                    raise RunError(_cannot_import(f"The worker at {address}", reply))
            self._admitted.update(new)
        if not threads and self._called_at - self._reminded_at >= _REMINDER_SECONDS:
            self._reminded_at = self._called_at
            log.info("Waiting for workers to join the scheduler at %s.", self._address())
        return bool(threads)

    def _address(self) -> str:
        return str(self.client.scheduler.address) if self.client.scheduler else "its address"

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FarkleError:
            raise
        except KilledWorker as error:
            raise WorkLostError(
                f"Workers keep dying (the last at {error.last_worker.address}). See their logs: "
                "they may need more memory."
            ) from None
        except (Exception, CancelledError) as error:
            lost = isinstance(error, CancelledError | CommClosedError)
            if lost or self.client.status != "running":
                raise RunError("The connection to the Dask scheduler was lost.") from None
            if isinstance(error, ImportError) or "deserialization" in str(error):
                raise RunError(_cannot_import("The scheduler or a worker", error)) from None
            if isinstance(error, OSError | MemoryError):
                raise RunError(f"A task failed: {error or 'out of memory'}.") from None
            raise


def _cannot_import(who: str, error: BaseException) -> str:
    return (
        f"{who} cannot load this version of farkle-solver ({str(error).splitlines()[0]}). Install "
        "the same version everywhere, and restart it."
    )
