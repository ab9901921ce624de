"""How a turn ends: the chance of a farkle, and of each total and hand that it may stop at."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from farkle_solver.game import flow
from farkle_solver.game.dotted_keys import apply_settings
from farkle_solver.game.keys import StatedRules
from farkle_solver.game.turn_model import Floats, Integers, TurnModel
from farkle_solver.game.winning import for_points

Flags = NDArray[np.bool_]

# A turn is followed so many steps past its least bank: the first that it seldom gets to.
_SPANS, _SELDOM = (128, 1024, 8192), 0.01


def turn_ends(
    model: TurnModel, hand: int, rows: int, banks: Flags, chosen: Callable[[int], Integers]
) -> tuple[Floats, Floats]:
    """The chance of a farkle [turn, cause], and of ending in each state [turn, row, hand].

    Each turn starts with this hand in row 0, and ends once it banks or has left the first `rows`
    rows. `chosen` gives a row's options [turn, set]. The last row of `banks` [turn, row, hand]
    stands for all that lie past it.
    """
    turns, last, hands = len(banks), banks.shape[1] - 1, len(model.hands)
    reached, farkle = np.zeros(banks.shape), np.zeros((turns, model.causes.shape[1]))
    reached[:, 0, hand] = 1.0
    origins, sizes = np.arange(turns)[:, None] * banks[0].size, np.diff(model.first_set)
    for row in np.arange(rows).repeat(1 + model.free_keeps).tolist():
        rolling, options = reached[:, row] * ~banks[:, row], chosen(row)
        reached[:, row] -= rolling
        farkle += rolling @ model.causes
        after = np.minimum(row + model.steps[options], last) * hands + model.next_hand[options]
        chances = rolling.repeat(sizes, axis=1) * model.chances
        np.add.at(reached.ravel(), (origins + after).ravel(), chances.ravel())
    return farkle, reached


def turn_totals(rules: StatedRules, seat: int, cost: float) -> Floats:
    """[row] the chance of banking each row, or at 0 of a farkle, which costs so many steps.

    This is a turn for points from a score of 0. It is rough and needs no kernel, since it serves
    to judge the depth of a floor.
    """
    farkle, banks = _ends_for_points(rules, seat, cost)
    return np.append(farkle.sum(), banks)


def cause_shares(rules: StatedRules, seat: int) -> Floats:
    """[cause] its share of such a turn's farkles."""
    farkle, _ = _ends_for_points(rules, seat, 0)
    return farkle / farkle.sum() if farkle.any() else farkle + 1 / len(farkle)


@lru_cache(maxsize=64)
def _ends_for_points(rules: StatedRules, seat: int, cost: float) -> tuple[Floats, Floats]:
    model, least = TurnModel.of(_judged(rules), seat), least_row(rules)
    for top in (least + span for span in _SPANS):
        banks, chosen = _play_for_points(model, least, top, cost)
        farkle, ends = turn_ends(model, model.full, top, banks[None], chosen.__getitem__)
        if ends[0, top].sum() < _SELDOM:
            break
    return farkle[0], ends[0, 1:].sum(axis=1)


def least_row(rules: StatedRules) -> int:
    """That `turn_totals` may bank."""
    return flow.least_row(_judged(rules), 0)


@lru_cache(maxsize=16)
def _judged(rules: StatedRules) -> StatedRules:
    """For points, and with a floor named: the grid would ask for the one that is being judged."""
    return for_points(rules.model_validate(apply_settings(rules.to_dict(), {"penalty.floor": 0})))


def _play_for_points(model: TurnModel, least: int, top: int, cost: float) -> tuple[Flags, Integers]:
    """Whether to bank [row, hand], and the option to take [row, set]. Row `top` is banked."""
    worths = np.full((top + 1, len(model.hands)), float(top))
    banks = np.ones(worths.shape, bool)
    chosen = np.zeros((top, len(model.chances)), np.int64)
    sets = np.arange(len(model.chances)).repeat(np.diff(model.first_option))
    for row in np.arange(top)[::-1].repeat(1 + model.free_keeps):
        options = worths[np.minimum(row + model.steps, top), model.next_hand]
        best = np.maximum.reduceat(options, model.first_option[:-1])
        (winners,) = np.nonzero(options == best[sets])
        chosen[row, sets[winners]] = winners
        rolled = model.average(best, -cost)
        banks[row] = model.may_bank & (row >= least) & ((row >= rolled) | ~model.may_roll)
        worths[row] = np.where(banks[row], row, rolled)
    return banks, chosen
