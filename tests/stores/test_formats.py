"""Stores that were written once, and must open for ever. Never write one of them again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from in_process import files_in
from plain_solver import PlainGame
from plain_table import PlainTable

STORE = Path(__file__).parent / "format_1.zarr"
RULES = {
    "goal": 100,
    "dice": 2,
    "scoring": {"singles": {"1": 100, "5": 50}},
    "penalty": {"points": 50, "farkles": 2, "floor": -50},
    "end": {"rule": "equal_turns"},
}
DICE_SETS = {
    "kinds": {"odd": {"weights": [4, 1, 4, 1, 4, 0]}, "wild": {"joker": 1}},
    "dice_sets": [["odd", "fair"], ["wild", "odd"]],
}
OPEN_SETS = {
    "goal": 300,
    "dice": 5,
    "weights": [1, 2, 1, 0, 1, 0],
    "scoring": {
        "singles": {"5": 50},
        "triples": [100, 50, 50, 0, 150, 0],
        "larger_sets": "double",
        "wins": ["11122"],
        "last_pair": 0,
    },
    "turn": {"add_to_sets": True},
    "end": {"exact": True},
}


def test_format_1_opens_whole(client):
    before, game = files_in(STORE), PlainGame(RULES)
    solution = fs.open_solution(STORE)
    assert solution.rules == fs.Rules.from_dict(RULES)
    assert solution.full
    assert fs.store_info(STORE).format_version == 1
    assert solution.win(turn=50, dice=1) == pytest.approx(game.win(turn=50, dice=1), rel=1e-8)
    for dataset in (solution.to_xarray(), xr.open_zarr(STORE)):
        np.testing.assert_allclose(dataset.start_win, game.start_win, rtol=1e-8)
        np.testing.assert_allclose(dataset.start_lose, game.start_lose, rtol=1e-8)
        cells = dataset.win.to_series()
        expected = [game.win(**dict(zip(cells.index.names, i, strict=True))) for i in cells.index]
        np.testing.assert_allclose(cells, expected, rtol=1e-8)
    assert fs.verify(STORE, client=client).ok
    assert fs.solve(solution.rules, STORE, client=client).residuals == solution.residuals
    assert files_in(STORE) == before


@pytest.mark.parametrize("step", ["resume", "tighten", "expand"])
def test_format_1_is_continued_in_the_newest_format(step, tmp_path, client):
    store, game = Path(shutil.copytree(STORE, tmp_path / "s")), PlainGame(RULES)
    root = json.loads((store / "zarr.json").read_text())
    if step != "tighten":
        root["attributes"] |= {"full": False, "complete": step == "expand"}
        (store / "zarr.json").write_text(json.dumps(root))
        shutil.rmtree(store / "win")
    options = {"resume": {}, "tighten": {"tol": 1e-11}, "expand": {"full": True}}[step]
    solution = fs.solve(fs.Rules.from_dict(RULES), store, client=client, **options)
    earlier = tuple(root["attributes"]["residuals"])
    assert solution.residuals[: len(earlier)] == earlier
    assert (solution.sweeps > len(earlier), solution.full) == (step != "expand", step != "resume")
    assert fs.store_info(store).format_version == 2
    np.testing.assert_allclose(xr.open_zarr(store).start_win, game.start_win, rtol=solution.tol)
    assert fs.verify(store, client=client).ok


def test_format_2_opens_with_dice_sets(client):
    store, rules = STORE.with_name("format_2_dice.zarr"), RULES | DICE_SETS
    before, game, solution = files_in(store), PlainGame(rules), fs.open_solution(store)
    assert solution.rules == fs.Rules.from_dict(rules)
    state = {"score": 50, "turn": 0, "hand": ["wild"], "seat": 1}
    assert solution.win(**state) == pytest.approx(game.win(**state), rel=1e-8)
    np.testing.assert_allclose(xr.open_zarr(store).start_win, game.start_win, rtol=1e-8)
    assert fs.solve(solution.rules, store, client=client).residuals == solution.residuals
    assert files_in(store) == before


def test_format_2_opens_with_house_rules(client):
    store = STORE.with_name("format_2_house.zarr")
    before, game, solution = files_in(store), PlainGame(OPEN_SETS), fs.open_solution(store)
    assert solution.rules == fs.Rules.from_dict(OPEN_SETS)
    state, bare = {"score": 50, "opponent": 100, "turn": 50, "dice": 2}, xr.open_zarr(store)
    closed, opened = game.win(**state), game.win(**state, open_set="222")
    assert abs(opened - closed) > 0.01
    assert solution.win(**state, open_set="222") == pytest.approx(opened, rel=1e-8)
    assert bare.win.sel(**state).values.item() == pytest.approx(closed, rel=1e-8)
    np.testing.assert_allclose(bare.start_win, game.start_win, rtol=1e-8)
    assert fs.verify(store, client=client).ok
    assert fs.solve(solution.rules, store, client=client).residuals == solution.residuals
    assert files_in(store) == before


def test_format_2_opens_with_offers(client):
    store = STORE.with_name("format_2_offers.zarr")
    rules = RULES | {"goal": 150, "turn": {"piggyback": True}}
    before, game, solution = files_in(store), PlainTable(rules), fs.open_solution(store)
    assert solution.rules == fs.Rules.from_dict(rules)
    state = {"score": 0, "opponent": 100, "farkles": 1, "seat": 1}
    take, fresh = game.roll_worth(**state, turn=100, dice=2), game.win(**state)
    offer = solution.offer(**state, turn=100, dice=2)
    assert (offer.take, offer.fresh) == pytest.approx((take, fresh), rel=1e-8)
    signed = xr.open_zarr(store).offered.sel(**state, opponent_before=0, dice_left=2).values
    assert signed + np.signbit(signed) == pytest.approx(max(take, fresh), rel=1e-8)
    assert fs.verify(store, client=client).ok
    assert fs.solve(solution.rules, store, client=client).residuals == solution.residuals
    assert files_in(store) == before


def test_format_2_opens_whole(client):
    store, rules = STORE.with_name("format_2.zarr"), RULES | {"goal": 150, "players": 3}
    del rules["penalty"]
    before, game, solution = files_in(store), PlainTable(rules), fs.open_solution(store)
    assert solution.rules == fs.Rules.from_dict(rules)
    assert (fs.store_info(store).format_version, solution.regret, solution.unstable) == (2, 0, 0)
    state = {"score": 50, "others": [100, 0], "turn": 50, "dice": 1, "seat": 1}
    assert solution.chances(**state) == pytest.approx(game.chances(**state), rel=1e-9)
    for dataset in (solution.to_xarray(), xr.open_zarr(store)):
        np.testing.assert_allclose(dataset.start_chance, game.starts, rtol=1e-9)
        assert not dataset.start_regret.values.any()
    assert fs.verify(store, client=client).ok
    assert fs.solve(solution.rules, store, client=client).opening == solution.opening
    assert files_in(store) == before


def test_a_store_with_no_stated_floor_and_a_combo_worth_0_opens_at_the_usual_floor():
    store = STORE.with_name("format_1_unstated.zarr")
    solution, stored = fs.open_solution(store), xr.open_zarr(store).attrs
    assert stored["rules"]["penalty"]["floor"] is None
    assert stored["rules"]["scoring"]["combos"] == {"23": 0}
    assert (solution.rules.penalty.floor, solution.rules.identity) == (-2500, stored["identity"])
    assert solution.win() == pytest.approx(PlainGame(solution.rules.to_dict()).win(), rel=1e-7)


@pytest.mark.slow
def test_a_store_whose_players_wait_is_not_trusted(tmp_path, client, caplog):
    """Its residuals look settled at 0.5, where the better dice win two games in three."""
    store = shutil.copytree(STORE.with_name("format_2_waiting.zarr"), tmp_path / "s")
    solution = fs.open_solution(store)
    assert "its chances may be off" in caplog.text
    with pytest.raises(fs.RunError, match="to wait"):
        fs.solve(solution.rules, store, client=client)
