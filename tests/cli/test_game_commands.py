"""The command line as a real process: `rules`, `score`, and what all commands share."""

import csv
import io
import json
import os
import subprocess
import sys

import pytest

from farkle_solver.game.loading import load_rules
from farkle_solver.version import __version__

FARKLE = [sys.executable, "-m", "farkle_solver"]


def run(*command, status=0):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=60)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def farkle(*arguments, status=0):
    return run(*FARKLE, *arguments, status=status)


def command_that(body, *arguments, status=0):
    """Run a command with this one-line body inside the real program."""
    script = f"""
import logging, signal
from farkle_solver.cli import catalogue, main, output
from farkle_solver.cli.options import *
from farkle_solver.errors import RunError
def probe(rules: RuleOptions, state: StateOptions, format: FormatOption = Format.TEXT): {body}
catalogue.COMMANDS["probe"] = catalogue.Command(probe, "")
main.main()
"""
    return run(sys.executable, "-c", script, "probe", *arguments, status=status)


def test_help_imports_no_heavy_library():
    done = run(sys.executable, "-X", "importtime", *FARKLE[1:], "--help")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "score" in done.stdout
    assert "typer" in imported
    assert not imported & {"dask", "numba", "numpy", "pandas", "xarray", "zarr"}


def test_version():
    assert farkle("--version").stdout == f"farkle-solver {__version__}\n"


def test_score_in_each_format():
    assert json.loads(farkle("score", "[4,", "3-3", "343]", "--format", "json").stdout) == [
        {"keep": [3, 3, 3, 3], "points": 600, "dice_left": 2},
        {"keep": [3, 3, 3], "points": 300, "dice_left": 3},
    ]
    as_csv = farkle("score", "25223", "--rules", "greed", "--format", "csv").stdout
    assert as_csv == "keep,points,dice_left\n2 2 2 5,250,1\n"
    text = farkle("score", "5", "--set", "scoring.singles.5=1k").stdout
    assert text.splitlines()[1].split() == ["5", "1000", "6", "hot", "dice"]


def test_a_farkle_has_no_rows():
    assert farkle("score", "23", "--format", "csv").stdout == "keep,points,dice_left\n"
    assert "Farkle" in farkle("score", "23").stdout


def test_the_presets_are_listed():
    listed = json.loads(farkle("rules", "--format", "json").stdout)
    assert [row["preset"] for row in listed] == [
        *("basic", "cardgames", "facebook", "greed", "kingdom-come"),
        *("kingdom-come-2", "mckenna", "pig", "playmonster", "zilch"),
    ]


def test_one_rule_set():
    assert "5/216" in farkle("rules", "facebook").stdout
    record = json.loads(farkle("rules", "--floor", "-10,000", "--format", "json").stdout)
    assert (record["floor"], record["states"]) == (-10_000, 1_732_644_000)
    assert record["farkle_odds"]["6"] == 5 / 216


def test_the_rule_file_loads_back(tmp_path):
    name = 'Großmutter\'s "[red]" \\ \x1b[2J :smile:'
    done = farkle("rules", "zilch", "--toml", "--goal", "5k", "--set", f"name={name}")
    (tmp_path / "ours.toml").write_text(done.stdout, encoding="utf-8")
    expected = load_rules("zilch", goal=5000, settings={"name": name})
    assert load_rules(tmp_path / "ours.toml") == expected


def test_labels_stay_text():
    label = "=1+1 [/red] :smile: \x1b[2J" + " long" * 40
    shown = label.replace("\x1b", "\\x1b")
    assert farkle("rules", "--set", f"name={label}").stdout.splitlines()[0] == shown
    as_csv = farkle("rules", "--set", f"name={label}", "--format", "csv").stdout
    (row,) = csv.DictReader(io.StringIO(as_csv))
    assert (row["name"], row["floor"]) == ("'" + shown, "-2500")
    in_table = command_that(f"output.print_rows([dict(name={label!r})], ['name'], format)")
    assert in_table.stdout == f"name\n{shown}\n"


def test_notes_go_to_standard_error():
    done = farkle("rules", "basic", "--floor", "-1k", "--format", "json")
    assert json.loads(done.stdout)["floor"] == 0
    assert done.stderr.startswith("The floor of -1000 is ignored")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("score 1234561", "1 to 6 dice"),
        ("score 1 --goal 1.5", "--goal"),
        ("score 1 --set goal", "KEY=VALUE"),
        ("rules zlich", "did you mean the preset zilch"),
        ("rules zilch --rules greed", "named twice"),
        ("rules --toml --format json", "only one"),
    ],
)
def test_bad_input(arguments, message):
    done = farkle(*arguments.split(), status=2)
    assert message in done.stderr
    assert not done.stdout


def test_option_groups_reach_a_command():
    body = "output.print_record(state.fields() | dict(given=rules.given), format, str)"
    done = command_that(body, "--score", "-1,000", "--opponent-farkles", "2", "--format", "csv")
    assert done.stdout.splitlines() == [
        "score,opponent,others,farkles,opponent_farkles,seat,turn,dice,hand,open_set,given",
        "-1000,0,,0,2,,0,,,,false",
    ]


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("raise RunError('stalled')", 1, "Error: stalled\n"),
        ("raise OSError('disk full')", 1, "Error: disk full\n"),
        ("raise KeyboardInterrupt('Run it again to resume')", 130, "Run it again to resume\n"),
        ("signal.raise_signal(signal.SIGTERM)", 130, ""),
    ],
)
def test_exit_statuses(body, status, message):
    assert command_that(body, status=status).stderr == message


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*FARKLE, "rules"], stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
