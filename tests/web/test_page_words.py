"""What a page holds besides the export: its table, and the rules in words. No browser is needed."""

import json
import re

import pytest

import farkle_solver as fs
from in_process import run
from web_games import EQUAL, FACEBOOK, JOINS, LONG_ODDS, OWN_DICE, slow_past


def embedded(path, name):
    return json.loads(re.search(f'id="{name}">(.*?)</script>', path.read_text("utf-8"))[1])


@pytest.mark.parametrize(
    ("rules", "lines"),
    slow_past(
        1,
        [
            (FACEBOOK, ["To bank them is to add", "add up in your turn total", "come in one roll"]),
            (fs.load_rules("pig", goal=30), ["A 1 is a farkle: it ends your turn"]),
            (EQUAL, ["a bank takes 300", "the round is played out", "2 farkles in a row take 150"]),
            (JOINS, ["later dice of that face may join"]),
            (LONG_ODDS, ["Each die can show a 1 (3.51%), a 2 (31.6%), a 4 (31.6%)"]),
            (
                OWN_DICE,
                ["The die good can show a 1 (40%)", "The second set, 1 die", "J is a joker"],
            ),
        ],
    ),
)
def test_the_rules_are_told_in_a_players_words(solved, tmp_path, rules, lines):
    facts = embedded(fs.page(solved(rules), tmp_path / "page.html"), "facts")
    text = " ".join([facts["title"], *(line for each in facts["sections"] for line in each)])
    assert [line for line in lines if line not in text] == []
    assert not re.search(r"=|\*|[Ss]eat|states|weigh\b", text)


@pytest.mark.slow
def test_jokers_stand_for_the_faces_that_score_most(solved, tmp_path):
    kinds = {"kinds": {"wild": {"joker": 1}}, "dice_sets": [["wild"] * 2 + ["fair"] * 4]}
    rules = fs.load_rules("kingdom-come", goal=300, settings=kinds)
    jokers = embedded(fs.page(solved(rules), tmp_path / "page.html"), "facts")["jokers"]
    assert jokers["1JJ"] == [1000, 1, 1] and jokers["1245JJ"] == [1500, 3, 6]
    assert jokers["2266JJ"] == [800, 2, 6] and "5J" not in jokers


@pytest.mark.slow
def test_a_page_for_four_holds_the_game_of_two(solved, tmp_path):
    pair, path = fs.page(solved(fs.load_rules("basic", goal=500)), tmp_path / "2"), tmp_path / "4"
    run("page", "--rules", "basic", "--goal", "500", "--players", "4", "--output", str(path))
    assert embedded(path, "export")["starts"] == embedded(pair, "export")["starts"]
    two, four = embedded(pair, "facts"), embedded(path, "facts")
    assert (two["players"], four["players"]) == (2, 4) and two["id"] != four["id"]


def test_a_table_that_no_page_can_seat_is_refused_before_any_solve(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    assert "up to 6 players" in run("page", "--players", "7", status=2).stderr
    sets = 'dice_sets=[["odd"], ["fair"], ["fair"]]'
    typed = "page", "--rules", "kingdom-come-2", "--players", "3", "--set", sets
    assert "one game of two" in run(*typed, status=2).stderr
    assert not list(tmp_path.iterdir())
