import numpy as np
import pytest

from farkle_solver.errors import InputError
from farkle_solver.game.grid import Grid
from farkle_solver.game.loading import load_rules
from farkle_solver.game.state import State
from farkle_solver.game.state_checks import check_state

FACEBOOK = load_rules("facebook")
EQUAL_TURNS = FACEBOOK.with_settings({"end.rule": "equal_turns"})


def test_the_articles_state_counts():
    assert Grid.of(FACEBOOK).states == 423_765_000
    assert Grid.of(load_rules(floor=-10_000)).states == 1_732_644_000


@pytest.mark.parametrize("least", [0, 120, 2000])
@pytest.mark.parametrize("entry", [0, 500, 660, 3000])
def test_states_and_turns_match_a_count(least, entry):
    change = {"goal": 480, "penalty.floor": -300, "turn.min_bank": least, "turn.entry": entry}
    grid = Grid.of(EQUAL_TURNS.with_settings(change))
    scores = range(-300, 500, 50)
    rows = [len(range(0, max(480 - s, least, entry if s <= 0 else 0), 50)) for s in scores]
    assert grid.states == sum(rows) * len(scores) * 6 * 3 * 3 * 2
    assert grid.turns == max(rows)
    assert [grid.points(index) for index in range(grid.scores)] == list(scores)
    assert [grid.index(score) for score in scores] == list(range(grid.scores))


def test_a_vast_grid_is_only_counted():
    grid = Grid.of(load_rules("basic", goal=10**12))
    steps = 10**12 // 50
    assert (grid.floor, grid.farkles, grid.seats) == (0, 1, 1)
    assert grid.states == steps * (steps + 1) // 2 * steps * 6


def test_the_default_state_is_the_opening():
    assert check_state(load_rules("greed")) == State(0, 0, 0, 5, 0, 0, 0)


def test_numbers_become_plain_integers():
    state = check_state(FACEBOOK, score=np.int32(-2500), opponent=9950.0, turn=np.float32(20_000))
    assert repr(state) == repr(State(-2500, 9950, 20_000, 6, 0, 0, 0))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"score": 120}, "use 100 or 150"),
        ({"score": -2550}, "-2500 or more"),
        ({"score": 10_000}, "at most 9950"),
        ({"score": 50.5}, "whole number"),
        ({"score": float("nan")}, "whole number"),
        ({"score": "100"}, "whole number"),
        ({"opponent": 10_000}, "game is over"),
        ({"turn": -50}, "0 or more"),
        ({"dice": 0}, "1 to 6"),
        ({"dice": True}, "whole number"),
        ({"farkles": 3}, "0 to 2"),
        ({"opponent_farkles": -1}, "0 to 2"),
        ({"seat": 2}, "0 to 1"),
    ],
)
def test_states_outside_the_game(fields, message):
    with pytest.raises(InputError, match=f"{next(iter(fields))}.*{message}"):
        check_state(FACEBOOK.with_settings({"penalty.floor": -2500}), **fields)


def test_farkles_are_not_counted_without_a_penalty():
    with pytest.raises(InputError, match="no penalty"):
        check_state(load_rules("basic"), farkles=1)


def test_who_has_a_last_turn():
    zilch = load_rules("zilch")
    assert check_state(zilch, opponent=10_000).is_last_turn(zilch)
    assert not check_state(zilch, opponent=9950).is_last_turn(zilch)
    assert check_state(zilch, opponent=12_000).seat == 0
    assert check_state(EQUAL_TURNS, opponent=12_000).seat == 1
    assert check_state(FACEBOOK, seat=1).seat == 1
    with pytest.raises(InputError, match="only seat 1"):
        check_state(EQUAL_TURNS, opponent=12_000, seat=0)


@pytest.mark.parametrize(
    ("settings", "fields", "allowed"),
    [
        ({}, {"turn": 250}, False),
        ({}, {"turn": 300}, True),
        ({}, {"turn": 50, "score": 9950}, False),
        ({"turn.min_bank": 0}, {"turn": 0}, False),
        ({"turn.entry": 500}, {"turn": 450, "score": 0}, False),
        ({"turn.entry": 500}, {"turn": 450, "score": -50}, False),
        ({"turn.entry": 500}, {"turn": 450, "score": 50}, True),
        ({"turn.entry": 100}, {"turn": 250}, False),
        ({"turn.must_roll_hot_dice": True}, {"turn": 10_000}, False),
        ({"turn.must_roll_hot_dice": True}, {"turn": 300, "dice": 5}, True),
    ],
)
def test_may_bank(settings, fields, allowed):
    rules = FACEBOOK.with_settings(settings)
    assert check_state(rules, **fields).may_bank(rules) is allowed
