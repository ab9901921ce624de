"""Checking a store: first its bytes, then its numbers, with no trust in the fast kernel."""

import math
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Unpack

from farkle_solver.cluster.connect import ClusterChoice, Where
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.session import session
from farkle_solver.display import Shown
from farkle_solver.errors import DamagedStoreError
from farkle_solver.solution.solution import Solution
from farkle_solver.solver.limits import turn_starts
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.arrays import ChunkedArray
from farkle_solver.store.chunks import Position
from farkle_solver.store.location import Location, StoreName
from farkle_solver.verify.checks import TOLERANCES_ALLOWED, Checks, Finding, Job

ROUNDING = 1e-12

# In options weighed.
_SAMPLE_WORK, _TASK_WORK = 2e9, 5e8


@dataclass(frozen=True)
class Verification(Shown):
    """What `verify` found. `problems` is empty just when `ok`. What was not measured is None."""

    store: str
    ok: bool = False
    sampled: bool | None = None
    turns: int | None = None  # in the game
    turns_checked: int = 0
    chunks_checked: int = 0
    residual: float | None = None
    residual_allowed: float | None = None
    win_gap: float | None = None  # between the `win` array and the plain pass
    problems: tuple[str, ...] = ()
    regret: float | None = None  # counted afresh, with three or more players
    unstable: int | None = None


def verify(
    store: StoreName | Solution, *, sample: bool = False, **where: Unpack[Where]
) -> Verification:
    """Read every chunk of a store, then recompute every turn with a plain turn pass.

    Args:
        store: A folder, a zip file, a URL or a `Solution`. It is not changed.
        sample: Whether to recompute only some turns of each chunk, which can miss a wrong cell.
        client, workers, memory_limit, scheduler, cluster: Where the work runs, as for `solve`.

    Returns:
        Whether it is `ok`, the `problems` if not, and the largest relative gap found: `residual`.

    Example:
        >>> fs.verify(fs.solve(fs.load_rules("basic", goal=1000))).ok
        True
    """
    choice = ClusterChoice.of("verify", where)
    location = Location.of(store.store if isinstance(store, Solution) else store)
    try:
        metadata = Metadata.read(location)
    except DamagedStoreError as error:
        return Verification(location.url, problems=(str(error),))
    if not metadata.complete:
        return Verification(location.url, problems=(_unfinished(location, metadata),))
    checks = Checks(GameStore.of(location, metadata), metadata, uuid.uuid4().hex)
    with session(choice) as executor:
        return _Verifier(executor, checks, bool(sample)).run()


