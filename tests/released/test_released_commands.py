"""A script that was written for the released commands still works."""

import shlex

import pytest

from in_process import run
from released import cases
from released.comparing import breaks, command_breaks, recorded, without_new_rows
from released.observing import command_line

OPTIONS = recorded("options")
PRINTED = {format: recorded(format) for format in ("json", "csv")}


def test_every_command_keeps_its_arguments_and_options():
    today = command_line()
    assert OPTIONS.keys() <= today.keys()
    found = {name: command_breaks(released, today[name]) for name, released in OPTIONS.items()}
    assert {name: broken for name, broken in found.items() if broken} == {}


@pytest.mark.parametrize(
    ("command", "format"),
    [
        pytest.param(command, format, marks=[pytest.mark.slow] * (command in cases.SLOW_COMMANDS))
        for format, commands in PRINTED.items()
        for command in commands
    ],
)
def test_a_command_prints_what_it_did(in_folder, command, format):
    released, today = PRINTED[format][command], cases.command_result(command, format)
    if command in cases.GROWING:
        today = without_new_rows(released, today, cases.GROWING[command])
    assert breaks(released, today) == []


@pytest.mark.parametrize(("command", "status"), cases.STATUSES.items())
def test_a_command_exits_as_it_did(in_folder, command, status):
    done = run(*shlex.split(command), status=status)
    assert bool(done.stdout) == (status == 0)
