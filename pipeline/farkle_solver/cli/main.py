"""The `farkle` command: registers the commands, and turns errors into exit statuses.

Command modules import heavy libraries inside each command, so that `--help` is instant.
"""

import functools
import gc
import io
import logging
import signal
import sys
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from farkle_solver.cli import (
    check_commands,
    dice_commands,
    export_commands,
    game_commands,
    match_commands,
    output,
    play_commands,
    points_commands,
    question_commands,
    solve_commands,
    study_commands,
)
from farkle_solver.cli.options import expand_options
from farkle_solver.errors import InputError, RunError
from farkle_solver.version import __version__

COMMAND_MODULES = [
    solve_commands,
    question_commands,
    game_commands,
    check_commands,
    study_commands,
    points_commands,
    dice_commands,
    match_commands,
    play_commands,
    export_commands,
]

FAILED, BAD_INPUT, INTERRUPTED = 1, 2, 130
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A batch system's SIGTERM gets the same orderly stop as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    log = logging.getLogger("farkle_solver")
    log.addHandler(_Notes())
    log.setLevel(logging.INFO)
    log.propagate = False
    collect_garbage_rarely()
    try:
        build_app()(prog_name="farkle")
    finally:
        gc.freeze()  # and not at all on the way out


def collect_garbage_rarely() -> None:
    """Dask, Zarr and Numba load so many objects that searching them outlasts most commands."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_farkle)
    for module in COMMAND_MODULES:
        for name, command in module.COMMANDS.items():
            app.command(name, cls=_Command)(_with_exit_status(expand_options(command)))
    return app


def _show_version(asked: bool) -> None:
    if asked:
        output.write(f"farkle-solver {__version__}\n")
        raise typer.Exit


def _farkle(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Solve Farkle exactly, for two players or more and any house rules."""


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            command(**arguments)
        except InputError as error:
            _stop(f"Error: {error}", BAD_INPUT)
        except BrokenPipeError:
            raise  # typer ends quietly
        except (RunError, OSError) as error:
            _stop(f"Error: {error}", FAILED)
        except KeyboardInterrupt as interrupt:
            _stop(str(interrupt), INTERRUPTED)

    return run


def _stop(message: str, status: int) -> NoReturn:
    if message:
        output.note(message)
    raise typer.Exit(status)


class _Command(TyperCommand):
    """A stray argument is most often a rule set or a store, typed without its option."""

    allow_extra_args = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if stray := super().parse_args(ctx, args):
            options = {option for parameter in self.params for option in parameter.opts}
            hints = [f"{name} {stray[0]}" for name in ("--rules", "--store") if name in options]
            hint = f" Did you mean {' or '.join(hints)}?" if hints else ""
            ctx.fail(f"Unexpected argument {stray[0]!r}.{hint}")
        return stray


class _Notes(logging.Handler):
    """Looks standard error up for each note, since a progress bar replaces it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        output.note(record.getMessage())
