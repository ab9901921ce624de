"""Three players with a penalty or piggybacking: the chances, and what must not change them."""

import json
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from in_process import as_json, files_in
from plain_table import PlainTable

REFERENCES = json.loads((Path(__file__).parent.parent / "data/tables.json").read_text("utf-8"))
HELD = fs.load_rules("basic", settings=REFERENCES[2]["set"])
PENALTY = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": -100}
SMALL = fs.load_rules("basic", settings=PENALTY | {"players": 3, "goal": 400, "dice": 3})
LAST_OFFERS = {"turn.piggyback": True, "end.rule": "final_turn"}
OFFERS = fs.load_rules("basic", settings=LAST_OFFERS | {"players": 3, "goal": 400, "dice": 3})


def stored(store):
    return xr.open_zarr(getattr(store, "store", store), chunks=None)


def assert_same_chances(found, expected, within=2e-9):
    np.testing.assert_allclose(stored(found).start_chance, stored(expected).start_chance, within)


@pytest.mark.parametrize(
    "game",
    [pytest.param(game, marks=[pytest.mark.slow] * game["unstable"]) for game in REFERENCES],
    ids=["offers", "penalty", "held"],
)
def test_the_reference_values(game, solved):
    solution = solved(fs.load_rules(game["rules"], settings=game["set"]))
    assert (0 < solution.regret < 1e-4) if game["unstable"] else solution.regret == 0
    for case in game["states"]:
        state = {key: value for key, value in case.items() if key != "chances"}
        assert solution.chances(**state) == pytest.approx(case["chances"], abs=1e-6), state


@pytest.mark.slow
def test_the_articles_game_for_three(solved, client):
    solution = solved(fs.load_rules("facebook", goal=600, floor=-500, players=3))
    assert solution.chances() == pytest.approx((0.575557991, 0.284101118, 0.140340891), abs=2e-9)
    assert fs.verify(solution, client=client, sample=True).problems == ()


@pytest.mark.slow
def test_a_plain_best_reply_gains_just_the_regret_of_each_held_play(tmp_path, client):
    rules = SMALL.with_settings({"goal": 700, "dice": 2, "penalty.points": 300})
    solution = fs.solve(rules, tmp_path / "s", client=client, chunk_steps=16)
    chances, regrets = (stored(solution)[name].values for name in ("start_chance", "start_regret"))
    best = PlainTable(rules.to_dict(), unsettled=chances).every_win(0, 1)[0, -1]
    np.testing.assert_allclose(best - chances[0, ..., 0], regrets[0], rtol=0, atol=1e-9)
    assert np.count_nonzero(regrets) == solution.unstable > 0


@pytest.mark.slow
def test_a_slow_game_with_a_stable_solution_ends_with_no_play_held(solved):
    """Its plays go back and forth for a hundred sweeps, ever less."""
    rules = {"goal": 200, "players": 3, "dice": 3, "weights": [1, 5, 0, 1, 5, 1]}
    rules |= {
        "scoring": {"singles": {"1": 100}, "triples": [200, 150, 200, 50, 50, 100]},
        "turn": {"entry": 163, "piggyback": True},
        "penalty": {"points": 150, "farkles": 2, "floor": 0},
        "end": {"rule": "final_turn"},
    }
    solution = solved(fs.Rules.from_dict(rules))
    assert (solution.sweeps > 100, solution.unstable) == (True, 0)
    np.testing.assert_allclose(stored(solution).start_chance, PlainTable(rules).starts, rtol=2e-9)


@pytest.mark.slow
def test_questions_and_the_policy_optimal_keep_to_the_held_plays(solved, client):
    solution = solved(HELD)
    chances, regrets = (stored(solution)[name].values for name in ("start_chance", "start_regret"))
    for cell in np.argwhere(regrets):
        score, *others = (HELD.floor + HELD.step * cell[1:4]).tolist()
        farkles, *counts = cell[4:].tolist()
        found = solution.chances(
            score=score, others=others, farkles=farkles, opponent_farkles=counts
        )
        assert found == pytest.approx(chances[*cell], abs=1e-9)
    played = fs.match(["optimal"] * 3, solution, client=client)
    assert played.chances == pytest.approx(solution.chances(), abs=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize(("rules", "steps"), [(SMALL, 6), (OFFERS, 3)], ids=["penalty", "offers"])
def test_workers_change_no_bit_and_chunks_no_chance(rules, steps, solved, client, tmp_path):
    alone = fs.solve(rules, tmp_path / "alone", workers=1, chunk_steps=steps)
    shared = fs.solve(rules, tmp_path / "shared", client=client, chunk_steps=steps)
    assert stored(alone).identical(stored(shared))
    assert_same_chances(shared, fs.solve(rules, tmp_path / "whole", client=client, chunk_steps=10))
    assert fs.verify(shared, client=client).problems == ()


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"penalty.floor": -200}, {"goal": 300, "penalty.floor": -50}])
def test_a_start_from_another_floor_or_goal(change, solved, client, tmp_path):
    other = Path(solved(SMALL.with_settings(change)).store)
    before = files_in(other)
    started = fs.solve(SMALL, tmp_path / "s", client=client, start_from=other)
    assert started.residuals[0] < solved(SMALL).residuals[0]
    assert_same_chances(started, solved(SMALL))
    assert files_in(other) == before


@pytest.mark.slow
def test_a_loose_tolerance_is_met_and_can_be_tightened(solved, client, tmp_path):
    store = tmp_path / "s"
    loose = fs.solve(SMALL, store, client=client, tol=1e-3)
    assert loose.sweeps < solved(SMALL).sweeps
    assert_same_chances(loose, solved(SMALL), 1e-3)
    assert as_json("solve", "--store", store, "--tol", 1e-11)["error"] <= 1e-11
    assert fs.store_info(store).residuals[: loose.sweeps] == loose.residuals
    assert_same_chances(store, solved(SMALL))
    assert fs.verify(store, client=client).residual < 4e-11
