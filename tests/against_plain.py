"""Comparing a store and its answers with the plain solver's, relatively at both ends."""

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs

TOL, WITHIN = 1e-12, 1e-9


def near(expected):
    return pytest.approx(expected, rel=WITHIN, abs=0)


def solve_in_chunks(rules, game, seed, store, client):
    """Chunks so small and uneven that slices and long penalties cross them."""
    steps = -(-len(game.scores) // (2 + seed % 3))
    options = {"full": not game.dice_sets, "tol": TOL, "chunk_steps": steps}
    return fs.solve(fs.Rules.from_dict(rules), store, client=client, **options)


def check_starts(solution, game):
    stored = xr.open_zarr(solution.store)
    assert stored.score.values.tolist() == game.scores
    np.testing.assert_allclose(stored.start_win, game.start_win, rtol=WITHIN)
    np.testing.assert_allclose(stored.start_lose, game.start_lose, rtol=WITHIN)


def check_answers(solution, game, states):
    for state in states:
        value = solution.value(**state)
        assert (value.win, value.lose) == near((game.win(**state), game.lose(**state))), state
        roll, bank = game.roll_worth(**state), game.bank_worth(**state)
        if bank is None or roll > bank * (1 + WITHIN):
            assert value.action == "roll", state
        elif bank > roll * (1 + WITHIN) or (bank == 1 and value.lose == 0 and roll < 1):
            assert value.action == "bank", state


def check_win_array(solution, game, states):
    """The states that it holds, and its highest turn total, as a bare xarray reads them."""
    win = xr.open_zarr(solution.store).win.load()
    top = int(win.turn[-1])
    assert top == game.step * (max(len(game.scores), game.entry_steps) - 1)
    for state in states:
        if state["opponent"] in game.scores:
            held = state | {"turn": min(state["turn"], top)}
            assert win.sel(held).item() == near(game.win(**held)), held
