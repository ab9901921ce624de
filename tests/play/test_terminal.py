import os
import random
import re
import sys

import pexpect
import pytest

import farkle_solver as fs
from farkle_solver.game.referee import Move, roll_dice
from farkle_solver.game.scoring import Keep, keeps
from farkle_solver.game.state_checks import check_state
from farkle_solver.play import terminal_text
from farkle_solver.play.mistakes import judge, win_after
from farkle_solver.play.seating import seat_players
from farkle_solver.play.terminal import Terminal, TerminalGame
from farkle_solver.play.typed_moves import actions as legal_actions
from farkle_solver.play.typed_moves import read_move
from in_process import run

SMALL = ["--rules", "basic", "--goal", "1000"]
PENALTY = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": -100}
GAMES = {
    "first": ("basic", 1000, {}),
    "final_turn": ("greed", 500, {"end.tie": "split"}),
    "equal_turns": (
        "basic",
        400,
        PENALTY | {"dice": 3, "end.rule": "equal_turns", "turn.must_roll_hot_dice": True},
    ),
}


@pytest.fixture(params=GAMES)
def solution(request, solved):
    preset, goal, settings = GAMES[request.param]
    return solved(fs.load_rules(preset, goal=goal, settings=settings))


@pytest.fixture
def small(solved):
    return solved(fs.load_rules("basic", goal=1000))


def transcript(solution, answer, *, seat=0, seed=1, policy="optimal"):
    """A whole game, in which `answer(lines so far)` gives each typed line."""
    lines = []
    terminal = Terminal(lines.append, lambda prompt: answer([*lines, prompt]), lambda: None)
    TerminalGame(solution, seat_players([policy], solution, seat), terminal, seed=seed).run()
    return "\n".join(lines)


def follow_the_hint(lines):
    best = re.match(r"  keep (\d+) and (roll|bank).*best", lines[-2])
    return f"{best[1]} {best[2]}" if best else "hint"


@pytest.mark.parametrize("seat", [0, 1])
def test_following_the_hints_makes_no_mistake_under_any_ending(solution, seat):
    for seed in range(8):
        shown = transcript(solution, follow_the_hint, seat=seat, seed=seed)
        assert re.search("── (Your|Their) turn", shown)[1] == ("Your", "Their")[seat]
        assert "Try again" not in shown
        assert "Mistakes: none" in shown
        end = re.search(r"(You win!|You lose\.|It is a draw\.) You (\S+), optimal (\S+)\.", shown)
        yours, theirs = (int(score.replace(",", "")) for score in end.groups()[1:])
        assert max(yours, theirs) >= solution.rules.goal
        if yours != theirs:
            assert (end[1] == "You win!") == (yours > theirs)


def test_the_win_chance_is_the_players_in_either_seat(small):
    for seat, chance in enumerate([small.win(), small.lose()]):
        shown = transcript(small, lambda _: "quit", seat=seat)
        assert re.search(r"win chance: (\S+)\.", shown)[1] == f"{chance:.2%}"


def test_no_move_is_worth_more_than_the_solved_value_and_the_best_is_worth_that(solution):
    rules, generator = solution.rules, random.Random(5)
    for _ in range(60):
        opponents = range(0, rules.goal + 200 * (rules.end.rule != "first"), 50)
        state = check_state(
            rules,
            score=generator.randrange(0, rules.goal, 50),
            opponent=generator.choice(opponents),
            turn=generator.randrange(0, 600, 50),
            dice=generator.randint(1, rules.dice),
        )
        roll = roll_dice(rules, state.dice, generator)
        for keep in keeps(rules, roll):
            actions = legal_actions(rules, state, keep)
            best = max(win_after(solution, state, Move(keep, action)) for action in actions)
            after = {"turn": state.turn + keep.points, "dice": keep.dice_left, "seat": state.seat}
            solved = solution.win(score=state.score, opponent=state.opponent, **after)
            assert best == pytest.approx(solved, abs=1e-12)


def test_the_worse_action_has_its_own_cost(small):
    one = Keep((1,), 100, 5)
    early = judge(small, check_state(small.rules), (1, 2, 2, 3, 4, 6), Move(one, "bank"))
    assert early.cost == pytest.approx(small.win(turn=100, dice=5) - small.lose(opponent=100))
    # Five dice farkle with a chance of 25/324, and any other roll leaves the game won.
    late = judge(small, check_state(small.rules, score=900), (1, 2, 2, 3, 4, 6), Move(one, "roll"))
    assert late.cost == pytest.approx(25 / 324 * small.win(opponent=900))


