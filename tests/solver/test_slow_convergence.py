"""Rules under which a small residual proves little."""

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_solver.cluster.progress import listening
from farkle_solver.solver import convergence


def one_face(goal, penalty, **more):
    rules = {"goal": goal, "dice": 2, "scoring": {"singles": {"1": 100}}}
    return fs.Rules.from_dict(
        rules | more | {"penalty": {"points": penalty, "farkles": 1, "floor": 0}}
    )


def always_rolls(keeps):
    return keeps[0], "roll"


def test_an_error_that_swings_is_damped(solved):
    solution = solved(one_face(3000, 1000))
    assert solution.sweeps < 150
    assert solution.opening == pytest.approx(0.5, abs=1e-6)


@pytest.mark.parametrize("policy", [always_rolls, "bank-at:3000"])
def test_a_match_that_hardly_mixes_is_refused(policy, solved, client):
    with pytest.raises(fs.InputError, match=r"finish"):
        fs.match(policy, "optimal", solved(one_face(3000, 1000)), client=client)


def test_a_resumed_run_does_not_predict_again():
    slow = [0.5 * 0.99**sweep for sweep in range(30)]
    assert convergence.may_predict(slow[:5])
    assert not convergence.may_predict([*slow, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7])


@pytest.mark.parametrize("rate", [0.1, 0.9, 0.999])
def test_the_estimated_error_is_the_sum_of_the_changes_to_come(rate):
    changes = [rate**sweep for sweep in range(30_000)]
    assert convergence.estimated_error(changes[:100]) == pytest.approx(sum(changes[100:]))


@pytest.mark.slow
def test_a_resumed_solve_ends_as_an_unbroken_one_and_states_its_error(tmp_path, client, caplog):
    def interrupt(progress):
        if progress.stage == "sweep 1600":
            raise KeyboardInterrupt

    rules = one_face(1000, 100, weights=[1, 50, 50, 50, 50, 50])
    with pytest.raises(KeyboardInterrupt), listening(interrupt):
        fs.solve(rules, tmp_path / "s", client=client)
    resumed = fs.solve(rules, tmp_path / "s", client=client)
    unbroken = fs.solve(rules, tmp_path / "unbroken", client=client)
    assert "understates the error" in caplog.text
    found, expected = (xr.open_zarr(each.store).start_win.values for each in (resumed, unbroken))
    np.testing.assert_allclose(found, expected, rtol=resumed.error)
    tighter = fs.solve(rules, tmp_path / "unbroken", client=client, tol=1e-11)
    true = xr.open_zarr(tighter.store).start_win.values
    error = np.max(np.abs(found - true) / np.minimum(true, 1 - true))
    assert 1e-8 < error / 3 < resumed.error < 3 * error
