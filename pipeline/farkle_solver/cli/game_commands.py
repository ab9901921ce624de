"""The commands that need only the rules: `rules` and `score`."""

import dataclasses
from typing import TYPE_CHECKING, Annotated, Any

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import (
    FormatOption,
    HandOption,
    MemoryOption,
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
    variants: Annotated[
        bool, typer.Option("--variants", help="List only the variants that ship, with their files.")
    ] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """List the presets and the variants, or explain one rule set."""
    from farkle_solver.game.describing import describe
    from farkle_solver.game.rule_files import rule_file

    if name is not None:
        if options.rules is not None:
            raise InputError("the rules are named twice: give NAME or --rules, not both")
        options = dataclasses.replace(options, rules=name)
    if toml and format is not Format.TEXT:
        raise InputError(f"--toml and --format {format} ask for different output: give only one")
    if variants and (toml or options.given):
        raise InputError("--variants lists them all. To see one, give --variant NAME")
    if variants:
        output.print_rows(_variants(), ["variant", "rule", "file"], format)
    elif toml:
        output.write(rule_file(options.load()))
    elif options.given:
        loaded = options.load()
        output.print_record(_rule_record(loaded, format), format, lambda: describe(loaded))
    else:
        _list_presets(format)
        if format is Format.TEXT:
            output.write(
                "\nAny of them takes a rule in Python: --variant NAME, or FILE.py:CLASS.\n"
            )
            output.print_rows(_variants(), ["variant", "rule"], format)


def score(
    roll: RollArgument,
    options: RuleOptions,
    hand: HandOption = None,
    seat: SeatOption = 0,
    open_set: OpenSetOption = None,
    memory: MemoryOption = None,
    score: Annotated[int, points_option("With end.exact: the player's banked points.")] = 0,
    turn: Annotated[int, points_option("With end.exact: the turn total before the roll.")] = 0,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show every legal keep of a roll."""
    from farkle_solver.game import flow
    from farkle_solver.game.combining import check_command
    from farkle_solver.game.jokers import as_data
    from farkle_solver.game.state import carried
    from farkle_solver.game.state_checks import check_roll
    from farkle_solver.game.typed_input import read_roll

    loaded, faces = options.load(), read_roll(" ".join(roll))
    check_command("score", loaded)
    state = check_roll(
        loaded,
        faces,
        score=score,
        turn=turn,
        hand=hand,
        seat=seat,
        open_set=open_set,
        memory=... if memory is None else memory,
    )
    found = state.keeps(loaded, faces)
    rows = [
        dataclasses.asdict(keep)
        | {"keep": as_data(keep.faces), **carried(loaded, keep.open_set, keep.recall)}
        for keep in found
    ]
    fields = ("keep", "points", "dice_left", *("kinds", "hand_left") * bool(loaded.dice_sets))
    fields += tuple(carried(loaded, state.open_set, state.recall))
    fields += ("wins",) * bool(
        loaded.scoring.wins or loaded.tables.can_win or flow.is_exact(loaded)
    )
    cause = state.cause(loaded, faces)
    output.print_rows(rows, fields, format, lambda: _keeps_text(loaded, found, cause))


def _variants() -> list[dict[str, str]]:
    import inspect

    from farkle_configs import variants
    from farkle_solver.game.variants.finding import find_variant

    rules = {name: inspect.getdoc(find_variant(name)) or "" for name in variants()}
    return [
        {"variant": name, "rule": " ".join(rules[name].split()), "file": str(file)}
        for name, file in variants().items()
    ]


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
    from farkle_solver.game.dotted_keys import dotted
    from farkle_solver.game.grid import Grid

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
        if dice_set.is_known(hand) and dice_set.recalls[hand - 1].then != "bank"
    }


def _keeps_text(rules: "Rules", found: "tuple[Keep, ...]", cause: int) -> "RenderableType":
    from farkle_solver.game.describing import farkle_text, kept_dice

    if not found:
        return farkle_text(rules, cause, "nothing in this roll scores")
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
    from farkle_solver.game.dice import DiceSet, spelt_faces

    if keep.wins:
        return "wins the game"
    notes = [
        f"{spelt_faces(keep.open_set)} is open" * bool(keep.open_set),
        "hot dice" * (keep.dice_left == rules.dice and bool(keep.faces)),
        DiceSet.of(rules, 0).recall_text(keep.recall),
    ]
    return ", ".join(filter(None, notes))
