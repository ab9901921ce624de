"""Solves of three players in real processes: killed, on a scheduler, on S3 and on a small disk."""

import functools
import os
import random
import shutil
import signal
import sys
from importlib.resources import files

import numpy as np
import pytest
import xarray as xr

import farkle_solver as fs
from farkle_solver.cluster.progress import listening
from faults.processes import PATIENCE, fork_server, until
from faults.rig import TABLES, Rig, assert_tidy, bare, with_own_disk
from faults.test_damage import delete, flip
from faults.test_s3 import bucket, endpoint, keys, s3  # noqa: F401

RULES, CHUNK_STEPS = fs.load_rules("basic", goal=1000, players=3), 4
GAME = ("--rules", "basic", "--goal", 1000, "--players", 3, "--chunk-steps", CHUNK_STEPS)
CHUNKS = 5**3
HALF, FILES_A_SWEEP = 5, 29  # TABLES in chunks of so many steps have four tasks


@pytest.fixture
def rig(tmp_path_factory, right):
    rig = Rig(tmp_path_factory.mktemp("rig"))
    yield rig
    rig.close()


@pytest.fixture(scope="module")
def right(tmp_path_factory, client):
    """Solving it also compiles the kernels for all processes."""
    store = tmp_path_factory.mktemp("right") / "game.zarr"
    return bare(fs.solve(RULES, store, client=client, chunk_steps=CHUNK_STEPS).store).load()


@pytest.fixture(scope="module")
def swept(tmp_path_factory, client):
    """`swept(kind)` is the store of one of TABLES, solved with no fault."""

    @functools.cache
    def solve(kind):
        store = tmp_path_factory.mktemp("swept") / "game.zarr"
        fs.solve(TABLES[kind], store, client=client, chunk_steps=HALF)
        return store

    return solve


def assert_as_undisturbed(store, undisturbed):
    """A bias that changes no play may be of any size."""
    found, expected = (bare(each).drop_vars("start_bias") for each in (store, undisturbed))
    xr.testing.assert_allclose(found, expected, rtol=2e-9, atol=0)
    assert_tidy(store)


def at_the_end_of(sweep, act):
    return listening(lambda told: told.milestone and told.stage == f"sweep {sweep}" and act())


def written(store):
    chunks = [path for path in (store / "start_regret/c").rglob("*") if path.name.isdigit()]
    return {path: path.stat().st_mtime_ns for path in chunks if path.is_file()}


def solve_until(renames, store, rules, chunk_steps):
    """Die as the file of this number is about to take its place."""
    count = iter(range(1, sys.maxsize))

    def hook(event, _):
        if event == "os.rename" and next(count) == renames:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(hook)
    fs.solve(rules, store, chunk_steps=chunk_steps, workers=2)


def is_killed(renames, store, rules=RULES, chunk_steps=CHUNK_STEPS):
    process = fork_server().Process(target=solve_until, args=(renames, store, rules, chunk_steps))
    process.start()
    process.join(PATIENCE)
    status = process.exitcode
    process.kill()
    assert status in (0, -signal.SIGKILL)
    return status != 0


@pytest.mark.slow
def test_a_killed_solve_keeps_all_but_its_running_tasks(tmp_path, right, client):
    store = tmp_path / "game.zarr"
    assert is_killed(CHUNKS, store)
    with pytest.raises(fs.InputError, match="unfinished"):
        fs.open_solution(store)
    assert fs.store_info(store).regret is None
    before = written(store)
    fs.solve(RULES, store, client=client)
    assert len(before) > CHUNKS // 3
    assert len(before.items() - written(store).items()) < 2 * RULES.players
    assert bare(store).identical(right)
    assert_tidy(store)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_kills_at_random_writes(tmp_path, right, client, seed):
    store, draw = tmp_path / "game.zarr", random.Random(seed)
    first = draw.choice([draw.randint(1, 6), draw.randint(1, 2 * CHUNKS), 2 * CHUNKS + seed + 3])
    assert is_killed(first, store)
    for _ in range(3):
        if (store / "zarr.json").exists() and fs.store_info(store).complete:
            assert bare(store).identical(right)
        is_killed(draw.randint(1, CHUNKS // 2), store)
    fs.solve(RULES, store, client=client, chunk_steps=CHUNK_STEPS)
    assert bare(store).identical(right)
    assert_tidy(store)


@pytest.mark.slow
def test_worker_processes_of_which_one_is_killed(rig, tmp_path, right):
    store, scheduler = tmp_path / "game.zarr", rig.scheduler()
    first, run = (
        rig.worker(scheduler),
        rig.solve(store, "--scheduler", scheduler.address, game=GAME),
    )
    until(lambda: len(written(store)) > 10)
    first.kill()
    assert len(written(store)) < CHUNKS
    for _ in range(2):
        rig.worker(scheduler)
    run.ends()
    assert bare(store).identical(right)
    assert fs.verify(store, scheduler=scheduler.address).problems == ()


@pytest.mark.slow
def test_the_jobs_of_a_cluster_file(rig, tmp_path, right):
    cluster = files("farkle_configs") / "clusters/local.toml"
    rig.solve(tmp_path / "game.zarr", "--cluster", cluster, game=GAME, paced=False).ends()
    assert bare(tmp_path / "game.zarr").identical(right)


@pytest.mark.slow
def test_a_store_on_s3_is_solved_and_repaired_by_a_worker(rig, right, s3, bucket):  # noqa: F811
    url, scheduler = f"s3://{bucket}/game.zarr", rig.scheduler()
    rig.worker(scheduler, "--nthreads", 2)
    options, game = ("--scheduler", scheduler.address), (*GAME[:-1], 10)
    opening = right.start_chance[0, 0, 0, 0]
    np.testing.assert_allclose(rig.solve(url, *options, game=game).ends().json["chances"], opening)
    assert not [key for key in keys(s3, bucket) if "lock" in key or "checkpoint" in key]
    s3.delete_object(Bucket=bucket, Key="game.zarr/start_chance/c/0/0/0/0/0")
    repair = rig.solve(url, *options, game=game).ends()
    assert "Repairing the damaged chunk start_chance/c/0/0/0/0/0" in repair.err
    np.testing.assert_allclose(repair.json["chances"], opening)


@pytest.mark.slow
def test_a_small_disk_refuses_a_game_and_holds_the_goal_that_it_names(rig, tmp_path):
    disk, game = with_own_disk(tmp_path, "8m"), ("--rules", "basic", "--players", 3)
    refused = rig.solve(tmp_path / "game.zarr", game=game, within=disk).ends(2)
    goal = refused.says(r"192\.0 MB of disk.* largest goal that fits is ([\d,]+)\.")[1]
    game = (*game, "--goal", goal.replace(",", ""))
    rig.solve(tmp_path / "game.zarr", game=game, within=disk).ends()


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "seed"), [("penalty", 0), ("offers", 2)])
def test_kills_at_random_writes_of_any_sweep(kind, seed, tmp_path, swept, client):
    store, draw, undisturbed = tmp_path / "game.zarr", random.Random(seed), swept(kind)
    for _ in range(4):
        assert is_killed(draw.randint(1, 4 * FILES_A_SWEEP), store, TABLES[kind], HALF)
        with pytest.raises(fs.InputError):
            fs.open_solution(store)
    fs.solve(TABLES[kind], store, client=client, chunk_steps=HALF)
    assert_as_undisturbed(store, undisturbed)


