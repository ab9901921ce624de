"""A study's states, refused games, files and record."""

import json
import shlex
from decimal import Decimal

import pandas as pd
import pytest

import farkle_solver as fs
from in_process import as_json, run
from plain_table import PlainTable
from refereed_games import PENALTY, tiny

STATED = {
    "goal": 3,
    "dice": 2,
    "weights": [1, 2, 0, 0, 1, 0],
    "scoring": {"singles": {"1": 1, "5": 2}},
}
VARIANT = """
import farkle_solver as fs

class Ours(fs.Variant):
    def options(self, roll, memory, usual):
        return [option for option in usual if option.keep != (5,)]
"""


def tex_rows(path):
    lines = [line for line in path.read_text().splitlines() if line.endswith(r" \\")]
    return [line.removesuffix(r" \\").split(" & ") for line in lines]


@pytest.mark.slow
def test_chances_over_three_floors_with_bounds(solved, client, tmp_path):
    game = "--goal", 300, "--set", "penalty.farkles=2"
    floors, scores = [-2500, -3000, -3500], [-2500, -2000, 0]
    asked = "--state", "score=-2500,-2000,0"
    rows = as_json("study", *game, "--floors", "-2500,-3000,-3500", *asked, "--output", tmp_path)
    assert [(row["floor"], row["score"]) for row in rows] == [
        (f, s) for f in floors for s in scores
    ]
    for row, bounds in zip(rows, as_json("bounds", *game, *asked) * 3, strict=True):
        rules = fs.load_rules(goal=300, floor=row["floor"], settings={"penalty.farkles": 2})
        assert (row["chance_0"], row["chance_1"]) == solved(rules).chances(score=row["score"])
        assert (row["lower"], row["upper"]) == (bounds["lower"], bounds["upper"])
    assert rows[0]["chance_0"] > rows[0]["upper"] > rows[0]["lower"] > 0
    assert rows[-1]["lower"] < rows[-1]["chance_0"] < rows[-1]["upper"]
    for row, (*_, lower, upper) in zip(
        rows, tex_rows(tmp_path / "floors_chances.tex")[1:], strict=True
    ):
        assert 0 <= Decimal(row["lower"]) - Decimal(lower) < 1e-9
        assert 0 <= Decimal(upper) - Decimal(row["upper"]) < 1e-9


@pytest.mark.slow
def test_every_seat_of_two_to_four_with_and_without_the_penalty(client, tmp_path):
    penalty = {"points": 1, "farkles": 2, "floor": 0}
    vary = {"players": "2,3,4", "penalty.points": "0,1"}
    rules = fs.Rules.from_dict(STATED | {"penalty": penalty})
    found = fs.study(rules, vary=vary, output=tmp_path, client=client)
    assert len(found.chances) == 6
    for players, points, _, _, *chances in found.chances.itertuples(index=False):
        plain = PlainTable(STATED | {"players": players, "penalty": penalty | {"points": points}})
        assert chances[:players] == pytest.approx(plain.starts.reshape(-1, players)[0], abs=1e-8)
        assert pd.isna(chances[players:]).all()
    assert {file.stem for file in tmp_path.iterdir()} == {
        f"vary_{name}" for name in ("games", "chances", "wins", "record")
    }


def test_chances_go_by_seat_and_are_empty_where_a_game_has_no_such_state(client, solved):
    rules, states = tiny(**PENALTY), ["score=100 seat=1", {"farkles": 1, "others": (50,)}]
    table = fs.study(rules, vary={"penalty.points": [0, 100]}, states=states, client=client).chances
    assert [*table][3:] == ["score", "others", "farkles", "seat", "chance_0", "chance_1"]
    assert table["chance_0"].isna().tolist() == [False, True, False, False]
    assert table["chance_1"][2] == solved(rules).win(score=100)
    assert table["chance_0"][3] == solved(rules).win(farkles=1, opponent=50)


