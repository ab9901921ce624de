"""`verify` with three or more players and a penalty or offers: every array, and kept plays."""

import functools
import json
import re
import shutil

import numpy as np
import pytest
import zarr

import farkle_solver as fs
from farkle_solver.verify import verifying
from marking import slow_but

PENALTY = {"penalty.points": 100, "penalty.farkles": 2, "penalty.floor": -50}
OFFERS, LAST_TURN = {"dice": 2, "turn.piggyback": True}, {"end.rule": "final_turn"}
ON_BOARD = {"turn.piggyback": "on_board", "turn.entry": 100}
GAMES = {
    "held by a tilt": PENALTY | LAST_TURN | {"goal": 350},
    "kept in a ring": OFFERS | {"goal": 700},
    "everything": PENALTY | OFFERS | LAST_TURN | ON_BOARD | {"goal": 200, "dice": 3},
    "four": OFFERS | {"players": 4, "goal": 150, "end.rule": "equal_turns"},
    "exact": OFFERS | {"goal": 300, "end.exact": True, "scoring.last_pair": 0},
    "hot dice": OFFERS | LAST_TURN | {"goal": 200, "turn.must_roll_hot_dice": True},
}
WITH_REGRETS = ["held by a tilt", "kept in a ring"]
SHIFT = np.array([0, 1e-7, -1e-7])


def rules_of(kind):
    return fs.load_rules("basic", settings={"players": 3} | GAMES[kind])


@pytest.fixture(scope="module")
def store_of(tmp_path_factory, client):
    """All but the longest game fit one chunk, which is quickest."""

    @functools.cache
    def solve(kind):
        store = tmp_path_factory.mktemp("sound") / "s"
        return fs.solve(rules_of(kind), store, client=client, chunk_steps=8).store

    return solve


@pytest.fixture
def copy_of(store_of, tmp_path):
    def copy(kind):
        store = shutil.copytree(store_of(kind), tmp_path / "s")
        return store, zarr.open_group(store, mode="r+")

    return copy


@pytest.fixture
def small_samples(monkeypatch):
    """Of little but each chunk's corners and the turns that have a regret."""
    monkeypatch.setattr(verifying, "_SAMPLE_WORK", 1e6)


def at_fault(store, client, **options):
    problems = fs.verify(store, client=client, **options).problems
    return {found[1] for each in problems if (found := re.match(r"(\w+)/c/\S+ differs", each))}


def most_regret(group):
    regrets = group["start_regret"][:]
    return tuple(map(int, np.unravel_index(regrets.argmax(), regrets.shape)))


@pytest.mark.parametrize("kind", slow_but(GAMES, ["everything", "four"]))
def test_a_sound_store_passes(kind, store_of, client):
    found = fs.verify(store_of(kind), client=client)
    assert (found.problems, found.turns_checked) == ((), found.turns)
    assert bool(found.unstable) == (kind in WITH_REGRETS)


@pytest.mark.parametrize("change", [SHIFT, SHIFT[[1, 0, 2]]], ids=["others", "own"])
@pytest.mark.parametrize("array", ["start_chance", "offered"])
def test_a_wrong_chance_is_found(array, change, copy_of, client):
    store, group = copy_of("everything")
    cell = (0, 2, 1, 4, 1, 0, 1) if array == "start_chance" else (0, 2, 1, 4, 2, 1, 0, 1)
    group[array][cell] += change
    assert array in at_fault(store, client)


def test_an_offer_that_no_bank_can_make_is_checked_too(copy_of, client):
    store, group = copy_of("everything")
    group["offered"][0, 2, 1, 3, 3, 0, 0, 0] += SHIFT
    assert at_fault(store, client) == {"offered"}


@pytest.mark.slow
@pytest.mark.usefixtures("small_samples")
@pytest.mark.parametrize("kind", WITH_REGRETS)
@pytest.mark.parametrize(
    ("array", "change"),
    [
        ("start_chance", lambda chances: chances + SHIFT),
        ("start_regret", lambda regret: regret + 1e-7),
        ("start_regret", lambda regret: regret - 1e-7),
        ("start_bias", lambda bias: 0.0),
        ("start_bias", lambda bias: -bias),
        ("start_bias", lambda bias: np.inf),
    ],
    ids=["others", "more regret", "less regret", "no bias", "opposite bias", "infinite bias"],
)
def test_a_sample_holds_a_kept_play_to_its_witness(kind, array, change, copy_of, client):
    store, group = copy_of(kind)
    cell = most_regret(group)
    group[array][cell] = change(group[array][cell])
    assert at_fault(store, client, sample=True)


@pytest.mark.parametrize(("array", "value"), [("start_regret", 1e-7), ("start_bias", -5.0)])
def test_a_stable_turn_has_no_regret_and_no_bias_that_matters(array, value, copy_of, client):
    store, group = copy_of("everything")
    group[array][0, 2, 1, 1, 0, 0, 0] = value
    assert at_fault(store, client)


@pytest.mark.slow
@pytest.mark.usefixtures("small_samples")
def test_under_a_penalty_each_unstable_turn_start_counts(copy_of, client):
    store, group = copy_of("held by a tilt")
    root = json.loads((store / "zarr.json").read_text("utf-8"))
    count = np.count_nonzero(group["start_regret"][:])
    assert root["attributes"]["unstable"] == count
    root["attributes"]["unstable"] -= 1
    (store / "zarr.json").write_text(json.dumps(root), "utf-8")
    found = fs.verify(store, client=client, sample=True)
    assert (found.unstable, len(found.problems)) == (count, 1)
    assert f"at {count - 1} positions" in found.problems[0]


@pytest.mark.slow
@pytest.mark.usefixtures("small_samples")
def test_plays_within_a_loose_tolerance_tie_but_not_within_a_tighter(tmp_path, client):
    store = tmp_path / "s"
    rules = rules_of("held by a tilt").with_settings({"dice": 3, "goal": 500})
    fs.solve(rules, store, client=client, tol=1e-3)
    assert fs.verify(store, client=client).problems == ()
    root = json.loads((store / "zarr.json").read_text("utf-8"))
    root["attributes"]["tolerance"] = 1e-9
    (store / "zarr.json").write_text(json.dumps(root), "utf-8")
    assert at_fault(store, client, sample=True) == {"start_chance"}