@pytest.mark.slow
def test_a_killed_sweep_keeps_its_finished_tasks_or_can_be_removed(tmp_path, swept, client):
    store, undisturbed, after = tmp_path / "game.zarr", swept("penalty"), {}
    assert is_killed(3 * FILES_A_SWEEP, store, TABLES["penalty"], HALF)
    before, sweep = written(store), fs.store_info(store).sweeps + 1
    copy = shutil.copytree(store, tmp_path / "copy")
    with at_the_end_of(sweep, lambda: after.update(written(store))):
        fs.solve(TABLES["penalty"], store, client=client)
    assert 4 <= len(before.items() & after.items()) < len(after)
    assert_as_undisturbed(store, undisturbed)
    assert any(copy.glob("checkpoint/scratch/*"))
    assert fs.remove_store(copy) > 0
    assert not copy.exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "files", "harm"),
    [
        ("penalty", "start_chance/c/0/0/1/0/0/0/0/0", flip),
        ("penalty", "checkpoint/scratch/*", flip),
        ("offers", "offered/c/0/1/1/1/0/0/0/0/0", delete),
    ],
)
def test_damage_late_in_a_run_costs_only_time(kind, files, harm, tmp_path, swept, client):
    store, late, harmed = tmp_path / "game.zarr", fs.store_info(swept(kind)).sweeps - 1, []
    with at_the_end_of(late, lambda: harmed.extend(map(harm, [*store.glob(files)]))):
        fs.solve(TABLES[kind], store, client=client, chunk_steps=HALF)
    assert harmed
    assert_as_undisturbed(store, swept(kind))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "harm"),
    [("start_bias/c/0/1/0/1/0/0/0", flip), ("offered/c/0/0/1/1/0/0/0/0/0", delete)],
)
def test_a_damaged_bias_or_offer_is_named_and_repaired(name, harm, tmp_path, swept, client):
    store = shutil.copytree(swept("offers"), tmp_path / "game.zarr")
    harm(store / name)
    assert [name in problem for problem in fs.verify(store, client=client).problems] == [True]
    fs.solve(TABLES["offers"], store, client=client)
    assert_as_undisturbed(store, swept("offers"))


@pytest.mark.slow
def test_the_plays_that_a_lost_chunk_upsets_are_not_held(tmp_path, client):
    """This game takes so many sweeps that any play which changes twice looks like a swing."""
    rules = TABLES["penalty"].with_settings({"goal": 700, "dice": 2, "penalty.points": 200})
    sound = fs.solve(rules, tmp_path / "sound", client=client, chunk_steps=8).store
    store = shutil.copytree(sound, tmp_path / "game.zarr")
    delete(store / "start_chance/c/0/1/1/1/0/0/0/0")
    fs.solve(rules, store, client=client)
    assert_as_undisturbed(store, sound)


@pytest.mark.slow
def test_a_swept_store_on_s3_is_killed_and_resumed(rig, swept, s3, bucket):  # noqa: F811
    url, opening = f"s3://{bucket}/game.zarr", fs.open_solution(swept("penalty")).chances()
    game = ("--rules", "basic", "--players", 3, "--goal", 400, "--floor", -100)
    game += ("--set", "dice=3", "--set", "penalty.points=100", "--set", "penalty.farkles=2")
    first = rig.solve(url, "--chunk-steps", 2 * HALF, game=game)
    first.says("sweep 3")
    first.kill()
    assert any("checkpoint/scratch" in key for key in keys(s3, bucket))
    second = rig.solve(url, game=game).ends()
    assert "Resuming after sweep" in second.err
    np.testing.assert_allclose(second.json["chances"], opening, rtol=2e-9)
    assert not [key for key in keys(s3, bucket) if "lock" in key or "checkpoint" in key]
