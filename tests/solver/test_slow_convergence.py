"""Rules under which a small residual proves little."""

import json
import random

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_kernels.signed import to_lose, to_win
from farkle_solver.cluster.progress import listening
from farkle_solver.solver import convergence
from farkle_solver.solver.accuracy import meets
from farkle_solver.solver.in_memory import solve_in_one_task
from farkle_solver.solver.problem import Problem
from farkle_solver.solver.stores.metadata import Metadata
from plain_solver import PlainGame

SELDOM = [1, 50, 50, 50, 50, 50]
HIGH_MINIMUM = fs.load_rules(goal=300, floor=-100, settings={"turn.min_bank": 3000})


def wins(solution):
    return xr.open_zarr(solution.store).start_win.values


def one_face(goal, penalty, **more):
    rules = {"goal": goal, "dice": 2, "scoring": {"singles": {"1": 100}}}
    return fs.Rules.from_dict(
        rules | more | {"penalty": {"points": penalty, "farkles": 1, "floor": 0}}
    )


def waiting(odds):
    """A chaser wins ties, and likely matches any turn but one with the rare hot dice of 2222."""
    kinds = {"a": [odds, 1, 0, 0, 0, 0], "b": [1.2 * odds, 1, 0, 0, 0, 0]}
    return fs.Rules.from_dict(
        {
            "goal": 100,
            "scoring": {"triples": [100, 0, 0, 0, 0, 0], "combos": {"2222": 100}},
            "end": {"rule": "final_turn", "tie": "chaser"},
            "kinds": {name: {"weights": weights} for name, weights in kinds.items()},
            "dice_sets": [["a"] * 4, ["b"] * 4],
        }
    )


def waited_for(odds):
    """The first seat's chance in that game, by hand.

    A chaser would likely match 100, so each player waits for 2222 and one more roll that scores,
    and banks 200. That wins unless the chaser does the same.
    """
    ones = np.array([odds / (odds + 1), 1.2 * odds / (1.2 * odds + 1)])
    hot = (1 - ones) ** 4
    first, second = hot * (hot + ones**4 + 4 * ones**3 * (1 - ones))
    return (first * (1 - second) + (1 - first) * second * first) / (first + second - first * second)


def slow_game(seed):
    """Few turns score, and penalties undo much of what they bank."""
    draw = random.Random(seed)
    rules = one_face(draw.choice([200, 300, 400]), 100, weights=[1, *[draw.randint(2, 6)] * 5])
    ending = draw.choice(["first", "final_turn", "equal_turns"])
    return rules.with_settings({"penalty.farkles": draw.randint(2, 3), "end.rule": ending})


def every_start(solved):
    return solved.signed(*[range(solved.grid.scores)] * 2)


def worst_error(signed, true_win, true_lose):
    ends = ((to_win(signed), true_win), (to_lose(signed), true_lose))
    return max(np.abs(found / true - 1).max() for found, true in ends)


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
    problem = Problem(fs.load_rules())
    assert problem.predicts(slow[:5])
    assert not problem.predicts([*slow, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7])


@pytest.mark.parametrize("rate", [0.1, 0.9, 0.999])
def test_the_estimated_error_is_the_sum_of_the_changes_to_come(rate):
    changes = [rate**sweep for sweep in range(30_000)]
    assert convergence.estimated_error(changes[:100]) == pytest.approx(sum(changes[100:]))


@pytest.mark.slow
def test_a_resumed_solve_ends_as_an_unbroken_one(tmp_path, client, monkeypatch):
    def interrupt(progress):
        if progress.stage == "sweep 40":
            raise KeyboardInterrupt

    rules = one_face(1000, 100, weights=SELDOM)
    unbroken = fs.solve(rules, tmp_path / "unbroken", client=client)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt), listening(interrupt):
        patch.setattr("farkle_solver.solver.sweeps.run.CHECKPOINT_SECONDS", 0.0)
        fs.solve(rules, tmp_path / "s", client=client)
    assert fs.store_info(tmp_path / "s").sweeps > 20
    resumed = fs.solve(rules, tmp_path / "s", client=client)
    assert resumed.sweeps < unbroken.sweeps + 10
    np.testing.assert_allclose(wins(resumed), wins(unbroken), rtol=1e-8)
    assert fs.verify(resumed, client=client).ok


def test_a_slow_game_is_solved_to_its_tolerance():
    """Stopped by its residual, it gives 0.5056168926."""
    signed = every_start(solve_in_one_task(Problem(HIGH_MINIMUM)))
    assert to_win(signed[0, 2, 2, 0, 0]) == pytest.approx(0.5056168863, abs=3e-10)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 4, 6, 7))]
)
def test_the_true_error_is_within_any_tolerance(seed):
    rules = slow_game(seed)
    true = solve_in_one_task(Problem(rules, 1e-12))
    assert len(true.residuals) > 50
    for tol in (1e-1, 1e-3, 1e-6, 1e-9):
        signed = every_start(solve_in_one_task(Problem(rules, tol)))
        assert worst_error(signed, to_win(every_start(true)), to_lose(every_start(true))) < tol


