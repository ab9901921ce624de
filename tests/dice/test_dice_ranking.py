"""Which dice to bring: the screen, and the ranking against solving every set."""

import re
import shlex

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.analysis.dice_ranking import possible_sets
from farkle_solver.analysis.screening import screen
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.cluster.session import session
from in_process import as_json, run
from marking import slow_but
from plain_solver import PlainRules, TurnPlayer

PRESET = "kingdom-come-2"


def test_the_sets_of_a_collection():
    rules, twelve = (
        fs.load_rules(PRESET),
        "aranka,even,grimy,king,lucky,monk,odd,pie,strip,tengri,ci,weighted",
    )
    assert len(possible_sets(rules, twelve)) == 2510
    assert possible_sets(rules, "ci,fair,fer") == [
        ("fair",) * 6,
        ("ci", *["fair"] * 5),
        ("ci", *["fair"] * 4, "fer"),
    ]
    with pytest.raises(fs.InputError, match="more than 100,000 sets"):
        fs.rank_dice(rules, list(rules.kinds))


def test_what_no_command_could_solve_is_refused_before_the_screen():
    rules = fs.load_rules(PRESET, settings={"dice": 8})
    with pytest.raises(fs.InputError, match=r"^With .*lucky.* the limit is 50,000,000"):
        fs.rank_dice(rules, "odd,even,lucky,pie")
    rules = fs.load_rules(PRESET, settings={"turn.add_to_sets": True})
    with pytest.raises(fs.InputError, match=r"^With fair\*5,tengri: .* jokers"):
        fs.rank_dice(rules, "odd,tengri")


def fewest_turns(rules):
    """By plain value iteration, one score at a time. The plain player takes a win to be worth 1."""
    plain = PlainRules(rules.to_dict())
    player, goal = TurnPlayer(plain, plain.score_sets), plain.goal_steps
    turns = np.zeros(2 * goal + player.richest + plain.entry_steps)
    for score in reversed(range(goal)):
        bank = 1 - turns[score : goal + plain.entry_steps + player.richest, None, None].repeat(2, 1)
        bank[: plain.least_bank(score)] = -np.inf
        to_go, before = np.array([goal - score]) if plain.exact else None, -1
        while turns[score] - before > 1e-5:
            before = turns[score]
            worths, _ = player.play(bank, np.full((2, 1), 1 - before), to_go)
            turns[score] = 2 - worths[0, -1, 0, 0]
    return turns[0]


# Each with as few dice as give it a part.
HOUSE_RULES = {
    "exact": {"dice": 3, "end.exact": True},
    "wins": {"dice": 3, "scoring.wins": ["22", "346"]},
    "free pair": {"dice": 3, "scoring.last_pair": 0},
    "pair rolled again": {"dice": 2, "scoring.last_pair": 0},
    "pair": {"dice": 3, "scoring.last_pair": 100},
    "open sets": {"dice": 4, "turn.add_to_sets": True},
    "all": {"dice": 4, "end.exact": True, "turn.add_to_sets": True}
    | {"scoring.wins": ["2222"], "scoring.last_pair": 0},
    "forced roll": {"dice": 3, "turn.must_roll_hot_dice": True, "scoring.wins": ["346"]},
    "seven dice": {"dice": 7},
}


@pytest.mark.parametrize("name", slow_but(["usual", *HOUSE_RULES], ["usual", "pair rolled again"]))
def test_the_screen_gives_the_fewest_turns_to_the_goal(name, client):
    settings = {"dice": 3, "turn.entry": 150} | HOUSE_RULES.get(name, {})
    rules = fs.load_rules(PRESET, goal=600, settings=settings)
    owned = ["fair", "pie,tengri", "odd,devils-head,weighted", "monk,grozav"]
    if rules.turn.add_to_sets or not 3 <= rules.dice <= 6:
        owned = ["fair", "grozav*2"]
    games = [fs.load_rules(rules, dice_sets=[kinds]) for kinds in owned]
    expected = {game.dice_sets[0]: fewest_turns(game) for game in games}
    with session(ClusterChoice(client)) as executor:
        assert screen(rules, list(expected), executor) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    ("own", "against", "settings"),
    [
        ("weighted,odd,tengri,misfortune,pie", "lucky", {"goal": 800, "dice": 3}),
        pytest.param(
            "favourable,odd*2,tengri,monk,king",
            "odd*6",
            {"goal": 1500},
            marks=pytest.mark.slow,
        ),
        *(
            pytest.param(own, "fair", {"goal": 600} | rule, marks=pytest.mark.slow, id=name)
            for name, rule in HOUSE_RULES.items()
            if rule["dice"] > 2
            for own in ["odd*6,king" if rule["dice"] > 6 else "weighted,odd*2,monk,king"]
        ),
    ],
)
def test_the_screen_finds_what_solving_every_set_does(own, against, settings, client):
    rules = fs.load_rules(PRESET, settings=settings)
    best, every = (fs.rank_dice(rules, own, against, top, client=client) for top in (4, 1000))
    assert best.attrs["solved"] < best.attrs["sets"] == every.attrs["solved"] == len(every)
    assert best.equals(every.head(4))
    assert (every.win_moving_first + every.win_moving_second).round(12).is_monotonic_decreasing


def test_under_house_rules_a_row_holds_what_value_and_expect_give(client, solved):
    settings = {"dice": 2, "end.exact": True, "scoring.wins": ["33"], "scoring.last_pair": 0}
    rules = fs.load_rules(PRESET, goal=300, settings=settings)
    (row,) = fs.rank_dice(rules, "odd", "pie", 1, client=client).itertuples()
    game = fs.load_rules(rules, dice_sets=[row.dice, "pie"])
    assert row.win_moving_first == pytest.approx(solved(game).win(), abs=1e-9)
    assert row.expected == pytest.approx(fs.expect(game).expected, abs=1e-9)


@pytest.mark.parametrize("ending", ["first", "final_turn", "equal_turns"])
def test_a_row_holds_the_chances_of_both_solved_games(ending, solved):
    options = ["--goal", 300, "--set", "dice=2", "--set", f"end.rule={ending}"]
    rows = as_json("dice", "--own", "odd", "--against", "pie,even", *options)
    assert [row["dice"] for row in rows] == [["fair", "odd"], ["fair", "fair"]]
    base = fs.load_rules(PRESET, goal=300, settings={"dice": 2, "end.rule": ending})
    first, second = (
        fs.load_rules(base, dice_sets=["fair,odd", "pie,even"][::way]) for way in (1, -1)
    )
    assert rows[0]["win_moving_first"] == pytest.approx(solved(first).win(), abs=1e-9)
    assert rows[0]["win_moving_second"] == pytest.approx(solved(second).lose(), abs=1e-9)
    assert rows[0]["expected"] == pytest.approx(fs.expect(first).expected, abs=1e-9)


def test_the_help_gives_its_own_default_rules_and_no_option_that_is_refused():
    shown = run("dice", "--help").stdout
    assert f"By default, {PRESET}." in shown
    assert not re.search("facebook|--first|--second|--dice-set|--players", shown)


def test_the_text_says_how_the_sets_were_screened_and_how_to_play_the_best():
    shown = run(
        "dice", "--own", "odd*2,pie,even,king", "--top", 1, "--goal", 200, "--set", "dice=3"
    )
    assert "All 19 sets were screened by their turns" in shown.stdout
    *lines, options = shown.stdout.splitlines()
    assert lines[3].split()[3] == f"{as_json('value', *shlex.split(options))['win']:.6f}"
