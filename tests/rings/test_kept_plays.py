"""The store, questions, advice and thrown turns all mean the same plays, in unstable rings too."""

import functools
import itertools
import math
from collections import Counter

import numpy as np
import pytest

import farkle_solver as fs
from thrown_turns import banked_points

GREED = fs.load_rules("greed", goal=1000, players=3)
UNSTABLE = {"score": 850, "others": [800, 900]}  # its best reply gives the next player 0.290175


def small(goal, dice, weights, singles, ending, **turn):
    rules = {"goal": goal, "dice": dice, "players": 3, "weights": weights, "turn": turn}
    return fs.Rules.from_dict(rules | {"scoring": {"singles": singles}, "end": {"rule": ending}})


# Their unstable rings keep another action than the best, and another keep.
BY_ACTION = small(3, 2, [1, 1, 0, 0, 1, 0], {"1": 1, "5": 1}, "final_turn")
BY_KEEP = small(6, 3, [1, 4, 0, 0, 2, 0], {"1": 2, "5": 1}, "final_turn", min_bank=3)
WITH_TIES = small(4, 2, [1, 2, 0, 0, 1, 0], {"1": 1, "5": 2}, "first", min_bank=2)


def starts(solution, only_with_regret=False):
    """Each turn start, with its stored chances and regret."""
    stored, step = solution.to_xarray(), solution.rules.step
    chances, regrets = stored.start_chance.values, stored.start_regret.values
    for seat, *place in np.argwhere((regrets > 0) | (not only_with_regret)).tolist():
        score, *others = (step * each for each in place)
        state = {"seat": seat, "score": score, "others": others}
        yield state, chances[seat, *place], regrets[seat, *place]


def after_bank(solution, total, seat, score, others):
    """Everyone's chances, from the player who has banked."""
    if score + total >= solution.rules.goal and solution.rules.end.rule == "first":
        return np.eye(3)[0]
    after = {"score": others[0], "others": [others[1], score + total], "seat": (seat + 1) % 3}
    return np.roll(solution.chances(**after), 1)


def following_the_advice(solution, state):
    """Everyone's chances if the first play of `advise` is made at every roll of a turn."""
    weights = np.array(solution.rules.weights, float) / sum(solution.rules.weights)

    @functools.cache
    def on_rolling(turn, dice):
        chances = np.zeros(3)
        rolls = itertools.product(np.flatnonzero(weights).tolist(), repeat=dice)
        for sides, ways in Counter(tuple(sorted(roll)) for roll in rolls).items():
            play = solution.plays([side + 1 for side in sides], turn=turn, **state)[0]
            total = turn + play.points if play.action else 0
            ends = on_rolling(total, play.dice_left) if play.action == "roll" else banked(total)
            chances += ways * math.prod(weights[side] for side in sides) * ends
        return chances

    banked = functools.cache(lambda total: after_bank(solution, total, **state))
    return on_rolling(0, solution.rules.dice)


def test_a_question_gives_the_stored_chances_and_the_regret(solved):
    solution = solved(GREED)
    assert solution.chances(**UNSTABLE)[1] == pytest.approx(0.285895, abs=1e-6)
    assert solution.value(**UNSTABLE).regret == pytest.approx(solution.regret, rel=1e-9)
    assert solution.table_rows(**UNSTABLE)[0].win == solution.win(**UNSTABLE)
    assert solution.value(**UNSTABLE, turn=5000, dice=1).regret == 0
    assert solution.value().regret == 0


@pytest.mark.parametrize(
    "rules", [BY_ACTION, WITH_TIES, pytest.param(BY_KEEP, marks=pytest.mark.slow)]
)
def test_following_the_advice_gives_the_stored_chances_at_every_turn_start(solved, rules):
    solution = solved(rules)
    assert (solution.unstable == 0) == (rules is WITH_TIES)
    for state, stored, regret in starts(solution):
        assert following_the_advice(solution, state) == pytest.approx(stored, abs=1e-12)
        assert solution.chances(**state) == pytest.approx(stored, abs=1e-12)
        assert solution.value(**state).regret == pytest.approx(regret, rel=1e-8, abs=0)


def test_advice_puts_the_kept_play_first_and_says_what_it_costs(solved):
    solution, state = solved(BY_KEEP), {"seat": 0, "score": 5, "others": [0, 5]}
    kept, best = solution.plays("255", **state)
    assert (kept.cost, best.cost) == (pytest.approx(best.win - kept.win), 0)
    assert kept.cost > 9e-6
    move = fs.Policy.of("optimal", solution).move("255", **state)
    assert (list(move.keep.faces), move.action) == (kept.keep, kept.action)
    assert following_the_advice(solution, state) == pytest.approx(
        solution.chances(**state), abs=1e-12
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("preset", "settings"),
    [
        ("playmonster", {"goal": 1500}),
        ("greed", {"goal": 1500, "end.rule": "equal_turns"}),
        ("basic", {"goal": 2000, "end.exact": True}),
        ("basic", {"goal": 1500, "players": 4}),
    ],
)
def test_every_kept_play_is_found_again(solved, preset, settings):
    solution = solved(fs.load_rules(preset, settings={"players": 3} | settings))
    assert solution.unstable
    for state, stored, regret in starts(solution, only_with_regret=True):
        assert solution.chances(**state) == pytest.approx(stored, abs=1e-12)
        assert solution.value(**state).regret == pytest.approx(regret, abs=1e-14)


def test_thrown_turns_make_the_kept_play(solved):
    solution, games = solved(BY_ACTION), 40_000
    for state, stored, _ in starts(solution, only_with_regret=True):
        banked = banked_points(solution, games, **state)
        totals, counts = np.unique(banked, return_counts=True)
        ends = np.array([after_bank(solution, total, **state) for total in totals.tolist()])
        errors = np.sqrt(counts @ (ends - stored) ** 2) / games
        assert np.all(np.abs(counts @ ends / games - stored) < 4 * errors)
