"""Solving a game, planning that, and opening a solved one."""

import contextlib
import logging
import os
from dataclasses import replace
from typing import TYPE_CHECKING

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.errors import FarkleError, InputError
from farkle_solver.game.combining import check_command
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.home import home_location
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.metadata import Metadata
from farkle_solver.store.location import Location, StoreName

if TYPE_CHECKING:
    from distributed import Client

    from farkle_solver.cluster.executor import Executor
    from farkle_solver.solution.solution import Solution
    from farkle_solver.solver.estimate import Plan

RulesName = Rules | str | os.PathLike[str]

log = logging.getLogger("farkle_solver")


def solve(
    rules: RulesName,
    store: StoreName | None = None,
    *,
    client: "Client | None" = None,
    full: bool = False,
    tol: float = DEFAULT_TOL,
    workers: int | None = None,
    memory_limit: str | int | None = None,
    scheduler: str | None = None,
    cluster: str | os.PathLike[str] | None = None,
    chunk_steps: int | None = None,
    start_from: "StoreName | Solution | None" = None,
) -> "Solution":
    """Solve a game, or resume, tighten, repair or expand the solution in its store.

    Three or more players take one pass, so `tol` does nothing, and `full` and `start_from` are
    refused. Their chances are those of an equilibrium, and no guarantee against other play.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        store: A folder or an `s3://` URL. By default, one in the user's own folder.
        client: A Dask client to run on, which is left open. With no `client`, `scheduler` or
            `cluster`, a local cluster is started and stopped.
        full: Whether to store every state, and not only the turn starts.
        tol: Sweeps stop once no chance changes by this share of itself.
        workers: Local threads, or jobs with `cluster`.
        memory_limit: For the whole run, in bytes or as a size such as `"2GB"`.
        scheduler: The address of a running Dask scheduler.
        cluster: The path of a cluster file, which describes a batch system's jobs.
        chunk_steps: The side of a new store's chunks, in steps. By default it fits the cluster.
        start_from: A store or a solution of another floor or goal, as the first guess.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> round(solution.win(), 6)
        0.60239
    """
    rules = load_rules(rules)
    choice = ClusterChoice(client, workers, memory_limit, scheduler, cluster)
    return solve_on(
        choice, rules, store, full=full, tol=tol, chunk_steps=chunk_steps, start_from=start_from
    )


def solve_on(
    where: "ClusterChoice | Executor",
    rules: Rules,
    store: StoreName | None = None,
    *,
    full: bool = False,
    tol: float = DEFAULT_TOL,
    chunk_steps: int | None = None,
    start_from: "StoreName | Solution | None" = None,
) -> "Solution":
    """`solve`, on a chosen cluster or within an open session."""
    _check_options(rules, full, start_from)
    limits.check_tol(tol)
    tol = tol if rules.players == 2 else DEFAULT_TOL  # one pass has nothing to tighten
    location = home_location(rules) if store is None else Location.of(store)
    _check_size(rules, location)
    metadata = Metadata.find(location)
    if metadata:
        metadata.check_rules(rules, location)
    if metadata and metadata.tol <= tol and _is_finished(location, metadata, full):
        log.info("This game is already solved in its store, so nothing is run.")
        _tidy(location)
    else:
        from farkle_solver.game.stalling import check_banks_often_enough
        from farkle_solver.solver.neighbour import Neighbour
        from farkle_solver.solver.solve import write_solution

        check_banks_often_enough(rules)
        neighbour = None if start_from is None else Neighbour.open(_location_of(start_from), rules)
        write_solution(rules, location, where, tol, full, chunk_steps, neighbour)
    # The same game may have been solved under another name.
    return _opened(location, replace(Metadata.read(location), rules=rules))


