"""The text forms of `expect` and `reproduce`."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from farkle_solver.cli import hands_text, output

if TYPE_CHECKING:
    import pandas as pd
    from rich.console import RenderableType

    from farkle_solver.game.rules import Rules
    from farkle_solver.points.expectation import Expectation, Reach

_MOST_CELLS_LISTED = 12


def summary(found: Expectation, rules: Rules, score: int, hands: Collection[Any]) -> str:
    from farkle_solver.game.grid import Grid

    grid = Grid.of(rules)
    lines = {"expected": f"{found.expected:,.3f} points"}
    if found.farkle_cost:
        lines["expected"] += f", with {found.farkle_cost:,.10g} taken off for a farkle"
        lines["corrected"] = f"{found.corrected_expected:,.3f} points, with nothing taken off"
    lines["farkle probability"] = output.chance(found.farkle_probability)
    lines["long run"] = f"{found.long_run:,.3f} points a turn"
    if grid.penalty_steps:
        lines["long run"] += ", under the penalty"
    if grid.entry_steps > grid.min_steps:
        lines["long run"] += ", once the entry is met"
        if score <= 0:
            lines["entry"] = f"{grid.entry_steps * grid.step:,} applies; a --score above 0 lifts it"
    names, key = _hands([hand for hand in found.bank_at if hand in hands])
    for hand, name in names.items():
        total = found.bank_at[hand]
        lines[f"bank {name}"] = "never" if total is None else f"from {total:,}"
    if found.endless_gain is not None:
        lines[f"bank {next(iter(names.values()))}"] += (
            f": at any high total they add {found.endless_gain:,.3f}, with no risk"
        )
    return "\n".join([output.labelled(lines), *key])


def shown(
    df: pd.DataFrame, rules: Rules, hands: Collection[Any], text: Callable[..., RenderableType]
) -> RenderableType:
    """The text of a result for these hands, with a part for each of a variant's memories."""
    from rich.console import Group

    if not {"dice", "memory"} <= {*df}:
        return text(_only_of(hands, df))
    titles = df.apply(lambda row: hands_text.recall(rules, row), axis=1)
    parts: list[RenderableType] = []
    for title, rows in df.drop(columns=["memory", "then"]).groupby(titles, sort=False):
        if len(rows := _only_of(None if parts else hands, rows)):  # later ones all occur
            parts += ["", *[output.visible(f"{title}:")] * bool(title), text(rows)]
    return Group(*parts[1:])


def _only_of(hands: Any, df: pd.DataFrame) -> pd.DataFrame:
    """A result without the other hands. Open sets are too many for a table in text."""
    from farkle_solver.game.dice import spelt_kinds

    if "bank_at" in df:
        return df.assign(bank_at=df.bank_at.map(lambda at: {h: at[h] for h in at if h in hands}))
    if "dice" not in df:
        return df
    if "open_set" in df:
        df = df[df.open_set == ""].drop(columns="open_set")
    names = df.hand.map(spelt_kinds) if "hand" in df else df.dice
    return df[names.isin(list(hands or names))].reset_index(drop=True)


def reach(found: Reach) -> str:
    return (
        f"The safest play banks {found.total:,} or more with a chance of "
        f"{output.chance(found.chance)}.\nAdd --table or --advise ROLL to see that play."
    )


def states(df: pd.DataFrame, column: str | None = None) -> RenderableType:
    """One column as a grid of turn totals by dice, marked with actions where there are any."""
    column = column or df.columns[2]
    cells = [_number(column, value) for value in df[column]]
    if "hand" in df and df.hand.explode().nunique() > 1:
        banks = df.action == "bank" if "action" in df else [None] * len(df)
        what = {"expected": "expected total", "gain": "gain from rolling"}.get(column, column)
        return hands_text.by_hand(map(hands_text.Cell, df.turn, df.hand, cells, banks), what)
    key = ""
    if "action" in df:
        key = "b bank, otherwise roll; * unreachable"
        marks = zip(cells, df.action, df.reachable, strict=True)
        cells = [f"{c}{'b' * (a == 'bank') + '*' * (not seen):<2}" for c, a, seen in marks]
    hands = [hands_text.counted(dice) + "  " * bool(key) for dice in df.dice.unique()]
    width = len(hands)
    rows = [[df.turn[i], *cells[i : i + width]] for i in range(0, len(cells), width)]
    return output.with_notes(_table(["turn", *hands], rows), key)


def advice(rules: Rules, df: pd.DataFrame) -> RenderableType:
    if df.action[0] is None:
        return "Farkle: nothing scores."
    name = df.columns[4]
    plays: Any = df.to_dict("records")
    return hands_text.plays(rules, plays, {name: [_number(name, worth) for worth in df[name]]})


