"""Studies that vary any key of the rules."""

import pandas as pd
import pytest

import farkle_solver as fs
from farkle_solver.analysis.series import series_games, value_of
from in_process import as_json, run

TINY = fs.load_rules("basic", goal=500)


def varied_games(rules, vary):
    return series_games(rules, vary=vary).rules


def test_each_combination_is_its_own_game(client, solved):
    found = fs.study(TINY, vary={"dice": [6, 5], "scoring.singles.5": [50, 100]}, client=client)
    assert list(found.games)[:4] == ["rules.dice", "scoring.singles.5", "goal", "floor"]
    assert found.games.iloc[:, :2].values.tolist() == [[6, 50], [6, 100], [5, 50], [5, 100]]
    for (dice, five), rows in found.ranking.groupby(["rules.dice", "scoring.singles.5"]):
        solution = solved(TINY.with_settings({"dice": dice, "scoring.singles.5": five}))
        game = found.games.set_index(["rules.dice", "scoring.singles.5"]).loc[dice, five]
        assert (game["win"], game["states_ranked"]) == (solution.opening, len(rows))
        states = rows[["turn", "dice"]].to_dict("records")
        assert rows["win"].tolist() == [solution.win(**state) for state in states]


def test_rows_are_told_apart_by_their_keys():
    floors = {"penalty.points": [0, 500, 500], "penalty.floor": [-500, -1000]}
    games = [[value_of(game, key) for key in floors] for game in varied_games(TINY, floors)]
    assert games == [[0, 0], [500, -500], [500, -1000]]  # with no penalty there is no floor
    for key, values in {"scoring.combos.432": [50, 100], "turn": [{}, {"entry": 100}]}.items():
        assert len({value_of(game, key) for game in varied_games(TINY, {key: values})}) == 2
    pairs = varied_games(TINY, {"scoring.last_pair": [False, 0]})
    assert [value_of(game, "scoring.last_pair") for game in pairs] == ["false", 0]


@pytest.mark.slow
def test_varying_only_the_floor_or_the_goal_is_that_study(client):
    rules = fs.load_rules("facebook", goal=500)
    for key, name, values in [("penalty.floor", "floors", "0,-500"), ("goal", "goals", [500])]:
        rules = rules.with_settings({"penalty.floor": 0})
        varied = fs.study(rules, vary={key: values}, client=client)
        direct = fs.study(rules, **{name: values}, client=client)
        pd.testing.assert_frame_equal(varied.games, direct.games)


@pytest.mark.slow
def test_games_with_and_without_dice_sets_share_one_table(client, tmp_path):
    sets = [[], [["fair"] * 5 + ["odd"], ["fair"] * 6]]
    rules = fs.load_rules("kingdom-come-2", goal=300)
    found = fs.study(rules, vary={"dice_sets": sets}, output=tmp_path, client=client)
    assert found.games["win"].tolist() == [solution.opening for solution in found.solutions]
    starts = found.ranking.query("turn == 0")[["seat", "hand"]].values.tolist()
    assert starts == [[0, ""], [0, "fair*5,odd"], [1, "fair*6"]]


@pytest.mark.slow
def test_a_key_may_take_words_and_truths(client, tmp_path):
    vary = {"turn.piggyback": "false,true,on_board"}
    found = fs.study(TINY, vary=vary, output=tmp_path, plot_format="svg", client=client)
    assert found.games["turn.piggyback"].tolist() == [False, True, "on_board"]
    assert found.games["states_ranked"].tolist() == [32] * 3
    assert tmp_path / "vary_ranking.svg" in found.files


@pytest.mark.slow
def test_an_exact_finish_has_a_note_and_leaves_no_stale_ranking(client, tmp_path, caplog):
    caplog.set_level("INFO", "farkle_solver")
    both = fs.study(TINY, vary={"end.exact": [False, True]}, output=tmp_path, client=client)
    assert both.games["states_ranked"].isna().tolist() == [False, True]
    assert caplog.text.count("no ranking, only its chance: an exact finish") == 1
    exact = fs.study(both.solutions[1].rules, vary={"dice": 6}, output=tmp_path, client=client)
    assert exact.games["win"].tolist() == [both.games["win"][1]]
    assert exact.ranking is None and len(exact.files) == 6
    assert set(tmp_path.iterdir()) == set(exact.files)


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    study = "study", "--rules", "basic", "--goal", 200
    twice = "--vary", "end.rule=first", "--vary", "end.rule = final_turn"
    games = as_json(*study, *twice)
    assert [game["end.rule"] for game in games] == ["first", "final_turn"]
    written = pd.read_csv("study/vary_games.csv")
    assert written["win"].tolist() == pytest.approx([game["win"] for game in games], rel=1e-15)
    assert (tmp_path / "study/vary_wins.png").read_bytes().startswith(b"\x89PNG")
    assert "turn.entry=0,500" in run(*study, "--vary", "turn.entry", status=2).stderr
    assert "--vary instead" in run(*study, "--vary", "goal=1k", status=2).stderr


@pytest.mark.slow
@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_other_formats_replace_only_their_own_files(tmp_path, suffix, start):
    study = "study", "--rules", "basic", "--goal", 200, "--vary", "turn.entry=0", "--output"
    for _ in range(2):
        assert "With turn.entry 0" in run(*study, tmp_path, "--plot-format", suffix).stdout
    path = tmp_path / f"vary_wins.{suffix}"
    assert path.read_bytes().startswith(start)
    path.write_bytes(start + b" of my own")
    assert "--force" in run(*study, tmp_path, "--plot-format", suffix, status=2).stderr
