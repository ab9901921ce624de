"""The estimate's answers: against its formula, against solved tables, and in the last round."""

import itertools
import pickle

import numpy as np
import pytest

import farkle_solver as fs

PENALTY = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": -100}
OFFERS = {"turn.piggyback": True}
LAST = {"end.rule": "final_turn"}
KINDS = {"kinds.ones.weights": [3, 1, 1, 1, 1, 1], "kinds.twos.weights": [1, 3, 1, 1, 1, 1]}
OWN_DICE = KINDS | {"dice_sets": [[kind] * 3 for kind in ("ones", "fair", "twos", "fair")]}


def game(players, settings, goal=400):
    return fs.load_rules("basic", goal=goal, players=players, settings={"dice": 3} | settings)


def by_formula(pair_of, seat, scores, farkles, factor=1.0):
    """Everyone's chance at a turn start. `factor` multiplies the odds against the first."""
    against = np.zeros(len(scores))
    for i, j in itertools.combinations(range(len(scores)), 2):
        own, other = (seat + i) % len(scores), (seat + j) % len(scores)
        found = pair_of(*sorted([own, other])).value(
            score=scores[i],
            opponent=scores[j],
            farkles=farkles[i],
            opponent_farkles=farkles[j],
            seat=int(own > other),
        )
        odds = (found.lose / found.win * (1 if i else factor)) ** 1.2
        against[[i, j]] += odds, 1 / odds
    chances = 1 / (1 + against ** (1 / 1.2))
    return chances / chances.sum()


@pytest.mark.parametrize(
    "settings",
    [
        PENALTY | {"end.rule": "equal_turns"},
        PENALTY | OFFERS,
        pytest.param(OWN_DICE, marks=pytest.mark.slow),
    ],
)
def test_a_farkle_and_a_bank_lead_to_the_formulas_chances(solved, client, settings):
    rules, counted = game(4, settings), int("penalty.points" in settings)

    def pair_of(*seats):
        sets = {"dice_sets": [settings["dice_sets"][s] for s in seats]} if rules.dice_sets else {}
        return solved(game(2, settings | sets))

    table, others, counts = fs.estimate(rules, client=client), [200, 0, 150], [counted, 0, counted]
    state = {"score": 50, "others": others, "farkles": counted, "opponent_farkles": counts}
    farkled = by_formula(pair_of, 3, [*others, 50 - 100 * counted], [*counts, 0])
    assert table.plays("234", seat=2, **state)[0].win == pytest.approx(farkled[-1], rel=1e-7)
    factor = 1.0
    if rules.turn.piggyback:
        offer = pair_of(2, 3).offer(score=200, opponent=350, farkles=1, turn=300, dice=1)
        assert offer.action == "take"
        factor = (1 / offer.take - 1) / (1 / offer.fresh - 1)
    banked = by_formula(pair_of, 3, [*others, 350], [*counts, 0], factor)
    state |= {"turn": 300, "dice": 1, "seat": 2}
    assert table.value(**state).action == "bank"
    assert table.chances(**state) == pytest.approx(np.roll(banked, 1), rel=1e-7)


@pytest.mark.parametrize("settings", [LAST, pytest.param(LAST | OFFERS, marks=pytest.mark.slow)])
def test_it_is_exact_where_it_says_so_and_near_elsewhere(solved, client, settings):
    rules = game(3, settings, goal=300)
    solution, table = solved(rules), fs.estimate(rules, client=client)
    for others in ([100, 200], [100, 350], [350, 100]):
        exact, rows = (each.table_rows(score=50, others=others) for each in (solution, table))
        for own, row in zip(exact, rows, strict=True):
            banks_goal = row.action == "bank" and row.turn >= 250
            assert row.estimated == (max(others) < 300 and not banks_goal)
            assert row.win == pytest.approx(own.win, abs=0.04 if row.estimated else 1e-12)
    assert not solution.value().estimated
    assert [*table.table().columns] == [*solution.table().columns, "estimated"]
    assert [*table.advise("155").columns] == [*solution.advise("155").columns, "estimated"]
    assert table.bank_ranges(others=[0, 350]).equals(solution.bank_ranges(others=[0, 350]))


def test_for_two_players_it_is_the_solution(solved):
    solution = solved(rules := game(2, PENALTY | OFFERS))
    table, state = fs.estimate(rules), {"opponent": 200, "turn": 200, "dice": 2}
    assert table.chances(**state) == solution.chances(**state)
    assert table.offer(**state).take == solution.offer(**state).take
    assert not table.offer(**state).estimated and not table.table().estimated.any()


def test_twenty_players_are_answered_and_their_chances_add_up(client):
    table = fs.estimate(game(20, PENALTY | OFFERS), client=client)
    chances = table.chances()
    assert sum(chances) == pytest.approx(1) and list(chances) == sorted(chances, reverse=True)
    offer = table.offer(others=[0] * 18 + [300], turn=300, dice=3)
    assert (offer.action, offer.estimated) == ("take", True)


def test_an_estimate_and_its_answers_can_be_pickled(client):
    table = fs.estimate(game(5, LAST), client=client)
    copy, plays = pickle.loads(pickle.dumps((table, table.plays("155"))))
    assert copy.plays("155") == plays


@pytest.mark.slow
def test_tiny_chances_keep_their_digits(solved):
    pair = solved(game(2, {}, goal=8000))
    table = fs.estimate(game(3, {}, goal=8000))
    expected = by_formula(lambda *_: pair, 1, [0, 0, 7950], [0] * 3)
    assert table.plays("234", score=7950)[0].lose == pytest.approx(sum(expected[:2]), 1e-6, 0)
    assert 0 < sum(expected[:2]) < 1e-13


@pytest.mark.slow
def test_with_no_floor_a_low_score_gets_a_deeper_game(client):
    def table(floor):
        rules = fs.load_rules("facebook", goal=500, players=4, floor=floor)
        return fs.estimate(rules, client=client)

    state = {"score": -2500, "others": [0, -2000, 300], "farkles": 2}
    assert table(None).win(**state) == pytest.approx(table(-7500).win(**state), rel=1e-4)
    assert table(None).win(**state) < 0.95 * table(-2500).win(**state)


@pytest.mark.slow
def test_a_chaser_whom_others_follow_rolls_on_past_the_leader(client):
    """The figures are from an independent solver."""
    rules = fs.load_rules("playmonster", players=4)
    table, state = fs.estimate(rules, client=client), {"score": 8650, "others": [9950, 9950, 10100]}
    found = table.value(turn=1500, **state)
    assert (round(found.win, 6), found.action, found.estimated) == (0.356558, "roll", False)
    for name in ("against-leader", "estimate"):
        assert fs.Policy.of(name, rules).move("123456", **state).action == "roll"


@pytest.mark.slow
def test_it_loses_little_against_playmonster_for_three(solved, monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)
    from benchmarks.estimate import errors

    solution = solved(fs.load_rules("playmonster", goal=4000, players=3))
    lost = errors(solution).lost["estimate"]
    assert lost.min() > -solution.regret - 1e-12
    assert 0 < lost.mean() <= 4e-5 and lost.max() <= 0.002
