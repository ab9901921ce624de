"""A key of which nothing is said is safe: it names its own store, and nothing is pruned for it."""

import pytest

import farkle_solver as fs
from farkle_solver.game.keys import Turn
from farkle_solver.game.traits import Traits, traits
from farkle_solver.solver.in_memory import solve_in_one_task
from farkle_solver.solver.problem import Problem


class LongerTurn(Turn):
    most_rolls: int = 0


class NewRules(fs.Rules):
    turn: LongerTurn = LongerTurn()
    bounce: bool = False


@pytest.mark.parametrize("new", [{"bounce": True}, {"turn": {"most_rolls": 3}}])
def test_a_new_key_joins_the_identity_and_stops_the_pruning(new):
    basic = fs.load_rules("basic")
    unused, used = (NewRules.from_dict(basic.to_dict() | keys) for keys in ({}, new))
    assert unused.identity == basic.identity != used.identity
    assert traits(unused) == Traits(True, True, True, False, True)
    assert traits(used) == Traits(zero_sum=True)


def test_a_new_key_is_solved_on_the_safe_path():
    basic = fs.load_rules("basic", goal=600)
    used = NewRules.from_dict(basic.to_dict() | {"bounce": True})
    plain, safe = (solve_in_one_task(Problem(rules)).opening() for rules in (basic, used))
    assert safe == pytest.approx(plain, abs=1e-9)
