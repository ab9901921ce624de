"""The plots of a series of games."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from farkle_solver.analysis.bounding import Bounds
from farkle_solver.analysis.decay import agreeing_rows
from farkle_solver.analysis.drawing import SIZE, axes_for, log_axes, name_hands, names_height, plain
from farkle_solver.analysis.ranking import Ranking
from farkle_solver.analysis.study_results import Study, game_names, rankings
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.solver.limits import DEFAULT_TOL

# Deviations far under the solver's tolerance are its own error, and not worth the room.
_LEAST_SHOWN = DEFAULT_TOL / 100
_DEVIATION = "largest relative deviation"
_INCHES_A_RANK, _MOST_INCHES_ACROSS = 0.32, 18


def wins(study: Study, *, ax: Axes | None = None) -> Axes:
    """The first player's chance in each game of a study.

    Args:
        study: Any result of `study`.
        ax: Where to draw. By default, on a new figure.

    Example:
        >>> found = fs.study(fs.load_rules("basic", goal=500), vary={"turn.min_bank": [0, 300]})
        >>> [label.get_text() for label in fs.plots.wins(found).get_yticklabels()]
        ['turn.min_bank 0', 'turn.min_bank 300']
    """
    ax, names = _axes(ax, study, _wins_size(study)), _names(study, 40)
    ax.plot(study.games["win"], range(len(names)), "o")
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="the first player's chance of winning", ylim=(len(names) - 0.5, -0.5))
    ax.ticklabel_format(axis="x", useOffset=False)
    ax.grid(alpha=0.25)
    return ax


def residuals(study: Study, *, ax: Axes | None = None) -> Axes:
    """How each game of a study converged, sweep by sweep.

    Args:
        study: Any result of `study`.
        ax: Where to draw. By default, on a new figure.

    Example:
        >>> found = fs.study(fs.load_rules("facebook", goal=500), floors=[0, -500])
        >>> fs.plots.residuals(found).get_legend_handles_labels()[1]
        ["the solver's tolerance", 'floor 0', 'floor -500']
    """
    ax = log_axes(_axes(ax, study), "convergence", "sweep", "residual (largest relative change)")
    _mark_tolerance(ax)
    for solution, name in zip(study.solutions, _names(study, 60), strict=True):
        sweeps = range(1, solution.sweeps + 1)
        label = name if any(solution.residuals) else f"{name}: one pass, no residual"
        ax.plot(sweeps, np.maximum(solution.residuals, 1e-16), "o-", markersize=4, label=label)
    ax.legend()
    return ax


def deviation(study: Study, *, ax: Axes | None = None) -> Axes:
    """The shallowest floor against the deepest, by score, for each limit on the farkle counts.

    Args:
        study: A study of floors.
        ax: Where to draw. By default, on a new figure.

    Example:
        >>> found = fs.study(fs.load_rules("facebook", goal=500), floors=[0, -500])
        >>> fs.plots.deviation(found).get_title()
        'floor 0 against -500'
    """
    shallow, deep = study.solutions[0].rules.floor, study.solutions[-1].rules.floor
    df = _shown(_deviations(study).query(f"floor == {shallow}"))
    title, across = f"floor {shallow:,} against {deep:,}", "lowest score, at least"
    ax = log_axes(_axes(ax, study), title, across, _DEVIATION)
    for count, rows in df.groupby("max_farkles"):
        label = f"farkles in a row: at most {count}"
        ax.step(rows["min_score"], rows["max_relative_deviation"], where="post", label=label)
    agreeing = agreeing_rows(df)
    places = agreeing["min_score"], agreeing["max_relative_deviation"]
    ax.plot(*places, "ko", fillstyle="none", label="all turns ranked alike from here")
    return _finish_deviation(ax)


def falloff(study: Study, *, ax: Axes | None = None) -> Axes:
    """Each floor against the deepest, by the distance above it, with the fitted rate.

    Args:
        study: A study of floors.
        ax: Where to draw. By default, on a new figure.

    Example:
        >>> found = fs.study(fs.load_rules("facebook", goal=500), floors=[0, -500])
        >>> fs.plots.falloff(found).get_xlabel()
        'points above the floor, at least'
    """
    deep, df = study.solutions[-1].rules, _deviations(study)
    title, penalty = f"each floor's error, measured against {deep.floor:,}", flow.penalty(deep)
    ax = log_axes(_axes(ax, study), title, "points above the floor, at least", _DEVIATION)
    df = df[df["max_farkles"] == df["max_farkles"].max()]
    for floor, fall in zip(
        study.games["floor"][:-1], study.games["fall_per_penalty"], strict=False
    ):
        rows = _shown(df[df["floor"] == floor])
        heights, values = rows["min_score"] - floor, rows["max_relative_deviation"]
        rate = "" if np.isnan(fall) else f": {fall:,.1f} times less per {penalty:,} points"
        (line,) = ax.step(heights, values, where="post", label=f"floor {floor:,}{rate}")
        trend = values.iloc[0] * fall ** -(heights / penalty)
        ax.plot(heights, trend, "--", color=line.get_color(), linewidth=0.8)
    return _finish_deviation(ax)


def ranking(
    study: Study,
    game: int = -1,
    aim: str = "win",
    *,
    seat: int = 0,
    ax: Axes | None = None,
    colorbar: bool = True,
) -> Axes:
    """The opening turn's states, ranked from the worst, in bold where to bank.

    A state is coloured if playing to win ranks it otherwise than playing for points.

    Args:
        study: A study of goals or of other keys.
        game: Which of the study's `games`, counted from 0. By default, the last.
        aim: Whose ranks to show: `"win"` or `"points"`.
        seat: Whose turn, where the seats have different dice.
        ax: Where to draw. By default, on a new figure.
        colorbar: Whether to add the key to the colours, which is the same for every game.

    Example:
        >>> found = fs.study("basic", goals=[500, 1000])
        >>> fs.plots.ranking(found, 0).get_title()
        'to win, goal 500'
    """
    places, tables = range(len(study.solutions)), rankings(study)
    if aim not in ("win", "points"):
        raise InputError(f'The aim is "win" or "points", not {aim!r}.')
    if game not in range(-len(places), len(places)):
        raise InputError(f"This study's games are counted from 0 to {places[-1]}, not {game!r}.")
    if (places[game], 0) not in tables:
        raise InputError("This study has no ranking of that game. Use plots.wins.")
    if (places[game], seat) not in tables:
        seats = [each for its_game, each in tables if its_game == places[game]]
        raise InputError(f"That game has rankings for the seats {seats}, not {seat!r}.")
    found = tables[places[game], seat]
    width, height = _panel_size([found])
    ax = _axes(ax, study, (width + 1.6, height))
    _draw_ranking(ax, study, found, aim, _shift_scale(tables.values()), colorbar)
    return ax


def bounds(found: Sequence[Bounds], *, ax: Axes | None = None) -> Axes:
    """How far apart one state's bounds are, by the floor at which they were computed.

    Args:
        found: Results of `bounds` for one game, each at another floor.
        ax: Where to draw. By default, on a new figure.

    Example:
        >>> rules = fs.load_rules("facebook", goal=300)
        >>> ax = fs.plots.bounds([fs.bounds(rules, floor=floor) for floor in (0, -100)])
        >>> ax.lines[0].get_xdata().tolist()
        [0, -100]
    """
    title, across = "bounds for the game with no floor", "floor at which the computation is cut off"
    ax = log_axes(axes_for(ax, None), title, across, "upper less lower")
    floors = [each.floor or 0 for each in found]
    ax.plot(floors, [b.upper - b.lower for b in found], "o-", label="between the bounds")
    ax.plot(floors, [2 * b.rounding for b in found], ":", label="of that, allowed for rounding")
    ax.xaxis.set_inverted(True)
    ax.legend()
    return ax


def figure_of(study: Study, name: str) -> Figure:
    """A study's plot, drawn without pyplot, which would keep it, and show it in a notebook."""
    figure = Figure(_wins_size(study) if name == "wins" else SIZE, layout="constrained")
    if name == "ranking":
        _draw_rankings(figure, study)
    else:
        plots = {plot.__name__: plot for plot in (wins, residuals, deviation, falloff)}
        plots[name](study, ax=figure.add_subplot())
    return figure


