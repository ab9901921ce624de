import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import farkle_solver as fs
from farkle_solver.solver.turns.ties import ranks


@pytest.fixture(scope="module")
def facebook(solved):
    return solved(fs.load_rules("facebook", goal=2000, floor=-1000))


@pytest.fixture(scope="module")
def playmonster(solved):
    return solved(fs.load_rules("playmonster", goal=2000))


def test_tied_plays_go_by_points_then_dice_left_then_faces(solved):
    rules = fs.load_rules("basic", goal=200, settings={"scoring.singles": {1: 100, 2: 50, 5: 50}})
    plays = solved(rules).plays("122556", turn=150)
    assert {(play.action, play.win, play.cost) for play in plays} == {("bank", 1, 0)}
    order = [(-play.points, -play.dice_left, play.keep) for play in plays]
    assert order == sorted(order)
    assert [p.keep for p in plays if p.points == 100] == [[1], [2, 2], [2, 5], [5, 5]]


def test_banking_comes_before_rolling_in_a_tie(solved):
    """These dice never farkle, so every play wins for sure."""
    settings = {"weights": [1, 0, 0, 0, 1, 0], "scoring.triples": [0] * 6}
    solution = solved(fs.load_rules("basic", goal=200, settings=settings))
    plays = solution.plays("15", turn=100)
    assert [(p.keep, p.action, p.lose) for p in plays] == [
        ([1, 5], "bank", 0),
        ([1], "bank", 0),
        ([5], "roll", 0),
    ]


def test_a_farkle_is_an_answer(facebook):
    (play,) = facebook.plays("2346", score=300, opponent=500, turn=200, farkles=2)
    assert (play.keep, play.points, play.dice_left, play.action) == ([], 0, None, None)
    assert play.win == pytest.approx(facebook.lose(score=500, opponent=-200), rel=1e-8)


def test_a_farkle_loses_the_last_turn(playmonster):
    (play,) = playmonster.plays("2346", opponent=2000, turn=200)
    assert (play.win, play.lose) == (0, 1)


def test_a_play_is_worth_the_state_that_it_leads_to(playmonster):
    state = {"score": 1500, "opponent": 1700}
    for play in playmonster.plays([1, 1, 1, 5, 5, 2], turn=3500, **state):
        value = playmonster.value(turn=3500 + play.points, dice=play.dice_left, **state)
        assert (play.lose, play.action) == (pytest.approx(value.lose, rel=1e-12), value.action)


def test_dice_may_agree_with_the_roll_but_not_contradict_it(facebook):
    assert facebook.plays("155", dice=3) == facebook.plays("155")
    with pytest.raises(fs.InputError, match="dice is 4, but the roll has 3"):
        facebook.plays("155", dice=4)


def test_a_won_game(facebook):
    value = facebook.value(turn=10**12, dice=1)
    assert (value.win, value.lose, value.action) == (1, 0, "bank")
    assert not np.signbit(value.lose)


def test_the_minimum_holds_next_to_the_goal(facebook):
    actions = [facebook.value(score=1950, turn=turn, dice=1).action for turn in (250, 300)]
    assert actions == ["roll", "bank"]


def test_the_table_ranks_reachable_states(facebook):
    table = facebook.table(score=300, opponent=900)
    assert table.turn.unique().tolist() == list(range(0, 1700, 50))
    assert table["rank"].isna().equals(~table.reachable)
    ranked = table[table.reachable]
    assert ranked["rank"].tolist() == ranked.win.rank(method="dense").tolist()
    assert ranked["rank"].duplicated().any()


def test_ranks_tell_apart_what_only_the_chance_of_losing_shows():
    signed = [-1e-20, -2e-20, -0.0, 0.0, 0.4, 0.4 * (1 + 1e-13), -0.4]
    assert ranks(signed) == [5, 4, 6, 1, 2, 2, 3]


def test_a_leaders_table_goes_past_the_goal_and_a_chasers_to_the_lead(playmonster):
    assert playmonster.table(score=1500).turn.max() > 500
    assert playmonster.table(score=1500, turn=20_000).turn.max() == 20_000
    last = playmonster.table_rows(score=1500, opponent=2500)[-1]
    assert (last.turn, last.win, last.action) == (1050, 1, "bank")


@pytest.mark.parametrize("question", [{"turn": 10**9}, {"opponent": 10**9}, {"up_to": -50}])
def test_tables_past_the_limit_are_refused(playmonster, question):
    with pytest.raises(fs.InputError, match=r"limit is|from 0 to"):
        playmonster.table(**question)


def test_advice_as_a_table(facebook):
    advice = facebook.advise("653332")
    assert {"keep", "points", "action", "win"} <= set(advice.columns)
    assert advice.win.tolist() == [play.win for play in facebook.plays("6 5 3 3 3 2")]
    assert advice.win.is_monotonic_decreasing


@pytest.mark.parametrize("roll", ["653332", "1", "15", "1122", "111555", "223346"])
def test_advice_is_the_table_that_pandas_would_build(facebook, roll):
    expected = pd.DataFrame(map(dataclasses.asdict, facebook.plays(roll)))
    edited = facebook.advise(roll)
    pd.testing.assert_frame_equal(edited, expected, check_exact=True)
    edited.loc[0, "points"], edited.columns.name = -1, "mine"
    assert edited.points[0] == -1
    pd.testing.assert_frame_equal(facebook.advise(roll), expected, check_exact=True)


def test_a_solution_can_be_sent_to_a_worker(facebook):
    assert pickle.loads(pickle.dumps(facebook)).win(turn=300) == facebook.win(turn=300)
