"""The sweeps as Dask graphs: a wavefront over the chunks, several sweeps in flight at once."""

import logging
import time
import uuid
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from dask.task_spec import DataNode, List, Task, TaskRef
from distributed import Future

from farkle_solver.cluster.executor import Executor, WorkLostError
from farkle_solver.cluster.progress import Progress, report, sweeps_to_go
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.solver import convergence, tasks
from farkle_solver.solver.estimate import keeps_slices, sweeps_in_flight
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.tasks import Swept, Values
from farkle_solver.store.chunks import Position

CHECKPOINT_SECONDS = 2.0
_MOST_SETBACKS = 20  # lost workers in a row, with no sweep finished between them

log = logging.getLogger("farkle_solver")

Futures = dict[Position, Future[Swept | Values]]


class Keeper(Protocol):
    """Where sweeps start from, and where their values go. Its methods run on the workers."""

    def load(self, problem: Problem, pair: Position) -> Values: ...

    def save(self, values: Values) -> None: ...

    def finish(self, values: Values) -> Any: ...


@dataclass(frozen=True)
class _Sweep:
    values: Futures
    residual: Future[float]


def sweep_graph(
    worker_check: WorkerCheck,
    name: str,
    problem: Any,
    layout: Layout,
    last: dict[Position, Any],
    predicts: bool,
    threads: int,
) -> tuple[dict[Any, Task], dict[Position, Any]]:
    """One sweep and the keys of its values, from those of the problem and the last sweep's values.

    Each pair has one task that sweeps it. Where the slices are large, a second picks out its
    values, so that they can be freed as soon as the wavefront has passed.
    """
    graph, values, keeps = [], {}, keeps_slices(layout, threads)
    for pair in layout.pairs():
        old = List(*(TaskRef(last[other]) for other in layout.from_last_sweep(pair)))
        ahead = List(*(TaskRef((f"sweep-{name}", *other)) for other in layout.toward_goal(pair)))
        inputs = (TaskRef(problem), layout, DataNode(None, pair), predicts, old, ahead)
        swept = Task((f"sweep-{name}", *pair), worker_check.admit, tasks.sweep_pair, *inputs)
        graph.append(swept)
        if not keeps:
            graph.append(Task((f"values-{name}", *pair), tasks.values_of, swept.ref()))
        values[pair] = graph[-1].key
    graph.append(Task(f"residual-{name}", tasks.residual_of, swept.ref()))
    return {task.key: task for task in graph}, values


