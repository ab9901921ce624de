"""The life of a store: claim it, sweep until it converges, finish it, and expand it."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import replace

from farkle_solver.errors import InputError, RunError
from farkle_solver.game.rules import Rules
from farkle_solver.solver import tasks
from farkle_solver.solver.claim import Claim
from farkle_solver.solver.cluster import ClusterChoice
from farkle_solver.solver.contest import Contest
from farkle_solver.solver.expand import write_win
from farkle_solver.solver.keepers import InStore
from farkle_solver.solver.location import Location
from farkle_solver.solver.plan import check_fit, make_plan
from farkle_solver.solver.record import Record
from farkle_solver.solver.runner import Runner
from farkle_solver.solver.schedule import Sweeps
from farkle_solver.solver.store import CHECKPOINT, Store
from farkle_solver.solver.ticket import Ticket
from farkle_solver.version import __version__

log = logging.getLogger("farkle_solver")


def run(
    rules: Rules,
    location: Location,
    choice: ClusterChoice,
    tol: float,
    full: bool,
    chunk_steps: int | None,
) -> None:
    """Bring the store at a location to a complete solution, from whatever state it is in."""
    found = Record.find(location)
    plan = make_plan(rules, choice, full=full, chunk_steps=_kept(found, chunk_steps))
    check_fit(plan, choice, location)
    if file := choice.file():
        file.check_fit(plan.memory)
    local = replace(choice, workers=plan.workers) if choice.is_local else choice
    with Claim(location) as claim, _saying_how_to_resume(location), local.connect() as client:
        # Another writer may have come and gone since the look above.
        record = Record.find(location)
        if record is None:
            if choice.scheduler:  # only now is the size of its cluster known
                plan = make_plan(rules, ClusterChoice(client), chunk_steps=chunk_steps)
            record = Record(rules, tol, plan.chunk_steps)
            Store(location, record.layout).write_record(record)
        record.check_rules(rules, location)
        store = Store(location, record.layout)
        if record.complete:
            location.remove(CHECKPOINT)  # one that a kill left is older than the arrays
        store.begin_run(claim.run)
        tasks.warm_up(Contest(rules, tol))  # after every refusal, since it may have to compile
        try:
            runner = Runner(client, Ticket(store, claim.run), [claim.check, choice.check_memory])
            _Writer(runner, store, record, claim).complete(tol, full)
        except RunError:
            claim.confirm()  # to the workers, a store that was taken over looks like another disk
            raise


class _Writer:
    def __init__(self, runner: Runner, store: Store, record: Record, claim: Claim) -> None:
        self._runner, self._store, self._record, self._claim = runner, store, record, claim

    def complete(self, tol: float, full: bool) -> None:
        record = self._record
        if not record.complete or tol < record.tol:
            if record.full and not full:
                log.warning("Removing win, which has the old tolerance. --full writes it again.")
            self._sweep(tol)
        elif damage := list(self._store.damage()):
            log.warning("Repairing %s.", _some(damage))
            full = full or record.full
            self._sweep(record.tol)
        if full or (self._record.full and not self._store.win.is_described()):
            self._expand()
        else:
            self._mark(self._record.full)
        with contextlib.suppress(RunError):  # the store is complete, and the next solve tries again
            self._store.tidy()

    def _sweep(self, tol: float) -> None:
        store, earlier = self._store, self._record.residuals
        if earlier:
            log.info("Resuming after sweep %d.", len(earlier))
        self._claim.confirm()
        for plane in (store.checkpoint, store.start_win, store.start_lose):
            plane.ensure()
        # An unfinished store has no list of its arrays, and xarray then serves all that it finds.
        # So `win` is struck off the list, and deleted, before the completion mark goes.
        if self._record.full:
            self._mark(full=False)
        store.remove_win()
        self._update(tol=tol, complete=False, solver_version=__version__)
        sweeps = Sweeps(
            self._runner,
            Contest(self._record.rules, tol),
            store.layout,
            InStore(store, self._runner.ticket),
            earlier,
            on_save=lambda residuals: self._update(residuals=residuals),
        )
        sweeps.run()
        self._record = replace(self._record, residuals=tuple(sweeps.residuals))

    def _expand(self) -> None:
        was_full = self._record.full
        # First, so that an unfinished store never has a `win` for xarray to find.
        self._mark(full=was_full and self._store.win.is_described())
        is_new = self._store.win.ensure()
        written = write_win(self._runner, self._store, self._record, is_new)
        if written and was_full:
            log.warning("Repaired %s.", _some(written))
        self._mark(full=True)

    def _mark(self, full: bool) -> None:
        for coordinate in self._store.coordinates(full):
            coordinate.ensure()
        self._update(complete=True, full=full)

    def _update(self, **changes: object) -> None:
        self._claim.confirm()
        self._record = replace(self._record, **changes)  # type: ignore[arg-type]
        self._store.write_record(self._record)


def _some(chunks: list[str]) -> str:
    others = len(chunks) - 1
    return f"the damaged chunk {chunks[0]}" + f" and {others:,} more" * (others > 0)


def _kept(record: Record | None, chunk_steps: int | None) -> int | None:
    """A store keeps its chunk size for life."""
    if record is None:
        return chunk_steps
    if chunk_steps and min(chunk_steps, record.layout.grid.scores) != record.chunk_steps:
        raise InputError(
            f"This store has chunks of {record.chunk_steps} steps, and keeps them. Leave "
            "chunk-steps out, or use another store."
        )
    return record.chunk_steps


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
