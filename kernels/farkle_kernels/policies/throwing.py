"""Turns played out with dice, each die thrown on its own."""

import numpy as np

from farkle_kernels.batch import Scratch
from farkle_kernels.compiling import helper, kernel
from farkle_kernels.exact import GOING_ON, LANDED
from farkle_kernels.policies.best_turns import BestTurns, best_pass
from farkle_kernels.policies.rolls import AGAIN, Rolls
from farkle_kernels.policies.thresholds import NEVER, Thresholds, choose
from farkle_kernels.score_sets import BANK, OVER, ScoreSets
from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.ties import TIE, beats


@helper
def throw(rolls: Rolls, hand: int, generator: np.random.Generator) -> int:
    """The score set of a new roll, or -1 for a farkle."""
    found = AGAIN
    while found == AGAIN:
        found = rolls.first_throw[hand]
        for die in range(rolls.dice[hand]):
            luck, side = generator.random(), 0
            for lower in range(5):
                side += luck >= rolls.faces[hand, die, lower]
            found = rolls.throws[found, side]
    return int(found)


@helper
def cell(sets: ScoreSets, table: Floats, top: int, total: int, column: int, lane: int) -> float:
    return float(table[min(total, top) * sets.row + column * LANES + lane])


@kernel
def play_thresholds(
    rolls: Rolls, thresholds: Thresholds, generator: np.random.Generator, banked: Integers
) -> None:
    """Set banked[turn] to the steps that each turn banks. A farkle leaves it at 0."""
    for turn in range(len(banked)):
        total, found = 0, throw(rolls, rolls.full, generator)
        while found >= 0:
            first, end = rolls.first_option[found], rolls.first_option[found + 1]
            option, banks = choose(thresholds, turn, total, rolls.options, first, end)
            if option < 0:
                break
            total += rolls.options[option, 0]
            if banks:
                banked[turn] = total
                break
            found = throw(rolls, rolls.options[option, 1], generator)


@kernel
def play_best(
    sets: ScoreSets,
    rolls: Rolls,
    best: BestTurns,
    scratch: Scratch,
    first_game: Integers,
    generator: np.random.Generator,
    banked: Integers,
) -> None:
    """`play_thresholds`, with the best play of each turn, for its games from first_game[turn]."""
    turns = len(first_game) - 1
    for first in range(0, turns, LANES):
        end = min(first + LANES, turns)
        top = best_pass(sets, best, scratch, first, end)
        for lane in range(end - first):
            for game in range(first_game[first + lane], first_game[first + lane + 1]):
                banked[game] = play_lane(sets, rolls, scratch.table, top, lane, generator)


@helper
def play_lane(
    sets: ScoreSets,
    rolls: Rolls,
    table: Floats,
    top: int,
    lane: int,
    generator: np.random.Generator,
) -> int:
    """The steps that one turn banks, with the best play of a lane of its table. 0 for a farkle."""
    total, found = 0, throw(rolls, rolls.full, generator)
    while found >= 0:
        option, banks = _best_option(sets, rolls, table, top, lane, total, found)
        total += rolls.options[option, 0]
        over = cell(sets, table, top, total, sets.full + OVER, lane) if sets.past_goal else GOING_ON
        if banks or total >= NEVER or over != GOING_ON:
            return int(total) if over <= LANDED else 0
        found = throw(rolls, rolls.options[option, 1], generator)
    return 0


@helper
def _best_option(
    sets: ScoreSets, rolls: Rolls, table: Floats, top: int, lane: int, total: int, found: int
) -> tuple[int, bool]:
    taken, taken_banks, best = 0, False, -np.inf
    for option in range(rolls.first_option[found], rolls.first_option[found + 1]):
        reached, hand = total + rolls.options[option, 0], rolls.options[option, 1]
        value = cell(sets, table, top, reached, hand + 1, lane)
        bank = cell(sets, table, top, reached, BANK, lane)
        banks = rolls.may_bank[hand] and value - TIE * abs(value) <= bank
        if beats(value, banks, best, taken_banks):
            taken, taken_banks, best = option, banks, value
    return taken, taken_banks
