"""What a run tells its listener. By default: a log line a sweep, and a bar in a notebook."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass

from farkle_solver.cluster.notebook_bar import NotebookBar
from farkle_solver.notes import log


@dataclass(frozen=True)
class Progress:
    stage: str  # such as "sweep 3" or "writing win"
    fraction: float  # of the whole job
    seconds: float
    residual: float | None = None  # of the last finished sweep
    milestone: bool = False  # a sweep has just ended, or a tenth of another stage

    @property
    def seconds_left(self) -> float | None:
        return self.seconds * (1 - self.fraction) / self.fraction if self.fraction > 0 else None

    @property
    def detail(self) -> str:
        """What stands beside a bar."""
        residual = "" if self.residual is None else f"residual {self.residual:.1e}  "
        left = "" if self.seconds_left is None else f"{duration(self.seconds_left)} left"
        return residual + left


def duration(seconds: float) -> str:
    """A rough time, in the unit that suits it."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _by_default(progress: Progress) -> None:
    _bar.show(progress.stage, progress.fraction, progress.detail, progress.seconds)
    if progress.milestone:
        done = f"{progress.fraction:.0%}"
        state = done if progress.residual is None else f"residual {progress.residual:.2e}"
        left = f"  {progress.detail}" * (progress.residual is None and 0 < progress.fraction < 1)
        log.info("%s  %s  %.1f s%s", progress.stage, state, progress.seconds, left)


_bar = NotebookBar()
_listener: ContextVar[Callable[[Progress], None]] = ContextVar("listener", default=_by_default)


def report(progress: Progress) -> None:
    _listener.get()(progress)


@contextlib.contextmanager
def listening(listener: Callable[[Progress], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def overhearing(listener: Callable[[Progress], None]) -> contextlib.AbstractContextManager[None]:
    """`listening`, while the present listener goes on hearing too."""
    present = _listener.get()

    def both(progress: Progress) -> None:
        listener(progress)
        present(progress)

    return listening(both)
