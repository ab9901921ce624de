"""What a worker must show before it takes part in a run."""

import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, TypeVar

from distributed import get_worker

from farkle_kernels.compiling import SOURCE_DIGEST, source_digest
from farkle_solver.errors import FarkleError, RunError
from farkle_solver.store.group import Group
from farkle_solver.version import __version__

Result = TypeVar("Result")


@cache
def build() -> str:
    """The version, with a digest that tells apart two checkouts of the same version."""
    own = source_digest(Path(__file__).parent.parent, without="cli")  # which no worker runs
    return f"{__version__}+{own[:6]}{SOURCE_DIGEST[:6]}"


@dataclass(frozen=True)
class WorkerCheck:
    store: Group | None = None  # the store that the run writes, if it writes one
    run: str = field(default_factory=lambda: uuid.uuid4().hex)
    build: str = field(default_factory=build)

    def check(self) -> None:
        """Also called before each write, so that a task of a dead run cannot touch the next.

        Where a look costs a request, one serves for the rest of a lease, which the next writer
        waits out. Leases go by the wall clock, since that also runs while a machine sleeps.
        """
        if self.store and self.store.lease:
            _look_once(self, time.time() // self.store.lease)
        else:
            self._look()

    def _look(self) -> None:
        if build() != self.build:
            raise RunError(
                f"{_this_worker()} has farkle-solver {build()}, and the run has {self.build}. "
                "Install the same version everywhere, and restart the workers."
            )
        if self.store is None:
            return
        try:
            seen = self.store.current_run()
        except FarkleError as error:
            raise RunError(f"{_this_worker()} cannot use the store. {error}") from None
        if seen != self.run:
            raise RunError(
                f"{_this_worker()} does not see this run's store at {self.store.location}. Put "
                "the store on a disk that all workers share under that path, or on S3."
            )

    def admit(self, task: Callable[..., Result], *arguments: Any) -> Result:
        """Run a task, once this process has passed the check. Late joiners come this way too."""
        _look_once(self)
        return task(*arguments)


@lru_cache(maxsize=16)
def _look_once(worker_check: WorkerCheck, lease: float | None = None) -> None:
    """In this process: in the lease of this number, or at all."""
    worker_check._look()


def _this_worker() -> str:
    try:
        return f"The worker at {get_worker().address}"
    except ValueError:
        return "This process"
