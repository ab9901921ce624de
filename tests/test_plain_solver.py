"""The plain solver and the random rules are right, so that other tests may lean on them."""

import json
import tomllib
from importlib.resources import files
from pathlib import Path

import pytest

from plain_solver import PlainGame, PlainRules, TooSlow
from random_rules import is_allowed, random_game, random_rules, random_states

SMALL_GAMES = json.loads((Path(__file__).parent / "data" / "small_games.json").read_text())
SEEDS = range(12)

# Two dice that show only 1 or 2, where a 1 is worth a point: small enough to solve on paper.
COINS = {"goal": 1, "dice": 2, "weights": [1, 1, 0, 0, 0, 0], "scoring": {"singles": {"1": 1}}}


def preset(name, overrides=None):
    rules = tomllib.loads((files("farkle_configs") / "rules" / f"{name}.toml").read_text())
    for path, value in (overrides or {}).items():
        table, _, key = path.rpartition(".")
        (rules.setdefault(table, {}) if table else rules)[key] = value
    return rules


def as_case(game):
    quick = "turn.must_take_all" in game["set"]
    name = "-".join([game["rules"], *game["set"]])
    return pytest.param(game, id=name, marks=[] if quick else [pytest.mark.slow])


@pytest.mark.parametrize("reference", [as_case(game) for game in SMALL_GAMES])
def test_small_games_match_the_reference(reference):
    game = PlainGame(preset(reference["rules"], reference["set"]))
    for row in reference["states"]:
        state = {name: value for name, value in row.items() if name != "win"}
        assert game.win(**state) == pytest.approx(row["win"], abs=1e-9)
        assert game.lose(**state) == pytest.approx(1 - row["win"], abs=1e-9)


@pytest.mark.parametrize(
    ("name", "roll", "points", "dice_left"),
    [
        ("facebook", "433343", 600, 2),
        ("zilch", "433343", 1500, 6),
        ("zilch", "223346", 500, 6),
        ("facebook", "112233", 750, 6),
        ("facebook", "5555", 1000, 6),
        ("facebook", "12", 100, 1),
        ("cardgames", "1111", 1100, 6),
        ("kingdom-come", "123455", 550, 6),
        ("kingdom-come", "234566", 750, 1),
        ("greed", "25223", 250, 1),
        ("greed", "5555", 550, 5),
    ],
)
def test_the_richest_keep(name, roll, points, dice_left):
    richest = max(PlainRules(preset(name)).keeps(roll), key=lambda keep: keep.points)
    assert (richest.points, richest.dice_left) == (points, dice_left)


def test_a_farkle_has_no_keeps():
    assert PlainRules(preset("kingdom-come")).keeps("223344") == []
    assert PlainRules(preset("zilch")).keeps("22334") == []


def test_banking_and_rolling_in_a_game_solved_on_paper():
    game = PlainGame(COINS)  # win = 3/4 + (1 - win) / 4
    assert game.win() == game.roll_worth() == pytest.approx(4 / 5, rel=1e-12)
    assert game.bank_worth() is None
    assert game.bank_worth(turn=1, dice=1) == 1
    assert game.roll_worth(turn=1, dice=1) == pytest.approx(1 / 2 + 1 / 10, rel=1e-12)


def test_forced_hot_dice_risk_a_won_game():
    game = PlainGame({**COINS, "turn": {"must_roll_hot_dice": True}})
    assert game.bank_worth(turn=40, dice=2) is None
    assert game.lose(turn=40, dice=2) == pytest.approx(1 / 4 * 4 / 5, rel=1e-12)


def test_tiny_chances_keep_their_digits_at_both_ends():
    game = PlainGame({**COINS, "end": {"rule": "final_turn"}})
    # The chaser needs 200 points. From a full hand, two come with the next full hand, either at
    # once (1/4) or one at a time (1/2 * 1/2); keeping one of two 1s would only add a risk.
    tiny = pytest.approx(0.5**100, rel=1e-12, abs=0)
    assert game.win(opponent=199) == tiny
    assert game.lose(turn=199, dice=1) == tiny


def test_a_penalty_stops_at_the_floor():
    game = PlainGame({**COINS, "penalty": {"points": 9, "farkles": 1, "floor": -1}})
    assert game.scores == [-1, 0]
    farkled = game.lose(opponent=-1)
    assert game.win(turn=0, dice=1) == pytest.approx(1 / 2 + farkled / 2, rel=1e-12)


def test_a_game_that_outruns_its_budget_is_given_up():
    with pytest.raises(TooSlow):
        PlainGame(COINS, budget=1e5)


@pytest.mark.parametrize(
    "state", [{"score": 1}, {"opponent": 1}, {"turn": -1}, {"dice": 3}, {"farkles": 1}]
)
def test_a_state_outside_the_game_is_refused(state):
    with pytest.raises(ValueError, match="not a state"):
        PlainGame(COINS).win(**state)


@pytest.mark.parametrize(
    ("changes", "allowed"),
    [
        ({"scoring": {}}, False),
        ({"weights": [0, 1, 0, 0, 0, 0]}, False),
        ({"weights": [1, 0, 0, 0, 0, 0]}, True),
        ({"weights": [1, 0, 0, 0, 0, 0], "end": {"rule": "final_turn"}}, False),
        ({"weights": [1, 0, 0, 0, 0, 0], "turn": {"must_roll_hot_dice": True}}, False),
        ({"scoring": {"combos": {"12": 1}}, "turn": {"must_roll_hot_dice": True}}, False),
        ({"dice": 3, "scoring": {"combos": {"12": 1}}, "turn": {"min_bank": 1}}, True),
        ({"dice": 3, "scoring": {"combos": {"12": 1}}, "turn": {"entry": 2}}, False),
        ({"scoring": {"singles": {"1": 1}, "nothing": 1}, "end": {"rule": "final_turn"}}, True),
    ],
)
def test_which_rules_are_allowed(changes, allowed):
    assert is_allowed({**COINS, **changes}) == allowed


@pytest.mark.parametrize("seed", SEEDS)
def test_winning_and_losing_add_up_in_random_states(seed):
    game = random_game(seed)
    for state in random_states(game, seed, 10):
        assert game.win(**state) + game.lose(**state) == pytest.approx(1, abs=1e-11)


@pytest.mark.slow
def test_random_rules_reach_the_corners():
    rules = [random_rules(seed) for seed in range(100)]
    games = [PlainRules(each) for each in rules]
    assert {game.dice for game in games} == {2, 3, 4, 5, 6}
    assert {game.streak for game in games if game.penalty_steps} == {1, 2, 3, 4}
    assert len({(game.ending, game.tie) for game in games}) == 9
    assert any(0 in game.weights for game in games)
    assert any(game.entry_steps > game.goal_steps for game in games)
    assert any(game.penalty_steps > len(game.scores) for game in games)
    assert any(each["goal"] % game.step for each, game in zip(rules, games, strict=True))
