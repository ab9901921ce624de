"""What each house rule allows, roll by roll, and what is refused."""

import random
import re
import shlex
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.gaps import check_gaps
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.odds import score_sets
from farkle_solver.game.rule_files import rule_file
from farkle_solver.game.stalling import check_banks_often_enough
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.game.winning import WON
from in_process import as_json, run
from plain_solver import PlainRules
from random_house_rules import playable_house_rules

JOINS = "--rules kingdom-come --set turn.add_to_sets=true"
EXACT = "--rules basic --goal 1000 --set end.exact=true"
PAIR = "--rules basic --set scoring.last_pair"
JOKERS = "--rules kingdom-come-2 --dice-set devils-head*2"


def keeps(words):
    rows = as_json("score", *shlex.split(words))
    return {"".join(map(str, row["keep"])): row["points"] for row in rows}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (f"426 {JOINS} --open-set 444", {"4": 400}),
        (f"445 {JOINS} --open-set 444", {"445": 1250, "44": 1200, "45": 450, "4": 400, "5": 50}),
        (f"4 {JOINS} --open-set 4444", {"4": 800}),
        (f"426 {JOINS} --open-set 333", {}),
        (f"426 {JOINS}", {}),
        (f"445 {JOINS} --open-set 444 --set turn.must_take_all=true", {"445": 1250}),
        # Four 1s are worth no more than three here, so one scores only as a single.
        (
            "112 --rules cardgames --set turn.add_to_sets=true --open-set 111",
            {"11": 1000, "1": 100},
        ),
        (f"33 {PAIR}=0", {"33": 0}),
        (f"55 {PAIR}=0", {"55": 100, "5": 50}),
        (f"55 {PAIR}=500", {"55": 500, "5": 50}),
        (f"552 {PAIR}=500", {"55": 100, "5": 50}),
        (f"332 {PAIR}=500", {}),
        (f"JJ {JOKERS} --hand devils-head*2 --set scoring.last_pair=500", {}),
        (f"123466 {EXACT} --score 950", {}),
        (f"155 {EXACT} --score 800 --turn 100", {"1": 100, "55": 100, "5": 50}),
        (f"155 {EXACT} --score 900 --set turn.must_take_all=true", {}),
        ("22344 --rules basic --set scoring.wins=4224", {"2244": 0}),
        (f"J22346 {JOKERS} --set scoring.wins=222", {"2346J": 750, "22J": 200}),
        (
            "22334466 --rules facebook --set dice=8",
            dict.fromkeys(["223344", "223366", "224466", "334466"], 750),
        ),
    ],
)
def test_the_keeps_of_a_roll(words, expected):
    assert keeps(words) == expected


def test_every_kept_die_of_its_face_grows_the_set_until_hot_dice_close_it():
    words = ["--rules", "cardgames", "--set", "turn.add_to_sets=true"]
    left = {
        row["points"]: row["open_set"] for row in as_json("score", 115, "--open-set", 111, *words)
    }
    assert left == {1050: "", 1000: "11111", 150: "1111", 100: "1111", 50: "111"}
    assert as_json("score", 444426, *words)[0]["open_set"] == "4444"


