"""What each batch system is asked for. A script stands in for its submit command, and refuses."""

import itertools
import re
import shlex
import sys
from pathlib import Path

import dask
import pytest

import farkle_solver as fs
from farkle_solver.cluster.cluster_file import ClusterFile
from farkle_solver.cluster.connect import ClusterChoice
from faults.rig import RULES

KINDS = ("slurm", "pbs", "sge", "lsf", "moab", "oar", "htcondor")
NEEDS = {"htcondor": 'disk = "1GB"\n', "oar": 'memory_per_core_property_name = "mem"\n'}
SUBMIT = """#!/bin/sh
{{ echo "$@"; if [ -f "$1" ]; then cat "$1"; elif [ $# = 0 ]; then cat; fi; }} > {record}
echo "No such queue." >&2
exit 1
"""
SIZE = 'cores = 4\nmemory = "8GiB"\n'
ON_LOOPBACK = '[scheduler_options]\nhost = "127.0.0.1"\n'


@pytest.fixture
def submit(tmp_path, monkeypatch, store):
    """The job script that a solve submits for a cluster file."""
    for command in ("sbatch", "qsub", "bsub", "msub", "oarsub", "condor_submit"):
        (tmp_path / command).write_text(SUBMIT.format(record=shlex.quote(f"{tmp_path}/job")))
        (tmp_path / command).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("HOME", str(tmp_path))  # where the run's key goes

    def submit(kind, text=SIZE):
        (tmp_path / "c.toml").write_text(f'kind = "{kind}"\n{text}\n{ON_LOOPBACK}')
        with pytest.raises(fs.RunError, match=r"was refused \(No such queue\.\)"):
            fs.solve(RULES, store, cluster=tmp_path / "c.toml")
        return (tmp_path / "job").read_text()

    return submit


def lifetime(script):
    found = re.search(r"--lifetime ([\d.]+)s", script)
    return found and float(found[1])


@pytest.mark.parametrize("kind", KINDS)
def test_a_refusal_has_its_reason_and_the_usual_walltime_a_lifetime(submit, kind):
    script = submit(kind, SIZE + NEEDS.get(kind, ""))
    assert lifetime(script) == (None if kind == "htcondor" else 27 * 60)
    assert ("00:30" in script) == (kind != "htcondor")


@pytest.mark.parametrize("kind", KINDS)
def test_a_script_keeps_each_path_whole_and_holds_no_secret(submit, kind, tmp_path, monkeypatch):
    (folder := tmp_path / "my folder").mkdir()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy-secret")
    keys = ("shared_temp_directory", "log_directory", "local_directory")
    script = submit(kind, SIZE + NEEDS.get(kind, "") + "".join(f'{k} = "{folder}"\n' for k in keys))
    assert "dummy-secret" not in script and "PRIVATE KEY" not in script
    assert not list(folder.iterdir())
    if kind == "htcondor":  # which doubles each quote, and takes a directive's value as it is
        assert f"LogDirectory = {folder}\n" in script
        script = re.search("Arguments = \"-c '(.*)'\"", script)[1]
        script = script.replace("''", "'").replace('""', '"')
    words = shlex.split(script)
    paths = {option: word for option, word in itertools.pairwise(words) if str(tmp_path) in word}
    logs = () if kind in ("oar", "htcondor") else ("-e", "-o")
    for option in ("--tls-ca-file", "--tls-cert", "--tls-key", "--local-directory", *logs):
        assert Path(paths[option]).is_relative_to(folder)


@pytest.mark.parametrize(
    ("kind", "walltime", "minutes"),
    [
        ("slurm", "60", 60),
        ("slurm", '"30:00"', 30),
        ("slurm", '"2-00"', 2880),
        ("slurm", '"1-12:00"', 2160),
        ("slurm", '"1:0:0"', 60),
        ("slurm", '"1-00:10:00"', 1450),
        ("slurm", '"UNLIMITED"', None),
        ("slurm", "0", None),
        ("lsf", '"01:30"', 90),
        ("lsf", "45", 45),
        ("pbs", "600", 10),
        ("pbs", '"10:00"', 10),
        ("moab", '"1:00:00:00"', 1440),
        ("sge", "3600", 60),
        ("oar", '"2:30"', 150),
        ("oar", "2", 120),
    ],
)
def test_each_system_reads_a_walltime_its_own_way(tmp_path, kind, walltime, minutes):
    (tmp_path / "c.toml").write_text(f'kind = "{kind}"\n{SIZE}walltime = {walltime}')
    assert ClusterFile.read(tmp_path / "c.toml").lifetime == (minutes and 0.9 * (60 * minutes))


