"""The commands `compare`, `study` and `bounds`."""

import dataclasses
import itertools
import logging
import math
import re
from typing import TYPE_CHECKING, Annotated

import typer

from farkle_solver.cli import output
from farkle_solver.cli.options import ClusterOptions, FormatOption, RuleOptions, StateOptions
from farkle_solver.cli.output import Format
from farkle_solver.cli.progress import long_work
from farkle_solver.errors import InputError

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType

    from farkle_solver.analysis.bounding import Bounds
    from farkle_solver.analysis.ranking import Ranking
    from farkle_solver.analysis.study_results import Study
    from farkle_solver.game.rules import Rules

log = logging.getLogger("farkle_solver")

_BOUND_DECIMALS = 12
_GRID_WIDTH = 46  # in letters, of each aim's ranks

StoreArgument = Annotated[str, typer.Argument(metavar="STORE", help="Its path or its URL.")]
StatesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--state",
        metavar="KEY=V1,V2",
        help="The states wanted: each combination, as in 'score=-500,0 farkles=2'. Repeatable.",
    ),
]


def compare(
    store: StoreArgument,
    other: StoreArgument,
    cluster: ClusterOptions,
    visits: Annotated[
        bool, typer.Option("--visits", help="Add how often perfect play meets these turns.")
    ] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Show how far two stores that differ in their floor deviate."""
    with long_work():
        from farkle_solver.analysis import comparison
        from farkle_solver.solution.solving import open_solution

        solutions = open_solution(store), open_solution(other)
        df = comparison.compare(*solutions, visits=visits, **dataclasses.asdict(cluster))
    floors = [solution.rules.floor for solution in solutions]
    output.print_dataframe(df, format, lambda: _deviation_text(df, solutions[0].rules, *floors))


def study(
    rules: RuleOptions,
    cluster: ClusterOptions,
    floors: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help="The floors to solve. By default, -2500,-3000."),
    ] = None,
    goals: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="The goals instead, such as 10k,30k.")
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=V1,V2", help="Instead, the values of any key. Repeatable."),
    ] = None,
    states: StatesOption = None,
    record: Annotated[
        str | None, typer.Option(metavar="FILE", help="Run the study of this record again.")
    ] = None,
    folder: Annotated[
        str, typer.Option("--output", metavar="FOLDER", help="Where tables and plots go.")
    ] = "study",
    plot_format: Annotated[str, typer.Option(metavar="png|svg|pdf", help="Of the plots.")] = "png",
    force: Annotated[
        bool, typer.Option("--force", help="Replace files that no study wrote.")
    ] = False,
    format: FormatOption = Format.TEXT,
) -> None:
    """Solve a series of floors, goals or other rules, and plot them."""
    from farkle_solver.game.loading import DEFAULT_PRESET

    values = _read_vary(vary) if vary else None
    keys = values or ["goal" if goals else "penalty.floor"]
    for key, name in {"goal": "goal", "penalty.floor": "floor", "players": "players"}.items():
        if key in keys and getattr(rules, name) is not None:
            option = "--vary" if vary else f"--{name}s"
            raise InputError(f"This study varies the {name}: list them all in {option} instead.")
    loaded = rules.load() if rules.given else DEFAULT_PRESET
    with long_work(resumes=True):
        from farkle_solver.analysis import studies

        found = studies.study(
            loaded,
            floors=floors or None,
            goals=goals or None,
            vary=values,
            states=states or None,
            record=record,
            output=folder,
            plot_format=plot_format,
            force=force,
            **dataclasses.asdict(cluster),
        )
    games = found.games.assign(store=[solution.store for solution in found.solutions])
    has_states = found.chances.loc[:, "floor":].columns[1] != "chance_0"
    df = found.chances if has_states else games.join(found.chances.loc[:, "chance_0":])
    output.print_dataframe(df, format, lambda: _study_text(found))
    log.info("Wrote %s in %s.", ", ".join(file.name for file in found.files), folder)


def bounds(
    rules: RuleOptions,
    state: StateOptions,
    cluster: ClusterOptions,
    states: StatesOption = None,
    tol: Annotated[
        float, typer.Option(metavar="X", help="Stop once no chance changes by this share.")
    ] = 1e-10,
    format: FormatOption = Format.TEXT,
) -> None:
    """Prove bounds on the chances of states in the game with no floor.

    --floor only sets where the computation is cut off: a deeper one brings the bounds closer.
    """
    loaded = rules.load()
    with long_work():
        from farkle_solver.analysis import bounding

        options = {
            "floor": rules.floor,
            "tol": tol,
            **dataclasses.asdict(cluster),
            **state.fields(),
        }
        if not states:
            found = bounding.bounds(loaded, **options)
        else:
            df = bounding.bounds(loaded, states=states, **options)
    if states:
        output.print_dataframe(
            df, format, lambda: _text_table(df.loc[:, :"floor"], _BOUND_DECIMALS)
        )
    else:
        output.print_record(dataclasses.asdict(found), format, lambda: _bounds_text(found))


def _read_vary(typed: list[str]) -> dict[str, str]:
    """A key that is given twice has the values of both."""
    values: dict[str, list[str]] = {}
    for text in typed:
        key, equals, listed = (part.strip() for part in text.partition("="))
        if not (key and equals):
            raise InputError(f"Cannot read --vary {text!r}: write it like turn.entry=0,500.")
        values.setdefault(key, []).append(listed)
    return {key: "; ".join(lists) for key, lists in values.items()}


def _bounds_text(found: "Bounds") -> str:
    from farkle_solver.analysis.bounding import outward

    lines = {
        "lower": outward("lower", found.lower, _BOUND_DECIMALS),
        "upper": outward("upper", found.upper, _BOUND_DECIMALS),
        "apart": f"{found.upper - found.lower:.1e}, with {found.rounding:.1e} a side for rounding",
        "sweeps": f"{found.sweeps}"
        + ("" if found.floor is None else f", at floor {found.floor:,}"),
    }
    return output.labelled(lines)


def _text_table(df: "pd.DataFrame", *decimals: int) -> "RenderableType":
    from farkle_solver.analysis.study_results import as_text

    headings = [name.replace("chance_", "seat ") for name in df.columns]
    return output.table(headings, as_text(df, *decimals).to_numpy().tolist(), right=headings)


def _paragraphs(*parts: "RenderableType") -> "RenderableType":
    from rich.console import Group

    return Group(*[line for part in parts for line in ("", part)][1:])


def _deviation_text(df: "pd.DataFrame", rules: "Rules", *floors: int) -> "RenderableType":
    from farkle_solver.analysis import decay
    from farkle_solver.game import flow

    def table(rows: "pd.DataFrame") -> "RenderableType":
        rows = rows.loc[:, "min_score":]
        headings = [name.replace("_", " ") for name in rows.columns]
        cells = [
            (score, farkles, f"{deviation:.9f}", turns, *(f"{each:.4g}" for each in met))
            for score, farkles, deviation, turns, *met in rows.itertuples(index=False)
        ]
        return output.table(headings, cells, right=headings)

    heading = f"Floor {max(floors):,} against floor {min(floors):,}"
    if not df["max_relative_deviation"].any():
        return f"{heading}: no state deviates."
    fall, agreeing = decay.decay_rate(df, rules), decay.agreeing_rows(df)
    if not math.isnan(fall):
        heading += (
            f": the deviation falls {fall:,.1f} times with each {flow.penalty(rules):,} points"
        )
    counts = sorted(set(df["max_farkles"]) - set(agreeing["max_farkles"]))
    never = [f"With up to {count} farkles, some turn differs at any min score." for count in counts]
    alike = ["The two rank every turn's states alike from:", table(agreeing)]
    return _paragraphs(
        f"{heading}.", table(decay.stairs(df, rules)), *alike * bool(len(agreeing)), *never[:1]
    )


def _study_text(found: "Study") -> "RenderableType":
    from farkle_solver.analysis.series import changes_turn
    from farkle_solver.analysis.study_results import rankings

    keys = found.games.loc[:, :"floor"]
    games = [
        (*key, f"{s.states:,}", s.sweeps, f"{s.opening:.12f}")
        for key, s in zip(keys.itertuples(index=False), found.solutions, strict=True)
    ]
    headings = *keys.columns, "states", "sweeps", "first player wins"
    parts: list[RenderableType] = []
    if found.ranking is not None and changes_turn(found.varied):  # first, since they are long
        parts += map(_ranking_text, rankings(found).values())
        parts.append(
            "1 is the worst state; b bank, otherwise roll; * in a pair that is ranked otherwise"
        )
    parts.append(output.table(headings, games, right=headings))
    if len(found.chances.columns) > len(keys.columns) + 2:  # more than the opening of two
        parts.append(_text_table(found.chances))
    if "lower" in found.chances:
        parts.append("With no floor, the player with the dice has a chance from lower to upper.")
    deepest = found.solutions[-1].rules
    if found.deviation is not None:
        parts += [
            _deviation_text(rows, deepest, rows["floor"].iloc[0], deepest.floor)
            for _, rows in found.deviation.groupby("floor", sort=False)
        ]
    if len(found.refused):
        parts.append(output.table([*found.refused], found.refused.to_numpy(object).tolist()))
    return _paragraphs(*parts)


def _ranking_text(found: "Ranking") -> str:
    """Hands that do not fit side by side go on in further tables."""
    from farkle_solver.analysis.ranking import count_differences

    rows, counts, grids = found.rows, count_differences(found.rows), []
    for aim in ("win", "points"):
        marks = rows[f"{aim}_action"].map({"bank": "b", "roll": ""})
        marks += rows["differs"].map({True: "*", False: ""})
        grids.append(found.grid(rows[f"{aim}_rank"].astype(str) + marks.str.ljust(2)))
    # A long name takes a line for each kind, and one for each thing that the hand carries.
    names = {
        name: re.split("(?<=,) ?| (?=with)", f"{name}  " if name.isdigit() else name)
        for name in grids[0].columns
    }
    width = max(len(str(len(rows))) + 2, 5, *map(len, itertools.chain(*names.values())))
    lines = [
        f"With {found.game}{found.whose}: among the opening turn's first "
        f"{counts['states_ranked']} states, pairs ranked otherwise: {counts['pairs_differing']}; "
        f"actions that differ: {counts['actions_differing']}."
    ]
    across = max(1, _GRID_WIDTH // (width + 1))
    for first in range(0, len(names), across):
        hands = list(names)[first : first + across]
        win, points = (grid[hands].dropna(how="all").fillna("") for grid in grids)
        heads = list(itertools.zip_longest(*(names[hand] for hand in hands), fillvalue=""))
        span = len(hands) * (width + 1) - 1
        lines += ["", f"{'':6} {'to win, by dice':^{span}} | {'for points, by dice':^{span}}"]
        labels = [*[""] * (len(heads) - 1), "turn", *win.index]
        for label, *sides in zip(
            labels, [*heads, *win.values], [*heads, *points.values], strict=True
        ):
            both = (" ".join(cell.rjust(width) for cell in side) for side in sides)
            lines.append(f"{label:>6} {' | '.join(both)}")
    return "\n".join(lines)