def plan(
    rules: RulesName,
    *,
    full: bool = False,
    workers: int | None = None,
    memory_limit: str | int | None = None,
    cluster: str | os.PathLike[str] | None = None,
    chunk_steps: int | None = None,
) -> "Plan":
    """What a solve needs, without running it.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        full, workers, memory_limit, cluster, chunk_steps: As for `solve`.

    Returns:
        The counts of `states`, `turn_starts` and `chunks`, and estimates: `memory` and `disk` in
        bytes, and `seconds`.

    Example:
        >>> fs.plan("facebook").states
        423765000
    """
    from farkle_solver.solver.solve import plan_solve

    rules = load_rules(rules)
    _check_options(rules, full, None)
    choice = ClusterChoice(None, workers, memory_limit, None, cluster)
    return plan_solve(rules, choice, full, chunk_steps)


def open_solution(store: StoreName) -> "Solution":
    """Open a finished store, read-only.

    Args:
        store: A folder or an `s3://` URL.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.open_solution(solution.store).rules.goal
        1000
    """
    location = Location.of(store)
    return _answering(location, _finished(location))


def open_as(store: StoreName, rules: Rules) -> "Solution":
    """`open_solution`, but the dice have the names and the order that these rules give them."""
    location = Location.of(store)
    metadata = _finished(location)
    metadata.check_rules(rules, location)
    return _answering(location, replace(metadata, rules=rules))


def solution_of(rules: Rules, where: "ClusterChoice | Executor | None" = None) -> "Solution":
    """The solution in the user's own folder, solved first if need be."""
    location = home_location(rules)
    _check_size(rules, location)
    metadata = Metadata.find(location)
    if metadata and metadata.complete:
        metadata.check_rules(rules, location)
        return _answering(location, replace(metadata, rules=rules))
    log.info("These rules are not solved yet. Solving them into %s.", location)
    return solve_on(where or ClusterChoice(), rules)


def _finished(location: Location) -> Metadata:
    metadata = Metadata.read(location)
    if not metadata.complete:
        options = ("--tol", repr(metadata.tol)) * (metadata.tol != DEFAULT_TOL)
        raise InputError(
            f"{location} is unfinished, with {metadata.saved_text} saved, and gives no "
            f"answers yet. If no solve is running, resume it with {location.command(*options)}."
        )
    return metadata


def _check_options(rules: Rules, full: bool, start_from: object) -> None:
    if full:
        check_command("solve --full", rules)
    if start_from is not None:
        check_command("solve --start-from", rules)


def _check_size(rules: Rules, location: Location) -> None:
    """A game that is past the limit and too large for the disk is told the goal that fits both."""
    try:
        limits.check_size(rules)
    except InputError:
        if rules.players > 2:
            limits.check_disk(rules, location)
        raise


def _location_of(game: "StoreName | Solution") -> Location:
    return Location.of(game if isinstance(game, str | os.PathLike) else game.store)


def _answering(location: Location, metadata: Metadata) -> "Solution":
    if metadata.tol > DEFAULT_TOL:
        log.warning("%s was solved only to a tolerance of %g.", location, metadata.tol)
    return _opened(location, metadata)


def _opened(location: Location, metadata: Metadata) -> "Solution":
    from farkle_solver.solution.solution import Solution

    if metadata.error and metadata.error > max(metadata.tol, DEFAULT_TOL):
        log.warning(
            "These rules converge slowly, so the residual of %.1e understates the error: chances "
            "may be off by about %.0e of themselves. A smaller --tol continues from this store.",
            *(metadata.residuals[-1], metadata.error),
        )
    return Solution(location, metadata)


def _is_finished(location: Location, metadata: Metadata, full: bool) -> bool:
    """Whether there is nothing to write. A run checks `win`, unless it could not mend it anyway."""
    from farkle_solver.solver.any_store import store_of

    store = store_of(location, metadata)
    if full and not (metadata.full and location.is_read_only):
        return False
    if not store.is_sound(metadata):
        return False
    win = store.arrays(full)[-1]
    for position in win.positions() if full else ():
        win.read(position)
    return True


def _tidy(location: Location) -> None:
    """Clear what a kill left in a finished store, unless it is read-only or being written."""
    from farkle_solver.store.group import CHECKPOINT, Group
    from farkle_solver.store.lock import Lock

    lock = Lock(location, patient=False)
    with contextlib.suppress(FarkleError):
        if location.has(CHECKPOINT) or lock.exists():
            with lock:
                if Metadata.read(location).complete:
                    Group(location).tidy()
