"""The life of a store: lock it, solve its turn starts, finish it, and expand it."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import replace
from typing import Generic, TypeVar

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import InputError, RunError
from farkle_solver.game.rules import Rules
from farkle_solver.solver import tasks
from farkle_solver.solver.any_store import store_of
from farkle_solver.solver.checkpoints import StoreCheckpoints
from farkle_solver.solver.estimate import Plan, check_fit, make_plan, shelves_in_store
from farkle_solver.solver.full_table import write_win
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.limits import DEFAULT_TOL, check_disk
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.neighbour import Neighbour
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.rings import run as rings
from farkle_solver.solver.rings.planning import check_inodes, plan_rings
from farkle_solver.solver.rings.ring_store import RingStore
from farkle_solver.solver.sweeps import Sweeps
from farkle_solver.store.group import CHECKPOINT
from farkle_solver.store.location import Location
from farkle_solver.store.lock import Lock
from farkle_solver.version import __version__

Store = TypeVar("Store", GameStore, RingStore)

log = logging.getLogger("farkle_solver")


def plan_solve(rules: Rules, choice: ClusterChoice, full: bool, chunk_steps: int | None) -> Plan:
    if rules.players > 2:
        return plan_rings(rules, choice, chunk_steps)
    return make_plan(rules, choice, full=full, chunk_steps=chunk_steps)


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
    kept = _kept(Metadata.find(location), chunk_steps)
    plan = plan_solve(rules, choice, full, kept)
    _check_fit(rules, plan, choice, location)
    fitted = where if isinstance(where, Executor) else choice.with_threads(plan.workers)
    with Lock(location) as lock, _saying_how_to_resume(location), session(fitted) as executor:
        # Another writer may have come and gone since the look above.
        metadata = Metadata.find(location)
        if metadata is None:
            if choice.scheduler:  # only now is the size of its cluster known
                plan = plan_solve(rules, ClusterChoice(executor.client), False, chunk_steps)
            metadata = Metadata(rules, tol, plan.chunk_steps)
            store_of(location, metadata).write_metadata(metadata)
        metadata.check_rules(rules, location)
        store = store_of(location, metadata)
        if metadata.complete:
            location.remove(CHECKPOINT)  # one that a kill left is older than the arrays
        location.remove(f"{CHECKPOINT}/sweeps")
        store.group.begin_run(lock.run)
        # After every refusal, since it may have to compile.
        if isinstance(store, RingStore):
            rings.warm_up(rules)
        else:
            tasks.warm_up(Problem(rules, tol))
        try:
            guarded = executor.guarded(WorkerCheck(store.group, lock.run), lock.check)
            if isinstance(store, RingStore):
                _RingWriter(guarded, store, metadata, lock).complete()
            else:
                _SweepWriter(guarded, store, metadata, lock).complete(tol, full, neighbour)
            with contextlib.suppress(RunError):  # it is complete, and the next solve tries again
                store.group.tidy()
        except RunError:
            lock.confirm()  # to the workers, a store that was taken over looks like another disk
            raise


class _Writer(Generic[Store]):
    def __init__(self, executor: Executor, store: Store, metadata: Metadata, lock: Lock) -> None:
        self._store: Store = store
        self._executor, self._metadata, self._lock = executor, metadata, lock

    def _mark(self, full: bool) -> None:
        for coordinate in self._store.coordinates(full):
            coordinate.ensure()
        self._update(complete=True, full=full)

    def _update(self, **changes: object) -> None:
        self._lock.confirm()
        self._metadata = replace(self._metadata, **changes)  # type: ignore[arg-type]
        self._store.write_metadata(self._metadata)


class _RingWriter(_Writer[RingStore]):
    def complete(self) -> None:
        if not self._metadata.complete:
            self._settle()
        elif damage := list(self._store.damage()):
            log.warning("Repairing %s.", _some(damage))
            self._settle()
        self._mark(full=False)

    def _settle(self) -> None:
        self._update(complete=False, residuals=(), solver_version=__version__)
        for array in self._store.arrays():
            array.ensure()
        regret, unstable = rings.solve_rings(self._executor, self._store, self._metadata.rules)
        # The one pass counts as a sweep, and a second would change nothing.
        self._metadata = replace(self._metadata, residuals=(0.0,), regret=regret, unstable=unstable)


class _SweepWriter(_Writer[GameStore]):
    def complete(self, tol: float, full: bool, neighbour: Neighbour | None) -> None:
        metadata = self._metadata
        if not metadata.complete or tol < metadata.tol:
            if metadata.full and not full:
                log.warning("Removing win, which has the old tolerance. --full writes it again.")
            # Left at its default, the tolerance does not undo a tighter one that was begun.
            self._sweep(min(tol, metadata.tol) if tol == DEFAULT_TOL else tol, neighbour)
        elif damage := list(self._store.damage()):
            log.warning("Repairing %s.", _some(damage))
            full = full or metadata.full
            self._sweep(metadata.tol, neighbour)
        if full or (self._metadata.full and not self._store.win.is_described()):
            self._expand()
        else:
            self._mark(self._metadata.full)

    def _sweep(self, tol: float, neighbour: Neighbour | None) -> None:
        store, earlier = self._store, self._metadata.residuals
        if earlier:
            log.info("Resuming after sweep %d.", len(earlier))
        self._lock.confirm()
        for plane in (store.checkpoint, store.start_win, store.start_lose):
            plane.ensure()
        # An unfinished store has no list of its arrays, and xarray then serves all that it finds.
        # So `win` is struck off the list, and deleted, before the completion mark goes.
        if self._metadata.full:
            self._mark(full=False)
        store.remove_win()
        self._update(tol=tol, complete=False, solver_version=__version__)
        executor, layout = self._executor, store.layout
        in_store = shelves_in_store(layout, executor.choice)
        checkpoints = StoreCheckpoints(layout, store, executor.worker_check, in_store, neighbour)
        sweeps = Sweeps(
            executor,
            Problem(self._metadata.rules, tol),
            layout,
            checkpoints,
            earlier,
            on_save=lambda residuals: self._update(residuals=residuals),
        )
        sweeps.run()
        self._metadata = replace(self._metadata, residuals=tuple(sweeps.residuals))

    def _expand(self) -> None:
        was_full = self._metadata.full
        # First, so that an unfinished store never has a `win` for xarray to find.
        self._mark(full=was_full and self._store.win.is_described())
        is_new = self._store.win.ensure()
        written = write_win(self._executor, self._store, self._metadata, is_new)
        if written and was_full:
            log.warning("Repaired %s.", _some(written))
        self._mark(full=True)


def _check_fit(rules: Rules, plan: Plan, choice: ClusterChoice, location: Location) -> None:
    check_fit(plan, choice, location if rules.players == 2 else None)
    if rules.players > 2:
        check_disk(rules, location)
        check_inodes(rules, plan, location)


def _some(chunks: list[str]) -> str:
    others = len(chunks) - 1
    return f"the damaged chunk {chunks[0]}" + f" and {others:,} more" * (others > 0)


def _kept(metadata: Metadata | None, chunk_steps: int | None) -> int | None:
    """A store keeps its chunk size for life."""
    if metadata is None:
        return chunk_steps
    if chunk_steps and min(chunk_steps, metadata.layout.grid.scores) != metadata.chunk_steps:
        raise InputError(
            f"This store has chunks of {metadata.chunk_steps} steps, and keeps them. Leave "
            "chunk-steps out, or use another store."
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
