"""One sweep as a Dask graph: a wavefront over the pairs of chunks."""

from typing import Any

from dask.task_spec import DataNode, List, Task, TaskRef

from farkle_solver.solver.sweeps import tasks
from farkle_solver.store.chunks import Position


def sweep_graph(
    problem: Any, sweep: tasks.Sweep, last: dict[Position, Any], frees_slices: bool
) -> tuple[dict[Any, Task], Any, dict[Position, Any]]:
    """The tasks, the key of the summary, and those of each pair's values.

    `problem` and `last` are keys too: of the problem, and of the last sweep's values. Each pair
    has one task that sweeps it. With `frees_slices` a second picks out its values, so that slices
    that were copied between workers can be freed as soon as the wavefront has passed.
    """
    layout, name, admit = sweep.layout, sweep.buffer.sweep, sweep.buffer.worker_check.admit
    graph, values = [], {}
    for pair in layout.tasks():
        old = List(*(TaskRef(last[other]) for other in layout.from_last_sweep(pair)))
        ahead = List(*(TaskRef((f"sweep-{name}", *other)) for other in layout.toward_goal(pair)))
        inputs = (TaskRef(problem), sweep, DataNode(None, pair), old, ahead)
        swept = Task((f"sweep-{name}", *pair), admit, tasks.sweep_pair, *inputs)
        graph.append(swept)
        if frees_slices:
            graph.append(Task((f"values-{name}", *pair), tasks.values_of, swept.ref()))
        values[pair] = graph[-1].key
    graph.append(Task(f"summary-{name}", tasks.summary_of, swept.ref()))
    return {task.key: task for task in graph}, graph[-1].key, values
