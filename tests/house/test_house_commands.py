"""The commands under the house rules: advice, tables, points, the sheet and a game at the table."""

import random
import re

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_solver.game.referee import Move, Referee, roll_hand
from farkle_solver.game.state_checks import check_state
from farkle_solver.play.seating import YOU, Player
from farkle_solver.play.terminal import Terminal, TerminalGame
from farkle_solver.play.typed_moves import read_move
from in_process import as_csv, as_json, run
from plain_solver import WIN, PlainRules, TurnPlayer

FORCED = {"turn.must_roll_hot_dice": True}
EXACT = fs.load_rules("basic", goal=500, settings=FORCED | {"end.exact": True, "turn.entry": 300})
WINS = fs.load_rules("basic", goal=500, settings=FORCED | {"scoring.wins": ["111111"]})
JOINS = fs.load_rules("kingdom-come", goal=1500, settings={"turn.add_to_sets": True})
CHASED = fs.load_rules(
    "greed", goal=300, settings={"scoring.wins": ["223"], "scoring.last_pair": 0}
)


def test_six_ones_win_for_certain_although_hot_dice_are_forced(solved):
    (play,) = solved(WINS).plays("111111", opponent=450)
    assert (play.win, play.lose, play.action) == (1, 0, "bank")


def test_fifty_short_of_an_exact_goal_a_lone_one_is_a_farkle(solved):
    solution = solved(EXACT)
    (play,) = solution.plays("123466", score=450)
    assert (play.keep, play.action, play.win) == (
        [],
        None,
        solution.plays("223466", score=450)[0].win,
    )
    shown = run("advise", 123466, "--score", 450, "--store", solution.store).stdout
    assert shown.startswith("Farkle: nothing scores without passing the goal.")


def test_landing_wins_whatever_the_minimum_and_hot_dice(solved):
    solution = solved(EXACT.with_settings({"turn.min_bank": 300}))
    assert [(p.win, p.action) for p in solution.plays("5", score=400, turn=50)] == [(1, "bank")]
    table = solution.table(score=400, up_to=1000)
    assert table.turn.max() == 100
    assert set(table[table.turn == 100].action) == {"bank"}


def test_a_chaser_who_is_far_behind_plays_for_the_winning_roll(solved):
    solution = solved(CHASED)
    assert solution.plays("22334", opponent=90_000)[0].win == 1
    assert 0.01 < solution.win(opponent=90_000) == pytest.approx(solution.lose(turn=90_000, dice=1))


@pytest.mark.parametrize("rules", [EXACT, JOINS], ids=["exact", "open sets"])
def test_the_dataset_agrees_with_the_table(rules, solved):
    solution = solved(rules)
    turn = solution.to_xarray().sel(seat=0, score=100, opponent=250).squeeze().compute()
    for row in solution.table_rows(score=100, opponent=250, up_to=400):
        if not getattr(row, "open_set", ""):
            cell = turn.sel(turn=row.turn, dice=row.dice)
            assert cell.win == pytest.approx(row.win, rel=1e-12)
            assert (cell.action, cell.reachable) == (row.action == "bank", row.reachable)


def test_each_row_of_a_table_names_its_open_set(solved):
    solution = solved(JOINS)
    rows = as_csv("table", "--store", solution.store, "--up-to", 400)
    assert len(rows) == 9 * (6 + 6 * 6)
    for row in rows[::11]:
        state = {"turn": int(row["turn"]), "dice": int(row["dice"]), "open_set": row["open_set"]}
        assert float(row["win"]) == solution.win(**state)
    shown = run("table", "--store", solution.store, "--open-set", 4444).stdout.splitlines()
    assert shown[0].split() == ["turn", "2", "dice", "1", "die"]
    assert shown[1].split()[1] == f"{solution.win(open_set='4444'):.6f}*"
    assert solution.advise("425", open_set="444").open_set.tolist()[0] == "4444"


@pytest.mark.parametrize("rules", [EXACT, WINS, JOINS, fs.load_rules("pig")])
def test_the_first_release_is_told_that_the_store_is_newer(rules, solved):
    assert xr.open_zarr(solved(rules).store).attrs["format_version"] == 2


def test_pig_holds_at_twenty():
    """Knizia's rule, which Neller and Presser (2004) report."""
    assert as_json("expect", "--rules", "pig")["bank_at"] == {"1": 20}
    assert len(as_csv("expect", "--rules", "pig", "--table")) == 22


