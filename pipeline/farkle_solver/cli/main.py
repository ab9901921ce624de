"""The `farkle` command: registers the commands, and turns errors into exit statuses.

Command modules import heavy libraries inside each command, so that `--help` is instant.
"""

import functools
import gc
import io
import logging
import re
import signal
import sys
from collections.abc import Callable
from inspect import Parameter, signature
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup

from farkle_solver import spelling
from farkle_solver.cli import output
from farkle_solver.cli.catalogue import COMMANDS, GROUPS, OPTION_GROUPS
from farkle_solver.cli.options import QuietOption, expand_options, with_parameters
from farkle_solver.cli.stopping import INTERRUPTED
from farkle_solver.errors import InputError, RunError
from farkle_solver.version import __version__

FAILED, BAD_INPUT = 1, 2
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000
_NUMBERS, _FACES = re.compile(r"[-+]?\d[-\d,.;_kK ]*"), re.compile("[1-6][-1-6,; ]*")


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
        build_app(*sys.argv[1:2])(prog_name="farkle")
    finally:
        gc.freeze()  # and not at all on the way out


def collect_garbage_rarely() -> None:
    """Dask, Zarr and Numba load so many objects that searching them outlasts most commands."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)


def build_app(named: str = "") -> typer.Typer:
    """With only the command that is `named`, if there is one: each takes a while to build."""
    app = typer.Typer(
        no_args_is_help=True,
        cls=_Groups,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={
            "help_option_names": ["-h", "--help"],
            "max_content_width": 100,
            "token_normalize_func": str.lower,
        },
    )
    app.callback()(_farkle)
    for name, command in ({named: COMMANDS[named]} if named in COMMANDS else COMMANDS).items():
        function = _with_exit_status(_with_quiet(expand_options(command.function)))
        # A paragraph that begins with \b is not wrapped.
        app.command(name, cls=_Command, epilog=f"\b\nExample:\n  {command.example}")(function)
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
    """Solve Farkle exactly, for two players or more and many common house rules."""


def _with_quiet(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(quiet: bool, **arguments: Any) -> None:
        log = logging.getLogger("farkle_solver")
        level = log.level
        log.setLevel(logging.WARNING if quiet else level)
        try:
            command(**arguments)
        finally:
            log.setLevel(level)

    quiet = Parameter("quiet", Parameter.KEYWORD_ONLY, default=False, annotation=QuietOption)
    return with_parameters(run, [*signature(command).parameters.values(), quiet])


def _with_exit_status(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        try:
            with spelling.as_flags():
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


class _Groups(TyperGroup):
    """Lists the commands by group, each with its example."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, COMMANDS))
        for heading, commands in GROUPS.items():
            with formatter.section(heading):
                for command in commands:
                    summary = self.commands[command.name].get_short_help_str(100)
                    formatter.write(f"  {command.name:{width}}  {summary}\n")
                    formatter.write(f"  {'':{width}}    {command.example}\n")


class _Command(TyperCommand):
    """A stray argument is most often a rule set or a store, typed without its option.

    The numbers of a list may have spaces between them, as in `--others 100 200`.
    """

    allow_extra_args = True

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """In groups, and without those that the command refuses."""
        groups = {name: title for title, names in OPTION_GROUPS.items() for name in names.split()}
        sections: dict[str, list[Any]] = {
            key: [] for key in ("Arguments", "Options", *OPTION_GROUPS)
        }
        for each in self.get_params(ctx):
            if isinstance(each, TyperArgument):
                sections["Arguments"].append((each.metavar, each.help))
            elif each.opts[0] not in COMMANDS[str(self.name)].unlisted.split():
                sections[groups.get(each.opts[0], "Options")].append(each.get_help_record(ctx))
        for title in filter(sections.get, sections):
            with formatter.section(title):
                formatter.write_dl(sections[title])

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if stray := super().parse_args(ctx, self._with_lists_joined(args)):
            options = {option for parameter in self.params for option in parameter.opts}
            hints = [f"{name} {stray[0]}" for name in ("--rules", "--store") if name in options]
            hint = f" Did you mean {' or '.join(hints)}?" if hints else ""
            ctx.fail(f"Unexpected argument {stray[0]!r}.{hint}")
        return stray

    def _with_lists_joined(self, args: list[str]) -> list[str]:
        lists = {name for each in self.params if each.metavar == "LIST" for name in each.opts}
        has_roll = any(each.metavar == "ROLL" for each in self.params)
        joined: list[str] = []
        for word in args:
            last, before = (each.lower() for each in ["", "", *joined][:-3:-1])
            in_list = before in lists or ("=" in last and last.partition("=")[0] in lists)
            if in_list and _NUMBERS.fullmatch(word) and not (has_roll and _FACES.fullmatch(word)):
                joined[-1] += f" {word}"
            else:
                joined.append(word)
        return joined


class _Notes(logging.Handler):
    """Looks standard error up for each note, since a progress bar replaces it while it runs."""

    def emit(self, record: logging.LogRecord) -> None:
        output.note(record.getMessage())
