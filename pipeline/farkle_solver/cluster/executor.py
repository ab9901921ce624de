"""Waiting on Dask tasks, with an eye on the workers, and every failure turned into a message."""

import asyncio
import contextlib
import itertools
import math
import time
import uuid
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, wait
from typing import Any, TypeVar

from dask.utils import format_bytes
from distributed import Client, Future, KilledWorker
from distributed.comm.core import CommClosedError

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.machine import LEAST_WORKER_BYTES
from farkle_solver.cluster.nodes import forget_history, forget_released
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import FarkleError, RunError
from farkle_solver.notes import log

Item = TypeVar("Item")
Result = TypeVar("Result")

_TICK_SECONDS, _ROLL_CALL_SECONDS, _REMINDER_SECONDS = 0.2, 1.0, 30.0
_SILENCE_SECONDS = 20.0  # for one question to a scheduler elsewhere, which is asked twice
_COUNT_SECONDS = 5.0
_MOST_RETRIES = 5
_DYING = "See their logs: they may need more memory, or lack this version of farkle-solver."
_NOT_INSTALLED = (ImportError, AttributeError)  # from unpickling what another version lacks


class WorkLostError(RunError):
    """Work went down with a worker. The caller submits it again, and only gives up in the end."""

    def __init__(self, message: str = f"Workers keep dying. {_DYING}") -> None:
        super().__init__(message)


