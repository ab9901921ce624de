"""The strategy for points, against plain loops that share no code with it."""

import functools
import itertools
import math
from collections import Counter

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game.playable import can_roll_for_ever
from farkle_solver.game.scoring import keeps
from farkle_solver.points.table import horizon, points_table
from in_process import run
from marking import slow_but
from plain_solver import PlainRules
from random_rules import random_rules

FORCED = {"turn.must_roll_hot_dice": True}
THREE_DICE = {"dice": 3}


def rules_of(preset, settings=None):
    return fs.load_rules(preset, settings=settings)


def plain_turn(data, least, cost, top):
    """{(row, dice): (worth, chance of a farkle, banks, worth of rolling)}, cut off at `top`."""
    plain, found = PlainRules(data), {}
    hands = {n: [(o, float(p)) for o, p in sets.items()] for n, sets in plain.score_sets.items()}
    for row in range(top - 1, -1, -1):
        for dice, sets in hands.items():
            worth = risk = 0.0
            for options, chance in sets:
                after = [
                    found.get((row + steps, left), ((row + steps) * plain.step, 0.0))
                    for steps, left in options
                ]
                best = max(after, key=lambda cell: (cell[0], -cell[1]), default=(-cost, 1.0))
                worth, risk = worth + chance * best[0], risk + chance * best[1]
            total = row * plain.step
            may_bank = row >= least and not (plain.must_roll_hot_dice and dice == plain.dice)
            banks = may_bank and total >= worth * (1 - 1e-12)
            found[row, dice] = (total, 0.0, True, worth) if banks else (worth, risk, False, worth)
    return found


