"""`--help` with its examples, shell completion and `--quiet`."""

import logging
import os
import shlex
import subprocess
import sys

import pytest
import typer

import farkle_solver as fs
from farkle_solver.cli.catalogue import COMMANDS, GROUPS
from farkle_solver.cli.main import build_app
from in_process import run


def test_every_command_is_listed_in_its_group_with_its_example():
    paragraphs = {text.partition(":")[0]: text for text in run("--help").stdout.split("\n\n")}
    for heading, commands in GROUPS.items():
        for command in commands:
            assert f"\n  {command.name} " in paragraphs[heading]
            assert command.example in paragraphs[heading]


def test_every_example_parses():
    assert COMMANDS["score"].example in run("score", "--help").stdout
    for name, command in typer.main.get_command(build_app()).commands.items():
        arguments = [*shlex.split(COMMANDS[name].arguments), "--quiet"]
        assert command.make_context(name, arguments).params["quiet"]


@pytest.mark.slow
def test_the_examples_run_in_their_order(tmp_path, monkeypatch, client):
    monkeypatch.chdir(tmp_path)
    for store, floor in {"shallow.zarr": 0, "deep.zarr": -500}.items():
        fs.solve(fs.load_rules(goal=500, floor=floor), store, client=client)
    for command in COMMANDS.values():
        assert run(*shlex.split(command.example)[1:]).stdout


@pytest.mark.slow
def test_bash_completes_commands_options_and_presets(tmp_path):
    (tmp_path / "farkle").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m farkle_solver "$@"\n')
    (tmp_path / "farkle").chmod(0o755)
    script = """
        eval "$(farkle --show-completion)"
        for line in "farkle rem" "farkle study --outp" "farkle solve --rules zi"; do
            COMP_WORDS=($line); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _farkle_completion farkle; echo "${COMPREPLY[@]}"
        done
    """
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    printed = subprocess.check_output(["bash", "-c", script], env=env, text=True)
    assert printed.splitlines() == ["remove", "--output", "zilch"]


def test_quiet_leaves_results_and_warnings(solved, caplog):
    solved(fs.load_rules("basic", goal=500))
    solve = "solve", "--rules", "basic", "--goal", 500, "--floor", -100
    caplog.set_level(logging.INFO, "farkle_solver")  # as the program sets it
    quiet = run(*solve, "--quiet").stdout
    assert [record.levelname for record in caplog.records] == ["WARNING"]
    assert run(*solve).stdout.splitlines()[:3] == quiet.splitlines()[:3]
    assert "already solved" in caplog.messages[-1]
