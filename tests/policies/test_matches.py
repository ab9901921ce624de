import copy
import random

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game.odds import rolls
from farkle_solver.game.referee import Referee
from farkle_solver.game.scoring import keeps
from farkle_solver.points.table import points_table
from farkle_solver.policies.named.functions import as_function
from farkle_solver.solver.sweeps import costs as sweep_costs
from marking import slow_but
from random_rules import random_rules

PENALTY = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": -50}
NO_FARKLES = {"weights": [1, 0, 0, 0, 1, 0]}


def tiny(rule="first", goal=250, **more):
    settings = {"dice": 2, "weights": [2, 1, 0, 0, 2, 0], "end.rule": rule}
    return fs.load_rules("basic", goal=goal, settings=settings | more)


def chances(result):
    return pytest.approx([result.win_moving_first, result.win_moving_second], abs=2e-9)


def by_linear_algebra(rules, first, second):
    """Seat 0's chance, from the Markov chain of every position that the referee can reach."""
    waiting, numbers, links, won = [Referee(rules)], {Referee(rules).state: 0}, [], {}
    for number, referee in enumerate(waiting):
        for roll, chance in rolls(rules, referee.dice):
            after = copy.copy(referee)
            after.scores, after.farkles = list(referee.scores), list(referee.farkles)
            if keeps(rules, roll):
                after.play((first, second)[referee.seat].choose(referee.state, roll))
            else:
                after.farkle()
            if after.is_over:
                won[number] = won.get(number, 0) + chance * {0: 1, 1: 0, None: 0.5}[after.winner]
                continue
            if after.state not in numbers:
                numbers[after.state] = len(waiting)
                waiting.append(after)
            links.append((number, numbers[after.state], float(chance)))
    matrix = np.eye(len(waiting))
    for row, column, chance in links:
        matrix[row, column] -= chance
    return np.linalg.solve(matrix, [float(won.get(i, 0)) for i in range(len(waiting))])[0]


def moody(roll, score, opponent, farkles, opponent_farkles, seat, turn, least, keeps):
    """Reads everything, chooses by the faces, and may roll on past the goal."""
    keep = keeps[(sum(roll) + seat + opponent_farkles) % len(keeps)]
    wanted = 100 + (opponent - score) // 2 - 50 * farkles + 50 * seat
    return keep, "bank" if turn + keep.points >= max(least, min(wanted, 300)) else "roll"


@pytest.mark.parametrize(
    "rules",
    [
        pytest.param(tiny(**PENALTY), marks=pytest.mark.slow),
        tiny(**{"turn.entry": 150}),
        pytest.param(
            tiny("final_turn", 200, **PENALTY, **{"end.tie": "split"}), marks=pytest.mark.slow
        ),
        pytest.param(
            tiny("equal_turns", **{"end.tie": "chaser", "turn.min_bank": 100}),
            marks=pytest.mark.slow,
        ),
    ],
)
def test_a_match_agrees_with_the_referees_markov_chain(rules, client):
    one, other = fs.Policy.of(moody, rules), fs.Policy.of("bank-at:150", rules)
    expected = [by_linear_algebra(rules, one, other), 1 - by_linear_algebra(rules, other, one)]
    assert chances(fs.match(one, other, rules, client=client)) == expected


@pytest.mark.slow
def test_points_against_optimal_under_basic(solved, client):
    result = fs.match("points", "optimal", solved(fs.load_rules("basic")), client=client)
    assert result.win_moving_first == pytest.approx(0.513812, abs=5e-7)
    assert result.win_moving_second == pytest.approx(0.438470, abs=5e-7)


def erratic(seed):
    def play(keeps, turn, least, rules):
        choice = random.Random(hash((seed, turn, keeps)))
        keep = choice.choice(keeps)
        forced = rules.turn.must_roll_hot_dice and keep.dice_left == rules.dice
        banks = turn + keep.points >= least and not forced and choice.random() < 0.8
        return keep, "bank" if banks else "roll"

    return play


@pytest.mark.parametrize("seed", slow_but(range(40), [2]))
def test_nothing_beats_optimal(seed, tmp_path, client):
    # Some of these converge slowly, and their error would be several times the usual tolerance.
    solution = fs.solve(fs.Rules.from_dict(random_rules(seed)), tmp_path, client=client, tol=1e-11)
    best = [solution.opening, 1 - solution.opening]
    assert chances(fs.match("optimal", "optimal", solution, client=client)) == best
    for policy in (f"bank-at:{(1 + seed % 4) * solution.rules.step}", erratic(seed)):
        result = fs.match(policy, "optimal", solution, client=client)
        assert result.win_moving_first <= best[0] + 2e-9
        assert result.win_moving_second <= best[1] + 2e-9


