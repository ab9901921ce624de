"""The decisions that a policy meets, each with what the solved game makes of every answer.

One policy's loss against the best is the sum of what its answers cost, over the decisions that it
meets. So a sample of them values any nearby thresholds, with no match and no further pass.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.records import record
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.turns.batch import Batch, Turns, cell_of, load_turns, new_batch, pick
from farkle_kernels.turns.choose import choose
from farkle_kernels.turns.thresholds import Thresholds, best_option
from farkle_kernels.turns.throw import GAME, SET, TOTAL, Rolls


@record
class Decisions(NamedTuple):
    met: Integers  # a log of `throw_turns`, with one game for each turn
    firsts: Integers  # [decision + 1] where the costs of each one's options start
    costs: Floats  # [place, 2] the chance of winning lost by keeping this and rolling, or banking


def decisions_of(sets: ScoreSets, rolls: Rolls, turns: Turns, met: Integers) -> Decisions:
    firsts = np.append(0, np.cumsum(np.diff(rolls.first_option)[met[:, SET]]))
    decisions = Decisions(met, firsts, np.empty((firsts[-1], 2)))
    _fill_costs(sets, rolls, turns, new_batch(int(turns.top.max()), sets), decisions)
    return decisions


@kernel
def _fill_costs(
    sets: ScoreSets, rolls: Rolls, turns: Turns, batch: Batch, decisions: Decisions
) -> None:
    met, first, last = decisions.met, -LANES, 0
    for index in range(len(met)):
        if met[index, GAME] >= first + LANES:
            first = met[index, GAME]
            pick(batch, first, len(turns.top))
            last = choose(sets, turns.lines, batch, load_turns(turns, batch), 0)
        lane, total, found = met[index, GAME] - first, met[index, TOTAL], met[index, SET]
        best = _best_keep(sets, rolls, batch.table, last, lane, total, found)
        place = decisions.firsts[index] - rolls.first_option[found]
        for option in range(rolls.first_option[found], rolls.first_option[found + 1]):
            reached, hand = total + rolls.options[option, 0], rolls.options[option, 1]
            rolling = batch.table[cell_of(sets, min(reached, last), hand + 1, lane)]
            banking = batch.table[cell_of(sets, min(reached, last), BANK, lane)]
            if rolling <= banking:  # the table holds only the better of the two
                rolling = sets.farkle[hand + 1] * batch.farkle[lane]
                for cause in range(sets.causes.shape[1]):
                    rolling += sets.causes[hand + 1, cause] * batch.lost[cause * LANES + lane]
                for after in range(rolls.first_set[hand], rolls.first_set[hand + 1]):
                    kept = _best_keep(sets, rolls, batch.table, last, lane, reached, after)
                    rolling += rolls.chances[after] * kept
            decisions.costs[place + option, 0] = best - rolling
            decisions.costs[place + option, 1] = best - banking


@helper
def _best_keep(
    sets: ScoreSets, rolls: Rolls, table: Floats, last: int, lane: int, total: int, found: int
) -> float:
    best = -np.inf
    for option in range(rolls.first_option[found], rolls.first_option[found + 1]):
        reached, hand = total + rolls.options[option, 0], rolls.options[option, 1]
        best = max(best, table[cell_of(sets, min(reached, last), hand + 1, lane)])
    return best


@kernel
def total_cost(
    rolls: Rolls, thresholds: Thresholds, decisions: Decisions, chosen: Integers
) -> float:
    """What the thresholds' answers to the chosen decisions cost in all."""
    met, cost = decisions.met, 0.0
    for index in chosen:
        first, end = rolls.first_option[met[index, SET]], rolls.first_option[met[index, SET] + 1]
        option, banks = best_option(
            thresholds, met[index, GAME], met[index, TOTAL], rolls.options, first, end
        )
        cost += decisions.costs[decisions.firsts[index] + option - first, int(banks)]
    return cost