class Sweeps:
    """Sweeps a problem until it converges.

    `on_save` is told the residuals of the sweeps that a checkpoint holds; without it, there are
    no checkpoints.
    """

    def __init__(
        self,
        executor: Executor,
        problem: Problem,
        layout: Layout,
        keeper: Keeper,
        earlier: tuple[float, ...] = (),
        on_save: Callable[[tuple[float, ...]], None] | None = None,
    ) -> None:
        self.residuals = list(earlier)
        self._executor, self._problem, self._layout = executor, problem, layout
        self._keeper, self._on_save = keeper, on_save
        self._earlier = self._saved = len(earlier)
        self._began = self._saved_at = time.monotonic()
        self._predicts, self._setbacks = problem.may_predict, 0
        self._work = {pair: layout.work(pair) for pair in layout.pairs()}
        self._finished: Futures = {}
        self._flight: deque[_Sweep] = deque()

    def run(self) -> list[Any]:
        """What the keeper makes of each pair's converged values."""
        while True:
            self._shipped = self._executor.submit(_problem, self._problem)
            try:
                self._finished = self._each_pair(self._keeper.load, lambda p: (self._shipped, p))
                self._converge()
                return self._keep(self._keeper.finish)
            except WorkLostError:
                self._setbacks += 1
                if self._setbacks > _MOST_SETBACKS:
                    raise
                log.info("A worker was lost. Going back to sweep %d.", self._saved)
                del self.residuals[self._saved :]
            finally:
                self._ground()
                self._executor.cancel([self._shipped, *self._finished.values()])

    def _converge(self) -> None:
        tol = self._problem.tol
        while True:
            self._launch()
            residual = self._executor.result(self._flight[0].residual, self._tick)
            # A traceback can hold on to a future, so none is left to the garbage collector.
            self._executor.cancel([self._flight[0].residual, *self._finished.values()])
            self._finished, self._setbacks = self._flight.popleft().values, 0
            self.residuals.append(residual)
            self._report(0.0, milestone=True)
            if residual < tol:
                self._ground()
                return
            own = self.residuals[self._earlier :]
            if self._predicts and convergence.prediction_fails(own):
                # The sweeps in flight are dropped, so results do not depend on how many there are.
                self._predicts = False
                self._ground()
            convergence.check_progress(own, tol)
            if self._on_save and time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
                self._launch()
                self._keep(self._keeper.save)
                self._on_save(tuple(self.residuals))
                self._saved, self._saved_at = len(self.residuals), time.monotonic()

    def _launch(self) -> None:
        """Submit sweeps ahead, so that no thread idles while the wavefront narrows."""
        worker_check, threads = self._executor.worker_check, self._executor.threads
        expected = sweeps_to_go(self.residuals, self._problem.tol)
        wanted = min(sweeps_in_flight(self._layout, threads), max(expected, 1))
        while len(self._flight) < wanted:
            last = self._flight[-1].values if self._flight else self._finished
            name, keys = uuid.uuid4().hex, {pair: future.key for pair, future in last.items()}
            graph, keys = sweep_graph(
                worker_check, name, self._shipped.key, self._layout, keys, self._predicts, threads
            )
            outputs = [f"residual-{name}", *keys.values()]
            number = len(self.residuals) + len(self._flight) + 1
            residual, *values = self._executor.submit_graph(graph, outputs, priority=-number)
            self._flight.append(_Sweep(dict(zip(keys, values, strict=True)), residual))

    def _ground(self) -> None:
        """Drop the sweeps in flight."""
        for sweep in self._flight:
            self._executor.cancel([sweep.residual, *sweep.values.values()])
        self._flight.clear()

    def _each_pair(
        self, task: Callable[..., Any], arguments: Callable[[Position], tuple[Any, ...]]
    ) -> dict[Position, Future[Any]]:
        name, pairs = f"{task.__name__}-{uuid.uuid4().hex}", self._layout.pairs()
        graph = {}
        for pair in pairs:
            inputs = [
                TaskRef(value.key) if isinstance(value, Future) else DataNode(None, value)
                for value in arguments(pair)
            ]
            graph[name, *pair] = Task(
                (name, *pair), self._executor.worker_check.admit, task, *inputs
            )
        return dict(zip(pairs, self._executor.submit_graph(graph, list(graph), 1), strict=True))

    def _keep(self, task: Callable[[Values], Any]) -> list[Any]:
        futures = self._each_pair(_on_values, lambda pair: (task, self._finished[pair]))
        gathered = self._executor.submit(list, list(futures.values()))
        try:
            return list(self._executor.result(gathered, self._tick))
        finally:
            self._executor.cancel([gathered, *futures.values()])

    def _tick(self) -> None:
        # Dask would rebuild lost values by running every sweep again from the first.
        if self._saved > self._earlier and any(f.status == "lost" for f in self._finished.values()):
            raise WorkLostError("Workers keep dying. See their logs: they may need more memory.")
        if self._flight:
            done = [pair for pair, future in self._flight[0].values.items() if future.done()]
            self._report(sum(self._work[pair] for pair in done) / sum(self._work.values()))

    def _report(self, share: float, milestone: bool = False) -> None:
        done = len(self.residuals) - self._earlier
        to_go = sweeps_to_go(self.residuals, self._problem.tol)
        report(
            Progress(
                f"sweep {len(self.residuals) + (not milestone)}",
                (done + share) / (done + max(to_go, not milestone)),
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
