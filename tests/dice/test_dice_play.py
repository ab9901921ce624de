"""Points, policies, matches, simulation and the terminal game, with dice sets."""

import copy
import re
from functools import partial

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game.odds import rolls
from farkle_solver.game.referee import Referee
from farkle_solver.game.state_checks import check_state
from farkle_solver.game.typed_input import read_roll
from farkle_solver.play.seating import seat_players
from farkle_solver.play.terminal import Terminal, TerminalGame
from farkle_solver.play.terminal_text import drawn
from farkle_solver.play.typed_moves import read_move
from in_process import run
from marking import slow_but
from plain_solver import PlainRules, TurnPlayer

PRESET = "kingdom-come-2"
KINDS = {"a": {"weights": [2, 1, 0, 0, 1, 0], "joker": 2}, "z": {"weights": [1, 0, 2, 0, 1, 0]}}


def tiny(ending, **more):
    return fs.Rules.from_dict(
        {
            "goal": 250,
            "kinds": KINDS,
            "dice_sets": [["z", "a", "z"], ["z", "z", "z"]],
            "scoring": {"singles": {"1": 100, "5": 50}, "triples": [0, 0, 150, 0, 0, 0]},
            "end": {"rule": ending},
            **more,
        }
    )


def spares_a(keeps, hand, roll, turn, least):
    """Reads which die shows what."""
    keep = min(keeps, key=lambda keep: keep.kinds.count("a"))
    wanted = 150 if dict(zip(hand, roll, strict=True)).get("z") == 1 else 100
    return keep, "bank" if turn + keep.points >= max(least, wanted) else "roll"


def by_linear_algebra(rules, *policies):
    """Seat 0's chance, from the Markov chain of every position that the referee can reach."""
    waiting, numbers, links, won = [Referee(rules)], {Referee(rules).state: 0}, [], {}
    for number, referee in enumerate(waiting):
        state = referee.state
        for roll, chance in rolls(rules, state.hand_number(rules), state.seat):
            after = copy.copy(referee)
            after.scores, after.farkles = list(referee.scores), list(referee.farkles)
            if state.keeps(rules, roll):
                after.play(policies[state.seat].choose(state, roll))
            else:
                after.farkle()
            if after.is_over:
                won[number] = won.get(number, 0) + chance * (after.winner == 0)
            else:
                if numbers.setdefault(after.state, len(waiting)) == len(waiting):
                    waiting.append(after)
                links.append((number, numbers[after.state], float(chance)))
    matrix = np.eye(len(waiting))
    for row, column, chance in links:
        matrix[row, column] -= chance
    return np.linalg.solve(matrix, [float(won.get(i, 0)) for i in range(len(waiting))])[0]


@pytest.mark.parametrize(
    ("ending", "names"),
    [
        ("first", ["optimal", "points"]),
        pytest.param("final_turn", [spares_a, "bank-at:150"], marks=pytest.mark.slow),
        pytest.param("equal_turns", ["points", spares_a], marks=pytest.mark.slow),
    ],
)
def test_a_match_agrees_with_the_referee_and_with_single_dice(ending, names, client):
    rules = tiny(ending)
    one, other = (fs.Policy.of(name, rules) for name in names)
    expected = [by_linear_algebra(rules, one, other), 1 - by_linear_algebra(rules, other, one)]
    exact = fs.match(one, other, rules, client=client)
    assert [exact.win_moving_first, exact.win_moving_second] == pytest.approx(expected, abs=2e-9)
    played = fs.simulate(one, other, rules, games=20_000, seed=1)
    assert [played.moving_first.win, played.moving_second.win] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    "ending", slow_but(["first", "final_turn", "equal_turns"], ["equal_turns"])
)
def test_a_function_is_asked_about_each_seat_with_that_seats_dice(ending, client):
    rules, asked = tiny(ending), set()

    def watched(keeps, hand, seat, turn, least):
        asked.add((seat, hand))
        return keeps[0], "bank" if turn + keeps[0].points >= max(least, 300) else "roll"

    for work in (fs.match, fs.course, partial(fs.simulate, games=100, seed=1)):
        work(watched, watched, rules, client=client)
    fs.exploit(watched, rules, client=client)
    full = {(seat, hand) for seat, hand in asked if len(hand) == 3}
    assert full == {(0, ("a", "z", "z")), (1, ("z", "z", "z"))}


@pytest.mark.slow
def test_a_first_seat_that_never_chases_is_asked_about_no_last_turn(client):
    rules, chasing = tiny("equal_turns"), set()

    def watched(keeps, hand, opponent):
        chasing.update(hand if opponent >= rules.goal else ())
        return keeps[0], "bank"

    fs.match(watched, "easy", rules, client=client)
    assert chasing == {"z"}


