"""A real worker is killed in every kind of run, which must go on to the undisturbed result.

The run's own thread does the killing, and then waits until Dask has done all that it will about
the lost results. So the run always loses the race that a loaded machine only sometimes loses.
"""

import contextlib
import functools
import logging
import math

import pytest
import xarray as xr
from distributed import Client

import farkle_solver as fs
from farkle_solver.cluster.progress import listening, overhearing
from faults.processes import until
from faults.rig import TABLES, assert_tidy, bare

pytestmark = pytest.mark.slow

CHUNK_STEPS = 8
PENALTY = fs.load_rules("facebook", goal=800, floor=-400)
OFFERS = PENALTY.with_settings({"turn.piggyback": True})
DICE = {"dice": 3, "kinds.odd": {"weights": [4, 1, 4, 1, 4, 1]}, "turn.min_bank": 100}
SETS = [["odd", "fair", "fair"], ["fair", "fair", "fair"]]
GAMES = {
    "two players": (PENALTY, "sweep 3"),
    "last turn": (fs.load_rules("playmonster", goal=1000), "sweep 1"),
    "dice sets": (PENALTY.with_settings(DICE | {"dice_sets": SETS}), "sweep 3"),
    "piggybacking": (OFFERS, "sweep 3"),
    "three players": (fs.load_rules("basic", goal=1000, players=3), "solving"),
    "three with a penalty": (TABLES["penalty"], "sweep 3"),
}


@pytest.fixture
def losing_a_worker(rig):
    """`with losing_a_worker(is_due) as client:` kills the fuller of two, once that is due."""
    scheduler = rig.scheduler()
    started = [rig.worker(scheduler, "--nthreads", 2) for _ in range(2)]
    workers = {worker.says(r"worker at: +(\S+)")[1]: worker for worker in started}

    @contextlib.contextmanager
    def losing(is_due):
        def strike(progress):
            if len(workers) == 2 and is_due(progress):
                until(is_idle)
                held = client.has_what()
                workers.pop(max(held, key=lambda address: len(held[address]))).kill()
                until(lambda: len(client.nthreads()) == 1 and is_idle())

        def is_idle():
            return not any(client.processing().values())

        with Client(scheduler.address, set_as_default=False) as client, listening(strike):
            client.wait_for_workers(2)
            yield client
        assert len(workers) == 1

    return losing


def after(stage):
    return lambda progress: progress.stage == stage and (progress.milestone or stage == "solving")


@pytest.fixture
def buffered(monkeypatch):
    """As in a large game, each sweep's chunks wait in the store, until no later one needs them.

    Call it with the seconds between checkpoints.
    """
    monkeypatch.setattr("farkle_solver.solver.writer.buffers_in_store", lambda *_: True)
    return lambda every: monkeypatch.setattr(
        "farkle_solver.solver.sweeps.run.CHECKPOINT_SECONDS", every
    )


@pytest.fixture(scope="module")
def assert_undisturbed(tmp_path_factory, client):
    @functools.cache
    def undisturbed(rules):
        store = tmp_path_factory.mktemp("right") / "game.zarr"
        return bare(fs.solve(rules, store, client=client, chunk_steps=CHUNK_STEPS).store)

    def check(store, rules):
        found = bare(store, drop_variables="start_bias")  # one that changes no play has any size
        xr.testing.assert_allclose(found, undisturbed(rules)[list(found)], rtol=2e-9, atol=0)
        assert_tidy(store)

    return check


@pytest.mark.parametrize("kind", GAMES)
def test_a_solve_of_any_kind_goes_on(kind, losing_a_worker, buffered, assert_undisturbed, store):
    rules, stage = GAMES[kind]
    buffered(every=0)
    with losing_a_worker(after(stage)) as client:
        fs.solve(rules, store, client=client, chunk_steps=CHUNK_STEPS)
    assert_undisturbed(store, rules)


def test_deleted_inputs_before_any_checkpoint(
    losing_a_worker, buffered, assert_undisturbed, store, caplog
):
    buffered(every=math.inf)
    with caplog.at_level(logging.INFO), losing_a_worker(after("sweep 3")) as client:
        fs.solve(OFFERS, store, client=client, chunk_steps=CHUNK_STEPS)
    assert "Going back to sweep 0" in caplog.text
    assert_undisturbed(store, OFFERS)


def test_values_rebuilt_from_a_later_checkpoint_are_not_kept(
    losing_a_worker, assert_undisturbed, store, caplog, monkeypatch
):
    """No task fails here, but the last sweep that Dask repeats is not the one that was judged."""
    monkeypatch.setattr("farkle_solver.solver.sweeps.run.CHECKPOINT_SECONDS", 0)
    with caplog.at_level(logging.INFO), losing_a_worker(lambda told: told.fraction == 1) as client:
        fs.solve(PENALTY, store, client=client, chunk_steps=CHUNK_STEPS)
    assert "Going back to sweep" in caplog.text
    assert_undisturbed(store, PENALTY)


@pytest.mark.parametrize(
    "ask",
    [
        lambda client: fs.bounds(PENALTY, floor=-400, client=client),
        lambda client: fs.match("bank-at:300", "bank-at:500", PENALTY, client=client),
        lambda client: fs.exploit("bank-at:300", PENALTY, client=client).chances,
    ],
    ids=["bounds", "match", "reply"],
)
def test_a_run_with_no_store_goes_on(ask, losing_a_worker, client):
    with losing_a_worker(after("sweep 3")) as losing:
        found = ask(losing)
    assert found == ask(client)


@pytest.mark.parametrize("frees_slices", [False, True])
def test_a_cluster_forgets_old_sweeps_and_still_survives_a_loss(
    frees_slices, losing_a_worker, assert_undisturbed, store, caplog, monkeypatch
):
    def count(progress):
        if progress.milestone:
            keys = client.run_on_scheduler(lambda dask_scheduler: [*dask_scheduler.tasks])
            for known in client.run(lambda dask_worker: [*dask_worker.state.tasks]).values():
                keys += known
            sweeps.append(len({key[0] for key in keys if key[0].startswith("sweep-")}))

    monkeypatch.setattr("farkle_solver.solver.sweeps.run._MOST_REMEMBERED", 0)
    monkeypatch.setattr("farkle_solver.solver.sweeps.run.CHECKPOINT_SECONDS", math.inf)
    monkeypatch.setattr("farkle_solver.solver.sweeps.costs.frees_slices", lambda *_: frees_slices)
    sweeps = []
    caplog.set_level(logging.INFO)
    with losing_a_worker(after("sweep 8")) as client, overhearing(count):
        fs.solve(PENALTY, store, client=client, chunk_steps=CHUNK_STEPS)
    assert "Going back to sweep 0" in caplog.text
    assert max(sweeps) <= 6 < 2 * 8 < len(sweeps)
    assert_undisturbed(store, PENALTY)
