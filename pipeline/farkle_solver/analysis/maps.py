"""Heat maps of one solved game."""

from functools import lru_cache
from typing import Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from farkle_kernels.simd import Floats, Integers
from farkle_solver.analysis.drawing import POINTS, axes_for
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import StateFields, check_state
from farkle_solver.game.turn_model import TurnModel
from farkle_solver.solution.solution import Solution, questions_of

_MOST_SCORES_MAPPED = 200


def turn(
    solution: Solution,
    *,
    up_to: int | None = None,
    ax: Axes | None = None,
    colorbar: bool = True,
    **state: Unpack[StateFields],
) -> Axes:
    """The chance of winning in every state of one turn, hatched where to bank.

    Args:
        solution: A solved game in which a hand is known by its number of dice.
        up_to, **state: Which turn, and its last total in points, as for `Solution.table`.
        ax: Where to draw. By default, on a new figure.
        colorbar: Whether to add the key to the colours, which is the same for every turn.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.plots.turn(solution, score=200, opponent=500).get_title()
        '200 against 500'
    """
    rules = solution.rules
    _check_hands(rules)
    table, checked = solution.table(up_to=up_to, **state), check_state(rules, **state)
    win, action = (table.pivot(index="turn", columns="dice", values=v) for v in ("win", "action"))
    ax = axes_for(ax, rules, size=(5.2, 5.6))
    mesh = ax.pcolormesh(win.columns, win.index, win, norm=Normalize(0, 1), cmap="coolwarm_r")
    _hatch(ax, (action == "bank").to_numpy(), rules.step)
    others = " and ".join(f"{score:,}" for score in checked.others)
    ax.set(title=f"{checked.score:,} against {others}", xlabel="dice to roll (hatched: bank)")
    ax.set(xticks=win.columns, xlim=(rules.dice + 0.5, 0.5), ylabel="turn total")
    ax.set_ylim(win.index[-1] + rules.step / 2, -rules.step / 2)
    ax.yaxis.set_major_formatter(POINTS)
    if colorbar:
        ax.figure.colorbar(mesh, ax=ax, label="chance of winning")
    return ax


def banking(
    solution: Solution, dice: int, *, ax: Axes | None = None, colorbar: bool = True
) -> Axes:
    """The lowest turn total at which to bank, across both scores from 0, after no farkle.

    It is grey where the best play rolls on until it has the goal.

    Args:
        solution: A solved game of two, in which a hand is known by its number of dice.
        dice: How many are left to roll.
        ax: Where to draw. By default, on a new figure.
        colorbar: Whether to add the key to the colours, which is the same for any `dice`.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.plots.banking(solution, 3).figure.savefig("when-to-bank.svg")
        >>> open("when-to-bank.svg").read(5)
        '<?xml'
    """
    rules = solution.rules
    _check_hands(rules)
    if rules.players > 2:
        raise InputError("This map is over two scores. For more players, use plots.turn.")
    dice = check_state(rules, dice=dice).dice
    scores, totals = first_banks(solution)
    known = np.append(totals[~np.isnan(totals)], rules.goal / 2)
    scale = LogNorm(known.min(), known.max() + rules.step)
    ax = axes_for(ax, rules, size=(5.8, 4.8))
    mesh = ax.pcolormesh(
        scores, scores, totals[..., dice - 1].T, norm=scale, cmap="turbo", rasterized=True
    )
    ax.set(title=f"{dice} {'die' if dice == 1 else 'dice'} to roll", facecolor="0.85")
    ax.set(xlabel="your score", ylabel="the opponent's score", aspect="equal")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(POINTS)
    if colorbar:
        label, ticks = "bank from (grey: the goal)", LogLocator(subs=(1, 2, 3, 5))
        bar = ax.figure.colorbar(mesh, ax=ax, label=label, ticks=ticks, format=POINTS)
        bar.ax.yaxis.set_minor_formatter(NullFormatter())
    return ax


@lru_cache(maxsize=1)  # a figure often has a map for each hand
def first_banks(solution: Solution) -> tuple[Integers, Floats]:
    """Some scores from 0, and [score, opponent, dice - 1] the lowest total at which to bank.

    That total is NaN where the best play rolls on until it has the goal. Only the turns that are
    drawn are played, so a large game costs no more of them than a small one.
    """
    rules, questions = solution.rules, questions_of(solution)
    stride = -(-rules.steps(rules.goal) // _MOST_SCORES_MAPPED) * rules.step
    scores = np.arange(0, rules.goal, stride)
    totals = np.empty((len(scores), len(scores), rules.dice))
    for i, j in np.ndindex(len(scores), len(scores)):
        state = check_state(rules, score=i * stride, opponent=j * stride)
        banks = questions.turn(state).banks[: flow.goal_row(rules, state.score, state.opponent)]
        totals[i, j] = np.where(banks.any(axis=0), banks.argmax(axis=0) * rules.step, np.nan)
    return scores, totals


def _check_hands(rules: Rules) -> None:
    if rules.dice_sets or len(TurnModel.of(rules).dice) > rules.dice:
        raise InputError(
            "This plot knows a hand only by its number of dice, and these rules tell more hands "
            "apart. Use Solution.table or Solution.bank_ranges."
        )


def _hatch(ax: Axes, banks: np.ndarray, step: int) -> None:
    """Mark each run of banking rows in [row, dice - 1]."""
    edges = np.diff(banks.T, prepend=False, append=False)
    for dice, column in enumerate(edges, 1):
        for first, end in np.flatnonzero(column).reshape(-1, 2):
            height, bottom = (end - first) * step, (first - 0.5) * step
            ax.bar(dice, height, 1, bottom, fill=False, hatch="//", edgecolor="0.15", lw=0.6)
