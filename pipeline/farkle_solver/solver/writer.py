"""Bringing a locked store to completion, in steps after any of which a kill is safe."""

from collections.abc import Callable
from dataclasses import replace

from farkle_solver.cluster.executor import Executor
from farkle_solver.notes import log
from farkle_solver.solver.accuracy import meets
from farkle_solver.solver.convergence import OutOfReachError
from farkle_solver.solver.costs import Workers
from farkle_solver.solver.equilibrium import run
from farkle_solver.solver.equilibrium.places import InStore
from farkle_solver.solver.full_table import write_win
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.method import needs_equilibrium, takes_one_pass
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata, format_for
from farkle_solver.solver.sweeps import tasks
from farkle_solver.solver.sweeps.checkpoints import StoreCheckpoints
from farkle_solver.solver.sweeps.costs import buffers_in_store
from farkle_solver.solver.sweeps.neighbour import Neighbour
from farkle_solver.solver.sweeps.run import Sweeps
from farkle_solver.store.lock import Lock
from farkle_solver.version import __version__


class Writer:
    """Only the filling of the turn starts differs between the methods."""

    def __init__(
        self,
        executor: Executor,
        store: GameStore,
        metadata: Metadata,
        lock: Lock,
        neighbour: Neighbour | None,
    ) -> None:
        self._executor, self._store, self._metadata = executor, store, metadata
        self._lock, self._neighbour = lock, neighbour
        self._is_new = False  # whether the arrays are, so that no task need look for its chunks

    def complete(self, tol: float, full: bool) -> None:
        metadata, fill = self._metadata, self._warmed_method()
        damage = list(self._store.damage()) if metadata.complete else []
        if damage:
            log.warning("Repairing %s.", _some(damage))
            self._solve(fill, min(tol, metadata.tol))
        elif not meets(self._store.location, metadata, tol):
            # Left at its default, the tolerance does not undo a tighter one that was begun.
            keeps = tol == DEFAULT_TOL and not metadata.complete
            try:
                self._solve(fill, min(tol, metadata.tol) if keeps else tol)
            except OutOfReachError:
                if metadata.complete and tol < metadata.tol:  # so that it answers as it did
                    self._solve(fill, metadata.tol)
                    self._finish(full)
                raise
        self._finish(full)

    def _warmed_method(self) -> Callable[[Problem], None]:
        """What fills the turn starts. This may have to compile, so it comes after every refusal."""
        problem = Problem(self._metadata.rules, self._metadata.tol)
        if needs_equilibrium(problem.rules):
            run.warm_up(problem)
            return self._settle
        tasks.warm_up(problem)
        return self._sweep

    def _finish(self, full: bool) -> None:
        metadata = self._metadata
        if full or metadata.wants_full or (metadata.full and not self._store.win.is_described()):
            self._expand()
        else:
            self._mark(metadata.full)

    def _solve(self, fill: Callable[[Problem], None], tol: float) -> None:
        self._lock.confirm()
        are_new = [array.ensure() for array in self._store.arrays()]
        self._is_new = all(are_new)
        # An unfinished store has no list of its arrays, and xarray then serves all that it finds.
        # So `win` is struck off the list, and deleted, before the completion mark goes.
        if self._metadata.full:
            self._mark(full=False, wants_full=True)
        self._store.remove_win()
        self._update(tol=tol, complete=False, judged_error=None, solver_version=__version__)
        if takes_one_pass(self._metadata.rules) and self._metadata.residuals:  # under repair
            self._update(residuals=())
        if earlier := len(self._metadata.residuals):
            log.info("Resuming after sweep %d.", earlier)
        try:
            fill(Problem(self._metadata.rules, tol, earlier=earlier))
        except OutOfReachError:
            self._update(tol=max(tol, DEFAULT_TOL))  # so that a plain solve does not try it again
            raise

    def _settle(self, problem: Problem) -> None:
        earlier = self._metadata.residuals
        place = InStore(self._executor, problem, self._store, self._neighbour, self._is_new)
        settling = run.Run(self._executor, problem, self._store.layout, place, earlier, self._save)
        last = settling.finish()
        self._metadata = replace(
            self._metadata,
            residuals=tuple(settling.residuals),
            judged_error=settling.error if problem.may_fall else None,
            regret=last.regret,
            unstable=last.unstable,
        )

    def _sweep(self, problem: Problem) -> None:
        executor, store, layout = self._executor, self._store, self._store.layout
        store.checkpoint.ensure()
        in_store = buffers_in_store(layout, Workers.of(executor.choice))
        checkpoints = StoreCheckpoints(
            layout, store, executor.worker_check, in_store, self._neighbour
        )
        sweeps = Sweeps(
            executor, problem, layout, checkpoints, self._metadata.residuals, self._save
        )
        sweeps.run()
        residuals = tuple(sweeps.residuals)
        self._metadata = replace(self._metadata, residuals=residuals, judged_error=sweeps.error)

    def _save(self, residuals: tuple[float, ...]) -> None:
        self._update(residuals=residuals)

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

    def _mark(self, full: bool, **changes: object) -> None:
        for coordinate in self._store.coordinates(full):
            coordinate.ensure()
        self._update(complete=True, full=full, **changes)

    def _update(self, **changes: object) -> None:
        self._lock.confirm()
        changes["format_version"] = format_for(self._metadata.rules)
        self._metadata = replace(self._metadata, **changes)  # type: ignore[arg-type]
        self._store.write_metadata(self._metadata)


def _some(chunks: list[str]) -> str:
    others = len(chunks) - 1
    return f"the damaged chunk {chunks[0]}" + f" and {others:,} more" * (others > 0)
