"""The real commands without a process each, for the many cases that differ only in their words."""

import csv
import io
import json

from typer.testing import CliRunner

from farkle_solver.cli.main import build_app


def run(*arguments, status=0):
    done = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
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