@pytest.mark.parametrize("seed", range(12))
def test_three_ways_of_counting_the_score_sets_agree(seed):
    data = next(playable_house_rules(seed, goal=50_000))
    rules, plain = fs.Rules.from_dict(data), PlainRules(data)
    model, dice_set = TurnModel.of(rules, 0), DiceSet.of(rules, 0)
    own_number = [
        dice_set.number(len(kinds), tuple(filter(None, kinds)), open_set)
        for kinds, open_set in (plain.open_hands or [[]])[0]
    ] or dice_set.numbers
    for sets, hand in zip(plain.score_sets.values(), own_number, strict=True):
        expected = Counter({frozenset([(WON, dice_set.full)]): 1 - sum(sets.values())})
        for options, chance in sets.items():
            expected[frozenset((steps, own_number[left - 1]) for steps, left in options)] += chance
        rolled = 1 - expected.pop(frozenset([(0, hand)]), 0)
        expected = {
            options: chance / rolled for options, chance in expected.items() if options and chance
        }
        counted, total = model.counted[hand - 1], model.counted[hand - 1].total
        assert expected == {
            frozenset((steps, left + 1) for steps, left in model.options(found)): Fraction(
                ways, total
            )
            for found, ways in zip(model.sets(hand - 1), counted.ways, strict=True)
        }
        assert expected == {
            frozenset(
                (p if p == WON else p // rules.step, left) for p, left in each.options
            ): each.chance
            for each in score_sets(rules, hand, 0)
        }


def test_the_throws_of_ten_dice_lead_to_each_set_as_often_as_it_is_counted():
    model = TurnModel.of(fs.load_rules("kingdom-come", settings={"dice": 10}))
    *tables, sets = model.throws(model.full)
    ways = np.ones(1)
    for table in tables:
        ways = np.bincount(table.ravel(), ways.repeat(6))
    by_set = np.bincount(sets.ravel() + 1, ways.repeat(6))[1 + model.first_set[model.full] :]
    assert by_set.tolist() == model.counted[model.full].ways.tolist()


def gaps_never_closed(plain):
    """By a search of every state, one gap at a time."""
    full, closed = len(plain.score_sets), {}
    for gap in range(1, len(plain.scores) + 1):
        states, waiting = set(), [(0, full)]
        while waiting:
            total, hand = waiting.pop()
            after = {(total + s, left) for options in plain.score_sets[hand] for s, left in options}
            waiting += [state for state in after - states if state[0] < gap]
            states |= after
        least = plain.least_bank(plain.goal_steps - gap)
        banks = [t for t, hand in states if hand < full or not plain.must_roll_hot_dice]
        closed[gap] = any(total == gap for total, _ in states) or any(
            closed[gap - total] for total in banks if least <= total < gap
        )
    return [gap * plain.step for gap in closed if not closed[gap]]


def test_an_exact_finish_is_refused_just_where_a_gap_can_never_be_closed():
    rng, refused = random.Random(0), Counter()
    for _ in range(60):
        data = {
            "goal": rng.randint(2, 12),
            "dice": rng.randint(1, 3),
            "scoring": {"combos": {rng.choice(["1", "11", "12"]): 1, "55": rng.randint(1, 5)}},
            "turn": {"min_bank": rng.randint(0, 3), "entry": rng.randint(0, 5)},
        }
        data["scoring"]["singles"] = {"6": rng.randint(2, 4)}
        data["turn"]["must_take_all"], data["turn"]["must_roll_hot_dice"] = rng.choices(
            [True, False], k=2
        )
        if gaps := gaps_never_closed(PlainRules(data)):
            with pytest.raises(fs.InputError, match=f"who is {gaps[0]} short"):
                check_gaps(StatedRules.model_validate(data))
        else:
            check_gaps(StatedRules.model_validate(data))
        refused[min(gaps, default=0)] += 1
    assert refused[0] and refused[1] and max(refused) > 1


def test_a_gap_that_is_all_but_never_closed_is_not_solved():
    settings = {"end.exact": True, "weights": [1, 1, 1, 1, 1e-9, 1]}
    with pytest.raises(fs.InputError, match="a turn 50 short of the goal"):
        check_banks_often_enough(fs.load_rules("basic", settings=settings))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rules pig --set end.exact=true", "1 short of the goal could never land on it"),
        (f"score 111 {JOKERS} --set turn.add_to_sets=true", "cannot be combined with jokers"),
        ("rules basic --set dice=0", "a whole number from 1 to 10"),
        ("rules basic --set scoring.wins=[1,1,1,1,1,1]", 'as in ["111111"]'),
        ("rules basic --set scoring.wins=[1,2,3,4,5,6]", 'as in ["123456"]'),
        ("rules basic --set scoring.wins=117", "a list of groups of up to 10 faces"),
        ("rules basic --set scoring.last_pair=true", "points, 0 or more, or false"),
        ("rules pig --set turn.must_roll_hot_dice=true", "every keep gives hot dice"),
        (
            "rules kingdom-come-2 --set dice=7 --dice-set odd,even,king,monk,lucky,strip",
            "the limit is 50,000,000",
        ),
        (f"value {EXACT} --score 800 --turn 250", "give a turn of at most 200"),
        (f"advise 15 {EXACT} --score 800 --turn 200", "the game is won"),
        ("value --rules basic --open-set 444", "these rules have no open sets"),
        (f"value {JOINS} --open-set 445", "three or more alike"),
        (f"value {JOINS} --open-set 44", "three or more alike"),
        (f"value {JOINS} --open-set 444444", "hot dice close a set"),
        (f"advise 1234 {JOINS} --open-set 444", "leaves at most 3 dice"),
    ],
)
def test_refusals_name_the_cause(words, message):
    assert message in run(*shlex.split(words), status=2).stderr


@pytest.mark.parametrize(
    ("preset", "settings", "notes"),
    [
        ("basic", {"turn.add_to_sets": True}, ["turn.add_to_sets changes nothing"]),
        ("kingdom-come", {"turn.add_to_sets": True}, []),
        ("pig", {"scoring.wins": ["11", "1"]}, ["scoring.wins 11 is ignored"]),
        ("pig", {"scoring.wins": ["1", "6"]}, []),
    ],
)
def test_a_rule_with_no_effect_gets_a_note(preset, settings, notes, caplog):
    fs.load_rules(preset, settings=settings)
    assert [message.partition(":")[0] for message in caplog.messages] == notes


SETTINGS = [
    {"end.exact": True},
    {"scoring.wins": ["111111"]},
    {"scoring.last_pair": 0},
    {"turn.add_to_sets": True},
]


def test_each_rule_makes_another_game_and_survives_its_file(tmp_path):
    games = [fs.load_rules("cardgames", settings=settings) for settings in [{}, *SETTINGS]]
    assert len({rules.identity for rules in games}) == len(games)
    for rules in games:
        (tmp_path / "ours.toml").write_text(rule_file(rules), "utf-8")
        assert fs.load_rules(tmp_path / "ours.toml") == fs.Rules.from_dict(rules.to_dict()) == rules


def test_a_set_s_own_points_count_toward_the_identity_only_where_dice_may_join_it():
    def identities(joins):
        settings = ({"turn.add_to_sets": joins, "scoring.combos.1111": n} for n in (1050, 1100))
        return {fs.load_rules("basic", settings=each).identity for each in settings}

    assert (len(identities(False)), len(identities(True))) == (1, 2)


def test_the_description_states_each_rule():
    options = [f"--set={key}={value}".lower() for each in SETTINGS for key, value in each.items()]
    shown = run("rules", "kingdom-come", *options).stdout
    for fact in ("just 4,000 wins", "1 1 1 1 1 1: wins", "two dice that match: 0", "may join it"):
        assert fact in shown
    assert re.search(r"2 dice: 33.33% \(1/3\)", shown)
