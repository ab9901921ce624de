import pytest

import farkle_solver as fs
from farkle_solver.analysis.fairness import fairness
from in_process import as_csv, as_json, run
from manual.pages import ROOT, blocks

SMALL = ("--rules", "playmonster", "--goal", 2000)


@pytest.fixture(scope="module")
def endings(solved):
    names = ("first", "final_turn", "equal_turns")
    games = [fs.load_rules("playmonster", goal=2000, settings={"end.rule": n}) for n in names]
    return dict(zip(names, map(solved, games), strict=True))


@pytest.mark.parametrize("ending", ["first", "final_turn", "equal_turns"])
def test_no_other_head_start_is_fairer(endings, ending):
    solution = endings[ending]
    wins = {
        points: solution.win(score=max(-points, 0), opponent=max(points, 0), seat=0)
        for points in range(-1950, 2000, 50)
    }
    found = fairness(solution)
    assert found.head_start == min(wins, key=lambda points: abs(wins[points] - 0.5))
    assert (found.win, found.win_with_head_start) == pytest.approx(
        (wins[0], wins[found.head_start]), abs=1e-9
    )


def test_a_head_start_is_measured_from_zero_and_not_from_the_floor(solved):
    solution = solved(fs.load_rules("facebook", goal=2000, floor=-1000))
    found = fairness(solution)
    assert found.win == pytest.approx(0.5760901964, abs=1e-8)
    assert found.win_with_head_start == pytest.approx(solution.win(opponent=found.head_start))
    assert not found.waives_entry


def test_the_three_endings_side_by_side(endings):
    first, final, equal = as_json("fairness", *SMALL, "--endings")
    assert [row["ending"] for row in (first, final, equal)] == list(endings)
    assert (final["win"], equal["win"]) == pytest.approx((0.55546430965, 0.46668601334), abs=1e-8)
    assert final["head_start"] > 0 > equal["head_start"]
    text = run("fairness", *SMALL, "--endings").stdout
    assert "goes to the first player" in text
    assert "spares its holder the entry" in text


def test_a_store_or_its_rules(endings):
    (by_rules,) = as_csv("fairness", *SMALL)
    (by_store,) = as_csv("fairness", "--store", endings["final_turn"].store)
    assert by_store | {"rules": "playmonster"} == by_rules


def test_it_warns_when_no_head_start_is_fair(endings, caplog):
    run("fairness", *SMALL)
    assert "No head start" not in caplog.text
    (row,) = as_json("fairness", "--rules", "basic", "--goal", 200, "--quiet")
    assert row["win_with_head_start"] > 0.51
    assert f"still wins {row['win_with_head_start']:.1%}" in caplog.text


def test_an_ending_that_makes_no_game_is_left_out(caplog):
    endless = ("--rules", "basic", "--goal", 200, "--set", "weights=[1,0,0,0,1,0]")
    assert [row["ending"] for row in as_json("fairness", *endless, "--endings")] == ["first"]
    assert "Left out final_turn: a player can roll for ever" in caplog.text


def test_the_table_in_the_docs_has_every_preset():
    """test_docs.py shows that the command prints those rows."""
    (table,) = (b.shown for b in blocks(ROOT / "docs/rules.md") if "fairness" in b.code)
    assert {*fs.preset_names()} <= {*table.split()}
