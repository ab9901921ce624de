"""The commands `expect` and `reproduce`."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated, Any

import typer

from farkle_solver.cli import output, points_text
from farkle_solver.cli.options import (
    ClusterOptions,
    DiceOption,
    FormatOption,
    HandOption,
    MemoryOption,
    OpenSetOption,
    RuleOptions,
    SeatOption,
    ThenOption,
    parse_points,
    points_option,
)
from farkle_solver.cli.output import Format
from farkle_solver.cli.progress import long_work
from farkle_solver.errors import InputError, RunError
from farkle_solver.spelling import option

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType

    from farkle_solver.game.rules import Rules
    from farkle_solver.points.expectation import Expectation

TextOf = Callable[["pd.DataFrame"], "RenderableType"]


def _cost(value: str | float) -> float:
    try:
        return float(value)  # first, since a cost may well be 73.698
    except ValueError:
        return parse_points(str(value))


def _cost_option(help: str) -> Any:
    return typer.Option(parser=_cost, metavar="POINTS", help=help)


@dataclasses.dataclass(frozen=True)
class Views:
    """What to show in place of the summary."""

    table: Annotated[bool, typer.Option("--table", help="Show each state's expected total.")] = (
        False
    )
    gains: Annotated[bool, typer.Option("--gains", help="Show each state's gain from rolling.")] = (
        False
    )
    advise: Annotated[
        str | None, typer.Option(metavar="ROLL", help="Rank the keeps of a roll.")
    ] = None
    streaks: Annotated[
        bool, typer.Option("--streaks", help="Show the long run's strategy for each streak.")
    ] = False
    sweep: Annotated[float | None, _cost_option("Try each farkle cost from 0 to this.")] = None
    sweep_step: Annotated[float | None, _cost_option("The sweep's step. By default, 1.")] = None
    reach: Annotated[
        int | None, points_option("Play safest for this total. Goes with --table and --advise.")
    ] = None
    max_rolls: Annotated[
        int | None,
        typer.Option(metavar="N", help="Take all scoring dice, and roll at most N times."),
    ] = None
    lines: Annotated[
        bool, typer.Option("--lines", help="Fit straight lines to the values of --max-rolls.")
    ] = False
    up_to: Annotated[int | None, points_option("The last turn total to show or to fit.")] = None


_VIEWS = ("table", "gains", "advise", "streaks", "sweep", "max_rolls")
# An option, and those of which it needs one.
_NEEDS = {
    "sweep_step": ("sweep",),
    "lines": ("max_rolls",),
    "up_to": ("table", "gains", "max_rolls"),
}
# An option, and those beside which it would do nothing.
_CLASHES = {
    "reach": ("gains", "streaks", "sweep", "max_rolls"),
    "farkle_cost": ("streaks", "sweep", "reach"),
    **dict.fromkeys(
        ("turn", "dice", "hand", "open_set", "memory", "then"),
        ("table", "gains", "streaks", "max_rolls"),
    ),
    **{view: _VIEWS[i + 1 :] for i, view in enumerate(_VIEWS)},
}


def expect(
    rules: RuleOptions,
    views: Views,
    farkle_cost: Annotated[
        float | None, _cost_option("What a farkle costs beyond the turn's points.")
    ] = None,
    score: Annotated[int, points_option("Banked points: above 0, the entry is met.")] = 0,
    turn: Annotated[int | None, points_option("Points gathered in this turn.")] = None,
    dice: DiceOption = None,
    hand: HandOption = None,
    seat: SeatOption = 0,
    open_set: OpenSetOption = None,
    memory: MemoryOption = None,
    then: ThenOption = None,
    format: FormatOption = Format.TEXT,
) -> None:
    """Find the strategy for most points in a turn."""
    from farkle_solver.game.state_checks import check_roll
    from farkle_solver.game.typed_input import read_roll

    held: dict[str, Any] = {"dice": dice, "hand": hand, "seat": seat, "open_set": open_set}
    held |= {"memory": memory, "then": then}
    _check_together({"farkle_cost": farkle_cost, "turn": turn} | held | vars(views))
    loaded, held["memory"] = rules.load(), ... if memory is None else memory
    if views.advise is not None:
        held["dice"] = check_roll(loaded, read_roll(views.advise), **held).dice

    from farkle_solver.points import expectation

    found = expectation.expect(
        loaded, farkle_cost=farkle_cost or 0.0, score=score, turn=turn or 0, **held
    )
    hands = expectation.hands_that_occur(found)
    if view := _view(found, loaded, views):
        df, text = view
        output.print_dataframe(df, format, lambda: points_text.shown(df, loaded, hands, text))
    elif views.reach is not None:
        reach = found.reach(views.reach)
        output.print_record(_public(reach), format, lambda: points_text.reach(reach))
    else:
        output.print_record(
            _public(found), format, lambda: points_text.summary(found, loaded, score, hands)
        )


def reproduce(
    cluster: ClusterOptions,
    source: Annotated[
        str, typer.Option(metavar="TEXT", help="Only the sources with this in their name.")
    ] = "",
    format: FormatOption = Format.TEXT,
) -> None:
    """Recompute the published figures, and show each beside ours."""
    from farkle_solver.analysis import reproduction

    with long_work():
        df = reproduction.reproduce(source, **dataclasses.asdict(cluster))
    output.print_dataframe(df, format, lambda: points_text.reproduced(df))
    if misses := (~df["ok"]).sum():
        raise RunError(f"Published figures missed: {misses:,} of {len(df):,}.")


def _view(
    found: "Expectation", rules: "Rules", views: Views
) -> "tuple[pd.DataFrame, TextOf] | None":
    aim = found if views.reach is None else found.reach(views.reach)
    if views.table:
        return aim.table(up_to=views.up_to), points_text.states
    if views.gains:
        return found.table(up_to=views.up_to), lambda df: points_text.states(df, "gain")
    if views.advise is not None:
        return aim.advise(views.advise), lambda df: points_text.advice(rules, df)
    if views.streaks:
        return found.streaks(), lambda df: points_text.streaks(df, found.long_run)
    if views.sweep is not None:
        return found.sweep(_costs(views.sweep, views.sweep_step)), points_text.sweep
    if views.max_rolls is None:
        return None
    if views.lines:
        return found.lines(views.max_rolls, up_to=views.up_to), points_text.lines
    return found.limited(views.max_rolls, up_to=views.up_to), points_text.states


def _costs(last: float, step: float | None) -> Iterator[float]:
    if not last >= 0:
        raise InputError(f"--sweep must be 0 or more, not {last:g}")
    if step is not None and not 0 < step < float("inf"):
        raise InputError(f"--sweep-step must be above 0, not {step:g}")
    # Rounded, so that three steps of 0.1 end on 0.3.
    costs = (round(i * (step or 1.0), 9) for i in itertools.count())
    return itertools.takewhile(lambda cost: cost <= last, costs)


def _check_together(options: dict[str, Any]) -> None:
    given = {name for name, value in options.items() if value is not None and value is not False}
    for name in given.intersection(_NEEDS):
        if given.isdisjoint(_NEEDS[name]):
            raise InputError(f"{option(name)} needs {' or '.join(map(option, _NEEDS[name]))}")
    for name, others in _CLASHES.items():
        for other in others:
            if given >= {name, other}:
                raise InputError(f"{option(name)} does not go with {option(other)}: give only one")


def _public(result: object) -> dict[str, Any]:
    return {name: value for name, value in vars(result).items() if not name.startswith("_")}
