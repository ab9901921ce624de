"""The chances under piggybacking, against references and the plain solver, and its store."""

import contextlib
import functools
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from against_plain import check_answers, check_starts, check_win_array, near, solve_in_chunks
from farkle_solver.cluster.progress import listening
from farkle_solver.game.combining import check_command
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.store.location import Location
from in_process import as_json, run
from marking import slow_but
from plain_solver import PlainRules, TooSlow
from plain_table import PlainTable
from random_house_rules import playable_house_rules, random_house_states
from random_rules import BUDGET, _is_worth_trying

REFERENCES = json.loads((Path(__file__).parent.parent / "data/piggyback.json").read_text("utf-8"))
ON = {"turn.piggyback": True}
SMALL = ["--rules", "basic", "--goal", 1000, "--set", "turn.piggyback=true"]
PENALTY = fs.load_rules("facebook", goal=600, floor=-200, settings=ON | {"penalty.points": 150})


@functools.cache
def random_game(seed):
    """Every key may be mixed in that leaves a hand just a number of dice."""
    rng = random.Random(seed)
    for rules in playable_house_rules(seed):
        rules["turn"] |= {"piggyback": rng.choice([True, True, "on_board"]), "add_to_sets": False}
        with contextlib.suppress(fs.InputError, TooSlow):
            check_command("solve", fs.Rules.from_dict(rules))
            if "dice_sets" not in rules and _is_worth_trying(PlainRules(rules)):
                game = PlainTable(rules, tally=count_turns, budget=2 * BUDGET)
                if game.starts[..., -1].max() < 200:  # a longer game cannot be solved to 1e-12
                    return rules, game
    raise AssertionError


def count_turns(seat, *_):
    return np.ones((len(seat), 1))


def without(case, *names):
    return {key: value for key, value in case.items() if key not in names}


@pytest.mark.parametrize(
    "game",
    [pytest.param(g, marks=[pytest.mark.slow] * ("goal" not in g["set"])) for g in REFERENCES],
    ids=lambda game: f"{game['rules']} {game['set'].get('goal', '')}",
)
def test_the_reference_values(game, solved):
    solution = solved(fs.load_rules(game["rules"], settings=game["set"]))
    for case in game["states"]:
        assert solution.win(**without(case, "win")) == pytest.approx(case["win"], abs=1e-9)
    for case in game["offers"]:
        offer = solution.offer(**without(case, "take", "fresh"))
        assert (offer.take, offer.fresh) == pytest.approx((case["take"], case["fresh"]), abs=1e-9)
        assert offer.action == ("take" if case["take"] > case["fresh"] else "fresh")


@pytest.mark.parametrize("seed", slow_but(range(24), [1]))
def test_random_rules(seed, tmp_path, client):
    rules, game = random_game(seed)
    solution = solve_in_chunks(rules, game, seed, tmp_path / "s", client)
    states, dataset = random_house_states(game, seed, 12), solution.to_xarray().load()
    check_starts(solution, game)
    check_answers(solution, game, states)
    check_win_array(solution, game, states)
    assert fs.verify(solution, client=client).problems == ()
    for state in states:
        if state["opponent"] in game.scores and state["turn"] <= dataset.turn[-1]:
            cell, value = dataset[["win", "action"]].sel(state), solution.value(**state)
            assert (cell.win.item(), cell.action.item()) == (
                near(value.win),
                value.action == "bank",
            )
        offer = state | {"turn": game.step * (1 + seed * state["dice"] % 9), "opponent_farkles": 0}
        if game.may_take(state["score"]):
            found, fresh = solution.offer(**offer), game.win(**without(offer, "turn", "dice"))
            assert (found.take, found.fresh) == near((game.roll_worth(**offer), fresh)), offer


@pytest.mark.parametrize(
    "end", [{"rule": "final_turn"}, pytest.param({"exact": True}, marks=pytest.mark.slow)], ids=str
)
def test_a_taker_of_two_dice_may_bank_after_a_pair_for_no_points(end, solved, client):
    scoring = {"singles": {"1": 50, "5": 100}, "last_pair": 0}
    rules = {"goal": 400, "dice": 2, "scoring": scoring, "turn": {"piggyback": True}, "end": end}
    solution, game = solved(fs.Rules.from_dict(rules)), PlainTable(rules)
    check_starts(solution, game)
    for turn in range(50, 400, 50):
        offer = {"score": 100, "opponent": 350, "turn": turn, "dice": 2}
        assert solution.offer(**offer).take == near(game.roll_worth(**offer))
    assert fs.verify(solution, client=client).ok


def test_the_store_holds_the_better_answer_to_each_offer(solved):
    solution = solved(PENALTY)
    state, bank = (
        {"score": 100, "opponent": 450, "farkles": 1},
        {"opponent_before": -100, "seat": 0},
    )
    for dataset in (xr.open_zarr(solution.store), solution.to_xarray()):
        signed = dataset.offered.sel(state | bank).values
        offers = [solution.offer(**state, turn=550, dice=dice) for dice in range(1, 7)]
        assert {offer.action for offer in offers} == {"take", "fresh"}
        expected = [max(offer.take, offer.fresh) for offer in offers]
        np.testing.assert_allclose(signed + np.signbit(signed), expected, rtol=1e-8)
    assert fs.store_info(solution.store).format_version == 2


@pytest.mark.slow
def test_offers_on_the_stores_buffer_give_the_same_bits(tmp_path, client, monkeypatch):
    in_memory = fs.solve(PENALTY, tmp_path / "memory", client=client, chunk_steps=6)
    monkeypatch.setattr("farkle_solver.solver.sweeps.costs._HELD_OFFER_BYTES", 0)
    buffered = fs.solve(PENALTY, tmp_path / "buffer", client=client, chunk_steps=6)
    assert buffered.residuals == in_memory.residuals
    for name, array in xr.open_zarr(buffered.store).items():
        xr.testing.assert_equal(array, in_memory.to_xarray()[name])
    assert not (tmp_path / "buffer/checkpoint").exists()


