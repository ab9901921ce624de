"""Rules under which a small residual proves little."""

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_solver.cluster.progress import listening
from farkle_solver.solver import convergence

SELDOM = [1, 50, 50, 50, 50, 50]


def wins(solution):
    return xr.open_zarr(solution.store).start_win.values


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


def test_a_resumed_solve_ends_as_an_unbroken_one(tmp_path, client, monkeypatch):
    def interrupt(progress):
        if progress.stage == "sweep 40":
            raise KeyboardInterrupt

    rules = one_face(1000, 100, weights=SELDOM)
    unbroken = fs.solve(rules, tmp_path / "unbroken", client=client)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), listening(interrupt):
        patch.setattr("farkle_solver.solver.sweeps.CHECKPOINT_SECONDS", 0.0)
        fs.solve(rules, tmp_path / "s", client=client)
    assert fs.store_info(tmp_path / "s").sweeps > 20
    resumed = fs.solve(rules, tmp_path / "s", client=client)
    assert resumed.sweeps < unbroken.sweeps + 10
    np.testing.assert_allclose(wins(resumed), wins(unbroken), rtol=1e-8)
    assert fs.verify(resumed, client=client).ok


@pytest.mark.slow
def test_an_error_that_the_residual_understates_is_told(tmp_path, client, caplog):
    rules = one_face(300, 100, weights=SELDOM).with_settings({"penalty.farkles": 2})
    solution = fs.solve(rules, tmp_path / "s", client=client)
    assert "understates the error" in caplog.text
    found = wins(solution)
    true = wins(fs.solve(rules, tmp_path / "s", client=client, tol=1e-12))
    error = np.max(np.abs(found - true) / np.minimum(true, 1 - true))
    assert solution.residual < error < 3 * solution.error
