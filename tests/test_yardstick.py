"""The yardstick's loop does the article's whole job, so its rate is a fair one to scale."""

import json
from pathlib import Path

import numpy as np
import pytest

from benchmarks import yardstick
from farkle_solver.game.loading import load_rules

SMALL_GAMES = json.loads((Path(__file__).parent / "data" / "small_games.json").read_text())


@pytest.mark.slow
def test_the_timed_loop_solves_a_small_game():
    goal, floor = 2000, -1000
    [reference] = [g for g in SMALL_GAMES if g["set"] == {"goal": goal, "penalty.floor": floor}]
    game = yardstick.flatten(load_rules("facebook", goal=goal, floor=floor))
    turns = yardstick.all_turns(game)
    states, starts = yardstick.first_guess(game, turns)

    changes = (yardstick.update(game, turns, states, starts) for _ in range(100))
    assert any(change < 1e-9 for change in changes)

    tables = np.split(states, np.cumsum(yardstick.states_in(game, turns))[:-1])
    by_start = dict(zip(map(tuple, turns.tolist()), tables, strict=True))
    for state in reference["states"]:
        scores = [(state[name] - floor) // 50 for name in ("score", "opponent")]
        table = by_start[*scores, state.get("farkles", 0), state.get("opponent_farkles", 0)]
        win = table.reshape(-1, 6)[state.get("turn", 0) // 50, state.get("dice", 6) - 1]
        assert win == pytest.approx(state["win"], abs=1e-9)


def test_the_sampled_game_has_the_articles_states():
    game = yardstick.flatten(load_rules("facebook"))
    assert yardstick.states_in(game, yardstick.all_turns(game)).sum() == yardstick.ARTICLE_STATES


def test_the_articles_rate_gives_the_articles_time():
    measured = yardstick.Yardstick(updates_per_second=1.30e6)
    assert measured.seconds == pytest.approx((5 * 60 + 37) * 60, rel=1e-3)
    assert measured.seconds_for(2 * yardstick.ARTICLE_STATES) == pytest.approx(2 * measured.seconds)
