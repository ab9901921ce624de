"""What long work shows, and how it ends."""

import contextlib
import logging
import sys
from collections.abc import Iterator

from farkle_solver.cli.stopping import stopping_promptly


@contextlib.contextmanager
def long_work(*, resumes: bool = False) -> Iterator[None]:
    """A block that shows its progress, and stops promptly when it is interrupted."""
    message = "Interrupted." + " Run the same command again to resume." * resumes
    with stopping_promptly(message), _progress_bar():
        yield


@contextlib.contextmanager
def _progress_bar() -> Iterator[None]:
    """Only on a terminal. Anywhere else, the run's own log lines stand."""
    if not (sys.stderr.isatty() and logging.getLogger("farkle_solver").isEnabledFor(logging.INFO)):
        yield
        return
    from rich import progress as bars
    from rich.console import Console

    from farkle_solver.cluster.progress import Progress, listening

    bar = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[detail]}", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    task = bar.add_task("", total=1.0, detail="")

    def show(progress: Progress) -> None:
        bar.update(
            task, description=progress.stage, completed=progress.fraction, detail=progress.detail
        )
        bar.start()

    try:
        with listening(show):
            yield
    finally:
        if bar.live.is_started:
            bar.stop()
