import ast
import itertools
from pathlib import Path

import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game import flow


def game(rule="first", tie="leader"):
    settings = {"end.rule": rule, "end.tie": tie, "turn.entry": 500}
    return fs.load_rules("facebook", goal=1000, floor=-700, settings=settings)


def test_the_entry_applies_up_to_a_score_of_zero():
    assert [flow.least_bank(game(), score) for score in (-50, 0, 50)] == [500, 500, 300]


def test_the_third_farkle_costs_the_penalty_down_to_the_floor():
    after = [flow.after_farkle(game(), *start) for start in ((100, 1), (100, 2), (-300, 2))]
    assert after == [(100, 2), (-400, 0), (-700, 0)]
    assert flow.after_farkle(fs.load_rules("basic"), 100, 0) == (100, 0)


@pytest.mark.parametrize(
    ("rule", "over"),
    [("first", [True, True]), ("equal_turns", [False, True]), ("final_turn", [False, False])],
)
def test_who_ends_the_game_by_banking_the_goal(rule, over):
    assert [flow.is_over(game(rule), seat, 1000, 0) for seat in (0, 1)] == over
    assert not flow.is_over(game(rule), 1, 950, 950)


@pytest.mark.parametrize(
    ("tie", "share", "needed"), [("leader", 0, 1050), ("split", 0.5, 1050), ("chaser", 1, 1000)]
)
def test_a_last_turn(tie, share, needed):
    rules = game("final_turn", tie)
    assert [flow.final_share(rules, lead) for lead in (-50, 0, 50)] == [0, share, 1]
    assert (flow.needed(rules, 200, 1200), flow.goal_row(rules, 200, 1200)) == (needed, 21)
    assert flow.goes_past_goal(rules, 0, 950)
    assert not flow.goes_past_goal(rules, 0, 1200)


@pytest.mark.parametrize("rule", ["first", "equal_turns", "final_turn"])
def test_arrays_get_the_answers_that_ints_get(rule):
    scores = (-700, -250, 0, 50, 950, 1000, 1200)
    axes = {
        flow.least_bank: [scores],
        flow.must_roll: [(1, 6)],
        flow.after_farkle: [scores[:5], (0, 1, 2)],
        flow.is_over: [(0, 1), scores, scores],
        flow.needed: [scores[:5], scores],
        flow.goal_row: [scores[:5], scores],
        flow.final_share: [scores],
    }
    rules = game(rule, "split")
    for function, values in axes.items():
        cases = list(itertools.product(*values))
        each = [function(rules, *case) for case in cases]
        assert np.array_equal(np.transpose(function(rules, *np.transpose(cases))), each)


def flow_keys_read(source):
    """Reading a whole section counts too, since its keys could then be read under any name."""
    keys = {"penalty", "end", "must_roll_hot_dice"}
    nodes = list(ast.walk(ast.parse(source)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    read = [node for node in nodes if isinstance(node, ast.Attribute) and node not in called]
    return [node.lineno for node in read if node.attr in keys]


def test_only_the_game_and_its_checker_read_the_ending_the_penalty_or_forced_hot_dice():
    sample = "r.end.tie\nflow.penalty(r)\np = a.rules.penalty\nr.turn.must_roll_hot_dice"
    assert sorted(flow_keys_read(sample)) == [1, 3, 4]
    package = Path(fs.__file__).parent
    readers = [
        f"{path.relative_to(package)}:{line}"
        for path in sorted(package.rglob("*.py"))
        if path.relative_to(package).parts[0] not in ("game", "verify")
        for line in flow_keys_read(path.read_text("utf-8"))
    ]
    assert not readers, f"Ask game/flow.py instead, at {', '.join(readers)}"
