import json
import random

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.policies.simulated.simulation import play_games
from farkle_solver.policies.throwing import turn_player
from in_process import as_json
from marking import slow_but
from refereed_games import GAMES, PENALTY, RefereedGame, moody, tiny

QUICK = {"equal turns", "exact"}
SIX_DICE = {
    "penalty": fs.load_rules("facebook", goal=1200, floor=-500),
    "final turn": fs.load_rules("playmonster", goal=1500),
    "piggyback": fs.load_rules("basic", goal=1500, settings={"turn.piggyback": True}),
}


def test_the_reference_figure():
    """From a plain solver that prunes nothing: see tests/data/README.md."""
    command = "course", "bank-at:300", "bank-at:500", "--rules", "kingdom-come", "--goal", 2000
    record = as_json(*command)
    assert record["turns"] == pytest.approx(7.692749657, abs=1e-9)
    assert record["low"] < record["median"] < record["high"]


@pytest.mark.parametrize("name", slow_but(GAMES, QUICK))
def test_a_course_agrees_with_the_referee(name, solved, client):
    solution = solved(tiny(**GAMES[name]))
    for names in [(moody, "optimal"), ("optimal", "exploit:easy"), ("hard", "medium")]:
        pair = [fs.Policy.of(each, solution) for each in names]
        length, visits = RefereedGame(solution.rules, *pair).course()
        found = fs.course(*pair, solution, client=client)
        expected = np.pad(length, (0, len(found.length)))[: len(found.length)]
        np.testing.assert_allclose(found.length, expected, atol=1e-10)
        assert found.turns == pytest.approx(sum(visits.values()), abs=1e-9)
        assert found.visits.sum() + found.last_turns == pytest.approx(found.turns, abs=1e-11)
        by_start = found.visits.to_series()
        np.testing.assert_allclose(by_start, [visits[at] for at in by_start.index], atol=1e-10)


@pytest.mark.parametrize("name", slow_but(SIX_DICE, ["penalty"]))
def test_simulated_lengths_and_visits_agree(name, solved, client):
    rules = SIX_DICE[name]
    pair, games = [fs.Policy.of(each, solved(rules)) for each in ("optimal", "medium")], 40_000
    found = fs.course(*pair, rules, client=client)
    counts = np.zeros(found.visits.shape)

    def counting(play):
        def play_turn(starts, *others):
            s = starts.where(starts.opponent < rules.goal)
            scores = ((points - rules.floor) // rules.step for points in (s.score, s.opponent))
            np.add.at(counts, (s.seat, *scores, *s.farkles), 1)
            return play(starts, *others)

        return play_turn

    players = [counting(turn_player(policy)) for policy in pair]
    turns = play_games(rules, players, games, np.random.default_rng(0), ["a", "b"]).turns
    lengths = np.bincount(turns - 1, minlength=len(found.length))
    for seen, expected in [(lengths, games * found.length), (counts, games * found.visits)]:
        assert (abs(seen - expected) < 5 * np.sqrt(expected) + 4).all()
        assert not seen[expected == 0].any()


def never_banks(keeps):
    return keeps[0], "roll"


def stalls_at_100(keeps, score):
    return keeps[0], "roll" if score == 100 else "bank"


@pytest.mark.parametrize(("policy", "share"), [(never_banks, "100%"), (stalls_at_100, "13%")])
def test_games_that_never_finish_get_no_length(policy, share, client):
    with pytest.raises(fs.InputError, match=f"{share} are not over after 1,000 turns"):
        fs.course(policy, policy, tiny(), client=client)


def test_the_memory_limit_is_kept(solved):
    with pytest.raises(fs.InputError, match=r"needs about .* of memory.*simulate"):
        fs.course("optimal", "easy", solved(tiny(**PENALTY)), memory_limit="50MB")


def test_a_function_that_uses_chance_is_sent_to_a_command_that_takes_it():
    def fickle(keeps):
        return random.choice(keeps), "bank"

    with pytest.raises(fs.InputError, match=r"(uses chance|draws random).*each_game=True"):
        fs.course(fickle, "easy", tiny())
    with pytest.raises(fs.InputError, match=r"(uses chance|draws random).*A best reply needs"):
        fs.exploit(fickle, tiny())


def test_three_players_need_a_policy_each():
    with pytest.raises(fs.InputError, match="a list with a policy for each seat"):
        fs.course("easy", "easy", fs.load_rules("basic", players=3))


@pytest.mark.slow
def test_the_command_gives_each_length(farkle):
    command = "course", "easy", "hard", "--rules", "basic", "--goal", 500
    rows = json.loads(farkle(*command, "--length", "--format", "json").stdout)
    assert sum(row["chance"] for row in rows) == pytest.approx(1, abs=1e-12)
    assert f"{sum(row['turns'] * row['chance'] for row in rows):.6f}" in farkle(*command).stdout
