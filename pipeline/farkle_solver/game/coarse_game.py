"""A small copy of a game of two with a penalty, which shows about how much its floor changes.

Scores move in whole penalties, and each bank is rounded up or down at random so that its mean
stays. For each turn a player picks one of a few ways to play it, from careful to reckless. The
first to bank the goal wins. That takes milliseconds to solve.
"""

import math
from functools import lru_cache

import numpy as np

from farkle_solver.game import flow
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.turn_model import Floats
from farkle_solver.game.turn_totals import turn_totals

_BOLDNESS = 0, 1, 4  # what a farkle is taken to pay, in average turns
_MOST_STARTS = 60_000
_MOST_SWEEPS, _SETTLED = 1000, 1e-11


def floor_error(rules: StatedRules, floor: int, deep: int, lowest: int) -> float:
    """The most that a chance differs between two floors, with scores from `lowest` up.

    It is infinite where the copy would be too large, or too unlike the game, to tell.
    """
    penalty = flow.penalty(rules)
    size = ((rules.goal - deep) / penalty * rules.penalty.farkles) ** 2
    is_unlike = rules.players > 2 or rules.dice_sets or flow.has_offers(rules)
    if size > _MOST_STARTS or is_unlike or flow.is_exact(rules) or rules.tables.moves_scores:
        return math.inf
    # A state may be all but sure of its next penalty, and so be worth the start after that.
    below = 1 - lowest // penalty
    if (above := -floor // penalty - below) < 0:
        return math.inf
    shallower, deeper = (_solved(rules, -each // penalty) for each in (floor, deep))
    if shallower is None or deeper is None:
        return math.inf
    kept = len(shallower) - above
    gaps = np.abs(shallower[-kept:, :, -kept:] - deeper[-kept:, :, -kept:])
    return float(max(gaps[1:, :, 1:].max(), gaps[1:, :, 0, 0].max()))


@lru_cache(maxsize=16)
def _solved(rules: StatedRules, depth: int) -> Floats | None:
    """The chances [score, farkles, opponent, opponent_farkles], by value iteration.

    The floor is `depth` penalties below 0.
    """
    count, streak = depth + math.ceil(rules.goal / flow.penalty(rules)), rules.penalty.farkles
    farkle, banks = _ways_to_play(rules, count)
    chances = np.full((count, streak, count, streak), 0.5)
    for _ in range(_MOST_SWEEPS):
        theirs = chances.transpose(2, 3, 0, 1)
        fallen = theirs[np.maximum(np.arange(count) - 1, 0), :1]
        farkled = np.multiply.outer(farkle, np.concatenate([theirs[:, 1:], fallen], axis=1))
        banked = np.tensordot(banks, theirs[:, :1], 1)
        last, chances = chances, 1 - (banked + farkled).min(axis=0)
        if np.abs(chances - last).max() < _SETTLED:
            return np.asarray(chances)
    return None


def _ways_to_play(rules: StatedRules, count: int) -> tuple[Floats, Floats]:
    """The chance of a farkle [way], and of a bank short of the goal [way, score, new score]."""
    penalty, plain = flow.penalty(rules) // rules.step, turn_totals(rules, 0, 0)
    mean = plain @ np.arange(len(plain))
    costs = [float(penalty), *(-float(mean) * boldness for boldness in _BOLDNESS)]
    ways = [turn_totals(rules, 0, cost) for cost in costs]
    gains = np.arange(count) - np.arange(count)[:, None]
    banks = []
    for totals in ways:
        sizes = np.arange(1, len(totals)) / penalty
        rounded = np.maximum(1 - np.abs(sizes - np.arange(count)[:, None]), 0) @ totals[1:]
        banks.append(np.where(gains >= 0, rounded[gains], 0.0))
    return np.array([totals[0] for totals in ways]), np.array(banks)