def sweep(df: pd.DataFrame) -> RenderableType:
    shown = df.farkle_probability.map(output.chance)
    rows = [
        (f"{cost:,.10g}", output.chance(risk), f"{expected:,.6f}", f"{corrected:,.6f}")
        for cost, expected, risk, corrected in df[shown != shown.shift()].itertuples(index=False)
    ]
    return output.with_notes(
        _table(("farkle cost", "farkle probability", "expected", "corrected"), rows),
        "A cost is listed where the probability changes. CSV and JSON have every cost.",
    )


def streaks(df: pd.DataFrame, long_run: float) -> RenderableType:
    turns = df.to_dict("records")
    names, key = _hands(turns[0]["bank_at"])
    rows = [
        ["share of turns", *(output.chance(turn["share"]) for turn in turns)],
        ["farkle cost", *(f"{turn['farkle_cost']:,.3f}" for turn in turns)],
        ["farkle probability", *(output.chance(turn["farkle_probability"]) for turn in turns)],
        ["points banked", *(f"{turn['corrected_expected']:,.3f}" for turn in turns)],
        *(
            [f"bank {name} from", *(_threshold(turn["bank_at"][hand]) for turn in turns)]
            for hand, name in names.items()
        ),
    ]
    counts = [str(turn["farkles"]) for turn in turns]
    return output.with_notes(
        output.table(["farkles in a row", *counts], rows, right=counts),
        *key,
        f"Together they average {long_run:,.3f} points a turn.",
    )


def lines(df: pd.DataFrame) -> RenderableType:
    key: list[str] = []
    if "hand" in df:
        names, key = hands_text.named(df.hand)
        df = df.assign(dice=names).drop(columns="hand")
    rows = [
        (fit, dice, f"{slope:.6f}", f"{intercept:,.3f}", f"{error:,.3f}", turn)
        for dice, fit, slope, intercept, error, turn in df.itertuples(index=False)
    ]
    headings = ("fit", "dice", "slope", "intercept", "worst error", "at turn")
    return output.with_notes(output.table(headings, rows, right=headings[1:]), *key)


def reproduced(df: pd.DataFrame) -> RenderableType:
    from rich.console import Group

    notes = list(filter(None, df.note))
    rows: list[Sequence[str]] = []
    for source, figures in df.groupby("source", sort=False):
        rows += [(str(source), "", "", "")]
        for name, figure in _listed(figures):
            verdict = f"differs [{notes.index(figure.note) + 1}]" if figure.note else "ok"
            rows += [(f"  {name}", *_digits(figure), verdict if figure.ok else "MISS")]
    headings = ("figure", "published", "computed", "")
    return Group(
        output.table(headings, rows, right=headings[1:3]),
        "",
        *(f"[{number}] {note}" for number, note in enumerate(notes, 1)),
        f"Figures compared: {len(df):,}. Missed: {(~df.ok).sum():,}. "
        f"Documented differences: {len(notes)}.",
    )


def _listed(figures: pd.DataFrame) -> Iterator[tuple[str, Any]]:
    """Each figure by name, but of a long table's column only the worst cell."""
    for column, cells in figures.groupby(figures.figure.str.split(":").str[0], sort=False):
        if len(cells) <= _MOST_CELLS_LISTED:
            yield from ((str(cell.figure), cell) for cell in cells.itertuples())
            continue
        gaps = (cells.computed - cells.published).abs().fillna(math.inf)
        worst = cells.iloc[int(gaps.argmax())]
        which = "worst" if gaps.any() else "first"
        yield f"{column}, {which} of {len(cells)}{worst.figure.removeprefix(column)}", worst


def _digits(figure: Any) -> tuple[str, str]:
    """Both values, ours to one digit past the tolerance."""
    import numpy as np

    if not figure.tolerance:
        return f"{figure.published:.10g}", f"{figure.computed:.10g}"
    places = -math.floor(math.log10(figure.tolerance))
    published = np.format_float_positional(figure.published, places + 1, trim="-")
    return published, f"{figure.computed:.{places + 1}f}"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> RenderableType:
    return output.table(headings, rows, right=headings)


def _number(column: str, value: float) -> str:
    return output.chance(value) if column == "chance" else f"{value:.3f}"


def _threshold(total: int | None) -> str:
    return "never" if total is None else f"{total:,}"


def _hands(keys: Iterable[Any]) -> tuple[dict[Any, str], list[str]]:
    """A name for each of these hands, from the full one down, and the lines of any key to them."""
    from farkle_solver.game.typed_input import read_kinds

    hands = list(keys)[::-1]
    parts = [re.split("(?=,? )", str(hand), maxsplit=1) for hand in hands]
    if isinstance(hands[0], int):
        names, key = [hands_text.counted(int(dice)) for dice, *_ in parts], list[str]()
    else:
        names, key = hands_text.named(read_kinds(dice) for dice, *_ in parts)
    names = [name + "".join(carried) for name, (_, *carried) in zip(names, parts, strict=True)]
    return dict(zip(hands, names, strict=True)), key
