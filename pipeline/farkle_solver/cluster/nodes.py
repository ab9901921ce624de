"""Dask's scheduler and worker, with no more sockets and memories than a run needs.

All that leans on the ways of their servers is in this file.
"""

from typing import Any

from distributed import Scheduler, SpecCluster, Worker
from distributed.comm import inproc


class _WithoutWeb:
    """Even with no dashboard, each node would start a web server, by default on every interface."""

    def start_http_server(self, *arguments: Any, **options: Any) -> None:
        pass


class SchedulerWithoutWeb(_WithoutWeb, Scheduler):
    pass


class WorkerWithoutWeb(_WithoutWeb, Worker):
    pass


def in_process(threads: int) -> SpecCluster:
    """One worker, which talks to its scheduler through queues and so listens on nothing.

    The kernels release the GIL, and threads share their slices.
    """
    # It is only part of a name, but Dask would find it by looking up a route to the internet.
    inproc.global_manager._ip = inproc.global_manager._ip or "127.0.0.1"
    # With a memory limit, Dask could only pause the one worker for ever: the plan keeps to it.
    worker = {"protocol": "inproc", "nthreads": threads, "memory_limit": 0}
    return SpecCluster(
        scheduler={"cls": SchedulerWithoutWeb, "options": {"protocol": "inproc"}},
        workers={0: {"cls": WorkerWithoutWeb, "options": worker}},
    )


def forget_history(keys: list[Any], dask_scheduler: Scheduler) -> None:
    """Make plain data of those results that are in memory, as if they had been scattered.

    Dask has no call for that, and it keeps every task that a wanted result came from.
    """
    sources = set[Any]()
    for task in filter(None, map(dask_scheduler.tasks.get, keys)):
        if task.state == "memory":
            for source in task.dependencies:
                source.dependents.discard(task)
            sources |= task.dependencies
            task.dependencies, task.run_spec = set(), None
    unused = (source.key for source in sources if not (source.dependents or source.who_wants))
    dask_scheduler.transitions(dict.fromkeys(unused, "forgotten"), "forget-history")


def forget_released(dask_worker: Worker) -> None:
    """A worker too keeps the tasks that it has let go of, for as long as any came from them."""
    tasks = dask_worker.state.tasks
    released = [task for task in tasks.values() if task.state == "released"]
    for task in released:
        for source in task.dependencies:
            source.dependents.discard(task)
        task.dependencies.clear()
    for task in released:
        if not task.dependents:
            del tasks[task.key]