class _Verifier:
    def __init__(self, executor: Executor, checks: Checks, sample: bool) -> None:
        self._executor, self._checks = executor, checks
        self._store, self._metadata = checks.store, checks.metadata
        self._turns = turn_starts(self._metadata.layout.grid)
        self._arrays = self._store.arrays(self._metadata.full)
        self._sampled = sample
        self._problems: list[str] = []

    def run(self) -> Verification:
        result = Verification(
            self._store.location.url,
            turns=self._turns,
            residual_allowed=TOLERANCES_ALLOWED * self._metadata.tol + ROUNDING,
        )
        for name in self._store.misdescribed(self._metadata):
            self._problems.append(f"{name}/zarr.json, or its copy in zarr.json, is damaged.")
        if not self._problems:
            result = self._check_chunks(result)
        return replace(result, ok=not self._problems, problems=tuple(self._problems))

    def _check_chunks(self, result: Verification) -> Verification:
        checks = self._checks
        count = sum(len(array.positions()) for array in self._arrays) + self._check_coordinates()
        result = replace(result, chunks_checked=count)
        if not self._check_start_bytes():
            # Without sound turn starts nothing can be recomputed, but `win` can still be read.
            if checks.has("win"):
                jobs = [Job(position, range(0)) for position in self._store.win.positions()]
                found = self._executor.map(checks.win_values, jobs, len(jobs), "reading win")
                self._judge(found, ROUNDING)
            return result
        found = self._recompute(checks.start_values, self._arrays[0], "recomputing")
        residual, turns = self._judge(found, result.residual_allowed or 0.0)
        result = replace(result, sampled=self._sampled, turns_checked=turns, residual=residual)
        if checks.has("start_regret"):
            result = self._check_stability(result)
        if checks.has("win"):
            found = self._recompute(checks.win_values, self._store.win, "checking win")
            result = replace(result, win_gap=self._judge(found, ROUNDING)[0])
        return result

    def _check_stability(self, result: Verification) -> Verification:
        checks, stated = self._checks, self._metadata
        positions = self._store.start_regret.positions()
        chunks = self._executor.map(checks.unstable, positions, len(positions), "counting")
        found = [each for chunk in chunks for each in chunk]
        regret, unstable = max((gain for _, gain in found), default=0.0), len(dict(found))
        if (regret, unstable) != (stated.regret, stated.unstable):
            self._problems.append(
                f"zarr.json states a regret of {stated.regret:.2e} at {stated.unstable:,} "
                f"positions, and start_regret has {regret:.2e} at {unstable:,}."
            )
        return replace(result, regret=regret, unstable=unstable)

    def _check_coordinates(self) -> int:
        coordinates = self._store.coordinates(self._metadata.full)
        for coordinate in coordinates:
            try:
                coordinate.check()
            except DamagedStoreError:
                self._problems.append(self._damaged(f"{coordinate.name}/c/0"))
        return len(coordinates)

    def _check_start_bytes(self) -> bool:
        (array, other, *_), before = self._arrays, len(self._problems)
        positions = array.positions()
        found = self._executor.map(self._checks.start_bytes, positions, len(positions), "reading")
        for (damaged, disagree), position in zip(found, positions, strict=True):
            self._problems += map(self._damaged, damaged)
            if disagree:
                self._problems.append(
                    f"{array.file(position)} and its {other.name} are not chances that sum to 1."
                )
        return len(self._problems) == before

    def _recompute(
        self, task: Callable[[Job], Finding], array: ChunkedArray, stage: str
    ) -> Iterator[Finding]:
        """A large game has millions of jobs, so neither they nor their findings are listed."""
        # Chunks that share their opponents' scores come together, as they read the same strip.
        positions = sorted(array.positions(), key=lambda position: position[::-1])
        count = sum(1 for position in positions for _ in self._chunk_jobs(array, position))
        jobs = (job for position in positions for job in self._chunk_jobs(array, position))
        return self._executor.map(task, jobs, count, stage)

    def _judge(self, findings: Iterable[Finding], allowed: float) -> tuple[float | None, int]:
        """Note the chunks that fail. Returns the largest gap, and the number of turns."""
        gaps: dict[str, float] = {}
        damaged, turns = dict[str, None](), 0
        for finding in findings:
            turns += finding.turns
            if finding.gap is None:
                damaged[finding.chunk] = None
            else:
                gaps[finding.chunk] = max(gaps.get(finding.chunk, 0.0), finding.gap)
        self._problems += map(self._damaged, damaged)
        self._problems += [
            f"{chunk} differs from the plain pass by {gap:.2e}, where {allowed:.2e} is allowed. "
            "No solve repairs that: remove the store, and solve it again."
            for chunk, gap in sorted(gaps.items(), key=lambda item: -item[1])
            if gap > allowed
        ]
        return max(gaps.values(), default=None), turns

    def _chunk_jobs(self, array: ChunkedArray, position: Position) -> Iterator[Job]:
        axis, work = array.axis, self._checks.turn_work(array)
        if self._sampled:
            yield Job(
                position, math.ceil(min(_SAMPLE_WORK / axis.count**array.cut, _TASK_WORK) / work)
            )
            return
        cells = math.prod(len(axis.span(chunk)) for chunk in position)
        turns, size = cells * self._turns // axis.length**array.cut, math.ceil(_TASK_WORK / work)
        for first in range(0, turns, size):
            yield Job(position, range(first, min(first + size, turns)))

    def _damaged(self, chunk: str) -> str:
        options = {"full": True} if chunk.startswith("win/") else {}
        solve = self._store.location.command(**options)
        return f"{chunk} is missing, cut short or fails its checksum: {solve} repairs it."


def _unfinished(location: Location, metadata: Metadata) -> str:
    return (
        f"The store is unfinished, with {metadata.saved_text} saved. If no solve is "
        f"running, {location.command()} resumes it."
    )
