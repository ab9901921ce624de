"""A store on S3, served by moto on loopback."""

import os
import signal
import socket
import sys
import uuid

import boto3
import pytest

import farkle_solver as fs
from faults.rig import Rig, until

slow = pytest.mark.slow
TINY = ("--goal", 500, "--floor", -100, "--chunk-steps", 12)


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    rig = Rig(tmp_path_factory.mktemp("moto"))
    server = rig.start(sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", 0)
    yield server.says(r"Running on (http://127\.0\.0\.1:\d+)")[1]
    rig.close()


@pytest.fixture(autouse=True)
def s3(endpoint, monkeypatch):
    """Every process of a test sees only this server, with dummy credentials."""
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_", "BOTO_"))]:
        monkeypatch.delenv(name)
    settings = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "BOTO_CONFIG": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    return boto3.Session().client("s3")


@pytest.fixture
def bucket(s3):
    name = uuid.uuid4().hex
    s3.create_bucket(Bucket=name)
    return name


def keys(s3, bucket):
    return [item["Key"] for item in s3.list_objects_v2(Bucket=bucket).get("Contents", [])]


# In a process of its own, since fsspec keeps a connection, and so an endpoint, for good.
_READER = """
import multiprocessing, sys
import boto3, pytest, xarray as xr
import farkle_solver as fs

url, bucket = sys.argv[1:]
s3 = boto3.client("s3")
solution = fs.open_solution(url)
lazy = solution.to_xarray()
win = lazy.win.compute(scheduler="threads")


def in_a_fork():
    assert xr.open_zarr(url, chunks=None).win.equals(win)
    print(solution.opening)


child = multiprocessing.get_context("fork").Process(target=in_a_fork)
child.start()
child.join(200)
assert child.exitcode == 0
assert fs.store_info(url).size > 1000

s3.put_object(Bucket=bucket, Key="game.zarr/start_win/c/0/0/0/0/0", Body=b"cut")
with pytest.raises(fs.DamagedStoreError, match="start_win/c/0/0/0/0/0"):
    fs.open_solution(url).win()

for item in s3.list_objects_v2(Bucket=bucket)["Contents"]:
    s3.delete_object(Bucket=bucket, Key=item["Key"])
s3.delete_bucket(Bucket=bucket)
for read in (solution.win, lazy.win.compute, lazy.start_lose.compute):
    with pytest.raises(fs.FarkleError, match=url):
        read()
"""


def test_a_store_on_s3_until_its_bucket_is_deleted(rig, s3, bucket, solved):
    url = f"s3://{bucket}/game.zarr"
    win = rig.solve(url, "--full", game=TINY, paced=False).ends().json["win"]
    assert win == pytest.approx(solved(fs.load_rules(goal=500, floor=-100)).opening, rel=1e-9)
    assert not [key for key in keys(s3, bucket) if "lock" in key or "checkpoint" in key]
    reader = rig.start(
        sys.executable, "-W", "ignore::DeprecationWarning", "-c", _READER, url, bucket
    )
    assert reader.ends().json == win


@slow
def test_a_second_writer_a_kill_and_a_repair_with_workers(rig, s3, bucket, undisturbed):
    url, scheduler = f"s3://{bucket}/deep/game.zarr", rig.scheduler()
    options = ("--scheduler", scheduler.address)
    first = rig.solve(url, *options)
    first.says("Waiting for workers")
    rig.solve(url, *options).ends(2).says(f"being written by process {first.pid}")
    rig.worker(scheduler, "--nthreads", 2)
    first.says("sweep 3")
    first.kill()
    second = rig.solve(url, *options, paced=False).ends()
    assert "Resuming after sweep" in second.err
    expected = pytest.approx(fs.open_solution(undisturbed).opening, rel=1e-9)
    assert second.json["win"] == expected
    s3.delete_object(Bucket=bucket, Key="deep/game.zarr/start_lose/c/0/1/1/0/0")
    third = rig.solve(url, *options, paced=False).ends()
    assert "Repairing the damaged chunk start_lose/c/0/1/1/0/0" in third.err
    assert third.json["win"] == expected


@slow
def test_a_dead_lock_from_another_machine_lapses(rig, s3, bucket):
    run = rig.solve(f"s3://{bucket}/game.zarr", game=TINY)
    until(lambda: "game.zarr.lock" in keys(s3, bucket))
    run.send(signal.SIGKILL)
    lock = s3.get_object(Bucket=bucket, Key="game.zarr.lock")["Body"].read()
    moved = lock.replace(socket.gethostname().encode(), b"node7")
    s3.put_object(Bucket=bucket, Key="game.zarr.lock", Body=moved)
    rig.solve(f"s3://{bucket}/game.zarr", game=TINY).ends().says("on node7. Waiting")


@slow
def test_a_worker_without_credentials(rig, bucket, monkeypatch):
    scheduler = rig.scheduler()
    run = rig.solve(f"s3://{bucket}/game.zarr", "--scheduler", scheduler.address)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    rig.worker(scheduler)
    run.ends(1).says("The worker at .* cannot use the store.*credentials")


@slow
def test_other_things_in_the_bucket_are_kept(rig, s3, bucket):
    for key in ("taken/notes.txt", "file", "game.zarr.lock"):
        s3.put_object(Bucket=bucket, Key=key, Body=b"mine")
    for name in ("taken", "file", "game.zarr"):
        rig.solve(f"s3://{bucket}/{name}", game=TINY).ends(2)
    assert keys(s3, bucket) == ["file", "game.zarr.lock", "taken/notes.txt"]


@slow
@pytest.mark.parametrize("command", ["solve", "info", "value"])
@pytest.mark.parametrize("fault", ["credentials", "endpoint", "address", "bucket"])
def test_s3_out_of_reach(farkle, monkeypatch, command, fault):
    status, cause = 1, "Cannot read"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        if fault == "credentials":
            monkeypatch.delenv("AWS_ACCESS_KEY_ID")
            cause = "Unable to locate credentials"
        elif fault == "endpoint":
            monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{unused.getsockname()[1]}")
            monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
        elif fault == "address":
            monkeypatch.setenv("AWS_ENDPOINT_URL", "127.0.0.1")
        else:
            status, cause = (1, "bucket does not exist") if command == "solve" else (2, "no store")
        done = farkle(command, "--store", "s3://absent/game.zarr", status=status)
    [message] = done.stderr.splitlines()
    assert "s3://absent/game.zarr" in message and cause in message
