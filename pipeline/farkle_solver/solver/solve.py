"""The life of a store: lock it, sweep until it converges, finish it, and expand it."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import replace

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import InputError, RunError
from farkle_solver.game.rules import Rules
from farkle_solver.solver import tasks
from farkle_solver.solver.checkpoints import StoreCheckpoints
from farkle_solver.solver.estimate import check_fit, make_plan, shelves_in_store
from farkle_solver.solver.full_table import write_win
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.metadata import Metadata
from farkle_solver.solver.neighbour import Neighbour
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps import Sweeps
from farkle_solver.store.group import CHECKPOINT
from farkle_solver.store.location import Location
from farkle_solver.store.lock import Lock
from farkle_solver.version import __version__

log = logging.getLogger("farkle_solver")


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
    plan = make_plan(rules, choice, full=full, chunk_steps=kept)
    check_fit(plan, choice, location)
    fitted = where if isinstance(where, Executor) else choice.with_threads(plan.workers)
    with Lock(location) as lock, _saying_how_to_resume(location), session(fitted) as executor:
        # Another writer may have come and gone since the look above.
        metadata = Metadata.find(location)
        if metadata is None:
            if choice.scheduler:  # only now is the size of its cluster known
                plan = make_plan(rules, ClusterChoice(executor.client), chunk_steps=chunk_steps)
            metadata = Metadata(rules, tol, plan.chunk_steps)
            GameStore(location, metadata.layout).write_metadata(metadata)
        metadata.check_rules(rules, location)
        store = GameStore(location, metadata.layout)
        if metadata.complete:
            location.remove(CHECKPOINT)  # one that a kill left is older than the arrays
        location.remove(f"{CHECKPOINT}/sweeps")
        store.group.begin_run(lock.run)
        tasks.warm_up(Problem(rules, tol))  # after every refusal, since it may have to compile
        try:
            guarded = executor.guarded(WorkerCheck(store.group, lock.run), lock.check)
            _Writer(guarded, store, metadata, lock, neighbour).complete(tol, full)
        except RunError:
            lock.confirm()  # to the workers, a store that was taken over looks like another disk
            raise


class _Writer:
    def __init__(
        self,
        executor: Executor,
        store: GameStore,
        metadata: Metadata,
        lock: Lock,
        neighbour: Neighbour | None,
    ) -> None:
        self._neighbour = neighbour
        self._executor, self._store, self._metadata, self._lock = executor, store, metadata, lock

    def complete(self, tol: float, full: bool) -> None:
        metadata = self._metadata
        if not metadata.complete or tol < metadata.tol:
            if metadata.full and not full:
                log.warning("Removing win, which has the old tolerance. --full writes it again.")
            # Left at its default, the tolerance does not undo a tighter one that was begun.
            self._sweep(min(tol, metadata.tol) if tol == DEFAULT_TOL else tol)
        elif damage := list(self._store.damage()):
            log.warning("Repairing %s.", _some(damage))
            full = full or metadata.full
            self._sweep(metadata.tol)
        if full or (self._metadata.full and not self._store.win.is_described()):
            self._expand()
        else:
            self._mark(self._metadata.full)
        with contextlib.suppress(RunError):  # the store is complete, and the next solve tries again
            self._store.group.tidy()

    def _sweep(self, tol: float) -> None:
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
        checkpoints = StoreCheckpoints(
            layout, store, executor.worker_check, in_store, self._neighbour
        )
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

    def _mark(self, full: bool) -> None:
        for coordinate in self._store.coordinates(full):
            coordinate.ensure()
        self._update(complete=True, full=full)

    def _update(self, **changes: object) -> None:
        self._lock.confirm()
        self._metadata = replace(self._metadata, **changes)  # type: ignore[arg-type]
        self._store.write_metadata(self._metadata)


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
