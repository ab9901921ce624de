"""Where a run keeps its chunks: in a store, or in the results of its tasks."""

import contextlib
import hashlib
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from distributed import Future

from farkle_kernels.simd import Floats
from farkle_solver.cluster.executor import Executor
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import DamagedStoreError
from farkle_solver.solver.convergence import Summary, Trend
from farkle_solver.solver.equilibrium.run import Done
from farkle_solver.solver.equilibrium.tasks import (
    CHANCES,
    OFFERS,
    PLAYS,
    REGRETS,
    Chunks,
    Sources,
    Sweep,
    solve_rotations,
    stability,
)
from farkle_solver.solver.layout import Layout, rotations, task_of
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.sweeps.neighbour import Neighbour
from farkle_solver.solver.turns.last_round import CACHE_BYTES
from farkle_solver.solver.turns.ways import Slab
from farkle_solver.store.arrays import checksum
from farkle_solver.store.chunks import Position
from farkle_solver.store.reader import keeping


class InStore:
    """Tasks share nothing but the store, so a lost worker takes no result with it."""

    def __init__(
        self,
        executor: Executor,
        problem: Problem,
        store: GameStore,
        neighbour: Neighbour | None,
        is_new: bool,
    ) -> None:
        self._executor = executor
        self._tasks = _Tasks(problem, store, executor.worker_check, neighbour)
        self._untried = set(store.layout.tasks() if is_new else ())

    def submit(self, task: Position, sweep: Sweep, priority: int) -> Future[Done]:
        is_new = task in self._untried
        self._untried.discard(task)
        return self._executor.submit(self._tasks.settle, task, sweep, is_new, priority=priority)


class _Note(NamedTuple):
    """What a task leaves beside its chunks, which each sweep writes over.

    It is written first, so that a task which is cut off still tells how much it changes them: it
    will seem to change them less when it runs again. The task's plays are in the same file.
    """

    sweep: float = 0  # the last that passed it
    checksum: float = -1  # of that sweep's chunks, which shows whether they were all written
    is_whole: float = False  # that sweep
    pace: float = 1.0
    change: float = 1.0
    rate: float = 1.0

    @property
    def trend(self) -> Trend:
        return Trend(self.change, self.rate, self.sweep > 0)


@dataclass(frozen=True)
class _Tasks:
    problem: Problem
    store: GameStore
    worker_check: WorkerCheck
    neighbour: Neighbour | None

    def settle(self, task: Position, sweep: Sweep, is_new: bool) -> Done:
        """Solve a chunk and its rotations, unless they are sound, and are done or may rest.

        One that `is_new` has left nothing yet, nor have those behind it, so it does not look.
        """
        problem, (note, plays) = self.problem, (_Note(), {}) if is_new else self._note(task)
        is_done = not problem.may_fall or note.sweep == sweep.number
        may_rest = not (sweep.is_whole or problem.sweeps_to_rest(note.trend))
        if not is_new and (is_done or may_rest) and (found := self._check(task, note)):
            if not is_done:
                return Done(found + Summary(is_whole=False))
            self._sync(task, note)  # the try that wrote them may have been cut off before this
            return Done(found + self._noted(note), True, bool(note.is_whole))

        def find(name: str, position: Position) -> Floats | None:
            if name == PLAYS:
                return plays.get(position)
            return None if is_new and sum(position) <= sum(task) else self._find(name, position)

        sources = Sources(self._read, find, self._guess, _slabs(self))
        chunks, summary = solve_rotations(problem, self.store.layout, task, sources, sweep)
        self.worker_check.check()
        return Done(summary + self._write(task, sweep, chunks, summary))

    def _write(self, task: Position, sweep: Sweep, chunks: Chunks, summary: Summary) -> Summary:
        (note, _), own = self._note(task), self.store.chunks_at(rotations(task))
        if note.sweep > sweep.number:  # this worker was taken for dead, and the run has gone on
            return summary
        if self.problem.may_fall:
            trend = note.trend.after(summary.residual)
            if note.sweep == sweep.number:
                trend = Trend(max(note.change, summary.residual), note.rate)
            total = sum(checksum(chunks[array.name, p]) for array in own for p in own[array])
            note = _Note(
                sweep.number, total, sweep.is_whole, summary.pace, trend.change, trend.rate
            )
            plays = (chunks[PLAYS, side] for side in rotations(task))
            self.store.scratch.write(_name(task), np.array(note, float), *plays)
        for array, positions in own.items():
            for p in positions:
                array.write(p, chunks[array.name, p].reshape(array.shape_at(p)))
        self._sync(task, note)
        return self._noted(note)

    def _sync(self, task: Position, note: _Note) -> None:
        """Only chunks that can be the last: no sweep ends a run if it changes one by more."""
        if not self.problem.may_fall or note.change <= self.problem.tol:
            self.store.sync(rotations(task))

    def _noted(self, note: _Note) -> Summary:
        if not self.problem.may_fall:
            return Summary()
        rest = self.problem.sweeps_to_rest(note.trend)
        return Summary(note.change, sweeps_to_rest=rest, pace=note.pace)

    def _check(self, task: Position, note: _Note) -> Summary | None:
        """The stability of a task's chunks, if all are sound and are those of any note."""
        total, regrets = 0, {}
        for array, positions in self.store.chunks_at(rotations(task)).items():
            for position in positions:
                if (chunk := self._find(array.name, position)) is None:
                    return None
                total += checksum(chunk)
                if array.name == REGRETS:
                    regrets[position] = chunk
        is_noted = total == note.checksum or not self.problem.may_fall
        return stability(self.store.layout, regrets) if is_noted else None

    def _note(self, task: Position) -> tuple[_Note, dict[Position, Floats]]:
        """With the plays of each rotation."""
        if not (self.problem.may_fall and (found := self.store.scratch.read(_name(task)))):
            return _Note(), {}
        return _Note(*found[0].tolist()), dict(zip(rotations(task), found[1:], strict=True))

    def _read(self, name: str, position: Position) -> Floats:
        return self.store.named(name).read(position)

    def _find(self, name: str, position: Position) -> Floats | None:
        """Sweeps converge from any start, so a damaged chunk costs only time."""
        with contextlib.suppress(DamagedStoreError):
            return self._read(name, position)
        return None

    def _guess(self, position: Position) -> Floats:
        spans = self.store.layout.spans(position)
        if self.neighbour:
            return self.neighbour.guess(self.problem, spans)[0]
        return self.problem.guessed_chances(spans)


