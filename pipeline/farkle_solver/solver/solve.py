"""The life of a store: lock it, solve its turn starts, finish it, and expand it."""

import contextlib
from collections.abc import Iterator
from functools import partial

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.progress import Progress, overhearing
from farkle_solver.cluster.session import session
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import InputError, RunError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.notes import log
from farkle_solver.solver.full_table import WIN_STAGES
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.plan import check_fit, make_plan, time_text
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.solver.sweeps.neighbour import Neighbour
from farkle_solver.solver.too_large import estimate_text
from farkle_solver.solver.writer import Writer
from farkle_solver.spelling import option
from farkle_solver.store.group import CHECKPOINT
from farkle_solver.store.location import Location
from farkle_solver.store.lock import Lock

_LONG_SECONDS = 60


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
    plan = make_plan(rules, choice, has_win, _kept(found, chunk_steps), location)
    planned = GameStore(location, rules, Layout(Grid.of(rules), plan.chunk_steps))
    check_fit(plan, choice, planned, is_complete=bool(found and found.complete))
    if plan.seconds > _LONG_SECONDS:
        log.warning(
            "A whole solve of this game takes %s. It can be stopped and resumed.%s",
            time_text(plan),
            estimate_text(rules),
        )
    fitted = where if isinstance(where, Executor) else choice.with_threads(plan.workers)
    starts = make_plan(rules, choice, False, plan.chunk_steps) if has_win else plan
    lock = Lock(location)
    tell = partial(_tell, lock, starts.seconds, max(plan.seconds - starts.seconds, 0.0))
    tell(Progress("starting", 0.0, 0.0))
    with lock, overhearing(tell), _saying_how_to_resume(location), session(fitted) as executor:
        # Another writer may have come and gone since the look above.
        metadata = Metadata.find(location)
        if metadata is None:
            if choice.scheduler:  # only now is the size of its cluster known
                plan = make_plan(rules, ClusterChoice(executor.client), False, chunk_steps)
            metadata = Metadata(rules, tol, plan.chunk_steps)
            GameStore.of(location, metadata).write_metadata(metadata)
        metadata.check_rules(rules, location)
        store = GameStore.of(location, metadata)
        store.group.end_run()
        # A checkpoint that a kill left in a complete store is older than the arrays.
        location.remove(CHECKPOINT if metadata.complete else f"{CHECKPOINT}/sweeps")
        store.group.begin_run(lock.run)
        try:
            guarded = executor.guarded(WorkerCheck(store.group, lock.run), lock.check)
            Writer(guarded, store, metadata, lock, neighbour).complete(tol, full)
            with contextlib.suppress(RunError):  # it is complete, and the next solve tries again
                store.group.tidy()
        except RunError:
            lock.confirm()  # to the workers, a store that was taken over looks like another disk
            raise


def _tell(lock: Lock, for_starts: float, for_win: float, progress: Progress) -> None:
    """Say in the lock how far the whole solve is. The planned seconds stand for what is to come."""
    before, own, after = (0.0, for_starts, for_win)
    if progress.stage in WIN_STAGES:
        before, own, after = for_starts, for_win, 0.0
    left = own if progress.seconds_left is None else progress.seconds_left
    lock.progress = (before + own * progress.fraction) / (for_starts + for_win), left + after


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
