import io
import itertools
import math
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest

import farkle_solver as fs
from farkle_solver.analysis import decay
from farkle_solver.analysis.comparison import agreement
from farkle_solver.analysis.series import read_series, read_varied, series_games
from farkle_solver.cluster.connect import ClusterChoice
from in_process import as_csv, as_json, run

SMALL = fs.load_rules("facebook", goal=1000)
NO_PENALTY = SMALL.with_settings({"penalty.points": 0})
THREE = NO_PENALTY.with_settings({"players": 3})


def published():
    path = files("farkle_configs") / "published" / "facebook_floor_deviation.csv"
    return pd.read_csv(io.StringIO(path.read_text()), comment="#")


@pytest.mark.parametrize(
    ("typed", "points"),
    [
        ("-2500,-3000", [-2500, -3000]),
        ("-2,500 -3,000", [-2500, -3000]),
        ("-2,500,-3,000", [-2500, -3000]),
        ("[\N{MINUS SIGN}2.5k; \N{MINUS SIGN}3k]", [-2500, -3000]),
        ("0,-500", [0, -500]),
        ("10k 30k", [10_000, 30_000]),
        ("10 K,30 K,", [10_000, 30_000]),
        ("10,000,30,000", [10_000, 30_000]),
        ("10 000 30 000", [10_000, 30_000]),
        ("10.000,30.000", [10_000, 30_000]),
        ("2,500 750", [2500, 750]),
        ("1000,500", [1000, 500]),
        ("500, 750", [500, 750]),
        ("500,2k", [500, 2000]),
        ("100,000", [100_000]),
        (["1k,2k", 3000], [1000, 2000, 3000]),
    ],
)
def test_lists_as_people_type_them(typed, points):
    assert read_series(typed) == points


@pytest.mark.parametrize("typed", ["500,750", "500 750", "2,500,750", "5,10k", "1,5k"])
def test_ambiguous_lists_get_a_message(typed):
    with pytest.raises(fs.InputError, match="ambiguous"):
        read_series(typed)


@pytest.mark.parametrize(
    ("typed", "values"),
    [
        ("0,300,500", [0, 300, 500]),
        ("50,100", [50, 100]),
        ("300 500; 1.5k,", [300, 500, 1500]),
        ("500, 1,000, 1,500", [500, 1000, 1500]),
        ("-2,500 -3,000", [-2500, -3000]),
        ("10,000,30,000", [10_000, 30_000]),
        ("4,5,6", [4, 5, 6]),
        ("first, final_turn", ["first", "final_turn"]),
        ("true,false", [True, False]),
        ("add,[1000, 2000,3000]", ["add", [1000, 2000, 3000]]),
        (range(2), [0, 1]),
        (500, [500]),
    ],
)
def test_values_to_vary_as_people_type_them(typed, values):
    assert read_varied({"key": typed}) == {"key": values}


def test_default_and_lone_floors():
    assert [game.floor for game in series_games(SMALL).rules] == [-2500, -3000]
    assert [game.floor for game in series_games(SMALL, "-10k").rules] == [-2500, -10_000]


@pytest.mark.parametrize(
    ("rules", "options", "message"),
    [
        (SMALL, {"floors": "-500", "goals": "2k"}, "floors or of goals"),
        (SMALL, {"floors": "-2500,-2500"}, "two different"),
        (SMALL, {"floors": "-500,-525"}, "off the score step"),
        (SMALL, {"floors": "500, 1000"}, "penalty.floor"),
        (SMALL, {"goals": ""}, "empty"),
        (SMALL, {"goals": [1000.5]}, "whole numbers"),
        (SMALL, {"goals": "8000k, 9000k"}, "the limit is"),
        (SMALL, {"floors": "-500, -9000k"}, "the limit is"),
        (SMALL, {"states": "score=-5000"}, "below the lowest"),
        (SMALL, {"states": "scor=0"}, "has no 'scor'"),
        (SMALL, {"states": "0,500"}, "Cannot read the state"),
        (SMALL, {"states": "score=0 score=50"}, "each keyword once"),
        (SMALL, {"states": []}, "empty"),
        (SMALL, {"record": "floors_record.json"}, "give none of them"),
        ("facebook", {"record": "no_record.json"}, "No such file"),
        ("facebook", {"record": __file__}, "Invalid JSON"),
        (SMALL, {"goals": range(50, 5000, 50)}, "the limit is 50"),
        (SMALL, {"memory_limit": "10MB"}, "memory"),
        (SMALL, {"floors": "-500", "vary": {"dice": [5]}}, "give one list"),
        (SMALL, {"vary": {"turn.minbank": [0]}}, "min_bank"),
        (SMALL, {"vary": {"turn.entry": "1,500,750"}}, "ambiguous"),
        (SMALL, {"vary": {"turn.entry": []}}, "empty"),
        (SMALL, {"vary": {"end.rule": "first,last"}}, "end.rule"),
        (SMALL, {"vary": {"name": "a,b"}}, "only a label"),
        (SMALL, {"vary": ["turn.entry"]}, "maps keys to values"),
        (SMALL, {"vary": {"turn.entry": range(10**12)}}, "the limit is 50"),
        (SMALL, {"plot_format": "jpg"}, "png, svg or pdf"),
        (NO_PENALTY, {"vary": {"penalty.farkles": [2, 3]}}, "the same game"),
        (NO_PENALTY, {}, "no floor to study"),
        (THREE, {"floors": "0,-500"}, "no floor to study.*add a penalty"),
        (THREE, {"vary": {"penalty.floor": "0,-500"}}, "no floor to study"),
    ],
)
def test_refusals_come_before_any_work(rules, options, message, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path / "home"))
    with pytest.raises(fs.InputError, match=message):
        fs.study(rules, output=tmp_path / "study", **options)
    assert not list(tmp_path.iterdir())


