import itertools
import math
from collections import Counter
from fractions import Fraction

import pytest

from farkle_solver.errors import InputError
from farkle_solver.game.loading import load_rules, preset_names
from farkle_solver.game.odds import farkle_chance, rolls, score_sets
from farkle_solver.game.scoring import keeps
from farkle_solver.game.turn_model import reachable
from farkle_solver.game.typed_input import read_roll


def offered(preset, roll, **settings):
    found = keeps(load_rules(preset, settings=settings), read_roll(roll))
    return [("".join(map(str, keep.faces)), keep.points, keep.dice_left) for keep in found]


@pytest.mark.parametrize(
    ("preset", "roll", "best"),
    [
        ("facebook", "433343", ("3333", 600, 2)),
        ("zilch", "433343", ("333344", 1500, 6)),
        ("playmonster", "433343", ("333344", 1500, 6)),
        ("facebook", "112233", ("112233", 750, 6)),
        ("facebook", "5555", ("5555", 1000, 6)),
        ("facebook", "12", ("1", 100, 1)),
        ("cardgames", "1111", ("1111", 1100, 6)),
        ("kingdom-come", "123455", ("123455", 550, 6)),
        ("kingdom-come", "234566", ("23456", 750, 1)),
        ("greed", "25223", ("2225", 250, 1)),
        ("greed", "5555", ("5555", 550, 5)),
        ("playmonster", "222333", ("222333", 2500, 6)),
        ("zilch", "222222", ("222222", 1600, 6)),
    ],
)
def test_the_richest_keep(preset, roll, best):
    assert offered(preset, roll)[0] == best


def test_every_keep_is_listed_in_order():
    assert offered("facebook", "433343") == [("3333", 600, 2), ("333", 300, 3)]
    assert offered("facebook", "12") == [("1", 100, 1)]
    assert offered("facebook", "653332") == [("3335", 350, 2), ("333", 300, 3), ("5", 50, 5)]
    assert offered("zilch", "111144")[:2] == [("1111", 2000, 2), ("111144", 1500, 6)]
    assert offered("kingdom-come", "223344") == []


def test_equal_points_go_by_dice_left_and_then_by_faces():
    assert offered("basic", "1552")[2:4] == [("1", 100, 3), ("55", 100, 2)]
    assert offered("basic", "512", **{"scoring.singles.5": 100})[1:] == [
        ("1", 100, 2),
        ("5", 100, 2),
    ]


def test_taking_all_puts_dice_before_points():
    assert offered("zilch", "111144", **{"turn.must_take_all": True}) == [("111144", 1500, 6)]


def test_nothing_scores_only_a_full_hand_with_no_other_keep():
    assert offered("zilch", "223346") == [("223346", 500, 6)]
    assert offered("zilch", "223345") == [("5", 50, 5)]
    assert offered("zilch", "22334") == []


def test_the_articles_farkle_odds_and_score_sets():
    rules = load_rules("facebook")
    odds = [str(farkle_chance(rules, dice)) for dice in range(1, 7)]
    assert odds == ["2/3", "4/9", "5/18", "17/108", "25/324", "5/216"]
    sets = [found for dice in range(1, 7) for found in score_sets(rules, dice)]
    assert len(sets) == 228
    assert sum(len(found.options) for found in sets) == 1091


@pytest.mark.parametrize("preset", preset_names())
def test_score_sets_and_the_farkle_cover_every_roll(preset):
    rules = load_rules(preset)
    for dice in range(1, rules.dice + 1):
        assert sum(found.chance for found in score_sets(rules, dice)) == 1 - farkle_chance(
            rules, dice
        )


def test_weighted_rolls_match_a_count_of_ordered_rolls():
    tenths = (4, 0, 1, 2, 0, 3)
    rules = load_rules("basic", settings={"weights": [tenth / 10 for tenth in tenths]})
    counted = Counter()
    for roll in itertools.product((1, 3, 4, 6), repeat=4):
        counted[tuple(sorted(roll))] += math.prod(Fraction(tenths[f - 1], 10) for f in roll)
    assert dict(rolls(rules, 4)) == counted


def test_reachable_states():
    rules = load_rules("facebook")
    assert reachable(rules, 100) == {(0, 6), (50, 5), (100, 5), (100, 4)}
    assert len(reachable(rules, 1500)) == 158


@pytest.mark.parametrize(
    ("roll", "cause"),
    [((), "1 to 5 dice"), ((1,) * 6, "1 to 5 dice"), ((1, 7), "show 7"), ((1, 2), "weight is 0")],
)
def test_impossible_rolls(roll, cause):
    with pytest.raises(InputError, match=cause):
        keeps(load_rules("greed", settings={"weights": [1, 0, 1, 1, 1, 1]}), roll)
