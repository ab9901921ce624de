"""The benchmark of scaling plays the solver's own run loops, so it must keep up with them."""

import pytest

import farkle_solver as fs
from benchmarks import scaling


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "options"),
    [
        ({"goal": 1000, "floor": -500}, {"chunk_steps": 8}),
        ({"goal": 600, "floor": 0, "players": 3}, {"chunk_steps": 4, "recorded_goal": 300}),
    ],
)
def test_a_game_is_recorded_once_and_played_in_the_same_sweeps(
    game, options, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(scaling, "RECORDINGS", tmp_path)
    monkeypatch.setattr(scaling, "collect_garbage_rarely", lambda: None)
    first, again = (
        [*scaling.speed_up(fs.load_rules(**game), workers, stretch=1, **options)]
        for workers in (1, 3)
    )
    assert capsys.readouterr().err.count("Recording") == 1
    assert first[0] == again[0]
    assert "EMULATED on 3 workers" in again[1].name
