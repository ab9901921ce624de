"""Questions, `score` and the terminal game under a variant."""

import pickle
import random
import re
from dataclasses import replace

import pytest

import farkle_solver as fs
from farkle_solver.play.seating import seat_players
from farkle_solver.play.terminal import Terminal, TerminalGame
from in_process import as_csv, as_json, run

THREE_ROLLS = "--rules", "basic", "--goal", 500, "--variant", "three-rolls"


class Tangled(fs.Variant):
    """A 1 may be doubled if that ends the turn, and one failed roll may be tried again."""

    memory = False

    def options(self, roll, memory, usual):
        if roll in ((2, 2, 2), (2, 2, 3), (2, 2, 4)):
            return [fs.Option((), 0, then="lose")]
        if not usual:
            again = [fs.Option((), 0, True, "roll"), fs.Option((), 0, True, "bank")]
            return fs.Farkle("twice") if memory else again
        return usual + [replace(o, points=200, then="bank") for o in usual if o.keep == (1,)]

    def after_bank(self, score, total):
        return None if total == 200 and score == 0 else score + min(total, 300)

    def after_farkle(self, score, cause):
        return score - 100 * (cause == "twice")


@pytest.fixture
def tangled(solved):
    return solved(fs.load_rules("basic", goal=600, settings={"dice": 3}, variant=Tangled()))


def test_score_shows_what_each_keep_obliges():
    rows = as_csv("score", "1533", "--memory", 2, *THREE_ROLLS)
    assert {(row["memory"], row["then"]) for row in rows} == {("0", "bank")}
    assert "memory 2" in run("score", "15336", "--memory", 1, *THREE_ROLLS).stdout


def test_a_table_has_a_row_for_each_memory_and_each_is_a_state(solved):
    solution = solved(fs.load_rules("basic", goal=500, variant="three-rolls"))
    rows = [row for row in solution.table_rows(up_to=200) if row.reachable]
    assert {(row.memory, row.then) for row in rows} == {
        *((memory, "choose") for memory in range(3)),
        (0, "bank"),
    }
    for row in rows:
        found = solution.value(turn=row.turn, dice=row.dice, memory=row.memory, then=row.then)
        assert (found.win, found.action) == (row.win, row.action)
    assert pickle.loads(pickle.dumps(rows)) == rows
    assert solution.bank_ranges()[3, "0", "bank"].endswith(" up")
    assert "3 dice, must bank" in run("table", *THREE_ROLLS).stdout
    asked = as_json("value", "--dice", 2, "--memory", 2, "--turn", 100, *THREE_ROLLS)
    assert asked["win"] == solution.win(dice=2, memory=2, turn=100)


def test_a_memory_that_no_turn_has_is_refused_with_those_that_it_can():
    said = " ".join(run("value", "--dice", 4, "--memory", 7, *THREE_ROLLS, status=2).stderr.split())
    assert "memory 1, then choose" in said
    assert "no variant" in run("value", "--rules", "basic", "--memory", 1, status=2).stderr


def test_each_farkle_is_worth_what_its_cause_leaves(tangled):
    def after(roll, **state):
        return tangled.plays(roll, score=300, opponent=200, **state)[0].win

    assert after("222") == 0
    assert after("234", memory=True) == pytest.approx(tangled.lose(score=200, opponent=200))
    plays = tangled.plays("234", score=300, opponent=200)
    (forfeit,) = (play.win for play in plays if play.then == "bank")
    assert forfeit == pytest.approx(tangled.lose(score=200, opponent=300))


def test_the_terminal_game_offers_every_keep_and_keeps_the_variants_score(tangled):
    said = []
    for seed in range(40):
        generator, lines = random.Random(seed), []

        def answer(prompt, generator=generator):
            return generator.choice(["#1", "#2", "#3", "1", "1 b", "r", "b", "all", "hint", ""])

        terminal = Terminal(lines.append, answer, lambda: None)
        TerminalGame(tangled, seat_players(["optimal"], tangled, 0), terminal, seed=seed).run()
        said.append(text := "\n".join(lines))
        best = max(map(int, re.findall(r"\d+", re.search(r"You (win!|lose\.).*", text)[0])))
        assert (best >= 600) != ("This roll loses the game." in text)
    for words in (
        "#2 none=0 (memory True",
        "can be kept in several ways",
        "that total cannot be banked",
        "Farkle: twice.",
        "The penalty takes 100",
        "that makes the score",
        "after that keep you must",
        "This roll loses the game.",
    ):
        assert any(words in text for text in said), words


def test_what_may_be_a_slip_gets_a_note(caplog):
    run("score", "155", "--memory", 1, *THREE_ROLLS)
    assert not caplog.text
    run("score", "155", *THREE_ROLLS)
    fs.load_rules("pig", variant="four-twos")
    fs.expect(fs.load_rules("basic", goal=2000, variant="last-thousand"))
    for words in ("remembers with --memory", "changes nothing", "one turn's points"):
        assert words in caplog.text
