"""The life of a store: claim it, sweep until it converges, finish it, and expand it."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from dataclasses import replace

import psutil

from farkle_solver.errors import InputError, RunError
from farkle_solver.game.rules import Rules
from farkle_solver.solver import tasks
from farkle_solver.solver.claim import Claim
from farkle_solver.solver.cluster import ClusterChoice
from farkle_solver.solver.contest import Contest
from farkle_solver.solver.expand import write_win
from farkle_solver.solver.keepers import InStore
from farkle_solver.solver.location import Location
from farkle_solver.solver.plan import check_fit, make_plan, size_text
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
    local = replace(choice, workers=plan.workers) if choice.is_local else choice
    tasks.warm_up(Contest(rules, tol))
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
        store.begin_run(claim.run)
        runner = Runner(client, Ticket(store, claim.run), [claim.check, _memory_check(choice)])
        _Writer(runner, store, record, claim).complete(tol, full)


class _Writer:
    def __init__(self, runner: Runner, store: Store, record: Record, claim: Claim) -> None:
        self._runner, self._store, self._record, self._claim = runner, store, record, claim

    def complete(self, tol: float, full: bool) -> None:
        record = self._record
        if not record.complete or tol < record.tol:
            if record.full and not full:
                log.warning("The win array is removed, as it has the old tolerance: see --full.")
            self._sweep(tol)
        elif damage := list(self._store.damage()):
            log.warning("Repairing %d damaged chunks, such as %s.", len(damage), damage[0])
            full = full or record.full
            self._sweep(record.tol)
        if full:
            self._expand()
        self._mark()
        self._store.location.remove(CHECKPOINT)

    def _sweep(self, tol: float) -> None:
        store, earlier = self._store, self._record.residuals
        if earlier:
            log.info("Resuming after sweep %d.", len(earlier))
        # The marks go first, so that `win` is never served beside newer turn starts.
        self._update(tol=tol, complete=False, full=False, solver_version=__version__)
        for name in ("win", "turn", "dice"):
            store.location.remove(name)
        for plane in (store.checkpoint, store.start_win, store.start_lose):
            plane.ensure()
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
        self._mark()
        is_new = self._store.win.ensure()
        written = write_win(self._runner, self._store, self._record, is_new)
        if written and self._record.full:
            log.warning("Repaired %d damaged chunks of win.", written)
        self._record = replace(self._record, full=True)

    def _mark(self) -> None:
        for coordinate in self._store.coordinates(self._record.full):
            coordinate.ensure()
        self._update(complete=True)

    def _update(self, **changes: object) -> None:
        self._claim.check()
        self._record = replace(self._record, **changes)  # type: ignore[arg-type]
        self._store.write_record(self._record)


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


def _memory_check(choice: ClusterChoice) -> Callable[[], None]:
    """The plan keeps to the limit. This catches a plan that was wrong."""
    limit, process = choice.memory_bytes(), psutil.Process()

    def check() -> None:
        if limit and (used := process.memory_info().rss) > limit:
            raise RunError(
                f"The process holds {size_text(used)}, past the memory limit of "
                f"{size_text(limit)}. Allow more, or use fewer workers."
            )

    return check


@contextlib.contextmanager
def _saying_how_to_resume(location: Location) -> Iterator[None]:
    resume = f"The work saved in {location} is kept: run the same command again to resume."
    try:
        yield
    except KeyboardInterrupt:
        raise KeyboardInterrupt(f"Interrupted. {resume}") from None
    except RunError as error:
        raise type(error)(f"{error} {resume}") from None
    except OSError as error:
        raise RunError(f"Cannot write the store: {error}. {resume}") from None