@pytest.mark.parametrize("seed", slow_but(range(80), range(8)))
def test_random_rules_match_a_plain_pass(seed):
    data = random_rules(seed)
    rules, plain = fs.Rules.from_dict(data), PlainRules(data)
    if can_roll_for_ever(rules):
        with pytest.raises(fs.InputError, match="for ever"):
            fs.expect(rules)
        return
    cost, step = 1.37 * (seed % 3) * rules.step, rules.step
    found = fs.expect(rules, farkle_cost=cost)
    last = min(found._table.steady + 5, 300)
    want = plain_turn(data, plain.entry_steps, cost, last + 2 * horizon(rules) + plain.entry_steps)
    start = want[0, rules.dice]
    assert (found.expected, found.farkle_probability) == pytest.approx(start[:2], rel=1e-9)
    for cell in found.table(up_to=last * step).itertuples():
        worth, _, banks, rolled = want[cell.turn // step, cell.dice]
        assert (cell.expected, cell.turn + cell.gain) == pytest.approx((worth, rolled), abs=1e-8)
        assert cell.action == ("bank" if banks else "roll")
    for row, dice in [(1, 1), (last // 2, rules.dice), (last, rules.dice - 1)]:
        there = fs.expect(rules, farkle_cost=cost, turn=row * step, dice=dice)
        assert (there.expected, there.farkle_probability) == pytest.approx(want[row, dice][:2])


@pytest.mark.parametrize(
    "settings",
    [
        FORCED,
        FORCED | {"scoring.nothing": 100},
        {"scoring.nothing": 100, "turn.must_take_all": True},
        {"scoring.combos": {"".join(pair): 50 for pair in itertools.combinations("12346", 2)}},
    ],
)
def test_high_totals_continue_the_table(settings):
    rules = rules_of("basic", THREE_DICE | settings)
    table = points_table(rules, farkle_cost=30)
    far = table.steady + 200
    want = plain_turn(rules.to_dict(), 1, 30, far + 800)
    for row, dice in itertools.product(range(far), (1, 2, 3)):
        assert table.at(row, dice - 1) == pytest.approx(want[row, dice][0], rel=1e-12)
        assert table.banks[min(row, table.steady), dice - 1] == want[row, dice][2]


@pytest.mark.parametrize(
    ("preset", "expected", "long_run"),
    [("facebook", 548.736282, 545.902143), ("basic", 446.571440, 446.571440)],
)
def test_independently_computed_figures(preset, expected, long_run):
    found = fs.expect(preset)
    assert (found.expected, found.long_run) == pytest.approx((expected, long_run), abs=5e-7)


def test_a_farkle_cost_gives_the_raw_and_the_corrected_figure():
    found = fs.expect("zilch", farkle_cost=500)
    assert found.expected == pytest.approx(547.157, abs=5e-4)
    assert found.corrected_expected == pytest.approx(613.230640, abs=2e-6)
    assert found.long_run == pytest.approx(620.855, abs=5e-4)
    assert found.bank_at == {1: 300, 2: 300, 3: 300, 4: 550, 5: 2650, 6: None}


def test_the_endless_tail_holds_at_any_total():
    found = fs.expect("zilch", turn=10**9)
    assert found.expected - 10**9 == pytest.approx(478.237, abs=5e-4)
    assert found.farkle_probability == 0


def test_the_entry_applies_only_at_a_score_of_0_and_not_in_the_long_run():
    opening, later = fs.expect("playmonster"), fs.expect("playmonster", score=500)
    assert (opening.bank_at[2], later.bank_at[2]) == (500, 250)
    assert opening.long_run == later.expected == pytest.approx(542.063, abs=5e-4)


def test_an_entry_out_of_reach_is_a_sure_farkle():
    found = fs.expect(rules_of("greed", {"turn.entry": 200_000}), farkle_cost=10)
    assert (found.expected, found.farkle_probability) == pytest.approx((-10, 1))
    assert set(found.bank_at.values()) == {200_000}


def test_heavily_loaded_dice_bank_where_one_more_roll_stops_paying():
    rules = rules_of("basic", {"weights": [5, 1, 1, 1, 1, 1]})
    sets = PlainRules(rules.to_dict()).score_sets[6]
    gain = sum(chance * max(options)[0] for options, chance in sets.items() if options)
    farkle = sum(chance for options, chance in sets.items() if not options)
    assert fs.expect(rules).bank_at[6] == math.ceil(gain / farkle) * 50


@pytest.mark.parametrize("streak", [1, 2, 4])
def test_no_choice_of_costs_beats_the_long_run(streak):
    rules = rules_of("basic", THREE_DICE | {"penalty.points": 2000, "penalty.farkles": streak})
    found = fs.expect(rules)

    def average(turns):
        points = count = 0.0
        reached = 1.0
        for risk, banked in turns:
            points, count, reached = points + reached * banked, count + reached, reached * risk
        return (points - reached * 2000) / count

    columns = ["farkle_probability", "corrected_expected"]
    tried = found.sweep(range(2001))[columns].round(11).drop_duplicates().to_numpy().tolist()
    best = max(map(average, itertools.product(tried, repeat=streak)))
    assert found.long_run == pytest.approx(best, abs=1e-6)
    assert average(found.streaks()[columns].to_numpy()) == pytest.approx(found.long_run)


def test_zilch_has_a_strategy_for_each_streak():
    streaks = fs.expect("zilch").streaks()
    assert list(streaks.farkle_probability) == pytest.approx([0.193326, 0.170988, 0.132148], 1e-5)
    assert [bank_at[5] for bank_at in streaks.bank_at] == [3150, 3050, 2650]


def test_a_long_streak_makes_the_penalty_vanish():
    found = fs.expect(rules_of("zilch", {"penalty.farkles": 1000}))
    assert found.long_run == pytest.approx(found.expected, rel=1e-12)


def rolled_out(rules, least, cost):
    """The worth of rolling, over all 6^n ordered rolls, with every scoring die taken."""
    total = sum(rules.weights)

    @functools.cache
    def outcomes(dice):
        found = Counter()
        for roll in itertools.product(range(1, 7), repeat=dice):
            if chance := math.prod(rules.weights[face - 1] / total for face in roll):
                taken = [(len(k.faces), k.points, k.dice_left) for k in keeps(rules, roll)]
                found[max(taken, default=None)] += chance
        return found

    @functools.cache
    def worth(turn, dice, rolls):
        result = 0.0
        for taken, chance in outcomes(dice).items():
            choices = [-cost]
            if taken:
                after, left = turn + taken[1], taken[2]
                if after >= least and not (rules.turn.must_roll_hot_dice and left == rules.dice):
                    choices.append(after)
                if rolls > 1:
                    choices.append(worth(after, left, rolls - 1))
            result += chance * max(choices)
        return result

    return worth


@pytest.mark.parametrize(
    ("preset", "settings", "least", "cost"),
    [
        ("playmonster", {"turn.entry": 0}, 0, 0),
        ("zilch", FORCED, 300, 72),
        ("greed", {"weights": [3, 1, 0, 1, 2, 1]}, 300, 0),
    ],
)
def test_the_roll_limit_matches_brute_force(preset, settings, least, cost):
    rules = rules_of(preset, settings)
    found, worth = fs.expect(rules, farkle_cost=cost), rolled_out(rules, least, cost)
    for rolls in (1, 2, 3, 5):
        table = found.limited(rolls)
        assert len(table) == 9 * rules.dice
        want = [worth(turn, dice, rolls) for turn, dice in zip(table.turn, table.dice, strict=True)]
        assert list(table.expected) == pytest.approx(want, rel=1e-10)


def test_many_rolls_are_as_no_limit():
    rules = rules_of("facebook", {"turn.must_take_all": True})
    found = fs.expect(rules)
    assert found.limited(1000).expected[0] == pytest.approx(found.expected, rel=1e-12)


def test_lines_state_their_true_worst_error():
    found = fs.expect("playmonster", score=500)
    assert found.lines(1).worst_error.max() < 1e-9  # one roll is linear in the total
    exact, lines = found.limited(2, up_to=600), found.lines(2, up_to=600)
    for line in lines.itertuples():
        values = exact[exact.dice == line.dice]
        errors = (line.slope * values.turn + line.intercept - values.expected).to_numpy()
        assert line.worst_error == pytest.approx(np.abs(errors).max(), abs=1e-9)
        (at_worst,) = np.abs(errors)[values.turn == line.worst_turn]
        assert at_worst == pytest.approx(line.worst_error, abs=1e-9)
        # The line of one roll fewer is exact, so a chained one meets both ends.
        balance = errors[[0, -1]] if line.fit == "chained" else [errors.sum(), errors @ values.turn]
        assert balance == pytest.approx([0, 0], abs=1e-6)
    assert lines.worst_error.max() > 1


@pytest.mark.parametrize("settings", [{}, FORCED])
def test_the_safest_way_is_the_limit_of_a_dear_farkle(settings):
    rules = rules_of("facebook", settings)
    reach = fs.expect(rules).reach(980)
    dear = fs.expect(rules.with_settings({"turn.min_bank": 1000}), farkle_cost=5e7)
    assert reach.total == 1000
    assert reach.chance == pytest.approx(1 - dear.farkle_probability, abs=1e-8)
    last = reach.table().tail(6)
    assert list(last.action) == ["roll" if settings else "bank"] + ["bank"] * 5


def test_advice_for_points_and_for_safety():
    def first(frame):
        return frame.points[0], frame.action[0]

    assert first(fs.expect("zilch").advise("111144")) == (1500, "roll")
    assert first(fs.expect("zilch", turn=500).advise("111144")) == (2000, "bank")
    assert first(fs.expect("zilch").advise("333526")) == (50, "roll")
    assert first(fs.expect("zilch").reach(300).advise("333526")) == (350, "bank")
    assert fs.expect("facebook", farkle_cost=7).advise("234").expected.tolist() == [-7]


@pytest.mark.parametrize(
    "options", ["--dice-set odd*2 --set dice=3", "--set turn.add_to_sets=true --set dice=4"]
)
def test_piggybacking_changes_no_answer_about_points(options):
    game = ["expect", "--rules", "kingdom-come-2", *options.split()]
    views = ["", "--table", "--gains", "--advise 115", "--streaks", "--sweep 2", "--reach 500"]
    for view in map(str.split, [*views, "--max-rolls 2", "--max-rolls 2 --lines"]):
        offered = run(*game, *view, "--set", "turn.piggyback=true")
        assert offered.stdout == run(*game, *view).stdout


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: fs.expect(rules_of("basic", {"weights": [1, 0, 0, 0, 1, 0]})), "for ever"),
        (lambda: fs.expect(rules_of("zilch", {"penalty.farkles": 1001})), "penalty.farkles"),
        (lambda: fs.expect(farkle_cost=-1), "^farkle_cost must be from 0 to"),
        (lambda: fs.expect(farkle_cost=math.nan), "from 0 to"),
        (lambda: fs.expect(turn=10**30), "^turn must be"),
        (lambda: fs.expect().reach(10**9), "at most 5,000,000"),
        (lambda: fs.expect().sweep(itertools.count()), "10,001 costs: change costs"),
        (lambda: fs.expect().sweep([-1]), "^each of costs must be"),
        (lambda: fs.expect().reach(0), "^total must be"),
        (lambda: fs.expect().table(up_to=-50), "^up_to must be"),
        (lambda: fs.expect().limited(0), "^max_rolls must be"),
        (lambda: fs.expect().lines(2, up_to=0), "two totals: give up_to=50 "),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(fs.InputError, match=message):
        ask()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--farkle-cost -1", "--farkle-cost must be"),
        ("--sweep inf", "change --sweep or --sweep-step"),
        ("--reach 0", "--reach must be"),
        ("--table --up-to -50", "--up-to must be"),
        ("--max-rolls 0", "--max-rolls must be"),
        ("--max-rolls 2 --lines --up-to 0", "give --up-to 50 "),
    ],
)
def test_the_commands_refusals_name_its_flags(arguments, message):
    assert message in run("expect", *arguments.split(), status=2).stderr
