"""The graph stays sparse as games grow, and the plan fits the game and the cluster."""

import pytest

import farkle_solver as fs
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.game.grid import Grid
from farkle_solver.solver import convergence
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.sweeps.buffers import Buffer
from farkle_solver.solver.sweeps.costs import frees_slices
from farkle_solver.solver.sweeps.graph import sweep_graph
from farkle_solver.solver.sweeps.tasks import Sweep


def graph_of(layout, threads):
    sweep = Sweep(layout, Buffer("", WorkerCheck()), True, False)
    last = {pair: pair for pair in layout.tasks()}
    return sweep_graph("problem", sweep, last, frees_slices(layout, threads))[0]


@pytest.mark.parametrize("goal", [10_000, 100_000])
@pytest.mark.parametrize("penalty", [0, 500, 20_000])
@pytest.mark.parametrize(("threads", "tasks_a_pair"), [(0, 2), (10_000, 1)])
def test_a_task_has_few_edges_however_large_the_game(goal, penalty, threads, tasks_a_pair):
    rules = fs.load_rules(goal=goal, settings={"penalty.points": penalty})
    layout = Layout(Grid.of(rules), 40)
    graph = graph_of(layout, threads)
    assert len(graph) == tasks_a_pair * len(layout.tasks()) + 1
    # The problem, two neighbours, itself, and two chunks for the penalty on each side.
    assert max(len(task.dependencies) for task in graph.values()) <= 8


@pytest.mark.parametrize(("threads", "tasks_a_pair"), [(2, 2), (32, 1)])
def test_slices_are_freed_early_where_few_threads_would_hold_them(threads, tasks_a_pair):
    layout = Layout(Grid.of(fs.load_rules(goal=30_000)), 33)
    graph = graph_of(layout, threads)
    assert len(graph) == tasks_a_pair * len(layout.tasks()) + 1


@pytest.mark.slow
def test_freeing_slices_changes_no_bit(tmp_path, monkeypatch, client):
    def starts(name):
        rules = fs.load_rules(goal=1500, floor=-1000)
        solution = fs.solve(rules, chunk_steps=16, client=client, store=tmp_path / name)
        return solution.to_xarray().start_win.values

    kept = starts("kept")
    monkeypatch.setattr("farkle_solver.solver.sweeps.costs._KEPT_SLICE_BYTES", 0)
    assert (starts("freed") == kept).all()


def test_few_workers_share_a_chunk_size_and_many_get_smaller_chunks():
    rules = fs.load_rules(goal=30_000)
    one, two, four, many = (fs.plan(rules, workers=n).chunk_steps for n in (1, 2, 4, 32))
    assert one == two == four > many


def test_a_slow_residual_goes_on_and_a_stalled_one_is_an_error():
    convergence.check_progress([0.999**sweep for sweep in range(5000)], 1e-9)
    with pytest.raises(fs.RunError, match=r"stalled at 1\.00e-03"):
        convergence.check_progress([1e-3] * 400, 1e-9)
