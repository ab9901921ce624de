"""The plots of a study. Each returns a figure and needs no display."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ticker import MaxNLocator

from farkle_solver.analysis.falloff import agreeing_rows
from farkle_solver.analysis.study_results import Study
from farkle_solver.errors import InputError
from farkle_solver.game import describing, flow
from farkle_solver.game.rules import Rules
from farkle_solver.solver.limits import DEFAULT_TOL

POINTS = "{x:,.0f}"

# Deviations far under the solver's tolerance are its own error, and not worth the room.
_LEAST_SHOWN = DEFAULT_TOL / 100
_LETTERS_AN_INCH = 11


def new_figure(rules: Rules, heading: str, width: float, height: float) -> Figure:
    figure = Figure(figsize=(width, height), layout="constrained")
    game = describing.label(rules, name=_drawable(rules.name), besides=describing.SIZE_KEYS)
    letters = int(width * _LETTERS_AN_INCH)
    lines = [textwrap.fill(line, letters, max_lines=4) for line in f"{game}: {heading}".split("\n")]
    # A rule file's name is text, whatever dollar signs it holds.
    figure.suptitle("\n".join(lines), parse_math=False)
    return figure


def _drawable(name: str) -> str:
    """A name in a script that the font lacks would be a row of boxes, with a warning for each."""
    name = describing.one_line(name)[:50]
    known = get_font(findfont(FontProperties())).get_charmap()
    return name if all(ord(letter) in known for letter in name) else "House rules"


def log_axes(figure: Figure, across: str, up: str) -> Axes:
    axes = figure.add_subplot(xlabel=across, ylabel=up, yscale="log")
    axes.grid(alpha=0.25)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(POINTS)
    return axes


def residuals(study: Study) -> Figure:
    figure = new_figure(study.solutions[0].rules, "convergence", 7, 4.2)
    axes = log_axes(figure, "sweep", "residual (largest relative change)")
    _mark_tolerance(axes)
    for solution in study.solutions:
        rules, values = solution.rules, np.array(solution.residuals)
        label = f"goal {rules.goal:,}" if study.deviation is None else f"floor {rules.floor:,}"
        sweeps = np.arange(1, len(values) + 1)
        axes.plot(sweeps, np.maximum(values, 1e-16), "o-", markersize=4, label=label)
    axes.legend()
    return figure


def deviation(study: Study) -> Figure:
    """The shallowest floor against the deepest, for each limit on the farkle counts."""
    shallow, deep = study.solutions[0].rules, study.solutions[-1].rules
    df = _shown(_table(study.deviation).query(f"floor == {shallow.floor}"))
    figure = new_figure(deep, f"floor {shallow.floor:,} against {deep.floor:,}", 7, 4.2)
    axes = log_axes(figure, "lower of the two scores, at least", "largest relative deviation")
    for count, rows in df.groupby("max_farkles"):
        label = f"farkles in a row: at most {count}"
        axes.step(rows["min_score"], rows["max_relative_deviation"], where="post", label=label)
    agreeing = agreeing_rows(df)
    places = agreeing["min_score"], agreeing["max_relative_deviation"]
    axes.plot(*places, "ko", fillstyle="none", label="all turns ranked alike from here")
    _finish_deviation(axes)
    return figure


def falloff(study: Study) -> Figure:
    """Each floor against the deepest, by the distance above it, with the fitted rate."""
    deep = study.solutions[-1].rules
    figure = new_figure(deep, f"each floor's error, measured against {deep.floor:,}", 7, 4.2)
    axes = log_axes(figure, "points above the floor, at least", "largest relative deviation")
    df, penalty = _table(study.deviation), flow.penalty(deep)
    df = df[df["max_farkles"] == df["max_farkles"].max()]
    for floor, fall in zip(
        study.games["floor"][:-1], study.games["fall_per_penalty"], strict=False
    ):
        rows = _shown(df[df["floor"] == floor])
        heights, values = rows["min_score"] - floor, rows["max_relative_deviation"]
        rate = "" if np.isnan(fall) else f": {fall:,.1f} times less per {penalty:,} points"
        (line,) = axes.step(heights, values, where="post", label=f"floor {floor:,}{rate}")
        trend = values.iloc[0] * fall ** -(heights / penalty)
        axes.plot(heights, trend, "--", color=line.get_color(), linewidth=0.8)
    _finish_deviation(axes)
    return figure


def ranking(study: Study) -> Figure:
    """The opening turn's ranks for points, and beside them those to win at each goal."""
    tables = [rows for _, rows in _table(study.ranking).groupby("goal")]
    height = 1.8 + 0.2 * tables[0]["turn"].nunique()
    heading = "the opening turn's states, ranked from the worst\n(bold: bank; plain: roll)"
    figure = new_figure(study.solutions[0].rules, heading, 4.2 + 2.5 * len(tables), height)
    panels = figure.subplots(1, len(tables) + 1, sharey=True)
    scale = CenteredNorm(0, 1.4 * max(1, *(rows["shift"].abs().max() for rows in tables)))
    _draw_ranks(panels[0], tables[0].assign(shift=0), "points", scale)
    panels[0].set(title="for points", ylabel="turn total")
    for axes, rows in zip(panels[1:], tables, strict=True):
        _draw_ranks(axes, rows, "win", scale)
        axes.set_title(f"to win at {rows['goal'].iloc[0]:,}")
    label, ticks = "states passed (or fallen behind) when playing to win", MaxNLocator(integer=True)
    figure.colorbar(panels[-1].images[0], ax=panels, label=label, ticks=ticks, shrink=0.6)
    return figure


def _draw_ranks(axes: Axes, rows: pd.DataFrame, aim: str, scale: CenteredNorm) -> None:
    grid = rows.pivot(index="turn", columns="dice", values="shift").iloc[:, ::-1]
    axes.imshow(grid.to_numpy(float), cmap="RdBu", norm=scale, aspect="auto")
    axes.set_xticks(range(grid.shape[1]), map(str, grid.columns))
    axes.set_yticks(range(grid.shape[0]), [f"{turn:,}" for turn in grid.index], fontsize=8)
    axes.set(xlabel="dice to roll", facecolor="0.85")
    for turn, dice, rank, action in rows[["turn", "dice", f"{aim}_rank", f"{aim}_action"]].values:
        place = list(grid.columns).index(dice), list(grid.index).index(turn)
        weight = "bold" if action == "bank" else "normal"
        axes.text(*place, str(rank), ha="center", va="center", fontsize=7.5, weight=weight)


def _table(df: pd.DataFrame | None) -> pd.DataFrame:
    if df is None:
        raise InputError("This plot is for the other kind of study.")
    return df


def _shown(df: pd.DataFrame) -> pd.DataFrame:
    """The scores up to where the deviation is lost in the solver's error, or the last differs."""
    telling = (df["max_relative_deviation"] > DEFAULT_TOL / 10) | (df["turns_differing"] > 0)
    scores = df["min_score"].unique()
    return df[df["min_score"].isin(scores[: df["min_score"][telling].nunique() + 2])]


def _finish_deviation(axes: Axes) -> None:
    _mark_tolerance(axes)
    axes.set_ylim(_LEAST_SHOWN, 3)
    axes.legend(fontsize=9)


def _mark_tolerance(axes: Axes) -> None:
    axes.axhline(DEFAULT_TOL, color="0.4", linestyle=":", label="the solver's tolerance")