@pytest.mark.parametrize(
    "rules",
    [
        pytest.param(
            tiny(goal=400, dice=3, **PENALTY, **{"turn.min_bank": 150}), marks=pytest.mark.slow
        ),
        pytest.param(
            tiny(goal=300, dice=3, weights=[1] * 6, **{"turn.must_roll_hot_dice": True}),
            marks=pytest.mark.slow,
        ),
        pytest.param(tiny("final_turn", 300, weights=[1, 4, 0, 0, 1, 0]), marks=pytest.mark.slow),
        # Keeping a 1 is as good as any other keep, so only the rules for ties choose.
        tiny(goal=150, dice=3, **{"turn.min_bank": 250, "scoring.triples": [0] * 6}),
    ],
)
@pytest.mark.slow
def test_optimal_follows_the_advice(rules, solved, client):
    solution = solved(rules)
    advised = as_function(fs.Policy.of("optimal", solution))
    expected = fs.match("bank-at:100", advised, solution, client=client)
    result = fs.match("bank-at:100", "optimal", solution, client=client)
    assert chances(result) == [expected.win_moving_first, expected.win_moving_second]


def test_points_plays_its_table(client):
    rules = fs.load_rules(
        "playmonster",
        goal=1000,
        settings={"dice": 3, "end.rule": "first", "scoring": {"singles": {"1": 100, "5": 50}}},
    )
    tables = {least: points_table(rules, score=s, rows=99) for least, s in ((500, 0), (50, 50))}

    def by_the_table(keeps, turn, least, needed):
        def cell(keep):
            return (turn + keep.points) // 50, keep.dice_left - 1

        if turn + keeps[0].points >= needed:
            return keeps[0], "bank"
        keep = max(keeps, key=lambda keep: tables[least].expected[cell(keep)])
        return keep, "bank" if tables[least].banks[cell(keep)] else "roll"

    expected = fs.match(by_the_table, "bank-at:200", rules, client=client)
    result = fs.match("points", "bank-at:200", rules, client=client)
    assert chances(result) == [expected.win_moving_first, expected.win_moving_second]


@pytest.mark.slow
def test_chunks_do_not_change_a_match(solved, client, monkeypatch):
    solution = solved(tiny("equal_turns", 600, **PENALTY))
    whole = fs.match(moody, "optimal", solution, client=client)
    monkeypatch.setattr(sweep_costs, "choose_chunk_steps", lambda rules, workers: 5)
    cut = fs.match(moody, "optimal", solution, client=client)
    assert chances(cut) == [whole.win_moving_first, whole.win_moving_second]


def never_banks(keeps):
    return keeps[0], "roll"


def test_one_who_never_banks_never_wins(solved, client):
    for opponent in ("optimal", "bank-at:100"):
        result = fs.match(never_banks, opponent, solved(tiny(**PENALTY)), client=client)
        assert (result.win_moving_first, result.win_moving_second) == (0, 0)


@pytest.mark.parametrize("rules", [tiny(), tiny(**PENALTY)])
def test_a_pair_that_never_finishes_gets_no_number(rules, client):
    with pytest.raises(fs.InputError, match=r"^Games between never_banks and never_banks never"):
        fs.match(never_banks, never_banks, rules, client=client)


def test_nor_does_a_pair_that_only_sometimes_finishes(client):
    def stalls_at_100(keeps, score):
        return keeps[0], "roll" if score == 100 else "bank"

    # A roll that scores gives 100 one time in 3, and 50 one time in 6. Both players must stall.
    share = (1 / 3 + 1 / 6**2) ** 2
    with pytest.raises(fs.InputError, match=f"About {share:.0%} of the games .* never finish"):
        fs.match(stalls_at_100, stalls_at_100, tiny(), client=client)


def test_a_pair_that_all_but_never_finishes_is_refused(client):
    rules = tiny(goal=1500, weights=[1] * 6, **PENALTY)
    with pytest.raises(fs.InputError, match=r"more than 1,000 sweeps.*dice: simulate"):
        fs.match("bank-at:1500", "bank-at:1500", rules, client=client)


def test_rolling_on_for_ever_is_refused(client):
    with pytest.raises(fs.InputError, match="never_banks rolls on for ever"):
        fs.match(never_banks, "bank-at:100", tiny(**NO_FARKLES), client=client)


def test_a_function_that_reads_too_much_is_refused_before_any_call():
    def greedy(roll, score, opponent, farkles):
        raise AssertionError("called")

    with pytest.raises(
        fs.InputError, match=r"50,000,000 times.*score, opponent, farkles.*simulate"
    ):
        fs.match(greedy, "points", fs.load_rules(floor=-2500))


def test_a_function_is_tabulated_once(client, monkeypatch):
    # The check for chance asks again on purpose.
    monkeypatch.setattr(
        "farkle_solver.policies.exact.consistency.Consistency._repeat", lambda *_: None
    )
    asked = []

    def once(roll, turn, keeps):
        asked.append((roll, turn))
        return keeps[0], "bank" if turn else "roll"

    fs.match(once, "bank-at:100", tiny("equal_turns"), client=client)
    assert len(asked) == len(set(asked)) > 5


def test_a_subclass_is_a_policy_too(client):
    class Copy(fs.Policy):
        def choose(self, state, roll):
            return original.choose(state, roll)

    original = fs.Policy.of("bank-at:100", tiny())
    result = fs.match(Copy("copy", tiny()), original, tiny(), client=client)
    assert result.win == 0.5 < result.win_moving_first
    with pytest.raises(fs.InputError, match="made for other rules"):
        fs.match(original, original, "basic")
