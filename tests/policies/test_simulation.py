import math

import pytest

import farkle_solver as fs
from farkle_solver.policies.simulated.simulation import Estimate
from in_process import as_json
from marking import slow_but
from random_rules import random_rules

ENDINGS = [("first", "leader"), ("final_turn", "split"), ("equal_turns", "chaser")]


def check_agreement(policy, solution, client, games, opponent="optimal"):
    policy = fs.Policy.of(policy, solution)
    exact = fs.match(policy, opponent, solution, client=client)
    played = fs.simulate(policy, opponent, solution, games=games, seed=1)
    for win, estimate in (
        (exact.win_moving_first, played.moving_first),
        (exact.win_moving_second, played.moving_second),
    ):
        assert estimate.games == games // 2
        assert abs(estimate.win - win) <= 4 * math.sqrt(win * (1 - win) / estimate.games)


@pytest.mark.parametrize("ending", slow_but(ENDINGS, ENDINGS[:1]), ids="-".join)
@pytest.mark.slow
def test_small_games_agree_with_the_exact_match(ending, solved, client):
    rule, tie = ending
    settings = {"end.rule": rule, "end.tie": tie, "penalty.farkles": 2, "turn.entry": 400}
    rules = fs.load_rules("facebook", goal=700, floor=-300, settings=settings)
    check_agreement("bank-at:500", solved(rules), client, 40_000)


@pytest.mark.parametrize("seed", slow_but(range(40), [1, 2]))
def test_random_games_agree_with_the_exact_match(seed, solved, client):
    solution = solved(fs.Rules.from_dict(random_rules(seed)))
    check_agreement(f"bank-at:{3 * solution.rules.step}", solution, client, 40_000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "rule"),
    [("facebook", "first"), ("playmonster", "final_turn"), ("playmonster", "equal_turns")],
)
def test_full_games_agree_with_the_exact_match(preset, rule, solved, client):
    solution = solved(fs.load_rules(preset, settings={"end.rule": rule}))
    check_agreement("points", solution, client, 200_000)


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "tie"), ENDINGS)
def test_optimal_against_itself_wins_as_solved(rule, tie, solved, client):
    settings = {"end.rule": rule, "end.tie": tie, "turn.must_roll_hot_dice": True}
    rules = fs.load_rules("zilch", goal=2000, floor=-500, settings=settings)
    check_agreement("optimal", solved(rules), client, 200_000)


def test_a_function_plays_with_dice(solved, client):
    def thrifty(keeps, turn, needed):
        return keeps[-1], "bank" if turn + keeps[-1].points >= min(needed, 300) else "roll"

    solution = solved(fs.load_rules("basic", goal=1000))
    check_agreement(thrifty, solution, client, 4000, "points")


def test_a_seed_repeats_the_games():
    def play(seed):
        return fs.simulate("points", "bank-at:300", "greed", games=1001, seed=seed)

    drawn = play(None)
    assert play(drawn.seed) == drawn
    assert play(1).moving_first != play(2).moving_first
    assert (drawn.moving_first.games, drawn.moving_second.games) == (501, 500)


def test_the_interval_is_wilsons():
    assert (Estimate.of(81, 263).low, Estimate.of(81, 263).high) == pytest.approx(
        (0.2553, 0.3662), abs=5e-5
    )
    assert (Estimate.of(0, 20).low, Estimate.of(0, 20).high) == pytest.approx((0, 0.1611), abs=5e-5)


def never_banks(keeps):
    return keeps[0], "roll"


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        pytest.param([1] * 6, "had not finished after 20,000 turns", marks=pytest.mark.slow),
        ([1, 0, 0, 0, 1, 0], "rolls on for ever"),
    ],
)
def test_games_that_never_finish_get_no_number(weights, message):
    rules = fs.load_rules("basic", settings={"dice": 2, "weights": weights})
    with pytest.raises(fs.InputError, match=message):
        fs.simulate(never_banks, never_banks, rules, games=2)


@pytest.mark.parametrize("options", [{"games": 1}, {"games": 2.5}, {"games": 10**10}, {"seed": -1}])
def test_bad_counts(options):
    with pytest.raises(fs.InputError, match="whole number"):
        fs.simulate("points", "points", **options)


def test_each_game_has_a_row():
    def banker(keeps):
        return keeps[0], "bank"

    settings = {"end.rule": "final_turn", "end.tie": "split"}
    rules = fs.load_rules("basic", goal=200, settings=settings)
    played = fs.simulate(banker, "medium", rules, games=2001, seed=1, each_game=True)
    assert played == fs.simulate(banker, "medium", rules, games=2001, seed=1)
    rows = played.rows
    assert list(rows) == ["game", "turns", "winner", "policy_0", "policy_1", "score_0", "score_1"]
    assert list(rows.game) == list(range(2001))
    assert list(rows.policy_0) == ["banker"] * 1001 + ["medium"] * 1000
    lead = rows.score_1 - rows.score_0
    assert (lead == 0).any()
    assert rows.winner.equals((lead > 0).astype("Int64").mask(lead == 0))
    assert 1 - rows.winner[:1001].astype(float).fillna(0.5).mean() == pytest.approx(
        played.moving_first.win
    )


def test_the_command_prints_each_game():
    rules = "--rules", "basic", "--goal", 300, "--players", 3
    rows = as_json("simulate", "easy", *rules, "--games", 5, "--each-game")
    assert [row["game"] for row in rows] == [*range(5)]
    for row in rows:
        assert row[f"score_{row['winner']}"] >= 300
        assert row["winner"] == (row["turns"] - 1) % 3


def test_too_many_rows_are_refused():
    with pytest.raises(fs.InputError, match="up to 1,000,000, not 1,000,001"):
        fs.simulate("easy", "easy", games=1_000_001, each_game=True)
