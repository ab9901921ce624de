"""Fifty kills at random moments."""

import multiprocessing
import random
import shutil
import time
from collections import Counter

import pytest

import farkle_solver as fs
from faults.rig import PATIENCE, RULES, assert_right, assert_tidy, bare, solve_saving_often

KILLS = 50


def solve_for(seconds, store):
    """Solve in a process of its own, and say whether it had to be killed."""
    # The server has done the imports, so that the kills land in the work.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["farkle_solver.solver.solve", "xarray", "pytest"])
    process = context.Process(target=solve_saving_often, args=(store,))
    process.start()
    process.join(seconds)
    process.kill()
    process.join()
    assert process.exitcode in (0, -9)
    return process.exitcode == -9


def check_answers(store, undisturbed):
    """Whatever a killed store answers is right to the tolerance that it states."""
    if not (store / "zarr.json").exists():
        return "absent"
    found = fs.store_info(store)
    if not found.complete:
        assert not (store / "win/zarr.json").exists()
        with pytest.raises(fs.InputError, match="unfinished"):
            fs.open_solution(store)
        return "unfinished"
    assert ("win" in bare(store)) == found.full
    if found.tol > 1e-9:
        return "loose"
    assert_right(store, undisturbed, found.full)
    return "finished"


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_fifty_kills(store, undisturbed, client, tmp_path_factory):
    """Each lands in a new solve, a resumed one, or one that tightens a loose, full store."""
    draw, loose = random.Random(50), tmp_path_factory.mktemp("loose")
    steps = fs.store_info(undisturbed).chunk_steps
    fs.solve(RULES, loose, client=client, full=True, tol=1e-3, chunk_steps=steps)
    solve_for(PATIENCE, tmp_path_factory.mktemp("first"))  # starts the server
    began = time.monotonic()
    assert not solve_for(PATIENCE, store)
    seconds, states = time.monotonic() - began, []
    while len(states) < KILLS:
        shutil.rmtree(store)
        if draw.random() < 0.3:
            shutil.copytree(loose, store)
        for _ in range(min(draw.randint(1, 4), KILLS - len(states))):
            if not solve_for(draw.uniform(0, seconds), store):
                break
            states.append(check_answers(store, undisturbed))
        fs.solve(RULES, store, client=client, full=True)
        assert_right(store, undisturbed, full=True)
        assert_tidy(store)
        print(len(states), "kills, which left:", dict(Counter(states)))
    assert "unfinished" in states
