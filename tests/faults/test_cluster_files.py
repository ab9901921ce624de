"""Cluster files: what they may hold, and the life of their jobs."""

import os
import re
import shutil
import signal
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import psutil
import pytest

import farkle_solver as fs
from farkle_solver.cluster.cluster_file import ClusterFile
from faults.processes import is_alive, until
from faults.rig import RULES, assert_right, assert_tidy, needing_namespaces

slow = pytest.mark.slow
EXAMPLES = files("farkle_configs") / "clusters"
LOCAL = 'kind = "local"\ncores = 1\nmemory = "2GB"\n'


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "cluster.toml").write_text(text)
        return tmp_path / "cluster.toml"

    return write


def jobs(run):
    lines = re.findall(r"Submitted local jobs? (.*)\.", run.err)
    return [int(pid) for line in lines for pid in line.split(", ")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind = ", "not valid TOML"),
        ("cores = 1", "kind .* must be one of slurm"),
        ('kind = ["slurm"]', "kind .* must be one of slurm"),
        ('kind = "slurm"\nmemory = "2GB"', "must give cores"),
        ('kind = "slurm"\ncores = 2', "must give the memory"),
        ('kind = "slurm"\ncores = 2\nmemory = 4', "must give the memory"),
        ('kind = "slurm"\ncores = 2\nmemory = "lots"', "must give the memory"),
        (LOCAL.replace("2GB", "100MB"), "too little memory"),
        (LOCAL + "jobs = 0", "must give jobs"),
        (LOCAL + "n_workers = 3", "Call it jobs"),
        (LOCAL + "processes = 2", "more processes than cores"),
        (LOCAL + 'lifetime = "soon"', "lifetime .* must be a time"),
        (LOCAL + 'walltim = "1:00:00"', "the key walltim.*Did you mean walltime"),
        (LOCAL + 'walltime = "1h"', "none of local's forms .H:M:S"),
        (LOCAL.replace("local", "lsf") + "walltime = 01:00:00", "none of lsf's forms"),
        (LOCAL.replace("kind", "Kind"), "the key Kind. Write it in small letters"),
        (LOCAL + "Jobs = 4", "the key Jobs. Write it in small letters"),
        (LOCAL + 'security = "false"', "security .* must be true or false"),
        (LOCAL + 'env_extra = ["true"]', "the key env_extra, .*Call it job_script_prologue"),
        (LOCAL + 'host = "127.0.0.1"', r"Put it under \[scheduler_options\]"),
        (LOCAL + 'scheduler_cls = "Scheduler"', "which a local cluster lacks"),
        (LOCAL + "scheduler_options = 3", "must be a header"),
        (LOCAL + "workers = 4", "Call it jobs"),
        (LOCAL.replace("local", "sge") + 'account = "a"', "the key account, which a sge cluster"),
        ("[cluster]\n" + LOCAL, r"header \[cluster\].*Delete that line"),
        (LOCAL + "[scheduler_options]\njobs = 4", "the key jobs, .*Move it above"),
        (LOCAL + "[scheduler_options]\ndashbord = true", "Did you mean dashboard"),
        (LOCAL + 'log_directory = "a"\nlog-directory = "b"', "log_directory twice"),
    ],
)
def test_a_bad_file_is_refused_even_by_a_plan(write, text, message):
    with pytest.raises(fs.InputError, match=message):
        fs.plan(RULES, cluster=write(text))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LOCAL + "Jobs = 4", "the key Jobs"),
        (LOCAL + 'interface = "absent0"', "absent0"),
        (LOCAL + 'protocol = "tcp://"', "encryption required"),
        (LOCAL + 'shared_temp_directory = "/dev/null"', "key in /dev/null.*Set shared_temp_dir"),
        (LOCAL + "worker_extra_args = 3", "Cannot start the cluster"),
        (LOCAL + 'config_name = "absent"', "Cannot start the cluster.*absent"),
        (LOCAL.replace("local", "slurm"), "sbatch is not on this machine's PATH"),
    ],
)
def test_a_cluster_that_cannot_start(write, store, monkeypatch, text, message):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(fs.InputError, match=message):
        fs.solve(RULES, store, cluster=write(text))
    assert [path.name for path in store.parent.iterdir()] == ["cluster.toml"]


def test_a_file_as_people_save_it(tmp_path):
    text = '\ufeffkind = "Slurm"\r\ncores = 2\r\nmemory = "4 gb"\r\nwalltime = 01:00:00\r\n'
    (tmp_path / "c.toml").write_bytes(f'{text}log-directory = "logs"'.encode())
    file = ClusterFile.read(tmp_path / "c.toml", jobs=3)
    assert (file.kind, file.threads, file.lifetime) == ("slurm", 6, 3240)
    assert (file.options["walltime"], file.options["log_directory"]) == ("01:00:00", "logs")


def test_a_missing_library(write, store, monkeypatch):
    for module in ("cluster_file", "jobqueue", "jobs", "job_keys"):
        monkeypatch.delitem(sys.modules, f"farkle_solver.cluster.{module}", raising=False)
    monkeypatch.setitem(sys.modules, "cryptography", None)
    with pytest.raises(fs.InputError, match="needs the cluster extra"):
        fs.solve(RULES, store, cluster=write(LOCAL))


def test_a_missing_file(store):
    with pytest.raises(fs.InputError, match="cannot read the cluster file"):
        fs.solve(RULES, store, cluster="absent.toml")


