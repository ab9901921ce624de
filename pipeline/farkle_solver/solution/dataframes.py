"""Answers as pandas tables. It is imported late, since the command line needs no pandas."""

from collections.abc import Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks  # type: ignore[import-not-found]

from farkle_solver.solution.questions import HandPlay, Play, TableRow

_PLAY_COLUMNS = pd.Index([field.name for field in fields(Play)])
_TEXT = pd.StringDtype(na_value=np.nan)


def table_dataframe(rows: Sequence[TableRow]) -> pd.DataFrame:
    return _frame(rows).astype({"rank": "Int64"})


def advice_dataframe(plays: Sequence[Play]) -> pd.DataFrame:
    """Built from typed blocks, by pandas' low-level API: its constructor outlasts the advice."""
    if plays[0].action is None or isinstance(plays[0], HandPlay):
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


def _frame(rows: Sequence[Any]) -> pd.DataFrame:
    names = [field.name for field in fields(rows[0])]
    return pd.DataFrame(map(attrgetter(*names), rows), columns=names)
