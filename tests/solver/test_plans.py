"""One plan for every kind of game: its counts, its refusals and the goals that they suggest."""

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
def test_a_game_past_a_limit_is_told_the_largest_goal_within_them(rules, limit):
    with pytest.raises(fs.InputError, match=limit) as refusal:
        fs.plan(rules)
    goal = suggested_goal(refusal)
    assert fs.plan(rules.with_settings({"goal": goal}), workers=2).states
    with pytest.raises(fs.InputError, match=limit):
        fs.plan(rules.with_settings({"goal": goal + rules.step}))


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
