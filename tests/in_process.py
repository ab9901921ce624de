"""The real commands without a process each, for the many cases that differ only in their words."""

import csv
import functools
import io
import json

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from farkle_solver.cli.main import build_app


@functools.cache
def app():
    return get_command(build_app())


def run(*arguments, status=0):
    """The runner would build every command anew, which takes longer than most of them do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("typer.testing._get_command", lambda _: app())
        done = CliRunner().invoke(None, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.stderr
    return done


def as_json(*arguments, status=0):
    return json.loads(run(*arguments, "--format", "json", status=status).stdout)


def as_csv(*arguments, status=0):
    printed = run(*arguments, "--format", "csv", status=status).stdout
    return list(csv.DictReader(io.StringIO(printed)))


def files_in(folder):
    """Every file's bytes and time of writing, to show that nothing was touched."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in files}
