import math

import pytest

import farkle_solver as fs
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.policies.exact.replies import solved_reply
from farkle_solver.solver import matches
from farkle_solver.solver.sweeps import costs as sweep_costs
from in_process import as_json
from marking import slow_but
from random_rules import random_rules
from refereed_games import GAMES, PENALTY, RefereedGame, moody, tiny

QUICK = {"exact with wins"}


def chances(result):
    return pytest.approx([result.win_moving_first, result.win_moving_second], abs=3e-9)


def test_the_reference_figure():
    """From a plain solver that prunes nothing: see tests/data/README.md."""
    rules = "--rules", "kingdom-come", "--goal", 2000
    record = as_json("exploit", "bank-at:350", *rules)
    assert (record["policy"], record["opponent"]) == ("exploit:bank-at:350", "bank-at:350")
    found = [record["win_moving_first"], record["win_moving_second"]]
    assert found == pytest.approx([0.748363784, 0.599763331], abs=2e-9)


@pytest.mark.parametrize("name", slow_but(GAMES, QUICK))
def test_a_reply_is_the_best_that_the_referee_allows(name, client):
    rules = tiny(**GAMES[name])
    given = fs.Policy.of(moody, rules)
    found = fs.exploit(given, rules, client=client)
    for reply in (None, found.policy):
        games = RefereedGame(rules, reply, given), RefereedGame(rules, given, reply)
        assert chances(found) == [games[0].opening(), 1 - games[1].opening()]
    assert chances(fs.match(found.policy, given, rules, client=client)) == chances(found).expected


@pytest.mark.parametrize(
    "name", slow_but(["penalty", "dice sets", "exact", "piggyback on board"], ["penalty"])
)
def test_a_reply_can_be_seated_against_others(name, solved, client):
    solution = solved(tiny(**GAMES[name]))
    reply = fs.exploit("bank-at:200", solution, client=client).policy
    optimal = fs.Policy.of("optimal", solution)
    games = (RefereedGame(solution.rules, *pair) for pair in [(reply, optimal), (optimal, reply)])
    exact = fs.match(reply, optimal, solution, client=client)
    assert chances(exact) == [next(games).opening(), 1 - next(games).opening()]
    played = fs.simulate(reply, optimal, solution, games=20_000, seed=0)
    assert abs(played.moving_second.win - exact.win_moving_second) < 4 * 0.5 / math.sqrt(10_000)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
@pytest.mark.slow
def test_random_games(seed, tmp_path, client):
    solution = fs.solve(fs.Rules.from_dict(random_rules(seed)), tmp_path, client=client, tol=1e-11)
    value = [solution.opening, 1 - solution.opening]
    assert chances(fs.exploit("optimal", solution)) == value
    assert chances(solved_reply(fs.Policy.of("optimal", solution), ClusterChoice(client))) == value
    given = f"bank-at:{3 * solution.rules.step}"
    found = fs.exploit(given, solution, client=client)
    named = fs.match(f"exploit:{given}", given, solution, client=client)
    assert chances(found) == chances(named).expected
    assert found.win >= fs.match("optimal", given, solution, client=client).win - 2e-9


@pytest.mark.slow
@pytest.mark.parametrize("name", ["dice sets", "exact with wins", "piggyback, last turn"])
def test_sweeps_find_nothing_to_exploit_in_optimal(name, solved, client):
    solution = solved(tiny(**GAMES[name]))
    found = solved_reply(fs.Policy.of("optimal", solution), ClusterChoice(client))
    assert chances(found) == [solution.opening, 1 - solution.opening]


@pytest.mark.slow
def test_a_rough_solution_can_be_exploited(tmp_path, client):
    rules = tiny(goal=600, weights=[1] * 6, **PENALTY)
    rough = fs.solve(rules, tmp_path, client=client, tol=0.5)
    found = fs.exploit("optimal", rough, client=client)
    assert (
        chances(found) == chances(fs.match(found.policy, "optimal", rough, client=client)).expected
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["penalty", "piggyback on board"])
def test_chunks_do_not_change_a_reply(name, client, monkeypatch):
    rules = tiny(**GAMES[name] | {"goal": 600})
    whole = fs.exploit("medium", rules, client=client)
    monkeypatch.setattr(sweep_costs, "choose_chunk_steps", lambda rules, workers: 5)
    cut = fs.match("exploit:medium", "medium", rules, client=client)
    assert chances(cut) == chances(whole).expected


def test_a_wrong_guess_does_not_change_a_reply(client, monkeypatch):
    """The guess is cut short and claims no error, so its bounds meet too soon."""
    rules = tiny(**PENALTY)
    expected = fs.exploit("medium", rules, client=client)
    monkeypatch.setattr(matches, "_MOST_SWEEPS", 1)
    monkeypatch.setattr(matches, "estimated_error", lambda residuals: 0.0)
    assert chances(fs.exploit("medium", rules, client=client)) == chances(expected).expected


@pytest.mark.slow
def test_one_who_never_banks_is_always_beaten(client):
    """Every play then ties, and a match must still follow the moves that the reply shows."""

    def never_banks(keeps):
        return keeps[0], "roll"

    rules = tiny(**PENALTY)
    found = fs.exploit(never_banks, rules, client=client)
    assert chances(found) == [1, 1]
    game = RefereedGame(rules, found.policy, fs.Policy.of("easy", rules))
    exact = fs.match(found.policy, "easy", rules, client=client)
    assert exact.win_moving_first == pytest.approx(game.opening(), abs=2e-9)


@pytest.mark.slow
def test_waiting_for_a_rare_turn_gets_no_number(client):
    def stalls(keeps, opponent):
        return keeps[0], "bank" if opponent > 0 else "roll"

    with pytest.raises(fs.InputError, match="It pays to wait"):
        fs.exploit(stalls, tiny(goal=1500, weights=[1] * 6, **PENALTY), client=client)


@pytest.mark.parametrize(
    ("name", "players", "message"),
    [
        ("exploit", 2, "needs a policy, as in exploit:bank-at:350"),
        ("exploit:eazy", 2, "There is no policy 'eazy'. Did you mean easy"),
        ("exploit:sheet", 3, "`sheet` does not take three or more players"),
    ],
)
def test_slips_are_found_before_any_solve(name, players, message):
    with pytest.raises(fs.InputError, match=message):
        fs.simulate(["optimal", *[name] * (players - 1)], fs.load_rules("basic", players=players))
