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
from farkle_solver.solver.turns.last_round import keeping
from farkle_solver.solver.turns.ways import Slab
from farkle_solver.store.chunks import Position


class InStore:
    """Tasks share nothing but the store, so a lost worker takes no result with it."""

    def __init__(
        self, executor: Executor, problem: Problem, store: GameStore, neighbour: Neighbour | None
    ) -> None:
        self._executor, self._tasks = (
            executor,
            _Tasks(problem, store, executor.worker_check, neighbour),
        )

    def submit(self, task: Position, sweep: Sweep, priority: int) -> Future[Done]:
        return self._executor.submit(self._tasks.settle, task, sweep, priority=priority)


class _Note(NamedTuple):
    """What a task leaves beside its chunks, which each sweep writes over."""

    sweep: float = 0  # the last that passed it
    is_written: float = False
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

    def settle(self, task: Position, sweep: Sweep) -> Done:
        """Solve a chunk and its rotations, unless they are sound, and are done or may rest."""
        problem, note = self.problem, self._note(task)
        is_done = not problem.may_fall or (note.sweep == sweep.number and bool(note.is_written))
        may_rest = note.is_written and not (sweep.is_whole or problem.sweeps_to_rest(note.trend))
        if is_done or may_rest:
            with contextlib.suppress(DamagedStoreError):
                summary = self._noted(note) if is_done else Summary(is_whole=False)
                return Done(self._check(task) + summary, is_done, is_done and bool(note.is_whole))
        sources = Sources(self._read, self._find, self._guess, _slabs(self))
        chunks, summary = solve_rotations(problem, self.store.layout, task, sources, sweep)
        self.worker_check.check()
        return Done(summary + self._write(task, sweep, chunks, summary))

    def _write(self, task: Position, sweep: Sweep, chunks: Chunks, summary: Summary) -> Summary:
        """Note how much a task changes its chunks, and only then write them.

        If it is cut off after that, it will seem to change them less when it runs again.
        """
        note, arrays = self._note(task), {array.name: array for array in self.store.arrays()}
        if note.sweep > sweep.number:  # this worker was taken for dead, and the run has gone on
            return summary
        trend = note.trend.after(summary.residual)
        if note.sweep == sweep.number:
            trend = Trend(max(note.change, summary.residual), note.rate)
        note = _Note(sweep.number, False, sweep.is_whole, summary.pace, trend.change, trend.rate)
        self._leave(task, note)
        for (name, position), values in chunks.items():
            if name == PLAYS:
                self.store.scratch.write(_name(PLAYS, position), values)
            elif name in arrays:
                arrays[name].write(position, values.reshape(arrays[name].shape_at(position)))
        self._leave(task, note._replace(is_written=True))
        return self._noted(note)

    def _noted(self, note: _Note) -> Summary:
        if not self.problem.may_fall:
            return Summary()
        rest = self.problem.sweeps_to_rest(note.trend)
        return Summary(note.change, sweeps_to_rest=rest, pace=note.pace)

    def _check(self, task: Position) -> Summary:
        """Read all of a task's chunks."""
        for array in self.store.arrays():
            for side in rotations(task) if array.name != REGRETS else ():
                befores = (
                    [(chunk,) for chunk in range(side[-1] + 1)] if array.name == OFFERS else [()]
                )
                for before in befores:
                    array.read((*side, *before))
        return stability(
            self.store.layout, {side: self._read(REGRETS, side) for side in rotations(task)}
        )

    def _note(self, task: Position) -> _Note:
        found = self.store.scratch.read(_name("task", task)) if self.problem.may_fall else None
        return _Note() if found is None else _Note(*found.tolist())

    def _leave(self, task: Position, note: _Note) -> None:
        if self.problem.may_fall:
            self.store.scratch.write(_name("task", task), np.array(note, float))

    def _read(self, name: str, position: Position) -> Floats:
        return next(array for array in self.store.arrays() if array.name == name).read(position)

    def _find(self, name: str, position: Position) -> Floats | None:
        """Sweeps converge from any start, so a damaged chunk costs only time."""
        if name == PLAYS:
            return self.store.scratch.read(_name(PLAYS, position))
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
        if (found := tasks.store.scratch.read(name)) is None:
            found = np.ascontiguousarray(tasks.problem.last_round.build(slab))
            tasks.worker_check.check()
            tasks.store.scratch.write(name, found)
        return found

    return keeping(read)


def _name(kind: str, position: Position) -> str:
    return "-".join(map(str, (kind, *position)))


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
