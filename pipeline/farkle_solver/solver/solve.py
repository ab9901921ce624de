"""The life of a store: lock it, solve its turn starts, finish it, and expand it."""

import contextlib
import logging
from collections.abc import Iterator

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.progress import duration
from farkle_solver.cluster.session import session
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import InputError, RunError
from farkle_solver.game.rules import Rules
from farkle_solver.game.stalling import check_banks_often_enough
from farkle_solver.solver import tasks
from farkle_solver.solver.estimate import Plan, check_fit, make_plan
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.neighbour import Neighbour
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.rings import run as rings
from farkle_solver.solver.rings.planning import check_room, plan_rings
from farkle_solver.solver.writers import RingWriter, SweepWriter
from farkle_solver.spelling import option
from farkle_solver.store.group import CHECKPOINT
from farkle_solver.store.location import Location
from farkle_solver.store.lock import Lock

_LONG_SECONDS = 60

log = logging.getLogger("farkle_solver")


def plan_solve(rules: Rules, choice: ClusterChoice, full: bool, chunk_steps: int | None) -> Plan:
    """It refuses whatever a solve would on any machine."""
    if rules.players > 2:
        plan = plan_rings(rules, choice, chunk_steps)
    else:
        plan = make_plan(rules, choice, full=full, chunk_steps=chunk_steps)
    check_banks_often_enough(rules)
    return plan


def write_solution(
    rules: Rules,
    location: Location,
    where: ClusterChoice | Executor,
    tol: float,
    full: bool,
    chunk_steps: int | None,
    neighbour: Neighbour | None,
) -> None:
    """Bring the store at a location to a complete solution, from whatever state it is in."""
    choice = where.choice if isinstance(where, Executor) else where
    found = Metadata.find(location)
    has_win = full or bool(found and (found.full or found.wants_full) and tol < found.tol)
    plan = plan_solve(rules, choice, has_win, _kept(found, chunk_steps))
    check_fit(plan, choice, location if rules.players == 2 else None)
    if rules.players > 2 and not (found and found.complete):  # a repair takes no more room
        check_room(rules, plan, location)
    if plan.seconds > _LONG_SECONDS:
        log.warning(
            "A whole solve of this game takes roughly %s on %s. It can be stopped and resumed.",
            *(duration(plan.seconds), f"{plan.workers} worker{'s' * (plan.workers > 1)}"),
        )
    fitted = where if isinstance(where, Executor) else choice.with_threads(plan.workers)
    with Lock(location) as lock, _saying_how_to_resume(location), session(fitted) as executor:
        # Another writer may have come and gone since the look above.
        metadata = Metadata.find(location)
        if metadata is None:
            if choice.scheduler:  # only now is the size of its cluster known
                plan = plan_solve(rules, ClusterChoice(executor.client), False, chunk_steps)
            metadata = Metadata(rules, tol, plan.chunk_steps)
            GameStore.of(location, metadata).write_metadata(metadata)
        metadata.check_rules(rules, location)
        store = GameStore.of(location, metadata)
        if metadata.complete:
            location.remove(CHECKPOINT)  # one that a kill left is older than the arrays
        location.remove(f"{CHECKPOINT}/sweeps")
        store.group.begin_run(lock.run)
        # After every refusal, since it may have to compile.
        if store.rules.players > 2:
            rings.warm_up(rules)
        else:
            tasks.warm_up(Problem(rules, tol))
        try:
            guarded = executor.guarded(WorkerCheck(store.group, lock.run), lock.check)
            if store.rules.players > 2:
                RingWriter(guarded, store, metadata, lock).complete()
            else:
                SweepWriter(guarded, store, metadata, lock).complete(tol, full, neighbour)
            with contextlib.suppress(RunError):  # it is complete, and the next solve tries again
                store.group.tidy()
        except RunError:
            lock.confirm()  # to the workers, a store that was taken over looks like another disk
            raise


def _kept(metadata: Metadata | None, chunk_steps: int | None) -> int | None:
    """A store keeps its chunk size for life."""
    if metadata is None:
        return chunk_steps
    if chunk_steps and min(chunk_steps, metadata.layout.grid.scores) != metadata.chunk_steps:
        raise InputError(
            f"This store has chunks of {metadata.chunk_steps} steps, and keeps them. Leave "
            f"{option('chunk_steps')} out, or use another store."
        )
    return metadata.chunk_steps


@contextlib.contextmanager
def _saying_how_to_resume(location: Location) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        raise KeyboardInterrupt(
            f"Interrupted. The work saved in {location} is kept: run the same command again to "
            "resume."
        ) from None
    except RunError as error:
        # A store that is out of reach is not asked again: that would double the wait.
        if location.is_local and location.is_empty():
            raise
        raise type(error)(f"{error} Saved work is kept, and the next solve will resume.") from None
