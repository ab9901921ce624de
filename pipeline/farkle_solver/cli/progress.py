"""A progress bar on a terminal. Anywhere else, the run's own log lines stand."""

import contextlib
import logging
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def progress_bar() -> Iterator[None]:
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
