"""Heat maps of one solved game."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, Unpack

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from farkle_kernels.simd import Floats, Integers
from farkle_solver.analysis.drawing import POINTS, axes_for, name_hands, names_height, plain
from farkle_solver.cluster.progress import Progress, report
from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import DiceSet
from farkle_solver.game.rules import Rules
from farkle_solver.game.state import State
from farkle_solver.game.state_checks import StateFields, check_state
from farkle_solver.game.variant_tables import START
from farkle_solver.solution.solution import Solution, as_stored, questions_of
from farkle_solver.solver.solved.tables import first_banks

_MOST_SCORES_MAPPED = 200
_INCHES_A_HAND = 0.16  # where the hands are named


def turn(
    solution: Solution,
    *,
    up_to: int | None = None,
    ax: Axes | None = None,
    colorbar: bool = True,
    **state: Unpack[StateFields],
) -> Axes:
    """The chance of winning in every state of one turn, hatched where to bank.

    It has a column for each hand, named where the number of dice does not say which it is.

    Args:
        solution: A solved game.
        up_to, **state: Which turn, and its last total in points, as for `Solution.table`.
        ax: Where to draw. By default, on a new figure.
        colorbar: Whether to add the key to the colours, which is the same for every turn.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.plots.turn(solution, score=200, opponent=500).get_title()
        '200 against 500'
    """
    rules, table = solution.rules, solution.table(up_to=up_to, **state)
    checked = check_state(rules, **state)
    dice_set, totals = DiceSet.of(rules, checked.seat), table["turn"].unique()
    names = [str(dice_set.name(hand)) for hand in dice_set.numbers if dice_set.is_known(hand)]
    hands = range(1, len(names) + 1)
    win, action = (table[v].to_numpy().reshape(len(totals), -1)[:, ::-1] for v in ("win", "action"))
    width = max(5.2, 2 + _INCHES_A_HAND * len(hands))
    ax = axes_for(ax, rules, size=(width, 5.6 + names_height(names)))
    edges = np.arange(len(hands) + 1) + 0.5, (np.arange(len(totals) + 1) - 0.5) * rules.step
    mesh = ax.pcolormesh(*edges, win, norm=Normalize(0, 1), cmap="coolwarm_r")
    _hatch(ax, action == "bank", rules.step)
    others = " and ".join(f"{score:,}" for score in checked.others)
    ax.set(title=f"{checked.score:,} against {others}", xlabel="dice to roll (hatched: bank)")
    name_hands(ax, hands, names)
    ax.set(xlim=edges[0][[-1, 0]], ylim=edges[1][[-1, 0]], ylabel="turn total")
    ax.yaxis.set_major_formatter(POINTS)
    if colorbar:
        ax.figure.colorbar(mesh, ax=ax, label="chance of winning")
    return ax


def banking(
    solution: Solution,
    dice: int | None = None,
    *,
    others: Sequence[int | None] | None = None,
    ax: Axes | None = None,
    colorbar: bool = True,
    **state: Any,
) -> Axes:
    """The lowest turn total at which to bank one hand, across both scores from 0.

    It is grey where the best play rolls on until it has the goal.

    Args:
        solution: A solved game.
        dice: How many are left to roll.
        others: With three or more players, the scores to hold fixed, in playing order from the
            next player, and None for each that goes up the map. By default, all of them do.
        ax: Where to draw. By default, on a new figure.
        colorbar: Whether to add the key to the colours, which is the same for every hand.
        **state: Any of `hand`, `open_set`, `memory`, `then`, `farkles`, `opponent_farkles` and
            `seat`.

    Example:
        >>> solution = fs.solve(fs.load_rules("basic", goal=1000))
        >>> fs.plots.banking(solution, 3).figure.savefig("when-to-bank.svg")
        >>> open("when-to-bank.svg").read(5)
        '<?xml'
    """
    if drawn := sorted({"score", "opponent", "turn"} & {*state}):
        raise InputError(f"This map covers every score and total: leave out {drawn[0]}.")
    rules, held = solution.rules, _held(others, solution.rules.players)
    lowest = [0 if score is None else score for score in held]
    checked = check_state(as_stored(solution).rules, dice=dice, others=lowest, **state)
    hand, moves = checked.hand_number(rules), tuple(score is None for score in held)
    turn_start = replace(checked, dice=rules.dice, hand=(), open_set=(), recall=START)
    scores, totals = _first_banks(solution, turn_start, moves)
    known = np.append(totals[~np.isnan(totals)], rules.goal / 2)
    scale = LogNorm(known.min(), known.max() + rules.step)
    ax = axes_for(ax, rules, size=(5.8, 4.8))
    mesh = ax.pcolormesh(
        scores, scores, totals[..., hand - 1], norm=scale, cmap="turbo", rasterized=True
    )
    ax.set(title=_title(rules, checked), facecolor="0.85")
    ax.set(xlabel="your score", ylabel=_other_axis(checked, moves), aspect="equal")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        axis.set_major_formatter(POINTS)
    if colorbar:
        label, ticks = "bank from (grey: the goal)", LogLocator(subs=(1, 2, 3, 5))
        bar = ax.figure.colorbar(mesh, ax=ax, label=label, ticks=ticks, format=POINTS)
        bar.ax.yaxis.set_minor_formatter(NullFormatter())
    return ax


def _held(others: Sequence[int | None] | None, players: int) -> list[int | None]:
    held = [None] * (players - 1) if others is None else others
    if not isinstance(held, list | tuple) or None not in held:
        raise InputError(
            "others must be a list with None for a score that goes up the map, such as "
            f"{[None, *[0] * (players - 2)]}, not {others!r}."
        )
    return [*held]


@lru_cache(maxsize=1)  # a figure often has a map for each hand
def _first_banks(
    solution: Solution, state: State, moves: tuple[bool, ...]
) -> tuple[Integers, Floats]:
    """Some scores from 0, and [opponent, score, hand] the lowest total at which to bank.

    `moves` says which of the state's others have the opponent's score. The total is NaN where the
    best play rolls on until it has the goal. Only the turns that are drawn are played, so a large
    game costs no more of them than a small one.
    """
    rules, questions, began = solution.rules, questions_of(solution), time.monotonic()
    stride = -(-rules.steps(rules.goal) // _MOST_SCORES_MAPPED) * rules.step
    scores = range(0, rules.goal, stride)
    totals = np.empty((len(scores), len(scores), DiceSet.of(rules, state.seat).full))
    for i, other in enumerate(scores):
        others = tuple(np.where(moves, other, state.others).tolist())
        for j, score in enumerate(scores):
            start = replace(state, score=score, opponent=max(others), others=others)
            banks = questions.turn(start).banks[: flow.goal_row(rules, score, start.opponent)]
            # A hand that must bank does so in name even below the minimum.
            totals[i, j] = np.maximum(first_banks(banks, rules.step), flow.least_bank(rules, score))
        report(Progress("mapping", (i + 1) / len(scores), time.monotonic() - began))
    return np.array(scores), totals


def _other_axis(state: State, moves: tuple[bool, ...]) -> str:
    if all(moves):
        return "each other player's score" if moves[1:] else "the opponent's score"
    scores = ("y" if m else f"{score:,}" for m, score in zip(moves, state.others, strict=True))
    return f"y, where the others have {' and '.join(scores)}"


def _title(rules: Rules, state: State) -> str:
    name = DiceSet.of(rules, state.seat).name(state.hand_number(rules))
    hand = name if isinstance(name, str) else f"{name} {'die' if name == 1 else 'dice'}"
    counts = {key: getattr(state, key) for key in ("seat", "farkles", "opponent_farkles")}
    details = (f"{key} {count}" for key, count in counts.items() if np.any(count))
    return plain(", ".join([f"{hand} to roll", *details]), 44)


def _hatch(ax: Axes, banks: np.ndarray, step: int) -> None:
    """Mark each run of banking rows in [row, hand - 1]."""
    edges = np.diff(banks.T, prepend=False, append=False)
    for hand, column in enumerate(edges, 1):
        for first, end in np.flatnonzero(column).reshape(-1, 2):
            height, bottom = (end - first) * step, (first - 0.5) * step
            ax.bar(hand, height, 1, bottom, fill=False, hatch="//", edgecolor="0.15", lw=0.6)
