"""A dice set for each of three seats, and offers that have a hand or an open set."""

import random
import re

import pytest

import farkle_solver as fs
from farkle_solver.game.dice import DiceSet, at_seat, dice_sets
from farkle_solver.game.state_checks import check_offer
from farkle_solver.play.seating import seat_players
from farkle_solver.play.terminal import Terminal, TerminalGame
from farkle_solver.play.terminal_text import offered
from in_process import as_json

ODD, FAIR = ["odd", "fair", "fair"], ["fair"] * 3


def seated(*sets, **settings):
    settings = {"dice": 3, "players": 3, "dice_sets": list(sets)} | settings
    return fs.load_rules("kingdom-come-2", settings=settings)


def test_seats_with_the_same_set_keep_their_places():
    rules = seated(ODD, FAIR, ODD)
    assert [list(DiceSet.of(rules, seat).stated) for seat in range(3)] == [ODD, FAIR, ODD]
    assert at_seat(rules, 2).to_dict()["dice_sets"] == [ODD]
    others = seated(ODD, FAIR, FAIR), seated(ODD, ODD, FAIR), seated(ODD)
    assert len({each.identity for each in (rules, *others)}) == 4


def test_the_same_set_for_each_seat_is_one_for_all():
    assert len(dice_sets(seated(ODD, ODD, ODD))) == 1
    assert seated(ODD, ODD[::-1], ODD).identity == seated(ODD).identity


def test_two_sets_do_not_seat_three():
    with pytest.raises(fs.InputError, match="2 sets for 3 players"):
        seated(ODD, FAIR)
    pair = seated(ODD, FAIR, players=2)
    assert fs.load_rules(pair, players=3, dice_sets=["odd"]).identity == seated(ODD).identity


@pytest.mark.parametrize(
    ("words", "sets"),
    [
        ("--first odd", [ODD, FAIR, FAIR]),
        ("--second odd", [FAIR, ODD, FAIR]),
        ("--dice-set odd", [ODD]),
        ('--set dice_sets=[["odd","fair","fair"]] --second fair', [ODD, FAIR, ODD]),
    ],
)
def test_the_options_leave_the_other_seats_their_dice(words, sets):
    found = as_json("rules", "kingdom-come-2", "--set=dice=3", "--players=3", *words.split())
    assert found["dice_sets"] == sets


def test_the_last_seat_s_dice_must_make_a_game_too():
    kinds = {"two": {"weights": [0, 1, 0, 0, 0, 0]}, "six": {"weights": [0, 0, 0, 0, 0, 1]}}
    with pytest.raises(fs.InputError, match=r"no turn can ever be banked with two,six\*2"):
        seated(FAIR, FAIR, ["two", "six", "six"], kinds=kinds)


def test_an_offer_names_its_hand_and_its_open_set():
    settings = {"turn.piggyback": True, "turn.add_to_sets": True}
    rules = fs.load_rules("kingdom-come-2", dice_sets=["odd*2"], settings=settings)
    offer = {"opponent": 600, "turn": 600}
    state = check_offer(rules, **offer, hand="odd,fair", open_set="444")
    assert DiceSet.of(rules).name(state.hand_number(rules)) == "fair,odd with 444"
    assert offered(state) == "600 with 2 dice (odd,fair; 444 open)"
    with pytest.raises(fs.InputError, match="these dice differ"):
        check_offer(rules, **offer, dice=2)
    alike = fs.load_rules("kingdom-come", settings=settings)
    assert offered(check_offer(alike, **offer, open_set="444")) == "600 with 3 dice (444 open)"
    assert offered(check_offer(alike, **offer, dice=1)) == "600 with 1 die"


def test_the_dice_that_a_level_chaser_is_offered_are_judged_with_their_open_set():
    """The die that three 2s leave scores only by joining them, which it mostly does."""
    game = {
        "goal": 20,
        "dice": 4,
        "weights": [1, 9, 1, 0, 0, 0],
        "scoring": {"combos": {"222": 2, "2222": 4}},
        "turn": {"piggyback": True},
        "end": {"rule": "final_turn"},
    }
    rules = fs.Rules.from_dict(game)
    with pytest.raises(fs.InputError, match="a chaser who piggybacks"):
        rules.with_settings({"turn.add_to_sets": True})


@pytest.mark.slow
def test_offers_with_a_hand_and_an_open_set_are_answered_and_played(solved):
    settings = {"dice": 5, "turn.piggyback": True, "turn.add_to_sets": True}
    rules = fs.load_rules("kingdom-come-2", goal=800, dice_sets=["odd*2"], settings=settings)
    solution, words = solved(rules), "--opponent 300 --turn 300 --hand odd,fair --open-set 333"
    offer = {"opponent": 300, "turn": 300, "hand": "odd,fair"}
    found = as_json("offer", "--store", solution.store, *words.split())
    assert found["take"] == solution.offer(**offer, open_set="333").take
    assert found["take"] > solution.offer(**offer).take

    said, rng = [], random.Random(0)
    terminal = Terminal(said.append, lambda _: rng.choice(["all b", "all r", "t"]), lambda: None)
    for seed in range(20):
        players = seat_players(["human", "human"], solution)
        TerminalGame(solution, players, terminal, seed=seed).run()
    assert re.search(r"You take [\d,]+ with \d dic?e \([a-z,*2]+; \d+ open\)", "\n".join(said))
