"""What a run tells its listener. The default listener logs one plain line a sweep."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass

log = logging.getLogger("farkle_solver")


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


def _log_milestones(progress: Progress) -> None:
    if progress.milestone:
        done = f"{progress.fraction:.0%}"
        state = done if progress.residual is None else f"residual {progress.residual:.2e}"
        log.info("%s  %s  %.1f s", progress.stage, state, progress.seconds)


_listener: ContextVar[Callable[[Progress], None]] = ContextVar("listener", default=_log_milestones)


def report(progress: Progress) -> None:
    _listener.get()(progress)


@contextlib.contextmanager
def listening(listener: Callable[[Progress], None]) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
