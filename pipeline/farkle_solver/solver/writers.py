"""Bringing a locked store to completion, in steps after any of which a kill is safe."""

import logging
from dataclasses import replace
from typing import Generic, TypeVar

from farkle_solver.cluster.executor import Executor
from farkle_solver.solver.accuracy import meets
from farkle_solver.solver.checkpoints import StoreCheckpoints
from farkle_solver.solver.convergence import OutOfReachError
from farkle_solver.solver.estimate import shelves_in_store
from farkle_solver.solver.full_table import write_win
from farkle_solver.solver.game_store import GameStore
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.metadata import FORMAT_VERSION, Metadata
from farkle_solver.solver.neighbour import Neighbour
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.rings import run as rings
from farkle_solver.solver.sweeps import Sweeps
from farkle_solver.store.lock import Lock
from farkle_solver.version import __version__

Store = TypeVar("Store", bound=GameStore)

log = logging.getLogger("farkle_solver")


class _Writer(Generic[Store]):
    def __init__(self, executor: Executor, store: Store, metadata: Metadata, lock: Lock) -> None:
        self._store: Store = store
        self._executor, self._metadata, self._lock = executor, metadata, lock

    def _mark(self, full: bool, **changes: object) -> None:
        for coordinate in self._store.coordinates(full):
            coordinate.ensure()
        self._update(complete=True, full=full, **changes)

    def _update(self, **changes: object) -> None:
        self._lock.confirm()
        changes["format_version"] = FORMAT_VERSION
        self._metadata = replace(self._metadata, **changes)  # type: ignore[arg-type]
        self._store.write_metadata(self._metadata)


class RingWriter(_Writer[GameStore]):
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


class SweepWriter(_Writer[GameStore]):
    def complete(self, tol: float, full: bool, neighbour: Neighbour | None) -> None:
        metadata = self._metadata
        damage = list(self._store.damage()) if metadata.complete else []
        if damage:
            log.warning("Repairing %s.", _some(damage))
            self._sweep(min(tol, metadata.tol), neighbour)
        elif not meets(self._store.location, metadata, tol):
            # Left at its default, the tolerance does not undo a tighter one that was begun.
            keeps = tol == DEFAULT_TOL and not metadata.complete
            try:
                self._sweep(min(tol, metadata.tol) if keeps else tol, neighbour)
            except OutOfReachError:
                if metadata.complete and tol < metadata.tol:  # so that it answers as it did
                    self._sweep(metadata.tol, None)
                    self._finish(full)
                raise
        self._finish(full)

    def _finish(self, full: bool) -> None:
        metadata = self._metadata
        if full or metadata.wants_full or (metadata.full and not self._store.win.is_described()):
            self._expand()
        else:
            self._mark(metadata.full)

    def _sweep(self, tol: float, neighbour: Neighbour | None) -> None:
        store, earlier = self._store, self._metadata.residuals
        if earlier:
            log.info("Resuming after sweep %d.", len(earlier))
        self._lock.confirm()
        for plane in (store.checkpoint, *store.arrays()):
            plane.ensure()
        # An unfinished store has no list of its arrays, and xarray then serves all that it finds.
        # So `win` is struck off the list, and deleted, before the completion mark goes.
        if self._metadata.full:
            self._mark(full=False, wants_full=True)
        store.remove_win()
        self._update(tol=tol, complete=False, judged_error=None, solver_version=__version__)
        executor, layout = self._executor, store.layout
        in_store = shelves_in_store(layout, executor.choice)
        checkpoints = StoreCheckpoints(layout, store, executor.worker_check, in_store, neighbour)
        sweeps = Sweeps(
            executor,
            Problem(self._metadata.rules, tol, earlier=len(earlier)),
            layout,
            checkpoints,
            earlier,
            on_save=lambda residuals: self._update(residuals=residuals),
        )
        try:
            sweeps.run()
        except OutOfReachError:
            self._update(tol=max(tol, DEFAULT_TOL))  # so that a plain solve does not try it again
            raise
        residuals = tuple(sweeps.residuals)
        self._metadata = replace(self._metadata, residuals=residuals, judged_error=sweeps.error)

    def _expand(self) -> None:
        was_full = self._metadata.full
        # First, so that an unfinished store never has a `win` for xarray to find.
        is_kept = was_full and self._store.win.is_described()
        self._mark(full=is_kept, wants_full=self._metadata.wants_full or was_full != is_kept)
        is_new = self._store.win.ensure()
        written = write_win(self._executor, self._store, self._metadata, is_new)
        if written and was_full:
            log.warning("Repaired %s.", _some(written))
        self._mark(full=True, wants_full=False)


def _some(chunks: list[str]) -> str:
    others = len(chunks) - 1
    return f"the damaged chunk {chunks[0]}" + f" and {others:,} more" * (others > 0)
