"""What `--help` lists, in its order: the commands with their examples, and the shared options."""

from collections.abc import Callable
from typing import NamedTuple

from farkle_solver.cli import (
    check_commands,
    course_commands,
    dice_commands,
    export_commands,
    game_commands,
    match_commands,
    play_commands,
    points_commands,
    question_commands,
    solve_commands,
    store_commands,
    study_commands,
)


class Command(NamedTuple):
    function: Callable[..., None]  # the first line of its docstring is its line in the list
    arguments: str  # of the example, which a slow test runs
    unlisted: str = ""  # shared options that it reads only to say why they will not do

    @property
    def name(self) -> str:
        return self.function.__name__.removesuffix("_")

    @property
    def example(self) -> str:
        return f"farkle {self.name} {self.arguments}".rstrip()


_TABLE_AND_SETS = "--players --first --second --dice-set"
GROUPS = {
    "Play and ask": [
        Command(question_commands.advise, "653332 --rules basic --score 4000", "--dice"),
        Command(question_commands.value, "--rules basic --turn 300 --dice 3"),
        Command(question_commands.table, "--rules basic --up-to 400"),
        Command(
            question_commands.offer,
            "--rules greed --set turn.piggyback=true --opponent 600 --turn 600 --dice 2",
            "--first --second",
        ),
        Command(play_commands.play, "--rules basic"),
    ],
    "Rules and dice": [
        Command(game_commands.rules, "playmonster --toml"),
        Command(game_commands.score, "115552"),
        Command(dice_commands.dice, "--own 'odd*2' --goal 1500", _TABLE_AND_SETS),
    ],
    "Strategies": [
        Command(match_commands.match, "bank-at:350 optimal --rules kingdom-come"),
        Command(match_commands.exploit, "bank-at:350 --rules kingdom-come --goal 2000"),
        Command(course_commands.course, "easy hard --rules kingdom-come"),
        Command(match_commands.simulate, "points optimal --rules basic --games 10k"),
        Command(match_commands.sheet, "--rules kingdom-come", _TABLE_AND_SETS),
        Command(points_commands.expect, "--rules zilch"),
    ],
    "Studies": [
        Command(study_commands.study, "--goal 2000 --vary turn.min_bank=0,300,500"),
        Command(study_commands.compare, "shallow.zarr deep.zarr"),
        Command(study_commands.bounds, "--goal 1000 --floor -1000", "--players --others"),
        Command(check_commands.fairness, "--rules kingdom-come --endings"),
        Command(points_commands.reproduce, "--source mckenna"),
    ],
    "Solving and stores": [
        Command(solve_commands.plan, "--floor -10,000"),
        Command(solve_commands.solve, "--rules basic --store basic.zarr"),
        Command(store_commands.info, "--store basic.zarr"),
        Command(store_commands.list_, ""),
        Command(check_commands.verify, "--store basic.zarr --sample"),
        Command(store_commands.remove, "basic.zarr"),
    ],
    "Files to share": [
        Command(export_commands.page, "--rules basic --output basic.html"),
        Command(export_commands.export, "--rules basic --output basic.json", "--players"),
    ],
}
COMMANDS = {command.name: command for group in GROUPS.values() for command in group}

# These follow a command's other options, which are those that it is most often given.
OPTION_GROUPS = {
    "Game options": "--rules --goal --players --floor --set --variant --store",
    "Dice options": "--first --second --dice-set --hand",
    "House rule options": "--open-set --memory --then",
    "Cluster options": "--workers --memory-limit --cluster --scheduler",
}
