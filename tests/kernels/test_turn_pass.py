"""The fast pass against the plain one, on worths that no game need produce."""

import numpy as np
import pytest

import farkle_solver as fs
from farkle_kernels.reference import plain_values
from farkle_kernels.turns.tables import turn_values
from farkle_solver.solver.turns.packing import packed_sets
from farkle_solver.verify.plain_turns import plain_sets

TURNS, ROWS = 37, 150  # the turns fill no whole number of vectors


def worths(shape, rng):
    """bank[turn, row] and farkle[turn]. Shortcuts hold only where the first never falls."""
    bank = np.cumsum(rng.random((TURNS, ROWS)) ** 4, axis=1) + rng.random((TURNS, 1))
    farkle = bank[:, 0] * rng.random(TURNS)
    if shape == "one dip":
        bank[rng.integers(TURNS), rng.integers(ROWS) :] *= 0.5
    elif shape == "jagged":
        bank *= rng.random(bank.shape)
    elif shape == "stairs":
        bank = np.ceil(bank / 5) * 5
    elif shape == "farkles pay":
        farkle = bank[np.arange(TURNS), rng.integers(ROWS, size=TURNS)] * 1.2
    bank[np.arange(ROWS) < rng.integers(1, 12, (TURNS, 1))] = -np.inf
    return bank, farkle


@pytest.mark.parametrize("shape", ["rising", "one dip", "jagged", "stairs", "farkles pay"])
@pytest.mark.parametrize("forced", [False, True])
@pytest.mark.parametrize("preset", ["facebook", "zilch", "greed", "kingdom-come"])
def test_shortcuts_change_nothing(preset, forced, shape):
    rules = fs.load_rules(preset, settings={"turn.must_roll_hot_dice": forced})
    for seed in range(3):
        bank, farkle = worths(shape, np.random.default_rng(seed))
        plain = plain_values(plain_sets(rules), bank.T, farkle).transpose(2, 0, 1)
        np.testing.assert_allclose(turn_values(packed_sets(rules), bank, farkle), plain, rtol=1e-13)
