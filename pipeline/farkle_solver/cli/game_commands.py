"""The commands that need only the rules: `rules` and `score`."""

import dataclasses
from typing import TYPE_CHECKING, Annotated, Any

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import (
    FormatOption,
    HandOption,
    OpenSetOption,
    RollArgument,
    RuleOptions,
    SeatOption,
    points_option,
)
from farkle_solver.cli.output import Format
from farkle_solver.errors import InputError

if TYPE_CHECKING:
    from rich.console import RenderableType

    from farkle_solver.game.rules import Rules
    from farkle_solver.game.scoring import Keep


def rules(
    options: RuleOptions,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="A preset or a rule file.")
    ] = None,
    toml: Annotated[bool, typer.Option("--toml", help="Print a rule file to start from.")] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """List the presets, or explain one rule set."""
    from farkle_solver.game.describing import describe
    from farkle_solver.game.rule_files import rule_file

    if name is not None:
        if options.rules is not None:
            raise InputError("the rules are named twice: give NAME or --rules, not both")
        options = dataclasses.replace(options, rules=name)
    if toml and format is not Format.TEXT:
        raise InputError(f"--toml and --format {format} ask for different output: give only one")
    if toml:
        output.write(rule_file(options.load()))
    elif options.given:
        loaded = options.load()
        output.print_record(_rule_record(loaded, format), format, lambda: describe(loaded))
    else:
        _list_presets(format)


def score(
    roll: RollArgument,
    options: RuleOptions,
    hand: HandOption = None,
    seat: SeatOption = 0,
    open_set: OpenSetOption = None,
    score: Annotated[int, points_option("With end.exact: the player's banked points.")] = 0,
    turn: Annotated[int, points_option("With end.exact: the turn total before the roll.")] = 0,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show every legal keep of a roll."""
    from farkle_solver.game import flow
    from farkle_solver.game.combining import check_command
    from farkle_solver.game.dice import spelt_faces
    from farkle_solver.game.jokers import as_data
    from farkle_solver.game.state import check_roll
    from farkle_solver.game.typed_input import read_roll

    loaded, faces = options.load(), read_roll(" ".join(roll))
    check_command("score", loaded)
    state = check_roll(
        loaded, faces, score=score, turn=turn, hand=hand, seat=seat, open_set=open_set
    )
    found = state.keeps(loaded, faces)
    rows = [
        dataclasses.asdict(keep)
        | {"keep": as_data(keep.faces), "open_set": spelt_faces(keep.open_set)}
        for keep in found
    ]
    fields = ("keep", "points", "dice_left", *("kinds", "hand_left") * bool(loaded.dice_sets))
    fields += ("open_set",) * loaded.turn.add_to_sets
    fields += ("wins",) * bool(loaded.scoring.wins or flow.is_exact(loaded))
    output.print_rows(rows, fields, format, lambda: _keeps_text(loaded, found))


def _list_presets(format: Format) -> None:
    from farkle_solver.game import flow
    from farkle_solver.game.loading import load_rules, preset_names

    presets = {preset: load_rules(preset) for preset in preset_names()}
    rows = [
        {"preset": preset, "end": flow.ending(loaded)} | loaded.model_dump(exclude={"end"})
        for preset, loaded in presets.items()
    ]
    fields = ["preset", "name", "goal", "dice", "end"]
    output.print_rows(rows, fields if format is Format.TEXT else [*fields, "source"], format)


def _rule_record(rules: "Rules", format: Format) -> dict[str, Any]:
    from farkle_solver.game.describing import label
    from farkle_solver.game.grid import Grid
    from farkle_solver.game.keys import dotted

    keys = dotted(rules) if format is Format.CSV else rules.to_dict()
    return keys | {
        "step": rules.step,
        "floor": rules.floor,
        "states": Grid.of(rules).states,
        "farkle_odds": _farkle_odds(rules),
        "identity": rules.identity,
        "label": label(rules),
    }


def _farkle_odds(rules: "Rules") -> dict[int | str, Any]:
    from farkle_solver.game.dice import dice_sets
    from farkle_solver.game.odds import farkle_chance

    return {
        dice_set.name(hand): farkle_chance(rules, hand, seat)
        for seat, dice_set in enumerate(dice_sets(rules))
        for hand in dice_set.numbers
    }


def _keeps_text(rules: "Rules", found: "tuple[Keep, ...]") -> "RenderableType":
    from farkle_solver.game import flow
    from farkle_solver.game.describing import kept_dice

    if not found:
        within = " without passing the goal" * flow.is_exact(rules)
        return f"Farkle: nothing in this roll scores{within}."
    rows = [
        (
            kept_dice(keep.faces, keep.kinds),
            keep.points,
            keep.dice_left,
            _remark(rules, keep),
        )
        for keep in found
    ]
    return output.table(("keep", "points", "dice left", ""), rows)


def _remark(rules: "Rules", keep: "Keep") -> str:
    from farkle_solver.game.dice import spelt_faces

    if keep.wins:
        return "wins the game"
    if keep.open_set:
        return f"{spelt_faces(keep.open_set)} is open"
    return "hot dice" * (keep.dice_left == rules.dice)
