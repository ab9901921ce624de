"""The best play of one game, seated in another."""

import pytest

import farkle_solver as fs
from in_process import as_json, run
from marking import slow_but
from refereed_games import PENALTY, RARE_HOT_DICE, RefereedGame, tiny

ALL = {"dice": 3, "weights": [1, 4, 0, 0, 1, 0], "goal": 300}
FINAL, EQUAL = {"end.rule": "final_turn"}, {"end.rule": "equal_turns"}
OFFERS = {"turn.piggyback": True}
# What both games have, what the policy's own has, and what the one that is played has.
PAIRS = {
    "a penalty": (ALL, {}, PENALTY),
    "no penalty": (ALL, PENALTY, {}),
    "a longer streak": (ALL, PENALTY, PENALTY | {"penalty.farkles": 3, "penalty.floor": -100}),
    "an entry": (ALL, {"turn.min_bank": 100}, {"turn.entry": 200, "turn.must_take_all": True}),
    "a last turn": (RARE_HOT_DICE, {}, FINAL | PENALTY),
    "no last turn": (RARE_HOT_DICE, EQUAL, {}),
    "another last turn": (RARE_HOT_DICE, FINAL, EQUAL | {"turn.must_roll_hot_dice": True}),
    "an exact finish": (ALL, {}, {"end.exact": True}),
    "offers": (ALL, {}, OFFERS),
    "offers in both": (ALL | OFFERS, {}, PENALTY),
}


def games(name):
    both, own, played = PAIRS[name]
    return tiny(**both | own), tiny(**both | played)


@pytest.mark.parametrize("name", slow_but(PAIRS, ["a penalty"]))
def test_its_exact_chances_are_those_of_its_moves_before_a_referee(name, solved, client):
    own, played = map(solved, games(name))
    policy = fs.Policy.of(fs.Policy.of("optimal", own), played)
    found = fs.match(policy, "optimal", played, client=client)
    seated = policy, fs.Policy.of("optimal", played)
    first, second = (RefereedGame(played.rules, *each).opening() for each in (seated, seated[::-1]))
    assert found.win_moving_first == pytest.approx(first, abs=1e-8)
    assert found.win_moving_second == pytest.approx(1 - second, abs=1e-8)
    assert found.win <= 0.5 + 1e-8


@pytest.mark.slow
def test_it_ignores_a_penalty_as_a_player_would_who_asks_its_own_game(solved, client):
    own, played = map(solved, games("a penalty"))

    def ignorant(roll, turn, score, opponent):
        best = own.plays(roll, turn=turn, score=max(score, 0), opponent=max(opponent, 0))[0]
        return best.keep, best.action

    found, expected = (
        [
            fs.match(policy, "optimal", played, client=client).win,
            fs.exploit(policy, played, client=client).win,
            fs.course(policy, "points", played, client=client).turns,
        ]
        for policy in ("optimal:penalty.points=0", ignorant)
    )
    assert found == pytest.approx(expected, abs=1e-8)
    assert found[0] < 0.4999 and found[1] > 0.5001


@pytest.mark.slow
@pytest.mark.parametrize("name", ["a penalty", "a last turn", "offers"])
def test_the_dice_agree_at_a_table_of_three(name, solved, client):
    own, played = (rules.with_settings({"players": 3}) for rules in games(name))
    seated = [fs.Policy.of("optimal", solved(own)), "optimal", "optimal"]
    chances = fs.match(seated, played, client=client).chances
    thrown = fs.simulate(seated, played, games=100_000, seed=1, client=client).seats
    assert chances == pytest.approx([seat.win for seat in thrown], abs=0.007)


@pytest.mark.slow
def test_a_deeper_floor_does_not_make_it_the_games_own(client, caplog):
    caplog.set_level("INFO", "farkle_solver")
    played = fs.load_rules("facebook", goal=500)
    own = fs.Policy.of("optimal", played.with_settings({"penalty.points": 50}), client=client)
    found = fs.simulate(own, "bank-at:3000", played, games=2, client=client)
    assert "For these policies" in caplog.text
    assert found.policy == "optimal:Facebook Farkle (penalty.points=50)"


@pytest.mark.slow
def test_the_command_takes_settings_rules_or_a_store(solved):
    def win(game):
        return as_json("match", f"optimal:{game}", "optimal", *played)["win"]

    played = "--rules", "basic", "--goal", 500, "--set", "turn.entry=350"
    played += "--set", "penalty.points=200", "--floor", -200
    store = solved(fs.load_rules("basic", goal=500)).store
    assert win("turn.entry=0, penalty.points=0") == win("basic") == win(store) < 0.5
    assert win("turn.entry=350") == 0.5
    for game, fault in {"pig": "dice is 1 there", "goal=1k": "goal is 1000", "": "needs"}.items():
        assert fault in run("match", f"optimal:{game}", "points", *played, status=2).stderr


def test_it_is_refused_where_it_could_not_tell_the_legal_moves():
    with pytest.raises(fs.InputError, match="knows no score below 0"):
        fs.Policy.of("optimal:penalty.points=0", tiny(**PENALTY, **{"end.exact": True}))
