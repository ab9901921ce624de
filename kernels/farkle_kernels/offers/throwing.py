"""Turns under piggybacking, played out with dice.

`states` [turn, 2] holds a total in steps and a hand: at first each turn's offer, and at last what
it banks and leaves. A total of 0 is no offer, or a farkle.
"""

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.offers.moves import banks_unchanged
from farkle_kernels.offers.turn import ROLLS, VALUES, Tables, Turns, cell_of, pass_turns
from farkle_kernels.policies.rolls import Rolls
from farkle_kernels.policies.thresholds import NEVER, Thresholds, choose
from farkle_kernels.policies.throwing import throw
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.simd import LANES, Integers
from farkle_kernels.ties import TIE, beats


@kernel
def play_thresholds(
    rolls: Rolls, thresholds: Thresholds, generator: np.random.Generator, states: Integers
) -> None:
    """Every offer is taken."""
    for turn in range(len(states)):
        total = states[turn, 0]
        hand = states[turn, 1] if total else rolls.full
        banks = _happens(banks_unchanged(rolls, thresholds, turn, total, hand), generator)
        while not banks:
            found = throw(rolls, hand, generator)
            if found < 0:
                break
            first, end = rolls.first_option[found], rolls.first_option[found + 1]
            option, banks = choose(thresholds, turn, total, rolls.options, first, end)
            if option < 0:
                break
            total, hand = total + rolls.options[option, 0], rolls.options[option, 1]
        states[turn, 0], states[turn, 1] = total * banks, hand


@kernel
def play_best(
    sets: ScoreSets,
    rolls: Rolls,
    turns: Turns,
    tables: Tables,
    generator: np.random.Generator,
    states: Integers,
) -> None:
    rolled = tables.worths[ROLLS]
    for first in range(0, len(states), LANES):
        end = min(first + LANES, len(states))
        top = pass_turns(sets, turns, tables, first, end)
        for turn in range(first, end):
            total, hand, banks, lane = states[turn, 0], states[turn, 1], False, turn - first
            fresh = rolled[cell_of(sets, 0, rolls.full, lane)]
            if not (total and beats(rolled[cell_of(sets, total, hand, lane)], False, fresh, False)):
                total, hand = 0, rolls.full
            elif hand == rolls.full and not (sets.past_goal and total > tables.ends[lane]):
                banks = _banks(tables, cell_of(sets, total, hand, lane))
                banks = banks and _happens(rolls.again, generator)
            while not banks:
                found = throw(rolls, hand, generator)
                if found < 0:
                    break
                option, banks = _best_option(sets, rolls, tables, top, lane, total, found)
                if option < 0:
                    break
                total, hand = total + rolls.options[option, 0], rolls.options[option, 1]
            states[turn, 0], states[turn, 1] = total * banks, hand


@helper
def _happens(chance: float, generator: np.random.Generator) -> bool:
    return chance > 0 and generator.random() < chance


@helper
def _banks(tables: Tables, cell: int) -> bool:
    banked, _, values = tables.worths
    return bool(values[cell] - TIE * abs(values[cell]) <= banked[cell])


@helper
def _best_option(
    sets: ScoreSets, rolls: Rolls, tables: Tables, top: int, lane: int, total: int, found: int
) -> tuple[int, bool]:
    """-1 if no keep is legal."""
    values = tables.worths[VALUES]
    taken, taken_banks, best = -1, False, -np.inf
    for option in range(rolls.first_option[found], rolls.first_option[found + 1]):
        reached, hand = total + rolls.options[option, 0], rolls.options[option, 1]
        if rolls.options[option, 0] >= NEVER:
            return option, True
        if sets.past_goal and reached > tables.ends[lane]:
            continue
        cell = cell_of(sets, min(reached, top), hand, lane)
        banks = _banks(tables, cell) or (reached >= top and rolls.may_bank[hand])
        if beats(values[cell], banks, best, taken_banks):
            taken, taken_banks, best = option, banks, values[cell]
    return taken, taken_banks
