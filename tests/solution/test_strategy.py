"""The strategy in `to_xarray()`: it is that of `table`, and it saves as it is."""

import json
import random

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_solver.game import flow
from farkle_solver.game.dice import spelt_kinds
from farkle_solver.solver.stores import game_store
from random_rules import random_rules
from web_games import EQUAL, HIGH_ENTRY, LONG_ODDS

SMALL = fs.load_rules("facebook", goal=500, floor=-100)
OWN_DICE = fs.load_rules("kingdom-come-2", goal=1200, dice_sets=["pie", "odd"])
HOUSE = {"turn.add_to_sets": True, "end.exact": True, "scoring.last_pair": 0}
TURN = ("seat", "score", "opponent", "farkles", "opponent_farkles")


def check_turns(solution, count, *more):
    rules, generator = solution.rules, random.Random(0)
    game = solution.to_xarray()[["action", "bank_at", "reachable"]]
    drawn = [{n: generator.choice(game[n].values.tolist()) for n in TURN} for _ in range(count)]
    game = game if more else game.compute()
    for state in (*drawn, *more):
        turn = game.sel(state).compute()
        table = solution.table(up_to=game.turn.values[-1], **state).set_index(["turn", "dice"])
        rows = table.sort_index()
        assert turn.action.values.ravel().tolist() == (rows["action"] == "bank").tolist(), state
        assert turn.reachable.values.ravel().tolist() == rows["reachable"].tolist()
        last = flow.goal_row(rules, state["score"], state["opponent"]) * rules.step
        banks = solution.table(up_to=last, **state).query("action == 'bank'")
        lowest = banks.groupby("dice")["turn"].min().reindex(game.dice.values)
        np.testing.assert_array_equal(turn.bank_at, lowest, str(state))


@pytest.mark.parametrize("rules", [SMALL, EQUAL, HIGH_ENTRY])
def test_the_strategy_is_that_of_the_tables(solved, monkeypatch, rules):
    monkeypatch.setattr(game_store, "_WIN_CHUNK_BYTES", 300_000)  # several chunks
    check_turns(solved(rules), 10)


def test_a_near_certain_winner_still_chooses_well(solved):
    ahead, behind = {"score": 4700, "opponent": 0}, {"score": 0, "opponent": 4950}
    check_turns(solved(LONG_ODDS), 0, *(dict.fromkeys(TURN, 0) | each for each in (ahead, behind)))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_the_strategy_under_random_rules(solved, seed):
    check_turns(solved(fs.Rules.from_dict(random_rules(seed))), 10)


@pytest.mark.parametrize(
    "settings",
    [
        {"end.rule": "final_turn"},
        pytest.param(HOUSE | {"turn.must_roll_hot_dice": True}, marks=pytest.mark.slow),
    ],
)
def test_dice_sets_have_each_seats_hands(solved, monkeypatch, settings):
    monkeypatch.setattr(game_store, "_WIN_CHUNK_BYTES", 2_000_000)
    solution = solved(OWN_DICE.with_settings(settings))
    game = solution.to_xarray().squeeze().compute()
    assert game.hand.values[:4].tolist() == ["fair", "odd", "pie", "fair*2"]
    assert (game.bank_at.sel(score=0, opponent=0).min("hand") < 1200).all()
    for seat, score, opponent in [(0, 0, 0), (1, 50, 300), (1, 1100, 1150)]:
        state = {"seat": seat, "score": score, "opponent": opponent}
        turn, table = game.sel(state), solution.table(up_to=1200 - score, **state)
        table = table[table["open_set"] == ""] if "open_set" in table else table
        hands = table.groupby(table["hand"].map(spelt_kinds))
        for name, rows in hands:
            banks, rows = rows.query("action == 'bank'"), rows.query("turn < 1200")
            cells = turn.sel(hand=name, turn=rows["turn"].values)
            np.testing.assert_allclose(cells.win, rows["win"], rtol=1e-13)
            np.testing.assert_array_equal(cells.action, rows["action"] == "bank")
            np.testing.assert_array_equal(cells.reachable, rows["reachable"])
            np.testing.assert_array_equal(cells.bank_at, banks["turn"].min())
            assert cells.dice == rows["dice"].iloc[0]
        others = turn.drop_sel(hand=list(hands.groups))
        assert others.sizes["hand"] == 6 and others.win.isnull().all()
        assert not others.reachable.any()


@pytest.mark.parametrize(
    "rules",
    [
        SMALL,
        pytest.param(OWN_DICE, marks=pytest.mark.slow),
        pytest.param(SMALL.with_settings({"turn.piggyback": True}), marks=pytest.mark.slow),
        pytest.param(
            fs.load_rules("kingdom-come", goal=300, settings=HOUSE), marks=pytest.mark.slow
        ),
        pytest.param(fs.load_rules("basic", goal=300, players=3), marks=pytest.mark.slow),
    ],
)
def test_it_saves_as_it_is(solved, tmp_path, rules):
    game = solved(rules).to_xarray()
    assert all({"long_name", "units"} <= each.attrs.keys() for each in game.variables.values())
    game.to_zarr(tmp_path / "game.zarr", consolidated=False)
    game.to_netcdf(tmp_path / "game.nc")
    game.sel(score=0).where(game.seat == 0).to_netcdf(tmp_path / "part.nc")
    from_zarr = xr.load_dataset(tmp_path / "game.zarr", consolidated=False)
    from_netcdf = xr.load_dataset(tmp_path / "game.nc")
    assert from_zarr.attrs == game.attrs
    assert fs.Rules.from_dict(json.loads(from_netcdf.attrs["rules"])) == rules
    assert from_netcdf.attrs["complete"] == 1
    for name, array in game.compute().items():
        xr.testing.assert_identical(from_zarr[name], array)
        xr.testing.assert_identical(from_netcdf[name], array)
