"""Answers as pandas tables. It is imported late, since the command line needs no pandas."""

import itertools
from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found]

from farkle_solver.solution.questions import Play, TableRow

_PLAY_COLUMNS = pd.Index([field.name for field in fields(Play)])
_TEXT = pd.StringDtype(na_value=np.nan)


def table_dataframe(rows: Sequence[TableRow]) -> pd.DataFrame:
    return _frame(rows).astype({"rank": "Int64"})


def advice_dataframe(plays: Sequence[Play]) -> pd.DataFrame:
    """Built from typed blocks, by pandas' low-level API: its constructor outlasts the advice."""
    if plays[0].action is None or type(plays[0]) is not Play:
        return _frame(plays)
    keeps = np.fromiter((play.keep for play in plays), object)[None]
    counts = np.array([(play.points, play.dice_left) for play in plays], np.int64).T
    actions = pd.array([play.action for play in plays], _TEXT)
    chances = np.array([(play.win, play.lose, play.cost) for play in plays]).T
    places = np.arange(len(_PLAY_COLUMNS))
    blocks = [(keeps, places[:1]), (counts, places[1:3]), (actions, places[3:4])]
    df: pd.DataFrame = create_dataframe_from_blocks(
        [*blocks, (chances, places[4:])], pd.RangeIndex(len(plays)), _PLAY_COLUMNS.copy()
    )
    return df


def bank_ranges(table: pd.DataFrame) -> "pd.Series[str]":
    """A hand is named by its dice, by any kinds, and by whatever it carries."""
    rows = table.query("reachable")
    details = [rows[name].map(_spelt) for name in ("hand", "open_set") if name in rows]
    details += [rows[name].map(str) for name in ("memory", "then") if name in rows]
    hands = rows.groupby([rows["dice"], *details])[["turn", "action"]]
    return hands.apply(_ranges).sort_index(ascending=False).rename("bank")


def _spelt(detail: Any) -> str:
    if isinstance(detail, list):
        return " ".join(map(str, detail))
    return detail if isinstance(detail, str) else ""


def _ranges(rows: pd.DataFrame) -> str:
    runs = itertools.groupby(zip(rows["action"], rows["turn"], strict=True), lambda row: row[0])
    banked = [[turn for _, turn in run] for action, run in runs if action == "bank"]
    last = rows["turn"].iloc[-1]
    spans = [f"{run[0]} up" if run[-1] == last else f"{run[0]} to {run[-1]}" for run in banked]
    return ", ".join(spans) or "never"


def _frame(rows: Sequence[Any]) -> pd.DataFrame:
    names = [field.name for field in fields(rows[0])]
    df = pd.DataFrame(map(attrgetter(*names), rows), columns=names)
    if "memory" in names:  # as it is, though None may stand among numbers
        df["memory"] = pd.Series([row.memory for row in rows], dtype=object)
    return df
