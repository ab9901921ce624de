"""One plan for every kind of game: its counts, its refusals and the goals that they suggest."""

import json
import math
import re
import shutil

import pytest

import farkle_solver as fs
from farkle_solver.cluster.connect import ClusterChoice
from farkle_solver.game.grid import Grid
from farkle_solver.solver import limits
from farkle_solver.solver.layout import Layout
from farkle_solver.solver.plan import layout_in_memory
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.sweeps.costs import offer_bytes
from farkle_solver.store import disk
from farkle_solver.store.location import Location
from in_process import run

PIGGYBACK = {"turn.piggyback": True}
OPEN_SETS = {"turn.add_to_sets": True, "scoring.larger_sets": "double"}
ODD_DICE = {"kinds.odd.weights": [2, 1, 2, 1, 2, 1], "dice_sets": [["odd"] * 2 + ["fair"] * 4]}


def basic(goal, players=2, settings=None):
    return fs.load_rules("basic", goal=goal, players=players, settings=settings)


def suggested_goal(refusal):
    return int(re.search(r"goal that fits is ([\d,]+)\. ", str(refusal.value))[1].replace(",", ""))


@pytest.mark.parametrize(
    ("rules", "limit"),
    [
        (basic(10_000_000), "banked scores"),
        (fs.load_rules(goal=1_200_000, floor=-2500), "turn starts"),
        (basic(100_000, settings=PIGGYBACK), "offers"),
        (basic(10_000, players=5), "2.0 TB"),
    ],
)
def test_a_game_past_a_limit_is_told_the_largest_goal_that_takes_ten_minutes(rules, limit):
    with pytest.raises(fs.InputError, match=limit) as refusal:
        fs.plan(rules)
    goal = suggested_goal(refusal)
    assert fs.plan(rules.with_settings({"goal": goal})).seconds <= 600
    above = rules.with_settings({"goal": goal + rules.step})
    assert limits.excess(above) or fs.plan(above).seconds >= 600


@pytest.mark.parametrize(
    ("preset", "players", "told"),
    [
        ("basic", 20, "fits is 100. With the goal of 10,000, [34] players do"),
        ("playmonster", 20, "fits is 50. With the goal of 10,000, [34] players do"),
        ("facebook", 8, "at most, [23] players fit"),
    ],
)
def test_a_large_table_is_told_how_many_players_fit(preset, players, told):
    with pytest.raises(fs.InputError, match=told):
        fs.plan(fs.load_rules(preset, players=players))


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["basic", "playmonster"])
def test_the_goal_that_twenty_players_are_told_is_solved(preset, tmp_path):
    with pytest.raises(fs.InputError) as refusal:
        fs.solve(rules := fs.load_rules(preset, players=20), tmp_path / "game.zarr")
    rules = rules.with_settings({"goal": suggested_goal(refusal)})
    assert 0 < fs.solve(rules, tmp_path / "game.zarr", workers=1).opening < 1


def test_a_game_past_the_memory_is_told_the_largest_goal_that_fits():
    options = {"workers": 2, "memory_limit": "400MB"}
    with pytest.raises(fs.InputError, match="of memory") as refusal:
        fs.plan(rules := fs.load_rules(goal=50_000), **options)
    goal = suggested_goal(refusal)
    assert fs.plan(rules.with_settings({"goal": goal}), **options).memory <= 400e6
    with pytest.raises(fs.InputError, match="of memory"):
        fs.plan(rules.with_settings({"goal": goal + rules.step}), **options)


