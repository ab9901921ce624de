"""A progress bar on a terminal. Anywhere else, the run's own log lines stand."""

import contextlib
import sys
from collections.abc import Iterator


@contextlib.contextmanager
def progress_bar() -> Iterator[None]:
    if not sys.stderr.isatty():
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
        residual = "" if progress.residual is None else f"residual {progress.residual:.1e}  "
        left = "" if progress.seconds_left is None else f"{duration(progress.seconds_left)} left"
        bar.update(
            task, description=progress.stage, completed=progress.fraction, detail=residual + left
        )
        bar.start()

    try:
        with listening(show):
            yield
    finally:
        if bar.live.is_started:
            bar.stop()


def duration(seconds: float) -> str:
    """A rough time, in the unit that suits it."""
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