def sized(cores, memory, jobs=1, processes=1):
    counts = f"cores = {cores}\njobs = {jobs}\nprocesses = {processes}"
    return f'kind = "slurm"\n{counts}\nmemory = "{memory}"'


@pytest.mark.parametrize("size", [(16, "1500MB"), (16, "1500MB", 4), (16, "4GB", 1, 8)])
def test_each_job_must_hold_its_running_tasks(write, store, monkeypatch, size):
    monkeypatch.setenv("PATH", "")
    rules = fs.load_rules("facebook", settings={"turn.piggyback": True})
    for call in (fs.plan, fs.solve):
        with pytest.raises(fs.InputError, match=r"of memory in each job.*Raise memory"):
            call(rules, store, cluster=write(sized(*size)), chunk_steps=32)


def test_chunks_that_the_jobs_cannot_hold_wait_in_the_store(write):
    rules = fs.load_rules(goal=200_000)
    small, large = (fs.plan(rules, cluster=write(sized(1, m))) for m in ("1GB", "32GB"))
    assert small.memory < 0.95e9 < large.memory
    assert small.disk > large.disk


def test_the_chunks_of_a_ring_are_cut_to_fit_a_job(write):
    rules = fs.load_rules("basic", players=4)
    small, large = (fs.plan(rules, cluster=write(sized(8, m))) for m in ("600MB", "32GB"))
    assert small.memory < 0.95 * 600e6 < large.memory


def test_the_slurm_example_is_planned():
    assert fs.plan(RULES, cluster=EXAMPLES / "slurm.toml").workers == 8


@pytest.mark.slow
def test_ctrl_c_cancels_the_jobs_and_removes_the_key(rig, store, tmp_path):
    run = rig.solve(store, "--cluster", EXAMPLES / "local.toml", env={"TMPDIR": str(tmp_path)})
    run.says("sweep 1")
    assert list(tmp_path.glob(".farkle-*/key.pem"))
    driver = psutil.Process(run.pid)
    sockets = [s for p in (driver, *driver.children(recursive=True)) for s in p.net_connections()]
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
    run.send(signal.SIGINT)
    run.ends(130).says("resume")
    assert len(jobs(run)) == 2
    assert not list(tmp_path.glob(".farkle-*"))
    until(lambda: not run.survivors())


@slow
@pytest.mark.parametrize("processes", [1, 2])
def test_a_cancelled_job_is_replaced(rig, write, store, undisturbed, processes):
    file = write(LOCAL.replace("cores = 1", f"cores = {processes}\nprocesses = {processes}"))
    run = rig.solve(store, "--cluster", file)
    run.says("sweep 2")
    os.killpg(jobs(run)[0], signal.SIGKILL)
    run.ends()
    assert len(jobs(run)) == 2
    assert not any(map(is_alive, jobs(run)))
    assert_right(store, undisturbed)
    assert_tidy(store)


# Like a long sweep: a chain of tasks that no worker lives to see the end of.
_OUTLIVING_A_WORKER = """
import os, sys, time
from farkle_solver.cluster.connect import ClusterChoice

with ClusterChoice(cluster=sys.argv[1]).connect() as client:
    chain = []
    for _ in range(50):
        chain = client.submit(lambda pids: time.sleep(0.5) or [*pids, os.getpid()], chain)
    pids = chain.result(timeout=120)
assert pids[0] != pids[-1]
"""


@slow
def test_the_only_worker_hands_its_work_on_before_its_walltime(rig, write, tmp_path):
    file = write(f'{LOCAL}walltime = "00:00:22"\nlog_directory = "{tmp_path}/logs"')
    rig.start(sys.executable, "-c", _OUTLIVING_A_WORKER, file, forked=True).ends()
    assert "lifetime" in "".join(path.read_text() for path in tmp_path.glob("logs/*"))


@slow
def test_the_workers_of_a_killed_driver_end_by_themselves(rig, write, store):
    run = rig.solve(store, "--cluster", write(f'{LOCAL}shared_temp_directory = "{store.parent}"'))
    run.says("sweep 1")
    run.kill()
    until(lambda: not run.survivors())


@slow
def test_jobs_that_never_start(rig, write, store):
    run = rig.solve(store, "--cluster", write(f'{LOCAL}job_script_prologue = "sleep 600"'))
    run.says("Waiting for workers.*may be queued")
    run.send(signal.SIGTERM)
    run.ends(130)
    until(lambda: not run.survivors())


@slow
def test_a_key_and_logs_in_a_folder_with_a_space(rig, write, store, undisturbed):
    (folder := store.with_name("Ann's folder")).mkdir()
    file = write(f'{LOCAL}shared_temp_directory = "{folder}"\nlog_directory = "{folder}"')
    rig.solve(store, "--cluster", file, paced=False, forked=True).ends()
    assert_right(store, undisturbed)
    [log] = folder.iterdir()
    assert "Start worker at: " in log.read_text() and "tcp://" not in log.read_text()


@slow
@pytest.mark.skipif(not shutil.which("slurmctld"), reason="needs slurm-wlm and munge")
def test_a_real_slurm_with_a_cancelled_job():
    needing_namespaces("unshare", "--net")
    script = Path(__file__).parents[2] / "scripts/try_slurm.sh"
    done = subprocess.run([script, "GOAL=6000"], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
