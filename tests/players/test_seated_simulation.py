"""Games with a policy for each seat, against the solved chances and a closed form."""

import math

import pytest

import farkle_solver as fs
from farkle_solver.game.keys import ENDINGS
from farkle_solver.policies.named.functions import as_function
from in_process import as_json, run


def game(ending="final_turn", players=3, goal=700):
    return fs.load_rules("playmonster", goal=goal, players=players, settings={"end.rule": ending})


def gap(played, chances):
    """The largest, in standard errors."""
    return max(
        abs(seat.win - chance) / math.sqrt(chance * (1 - chance) / seat.games)
        for seat, chance in zip(played.seats, chances, strict=True)
    )


@pytest.mark.parametrize("players", [2, 3, pytest.param(4, marks=pytest.mark.slow)])
@pytest.mark.parametrize("ending", ENDINGS)
def test_optimal_play_wins_as_solved(solved, ending, players):
    solution = solved(game(ending, players))
    played = fs.simulate(["optimal"] * players, solution, games=40_000, seed=1)
    assert gap(played, solution.chances()) < 4


@pytest.mark.slow
def test_a_million_games_of_playmonster_agree_with_the_solved_chances(solved):
    solution = solved(game(goal=2000))
    played = fs.simulate(["optimal"] * 3, solution, games=1_000_000, seed=1)
    assert gap(played, solution.chances()) < 3.5


def test_a_large_table_needs_no_solve(tmp_path, monkeypatch):
    """Any scoring roll wins, so each seat's chance is that of a farkle times the one before."""
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    rules = fs.load_rules("basic", goal=50, players=6, settings={"dice": 2})
    policies = ["points", "bank-at:300", lambda keeps: (keeps[0], "bank")] * 2
    played = fs.simulate(policies, game=rules, games=30_000, seed=1)
    odds = [(4 / 9) ** seat for seat in range(6)]
    assert gap(played, [each / sum(odds) for each in odds]) < 4
    assert played == fs.simulate(tuple(policies), rules, games=30_000, seed=1)
    assert not list(tmp_path.iterdir())


def test_a_function_sees_the_others_in_playing_order():
    seen = []

    def watching(keeps, score, opponent, others, seat, turn):
        if not turn:
            table = (score, *others)
            seen.append(table[-seat:] + table[:-seat])
        assert opponent == max(others)
        return keeps[0], "bank" if seat != 1 else "roll"

    rules = fs.load_rules("basic", goal=1000, players=3)
    fs.simulate([watching] * 3, rules, games=20, seed=1)
    assert [any(scores) for scores in zip(*seen, strict=True)] == [True, False, True]


@pytest.mark.slow
def test_a_function_that_reads_others_has_an_exact_match_of_two(client):
    def by_opponent(keeps, turn, opponent):
        return keeps[0], "bank" if turn >= opponent else "roll"

    def by_others(keeps, turn, others):
        return by_opponent(keeps, turn, *others)

    rules = fs.load_rules("basic", goal=300, settings={"dice": 3})
    one, other = (fs.match(f, "points", rules, client=client) for f in (by_opponent, by_others))
    assert one.win_moving_first == other.win_moving_first


def test_against_leader_makes_the_two_player_move_from_the_seat_that_the_leader_gives_it(solved):
    pair = fs.Policy.of("optimal", solved(game("equal_turns", 2)))
    policy = fs.Policy.of("against-leader", game("equal_turns"))
    moves = [pair.move("1234", score=500, turn=100, opponent=650, seat=seat) for seat in (0, 1)]
    assert moves[0] != moves[1]
    for others, move in zip(([650, 0], [0, 650]), moves, strict=True):
        assert policy.move("1234", score=500, turn=100, others=others, seat=1) == move


@pytest.mark.slow
@pytest.mark.parametrize("name", ["optimal", "against-leader"])
def test_a_policy_plays_the_same_roll_by_roll_as_in_bulk(solved, name):
    solution = solved(game("equal_turns"))
    policy = fs.Policy.of(name, solution)
    bulk = fs.simulate([policy] * 3, solution, games=400_000, seed=1)
    asked = fs.simulate([as_function(policy)] * 3, solution, games=4_000, seed=1)
    assert gap(asked, [seat.win for seat in bulk.seats]) < 4


def test_the_command_gives_a_row_for_each_seat_and_one_policy_fills_them():
    words = ["--rules", "basic", "--goal", 500, "--players", 3, "--games", "2k", "--seed", 1]
    rows = as_json("simulate", "points", *words)
    played = fs.simulate(
        ["points"] * 3, fs.load_rules("basic", goal=500, players=3), games=2000, seed=1
    )
    assert [(row["seat"], row["win"]) for row in rows] == [
        (seat, found.win) for seat, found in enumerate(played.seats)
    ]
    assert f"{rows[2]['win']:.4f}" in run("simulate", "points", *words).stdout
    assert "give 3 policies" in run("simulate", "points", "points", *words, status=2).stderr


@pytest.mark.parametrize(
    "arguments", [("points", "points", game()), ("points", ["points"] * 2, game()), ("points",)]
)
def test_the_form_for_two_players_points_to_the_list(arguments):
    with pytest.raises(fs.InputError, match="a list with a policy for each seat"):
        fs.simulate(*arguments)
