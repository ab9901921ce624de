"""Sweeping until the problem is solved, with several sweeps in flight at once.

What a sweep does depends only on those before it. One that was submitted on a wrong guess is
dropped, so results do not depend on how many are in flight, nor on the workers.
"""

import math
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from dask.task_spec import DataNode, Task, TaskRef
from distributed import Future

from farkle_solver.cluster.executor import Executor, WorkLostError
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.notes import log
from farkle_solver.solver.convergence import Summary
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps import buffers, costs, tasks
from farkle_solver.solver.sweeps.checkpoints import Checkpoints
from farkle_solver.solver.sweeps.graph import sweep_graph
from farkle_solver.solver.sweeps.tasks import Sweep, Swept, Values
from farkle_solver.store.chunks import Position

CHECKPOINT_SECONDS = 2.0
_MOST_SETBACKS = 20  # lost workers in a row, with no sweep finished between them
_MOST_REMEMBERED = 1000  # tasks. Dask remembers all that a result came from, at 17 kB each


Futures = dict[Position, Future[Swept | Values]]


@dataclass(frozen=True)
class _InFlight:
    sweep: Sweep
    values: Futures
    summary: Future[Summary]


class Sweeps:
    """`on_save` is told the residuals of the sweeps that a checkpoint holds.

    Without it there are no checkpoints. `earlier` has those of the one that the run starts from.
    """

    def __init__(
        self,
        executor: Executor,
        problem: Problem,
        layout: Layout,
        checkpoints: Checkpoints,
        earlier: tuple[float, ...] = (),
        on_save: Callable[[tuple[float, ...]], None] | None = None,
    ) -> None:
        self.residuals, self.error = list(earlier), math.inf
        self._executor, self._problem, self._layout = executor, problem, layout
        self._checkpoints, self._on_save = checkpoints, on_save
        self._saved = len(earlier)
        self._began = self._saved_at = time.monotonic()
        self._setbacks, self._work = 0, 0.0
        self._finished: Futures = {}
        self._flight: deque[_InFlight] = deque()
        self._buffers: set[str] = set()

    def run(self) -> list[Any]:
        """What the checkpoints make of each pair's converged values."""
        while True:
            self._shipped = self._executor.submit(_problem, self._problem)
            try:
                self._load()
                self._converge()
                self._must_go_back |= bool(self._on_save)
                finished = self._keep(self._checkpoints.finish)
                self._check_losses(afresh=True)
                return finished
            except WorkLostError:
                self._setbacks += 1
                if self._setbacks > _MOST_SETBACKS:
                    raise
                log.info("A worker was lost. Going back to sweep %d.", self._saved)
                del self.residuals[self._saved :]
            finally:
                self._ground()
                self._executor.cancel([self._shipped, *self._finished.values()])
                buffers.clear_cache()

    def _load(self) -> None:
        self._losses, self._must_go_back = self._executor.losses(afresh=True), False
        load = partial(self._checkpoints.load, self._new_buffer(), self._saved > 0)
        self._finished = self._each_pair(load, lambda pair: (self._shipped, pair))
        work = costs.solve_work(self._layout)
        self._last = Summary(sweeps_to_rest=math.inf, work_left=work)
        self._in_checkpoint: frozenset[str] = frozenset()
        self._remembered = 0

    def _converge(self) -> None:
        while True:
            self._launch()
            self._last = self._executor.result(self._flight[0].summary, self._tick)
            # A traceback can hold on to a future, so none is left to the garbage collector.
            self._executor.cancel([self._flight[0].summary, *self._finished.values()])
            self._finished, self._setbacks = self._flight.popleft().values, 0
            self.residuals.append(self._last.residual)
            self._work += self._last.work
            self._forget_old_sweeps()
            is_solved = self._problem.is_solved(self._last, self.residuals)
            self._last = replace(self._last, work_left=0.0) if is_solved else self._last
            self._report(0.0, milestone=True)
            if is_solved:
                self.error = self._problem.error(self._last, self.residuals)
                self._ground()
                return
            self._refine()
            self._clear_buffers()
            if self._on_save and time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
                self._launch()
                self._keep(partial(self._checkpoints.save, self._in_checkpoint))
                self._on_save(tuple(self.residuals))
                self._saved, self._saved_at = len(self.residuals), time.monotonic()
                self._in_checkpoint, self._must_go_back = self._last.sources, True

    def _refine(self) -> None:
        problem = self._problem.refined(self._last, self.residuals)
        if problem is not self._problem:
            self._ground()
            self._executor.cancel([self._shipped])
            self._problem, self._shipped = problem, self._executor.submit(_problem, problem)

    def _launch(self) -> None:
        """Submit sweeps ahead, so that no thread idles while the wavefront narrows."""
        executor, layout = self._executor, self._layout
        predicts = self._problem.predicts(self.residuals)
        are_whole = self._last.next_sweeps(costs.sweeps_in_flight(layout, executor.threads))
        for index, (flying, is_whole) in enumerate(zip(self._flight, are_whole, strict=False)):
            if (flying.sweep.predicts, flying.sweep.is_whole) != (predicts, is_whole):
                self._ground(keep=index)
                break
        frees = not executor.choice.is_local and costs.frees_slices(layout, executor.threads)
        for is_whole in are_whole[len(self._flight) :]:
            last = self._flight[-1].values if self._flight else self._finished
            sweep = Sweep(layout, self._new_buffer(), predicts, is_whole)
            keys = {pair: future.key for pair, future in last.items()}
            graph, total, keys = sweep_graph(self._shipped.key, sweep, keys, frees)
            number = len(self.residuals) + len(self._flight) + 1
            summary, *values = executor.submit_graph(graph, [total, *keys.values()], -number)
            self._flight.append(_InFlight(sweep, dict(zip(keys, values, strict=True)), summary))

    def _forget_old_sweeps(self) -> None:
        self._remembered += len(self._finished)
        if self._remembered > _MOST_REMEMBERED:
            self._executor.forget_history(self._finished.values())
            self._remembered, self._must_go_back = 0, True

    def _ground(self, keep: int = 0) -> None:
        """Drop the sweeps in flight, but for the first few."""
        while len(self._flight) > keep:
            flying = self._flight.pop()
            self._executor.cancel([flying.summary, *flying.values.values()])

    def _new_buffer(self) -> buffers.Buffer:
        name = uuid.uuid4().hex
        self._buffers.add(name)
        return buffers.Buffer(
            name, self._executor.worker_check, *self._checkpoints.new_arrays(name)
        )

    def _clear_buffers(self) -> None:
        needed = self._last.sources | {flying.sweep.buffer.sweep for flying in self._flight}
        for name in self._buffers - needed:
            self._checkpoints.remove_arrays(name)
        self._buffers &= needed

    def _each_pair(
        self, task: Callable[..., Any], arguments: Callable[[Position], tuple[Any, ...]]
    ) -> dict[Position, Future[Any]]:
        name, pairs = f"pair-{uuid.uuid4().hex}", self._layout.tasks()
        graph, admit = {}, self._executor.worker_check.admit
        for pair in pairs:
            inputs = [
                TaskRef(value.key) if isinstance(value, Future) else DataNode(None, value)
                for value in arguments(pair)
            ]
            graph[name, *pair] = Task((name, *pair), admit, task, *inputs)
        return dict(zip(pairs, self._executor.submit_graph(graph, list(graph), 1), strict=True))

    def _keep(self, task: Callable[[Values], Any]) -> list[Any]:
        futures = self._each_pair(_on_values, lambda pair: (task, self._finished[pair]))
        gathered = self._executor.submit(list, list(futures.values()))
        try:
            return list(self._executor.result(gathered, self._tick))
        finally:
            self._executor.cancel([gathered, *futures.values()])

    def _check_losses(self, afresh: bool = False) -> None:
        """Dask replaces lost values by running every sweep again, from what the store holds now.

        Once the run has written to it, that is slower than going back, and gives other values than
        those that were judged. Once old sweeps are forgotten, it cannot be done at all.
        """
        if self._must_go_back and self._executor.losses(afresh) > self._losses:
            raise WorkLostError

    def _tick(self) -> None:
        self._check_losses()
        if self._flight:
            futures = self._flight[0].values.values()
            self._report(sum(future.done() for future in futures) / len(futures))

    def _report(self, share: float, milestone: bool = False) -> None:
        """`share` is that of the sweep under way, which is taken to be as large as the last."""
        left = self._last.work_left
        this_sweep = min(self._last.work or costs.sweep_work(self._layout), left)
        report(
            Progress(
                f"sweep {len(self.residuals) + (not milestone)}",
                (self._work + share * this_sweep) / (self._work + left),
                time.monotonic() - self._began,
                self.residuals[-1] if self.residuals else None,
                milestone,
            )
        )


def _on_values(task: Callable[[Values], Any], result: Swept | Values) -> Any:
    return task(tasks.values_of(result))


def _problem(problem: Problem) -> Problem:
    """As a task's result, a problem travels to each worker once and survives any of them."""
    return problem