def _draw_rankings(figure: Figure, study: Study) -> None:
    """A panel for each seat and game. Goals share one strategy for points, which comes first."""
    tables, panels = rankings(study), []
    for game, seat in sorted(tables, key=lambda place: place[::-1]):
        aims = ["points", "win"] if study.varied == ("goal",) and game == 0 else ["win"]
        panels += [(tables[game, seat], aim) for aim in aims]
    (width, height), scale = _panel_size(tables.values()), _shift_scale(tables.values())
    first_seats = sum(not found.seat for found, _ in panels)
    across = min(first_seats, max(1, int(_MOST_INCHES_ACROSS // width)))
    down = -(-len(panels) // across)
    figure.set_size_inches(1.4 + across * width, down * height)
    for place, panel in enumerate(panels, 1):
        ax = figure.add_subplot(down, across, place)
        _draw_ranking(ax, study, *panel, scale, colorbar=place == len(panels))


def _draw_ranking(
    ax: Axes, study: Study, found: Ranking, aim: str, scale: CenteredNorm, colorbar: bool
) -> None:
    shifts, ranks, actions = (
        found.grid(found.rows[n]) for n in ("shift", f"{aim}_rank", f"{aim}_action")
    )
    image = ax.imshow(shifts * (aim == "win"), cmap="RdBu", norm=scale, aspect="auto")
    name_hands(ax, range(ranks.shape[1]), list(ranks.columns))
    ax.set_yticks(range(len(ranks)), [f"{turn:,}" for turn in ranks.index], fontsize=8)
    ax.set(xlabel="dice to roll (bold: bank)", ylabel="turn total", facecolor="0.85")
    title = ("to win" if aim == "win" else "for points") + found.whose
    if aim == "win" or study.varied != ("goal",):
        title += f", {found.game}"
    ax.set_title(plain(title, max(26, 3 * ranks.shape[1])))
    for row, hand in np.argwhere(ranks.notna()):
        weight = "bold" if actions.iloc[row, hand] == "bank" else "normal"
        rank = f"{ranks.iloc[row, hand]:.0f}"
        ax.text(hand, row, rank, ha="center", va="center", fontsize=7.5, weight=weight)
    if colorbar:
        label, ticks = "states passed when playing to win", MaxNLocator(integer=True)
        ax.figure.colorbar(image, ax=ax, label=label, ticks=ticks, shrink=0.6)


def _shift_scale(tables: Iterable[Ranking]) -> CenteredNorm:
    """One for all, and pale enough for the ranks to be read."""
    return CenteredNorm(0, 1.4 * max(1, *(each.rows["shift"].abs().max() for each in tables)))


def _panel_size(tables: Iterable[Ranking]) -> tuple[float, float]:
    """In inches, with room for any one of these."""
    grids = [each.grid(each.rows["shift"]) for each in tables]
    width = max(3, *(0.7 + _INCHES_A_RANK * grid.shape[1] for grid in grids))
    return width, max(1.8 + 0.2 * len(grid) + names_height(list(grid.columns)) for grid in grids)


def _wins_size(study: Study) -> tuple[float, float]:
    return 7, 1.6 + 0.4 * len(study.solutions)


def _axes(ax: Axes | None, study: Study, *size: tuple[float, float]) -> Axes:
    return axes_for(ax, study.solutions[0].rules, study.varied, *size)


def _names(study: Study, width: int) -> list[str]:
    return [plain(name, width) for name in game_names(study)]


def _deviations(study: Study) -> pd.DataFrame:
    if study.deviation is None:
        raise InputError("This plot is for a study of floors.")
    return study.deviation


def _shown(df: pd.DataFrame) -> pd.DataFrame:
    """The scores up to where the deviation is lost in the solver's error, or the last differs."""
    telling = (df["max_relative_deviation"] > DEFAULT_TOL / 10) | (df["turns_differing"] > 0)
    scores = df["min_score"].unique()
    return df[df["min_score"].isin(scores[: df["min_score"][telling].nunique() + 2])]


def _finish_deviation(ax: Axes) -> Axes:
    _mark_tolerance(ax)
    ax.set_ylim(_LEAST_SHOWN, 3)
    ax.legend(fontsize=9)
    return ax


def _mark_tolerance(ax: Axes) -> None:
    ax.axhline(DEFAULT_TOL, color="0.4", linestyle=":", label="the solver's tolerance")