class Executor:
    """Runs tasks on a cluster. Get one from `session`.

    `checks` are called while it waits, and stop the run by raising.
    """

    def __init__(
        self,
        client: Client,
        choice: ClusterChoice,
        worker_check: WorkerCheck | None = None,
        checks: Sequence[Callable[[], None]] = (),
    ) -> None:
        self.client, self.choice = client, choice
        self.worker_check = worker_check or WorkerCheck()
        self._checks = [choice.check_memory, *checks]
        self._threads = 0
        self._loop = client.loop.asyncio_loop  # type: ignore[union-attr]
        self._address = client.scheduler.address if client.scheduler else "its address"
        self._admitted: set[str] = set()
        self._gone: dict[str, dict[str, Any]] | None = None  # the scheduler's word on each
        self._blamed = 0  # how many of those left before the run, or before its last failure
        self._called_at = self._reminded_at = self._counted_at = -math.inf

    def guarded(self, worker_check: WorkerCheck, *checks: Callable[[], None]) -> "Executor":
        """An executor on the same cluster, for a run with checks of its own."""
        return Executor(self.client, self.choice, worker_check, checks)

    @property
    def threads(self) -> int:
        """Those at work, once there are any."""
        self._await_workers()
        return self._threads

    def losses(self, afresh: bool = False) -> int:
        """How many workers have left with results, which Dask then computes again if it can."""
        self._await_workers()
        if afresh:
            self._count_the_dead()
        gone = (self._gone or {}).values()
        return sum(bool(e["lost-computed-tasks"] or e["lost-scattered-tasks"]) for e in gone)

    def submit(self, task: Callable[..., Any], *arguments: Any, priority: int = 0) -> Future[Any]:
        self._await_workers()
        key = f"{getattr(task, '__name__', 'task').strip('_')}-{uuid.uuid4().hex}"
        with self._explained():
            future: Future[Any] = self.client.submit(
                self.worker_check.admit, task, *arguments, key=key, priority=priority
            )
        return future

    def submit_graph(self, graph: dict[Any, Any], keys: list[Any], priority: int) -> list[Any]:
        self._await_workers()
        with self._explained():
            return list(self.client.get(graph, keys, sync=False, priority=priority))

    def result(self, future: Future[Result], tick: Callable[[], None] = lambda: None) -> Result:
        """Wait for a result, calling `tick` several times a second."""
        with self._explained():
            # A timeout on `future.result` would cancel the transfer, which other waits share.
            outcome = asyncio.run_coroutine_threadsafe(_outcome(future), self._loop)
            while True:
                if time.monotonic() - self._called_at > _ROLL_CALL_SECONDS:
                    self._roll_call()
                if wait([outcome], _TICK_SECONDS).done:
                    with self._blaming_the_dead():
                        return outcome.result()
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
                yield self.retried(task, *waiting[0])
                waiting.popleft()[1].release()
                seconds = time.monotonic() - began
                tenth = 10 * done // count > 10 * (done - 1) // count and seconds > 2
                report(Progress(stage, done / count, seconds, milestone=tenth))
        finally:
            self.cancel(future for _, future in waiting)

    def cancel(self, futures: Iterable[Future[Any]]) -> None:
        for future in futures:
            future.release()

    def forget_history(self, futures: Iterable[Future[Any]]) -> None:
        """Let Dask drop the tasks that made these results. A lost one then stays lost."""
        keys = [future.key for future in futures]
        with self._explained(), contextlib.suppress(TimeoutError):  # the next call makes up for it
            self.client.run_on_scheduler(forget_history, keys, callback_timeout=_SILENCE_SECONDS)
            self.client.run(forget_released, on_error="ignore", callback_timeout=_SILENCE_SECONDS)

    def retried(self, task: Callable[[Item], Result], item: Item, first: Future[Result]) -> Result:
        """Dask gives up on a task that saw a few workers die, though it need not be the cause."""
        for _ in range(_MOST_RETRIES):
            with contextlib.suppress(WorkLostError):
                return self.result(first)
            first = self.submit(task, item)
        return self.result(first)

    def _await_workers(self) -> None:
        """No task is submitted before the first workers have been checked."""
        if self._called_at == -math.inf:
            with self._explained():
                while not self._roll_call():
                    time.sleep(_TICK_SECONDS)

    def _roll_call(self) -> bool:
        """Check any new workers, and say whether some are at work."""
        for check in self._checks:
            check()
        workers = self._ask("identity")["workers"]
        self._admit({a: worker for a, worker in workers.items() if a not in self._admitted})
        self._threads = sum(w["nthreads"] for w in workers.values() if w["status"] != "paused")
        self._called_at = time.monotonic()
        are_missing = self._admitted.difference(workers, self._gone or ())
        if are_missing or self._called_at - self._counted_at > _COUNT_SECONDS:
            self._count_the_dead()
        if self._threads:
            self._reminded_at = -math.inf
        elif self._called_at - self._reminded_at >= _REMINDER_SECONDS:
            self._reminded_at = self._called_at
            log.info("Waiting for workers%s", self._why_none(bool(workers)))
        return self._threads > 0

    def _ask(self, question: str, **details: Any) -> Any:
        """Asked twice, since a process that was suspended times out through no fault of others."""
        client, scheduler = self.client, self.client.scheduler
        timeout = None if client.cluster else _SILENCE_SECONDS
        for _ in range(2):
            if client.status != "running" or scheduler is None:
                break
            with contextlib.suppress(OSError):  # which includes a timeout
                return client.sync(
                    getattr(scheduler, question), callback_timeout=timeout, **details
                )
        raise self._lost_scheduler()

    def _count_the_dead(self) -> None:
        """A worker that cannot load a task shuts down as it joins, before any check reaches it."""
        events = (event for _, event in self._ask("events", topic="all") if type(event) is dict)
        gone = {e["worker"]: e for e in events if e.get("action") == "remove-worker"}
        if self._gone is None:
            self._gone, self._blamed = gone, len(gone)
        for address in sorted(gone.keys() - self._gone.keys() - self._admitted):
            if gone[address]["processing-tasks"] and not gone[address]["expected"]:
                log.warning(
                    "The worker at %s died on its first task. See its log: it may lack this "
                    "version of farkle-solver.",
                    address,
                )
        self._gone, self._counted_at = self._gone | gone, time.monotonic()

    @contextlib.contextmanager
    def _blaming_the_dead(self) -> Iterator[None]:
        """The first failure after a worker has left is put down to that, whatever it says.

        Dask runs finished tasks again to replace what the worker held. Their inputs in the store
        may be gone, and Dask may report their failure as any error at all. One that has another
        cause comes again when the work is submitted again.
        """
        try:
            yield
        except (Exception, CancelledError) as error:
            self._count_the_dead()
            blamed, self._blamed = self._blamed, len(self._gone or ())
            if blamed == self._blamed or isinstance(error, KilledWorker):
                raise
            raise WorkLostError from error

    def _admit(self, workers: dict[str, dict[str, Any]]) -> None:
        if not workers:
            return
        for address, worker in workers.items():
            if 0 < (worker["memory_limit"] or 0) < LEAST_WORKER_BYTES:
                raise RunError(
                    f"The worker at {address} has a memory limit of "
                    f"{format_bytes(worker['memory_limit'])}. Give each worker 1GB or more."
                )
        replies = {}
        # A worker that is silent or gone is asked again, and its tasks check it in any case.
        with contextlib.suppress(TimeoutError):
            replies = self.client.run(
                self.worker_check.check,
                workers=list(workers),
                on_error="return",
                callback_timeout=_SILENCE_SECONDS,
            )
        for address, reply in replies.items():
            who = f"The worker at {address}"
            if reply is None:
                self._admitted.add(address)
            elif isinstance(reply, FarkleError):
                raise RunError(str(reply).replace("This process", who))
            elif not isinstance(reply, OSError):
                raise RunError(_cannot_import(who, reply))

    def _why_none(self, are_paused: bool) -> str:
        if are_paused:
            return ": Dask has paused them all for lack of memory. Add some, or give them more."
        if self.client.cluster:
            advice = "Their jobs may be queued; if they have ended, see their logs"
        else:
            advice = f"Start some with `dask worker {self._address}`"
        return f" to join the scheduler at {self._address}. {advice}."

    def _lost_scheduler(self) -> RunError:
        return RunError(f"The connection to the Dask scheduler at {self._address} was lost.")

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except FarkleError:
            raise
        except (Exception, CancelledError) as error:
            if isinstance(error, CommClosedError) or self.client.status != "running":
                raise self._lost_scheduler() from None
            # A worker with another version can fail in any way, before the next roll call.
            self._roll_call()
            if explanation := _explanation(error):
                raise explanation from None
            raise


async def _outcome(future: Future[Result]) -> Result:
    return await future  # type: ignore[no-any-return]


def _explanation(error: BaseException) -> RunError | None:
    if isinstance(error, KilledWorker):
        last = error.last_worker.address
        return WorkLostError(f"Workers keep dying (the last at {last}). {_DYING}")
    if isinstance(error, CancelledError):
        return WorkLostError("The scheduler keeps cancelling the run's tasks. See its log.")
    if isinstance(error, RuntimeError) and isinstance(error.__cause__, _NOT_INSTALLED):
        return RunError(_cannot_import("The scheduler", error.__cause__))
    if isinstance(error, ImportError):
        return RunError(_cannot_import("The scheduler or a worker", error))
    if isinstance(error, OSError | MemoryError):
        return RunError(f"A task failed: {str(error) or 'out of memory'}.")
    return None


def _cannot_import(who: str, error: BaseException) -> str:
    cause = (str(error) or repr(error)).splitlines()[0]
    return (
        f"{who} cannot load this version of farkle-solver ({cause}). Install the same version "
        "everywhere, and restart it."
    )
