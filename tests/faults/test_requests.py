"""What a solve asks of S3, and what it makes sure of on a disk."""

import os
import re
import stat
import sys
import threading
import time
from pathlib import Path

import pytest

import farkle_solver as fs
from benchmarks.s3_requests import GAMES, chunks_moved, serving
from faults.rig import TABLES
from faults.test_s3 import bucket, endpoint, proxy, s3  # noqa: F401


@pytest.fixture(scope="module")
def server():
    with serving() as server:
        yield server


@pytest.mark.slow
@pytest.mark.parametrize("name", GAMES)
def test_a_chunk_takes_one_request_and_a_tenth(server, name):
    """The heartbeat and the looks at the run's id go by the clock, so they are counted apart."""
    has_sweeps, began = "floor" in GAMES[name], time.monotonic()
    requests = server.requests(GAMES[name] + " --tol 1e-3" * has_sweeps)
    looks, beats = (
        sum(bool(re.match(pattern, request)) for request in requests)
        for pattern in (r"GET \S*/checkpoint/zarr\.json", r"PUT \S*\.lock")
    )
    assert len(requests) - looks - 2 * beats <= 1.1 * chunks_moved(requests)
    assert looks + 2 * beats <= 3 * (time.monotonic() - began) + 5


_THREADS = 24
_MANY_READERS = f"""
import sys
from concurrent.futures import ThreadPoolExecutor
from farkle_solver.store.location import Location

location = Location.of(sys.argv[1])
assert location.read("alone") is None
replies = ThreadPoolExecutor({_THREADS}).map(location.read, ["together"] * {_THREADS})
assert set(replies) == {{b"met"}}
"""


@pytest.mark.slow
def test_every_thread_has_a_connection(rig, bucket, proxy):  # noqa: F811
    everyone = threading.Barrier(_THREADS, timeout=14)

    def meet(request):
        if not request.path.endswith("together"):
            return None
        everyone.wait()
        return 200, b"met"

    proxy.intercept = meet
    rig.start(sys.executable, "-c", _MANY_READERS, f"s3://{bucket}/game.zarr", forked=True).ends()
    assert not everyone.broken


_STALE_WORKER = """
import sys
import pytest
import farkle_solver as fs
from farkle_solver.cluster.worker_check import WorkerCheck
from farkle_solver.store.group import Group
from farkle_solver.store.location import Location

group = Group(Location.of(sys.argv[1]))
for run in ("first", "second"):
    group.begin_run(run)
    WorkerCheck(group, run).check()
    group.end_run()
    with pytest.raises(fs.RunError, match="does not see this run's store"):
        WorkerCheck(group, run).check()
"""


@pytest.mark.slow
def test_a_worker_that_has_just_looked_cannot_write_once_its_run_is_ended(rig, bucket):  # noqa: F811
    rig.start(sys.executable, "-c", _STALE_WORKER, f"s3://{bucket}/game.zarr", forked=True).ends()


class PowerCuts:
    """What a cut would keep: a file as it was last synced, under its folder's synced names."""

    def __init__(self, monkeypatch, store):
        self.store, self.synced, self.marks, self.at_risk = store, {}, 0, []
        self.in_main_thread = set()
        self._sync, self._replace = os.fsync, os.replace
        monkeypatch.setattr(os, "fsync", self.sync)
        monkeypatch.setattr(os, "replace", self.replace)

    def sync(self, descriptor):
        found = os.fstat(descriptor)
        if stat.S_ISDIR(found.st_mode):
            with os.scandir(descriptor) as entries:
                names = {(found.st_ino, entry.name, entry.inode()): True for entry in entries}
            self.synced |= names
        else:
            self.synced[found.st_ino] = found.st_mtime_ns
        if threading.current_thread() is threading.main_thread():
            self.in_main_thread.add((found.st_ino, found.st_mtime_ns))
        self._sync(descriptor)

    def replace(self, draft, path):
        if Path(path) == self.store / "zarr.json" and '"complete": true' in Path(draft).read_text():
            self.marks += 1
            self.at_risk += [path for path in self.arrays() if not self.is_kept(path)]
        self._replace(draft, path)

    def arrays(self):
        folders = [p for p in self.store.iterdir() if p.is_dir() and p.name != "checkpoint"]
        return [path for folder in folders for path in (folder, *folder.rglob("*"))]

    def is_kept(self, path):
        found = path.stat()
        is_named = (path.parent.stat().st_ino, path.name, found.st_ino) in self.synced
        return is_named and (path.is_dir() or self.synced.get(found.st_ino) == found.st_mtime_ns)


_TWO = fs.load_rules("basic", goal=300)


@pytest.mark.parametrize(
    ("rules", "full"),
    [
        (_TWO, True),
        pytest.param(_TWO.with_settings({"turn.piggyback": True}), False, marks=pytest.mark.slow),
        pytest.param(_TWO.with_settings({"players": 3}), False, marks=pytest.mark.slow),
        pytest.param(TABLES["offers"], False, marks=pytest.mark.slow),
    ],
)
def test_workers_sync_every_chunk_before_the_mark(rules, full, store, client, monkeypatch):
    cuts = PowerCuts(monkeypatch, store)
    fs.solve(rules, store, client=client, full=full, chunk_steps=5)
    assert cuts.marks and not cuts.at_risk
    assert cuts.is_kept(store / "zarr.json")
    chunks = [path.stat() for path in store.glob("*/c/0/*/**/0")]
    assert chunks
    assert not cuts.in_main_thread & {(each.st_ino, each.st_mtime_ns) for each in chunks}