def test_the_review_lists_the_costliest_first(small):
    shown = transcript(small, lambda _: "all r", seed=1, policy="bank-at:0")
    costs = [float(cost) for cost in re.findall(r"([\d.]+)%  At ", shown)]
    assert 2 <= len(costs) <= terminal_text.MOST_MISTAKES
    assert costs == sorted(costs, reverse=True)


def test_a_seed_repeats_the_dice_and_typos_change_nothing(small):
    typos = ["", "q", "7", "1 roll bank", "banana", "\x1b[A", "1" * 5000, "-", "help", "rules"]

    def clumsy(lines):
        return typos.pop() if typos else follow_the_hint(lines)

    def dice(shown):
        return re.findall(r"└── \d|\[\d\]", shown)

    clean = transcript(small, follow_the_hint, seed=2)
    assert dice(transcript(small, clumsy, seed=2)) == dice(clean)
    assert not typos
    assert dice(transcript(small, follow_the_hint, seed=3)) != dice(clean)


def typed(line, preset="facebook", roll=(2, 3, 3, 3, 5, 6), settings=None):
    rules = fs.load_rules(preset, settings=settings)
    found = read_move(rules, check_state(rules, dice=len(roll)), roll, line, None)
    return (found.keep.points, found.action) if isinstance(found, Move) else (found.points, None)


@pytest.mark.parametrize(
    ("line", "points", "action"),
    [
        ("5", 50, "roll"),  # under the minimum, so there is nothing more to ask
        ("333", 300, None),
        ("5333b", 350, "bank"),
        ("3, 3, 3 roll", 300, "roll"),
        ("keep 333 and bank", 300, "bank"),
        ("b", 350, "bank"),
        ("all r", 350, "roll"),
    ],
)
def test_moves_as_typed(line, points, action):
    assert typed(line) == (points, action)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["r"], "which dice"),
        (["55"], "does not hold 55"),
        (["33"], "must score"),
        (["5 b"], "banking takes 300"),
        (["5", "greed", (1, 2, 3, 5, 6)], "all that scores: 15"),
        (["15 b", "basic", (1, 5), {"turn.must_roll_hot_dice": True}], "hot dice must be rolled"),
    ],
)
def test_an_illegal_move_is_told_why(arguments, reason):
    with pytest.raises(fs.InputError, match=reason):
        typed(*arguments)


def test_each_face_is_drawn_with_its_pips():
    assert [terminal_text.drawn((face,)).count("●") for face in range(1, 7)] == [1, 2, 3, 4, 5, 6]


def spawn():
    arguments = ["-m", "farkle_solver", "play", "points", *SMALL, "--seed", "4", "--fast"]
    return pexpect.spawn(sys.executable, arguments, env=os.environ, encoding="utf-8", timeout=300)


def status(child):
    child.expect(pexpect.EOF)
    assert "Traceback" not in child.before
    child.close()
    return child.exitstatus


def test_a_whole_game_in_a_pseudo_terminal(small):
    child = spawn()
    child.expect("└── [1-6] ──┘")
    child.expect("> ")
    child.sendline("bnak")
    child.expect("Try again")
    while child.expect(["> ", r"You win!|You lose\. "]) == 0:
        child.sendline("HINT")
        child.expect(r"  (keep \d+ and (roll|bank))[^\n]*best")
        move = child.match[1]
        child.expect("> ")
        child.sendline(move)
    child.expect("Mistakes: none")
    assert status(child) == 0


@pytest.mark.parametrize(
    ("key", "code"), [pytest.param("d", 0, marks=pytest.mark.slow), ("c", 130)]
)
@pytest.mark.slow
def test_control_keys_leave_cleanly(small, key, code):
    child = spawn()
    child.expect("> ")
    child.sendcontrol(key)
    child.expect("You left the game")
    assert status(child) == code


@pytest.mark.slow
def test_piped_input_as_a_windows_editor_saves_it(small, farkle, tmp_path):
    moves = tmp_path / "moves.txt"
    moves.write_bytes(b"\xef\xbb\xbfhint\r\n\xff\x1b\r\nQuit\r\n")
    with moves.open() as stdin:
        shown = farkle("play", "--store", small.store, "--seed", 4, stdin=stdin).stdout
    assert re.search("> hint\n.*best.*Try again.*> Quit\n\nYou left the game", shown, re.DOTALL)
    assert "\x1b" not in shown


def test_a_wrong_policy_is_refused_before_any_solve(tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    assert "There is no policy 'optimla'" in run("play", "optimla", status=2).stderr
    assert not list(tmp_path.iterdir())
