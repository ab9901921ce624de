import numpy as np
import pytest

import farkle_solver as fs
from farkle_solver.game.odds import rolls
from farkle_solver.game.scoring import keeps
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solver.turns.ties import best_options
from random_rules import random_rules

ONLY_TRIPLES = {"goal": 500, "dice": 4, "scoring": {"triples": [100] * 6}}


def worth(rows, hands):
    return np.sin(rows + 10.0 * hands)


@pytest.mark.parametrize("data", [ONLY_TRIPLES, *map(random_rules, range(5))])
def test_the_worth_of_a_roll_is_the_mean_of_its_best_keeps(data):
    rules = fs.Rules.from_dict(data)
    found = TurnModel.of(rules).roll_worths(np.arange(300), worth, -2.0)
    for row, hand in zip((0, 299) * rules.dice, np.arange(rules.dice).repeat(2), strict=True):
        mean = 0.0
        for roll, chance in rolls(rules, hand + 1):
            after = [(row + k.points // rules.step, k.dice_left - 1) for k in keeps(rules, roll)]
            mean += chance * max((worth(*place) for place in after), default=-2.0)
        assert found[row, hand] == pytest.approx(mean, abs=1e-13)


def test_a_tie_goes_to_banking_and_then_to_points():
    model = TurnModel.of(fs.load_rules("basic", settings={"dice": 2}))
    (both,) = (found for found in model.sets(model.full) if len(model.options(found)) == 3)
    assert model.options(both) == [(3, model.full), (2, 0), (1, 0)]  # the roll 15
    first, count = model.first_option[both], len(model.steps)
    worths, banks = np.ones(count), np.zeros(count, bool)
    worths[first + 1] += 1e-14
    assert best_options(model, worths, banks)[both] == first
    banks[first + 2] = True
    assert best_options(model, worths, banks)[both] == first + 2
    worths[first + 1] += 1e-9
    assert best_options(model, worths, banks)[both] == first + 1
