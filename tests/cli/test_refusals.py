"""What is refused or announced before any work, and in whose words."""

import inspect
import re

import pytest
import typer

import farkle_solver as fs
from farkle_solver.cli.main import build_app
from in_process import run

NEVER_SOLVE = {"rules", "score", "expect", "list", "remove", "plan"}
CLUSTER_OPTIONS = {"--workers", "--memory-limit", "--scheduler", "--cluster"}


@pytest.mark.parametrize(
    "rules",
    [
        "--rules basic --set turn.entry=9000 --set dice=2",
        "--rules basic --set turn.entry=9000 --set dice=2 --players 3 --goal 500",
        "--rules basic --goal 10,000,000",
        "--rules basic --players 3 --full",
        "--rules facebook --players 5",
    ],
)
def test_plan_refuses_what_solve_does(rules):
    refusals = [run(command, *rules.split(), status=2).stderr for command in ("plan", "solve")]
    # Only a solve knows its disk, which the goal that it suggests also fits.
    planned, solved = (re.sub(r"fits is [\d,]+", "fits", refusal) for refusal in refusals)
    assert planned == solved


def test_a_combo_worth_0_is_refused():
    with pytest.raises(fs.InputError, match=r"scoring\.combos: 2222 is worth 0"):
        fs.load_rules("basic", settings={"scoring.combos.2222": 0})


def test_every_command_that_may_start_a_solve_takes_the_cluster_options():
    commands = typer.main.get_command(build_app()).commands
    for name in commands.keys() - NEVER_SOLVE:
        assert {o for p in commands[name].params for o in p.opts} >= CLUSTER_OPTIONS, name


def test_a_question_solves_on_the_cluster_that_it_is_given():
    game = "--rules", "basic", "--goal", 1234
    assert "memory" in run("value", *game, "--memory-limit", "1MB", status=2).stderr


def test_a_long_solve_says_so_before_it_starts(tmp_path, caplog):
    """Neither starts, since the scheduler's address is no address."""
    for goal, is_long in [(1000, False), (100_000, True)]:
        with pytest.raises(fs.InputError, match="Cannot use the scheduler address"):
            fs.solve(fs.load_rules(goal=goal), tmp_path / f"{goal}.zarr", scheduler="x://")
        assert ("takes roughly" in caplog.text) == is_long


@pytest.mark.parametrize(
    "call",
    [
        lambda: fs.solve(fs.load_rules(players=5)),
        lambda: fs.load_rules("basic", settings={"end.exact": True, "scoring.singles.5": 150}),
        lambda: fs.load_rules("kingdom-come-2", dice_sets=["odd*7"]),
        lambda: fs.plan("basic", chunk_steps=0),
        lambda: fs.plan(fs.load_rules("basic", players=3), full=True),
        lambda: fs.solve("basic", workers=1, memory_limit="2GB", scheduler="tcp://127.0.0.1:1"),
        lambda: fs.study("basic"),
        lambda: fs.sheet(fs.load_rules("zilch", players=3)),
        lambda: fs.match("basic", "easy"),
        lambda: fs.simulate(["easy"] * 3, "basic"),
        lambda: fs.expect(fs.load_rules("kingdom-come-2", dice_sets=["odd"]), dice=3),
    ],
    ids=lambda call: inspect.getsource(call).strip()[11:60],
)
def test_errors_in_python_name_no_flags(call):
    with pytest.raises(fs.InputError) as refusal:
        call()
    assert not re.search(r"--\w|chunk-steps|memory-limit", str(refusal.value))
