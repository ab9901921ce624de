"""The commands `export` and `page`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from farkle_solver.cli.options import (
    ClusterOptions,
    FormatOption,
    OutputOption,
    RuleOptions,
    StoreOption,
)
from farkle_solver.cli.output import Format, print_record
from farkle_solver.cli.solutions import answers_for, solution_for

if TYPE_CHECKING:
    from farkle_solver.game.rules import Rules
    from farkle_solver.game.state import State

ForceOption = Annotated[
    bool, typer.Option("--force", help="Replace a file that this command did not write.")
]


def export(
    rules: RuleOptions,
    cluster: ClusterOptions,
    store: StoreOption = None,
    output: OutputOption = None,
    force: ForceOption = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Write the solution as one JSON file, by default farkle.json."""
    from farkle_solver.play import exporting

    path = output or Path("farkle.json")
    solution = solution_for(
        rules,
        store,
        lambda loaded: exporting.check_export(loaded, path, force=force),
        cluster=cluster,
    )
    _report(exporting.export(solution, path, force=force), format)


def page(
    rules: RuleOptions,
    cluster: ClusterOptions,
    store: StoreOption = None,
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

    is_table = store is None and rules.load().players > 2
    solution = answers_for(rules, store, check, cluster, estimate=is_table)
    _report(pages.page(solution, path, force=force), format)


def _report(path: Path, format: Format) -> None:
    size = path.stat().st_size
    print_record(
        {"output": path, "bytes": size}, format, lambda: f"Wrote {path} ({size / 1e6:.2f} MB)."
    )
