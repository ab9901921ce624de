"""`match`, `exploit` and `course` at a table of three, against the solve and against dice."""

import math

import pytest

import farkle_solver as fs
from in_process import as_csv, as_json, run

OPTIONS = ["--rules", "playmonster", "--goal", 700, "--players", 3]
RULES = fs.load_rules("playmonster", goal=700, players=3)
MIXED = ["optimal", "points", "bank-at:600"]
GAMES = 20_000


def agrees(win, chance):
    return abs(win - chance) < 4 * math.sqrt(chance * (1 - chance) / GAMES)


@pytest.fixture
def solution(solved):
    return solved(RULES)


@pytest.mark.parametrize("command", ["match", "exploit"])
def test_among_optimal_players_each_seat_has_its_solved_chance(solution, command):
    rows = as_csv(command, "optimal", *OPTIONS)
    assert [list(row) for row in rows] == [["seat", "policy", "chance"]] * 3
    assert [float(row["chance"]) for row in rows] == pytest.approx(solution.chances(), abs=1e-8)


def test_a_match_agrees_with_its_simulation_and_with_python(solution, client):
    rows = as_json("match", *MIXED, *OPTIONS, "--simulate", GAMES, "--seed", 1)
    assert [row["policy"] for row in rows] == MIXED
    assert all(agrees(row["win"], row["chance"]) for row in rows)
    found = fs.match(MIXED, solution, client=client)
    assert found.chances == pytest.approx([row["chance"] for row in rows], abs=1e-8)


@pytest.mark.parametrize("seat", range(3))
def test_a_reply_wins_as_it_says_in_each_seat_and_more_than_optimal(solution, client, seat):
    found = fs.exploit("easy", solution, client=client)
    replying, optimal = (
        fs.match([own if each == seat else "easy" for each in range(3)], solution, client=client)
        for own in (found.policy, "optimal")
    )
    assert replying.chances[seat] == pytest.approx(found.chances[seat], abs=2e-8)
    assert found.chances[seat] > optimal.chances[seat]


def test_a_course_is_as_long_as_simulated_games(solution, client):
    found = fs.course(MIXED, solution, client=client)
    turns = fs.simulate(MIXED, solution, games=GAMES, seed=1, each_game=True).rows.turns
    assert abs(turns.mean() - found.turns) < 4 * turns.sem()
    assert agrees((turns <= 4).mean(), float(found.length.sel(turns=slice(4)).sum()))
    assert found.visits.dims == ("seat", "score", "other_1", "other_2")
    assert float(found.visits.sum()) == pytest.approx(found.turns - found.last_turns)
    record = as_json("course", *MIXED, *OPTIONS)
    assert (record["policies"], record["turns"]) == (MIXED, pytest.approx(found.turns))


def test_a_function_that_reads_others_has_an_exact_match_only_with_no_last_round(client):
    def wary(keeps, turn, least, others):
        enough = turn + keeps[0].points >= max(least, min(others))
        return keeps[0], "bank" if enough else "roll"

    seated, rules = [wary, "easy", "easy"], fs.load_rules("basic", goal=300, players=3)
    found = fs.match(seated, rules.with_settings({"dice": 3}), client=client)
    played = fs.simulate(seated, rules.with_settings({"dice": 3}), games=GAMES, seed=1)
    assert all(map(agrees, [seat.win for seat in played.seats], found.chances))
    with pytest.raises(fs.InputError, match="opponent in place of others"):
        fs.match(seated, rules.with_settings({"end.rule": "final_turn"}), client=client)


@pytest.mark.parametrize("command", ["match", "course"])
def test_two_policies_do_not_fill_three_seats(command):
    assert "give 3 policies" in run(command, "easy", "hard", *OPTIONS, status=2).stderr