@pytest.mark.slow
def test_an_interrupted_solve_resumes_and_leaves_no_buffer(solved, tmp_path, client, monkeypatch):
    def interrupt(progress):
        if progress.stage == "sweep 5":
            raise KeyboardInterrupt

    monkeypatch.setattr("farkle_solver.solver.sweeps.costs._HELD_OFFER_BYTES", 0)
    monkeypatch.setattr("farkle_solver.solver.sweeps.run.CHECKPOINT_SECONDS", 0.0)
    with pytest.raises(KeyboardInterrupt), listening(interrupt):
        fs.solve(PENALTY, tmp_path / "s", client=client, chunk_steps=8)
    saved = fs.store_info(tmp_path / "s").residuals
    resumed = fs.solve(PENALTY, tmp_path / "s", client=client)
    assert resumed.residuals[len(saved)] < saved[-1]
    assert resumed.win() == near(solved(PENALTY).win())
    assert fs.verify(resumed, client=client).ok
    assert not (tmp_path / "s/checkpoint").exists()


@pytest.mark.slow
def test_a_solve_starts_from_another_floor(solved, tmp_path, client):
    higher = solved(PENALTY.with_settings({"penalty.floor": -150}))
    found = fs.solve(PENALTY, tmp_path / "s", client=client, start_from=higher.store)
    assert found.sweeps < solved(PENALTY).sweeps
    assert found.win() == near(solved(PENALTY).win())


@pytest.mark.parametrize("dice", [1, pytest.param(10, marks=pytest.mark.slow)])
def test_the_fewest_and_the_most_dice(dice, solved):
    rules = {"goal": 600, "dice": dice, "weights": [1, 4, 0, 0, 1, 0], "turn": {"piggyback": True}}
    rules["scoring"] = {"singles": {"1": 100, "5": 50}}
    solution, game = solved(fs.Rules.from_dict(rules)), PlainTable(rules)
    check_starts(solution, game)
    offer = {"score": 100, "opponent": 350, "turn": 200, "dice": dice}
    assert solution.offer(**offer).take == near(game.roll_worth(**offer))


def test_a_damaged_chunk_of_offers_is_named_and_repaired(solved, tmp_path, client):
    store = shutil.copytree(solved(PENALTY).store, tmp_path / "s")
    (store / "offered/c/0/0/0/0/0/0").write_bytes(b"short")
    (problem,) = fs.verify(store, client=client).problems
    assert problem.startswith("offered/c/0/0/0/0/0/0 is missing")
    with pytest.raises(fs.DamagedStoreError, match="offered"):
        fs.open_solution(store).value()
    assert fs.solve(PENALTY, store, client=client).win() == near(solved(PENALTY).win())
    assert fs.verify(store, client=client).ok


def test_verify_finds_one_wrong_offer_under_a_sound_checksum(solved, tmp_path, client):
    location = Location.of(shutil.copytree(solved(PENALTY).store, tmp_path / "s"))
    offered = GameStore.of(location, Metadata.read(location)).offered
    chunk = offered.read((0, 0, 0))
    chunk[0, 3, 9, 8, 1, 2] *= 1 + 1e-7  # below the minimum, so that no turn start reads it
    offered.write((0, 0, 0), chunk)
    (problem,) = fs.verify(location.url, client=client).problems
    assert problem.startswith("offered/c/0/0/0/0/0/0 differs from the plain pass")


def test_the_command_gives_the_three_fields():
    offer = as_json("offer", *SMALL, "--opponent", 500, "--turn", 500, "--dice", 4)
    assert list(offer) == ["take", "fresh", "action"]
    assert offer["fresh"] == as_json("value", *SMALL, "--opponent", 500)["win"] < offer["take"]
    assert "fresh" in run("offer", *SMALL, "--opponent", 50, "--turn", 50, "--dice", 1).stdout
    assert "may piggyback" in run("rules", *SMALL[1:]).stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--turn 300", "--set turn.piggyback=true"),
        ("--set turn.piggyback=true", "an offer needs its total"),
        ("--set turn.piggyback=true --turn 310", "off the score step"),
        ("--set turn.piggyback=true --turn 300 --opponent-farkles 1", "must be 0"),
        ("--set turn.piggyback=on_board --turn 300", "give a score above 0"),
        ("--set turn.piggyback=yes --turn 300", 'true, false or "on_board"'),
        ("--set turn.piggyback=true --turn 300 --goal 100000", "offers; the limit is"),
    ],
)
def test_a_slip_is_refused_before_any_solve(words, message, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    assert message in run("offer", *words.split(), status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_final_turn_is_refused_where_banking_the_goal_would_mostly_lose():
    safe = ON | {"scoring.singles.2": 50, "end.rule": "final_turn"}
    with pytest.raises(fs.InputError, match="prefer never to finish"):
        fs.load_rules("basic", settings=safe)
    assert fs.load_rules("basic", settings=safe | {"end.rule": "equal_turns"})
    assert fs.load_rules("basic", settings=safe | {"weights": [1, 1, 1, 1, 1, 2]})


def test_an_offer_past_an_exact_goal_is_a_sure_farkle(solved):
    solution = solved(fs.load_rules("basic", goal=300, settings=ON | {"end.exact": True}))
    offer = solution.offer(score=200, opponent=250, turn=250, dice=3)
    assert (offer.take, offer.action) == (near(solution.lose(score=250, opponent=200)), "fresh")
