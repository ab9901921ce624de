"""The referee and the states of a larger table, against the rules as the docs word them."""

import dataclasses
import random

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game import flow
from farkle_solver.game.grid import Grid
from farkle_solver.game.keys import ENDINGS
from farkle_solver.game.referee import Move, Referee
from farkle_solver.game.scoring import Keep
from farkle_solver.game.state_checks import check_state
from farkle_solver.game.typed_input import read_scores

GOAL = 300


def game(ending="first", players=3):
    return fs.load_rules("basic", goal=GOAL, players=players, settings={"end.rule": ending})


def by_the_book(ending, players, banks):
    """The number of turns, how many of them are last ones, and the winner."""
    scores, turn = [0] * players, 0
    while max(scores) < GOAL:
        leader = turn % players
        scores[leader] += banks[turn]
        turn += 1
    last = {"first": 0, "final_turn": players - 1, "equal_turns": players - 1 - leader}[ending]
    for chase in range(turn, turn + last):
        scores[chase % players] += banks[chase]
        if scores[chase % players] > scores[leader]:
            leader = chase % players
    return turn + last, last, leader


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize("ending", ENDINGS)
def test_the_referee_ends_each_game_by_the_book(ending, players):
    rules, rng, ties = game(ending, players), random.Random(players), 0
    for _ in range(150):
        banks = rng.choices([0, 100, 200, 300], k=200)
        turns, last, winner = by_the_book(ending, players, banks)
        referee = Referee(rules)
        for turn in range(turns):
            state, to_come = referee.state, turns - 1 - turn
            assert not referee.is_over
            fields = dataclasses.asdict(state)
            del fields["recall"]
            assert check_state(rules, **fields) == state
            assert state.is_last_turn(rules) == (to_come < last)
            if to_come <= last:
                assert flow.chasers_to_come(rules, state.seat, state.others) == to_come
            if banks[turn]:
                referee.play(Move(Keep((1,), banks[turn], 5), "bank"))
            else:
                referee.farkle()
        assert (referee.is_over, referee.winner) == (True, winner)
        ties += referee.scores.count(max(referee.scores)) > 1
    assert ties or ending == "first"


def test_two_players_are_the_game_that_they_were():
    two, three = game(players=2), game()
    unstated = fs.load_rules("basic", goal=GOAL)
    assert (two.identity, two.to_dict()) == (unstated.identity, unstated.to_dict())
    assert len({two.identity, three.identity, game(players=4).identity}) == 3
    assert fs.Rules.from_dict(three.to_dict()) == three


def test_each_player_adds_an_axis_and_under_equal_turns_a_seat():
    two = Grid.of(game(players=2))
    assert Grid.of(game(players=4)).states == two.states * two.scores**2
    assert Grid.of(game("equal_turns")).states == two.states * two.scores * 3


def test_with_two_players_either_word_gives_the_state():
    two = game(players=2)
    assert check_state(two, others=[250]) == check_state(two, opponent=250)
    assert check_state(two, opponent=250).others == (250,)


def test_the_opponent_is_the_highest_of_the_others():
    state = check_state(game(), others=np.array([100.0, 250.0]))
    assert repr((state.opponent, state.others)) == "(250, (100, 250))"
    assert check_state(game()).others == (0, 0)


@pytest.mark.parametrize(("others", "seat"), [([0, 0], 0), ([0, 300], 1), ([300, 0], 2)])
def test_the_seat_is_by_default_the_earliest_that_can_be_there(others, seat):
    assert check_state(game("equal_turns"), others=others).seat == seat


@pytest.mark.parametrize(
    ("ending", "fields", "message"),
    [
        ("first", {"opponent": 100}, "give others in place of opponent"),
        ("first", {"opponent": 50, "others": [100, 200]}, "give only others"),
        ("first", {"others": [100]}, "must have 2 scores in a game of 3 players, not 1"),
        ("first", {"others": "12"}, "must be a list"),
        ("first", {"others": 100}, "must be a list"),
        ("first", {"others": {100, 200}}, "must be a list"),
        ("first", {"others": [100, 120]}, "use 100 or 150"),
        ("first", {"others": [100, -50]}, "give 0 or more"),
        ("first", {"others": [300, 0]}, "the game is over: give others of at most 250"),
        ("first", {"seat": 3}, "from 0 to 2"),
        ("equal_turns", {"others": [0, 300], "seat": 0}, "only seat 1 or later"),
        ("equal_turns", {"others": [300, 0], "seat": 1}, "only seat 2 has"),
    ],
)
def test_a_state_that_cannot_be_is_refused(ending, fields, message):
    with pytest.raises(fs.InputError, match=message):
        check_state(game(ending), **fields)


@pytest.mark.parametrize("players", [1, 0, 21, 2.5, "3", True])
def test_players_are_a_whole_number_within_the_limit(players):
    with pytest.raises(fs.InputError, match="a whole number from 2 to 20"):
        game(players=players)


@pytest.mark.parametrize(
    "typed", ["3000,4500", "3k,4.5k", "[3000, 4500]", "3,000 4,500", "3,000, 4,500", "3.000;4.500"]
)
def test_scores_are_read_as_people_type_them(typed):
    assert read_scores(typed) == (3000, 4500)


def test_a_bare_comma_parts_scores_and_never_thousands():
    assert read_scores("300,450") == (300, 450)
    with pytest.raises(fs.InputError, match="digits alone"):
        read_scores("3,000,4,500")


@pytest.mark.parametrize(("banked", "is_offered"), [(100, False), (300, False), (400, True)])
def test_a_chaser_who_drops_out_leaves_no_offer(banked, is_offered):
    settings = {"turn.piggyback": True, "end.rule": "final_turn"}
    referee = Referee(fs.load_rules("basic", goal=300, players=3, settings=settings))
    for points in (300, banked):
        referee.play(Move(Keep((1,), points, 5), "bank"))
    assert (referee.offer is not None) == is_offered
