"""Solving a game, planning that, and opening a solved one."""

import contextlib
import os
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.errors import FarkleError, InputError
from farkle_solver.game.combining import check_command
from farkle_solver.game.loading import load_rules
from farkle_solver.game.rules import Rules, at_floor_of, with_floor
from farkle_solver.notes import log
from farkle_solver.solver import limits
from farkle_solver.solver.accuracy import meets
from farkle_solver.solver.limits import DEFAULT_TOL
from farkle_solver.solver.stores.home import home_location
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.solver.too_large import check_size
from farkle_solver.store.location import Location, StoreName

if TYPE_CHECKING:
    from distributed import Client

    from farkle_solver.cluster.executor import Executor
    from farkle_solver.solution.answers import Answers
    from farkle_solver.solution.solution import Solution
    from farkle_solver.solver.plan import Plan

RulesName = Rules | str | os.PathLike[str]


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

    Three or more players take one pass, so `tol`, `full` and `start_from` are refused. Their
    chances are those of an equilibrium, and no guarantee against other play.

    Rules that name no floor have none, and the solution answers for that game at any score. With
    a `store`, it answers for the game with that store's floor.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        store: A folder or an `s3://` URL. By default, one in the user's own folder.
        client: A Dask client to run on, which is left open. With no `client`, `scheduler` or
            `cluster`, a local cluster is started and stopped.
        full: Whether to store every state, and not only the turn starts.
        tol: The share of itself by which a chance may be off.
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
    if tol != DEFAULT_TOL:
        check_command("solve --tol", rules)
    location = None if store is None else Location.of(store)
    if location:
        location.check_writable()
    held = location and Metadata.find(location)
    game = with_floor(at_floor_of(rules, held.rules) if held else rules)
    location = location or home_location(game)
    check_size(game, location)
    metadata = Metadata.find(location)
    if metadata:
        metadata.check_rules(game, location)
    if held and rules.has_no_floor and game.floor != rules.floor:
        log.warning("%s has a floor of %s, so that is the game's.", location, f"{game.floor:,}")
    if metadata and _is_finished(location, metadata, full) and meets(location, metadata, tol):
        log.info("This game is already solved in its store, so nothing is run.")
        _tidy(location)
    else:
        from farkle_solver.solver.solve import write_solution
        from farkle_solver.solver.sweeps.neighbour import Neighbour

        neighbour = None if start_from is None else Neighbour.open(_location_of(start_from), game)
        write_solution(game, location, where, tol, full, chunk_steps, neighbour)
    return _opened(location, Metadata.read(location), game, rules if store is None else game, where)


def plan(
    rules: RulesName,
    store: StoreName | None = None,
    *,
    full: bool = False,
    workers: int | None = None,
    memory_limit: str | int | None = None,
    cluster: str | os.PathLike[str] | None = None,
    chunk_steps: int | None = None,
) -> "Plan":
    """What a solve needs, without running it. It refuses what `solve` would on any machine.

    Args:
        rules: A `Rules`, a preset's name or a rule file's path.
        store: Where it would go, which is not looked at. S3 takes longer than a disk.
        full, workers, memory_limit, cluster, chunk_steps: As for `solve`. More `workers` than
            there are cores here are taken for a cluster's.

    Returns:
        The counts of `states`, `turn_starts` and `chunks`, and estimates: `memory` and `disk` in
        bytes, `seconds`, `core_hours`, `files` and `useful_workers`.

    Example:
        >>> fs.plan("facebook").states
        423765000
    """
    from farkle_solver.solver.plan import plan_ahead

    rules = load_rules(rules)
    _check_options(rules, full, None)
    choice = ClusterChoice(None, workers, memory_limit, None, cluster)
    location = None if store is None else Location.of(store)
    return plan_ahead(with_floor(rules), choice, full, chunk_steps, location)


def open_solution(store: StoreName) -> "Solution":
    """Open a finished store, read-only.

    Args:
        store: A folder, a zip file, or an `s3://` or `https://` URL.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.open_solution(solution.store).rules.goal
        1000
    """
    location = Location.of(store)
    return _as_it_is(location, _finished(location))


def open_as(store: StoreName, rules: Rules) -> "Solution":
    """`open_solution`, for a store that must hold these rules. The dice take their names."""
    location = Location.of(store)
    metadata = _finished(location)
    metadata.check_rules(game := at_floor_of(rules, metadata.rules), location)
    return _as_it_is(location, metadata.named_as(game))


