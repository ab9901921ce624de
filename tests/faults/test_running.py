"""`farkle info` beside a solve in another process, and after that process is killed."""

import json
import re
import sys

import pytest

import farkle_solver as fs
from faults.processes import until
from faults.rig import RULES, TABLES
from faults.test_s3 import bucket, endpoint, s3  # noqa: F401
from in_process import as_json, run

pytestmark = pytest.mark.slow

# A solve that stands still, with its heart beating, once a stage is under way.
_HALTED = """
import json, sys, threading
import farkle_solver as fs
from farkle_solver.cluster.progress import listening
from farkle_solver.store import lock

rules, store, stage, machine = sys.argv[1:]
lock.HEARTBEAT_SECONDS = 0.1
if machine:
    lock._machine = lambda: machine

def halt(progress):
    if stage in progress.stage and progress.fraction > 0:
        print("halted", file=sys.stderr, flush=True)
        threading.Event().wait()

with listening(halt):
    rules = fs.Rules.from_dict(json.loads(rules))
    fs.solve(rules, store or None, workers=1, chunk_steps=5, full=stage == "win")
"""

SMALL = fs.load_rules("basic", goal=500)
KINDS = {
    "two": (RULES, "sweep"),
    "offers": (SMALL.with_settings({"turn.piggyback": True}), "sweep"),
    "three": (SMALL.with_settings({"players": 3}), "solving"),
    "three with a penalty": (TABLES["penalty"], "sweep"),
}


def halted(rig, rules, store, stage, machine=""):
    arguments = json.dumps(rules.to_dict()), store, stage, machine
    solve = rig.start(sys.executable, "-c", _HALTED, *arguments, forked=True)
    solve.says("halted")
    return solve


def state(found):
    return found["running"], found["fraction"], found["seconds_left"]


@pytest.mark.parametrize("kind", KINDS)
def test_info_tells_how_far_a_solve_is_until_it_is_killed(rig, store, kind):
    rules, stage = KINDS[kind]
    solve = halted(rig, rules, store, stage)
    until(lambda: fs.store_info(store).fraction)
    running, fraction, seconds_left = state(as_json("info", "--store", store))
    assert running and 0 < fraction < 1 and seconds_left > 0
    text = run("info", "--store", store).stdout
    assert re.search(rf"^state +running: {fraction:.0%} done, about \d+ \w+ left$", text, re.M)
    solve.kill()
    assert store.with_suffix(".zarr.lock").exists()
    assert state(as_json("info", "--store", store)) == (False, None, None)


def test_a_complete_store_is_running_while_its_win_is_written(rig, store, client):
    halted(rig, SMALL, store, "win")
    found = fs.store_info(store)
    assert found.running and found.complete and not found.full
    rig.close()
    fs.solve(SMALL, store, client=client)
    assert state(as_json("info", "--store", store)) == (False, 1.0, None)


def test_a_solve_in_the_users_own_folder_is_found_by_its_rules(rig, tmp_path, monkeypatch):
    monkeypatch.setenv("FARKLE_HOME", str(tmp_path))
    halted(rig, SMALL, "", "sweep")
    assert as_json("info", "--rules", "basic", "--goal", 500)["running"]
    assert "running" in run("list").stdout


def test_a_solve_on_s3_from_another_machine(rig, bucket):  # noqa: F811
    def info():
        command = "-m", "farkle_solver", "info", "--store", url, "--format", "json"
        return state(rig.start(sys.executable, *command, forked=True).ends().json)

    url = f"s3://{bucket}/game.zarr"
    solve = halted(rig, SMALL, url, "sweep", machine="node7")
    running, fraction, seconds_left = info()
    assert running and fraction > 0 and seconds_left >= 0
    solve.kill()
    assert info() == (False, None, None)