def test_a_study_of_floors_uses_one_cluster_and_writes_its_tables(tmp_path, monkeypatch):
    started, connect = [], ClusterChoice.connect
    monkeypatch.setattr(
        ClusterChoice, "connect", lambda self: started.append(self.is_local) or connect(self)
    )
    found = fs.study(SMALL, floors="-1500 0 -500", output=tmp_path / "new" / "study")
    assert sum(started) == 1
    assert found.games["floor"].tolist() == [0, -500, -1500]
    written = pd.read_csv(tmp_path / "new" / "study" / "floors_deviation.csv")
    direct = fs.compare(*found.solutions[1:])
    rows = written[written["floor"] == -500].iloc[:, 2:].reset_index(drop=True)
    pd.testing.assert_frame_equal(rows, direct)
    assert found.games["agree_from"][1] == agreement(direct)[2]
    assert len(found.residuals) == found.games["sweeps"].sum()
    assert [file.read_bytes()[1:4] for file in found.files].count(b"PNG") == 3


@pytest.mark.slow
def test_only_a_studys_own_files_are_replaced(client, tmp_path):
    def write():
        rules = NO_PENALTY.with_settings({"name": r"$\nonsense{$"})
        return fs.study(rules, goals=300, output=tmp_path, client=client)

    assert write().files == write().files
    for name in ("goals_games.csv", "goals_ranking.png"):
        own = (tmp_path / name).read_bytes()
        (tmp_path / name).write_text("mine")
        with pytest.raises(fs.InputError, match=f"{name} exists"):
            write()
        assert (tmp_path / name).read_text() == "mine"
        (tmp_path / name).write_bytes(own)


def test_pairs_ranked_otherwise_are_counted_as_by_hand(client):
    found = fs.study(NO_PENALTY, goals=[2000, 1000], client=client)
    for goal, rows in found.ranking.groupby("goal"):
        assert rows["turn"].max() == 950
        values = rows[["win", "expected"]].round(11).to_numpy().tolist()
        pairs = sum(
            (a[0] > b[0], a[0] < b[0]) != (a[1] > b[1], a[1] < b[1])
            for a, b in itertools.combinations(values, 2)
        )
        assert found.games.set_index("goal")["pairs_differing"][goal] == pairs > 0
        differing = (rows["win_action"] != rows["points_action"]).sum()
        assert found.games.set_index("goal")["actions_differing"][goal] == differing > 0
        for (win, points), shift in zip(values, rows["shift"], strict=True):
            moves = [np.sign(win - other) - np.sign(points - its) for other, its in values]
            assert shift == np.sign(moves).sum()


def test_the_fitted_decay_rate_is_that_of_exact_stairs():
    scores = range(-2500, 1000, 50)
    stairs = [0.3 * 80.0 ** -((score + 2500) // 500) + 1e-16 for score in scores]
    frame = pd.DataFrame({"min_score": scores, "max_farkles": 2, "max_relative_deviation": stairs})
    assert decay.decay_rate(frame, SMALL) == pytest.approx(80)
    assert math.isnan(decay.decay_rate(frame.tail(30), SMALL))


@pytest.mark.slow
def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    floors = "--goal", 500, "--floors", "-500, -1,000"
    games = as_json("study", *floors)
    assert (tmp_path / "study" / "floors_falloff.png").exists()
    assert [game["fall_per_penalty"] is None for game in games] == [False, True]
    stores = [game["store"] for game in games]
    rows = as_csv("compare", *stores)
    assert " ".join(rows[0]) == "min_score max_farkles max_relative_deviation turns_differing"
    assert len(rows) == 20 * 3
    assert f"{float(rows[2]['max_relative_deviation']):.9f}" in run("compare", *stores).stdout
    assert "for points" in run("study", "--rules", "basic", "--goals", "1k").stdout
    assert "--floors" in run("study", "--floor", -500, status=2).stderr


@pytest.mark.slow
def test_the_articles_tables_8_and_9(client):
    frame = fs.study(client=client).deviation
    both = published().merge(frame, on=["min_score", "max_farkles"], suffixes=("", "_ours"))
    assert len(both) == 12
    assert (both["max_relative_deviation"] - both["max_relative_deviation_ours"]).abs().max() < 5e-9
    shown = decay.stairs(frame, fs.load_rules("facebook"))
    assert shown["min_score"].tolist() == published()["min_score"][:9].tolist()
    assert agreement(frame) == {0: -1500, 1: -1250, 2: -700}


@pytest.mark.slow
def test_the_articles_tables_6_and_7(client):
    games = fs.study(NO_PENALTY, goals="10k 30k", client=client).games
    assert games["states_ranked"].tolist() == [158, 158]
    assert games["pairs_differing"].tolist() == [25, 5]
