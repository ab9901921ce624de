"""Resting, cutting and sliding save work, and change no result."""

import numba
import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from benchmarks.serial import timed_sweeps
from benchmarks.tuning import sweeps_and_rows
from farkle_kernels.signed import to_lose, to_win
from farkle_kernels.sweeps.chunk import Chunk, after_farkle
from farkle_kernels.sweeps.sweep import sweep_chunk
from farkle_solver.cluster.progress import listening
from farkle_solver.game.grid import Grid
from farkle_solver.solver.convergence import Summary, Trend
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.sweeps import tasks
from farkle_solver.solver.tuning import Tuning

# Two dice farkle so often that a turn's table can end long before the goal.
LONG = {"dice": 2, "turn.min_bank": 50, "goal": 6000, "penalty.points": 100, "penalty.floor": -400}


@pytest.mark.parametrize(
    "more", [{}, {"turn.must_roll_hot_dice": True}, {"end.rule": "final_turn", "turn.entry": 300}]
)
@pytest.mark.parametrize("precision", [1e-4, 1e-11])
def test_a_pass_keeps_to_its_precision_in_fewer_rows(more, precision, monkeypatch):
    rules, found = fs.load_rules(settings=LONG | more), []

    def twice(seats, chunk, order, *others):
        for allowed in (precision, 0.0):
            copy = type(chunk)(*(f.copy() if isinstance(f, np.ndarray) else f for f in chunk))
            # Early sweeps prune on trust, which would blur the comparison.
            copy = copy._replace(precision=allowed, never_hurt=False)
            _, rows = sweep_chunk(seats, copy, order)
            found.append((rows, to_win(copy.new), to_lose(copy.new)))
        return sweep_chunk(seats, chunk, order)

    monkeypatch.setattr(tasks, "sweep_chunk", twice)
    sweeps = timed_sweeps(Problem(rules), Layout(Grid.of(rules), 32))
    for _ in range(2):
        next(sweeps)
    for saving, exact in zip(found[::2], found[1::2], strict=True):
        # A chunk's turns feed each other, so the errors of some dozens of passes can add up.
        np.testing.assert_allclose(saving[1:], exact[1:], rtol=30 * precision)
    saved, every = (sum(rows for rows, _, _ in found[first::2]) for first in (0, 1))
    assert saved < 0.8 * every


def test_pairs_rest_and_the_last_sweep_is_whole():
    rules = fs.load_rules(goal=3000, floor=-1500)
    *earlier, last = (s.summary for s in timed_sweeps(Problem(rules), Layout(Grid.of(rules), 16)))
    assert last.is_whole and last.residual < 1e-9
    assert earlier[-1].work < last.work / 2


@pytest.mark.slow
def test_trust_in_the_best_play_saves_work_and_costs_no_sweep():
    rules = fs.load_rules(goal=8000, floor=-500)
    trusting = sweeps_and_rows(Problem(rules))
    wary = sweeps_and_rows(Problem(rules, tuning=Tuning(likely_power=1.0)))
    assert trusting[0] <= wary[0]
    assert trusting[1] < wary[1]


def test_a_trailers_last_chance_is_not_trusted():
    """That turn goes as far as any can, and the run would stall at about 1e-6."""
    problem = Problem(fs.load_rules())
    assert problem.likely_precision(1e-6, range(192, 250)) == problem.precision(1e-6)
    assert problem.likely_precision(1e-6, range(128, 192)) > 10 * problem.precision(1e-6)


def test_a_small_change_in_part_of_the_game_ends_nothing():
    problem = Problem(fs.load_rules())
    assert not problem.is_solved(Summary(1e-15, is_whole=False), [1e-15])
    assert problem.is_solved(Summary(1e-10, is_whole=True), [1e-10])


def test_a_sudden_fall_is_not_trusted():
    assert Trend(1.0).after(2e-6).after(7e-9).sweeps_to_rest(1e-9, Tuning()) > 0
    assert Trend(1.0).after(2e-8).after(7e-10).sweeps_to_rest(1e-9, Tuning()) == 0


@pytest.mark.slow
def test_a_long_game_passes_verify_in_every_turn(tmp_path, client):
    solution = fs.solve(fs.load_rules(settings=LONG), tmp_path / "s", client=client, chunk_steps=32)
    assert fs.verify(solution, sample=False, client=client).problems == ()


@pytest.mark.slow
def test_the_sweeps_in_flight_change_no_bit(tmp_path, client, monkeypatch):
    def starts(in_flight):
        monkeypatch.setattr(
            "farkle_solver.solver.sweeps.costs.sweeps_in_flight", lambda *_: in_flight
        )
        rules = fs.load_rules(goal=1500, floor=-1000)
        solution = fs.solve(rules, tmp_path / str(in_flight), client=client, chunk_steps=16)
        return solution.residuals, xr.open_zarr(solution.store).start_win.values.tobytes()

    assert starts(1) == starts(2) == starts(12)


@pytest.mark.parametrize(
    "settings", [{"goal": 4000}, pytest.param({"goal": 15_000}, marks=pytest.mark.slow)]
)
def test_the_work_left_is_foretold_within_a_factor_of_two(settings):
    rules = fs.load_rules(settings=settings)
    summaries = [s.summary for s in timed_sweeps(Problem(rules), Layout(Grid.of(rules), 32))]
    for done in range(2, len(summaries)):
        left = sum(summary.work for summary in summaries[done:])
        assert left / 2 < summaries[done - 1].work_left < 2 * left


def test_progress_ends_at_the_whole(tmp_path, client):
    told = []
    with listening(told.append):
        solution = fs.solve(fs.load_rules(goal=1000), tmp_path / "s", client=client)
    ends = [progress for progress in told if progress.milestone]
    assert tuple(progress.residual for progress in ends) == solution.residuals
    assert 0 < ends[0].fraction < 0.5 < ends[-2].fraction < ends[-1].fraction == 1


@numba.njit
def _after_farkle(chunk):
    return after_farkle(chunk, 0, 0, 0, 0, 0)


@pytest.mark.parametrize(
    ("last", "drift", "predicted"),
    [(1e-40, 1e9, 4e-40), (1e-40, 1e-9, 1e-49), (-1e-40, 1e-9, -4e-40), (-1e-40, 2.0, -5e-41)],
)
def test_a_prediction_raises_a_small_chance_only_so_far(last, drift, predicted):
    """With no such limit, the chances of a player 70,000 points behind run away."""
    cell, zero = np.ones((1, 1, 1, 1)), np.zeros((1, 1), int)
    chunk = Chunk(*[None] * len(Chunk._fields))._replace(
        new=cell[..., None],
        next_farkles=np.array([-1]),
        landing=zero,
        swept_from=np.ones((1, 1, 1), int),
        predicted=np.array([1]),
        slices=cell,
        behind=0,
        moved=cell[..., None, None],
        moves_plain=False,
        penalised=last * cell,
        drift=drift * cell[0],
        most_growth=Tuning().most_growth,
    )
    found = _after_farkle(chunk)
    assert found == pytest.approx(predicted, rel=1e-12, abs=0)
