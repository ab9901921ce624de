"""Seeded random kills, while a store is solved, tightened, expanded and resumed.

A solve is killed as it is about to make some change to the disk, while its other threads are
wherever they happen to be. Moments drawn by the clock would mostly fall between two changes.
Some solves keep their sweeps' chunks in the store, as they would if memory were short.
"""

import os
import random
import shutil
import signal
import sys
from collections import Counter
from pathlib import Path

import pytest

import farkle_solver as fs
from faults.processes import PATIENCE, fork_server
from faults.rig import GAMES, assert_right, assert_tidy, bare

CHANGES = ("os.mkdir", "os.link", "os.rename", "os.remove", "os.rmdir")
BUFFERS = "checkpoint/sweeps"
PARTS = ("lock", "zarr.json", BUFFERS, "checkpoint", "start_", "win", "labels")
CHUNK_STEPS = 16


def part_of(path, store):
    if path.startswith(f"{store}.lock"):
        return "lock"
    name = path.removeprefix(f"{store}/")
    return None if name == path else next((p for p in PARTS if name.startswith(p)), "labels")


def solve_until(moment, rules, store, in_store, counts):
    """Die at the `moment`, a part of the store and a number of changes to it, or report them."""
    from farkle_solver.solver import writer as writers
    from farkle_solver.solver.sweeps import run as sweeps

    seen, last = Counter(), None

    def count(event, arguments):
        nonlocal last
        if event == "shutil.rmtree":  # which then removes each file by its name alone
            last = part_of(str(arguments[0]), store)
        elif event in CHANGES:
            path = str(arguments[0])
            part = part_of(path, store) if Path(path).is_absolute() else last
            seen[part] += 1
            if (part, seen[part]) == moment:
                os.kill(os.getpid(), signal.SIGKILL)

    sweeps.CHECKPOINT_SECONDS = 0
    writers.buffers_in_store = lambda *_: in_store
    sys.addaudithook(count)
    fs.solve(rules, store, full=True, chunk_steps=CHUNK_STEPS, workers=2)
    counts.send(seen)


def changes_made(moment, rules, store, in_store):
    """How many a solve made to each part, or None if it was killed."""
    ours, theirs = fork_server().Pipe()
    arguments = (moment, rules, store, in_store, theirs)
    process = fork_server().Process(target=solve_until, args=arguments)
    process.start()
    process.join(PATIENCE)
    status = process.exitcode
    process.kill()
    assert status in (0, -signal.SIGKILL)
    return ours.recv() if status == 0 else None


def checked_state(store, right, loose):
    """Whatever a killed store answers is right, to the tolerance that it states."""
    if not (store / "zarr.json").exists():
        return "absent"
    found = fs.store_info(store)
    if not found.complete:
        assert not (store / "win/zarr.json").exists()
        with pytest.raises(fs.InputError, match="unfinished"):
            fs.open_solution(store)
        return "unfinished"
    assert ("win" in bare(store)) == found.full
    assert_right(store, loose if found.tol > 1e-9 else right, found.full)
    return "loose" if found.tol > 1e-9 else "full" if found.full else "complete"


def kill_often(kills, rules, folder, client):
    """How often each state was left, and how many kills met a resumed solve or left buffers."""
    draw, states = random.Random(kills), Counter()
    right, loose, store = (folder / f"{name}.zarr" for name in ("right", "loose", "game"))
    fs.solve(rules, loose, client=client, full=True, tol=1e-3, chunk_steps=CHUNK_STEPS)
    fs.solve(rules, right, client=client, full=True, chunk_steps=CHUNK_STEPS)
    changes = {None: changes_made(None, rules, store, in_store=True)}
    shutil.rmtree(store)
    changes[loose] = changes_made(None, rules, shutil.copytree(loose, store), in_store=True)
    resuming = buffered = 0
    while states.total() < kills:
        shutil.rmtree(store)
        if start := loose if draw.random() < 0.3 else None:
            shutil.copytree(start, store)
        for earlier in range(min(draw.randint(1, 6), kills - states.total())):
            part = draw.choice(PARTS)
            moment = (part, draw.randint(1, max(changes[start][part] // (1 + earlier), 1)))
            in_store = part == BUFFERS or draw.random() < 0.3
            print(f"To be killed at {moment} after {earlier} kills, from {start}, {in_store=}")
            if changes_made(moment, rules, store, in_store):
                break
            states[checked_state(store, right, loose)] += 1
            resuming += earlier > 0
            buffered += (store / BUFFERS).exists()
        fs.solve(rules, store, client=client, full=True, chunk_steps=CHUNK_STEPS)
        assert_right(store, right, full=True)
        assert_tidy(store)
    print(dict(states), resuming, "while resuming,", buffered, "left buffers")
    return states, resuming, buffered


@pytest.mark.slow
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("rules", GAMES, ids=["penalty", "last turn"])
def test_a_hundred_kills(rules, tmp_path, client):
    states, resuming, buffered = kill_often(100, rules, tmp_path, client)
    assert min(states["unfinished"], states["complete"], resuming, buffered) >= 10
    assert states["loose"] or states["full"]