@pytest.mark.slow
def test_a_game_with_no_floor_names_the_one_that_answers(client, solved):
    rules = fs.load_rules(goal=300)
    table = fs.study(rules, goals=300, states="score=0,-2500", client=client).chances
    assert table["floor"][1] < table["floor"][0] == -2500
    assert table["chance_0"][1] == solved(rules).win(score=-2500)


def test_one_run_bounds_many_states(client):
    rules, scores = tiny(**PENALTY), [-50, 100]
    table = fs.bounds(rules, floor=-50, states="score=-50,100", farkles=1, client=client)
    alone = (fs.bounds(rules, floor=-50, score=s, farkles=1, client=client) for s in scores)
    assert table.to_dict("records") == [
        {"score": s} | vars(b) for s, b in zip(scores, alone, strict=True)
    ]


@pytest.mark.slow
def test_refused_games_are_listed_and_the_others_solved(tmp_path):
    grid = "--vary", "end.exact=false,true", "--vary", "end.rule=first,final_turn"
    study = "study", "--rules", "basic", "--output", tmp_path
    text = run(*study, *grid, "--vary", "goal=200,9000k").stdout
    games, refused = (pd.read_csv(tmp_path / f"vary_{name}.csv") for name in ("games", "refused"))
    assert games["goal"].tolist() == [200] * 3 and len(refused) == 5
    assert refused["refused_because"].str.contains("the limit is").sum() == 3
    assert "no chaser could pass" in text
    assert r"final\_turn" in (tmp_path / "vary_refused.tex").read_text()
    again = fs.study(record=tmp_path / "vary_record.json")
    pd.testing.assert_frame_equal(again.refused, refused, check_dtype=False)
    (tmp_path / "vary_ranking.tex").write_text("My own")
    run(*study, "--goal", 200, "--vary", "end.rule=first,final_turn")
    assert not [*tmp_path.glob("vary_refused.*")]
    assert [file.read_text() for file in tmp_path.glob("vary_ranking.*")] == ["My own"]


@pytest.mark.slow
def test_a_record_runs_the_study_again_with_no_code(farkle, tmp_path):
    (tmp_path / "ours.py").write_text(VARIANT)
    study = ["study", "--rules", "basic", "--goal", "200", "--variant", "ours.py:Ours"]
    study += ["--vary", "end.rule=first,final_turn", "--state", "turn=100 dice=2,5"]
    first = farkle(*study, cwd=tmp_path).stdout
    record = json.loads((tmp_path / "study/vary_record.json").read_text())
    assert shlex.split(record["command"]) == ["farkle", *study]
    assert record["version"] == fs.__version__
    assert record["games"][1]["rules"]["end"]["rule"] == "final_turn"
    (tmp_path / "ours.py").write_text("raise SystemExit('run')")
    again = "study", "--record", "study/vary_record.json", "--output", "again"
    elsewhere = {"FARKLE_HOME": str(tmp_path / "home")}
    assert farkle(*again, cwd=tmp_path, env=elsewhere).stdout == first
    for file in (tmp_path / "study").iterdir():
        assert (tmp_path / "again" / file.name).read_bytes() == file.read_bytes()


@pytest.mark.slow
def test_a_cell_stays_text_in_latex(client, tmp_path):
    triples = [[0] * 6, [100] * 6]
    fs.study(tiny(dice=3), vary={"scoring.triples": triples}, output=tmp_path, client=client)
    headings, first, _ = tex_rows(tmp_path / "vary_games.tex")
    assert first[0] == "{[0, 0, 0, 0, 0, 0]}" and r"states\_ranked" in headings


def test_fairness_is_that_of_the_command(solved):
    found = vars(fs.fairness(solved(fs.load_rules("basic", goal=500)).rules))
    (row,) = as_json("fairness", "--rules", "basic", "--goal", 500)
    assert row == {"rules": "basic", "goal": 500} | found | {"chances": [*found["chances"]]}
