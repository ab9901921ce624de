"""`expect`, the ranking of dice, comparisons, studies, bounds and plots, under a variant."""

from functools import cache

import pytest
from matplotlib.figure import Figure

import farkle_solver as fs
from farkle_solver.game.odds import rolls
from farkle_solver.game.referee import Move, after_keep
from farkle_solver.game.state_checks import check_state
from farkle_solver.game.winning import for_points
from in_process import as_json, run
from nasty_variants import Nasty, Scores, Turns, nasty
from refereed_games import JOKER

slow = pytest.mark.slow
FAR = 5000  # points that no turn gains, but once in 1e15


class Circling(fs.Variant):
    """A last die must be rolled until it shows a 5, and a 1 leaves it in the hand."""

    def options(self, roll, memory, usual):
        if roll == (1,):
            return [fs.Option((), 100, then="roll")]
        return [fs.Option((), 0, "spared")] if roll == (2,) and memory is None else usual


def by_hand(rules, worth, farkle, end=FAR):
    """A state's worth under the best play of one turn, roll by roll."""

    @cache
    def best(state):
        if state.turn > end:
            return worth(state.turn)
        found = [worth(state.turn)] if state.may_bank(rules) else []
        if "roll" in state.actions(rules):
            found.append(
                sum(
                    chance * after(state, roll)
                    for roll, chance in rolls(rules, state.hand_number(rules))
                )
            )
        return max(found, default=farkle)

    def after(state, roll):
        moves = (Move(keep, "roll") for keep in state.keeps(rules, roll))
        return max((best(after_keep(state, move)) for move in moves), default=farkle)

    return best


@pytest.mark.parametrize("variant", [Turns, pytest.param(Circling, marks=slow)])
def test_expect_follows_the_options(variant):
    found, rules = fs.expect(nasty(variant), farkle_cost=30), for_points(nasty(variant))
    best = by_hand(rules, float, -30.0)
    safest = by_hand(rules, lambda total: float(total >= 300), 0.0)
    assert found.reach(300).chance == pytest.approx(safest(check_state(rules)), abs=1e-12)
    for row in found.table(up_to=1000).itertuples():
        held = {"turn": row.turn, "dice": row.dice, "memory": row.memory, "then": row.then}
        assert row.expected == pytest.approx(best(state := check_state(rules, **held)), abs=1e-9)
        assert row.action in state.actions(rules)
    dearer = fs.expect(nasty(variant), farkle_cost=30.001)
    assert (found.expected - dearer.expected) * 1000 == pytest.approx(found.farkle_probability)


def test_expect_ignores_what_a_variant_does_to_scores():
    assert fs.expect(nasty(Scores)).expected == pytest.approx(fs.expect(nasty(None)).expected)


def test_expect_advises_from_a_memory():
    plays = fs.expect(nasty(), dice=1, memory="last", turn=50).advise("5")
    assert plays[["points", "action", "expected", "then"]].values.tolist() == [
        [50, "bank", 100, "bank"]
    ]


@slow
def test_the_command_expect_shows_each_memory():
    game = "expect", "--rules", "basic", "--set", "dice=3", "--variant", "last-die"
    assert "bank 1 die, memory 1, must roll  never" in run(*game).stdout
    for view in (["--table"], ["--max-rolls", 2], ["--max-rolls", 2, "--lines"]):
        assert "\nmemory 2, must roll:" in run(*game, *view).stdout
    assert "1 die, memory 2" in run(*game, "--streaks").stdout
    assert "Farkle" not in run(*game, "--advise", "2", "--memory", 1).stdout
    assert "Farkle" in run(*game, "--advise", "2", "--memory", 2).stdout
    assert as_json(*game, "--dice", 1, "--memory", 2)["farkle_probability"] > 2 / 3 - 1e-12


@slow
def test_the_ranking_of_dice_asks_the_variant_about_each_set(solved, client):
    rules = nasty(weights=[1] * 6, **JOKER)
    for row in fs.rank_dice(rules, "j", top=2, client=client).itertuples():
        game = rules.with_settings({"dice_sets": [row.dice, ["fair"] * 2]})
        assert row.win_moving_first == pytest.approx(solved(game).opening, abs=1e-8)
        assert row.expected == pytest.approx(fs.expect(game).expected)


@slow
def test_the_screen_follows_a_variants_turns(client):
    """A goal that any bank reaches takes as many turns as it takes to bank at all."""
    rules = nasty(Circling, weights=[1] * 6, goal=100, **JOKER)
    for row in fs.rank_dice(rules, "a,b", top=4, client=client).itertuples():
        chance = fs.expect(rules.with_settings({"dice_sets": [row.dice]})).reach(100).chance
        assert row.turns == pytest.approx(1 / chance, rel=1e-6)


@slow
def test_stores_at_two_floors_compare_without_the_code(solved, client):
    def store(variant, floor):
        return solved(nasty(variant, **{"penalty.points": 50, "penalty.floor": floor})).store

    table = fs.compare(store(Nasty, -50), store(Nasty, -150), visits=True, client=client)
    shallow, deep = (fs.open_solution(store(Nasty, floor)).win(score=-50) for floor in (-50, -150))
    assert table["max_relative_deviation"].max() >= 2 * abs(shallow - deep) / (shallow + deep) > 0
    with pytest.raises(fs.InputError, match="variant is Scores in one and Nasty in the other"):
        fs.compare(store(Nasty, -50), store(Scores, -150), client=client)


@slow
def test_a_study_asks_the_variant_for_each_game(solved, client, tmp_path):
    found = fs.study(nasty(), goals=[250, 350], output=tmp_path, client=client)
    wins = [
        fs.solve(nasty(goal=g), store=tmp_path / f"{g}.zarr", client=client).opening
        for g in (250, 350)
    ]
    assert found.games["win"].tolist() == pytest.approx(wins, abs=1e-8)
    assert "memory 'again', must roll" in {*found.ranking["recall"]}
    assert fs.fairness(solved(nasty())).win == pytest.approx(wins[0], abs=1e-8)


@slow
def test_bounds_hold_the_solved_chance(solved, client):
    rules = nasty(Turns, goal=150, **{"penalty.points": 50, "penalty.floor": -300})
    state = {"score": -50, "dice": 1, "memory": "last", "turn": 100}
    found, deep = (
        fs.bounds(rules, client=client, **state),
        rules.with_settings({"penalty.floor": -600}),
    )
    assert (
        found.lower - 1e-8 <= solved(deep).win(**state) <= found.upper + 1e-8 < found.lower + 1e-4
    )


@slow
def test_plots_name_a_variants_hands(solved):
    solution = solved(nasty())
    labels = fs.plots.turn(solution, ax=Figure().subplots()).get_xticklabels()
    assert "1, memory 'last'" in [label.get_text() for label in labels]
    ax = fs.plots.banking(solution, 1, then="bank", ax=Figure().subplots())
    assert ax.get_title() == "1, must bank to roll"
