"""Asking about a game of three, and playing it in the terminal."""

import re

import pytest

import farkle_solver as fs
from farkle_solver.game.keys import ENDINGS
from farkle_solver.play.seating import seat_players
from farkle_solver.play.terminal import Terminal, TerminalGame
from in_process import as_csv, as_json, run

OPTIONS = ["--rules", "playmonster", "--goal", 700, "--players", 3]
RULES = fs.load_rules("playmonster", goal=700, players=3)
# From an independent solver, at a score of 100 against 450 and 650, and at the opening.
CHANCES = [0.29080124296, 0.34190549853, 0.36729325851]
OPENING = [0.4067260551, 0.32111713145, 0.27215681346]


@pytest.fixture
def solution(solved):
    return solved(RULES)


def test_value_table_and_advise_answer_for_the_others_given(solution):
    words = [*OPTIONS, "--score", 100, "--others", "450,650"]
    value = as_json("value", *words)
    assert value["chances"] == pytest.approx(CHANCES, abs=1e-8)
    assert "0.290801 0.341905 0.367293" in run("value", *words).stdout
    assert as_json("table", *words)[0]["win"] == value["win"]
    best = as_json("advise", "123446", *words)[0]
    assert best["win"] == solution.win(score=100, others=[450, 650], turn=100, dice=5)


def test_with_two_players_others_is_the_opponent(solved):
    solved(RULES.with_settings({"players": 2}))
    found = as_json("value", *OPTIONS[:4], "--others", 450)
    assert found == as_json("value", *OPTIONS[:4], "--opponent", 450)
    assert found["chances"] == [found["win"], found["lose"]]


@pytest.mark.parametrize(("others", "last"), [([900, 0], 850), ([0, 900], 5850)])
def test_a_chasers_table_goes_past_the_leader_only_if_others_follow(solution, others, last):
    assert solution.table_rows(score=100, others=others)[-1].turn == last


def test_fairness_gives_each_seats_chance_and_says_what_that_is(solution):
    (row,) = as_json("fairness", *OPTIONS)
    assert row["chances"] == pytest.approx(OPENING, abs=1e-8)
    assert (row["win"], row["head_start"]) == (row["chances"][0], None)
    shown = " ".join(run("fairness", *OPTIONS).stdout.split())
    assert "0.406726 0.321117 0.272157 This is an equilibrium: see docs/players.md" in shown


def test_rules_explains_the_last_round_and_saves_the_players(tmp_path):
    assert "every other player has one more turn" in run("rules", *OPTIONS).stdout
    assert as_csv("rules", *OPTIONS)[0]["players"] == "3"
    (tmp_path / "ours.toml").write_text(run("rules", *OPTIONS, "--toml").stdout)
    assert fs.load_rules(tmp_path / "ours.toml") == RULES


def transcript(game, words, answer, *, seat=0, seed=1):
    lines = []
    terminal = Terminal(lines.append, lambda prompt: answer(lines[-1]), lambda: None)
    TerminalGame(game, seat_players(words, game, seat), terminal, seed=seed).run()
    return "\n".join(lines)


def follow_the_hint(line):
    best = re.match(r"  keep (\d+) and (roll|bank).*best", line)
    return f"{best[1]} {best[2]}" if best else "hint"


@pytest.mark.parametrize("ending", ENDINGS)
def test_two_people_who_follow_the_hints_make_no_mistake(solved, ending):
    solution = solved(RULES.with_settings({"end.rule": ending}))
    for seed in range(6):
        shown = transcript(solution, ["human:A", "points", "human:B"], follow_the_hint, seed=seed)
        assert re.findall(r"(\w): Choices made: \d+\. Mistakes: none", shown) == ["A", "B"]
        winner, scores = re.search(r"(\w+) wins\. (.*)\.", shown).groups()
        points = {n: int(s.replace(",", "")) for n, s in map(str.split, scores.split(", "))}
        assert points[winner] == max(points.values()) >= 700


def test_each_row_of_the_board_holds_its_own_seats_chance(solution):
    shown = transcript(solution, ["points", "bank-at:500", "optimal"], None)
    boards = re.findall(r"turn ─+\n(.*\n.*\n.*)", shown)
    assert len(boards) > 2
    for turn, board in enumerate(boards):
        rows = [row.replace(",", "").split()[-2:] for row in board.splitlines()]
        (score, *others), chances = zip(*rows[turn % 3 :], *rows[: turn % 3], strict=True)
        expected = solution.chances(score=int(score), others=list(map(int, others)))
        assert [float(c.strip("<>%")) / 100 for c in chances] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("words", "seat", "names"),
    [
        (["points"], 1, ["points (seat 0)", "You", "points (seat 2)"]),
        (["points", "bank-at:500"], 2, ["points", "bank-at:500", "You"]),
        (["human", "points"], 0, ["human (seat 0)", "human (seat 1)", "points"]),
        (["points", "Human:[b]\x1b", "bank-at:1k"], 0, ["points", r"[b]\x1b", "bank-at:1000"]),
    ],
)
def test_players_are_seated_in_the_order_given(words, seat, names):
    assert [player.name for player in seat_players(words, RULES, seat)] == names


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--seat", 3], "from 0 to 2"),
        (["points"] * 4, "3 players, but 4 are named"),
        (["points"] * 3 + ["--seat", 1], "leave --seat out"),
    ],
)
def test_a_wrong_seating_is_refused(words, message):
    assert message in run("play", *OPTIONS, *words, status=2).stderr


@pytest.mark.parametrize(
    ("words", "remedy"),
    [("play", "`points`"), ("simulate optimal", "`points`"), ("play points", "add --no-chances")],
)
def test_a_table_too_large_to_solve_says_how_to_do_without(words, remedy):
    refusal = run(*words.split(), "--rules", "basic", "--players", 8, status=2).stderr
    assert re.search(f"largest goal that fits .*{remedy}", refusal, re.DOTALL)


@pytest.mark.slow
def test_a_table_too_large_to_solve_is_played_without_chances(farkle, tmp_path):
    words = "play", "bank-at:300", "--rules", "basic", "--players", 8, "--no-chances", "--seed", 3
    shown = farkle(*words, input="hint\n" + "b\n" * 200, env={"FARKLE_HOME": str(tmp_path)}).stdout
    assert "Hints need the solved game" in shown
    assert re.search(r"wins\.|You win!", shown)
    assert "%" not in shown
    assert not list(tmp_path.iterdir())


def test_a_long_solve_of_a_table_offers_the_estimate(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("farkle_solver.solver.solve._LONG_SECONDS", 0)
    game = "solve", "--rules", "basic", "--goal", 100, "--workers", 1
    for players in (3, 2):
        run(*game, "--players", players, "--store", tmp_path / str(players))
    three, two = (note for note in caplog.messages if "stopped and resumed" in note)
    assert "add --estimate" in three
    assert "--estimate" not in two
