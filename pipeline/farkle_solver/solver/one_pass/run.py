"""The one pass over a store's chunks. Tasks share nothing but the store.

A task is handed to Dask only once those that it reads have ended. So the scheduler holds a few
tasks for each thread however large the game is, and a lost worker takes no result with it.
"""

import contextlib
import logging
import time
from collections import ChainMap
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from distributed import Future

from farkle_kernels.simd import Floats
from farkle_solver.cluster.executor import Executor, WorkLostError
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.errors import DamagedStoreError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.solver.layout import Layout, rotations, task_of
from farkle_solver.solver.one_pass.chunks import solve_rotations
from farkle_solver.solver.one_pass.costs import task_seconds
from farkle_solver.solver.one_pass.order import turned
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.store.chunks import Position

_TASKS_A_THREAD = 8
_MOST_RESTARTS = 5  # in a row that get no farther

log = logging.getLogger("farkle_solver")


class Stability(NamedTuple):
    regret: float
    unstable: int


@dataclass(frozen=True)
class _Tasks:
    rules: Rules
    store: GameStore
    worker_check: WorkerCheck

    def settle(self, position: Position) -> tuple[Stability, bool]:
        """Solve a chunk and its rotations, unless they are there and sound. Says if they were."""
        store, sides = self.store, rotations(position)
        with contextlib.suppress(DamagedStoreError):
            for side in sides:
                store.start_chance.read(side)
            return self._stability({side: store.start_regret.read(side) for side in sides}), True
        solved = solve_rotations(
            Problem(self.rules), store.layout, position, store.start_chance.read
        )
        self.worker_check.check()
        for side, (chances, regrets) in solved.items():
            store.start_chance.write(side, chances)
            store.start_regret.write(side, regrets)
        return self._stability({side: each.regrets for side, each in solved.items()}), False

    def _stability(self, regrets: dict[Position, Floats]) -> Stability:
        layout, rings = self.store.layout, set()
        for side, chunk in regrets.items():
            starts = np.argwhere(chunk) + np.array([0, *side]) * layout.chunk_steps
            around = [turned(starts.T, j, layout.grid.seats).T for j in range(len(side))]
            rings |= {min(map(tuple, ring)) for ring in zip(*around, strict=True)}
        return Stability(max(float(chunk.max()) for chunk in regrets.values()), len(rings))


def warm_up(rules: Rules) -> None:
    """Load or compile the kernels, by solving the one ring nearest the goal."""
    layout = Layout(Grid.of(rules), 1)
    nothing: dict[Position, Floats] = {}  # lies between it and the goal
    solve_rotations(
        Problem(rules), layout, (layout.count - 1,) * rules.players, nothing.__getitem__
    )


def solve_rings(executor: Executor, store: GameStore, rules: Rules) -> Stability:
    """Write every chunk that is missing or damaged."""
    run, farthest, restarts = _Run(executor, store, rules), 0, 0
    while True:
        try:
            return run.finish()
        except (DamagedStoreError, WorkLostError) as error:
            restarts = 0 if len(run.done) > farthest else restarts + 1
            farthest = max(farthest, len(run.done))
            if restarts == _MOST_RESTARTS:
                raise
            if isinstance(error, DamagedStoreError):
                log.warning("A chunk was damaged during the run. Checking them all again.")
                run.done.clear()


def settle_in_memory(
    executor: Executor, problem: Problem, layout: Layout
) -> dict[Position, Floats]:
    """Every chunk's chances, for a problem with no store. They travel in the tasks' results."""
    shipped, began = executor.submit(list, [problem]), time.monotonic()
    futures: dict[Position, Future[dict[Position, Floats]]] = {}
    try:
        for task in layout.tasks():
            lines = ((*s[:-1], k) for s in rotations(task) for k in range(s[-1] + 1, layout.count))
            ahead = [futures[other] for other in set(map(task_of, lines))]
            futures[task] = executor.submit(
                _settle, shipped, layout, task, ahead, priority=-len(futures)
            )
        chunks: dict[Position, Floats] = {}
        for future in futures.values():
            chunks |= executor.result(future)
            report(Progress("solving", len(chunks) / layout.chunks, time.monotonic() - began))
        return chunks
    finally:
        executor.cancel([shipped, *futures.values()])


def _settle(
    shipped: list[Problem], layout: Layout, task: Position, ahead: list[dict[Position, Floats]]
) -> dict[Position, Floats]:
    settled = solve_rotations(shipped[0], layout, task, ChainMap(*ahead).__getitem__)
    return {side: each.chances for side, each in settled.items()}


class _Run:
    def __init__(self, executor: Executor, store: GameStore, rules: Rules) -> None:
        self._executor, self._layout = executor, store.layout
        self._tasks = _Tasks(rules, store, executor.worker_check)
        self._work = {
            task: task_seconds(rules, store.layout, task) for task in store.layout.tasks()
        }
        self._running: dict[Position, Future[tuple[Stability, bool]]] = {}  # the oldest first
        self._began, self._solved, self._left = time.monotonic(), 0.0, 0.0
        self._skipped = 0
        self.done: dict[Position, Stability] = {}

    def finish(self) -> Stability:
        executor, running = self._executor, self._running
        waiting = [task for task in self._work if task not in self.done]
        self._left = sum(self._work[task] for task in waiting)
        try:
            for number, task in enumerate(waiting):
                needed = set(self._layout.toward_goal(task))
                while needed & running.keys() or len(running) > _TASKS_A_THREAD * executor.threads:
                    self._collect()
                running[task] = executor.submit(self._tasks.settle, task, priority=-number)
            while running:
                self._collect()
        finally:
            executor.cancel(running.values())
            running.clear()
        regrets, counts = zip(*self.done.values(), strict=True)
        return Stability(max(regrets), sum(counts))

    def _collect(self) -> None:
        task = next(iter(self._running))
        self.done[task], was_there = self._executor.result(self._running[task])
        self._running.pop(task).release()
        before = self._fraction
        self._left -= self._work[task]
        if was_there:
            self._skipped += len(rotations(task))
            report(Progress("checking chunks", self._fraction, time.monotonic() - self._began))
            return
        if self._skipped and not self._solved:
            log.info("Resuming after %s sound chunks.", f"{self._skipped:,}")
        self._solved += self._work[task]
        seconds = time.monotonic() - self._began
        tenth = int(10 * self._fraction) > int(10 * before) and seconds > 2
        report(Progress("solving", self._fraction, seconds, milestone=tenth))

    @property
    def _fraction(self) -> float:
        """Of the work that this run has to do."""
        return min(self._solved / (self._solved + self._left), 1.0) if self._solved else 0.0
