"""Refuses to solve a game whose turns can almost never be banked.

If turns are banked with a chance of p, an error in the values leaves a residual only p times as
large. Sweeps would then seem to converge on wrong numbers, and `verify` could not tell.
"""

from functools import lru_cache

from farkle_solver.errors import InputError
from farkle_solver.game.grid import Grid
from farkle_solver.game.rules import Rules
from farkle_solver.game.scoring import farkle_chance, score_sets

LEAST_BANK_CHANCE = 1e-6


@lru_cache(maxsize=64)
def check_banks_often_enough(rules: Rules) -> None:
    if bank_chance(rules) < LEAST_BANK_CHANCE:
        raise InputError(
            "However it is played, a first turn can be banked with a chance of under "
            f"{LEAST_BANK_CHANCE:g}, which is the limit for a precise solution. Lower "
            "turn.min_bank and turn.entry, or make scoring likelier."
        )


def bank_chance(rules: Rules) -> float:
    """The best chance of banking from a score of 0, or a bound on it once that is too small."""
    step, hands = rules.step, range(1, rules.dice + 1)
    sets = [[(float(s.chance), s.options) for s in score_sets(rules, hand)] for hand in hands]
    by_need = [[1.0] * (rules.dice - 1) + [_chance_to_be_freed(rules)]]  # [steps, hand - 1]
    for need in range(1, Grid.of(rules).entry_steps + 1):
        by_need.append(
            [
                sum(
                    chance * max(by_need[max(need - p // step, 0)][left - 1] for p, left in options)
                    for chance, options in hand
                )
                for hand in sets
            ]
        )
        if by_need[-1][-1] < LEAST_BANK_CHANCE:
            break
    return by_need[-1][-1]


def _chance_to_be_freed(rules: Rules) -> float:
    """The chance that a full hand with enough points gets to bank them."""
    if not rules.turn.must_roll_hot_dice:
        return 1.0
    sets = score_sets(rules, rules.dice)
    freed = sum(s.chance for s in sets if any(left < rules.dice for _, left in s.options))
    return float(freed / (freed + farkle_chance(rules, rules.dice)))