def test_sge_is_asked_for_cores_and_memory_unless_the_file_asks(submit):
    script = submit("sge")
    assert "#$ -pe smp 4\n" in script and "#$ -l mem_free=2048M\n" in script
    script = submit("sge", f'{SIZE}resource_spec = "h_vmem=3G"\njob_extra_directives = "-pe omp 4"')
    assert "-pe omp 4" in script and "smp" not in script and "mem_free" not in script


def test_a_sites_settings_come_between_the_defaults_and_the_file(submit):
    site = {"cores": 8, "memory": "16GB", "processes": 2, "name": "ours", "python": "/site/python"}
    site |= {"walltime": "10:00", "worker-extra-args": ["--site"], "queue": "long"}
    site["job-script-prologue"] = ["module load ours"]
    site["scheduler-options"] = {"contact_address": "tcp://127.0.0.1:1"}
    with dask.config.set({f"jobqueue.slurm.{key}": value for key, value in site.items()}):
        script = submit("slurm", "cores = 6")
    expected = ["--cpus-per-task=6", "--nworkers 2", "-J ours", "/site/python", "--site", "-p long"]
    expected += ["module load ours", "tls://127.0.0.1:1 "]
    assert [text for text in expected if text not in script] == []
    assert lifetime(script) == 540


def test_a_site_cannot_take_the_key_away(submit):
    with dask.config.set({"jobqueue.slurm.security": False, "jobqueue.slurm.protocol": "tcp://"}):
        script = submit("slurm")
    assert "--tls-key" in script and "tcp://" not in script


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("slurm", 'job_mem = "9G"\ndeath-timeout = 7', ["--mem=9G", "--death-timeout 7"]),
        ("pbs", 'account = "ours"\nnanny = false', ["#PBS -A ours", "--no-nanny"]),
        ("lsf", "ncpus = 3\nuse_stdin = false", ["#BSUB -n 3"]),
        ("htcondor", 'disk = "1GB"\n[job_extra_directives]\nRank = "Mips"', ["Rank = Mips"]),
    ],
)
def test_a_systems_own_keywords_reach_its_script(submit, kind, text, expected):
    script = submit(kind, SIZE + text)
    assert [text for text in expected if text not in script] == []


def test_lsf_takes_a_piped_script_and_its_job_is_cancelled(tmp_path, monkeypatch):
    (folder := tmp_path / "Ann's folder").mkdir()
    commands = {
        "bsub": 'cat > "$0.in"; echo "Job <41> is submitted."',
        "bkill": 'echo $1 > "$0.in"',
    }
    for command, script in commands.items():
        (tmp_path / command).write_text(f"#!/bin/sh\n{script}")
        (tmp_path / command).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(folder))  # where the script is written
    (tmp_path / "c.toml").write_text(f'kind = "lsf"\n{SIZE}{ON_LOOPBACK}')
    with ClusterChoice(cluster=tmp_path / "c.toml").connect():
        assert "#BSUB -n 4" in (tmp_path / "bsub.in").read_text()
    assert (tmp_path / "bkill.in").read_text() == "41\n"


_IMPORTING = """
import importlib, signal, sys
from concurrent.futures import ThreadPoolExecutor

signal.signal(signal.SIGINT, signal.default_int_handler)
before, name = signal.signal, "farkle_solver.cluster.jobqueue"
assert "dask_jobqueue" not in sys.modules
if sys.argv[1] == "thread":
    ThreadPoolExecutor().submit(importlib.import_module, name).result()
importlib.import_module(name)
assert signal.signal is before and signal.getsignal(signal.SIGINT) is signal.default_int_handler
"""


@pytest.mark.parametrize("where", ["thread", pytest.param("main", marks=pytest.mark.slow)])
@pytest.mark.slow
def test_importing_dask_jobqueue_leaves_ctrl_c_alone(rig, where):
    rig.start(sys.executable, "-c", _IMPORTING, where, forked=True).ends()
