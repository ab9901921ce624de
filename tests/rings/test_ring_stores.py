"""The store of three and more players: its form, its damage, its checks and its refusals."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_solver.cluster.progress import listening
from farkle_solver.solver.layout import rotations
from farkle_solver.solver.stores.game_store import GameStore
from farkle_solver.solver.stores.metadata import Metadata
from farkle_solver.solver.turns import last_round
from farkle_solver.store import disk
from farkle_solver.store.location import Location
from farkle_solver.verify import verifying
from in_process import as_json, files_in, run

RULES = fs.load_rules("basic", goal=2000, players=3)  # it has one ring with no stable play
CHUNK_STEPS = 11


@pytest.fixture(scope="module")
def sound(tmp_path_factory, client):
    store = tmp_path_factory.mktemp("sound") / "game.zarr"
    return Path(fs.solve(RULES, store, client=client, chunk_steps=CHUNK_STEPS).store)


@pytest.fixture
def store(sound, tmp_path):
    return Path(shutil.copytree(sound, tmp_path / "game.zarr"))


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    """A few turns of each chunk and its corners are enough here."""
    monkeypatch.setattr(verifying, "_SAMPLE_WORK", 1)


def chances(store):
    return xr.open_zarr(store, chunks=None).start_chance.values


def arrays_of(store):
    location = Location.of(store)
    return GameStore.of(location, Metadata.read(location))


def test_bare_xarray_and_to_xarray_read_what_questions_answer(sound):
    solution, bare = fs.open_solution(sound), xr.open_zarr(sound)
    assert bare.start_chance.dims == ("seat", "score", "other_1", "other_2", "player")
    assert (bare.attrs["format_version"], bare.attrs["unstable"]) == (2, 1)
    assert float(bare.start_regret.max()) == bare.attrs["regret"] == solution.regret > 0
    lazy = solution.to_xarray()
    assert all(lazy[name].equals(bare[name]) for name in bare.variables)
    for cells in ({"other_1": 23}, {"score": slice(5, 30, 4), "other_2": [39, 3], "player": 1}):
        assert lazy.start_chance.isel(cells).equals(bare.start_chance.isel(cells))
    stored = lazy.start_chance.sel(seat=0, score=400, other_1=1800, other_2=200).values
    assert solution.chances(score=400, others=[1800, 200]) == pytest.approx(stored, rel=1e-11)


def test_chunks_change_no_chance(sound, solved):
    np.testing.assert_allclose(chances(solved(RULES).store), chances(sound), rtol=1e-11)


def test_the_commands_report_the_equilibrium(sound):
    before, solution = files_in(sound), fs.open_solution(sound)
    for command in (["solve"], ["info"], ["verify", "--sample"]):
        record = as_json(*command, "--store", sound)
        assert (record["regret"], record["unstable"]) == (solution.regret, 1)
    assert "1 position has no stable play" in run("info", "--store", sound).stdout
    printed = run("solve", "--store", sound).stdout
    assert "0.417397, 0.323784, 0.258818" in printed
    assert "equilibrium" in printed
    assert files_in(sound) == before


@pytest.mark.parametrize(
    ("name", "harm"),
    [
        ("start_chance/c/0/1/2/3/0", lambda path: path.write_bytes(path.read_bytes()[::-1])),
        pytest.param("start_regret/c/0/1/2/3", Path.unlink, marks=pytest.mark.slow),
    ],
)
@pytest.mark.slow
def test_a_damaged_chunk_is_named_and_only_its_rings_are_solved_again(
    store, sound, client, name, harm
):
    harm(store / name)
    if name.startswith("start_chance"):
        with pytest.raises(fs.DamagedStoreError, match=name):
            fs.open_solution(store).win(score=1700, others=[600, 1200])
    assert name in fs.verify(store, client=client).problems[0]
    before = files_in(store)
    assert fs.solve(RULES, store, client=client).unstable == 1
    after = files_in(store)
    written = [path for path in after if "c" in path.parts and after[path] != before.get(path)]
    assert len(written) == 2 * len(rotations((1, 2, 3)))
    assert np.array_equal(chances(store), chances(sound))


def test_a_chunk_that_is_damaged_during_the_run_is_solved_again(tmp_path, sound, client, caplog):
    store, harmed = tmp_path / "game.zarr", []

    def harm_once(progress):
        assert 0 <= progress.fraction <= 1
        if not harmed:
            harmed.append((store / "start_chance/c/0/3/3/3/0").write_bytes(b"cut"))

    with listening(harm_once):
        fs.solve(RULES, store, client=client, chunk_steps=CHUNK_STEPS)
    assert "damaged during the run" in caplog.text
    assert np.array_equal(chances(store), chances(sound))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("array", "change", "problem"),
    [
        ("start_chance", [1e-7, -1e-7, 0], "differs from the plain pass"),
        ("start_chance", [0, 1e-7, -1e-7], "differs from the plain pass"),
        ("start_chance", [0, 1e-7, 0], "sum to 1"),
        ("start_regret", 1e-7, "differs from the plain pass"),
    ],
)
@pytest.mark.slow
def test_verify_finds_a_wrong_value_under_a_sound_checksum(store, client, array, change, problem):
    held = getattr(arrays_of(store), array)
    values = held.read((0, 0, 0))
    values[0, -1, 0, 0] += change
    held.write((0, 0, 0), values)
    found = fs.verify(store, client=client, sample=True).problems
    assert re.search(f"start_chance/c/0/0/0/0/0 .*{problem}", "\n".join(found))


@pytest.mark.slow
def test_verify_holds_the_others_to_the_kept_play_where_there_is_a_regret(store, client):
    """The turns that read this cell lie in other chunks."""
    held, position, cell = arrays_of(store), (1, 2, 1), (0, 3, 5, 6)
    assert held.start_regret.read(position)[cell] > 0
    values = held.start_chance.read(position)
    values[cell] += [0, 1e-7, -1e-7]
    held.start_chance.write(position, values)
    assert "start_chance/c/0/1/2/1/0 differs" in "".join(fs.verify(store, client=client).problems)


@pytest.mark.slow
def test_verify_counts_the_unstable_rings_afresh(store, client):
    assert fs.verify(store, client=client).turns_checked == 40**3
    root = json.loads((store / "zarr.json").read_text())
    root["attributes"]["unstable"] = 0
    (store / "zarr.json").write_text(json.dumps(root))
    (problem,) = fs.verify(store, client=client, sample=True).problems
    assert "at 0 positions" in problem


def test_what_one_pass_cannot_do_is_refused(sound, tmp_path):
    store = tmp_path / "game.zarr"
    for options, named in (({"full": True}, "full="), ({"start_from": sound}, "start_from=")):
        with pytest.raises(fs.InputError, match=named):
            fs.solve(RULES, store, **options)
    with pytest.raises(fs.InputError, match="full="):
        fs.plan(RULES, full=True)
    assert not [*tmp_path.iterdir()]


def test_the_plan_counts_and_fits_the_memory():
    rules = fs.load_rules("basic", players=4)
    roomy, tight = (fs.plan(rules, workers=2, memory_limit=limit) for limit in ("2GB", "450MB"))
    assert (roomy.turn_starts, roomy.disk) == (200**4, 32 * 200**4)
    assert tight.memory <= 450e6 < roomy.memory
    assert tight.chunk_steps < roomy.chunk_steps


def test_the_last_round_is_built_once_for_all_chunks(tmp_path, client, monkeypatch):
    built, build = [], last_round.LastRound.build

    def counted(self, slab):
        built.extend([slab] * (len(slab.later) == 2))
        return build(self, slab)

    monkeypatch.setattr(last_round.LastRound, "build", counted)
    settings = {"dice": 2, "end.rule": "final_turn", "players": 4, "turn.min_bank": 0}
    rules = fs.load_rules("basic", goal=400, settings=settings)
    fs.solve(rules, tmp_path / "s", workers=1, chunk_steps=2)
    gaps = 2 * 8 - 1  # between the last two chasers. The first one's are in two blocks at most
    assert gaps <= len(built) <= 2 * gaps + 1


@pytest.mark.parametrize("players", [3, 4])
def test_a_small_game_is_not_cut_into_many_last_rounds(players):
    rules = fs.load_rules("playmonster", goal=400, players=players)
    assert fs.plan(rules, workers=2).chunks == 1


@pytest.mark.parametrize("players", [5, 7])
def test_a_game_too_large_is_told_the_largest_goal_that_fits(tmp_path, monkeypatch, players):
    monkeypatch.setattr(disk, "room", lambda _: (50_000_000, 10**9))
    with pytest.raises(fs.InputError, match=r"takes about [\d.]+ [TP]B|10\^") as refusal:
        fs.solve(fs.load_rules("basic", players=players), tmp_path / "game.zarr")
    steps = int(re.search(r"fits is ([\d,]+)\.", str(refusal.value))[1].replace(",", "")) // 50
    assert 8 * players * steps**players < 50_000_000 < 8 * players * (steps + 1) ** players
    assert not [*tmp_path.iterdir()]