@lru_cache(maxsize=1)
def _slabs(tasks: _Tasks) -> Callable[[Slab], Floats]:
    """The first task to need a part of the last round builds it, and leaves it for all others."""

    def read(slab: Slab) -> Floats:
        name = f"last-round-{hashlib.sha256(repr(slab).encode()).hexdigest()[:24]}"
        if found := tasks.store.scratch.read(name):
            return found[0]
        built = np.ascontiguousarray(tasks.problem.last_round.build(slab))
        tasks.worker_check.check()
        tasks.store.scratch.write(name, built)
        return built

    return keeping(read, CACHE_BYTES)


def _name(task: Position) -> str:
    return "-".join(map(str, ("note", *task)))


class InResults:
    """For a problem with no store. Dask runs again whatever a lost worker takes with it."""

    def __init__(self, executor: Executor, problem: Problem, layout: Layout) -> None:
        self._executor, self._layout = executor, layout
        self._shipped = executor.submit(list, [problem])
        self._latest: dict[Position, Future[tuple[Chunks, Summary]]] = {}

    def submit(self, task: Position, sweep: Sweep, priority: int) -> Future[Done]:
        layout, executor = self._layout, self._executor
        lines = ((*s[:-1], k) for s in rotations(task) for k in range(s[-1] + 1, layout.count))
        needed = {*map(task_of, lines), *layout.from_last_sweep(task)} & self._latest.keys()
        inputs = (
            self._shipped,
            layout,
            task,
            sweep,
            [self._latest[other] for other in needed],
        )
        self._latest[task] = executor.submit(_settle, *inputs, priority=priority)
        return executor.submit(_done, self._latest[task], priority=1)

    def chunks(self) -> dict[Position, Floats]:
        """The chances, with any offers among them."""
        results = (self._executor.result(future)[0] for future in self._latest.values())
        return {position: chunk for each in results for (_, position), chunk in each.items()}

    def close(self) -> None:
        self._executor.cancel([self._shipped, *self._latest.values()])


def _settle(
    shipped: list[Problem],
    layout: Layout,
    task: Position,
    sweep: Sweep,
    inputs: list[tuple[Chunks, Summary]],
) -> tuple[Chunks, Summary]:
    (problem,), held = shipped, ChainMap(*(chunks for chunks, _ in inputs))
    sources = Sources(
        lambda *key: held[key],
        lambda *key: held.get(key),
        lambda position: problem.guessed_chances(layout.spans(position)),
    )
    chunks, summary = solve_rotations(problem, layout, task, sources, sweep)
    return {key: chunk for key, chunk in chunks.items() if key[0] in (CHANCES, OFFERS)}, summary


def _done(result: tuple[Chunks, Summary]) -> Done:
    return Done(result[1])