@pytest.mark.slow
def test_a_slow_game_against_the_plain_solver():
    rules = {
        "goal": 200,
        "dice": 2,
        "weights": [1, 4, 4, 4, 4, 4],
        "scoring": {"singles": {"1": 100}},
        "penalty": {"points": 100, "farkles": 2, "floor": 0},
    }
    game, found = PlainGame(rules), solve_in_one_task(Problem(fs.Rules.from_dict(rules)))
    assert worst_error(every_start(found), game.start_win, game.start_lose) < 1e-9


def test_a_slow_error_under_a_fast_one_is_not_missed():
    fast = [0.1**sweep for sweep in range(6)]
    assert convergence.error_left(fast, pace=0.01, precision=0.0) > fast[-1] / 0.01


def test_players_who_wait_some_thousand_turns_get_the_right_chance():
    signed = every_start(solve_in_one_task(Problem(waiting(9))))
    assert to_win(signed[0, 0, 0, 0, 0]) == pytest.approx(waited_for(9), rel=1e-9)


@pytest.mark.parametrize("odds", [pytest.param(1000, marks=pytest.mark.slow), 10_000])
def test_players_who_wait_for_ever_are_refused(odds):
    """The first sweep seems to converge at 0.5, where the better dice win two games in three."""
    with pytest.raises(fs.RunError, match=r"not solved.*to wait"):
        solve_in_one_task(Problem(waiting(odds)))


def test_penalties_that_hide_the_better_dice_are_refused():
    """The sweeps seem to converge at 0.5, though seat 0 is all but sure to finish first."""
    dice = {"kinds.good": {"weights": [2, 1, 1, 1, 1, 1]}}
    rules = one_face(8000, 1000).with_settings(dice | {"dice_sets": [["good"] * 2, ["fair"] * 2]})
    with pytest.raises(fs.RunError, match="not solved"):
        solve_in_one_task(Problem(rules))


@pytest.mark.slow
def test_like_players_whom_penalties_hold_down_are_even():
    rules = one_face(8000, 1000).with_settings({"penalty.farkles": 2})
    assert to_win(every_start(solve_in_one_task(Problem(rules)))[0, 0, 0]) == pytest.approx(
        0.5, rel=1e-9
    )


def test_a_waiting_game_in_a_store_and_in_a_match(tmp_path, client):
    with pytest.raises(fs.RunError, match="Give a tolerance of 1e-10 or more"):
        fs.solve(waiting(9), tmp_path / "s", client=client, tol=1e-13)
    solution = fs.solve(waiting(9), tmp_path / "s", client=client)
    assert abs(solution.opening / waited_for(9) - 1) < solution.error < 1e-9
    found = fs.match("optimal", "optimal", solution, client=client)
    assert found.win_moving_first == pytest.approx(waited_for(9), abs=1e-9)


@pytest.mark.slow
def test_bounds_close_in_a_slow_game(client):
    rules = one_face(200, 0, weights=[1, *[3] * 5])
    found = fs.bounds(rules, tol=1e-4, client=client)
    assert 0 < found.upper - found.lower < 1e-4


@pytest.mark.parametrize(("rate", "is_met"), [(0.1, True), (0.95, False)])
def test_an_older_store_is_judged_by_its_residuals(rate, is_met):
    residuals = tuple(9e-10 / rate**sweep for sweep in reversed(range(9)))
    assert meets(None, Metadata(HIGH_MINIMUM, 1e-9, 8, residuals, complete=True), 1e-9) == is_met
    assert not meets(None, Metadata(HIGH_MINIMUM, 1e-9, 8, residuals), 1e-9)


@pytest.mark.slow
def test_a_store_that_was_stopped_by_its_residual_is_continued(tmp_path, client):
    """It is made to look like an older store: no error of its own, and too low a tolerance."""
    store = tmp_path / "s"
    loose = fs.solve(HIGH_MINIMUM, store, client=client, tol=1e-2)
    root = json.loads((store / "zarr.json").read_text())
    del root["attributes"]["error"]
    root["attributes"]["tolerance"] = tol = 2 * loose.residual
    (store / "zarr.json").write_text(json.dumps(root))
    continued = fs.solve(HIGH_MINIMUM, store, client=client, tol=tol)
    assert continued.residuals[: loose.sweeps] == loose.residuals
    assert abs(continued.opening / 0.5056168863 - 1) < continued.error <= tol


def test_a_tolerance_that_is_out_of_reach_leaves_the_store_answering(tmp_path, client):
    store = tmp_path / "s"
    before = fs.solve(waiting(9), store, client=client).opening
    with pytest.raises(fs.RunError, match="Give a tolerance"):
        fs.solve(waiting(9), store, client=client, tol=1e-13)
    after = fs.open_solution(store)
    assert (after.tol, after.opening) == (1e-9, pytest.approx(before, rel=2e-9))
