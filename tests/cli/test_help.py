"""`--help` with its examples, shell completion and `--quiet`."""

import logging
import os
import re
import shlex
import subprocess
import sys

import pytest
import typer

import farkle_solver as fs
from farkle_solver.cli.catalogue import COMMANDS, GROUPS
from farkle_solver.cli.main import build_app
from in_process import run

DICE_OPTIONS = {"--first", "--second", "--dice-set", "--hand"}
CLUSTER_OPTIONS = {"--workers", "--memory-limit", "--cluster", "--scheduler"}
TINY = """
goal = 300
dice = 4
scoring = { singles = { 1 = 100 }, triples = [0, 0, 0, 100, 0, 0], larger_sets = "add" }
kinds.odd.weights = [2, 1, 2, 1, 2, 1]
"""
# What a command needs besides its rules.
NEEDED = {
    **dict.fromkeys(("match", "exploit", "course", "play"), "easy"),
    **dict.fromkeys(("advise", "score"), "1234"),
    "simulate": "easy --games 10",
    "offer": "--set turn.piggyback=true --turn 100 --opponent 100",
    "dice": "--own odd",
    "study": "--vary turn.entry=0,200",
}
# Each command is given those of a row's options that it reads.
TRIALS = [
    {"--goal": 200, "--score": 100, "--turn": 100, "--seat": 1, "--format": "csv"},
    {"--set": "penalty.points=100", "--floor": -100, "--farkles": 1, "--opponent-farkles": 0},
    {"--workers": 1, "--memory-limit": "2GB", "--dice": 2},
    {"--players": 3, "--others": "100,100"},
    {"--first": "odd", "--hand": "odd,fair*3"},
    {"--second": "odd"},
    {"--dice-set": "odd", "--hand": "odd,fair*3"},
    {"--variant": "four-twos", "--memory": "None", "--then": "choose", "--open-set": ""},
]


def test_every_command_is_listed_in_its_group_with_its_example():
    paragraphs = {text.partition(":")[0]: text for text in run("--help").stdout.split("\n\n")}
    for heading, commands in GROUPS.items():
        for command in commands:
            assert f"\n  {command.name} " in paragraphs[heading]
            assert command.example in paragraphs[heading]


def listed(command):
    """The options in a command's help, by their heading."""
    sections = (text.partition(":\n") for text in run(command, "--help").stdout.split("\n\n"))
    found = {title: re.findall(r"^  (?:-\w, )?(--\S+)", text, re.M) for title, _, text in sections}
    return {title: options for title, options in found.items() if options}


@pytest.mark.parametrize("command", COMMANDS)
def test_common_options_come_first_and_dice_and_clusters_have_their_groups(command):
    groups = listed(command)
    assert next(iter(groups)) == "Options"
    for title, options in groups.items():
        for option in options:
            assert (title == "Dice options") == (option in DICE_OPTIONS)
            assert (title == "Cluster options") == (option in CLUSTER_OPTIONS)
    (built,) = typer.main.get_command(build_app(command)).commands.values()
    taken = {each.opts[0] for each in built.params if each.param_type_name == "option"}
    assert set().union(*groups.values()) == {"--help", *taken} - {
        *COMMANDS[command].unlisted.split()
    }


@pytest.mark.slow
@pytest.mark.parametrize("command", sorted(COMMANDS.keys() - {"compare", "list", "reproduce"}))
def test_help_lists_just_the_shared_options_that_work(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.toml").write_text(TINY)
    shown, unlisted = set().union(*listed(command).values()), COMMANDS[command].unlisted.split()
    needed = [*NEEDED.get(command, "").split(), "--rules", "tiny.toml"]
    for trial in TRIALS:
        options = {name: value for name, value in trial.items() if name in {*shown, *unlisted}}
        words = [*needed, *(word for pair in options.items() for word in pair)]
        if command == "remove":
            run("solve", *words)
        if not set(options) & set(unlisted):
            run(command, *words)
        else:
            assert "No such option" not in run(command, *words, status=2).stderr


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