def test_a_function_may_tell_apart_sets_that_differ_only_in_name(client):
    rules = tiny("first", kinds={"a": KINDS["z"], "z": KINDS["z"]})

    def bold_with_a(keeps, hand, turn):
        return keeps[0], "roll" if "a" in hand and turn == 0 else "bank"

    one, other = (fs.Policy.of(name, rules) for name in (bold_with_a, "easy"))
    expected = [by_linear_algebra(rules, one, other), 1 - by_linear_algebra(rules, other, one)]
    exact = fs.match(one, other, rules, client=client)
    assert [exact.win_moving_first, exact.win_moving_second] == pytest.approx(expected, abs=2e-9)
    # Seat 0 wins in the games of an odd length.
    length = fs.course(other, one, rules, client=client).length.values
    assert length[1::2].sum() == pytest.approx(expected[1], abs=2e-9)


@pytest.mark.parametrize(
    ("sets", "settings"),
    [
        (["weighted,lucky,odd,pie,favourable,tengri", "devils-head*2,odd*3"], {"goal": 1500}),
        (
            ["pie,tengri", "odd*2"],
            {
                "goal": 600,
                "dice": 4,
                "end.rule": "final_turn",
                "penalty.points": 200,
                "penalty.floor": -200,
            },
        ),
    ],
)
def test_games_with_single_dice_end_as_solved(sets, settings, solved, client):
    solution, games = solved(fs.load_rules(PRESET, dice_sets=sets, settings=settings)), 40_000
    win = solution.win()
    played = fs.simulate(["optimal", "optimal"], solution, games=games, seed=2)
    assert played.seats[0].win == pytest.approx(win, abs=4 * (win * (1 - win) / games) ** 0.5)
    if solution.rules.dice < 6:
        exact = fs.match("optimal", "optimal", solution, client=client)
        assert (exact.win_moving_first, exact.win) == pytest.approx((win, 0.5), abs=1e-8)


@pytest.mark.parametrize("more", [{}, {"turn": {"must_roll_hot_dice": True, "min_bank": 200}}])
def test_expected_points_agree_with_the_plain_pass(more):
    rules = tiny("first", **more)
    plain, totals = PlainRules(rules.to_dict()), 50.0 * np.arange(3000)[:, None, None].repeat(2, 1)
    bank = np.where(totals >= 50 * plain.min_bank_steps, totals, -np.inf)
    for seat, hands in enumerate(plain.hands):
        best, _ = TurnPlayer(plain, plain.sets_by_seat[seat]).play(bank, np.full((2, 1), -30.0))
        table = fs.expect(rules, seat=seat, farkle_cost=30).table(up_to=2000)
        for row in table.itertuples():
            expected = best[row.turn // 50, hands.index(tuple(row.hand)), 0, 0]
            assert (row.expected, row.dice) == (pytest.approx(expected, rel=1e-10), len(row.hand))
        found = fs.expect(rules, seat=seat, farkle_cost=30, turn=100, hand="z*2")
        assert found.expected == pytest.approx(best[2, hands.index(("z", "z")), 0, 0], rel=1e-10)


@pytest.mark.parametrize(
    "view",
    [
        "--seat 0",
        "--table",
        "--gains",
        "--streaks",
        "--advise 15 --hand odd,fair",
        "--reach 500 --table",
        "--max-rolls 2",
        "--max-rolls 2 --lines",
    ],
)
def test_each_view_of_expect_names_the_dice(view):
    options = ["--rules", PRESET, "--set", "dice=3", "--first", "odd", *view.split()]
    assert re.search(r"\bfair\b.*\bodd\b", run("expect", *options).stdout)


def test_a_kind_stands_under_its_die_with_no_word_broken():
    for kind in fs.load_rules(PRESET).kinds:
        faces, letters, *label = drawn((1, 5), (kind, "fair")).splitlines()[4:]
        assert (faces.index("1"), faces.index("5")) == (letters.index("u"), letters.index("v"))
        assert re.findall("[a-z]+", " ".join(label).replace("fair", "")) == kind.split("-")


def test_a_person_says_which_die_where_that_matters():
    rules, roll = fs.load_rules(PRESET, dice_sets=["odd,tengri"]), read_roll("1J14")
    state = check_state(rules, hand="fair,tengri,odd,fair")
    assert read_move(rules, state, roll, "w r", None).keep.kinds == ("odd",)
    assert read_move(rules, state, roll, "11j b", None).keep.points == 1000
    slips = {
        "1 r": "Say which, as in (u or w|w or u)",
        "z": "one of uvwx",
        "uu": "one of",
        "x": "must score",
    }
    for typed, reason in slips.items():
        with pytest.raises(fs.InputError, match=reason):
            read_move(rules, state, roll, typed, None)


@pytest.mark.parametrize("seat", [0, 1])
def test_a_terminal_game_is_played_to_its_end(seat, solved):
    solution, lines = solved(tiny("final_turn", goal=1000)), []

    def answer(prompt):
        if choice := re.search(r"as in (\w+)", lines[-1]):
            return choice[1]
        return "all" if "which" in prompt else "b" if "(b)" in prompt else ""

    players = seat_players(["optimal"], solution, seat)
    TerminalGame(solution, players, Terminal(lines.append, answer, lambda: None), seed=3).run()
    shown = "\n".join(lines)
    assert re.search("You (win|lose)", shown)
    assert re.search(r"u +v +w\n +(a +z +z)" if seat == 0 else r"u +v +w\n +z +z +z", shown)
