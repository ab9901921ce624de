import pytest

from farkle_solver import solve
from farkle_solver.errors import InputError
from farkle_solver.game.loading import load_rules, preset_names
from farkle_solver.game.rules import Rules
from farkle_solver.game.stalling import bank_chance, check_banks_often_enough


def coins(**turn):
    """Two dice that show 1 or 2, where a 1 is worth a point."""
    game = {"goal": 3, "dice": 2, "weights": [1, 1, 0, 0, 0, 0], "turn": turn}
    return Rules.from_dict(game | {"scoring": {"singles": {"1": 1}}})


@pytest.mark.parametrize(
    ("turn", "chance"),
    [
        ({}, 3 / 4),
        ({"min_bank": 2}, 1 / 2),
        ({"entry": 6}, 1 / 8),
        ({"min_bank": 2, "must_roll_hot_dice": True}, 1 / 2 * 3 / 4),
    ],
)
def test_the_chance_of_banking(turn, chance):
    assert bank_chance(coins(**turn)) == pytest.approx(chance)


def test_turns_that_can_almost_never_be_banked_are_refused():
    check_banks_often_enough(coins(entry=38))
    for name in preset_names():
        check_banks_often_enough(load_rules(name))
    for rules in (
        coins(entry=40),
        load_rules("basic", settings={"weights": [1e-8, 1] + [0] * 4, "dice": 2}),
    ):
        with pytest.raises(InputError, match="under 1e-06"):
            check_banks_often_enough(rules)


def test_solve_refuses_them_and_leaves_no_store(tmp_path):
    with pytest.raises(InputError, match="under 1e-06"):
        solve(coins(entry=40), tmp_path / "coins.zarr", workers=1)
    assert not list(tmp_path.iterdir())
