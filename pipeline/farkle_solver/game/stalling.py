"""Refuses to solve a game whose turns can almost never be banked.

If turns are banked with a chance of p, an error in the values leaves a residual only p times as
large. Sweeps would then seem to converge on wrong numbers, and `verify` could not tell.
"""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from farkle_solver.errors import InputError
from farkle_solver.game import flow
from farkle_solver.game.dice import seats_with_a_set
from farkle_solver.game.rules import Rules, at_seat
from farkle_solver.game.turn_model import TurnModel

LEAST_BANK_CHANCE = 1e-6


@lru_cache(maxsize=64)
def check_banks_often_enough(rules: Rules) -> None:
    """For a game within the limits on size."""
    if min(bank_chance(at_seat(rules, s)) for s in seats_with_a_set(rules)) < LEAST_BANK_CHANCE:
        raise InputError(
            "However it is played, a first turn can be banked with a chance of under "
            f"{LEAST_BANK_CHANCE:g}, which is the limit for a precise solution. Lower "
            "turn.min_bank and turn.entry, or make scoring likelier."
        )


def bank_chance(rules: Rules) -> float:
    """The best chance of banking from a score of 0, or a bound on it once that is too small."""
    model, least = TurnModel.of(rules), flow.least_row(rules, 0)
    chances = np.empty((least + 1, len(model.hands)))  # [steps still needed, hand]
    chances[0] = np.where(model.may_bank, 1.0, float(chance_to_be_freed(rules)))
    for needed in range(1, least + 1):
        chances[needed] = model.roll_worths(
            np.array([-needed]), lambda rows, hands: chances[np.maximum(-rows, 0), hands], 0.0
        )
        if chances[needed, model.full] < LEAST_BANK_CHANCE:
            break
    return float(chances[needed, model.full])


def chance_to_be_freed(rules: Rules) -> Fraction:
    """The best chance of getting from a full hand to one that may bank."""
    if not flow.must_roll(rules, rules.dice):
        return Fraction(1)
    model = TurnModel.of(rules)
    full = model.counted[model.full]
    sets = np.arange(len(full.ways)).repeat(full.sizes)
    freed = full.ways[np.unique(sets[full.next_hand != model.full])].sum()
    return Fraction(freed, freed + full.farkles)