@pytest.mark.parametrize("game", [{"goal": 200_000}, {"players": 3}])
def test_more_workers_help_only_up_to_the_useful_number(game, monkeypatch):
    monkeypatch.setattr("farkle_solver.cluster.machine.cores", lambda: 2)
    rules = fs.load_rules(**game)
    one, vast = (fs.plan(rules, workers=n) for n in (1, 10_000))
    useful = vast.useful_workers
    half, enough, twice = (fs.plan(rules, workers=n) for n in (useful // 2, useful, 2 * useful))
    assert 8 < useful == one.useful_workers < 100
    assert half.seconds / enough.seconds > 1.2 > enough.seconds / twice.seconds
    assert 10 < one.seconds / vast.seconds < 100
    assert one.limited_by == "work" != vast.limited_by
    assert vast.core_hours == pytest.approx(10_000 * vast.seconds / 3600)
    assert one.core_hours == pytest.approx(one.busy_core_hours, rel=0.01)
    assert vast.worker_memory == pytest.approx(vast.memory / 10_000)


def test_s3_takes_longer_than_a_disk_for_the_same_chunks():
    rules = fs.load_rules(players=3)
    local, s3 = (fs.plan(rules, store, workers=32) for store in ("game.zarr", "s3://absent/game"))
    assert s3.seconds > 1.5 * local.seconds
    assert (s3.limited_by, s3.folders) == ("store", 0)
    assert (s3.chunk_steps, s3.files) == (local.chunk_steps, local.files)


@pytest.mark.slow
@pytest.mark.parametrize(
    "rules", [basic(400), basic(400, settings=PIGGYBACK), basic(400, players=3)]
)
def test_the_files_and_folders_are_those_of_a_store_with_its_checkpoint(rules, client, tmp_path):
    made = fs.plan(rules, chunk_steps=2)
    fs.solve(rules, tmp_path / "game.zarr", chunk_steps=2, client=client)
    found = [path.is_file() for path in (tmp_path / "game.zarr").rglob("*")]
    checkpoint = (made.chunks + 1) * (rules.players == 2)
    assert made.files == sum(found) + checkpoint
    assert made.folders == pytest.approx(found.count(False) + 2.5 * checkpoint, rel=0.1)


def test_the_plan_says_why_the_disk_grows():
    game = "plan", "--goal", 100_000, "--workers", 2, "--memory-limit"
    roomy, tight = (run(*game, limit).stdout for limit in ("2GB", "600MB"))
    assert re.search(r"would otherwise take [\d.]+ GB of memory", tight)
    assert "a checkpoint" in roomy and "otherwise" not in roomy
    made = json.loads(run(*game, "600MB", "--format", "json").stdout)
    assert sum(made["disk_parts"].values()) == made["disk"]


def test_plan_lists_no_option_that_it_refuses():
    assert "--scheduler" not in run("plan", "--help").stdout


def test_no_goal_is_suggested_where_none_would_help():
    with pytest.raises(fs.InputError, match=r"the limit is 20\. Lower penalty\.farkles\.$"):
        fs.plan(fs.load_rules(floor=-2500, settings={"penalty.farkles": 21}))


@pytest.mark.parametrize(
    ("rules", "full", "share"),
    [
        (basic(10_000), True, 0.5),
        (basic(10_000, settings=PIGGYBACK), False, 0.5),
        (basic(10_000, players=3), False, 1.0),
    ],
)
def test_a_game_past_the_disk_is_told_the_largest_goal_that_fits(
    rules, full, share, tmp_path, monkeypatch
):
    monkeypatch.setattr(disk, "room", lambda _: (5_000_000, math.inf))
    with pytest.raises(fs.InputError, match=r"of disk, and 5\.0 MB is free") as refusal:
        fs.solve(rules, tmp_path / "game.zarr", full=full, workers=2)
    goals = (suggested_goal(refusal) + more for more in (0, rules.step))
    fitting, above = (
        fs.plan(rules.with_settings({"goal": g}), full=full, workers=2) for g in goals
    )
    assert share * fitting.disk <= 5_000_000 < share * above.disk
    assert not [*tmp_path.iterdir()]


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 3])
def test_a_repair_needs_no_free_disk(players, solved, client, tmp_path, monkeypatch):
    rules = basic(500, players)
    store = shutil.copytree(solved(rules).store, tmp_path / "game.zarr")
    next(path for path in store.glob("start_*/c/**/*") if path.is_file()).unlink()
    monkeypatch.setattr(Location, "room", lambda *_: 0)
    repaired = fs.solve(rules, store, client=client)
    assert repaired.opening == pytest.approx(solved(rules).opening, rel=1e-9)


@pytest.mark.parametrize("settings", [{}, {"end.rule": "equal_turns"}, OPEN_SETS, ODD_DICE])
def test_the_offers_are_counted_as_the_store_holds_them(settings, tmp_path):
    rules = basic(1000, settings=PIGGYBACK | settings)
    layout = Layout(Grid.of(rules), 4)
    offered = GameStore(Location.of(tmp_path), rules, layout).offered
    written = 8 * len(offered.positions()) * math.prod(offered.chunks)
    assert offer_bytes(layout) == pytest.approx(written, rel=0.06)


def test_win_is_planned_for_every_hand_of_a_dice_set():
    plain, mixed = (fs.plan(basic(4000, settings=each), full=True) for each in ({}, ODD_DICE))
    assert mixed.win_chunks > plain.win_chunks
    assert mixed.disk > 2 * plain.disk


def test_a_match_of_three_must_fit_the_memory_with_every_seat():
    rules = basic(10_000, players=3)
    chances = 3 * limits.stored_bytes(Grid.of(rules))
    assert chances == 8 * 3 * 200**3 * 3

    def layout(megabytes):
        return layout_in_memory(rules, 3, ClusterChoice(workers=2, memory_limit=f"{megabytes}MB"))

    assert layout(1050).chunk_steps < layout(2000).chunk_steps
    with pytest.raises(fs.InputError, match=r"needs about 1\.0 GB of memory.*900\.0 MB"):
        layout(900)
