"""The decisions that a policy meets, each with what the solved game makes of every answer.

One policy's loss against the best is the sum of what its answers cost, over the decisions that it
meets. So a sample of them values any nearby thresholds, with no match and no further pass.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.batch import Scratch
from farkle_kernels.compiling import helper, kernel
from farkle_kernels.policies.best_turns import BestTurns, best_pass
from farkle_kernels.policies.rolls import Rolls
from farkle_kernels.policies.thresholds import Thresholds, choose
from farkle_kernels.policies.throwing import cell, throw
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.simd import LANES, Floats, Integers

TURN, TOTAL, SET, PLACE = range(4)


class Decisions(NamedTuple):
    met: Integers  # [decision, 4] the columns above; PLACE is that of its first option's costs
    costs: Floats  # [place, 2] the chance of winning lost by keeping this and rolling, or banking


@kernel
def record(
    sets: ScoreSets,
    rolls: Rolls,
    best: BestTurns,
    scratch: Scratch,
    thresholds: Thresholds,
    generator: np.random.Generator,
    decisions: Decisions,
) -> tuple[int, int]:
    """Play each turn while there is room. Returns the decisions and places used."""
    count = place = 0
    for first in range(0, len(best.top), LANES):
        end = min(first + LANES, len(best.top))
        top = best_pass(sets, best, scratch, first, end)
        for turn in range(first, end):
            total, found = 0, throw(rolls, rolls.full, generator)
            while found >= 0:
                low, high = rolls.first_option[found], rolls.first_option[found + 1]
                if count == len(decisions.met) or place + high - low > len(decisions.costs):
                    return count, place
                met = decisions.met[count]
                met[TURN], met[TOTAL], met[SET], met[PLACE] = turn, total, found, place
                _cost(sets, rolls, scratch, top, turn - first, total, found, decisions.costs, place)
                count, place = count + 1, place + high - low
                option, banks = choose(thresholds, turn, total, rolls.options, low, high)
                total += rolls.options[option, 0]
                found = -1 if banks else throw(rolls, rolls.options[option, 1], generator)
    return count, place


@helper
def _cost(
    sets: ScoreSets,
    rolls: Rolls,
    scratch: Scratch,
    top: int,
    lane: int,
    total: int,
    found: int,
    costs: Floats,
    place: int,
) -> None:
    table, first = scratch.table, rolls.first_option[found]
    best = _best_keep(sets, rolls, table, top, lane, total, found)
    for option in range(first, rolls.first_option[found + 1]):
        reached, hand = total + rolls.options[option, 0], rolls.options[option, 1]
        rolling, banking = (
            cell(sets, table, top, reached, hand + 1, lane),
            cell(sets, table, top, reached, BANK, lane),
        )
        if rolling <= banking:  # the table holds only the better of the two
            rolling = rolls.farkle[hand] * scratch.farkles[lane]
            for after in range(rolls.first_set[hand], rolls.first_set[hand + 1]):
                rolling += rolls.chances[after] * _best_keep(
                    sets, rolls, table, top, lane, reached, after
                )
        costs[place + option - first, 0] = best - rolling
        costs[place + option - first, 1] = best - banking


@helper
def _best_keep(
    sets: ScoreSets, rolls: Rolls, table: Floats, top: int, lane: int, total: int, found: int
) -> float:
    best = -np.inf
    for option in range(rolls.first_option[found], rolls.first_option[found + 1]):
        reached, hand = total + rolls.options[option, 0], rolls.options[option, 1]
        best = max(best, cell(sets, table, top, reached, hand + 1, lane))
    return best


@kernel
def total_cost(
    rolls: Rolls, thresholds: Thresholds, decisions: Decisions, chosen: Integers
) -> float:
    """What the thresholds' answers to the chosen decisions cost in all."""
    met, cost = decisions.met, 0.0
    for index in chosen:
        first, end = rolls.first_option[met[index, SET]], rolls.first_option[met[index, SET] + 1]
        option, banks = choose(
            thresholds, met[index, TURN], met[index, TOTAL], rolls.options, first, end
        )
        cost += decisions.costs[met[index, PLACE] + option - first, int(banks)]
    return cost
