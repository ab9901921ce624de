"""Heat maps of one solved game, and the notebooks' other plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from farkle_solver.analysis.banking import first_banks
from farkle_solver.analysis.bounding import Bounds
from farkle_solver.analysis.plots import POINTS, log_axes, new_figure
from farkle_solver.game.rules import Rules
from farkle_solver.solution.solution import Solution


def turns(solution: Solution, *positions: tuple[int, int], up_to: int | None = None) -> Figure:
    """For each (score, opponent), the chance of winning in every state, hatched where to bank."""
    heading = "the chance of winning in each state of a turn\n(hatched: bank; plain: roll)"
    figure = new_figure(solution.rules, heading, 2.4 + 3.2 * len(positions), 5.6)
    panels = figure.subplots(1, len(positions), squeeze=False)[0]
    for axes, (score, opponent) in zip(panels, positions, strict=True):
        table = solution.table(score=score, opponent=opponent, up_to=up_to)
        win = table.pivot(index="turn", columns="dice", values="win")
        mesh = axes.pcolormesh(win.columns, win.index, win, norm=Normalize(0, 1), cmap="coolwarm_r")
        banks = table.pivot(index="turn", columns="dice", values="action") == "bank"
        _hatch(axes, banks.to_numpy(), solution.rules.step)
        axes.set(title=f"{score:,} against {opponent:,}", xlabel="dice to roll")
        axes.set(xticks=win.columns, xlim=(len(win.columns) + 0.5, 0.5), ylabel="turn total")
        axes.set_ylim(win.index[-1] + solution.rules.step / 2, -solution.rules.step / 2)
        axes.yaxis.set_major_formatter(POINTS)
    figure.colorbar(mesh, ax=panels, label="chance of winning")
    return figure


def banking(solution: Solution) -> Figure:
    """For each hand, the lowest total at which to bank, across both scores."""
    scores, totals = first_banks(solution)
    rules, columns = solution.rules, -(-solution.rules.dice // 2)
    heading = "when to bank, with the best play\n(grey: roll on until the goal is reached)"
    figure = new_figure(rules, heading, 1.6 + 3 * columns, 6.8)
    panels = figure.subplots(2, columns, sharex=True, sharey=True, squeeze=False)
    known = np.append(totals[~np.isnan(totals)], rules.goal / 2)
    scale = LogNorm(known.min(), known.max() + rules.step)
    for axes, dice in zip(panels.flat, range(rules.dice, 0, -1), strict=False):
        mesh = axes.pcolormesh(scores, scores, totals[..., dice - 1].T, norm=scale, cmap="turbo")
        axes.set(title=f"{dice} {'die' if dice == 1 else 'dice'} to roll", facecolor="0.85")
        axes.set(xlabel="your score", ylabel="the opponent's score", aspect="equal")
        axes.label_outer()
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
            axis.set_major_formatter(POINTS)
    label, ticks = "lowest turn total at which to bank", LogLocator(subs=(1, 2, 3, 5))
    bar = figure.colorbar(mesh, ax=panels, label=label, ticks=ticks, format=POINTS, shrink=0.8)
    bar.ax.yaxis.set_minor_formatter(NullFormatter())
    return figure


def closing_bounds(rules: Rules, found: Sequence[Bounds]) -> Figure:
    """How far apart one state's bounds are, by the floor at which they were computed."""
    figure = new_figure(rules, f"bounds for the game with no floor, goal {rules.goal:,}", 7, 4.2)
    axes = log_axes(figure, "floor at which the computation is cut off", "upper less lower")
    floors = [bounds.floor or 0 for bounds in found]
    axes.plot(floors, [b.upper - b.lower for b in found], "o-", label="between the bounds")
    axes.plot(floors, [2 * b.rounding for b in found], ":", label="of that, allowed for rounding")
    axes.invert_xaxis()
    axes.legend()
    return figure


def _hatch(axes: Axes, banks: np.ndarray, step: int) -> None:
    """Mark each run of banking rows in [row, dice - 1]."""
    edges = np.diff(banks.T, prepend=False, append=False)
    for dice, column in enumerate(edges, 1):
        for first, end in np.flatnonzero(column).reshape(-1, 2):
            height, bottom = (end - first) * step, (first - 0.5) * step
            axes.bar(dice, height, 1, bottom, fill=False, hatch="//", edgecolor="0.15", lw=0.6)
