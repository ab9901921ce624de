"""Fixtures for every test: a private folder of stores, one real cluster, and the real command."""

import functools
import os
import signal
import subprocess
import sys

import pytest

import farkle_solver as fs
from farkle_solver.cluster.connect import ClusterChoice


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the commands that the tests start."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """No test touches the user's own stores."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("home")
        patch.setenv("FARKLE_HOME", str(folder))
        yield folder


@pytest.fixture(scope="session")
def client():
    with ClusterChoice(workers=2).connect() as client:
        yield client


@pytest.fixture(scope="session")
def solved(home, client):
    """`solved(rules)` solves a game once, into the folder where commands find it too."""
    return functools.cache(lambda rules: fs.solve(rules, client=client))


@pytest.fixture(scope="session")
def farkle(home):
    """`farkle("value", "--turn", 300)` runs the command, and checks its exit status."""

    def run(*arguments, status=0, env=None, **options):
        done = subprocess.run(
            [sys.executable, "-m", "farkle_solver", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            **options,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