@pytest.mark.parametrize("view", [[], ["--table"], ["--streaks"], ["--max-rolls", 2]])
def test_expect_prints_no_hand_that_cannot_occur(view):
    only_triples = ["--rules", "basic", "--set", "dice=5", "--set", "scoring.singles={}"]
    shown = run("expect", *only_triples, *view).stdout
    assert re.findall(r"(\d) di", shown) == ["5", "2"]


@pytest.mark.parametrize(
    "settings",
    [
        {"turn.add_to_sets": True, "scoring.last_pair": 0, "turn.min_bank": 350},
        {"dice": 2, "scoring.last_pair": 0},
        {"dice": 3, "scoring.last_pair": 250, "scoring.wins": ["234"], "end.exact": True},
    ],
)
def test_the_strategy_for_points_agrees_with_a_plain_turn(settings):
    rules = fs.load_rules("basic", settings={"dice": 5, "scoring.larger_sets": "add"} | settings)
    plain = PlainRules(rules.with_settings({"scoring.wins": []}).to_dict())
    totals = np.arange(700.0)[:, None, None] * rules.step * WIN

    def expected(cost):
        bank = np.where(totals[:, :1] < rules.turn.min_bank, -np.inf, totals)
        return TurnPlayer(plain, plain.score_sets).play(bank, -cost * WIN)[0][0, -1, 0, 0]

    found = fs.expect(rules, farkle_cost=7)
    assert found.expected == pytest.approx(expected(7), rel=1e-9)
    assert found.farkle_probability == pytest.approx((expected(7) - expected(7.001)) * 1000)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules",
    [
        CHASED,
        fs.load_rules("pig", goal=30),
        fs.load_rules("basic", goal=2000, settings={"dice": 8}),
    ],
)
def test_a_sheet_comes_near_the_best_play(rules, solved, client):
    assert 0.47 < fs.sheet(solved(rules), client=client).match.win <= 0.5 + 1e-8


@pytest.mark.slow
def test_bounds_hold_with_the_rules_that_keep_their_proof(solved, client):
    settings = {"scoring.wins": ["2233"], "scoring.last_pair": 0, "turn.add_to_sets": True}
    rules = fs.load_rules("facebook", goal=500, floor=-500, settings=settings)
    found, deep = fs.bounds(rules, client=client), solved(fs.load_rules(rules, floor=-2500))
    assert found.lower < deep.opening < found.upper < found.lower + 0.01


@pytest.mark.parametrize("rules", [EXACT, CHASED, JOINS], ids=["exact", "wins", "open sets"])
def test_the_referee_s_games_end_as_the_solved_chances_say(rules, solved):
    policy, generator, games, wins = (
        fs.Policy.of("optimal", solved(rules)),
        random.Random(0),
        400,
        0,
    )
    for _ in range(games):
        referee = Referee(rules)
        while not referee.is_over:
            state = referee.state
            roll = roll_hand(rules, state.seat, state.dice, state.hand, generator)
            if state.keeps(rules, roll):
                referee.play(policy.choose(state, roll))
            else:
                referee.farkle()
        wins += referee.winner == 0
        assert max(referee.scores) == rules.goal or not rules.end.exact
    assert wins / games == pytest.approx(solved(rules).opening, abs=0.08)


def test_a_winning_roll_ends_the_game_even_in_a_last_turn():
    referee = Referee(CHASED)
    referee.play(Move(referee.state.keeps(CHASED, (1, 1, 1, 2, 3))[0], "bank"))
    referee.play(Move(*referee.state.keeps(CHASED, (2, 2, 3, 3, 4)), "roll"))
    assert (referee.is_over, referee.winner, referee.scores) == (True, 1, [1000, 0])


def test_a_typed_keep_that_passes_the_goal_is_explained():
    with pytest.raises(fs.InputError, match="15 would pass the goal, which is 100 away"):
        read_move(EXACT, check_state(EXACT, score=400, dice=3), (1, 2, 5), "15 b", None)


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (EXACT, "To go: "),
        (CHASED, "keep 223 and win"),
        (JOINS, "Open set: "),
        (fs.load_rules("pig"), "roll 1 die"),
    ],
)
def test_games_at_the_terminal_run_to_their_end(rules, words, solved):
    said, rng = [], random.Random(0)
    terminal = Terminal(said.append, lambda _: rng.choice(["all r", "b", "hint"]), lambda: None)
    players = [Player(YOU, None), Player("points", fs.Policy.of("points", rules))]
    for seed in range(12):
        TerminalGame(solved(rules), players, terminal, seed=seed).run()
    assert words in "\n".join(said)
    assert sum(line.startswith(("\nYou win!", "\nYou lose.")) for line in said) == 12
