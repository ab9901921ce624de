"""How the floor's error decays as the score rises. It falls in stairs, one penalty wide."""

import math

import numpy as np
import pandas as pd

from farkle_solver.analysis.comparison import agreement
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.solver.limits import DEFAULT_TOL


def stairs(df: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """The rows of the article's Table 8: both ends of each stair, down to the solver's tolerance.

    `df` is a deviation table, and `rules` those of either floor.
    """
    rows = df.query("max_farkles == max_farkles.max()")
    height = (rows["min_score"] - rows["min_score"].min()).to_numpy()
    penalty = flow.penalty(rules)
    at_an_end = np.isin(height % penalty, [0, penalty - rules.step])
    telling = rows["max_relative_deviation"].to_numpy() >= DEFAULT_TOL
    return rows.take(np.flatnonzero(at_an_end & telling | (height == 0)))


def agreeing_rows(df: pd.DataFrame) -> pd.DataFrame:
    """The rows of the article's Table 9: where the rankings begin to agree, if they do."""
    places = pd.MultiIndex.from_frame(df[["max_farkles", "min_score"]])
    return df[places.isin(list(agreement(df).items()))].sort_values("max_farkles")


def decay_rate(df: pd.DataFrame, rules: Rules) -> float:
    """The factor from one stair to the next, by least squares on the logarithms.

    It is NaN unless two stairs stand above the solver's tolerance.
    """
    rows = stairs(df, rules)
    penalties = (rows["min_score"] - rows["min_score"].min()) / flow.penalty(rules)
    tops = penalties % 1 == 0
    if tops.sum() < 2:
        return math.nan
    slope, _ = np.polyfit(penalties[tops], np.log(rows["max_relative_deviation"][tops]), 1)
    return math.exp(-slope)
