"""What a plan asks of a method's cost model. Each method has a `costs` of its own."""

from typing import NamedTuple, Protocol, Self

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.game.rules import Rules
from farkle_solver.solver.layout import Layout

FEW_THREADS = 4  # up to so many get the same chunks, and so the same results, bit for bit
PROCESS_BYTES = 330_000_000  # Python with its libraries


class Workers(NamedTuple):
    threads: int
    processes: int
    room: float  # the bytes that they may use together, beside `PROCESS_BYTES` each

    @classmethod
    def of(cls, choice: ClusterChoice) -> Self:
        processes = choice.expected_processes()
        room = choice.workers_memory() - processes * PROCESS_BYTES
        return cls(choice.expected_threads(), processes, room)


class Needs(NamedTuple):
    """To solve the turn starts. Memory is in bytes of the workers' room."""

    memory: int
    disk: int
    seconds: float
    held: int  # the memory if there is no store


class Costs(Protocol):
    CERTAIN_DISK: float  # the share of the disk that is needed however well chunks compress
    CHECKPOINT_ARRAYS: int  # that an unfinished store has beside its own

    def choose_chunk_steps(self, rules: Rules, workers: Workers) -> int: ...

    def needs(self, rules: Rules, layout: Layout, workers: Workers) -> Needs: ...
