"""The one model of a solve's time, and what a plan asks of each method's own `costs`.

A method counts its `Effort`. Four things then bound the time on any number of workers: their work,
the longest chain of tasks, the one scheduler, and the store. `make bench` checks the result against
real solves, and against emulated ones on many workers.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, Protocol, Self

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.game.rules import Rules
from farkle_solver.solver.layout import Layout

FEW_THREADS = 4  # up to so many get the same chunks, and so the same results, bit for bit
PROCESS_BYTES = 330_000_000  # Python with its libraries
OFFER_ROWS_PAST_GOAL = 570  # that a turn is followed for, under piggybacking with a last round

# docs/performance.md says what machine all rates are for. These are Dask's, from `ONLY=scaling`.
_WORKER_SECONDS_PER_TASK, _SCHEDULER_SECONDS_PER_TASK = 3e-3, 3e-3
_SECONDS_PER_HOP = 1e-2  # from a task's end to the start of one that waited for it

_AS_QUICK = 1.05  # the model cannot tell apart two times that are so close


class Workers(NamedTuple):
    threads: int
    processes: int
    room: float  # the bytes that they may use together, beside `PROCESS_BYTES` each
    is_local: bool  # if not, they copy what they hand each other

    @classmethod
    def of(cls, choice: ClusterChoice) -> Self:
        processes = choice.expected_processes()
        room = choice.workers_memory() - processes * PROCESS_BYTES
        return cls(choice.expected_threads(), processes, room, choice.is_local)


class Storage(NamedTuple):
    """How quickly a kind of store serves one worker, and all of them together."""

    seconds_per_request: float
    bytes_per_second: float
    most_requests_per_second: float
    most_bytes_per_second: float


# One worker's rates on a disk are measured. The others are assumed, and vary from site to site.
DISK, S3 = Storage(3e-4, 600e6, 20_000, 2e9), Storage(0.05, 80e6, 3_500, math.inf)


class Time(NamedTuple):
    seconds: float
    work: float  # the seconds for which the workers are busy, together
    limit: str  # the largest of the four bounds, or the store if tasks mostly wait for it


class Effort(NamedTuple):
    computing: float  # in seconds of one core
    tasks: float
    path_share: float  # of the work, in the longest chain of tasks that wait for each other
    hops: float  # in that chain
    requests: float  # to the store
    traffic: float  # their bytes

    def time(self, threads: int, storage: Storage = DISK) -> Time:
        """No run keeps every part busy throughout, so the bounds add up as squares do."""
        waiting = self.requests * storage.seconds_per_request
        waiting += self.traffic / storage.bytes_per_second
        work = self.computing + waiting + self.tasks * _WORKER_SECONDS_PER_TASK
        path = work * min(self.path_share, 1.0)
        bounds = {
            "work": math.sqrt(work**2 - path**2) / threads if threads > 1 else work,
            "critical path": (path + self.hops * _SECONDS_PER_HOP) * (threads > 1),
            "scheduler": self.tasks * _SCHEDULER_SECONDS_PER_TASK,
            "store": max(
                self.requests / storage.most_requests_per_second,
                self.traffic / storage.most_bytes_per_second,
            ),
        }
        limit = "store" if waiting > work / 2 else max(bounds, key=bounds.__getitem__)
        return Time(math.hypot(*bounds.values()), work, limit)


def quickest(sizes: Sequence[int], effort: Callable[[int], Effort], threads: int) -> int:
    """The largest of these chunk sizes that is as quick as any. It is the same for every store."""
    seconds = {steps: effort(steps).time(threads).seconds for steps in sizes}
    enough = _AS_QUICK * min(seconds.values())
    return max(steps for steps in sizes if seconds[steps] <= enough)


class Needs(NamedTuple):
    """To solve the turn starts. Memory is in bytes of the workers' room."""

    effort: Effort
    memory: int
    held: int  # the memory if there is no store
    scratch: dict[str, int]  # the bytes that the store holds only until it is solved, by their use
    stored_sweeps: int = 0  # that wait in the store, each in arrays of its own
    scratch_files: int = 0  # that are in no array


class Costs(Protocol):
    CERTAIN_DISK: float  # the share of the disk that is needed however well chunks compress
    CHECKPOINT_ARRAYS: int  # that an unfinished store has beside its own

    def choose_chunk_steps(self, rules: Rules, workers: Workers) -> int: ...

    def needs(self, rules: Rules, layout: Layout, workers: Workers) -> Needs: ...
