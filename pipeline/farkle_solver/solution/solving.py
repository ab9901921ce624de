"""Solving a game, planning that, and opening a solved one."""

import contextlib
import logging
import os
from dataclasses import replace
from typing import TYPE_CHECKING

from farkle_solver.errors import FarkleError, InputError
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules
from farkle_solver.solver import limits
from farkle_solver.solver.cluster import ClusterChoice
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.location import Location, StoreName
from farkle_solver.solver.record import Record

if TYPE_CHECKING:
    from distributed import Client

    from farkle_solver.solution.solution import Solution
    from farkle_solver.solver.plan import Plan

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
) -> "Solution":
    """Solve a game, or resume, tighten, repair or expand the solution in its store.

    The store is by default in the user's own folder. The work runs on `client`, on a running
    `scheduler`, on the batch system of a `cluster` file, or else on a local cluster of `workers`
    threads. `full` also stores every state. Sweeps stop once no chance changes by `tol` of itself.
    """
    rules = load_rules(rules)
    limits.check_size(rules)
    limits.check_tol(tol)
    choice = ClusterChoice(client, workers, memory_limit, scheduler, cluster)
    location = Location.in_home(rules) if store is None else Location.of(store)
    record = Record.find(location)
    if record:
        record.check_rules(rules, location)
    if record and record.tol <= tol and _is_finished(location, record, full):
        log.info("This game is already solved in its store, so nothing is run.")
        _tidy(location)
    else:
        from farkle_solver.solver.run import run

        run(rules, location, choice, tol, full, chunk_steps)
    # The same game may have been solved under another name.
    return _opened(location, replace(Record.read(location), rules=rules))


def plan(
    rules: RulesName,
    *,
    full: bool = False,
    workers: int | None = None,
    memory_limit: str | int | None = None,
    cluster: str | os.PathLike[str] | None = None,
    chunk_steps: int | None = None,
) -> "Plan":
    """The states, chunks, memory, disk and rough time of a solve, without running it."""
    from farkle_solver.solver.plan import make_plan

    choice = ClusterChoice(None, workers, memory_limit, None, cluster)
    return make_plan(load_rules(rules), choice, full=full, chunk_steps=chunk_steps)


def open_solution(store: StoreName) -> "Solution":
    """Open a finished store, read-only."""
    location = Location.of(store)
    record = Record.read(location)
    if not record.complete:
        raise InputError(
            f"{location} is unfinished, with {len(record.residuals)} sweeps saved, and gives no "
            f"answers yet. If no solve is running, resume it with {location.command()}."
        )
    return _answering(location, record)


def solution_of(rules: Rules) -> "Solution":
    """The solution in the user's own folder, solved first if need be."""
    limits.check_size(rules)
    location = Location.in_home(rules)
    record = Record.find(location)
    if record and record.complete:
        record.check_rules(rules, location)
        return _answering(location, replace(record, rules=rules))
    log.info("These rules are not solved yet. Solving them into %s.", location)
    return solve(rules)


def _answering(location: Location, record: Record) -> "Solution":
    if record.tol > DEFAULT_TOL:
        log.warning("%s was solved only to a tolerance of %g.", location, record.tol)
    return _opened(location, record)


def _opened(location: Location, record: Record) -> "Solution":
    from farkle_solver.solution.solution import Solution

    return Solution(location, record)


def _is_finished(location: Location, record: Record, full: bool) -> bool:
    """Whether there is nothing to write. A run checks `win`, unless it could not mend it anyway."""
    from farkle_solver.solver.store import Store

    store = Store(location, record.layout)
    if full and not (record.full and location.is_read_only):
        return False
    if not store.is_sound(record):
        return False
    for position in store.win.positions() if full else ():
        store.win.read(position)
    return True


def _tidy(location: Location) -> None:
    """Clear what a kill left in a finished store, unless it is read-only or being written."""
    from farkle_solver.solver.claim import Claim
    from farkle_solver.solver.store import CHECKPOINT, Store

    claim = Claim(location, patient=False)
    with contextlib.suppress(FarkleError):
        if location.has(CHECKPOINT) or claim.exists():
            with claim:
                record = Record.read(location)
                if record.complete:
                    Store(location, record.layout).tidy()
