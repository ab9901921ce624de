"""Sweeping over a larger table's chunks, from the goal down. With no penalty, once is enough.

A task is handed to Dask only once those that it reads have ended. So the scheduler holds a few
tasks for each thread however large the game is.
"""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, Protocol

from distributed import Future

from farkle_solver.cluster.executor import Executor, WorkLostError
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.errors import DamagedStoreError
from farkle_solver.game.traits import traits
from farkle_solver.notes import log
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.equilibrium import costs
from farkle_solver.solver.equilibrium.tasks import GUESSED, Sources, Sweep, solve_rotations
from farkle_solver.solver.layout import Layout, rotations
from farkle_solver.solver.problem import Problem
from farkle_solver.store.chunks import Position

_TASKS_A_THREAD = 8
_MOST_RESTARTS = 5  # in a row that get no farther


class Done(NamedTuple):
    summary: Summary
    was_there: bool = False  # whether an earlier try had done it
    was_whole: bool = False  # and whether that was in a whole sweep, which must then go on as one


class Place(Protocol):
    """Where a run keeps its chunks."""

    def submit(self, task: Position, sweep: Sweep, priority: int) -> Future[Done]:
        """Once the tasks toward the goal have ended this sweep, and all others the last."""


def warm_up(problem: Problem) -> None:
    """Load or compile the kernels, by solving the turn starts nearest the goal."""
    layout, nothing = Layout(problem.grid, 1), dict[tuple[str, Position], None]()
    sources = Sources(
        lambda *key: nothing[key],  # type: ignore[arg-type]
        lambda *_: None,
        lambda position: problem.guessed_chances(layout.spans(position)),
    )
    solve_rotations(problem, layout, (layout.count - 1,) * problem.grid.players, sources)


class Run:
    """`on_sweep` is told the residuals so far. `earlier` has those of the sweeps that are done."""

    def __init__(
        self,
        executor: Executor,
        problem: Problem,
        layout: Layout,
        place: Place,
        earlier: tuple[float, ...] = (),
        on_sweep: Callable[[tuple[float, ...]], None] = lambda _: None,
    ) -> None:
        self._executor, self._problem, self._layout = executor, problem, layout
        self._place, self._on_sweep = place, on_sweep
        self.residuals, self.error = list(earlier), math.inf
        self._work = {t: costs.task_seconds(problem.rules, layout, t) for t in layout.tasks()}
        self._running: dict[Position, Future[Done]] = {}  # the oldest first
        self._done: dict[Position, Summary] = {}
        self._is_whole = False
        self._began, self._solved, self._left, self._skipped = time.monotonic(), 0.0, 0.0, 0

    def finish(self) -> Summary:
        """That of the last sweep."""
        problem = self._problem
        while True:
            last = self._sweep()
            if not any(each.is_whole for each in self._done.values()):  # all rested, on resuming
                self._is_whole = True
                continue
            self.residuals.append(last.residual)
            if not problem.may_fall:
                return last
            is_solved = problem.is_solved(last, self.residuals)
            self._left = 0.0 if is_solved else self._work_after(len(self.residuals))
            self._report(len(self.residuals), milestone=True)
            if is_solved:
                self.error = problem.error(last, self.residuals)
                return last
            problem, self._is_whole = problem.refined(last, self.residuals), not last.sweeps_to_rest
            self._on_sweep(tuple(self.residuals))

    def _sweep(self) -> Summary:
        farthest, restarts = 0, 0
        self._done.clear()
        while True:
            try:
                self._pass(len(self.residuals) + 1)
                return sum(self._done.values(), Summary(is_whole=not self._is_rough))
            except (DamagedStoreError, WorkLostError) as error:
                restarts = 0 if len(self._done) > farthest else restarts + 1
                farthest = max(farthest, len(self._done))
                if restarts == _MOST_RESTARTS:
                    raise
                if isinstance(error, DamagedStoreError):
                    log.warning("A chunk was damaged during the run. Checking them all again.")
                    self._done.clear()

    def _pass(self, sweep: int) -> None:
        executor, running = self._executor, self._running
        waiting = [task for task in self._work if task not in self._done]
        self._left = sum(self._work[task] for task in waiting) + self._work_after(sweep)
        age, is_rough = self._age(sweep), self._is_rough
        self._is_whole |= age == 1  # so that every task lets go of its holds
        try:
            for number, task in enumerate(waiting):
                needed = set(self._layout.toward_goal(task))
                while needed & running.keys() or len(running) > _TASKS_A_THREAD * executor.threads:
                    self._collect(sweep)
                own = Sweep(sweep, self._is_whole, age, is_rough)
                running[task] = self._place.submit(task, own, -number)
            while running:
                self._collect(sweep)
        finally:
            executor.cancel(running.values())
            running.clear()

    @property
    def _is_rough(self) -> bool:
        """Of the next sweep. Until chunks agree, more points seem to hurt at their every edge.

        Trust is only for rules under which they never hurt one of two, and while the run gains.
        """
        problem, tuning, residuals = self._problem, self._problem.tuning, self.residuals
        is_early = all(then > now > tuning.rough_above for then, now in pairwise([2.0, *residuals]))
        is_early &= len(residuals) < tuning.hold_all_from
        may_trust = traits(problem.rules).more_seldom_hurts and not problem.ways
        return is_early and problem.may_fall and may_trust

    def _age(self, sweep: int) -> int:
        """A slow game's plays go back and forth as it converges, and some are held for nothing.

        So the count also starts afresh after ever longer spells.
        """
        age = sweep - max((n for n, r in enumerate(self.residuals, 1) if r >= GUESSED), default=0)
        spell = 2 * self._problem.tuning.hold_all_from
        while age > spell:
            age, spell = age - spell, 2 * spell
        return age

    def _collect(self, sweep: int) -> None:
        task = next(iter(self._running))
        self._done[task], was_there, was_whole = self._executor.result(self._running[task])
        self._is_whole |= was_whole
        self._running.pop(task).release()
        before = self._fraction
        self._left -= self._work[task]
        if was_there:
            self._skipped += len(rotations(task))
            report(Progress("checking chunks", self._fraction, time.monotonic() - self._began))
            return
        if self._skipped and not self._solved:
            log.info("Resuming after %s sound chunks.", f"{self._skipped:,}")
        self._solved += self._work[task] * self._done[task].is_whole
        is_tenth = (
            int(10 * self._fraction) > int(10 * before) and time.monotonic() > self._began + 2
        )
        self._report(sweep, is_tenth and not self._problem.may_fall)

    def _work_after(self, sweep: int) -> float:
        if not self._problem.may_fall:
            return 0.0
        left = costs.sweeps_left(self._layout, self.residuals, self._problem.tol)
        left += len(self.residuals) - sweep
        return max(left, sweep == len(self.residuals)) * sum(self._work.values())

    def _report(self, sweep: int, milestone: bool) -> None:
        progress = Progress(
            "solving", self._fraction, time.monotonic() - self._began, None, milestone
        )
        if self._problem.may_fall:
            residual = self.residuals[-1] if self.residuals else None
            progress = replace(progress, stage=f"sweep {sweep}", residual=residual)
        report(progress)

    @property
    def _fraction(self) -> float:
        """Of the work that this run has to do."""
        return min(self._solved / (self._solved + self._left), 1.0) if self._solved else 0.0
