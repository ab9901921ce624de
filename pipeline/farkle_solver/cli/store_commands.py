"""The commands about stores that exist: `info`, `list` and `remove`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import FormatOption, RuleOptions, StoreOption
from farkle_solver.cli.output import Format
from farkle_solver.cli.solutions import GameOptions, store_for
from farkle_solver.cli.solve_commands import with_regret
from farkle_solver.errors import InputError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from farkle_solver.solution.stores import StoreInfo

_INFO_FIELDS = (
    *("store", "name", "label", "goal", "floor", "complete", "full", "states", "sweeps"),
    *("residual", "error", "tol", "regret", "unstable", "chunk_steps", "size"),
    *("format_version", "solver_version", "running", "fraction", "seconds_left"),
)


def info(game: GameOptions, format: FormatOption = Format.TEXT) -> None:
    """Show a store's rules, state and history, and how far a running solve is."""
    from farkle_solver.solution.stores import store_info
    from farkle_solver.store.location import Location
    from farkle_solver.store.lock import Lock

    path = store_for(game.rules, game.store)
    if game.store is None and (place := Location.of(path)).is_empty() and not Lock(place).writer():
        game.solution()
    found = store_info(path)
    history = {"residuals": found.residuals, "rules": found.rules.to_dict()}
    record = _info_record(found) | history
    output.print_record(record, format, lambda: _info_text(found))


def list_(format: FormatOption = Format.TEXT) -> None:
    """List the stores in your own folder."""
    from farkle_solver.solution.stores import list_stores

    stores = list_stores()
    output.print_rows(map(_info_record, stores), _INFO_FIELDS, format, lambda: _list_text(stores))


def remove(
    rules: RuleOptions,
    named: Annotated[
        str | None, typer.Argument(metavar="STORE", help="A path or an s3:// URL.")
    ] = None,
    store: StoreOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Delete a store, given by its place or by its rules.

    Nothing is deleted if the place holds anything else, or if a solve is writing there.
    """
    from farkle_solver.solution.removing import remove_store
    from farkle_solver.store.sizes import size_text

    if named is not None and store is not None:
        raise InputError("The store is named twice: give STORE or --store, not both.")
    store = store if named is None else named
    if store is None and not rules.given:
        raise InputError("Name the store to remove, or its --rules. `farkle list` shows your own.")
    path = store_for(rules, store)
    size = remove_store(path)
    record = {"store": path, "size": size}
    output.print_record(record, format, lambda: f"Removed {path} ({size_text(size)}).")


def _list_text(stores: "list[StoreInfo]") -> "RenderableType":
    from farkle_solver.game.describing import title
    from farkle_solver.solver.stores.home import home

    if not stores:
        return f"No stores in {home()} yet."
    rows = [
        (title(found.rules), _state(found), found.sweeps, _size(found), found.store)
        for found in stores
    ]
    return output.table(("game", "state", "sweeps", "size", "store"), rows, ["size"])


def _info_record(found: "StoreInfo") -> dict[str, Any]:
    from farkle_solver.game.describing import label

    rules = found.rules
    game = {"name": rules.name, "label": label(rules), "goal": rules.goal, "floor": rules.floor}
    return {field: (vars(found) | game)[field] for field in _INFO_FIELDS}


def _state(found: "StoreInfo") -> str:
    from farkle_solver.cluster.progress import duration

    if not found.running:
        return "unfinished" if not found.complete else "complete" + ", full" * found.full
    left = "" if found.seconds_left is None else f", about {duration(found.seconds_left)} left"
    return f"running: {found.fraction:.0%} done{left}"


def _size(found: "StoreInfo") -> str:
    from farkle_solver.store.sizes import size_text

    return "not known over HTTP" if found.size is None else size_text(found.size)


def _info_text(found: "StoreInfo") -> str:
    from farkle_solver.game.describing import describe

    recent = [f"{residual:.1e}" for residual in found.residuals[-20:]]
    lines = {
        "store": found.store,
        "state": _state(found),
        "states": f"{found.states:,}",
        "sweeps": f"{found.sweeps} saved, toward a tolerance of {found.tol:g}",
        "residuals": "... " * (found.sweeps > len(recent)) + (" ".join(recent)),
        "size": f"{_size(found)}, in chunks of {found.chunk_steps} steps a side",
        "written by": f"version {found.solver_version}, in format {found.format_version}",
    }
    if not any(found.residuals):
        del lines["sweeps"], lines["residuals"]
    return f"{with_regret(lines, found)}\n\n{describe(found.rules)}"
