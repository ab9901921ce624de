"""With no option, `verify` passes a store of any kind of game, and finds one changed cell."""

import json
import re
import shutil

import numpy as np
import pytest
import zarr

import farkle_solver as fs
from farkle_solver.cluster.progress import listening
from marking import slow_but

FEW_DICE = {"goal": 500, "dice": 3}
TINY = {"goal": 300, "dice": 2, "kinds.low.weights": [3, 1, 1, 1, 1, 1]}
FAIR, MIXED, LOW = ["fair", "fair"], ["fair", "low"], ["low", "low"]
THREE_SETS = {"players": 3, "end.rule": "final_turn", "dice_sets": [FAIR, MIXED, LOW]}
OFFERS = {"turn.piggyback": True, "end.rule": "final_turn"}
SHARED_SET = OFFERS | {"dice_sets": [MIXED]}
FREE_PAIR = {"scoring.last_pair": 0}
OPEN_SET = OFFERS | {"goal": 400, "dice": 4, "turn.add_to_sets": True}
OPEN_SET["scoring.larger_sets"] = "double"
MIXED_GAMES = {
    "four with a last round": ("basic", TINY | {"players": 4, "end.rule": "final_turn"}),
    "a set for each of three": ("basic", TINY | THREE_SETS),
    "two of three sets alike": ("basic", TINY | THREE_SETS | {"dice_sets": [FAIR, FAIR, MIXED]}),
    "offers of a shared set": ("basic", TINY | SHARED_SET),
    "offers of a free pair": ("basic", TINY | SHARED_SET | FREE_PAIR),
    "offers of an open set": ("basic", OPEN_SET),
}
GAMES = {
    "penalty": ("facebook", FEW_DICE | {"penalty.floor": -200}),
    "last turn": ("playmonster", FEW_DICE),
    "dice sets": ("kingdom-come-2", FEW_DICE | {"dice_sets": [["odd"] * 3, ["weighted"] * 3]}),
    "offers": ("basic", FEW_DICE | {"turn.piggyback": True}),
    "three": ("basic", FEW_DICE | {"players": 3, "end.rule": "equal_turns"}),
    "four": ("basic", {"goal": 300, "dice": 3, "players": 4, "end.exact": True}),
    **MIXED_GAMES,
    # Of these a sample has only a small part.
    "the article's": ("facebook", {}),
    "playmonster for three": ("playmonster", {"goal": 1000, "players": 3}),
}


def change_a_cell(store):
    """Through Zarr itself, so that the checksums hold, and so that the chances still sum to 1."""
    group = zarr.open_group(store, mode="r+")
    if "start_chance" in group:
        array = group["start_chance"]
        cell = (0, 3, *[2] * (array.ndim - 3))
        array[cell] += 1e-7 * np.pad([1, -1], (array.shape[-1] - 2, 0))
        return "start_chance"
    for name, change in (("start_win", 1e-7), ("start_lose", -1e-7)):
        group[name][0, 3, 2, 0, 0] += change
    return "start_win"


@pytest.fixture
def copy_of(solved, tmp_path):
    def copy(kind):
        preset, settings = GAMES[kind]
        store = solved(fs.load_rules(preset, settings=settings)).store
        return shutil.copytree(store, tmp_path / "s")

    return copy


@pytest.mark.parametrize("kind", MIXED_GAMES)
def test_a_sound_store_passes(kind, copy_of, client):
    found = fs.verify(copy_of(kind), client=client)
    assert (found.problems, found.turns_checked) == ((), found.turns)


@pytest.mark.parametrize("kind", slow_but(GAMES, list(GAMES)[:-2]))
def test_one_changed_cell_is_found(kind, copy_of, client):
    store = copy_of(kind)
    array, heard = change_a_cell(store), []
    with listening(heard.append):
        found = fs.verify(store, client=client)
    assert (found.ok, found.sampled, found.turns_checked) == (False, False, found.turns)
    assert found.residual > 9e-8
    assert found.problems[0].startswith(f"{array}/c/")
    left = [each.seconds_left for each in heard if each.stage == "recomputing"]
    assert (None in left, left[-1]) == (False, 0)


def test_each_of_three_seats_has_its_own_dice(copy_of, client):
    store = copy_of("a set for each of three")
    rules = fs.open_solution(store).rules.with_settings({"dice_sets": [FAIR, LOW, MIXED]})
    root = json.loads((store / "zarr.json").read_text("utf-8"))
    root["attributes"] |= {"rules": rules.to_dict(), "identity": rules.identity}
    (store / "zarr.json").write_text(json.dumps(root), "utf-8")
    assert "differs from the plain pass" in fs.verify(store, client=client).problems[0]


@pytest.mark.parametrize("kind", ["offers of a shared set", "offers of an open set"])
def test_an_offer_is_checked_for_a_hand_that_its_number_of_dice_does_not_tell(
    kind, copy_of, client
):
    store = copy_of(kind)
    offered = zarr.open_array(store / "offered", mode="r+")
    assert offered.metadata.dimension_names[-1] == "hand_left"
    offered[0, 1, 5, 1, 0, 1] *= 1 + 1e-7
    problems = fs.verify(store, client=client).problems
    assert any(re.match("offered/c/.* differs from the plain pass", each) for each in problems)


@pytest.mark.parametrize("is_held", [True, False])
def test_win_is_checked_for_each_seats_own_hands(is_held, tmp_path, client):
    settings = TINY | {"dice_sets": [FAIR, MIXED], "end.rule": "final_turn"}
    store = tmp_path / "s"
    fs.solve(fs.load_rules("basic", settings=settings), store, client=client, full=True)
    assert fs.verify(store, client=client).win_gap < 1e-12
    win, state = zarr.open_array(store / "win", mode="r+"), (0, 3, 2, 0, 0, 1)
    hand = int(np.flatnonzero(np.isnan(win[state]) != is_held)[-1])
    win[*state, hand] = win[*state, hand] * (1 - 1e-10) if is_held else 0.5
    (problem,) = fs.verify(store, client=client).problems
    assert problem.startswith("win/c/")
