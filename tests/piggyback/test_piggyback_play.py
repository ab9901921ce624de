"""Policies, matches, simulations and the terminal game under piggybacking."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game.odds import rolls
from farkle_solver.game.referee import Move, Referee
from farkle_solver.game.scoring import keeps
from farkle_solver.game.state_checks import check_state
from farkle_solver.play.seating import seat_players
from farkle_solver.play.terminal import Terminal, TerminalGame

ON = {"turn.piggyback": True}
TINY = {"dice": 2, "scoring.singles.1": 50, "scoring.singles.5": 100}
PENALTY = {"penalty.points": 50, "penalty.farkles": 2, "penalty.floor": -50}
GAMES = {
    "first": {"turn.min_bank": 100},
    "final_turn": {"end.rule": "final_turn", "end.tie": "split", "turn.piggyback": "on_board"},
    "equal_turns": PENALTY | {"end.rule": "equal_turns", "turn.must_roll_hot_dice": True},
    "exact": {"end.exact": True, "scoring.wins": ["66"], "dice": 3, "scoring.last_pair": 0},
    "free pairs": {"scoring.last_pair": 0, "end.rule": "final_turn", "turn.piggyback": True},
    "free pairs, exact": {"scoring.last_pair": 0, "end.exact": True, "scoring.wins": ["66"]},
    "wins": {"end.rule": "final_turn", "scoring.wins": ["66"], "turn.entry": 400},
}


def game(name):
    return fs.load_rules("basic", goal=250, settings=ON | TINY | GAMES[name])


def greedy(keeps, turn, dice, least, offered, rules):
    if offered:
        return "take" if turn * dice >= 200 else "fresh"
    is_forced = rules.turn.must_roll_hot_dice and keeps[0].dice_left == rules.dice
    return keeps[0], "roll" if is_forced or turn + keeps[0].points < max(least, 150) else "bank"


def plain_match(rules, policies):
    """Seat 0's chance, from a linear system over every state that the policies' play reaches."""
    states, rows = [check_state(rules)], []
    numbers = {states[0]: 0}
    for state in states:
        row, own = {"won": 0.0}, policies[state.seat]
        for roll, chance in rolls(rules, state.dice) if state.turn < 3000 else ():
            referee = Referee(rules)
            order = slice(None, None, 1 - 2 * state.seat)
            referee.scores = [state.score, state.opponent][order]
            referee.farkles = [state.farkles, state.opponent_farkles][order]
            referee.seat, referee.turn, referee.dice = state.seat, state.turn, state.dice
            referee.play(own.choose(state, roll)) if state.keeps(rules, roll) else referee.farkle()
            if referee.is_over:
                row["won"] += chance * {0: 1.0, 1: 0.0, None: 0.5}[referee.winner]
                continue
            if referee.offer and policies[referee.seat].takes(referee.offer):
                referee.take()
            if referee.state not in numbers:
                numbers[referee.state] = len(states)
                states.append(referee.state)
            row[numbers[referee.state]] = row.get(numbers[referee.state], 0.0) + chance
        rows.append(row)
    won = np.array([row.pop("won") for row in rows], float)
    moves = [(n, target, float(p)) for n, row in enumerate(rows) for target, p in row.items()]
    sources, targets, chances = map(np.array, zip(*moves, strict=True))
    bounds = np.zeros(len(rows)), np.ones(len(rows))
    while (bounds[1] - bounds[0]).max() > 1e-12:
        bounds = [won + np.bincount(sources, chances * b[targets], len(rows)) for b in bounds]
    return bounds[0][0]


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_a_match_agrees_with_a_linear_system_and_with_dice(name, solved, client):
    solution = solved(game(name))
    for pair in (("optimal", "points"), (greedy, "bank-at:100")):
        policies = [fs.Policy.of(policy, solution) for policy in pair]
        found = fs.match(*policies, solution, client=client)
        expected = [plain_match(solution.rules, policies[::order]) for order in (1, -1)]
        exact = found.win_moving_first, found.win_moving_second
        assert exact == pytest.approx((expected[0], 1 - expected[1]), abs=1e-8)
        played = fs.simulate(*policies, solution, games=6000, seed=1)
        for chance, estimate in zip(
            exact, (played.moving_first, played.moving_second), strict=True
        ):
            assert abs(estimate.win - chance) < estimate.high - estimate.low


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["basic", "playmonster"])
def test_the_best_play_against_itself_wins_as_solved(preset, solved, client):
    solution = solved(fs.load_rules(preset, goal=2000, settings=ON))
    found = fs.match("optimal", "optimal", solution, client=client)
    assert found.win_moving_first == pytest.approx(solution.opening, abs=1e-8)
    (first, _) = fs.simulate(["optimal"] * 2, solution, games=20_000, seed=1).seats
    assert abs(first.win - solution.opening) < first.high - first.low


def test_each_kind_of_policy_answers_an_offer(solved):
    rules = fs.load_rules("basic", goal=1000, settings=ON)
    rich, poor = {"opponent": 800, "turn": 800, "dice": 4}, {"opponent": 50, "turn": 50, "dice": 1}
    for name in ("optimal", "points", "bank-at:300", "medium", greedy):
        policy = fs.Policy.of(name, solved(rules))
        assert (policy.offer(**rich), policy.offer(**poor)) == ("take", "fresh")
    assert fs.Policy.of(lambda keeps: (keeps[0], "bank"), rules).offer(**rich) == "fresh"
    with pytest.raises(fs.InputError, match=r'on an offer, turn 800.*return "take" or "fresh"'):
        fs.Policy.of(lambda keeps, turn, offered: "yes", rules).offer(**rich)


def test_a_function_that_takes_by_chance_has_no_exact_match(client):
    def fickle(keeps, offered):
        return random.choice(["take", "fresh"]) if offered else (keeps[0], "bank")

    with pytest.raises(fs.InputError, match=r"uses chance|draws random numbers"):
        fs.match(fickle, "points", fs.load_rules("basic", goal=200, settings=ON), client=client)


def test_the_referee_offers_only_what_was_just_banked_and_only_to_who_may_take_it():
    referee = Referee(fs.load_rules("basic", settings={"turn.piggyback": "on_board"}))
    bank = Move(keeps(referee.rules, (1, 1, 1, 2, 3, 4))[0], "bank")
    referee.play(bank)
    assert referee.offer is None
    referee.play(bank)
    assert referee.offer == replace(referee.state, turn=1000, dice=3)
    referee.take()
    referee.play(Move(keeps(referee.rules, (2, 3, 5))[0], "bank"))
    assert (referee.scores, referee.offer.turn, referee.offer.dice) == ([2050, 1000], 1050, 2)
    referee.farkle()
    assert referee.offer is None


def test_a_person_is_asked_about_an_offer_and_told_of_a_bad_answer(solved):
    solution, lines = solved(fs.load_rules("basic", goal=1000, settings=ON)), []
    replies = iter(["what", "hint", "take"])

    def answer(prompt):
        lines.append(prompt)
        return next(replies, "quit") if prompt.startswith("Take") else "quit"

    players = seat_players(["bank-at:0"], solution, 1)
    TerminalGame(solution, players, Terminal(lines.append, answer, lambda: None), seed=1).run()
    text = "\n".join(lines)
    turn, dice = map(int, re.search(r"Take (\d+) with (\d) d", text).groups())
    offer = solution.offer(opponent=turn, turn=turn, dice=dice)
    assert "Try again: type t" in text
    assert f"fresh   {offer.fresh:.2%}  best" in text
    assert f"You take {turn} with {dice} d" in text
    assert f"{offer.fresh - offer.take:.2%}  At 0 against {turn}, you were offered" in text


def test_the_scoreboard_counts_an_offer_worth_taking(solved):
    solution, lines = solved(fs.load_rules("basic", goal=1000, settings=ON)), []
    for seed in range(10):
        players = seat_players(["optimal", "bank-at:300"], solution)
        TerminalGame(solution, players, Terminal(lines.append, None, lambda: None), seed=seed).run()
    pattern = r"> optimal +(\d+) +([\d.]+%)\n  bank-at:300 +(\d+) .*\n  They take (\d+) with (\d)"
    score, shown, opponent, turn, dice = re.search(pattern, "\n".join(lines)).groups()
    state = {"score": score, "opponent": opponent, "turn": turn, "dice": dice}
    assert shown == f"{solution.offer(**{k: int(v) for k, v in state.items()}).take:.2%}"
