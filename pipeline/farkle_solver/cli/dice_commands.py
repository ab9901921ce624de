"""The command `dice`."""

import dataclasses
import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import ClusterOptions, FormatOption, RuleOptions, rules_option
from farkle_solver.cli.output import Format
from farkle_solver.cli.progress import long_work
from farkle_solver.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType

    from farkle_solver.game.rules import Rules


@dataclasses.dataclass(frozen=True)
class _RankedRules(RuleOptions):
    """With a default of its own."""

    rules: Annotated[str | None, rules_option("kingdom-come-2")] = None


def dice(
    own: Annotated[
        str, typer.Option(metavar="KINDS", help="The dice that you own, such as odd*3,lucky.")
    ],
    rules: _RankedRules,
    cluster: ClusterOptions,
    against: Annotated[
        str, typer.Option(metavar="KINDS", help="The opponent's set, filled up with fair dice.")
    ] = "fair",
    top: Annotated[int, typer.Option(metavar="N", help="How many sets to show.")] = 5,
    format: FormatOption = Format.TEXT,
) -> None:
    """Rank the sets that you can make of your dice.

    `farkle rules kingdom-come-2` lists the kinds of dice.
    """
    from farkle_solver.game.names import KINDS_PRESET

    if rules.dice_sets is not None:
        raise InputError("`dice` chooses the sets itself: give only --own and --against.")
    rules = dataclasses.replace(rules, rules=rules.rules or KINDS_PRESET)
    loaded = rules.load()
    with long_work():
        from farkle_solver.analysis.dice_ranking import rank_dice

        df = rank_dice(loaded, own, against, top, **dataclasses.asdict(cluster))
    output.print_dataframe(df, format, lambda: _text(df, loaded, rules, against))


def _text(
    df: "pd.DataFrame", rules: "Rules", options: RuleOptions, against: str
) -> "RenderableType":
    from rich.console import Group
    from rich.text import Text

    from farkle_solver.analysis.dice_ranking import PATIENCE
    from farkle_solver.game.describing import title
    from farkle_solver.game.dice import spelt_kinds
    from farkle_solver.game.loading import filled_up

    rows = [
        (spelt_kinds(kinds), f"{points:,.0f}", f"{turns:.2f}", *map(output.chance, wins))
        for kinds, points, *wins, turns in df.itertuples(index=False)
    ]
    theirs = spelt_kinds(filled_up(rules, against))
    sets, solved = df.attrs["sets"], df.attrs["solved"]
    notes = ["points: the most that a turn can average; turns: the fewest to the goal, on average."]
    if solved == sets:
        notes.append(f"The chances are exact. Every set was solved, {sets:,} in all.")
    else:
        notes += [
            f"The chances are exact. All {sets:,} sets were screened by their turns, and the best",
            f"{solved:,} solved in that order, until {PATIENCE} in a row had missed this list.",
        ]
    game = _typed(options, spelt_kinds(df["dice"][0]), theirs)
    notes += ["To play the best set, give `advise`, `table` or `play` these options:", f"  {game}"]
    headings = "dice", "points", "turns", "win first", "win second"
    return Group(
        Text(output.visible(f"{title(rules)}. Against {theirs}:\n")),
        output.table(headings, rows, right=headings[1:]),
        Text(output.visible("\n".join(["", *notes]))),
    )


def _typed(options: RuleOptions, first: str, second: str) -> str:
    pairs = [("--rules", options.rules), ("--goal", options.goal), ("--floor", options.floor)]
    pairs += [("--set", setting) for setting in options.settings or ()]
    pairs += [("--variant", options.variant), ("--first", first), ("--second", second)]
    return shlex.join(str(word) for pair in pairs if pair[1] is not None for word in pair)
