"""The commands `export` and `page`."""

from pathlib import Path
from typing import TYPE_CHECKING

from farkle_solver.cli.options import ForceOption, FormatOption, OutputOption
from farkle_solver.cli.output import Format, print_record
from farkle_solver.cli.solutions import GameOptions

if TYPE_CHECKING:
    from farkle_solver.game.rules import Rules
    from farkle_solver.game.state import State


def export(
    game: GameOptions,
    output: OutputOption = None,
    force: ForceOption = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Write the solution as one JSON file, by default farkle.json."""
    from farkle_solver.play import exporting

    path = output or Path("farkle.json")
    solution = game.solution(lambda loaded: exporting.check_export(loaded, path, force=force))
    _report(exporting.export(solution, path, force=force), format)


def page(
    game: GameOptions,
    output: OutputOption = None,
    force: ForceOption = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Write a web page that works offline, by default farkle.html."""
    from farkle_solver.game.state_checks import check_state
    from farkle_solver.play import pages

    path = output or Path("farkle.html")

    def check(loaded: "Rules") -> "State":
        pages.check_page(loaded, path, force=force)
        return check_state(loaded)

    is_table = game.store is None and game.rules.load().players > 2
    solution = game.answers(check, estimate=is_table)
    _report(pages.page(solution, path, force=force), format)


def _report(path: Path, format: Format) -> None:
    size = path.stat().st_size
    print_record(
        {"output": path, "bytes": size}, format, lambda: f"Wrote {path} ({size / 1e6:.2f} MB)."
    )