def solution_of(
    rules: Rules, where: "ClusterChoice | Executor | None" = None, lowest: int = 0
) -> "Solution":
    """The solution in the user's own folder, solved or tightened first if need be.

    For a game with no floor, it is one that is deep enough for scores from `lowest` up.
    """
    check_command("solve", rules)
    where, game = where or ClusterChoice(), with_floor(rules, lowest)
    location = home_location(game)
    try:
        check_size(game, location)
    except InputError as error:
        if game.floor >= rules.floor:
            raise
        cause = str(error).partition(". ")[0]
        raise InputError(
            f"A score of {lowest:,} takes a floor of {game.floor:,}. {cause}. Give a higher score."
        ) from None
    if is_deeper := game.floor < rules.floor:
        log.info(
            "This game has no floor, and a score of %s is too near the usual one of %s. The "
            "answer comes from a floor of %s.",
            *(f"{points:,}" for points in (lowest, rules.floor, game.floor)),
        )
    metadata = Metadata.find(location)
    if metadata and meets(location, metadata, DEFAULT_TOL):
        metadata.check_rules(game, location)
    else:
        log.info("These rules are not solved yet. Solving them into %s.", location)
        usual = home_location(rules)
        has_start = is_deeper and (found := Metadata.find(usual)) and found.complete
        solve_on(where, game, start_from=usual.url if has_start else None)
        metadata = Metadata.read(location)
    return _opened(location, metadata, game, rules, where)


def _finished(location: Location) -> Metadata:
    metadata = Metadata.read(location)
    if not metadata.complete:
        options = {} if metadata.tol == DEFAULT_TOL else {"tol": metadata.tol}
        raise InputError(
            f"{location} is unfinished, with {metadata.saved_text} saved, and gives no "
            f"answers yet. If no solve is running, resume it with {location.command(**options)}."
        )
    return metadata


def _check_options(rules: Rules, full: bool, start_from: object) -> None:
    check_command("solve", rules)
    if full:
        check_command("solve --full", rules)
    if start_from is not None:
        check_command("solve --start-from", rules)


def _location_of(game: "StoreName | Solution") -> Location:
    return Location.of(game if isinstance(game, str | os.PathLike) else game.store)


def _as_it_is(location: Location, metadata: Metadata) -> "Solution":
    """A store that is named by its place is never written to, so it cannot be tightened."""
    from farkle_solver.solution.solution import Solution

    if not meets(location, metadata, DEFAULT_TOL):
        log.warning(
            "%s was not solved to a tolerance of %g, so its chances may be off. %s goes on.",
            *(location, DEFAULT_TOL, location.command()),
        )
    return Solution(location, metadata)


def _opened(
    location: Location,
    metadata: Metadata,
    game: Rules,
    asked: Rules,
    where: "ClusterChoice | Executor",
) -> "Solution":
    """The store holds `game`, perhaps under another name. That stands in for the rules `asked`."""
    from farkle_solver.solution.solution import Solution

    choice = where if isinstance(where, ClusterChoice) else where.choice
    deeper = DeeperSolve(asked, choice) if asked.has_no_floor else None
    return Solution(location, metadata.named_as(game), deeper)


@dataclass(frozen=True)
class DeeperSolve:
    """Solves a game with no floor for lower scores, on the cluster of its first solve."""

    rules: Rules
    choice: ClusterChoice

    @property
    def where(self) -> ClusterChoice | None:
        is_closed = self.choice.client is not None and self.choice.client.status != "running"
        return None if is_closed else self.choice

    def floor(self, lowest: int) -> int:
        return floor_for(self.rules, lowest)

    def __call__(self, lowest: int) -> "Answers":
        return solution_of(self.rules, self.where, lowest)

    def __reduce__(self) -> tuple[type, tuple[Rules, ClusterChoice]]:
        return type(self), (self.rules, replace(self.choice, client=None))


@lru_cache(maxsize=256)
def floor_for(rules: Rules, lowest: int) -> int:
    return with_floor(rules, lowest).floor


def _is_finished(location: Location, metadata: Metadata, full: bool) -> bool:
    """Whether there is nothing to write. A run checks `win`, unless it could not mend it anyway."""
    from farkle_solver.solver.stores.game_store import GameStore

    store = GameStore.of(location, metadata)
    if full and not (metadata.full and location.is_read_only):
        return False
    if not store.is_sound(metadata):
        return False
    for position in store.win.positions() if full else ():
        store.win.read(position)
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
