"""Turns played out with dice, each die thrown on its own."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.records import record
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.ties import BARRED, beats
from farkle_kernels.turns.batch import Batch, cell_of, new_batch, pick
from farkle_kernels.turns.plays import BEST, Play, decide, takes
from farkle_kernels.turns.thresholds import keep_key, offer_key

# In place of a roll's set, where it is only rolled again. A plain farkle has -1, and one of another
# cause has so much less than this.
AGAIN = -2
GAME, TOTAL, SET = range(3)  # the columns of a log


@record
class Rolls(NamedTuple):
    """The arrays of a `TurnModel`, and the dice that give each score set.

    Hands count from 0 here, so each one's column in a turn's table is one more.
    """

    dice: Integers  # [hand]
    farkle: Floats  # [hand]
    first_set: Integers  # [hand + 1]
    chances: Floats  # [set]
    first_option: Integers  # [set + 1]
    options: Integers  # [option, 2] the steps and the next hand
    faces: Floats  # [hand, die, side] the chance of this side or a lower one
    first_throw: Integers  # [hand] where its throws start
    throws: NDArray[np.int32]  # [the dice thrown so far, the next one's side] the same, or the set


def throw_turns(
    sets: ScoreSets,
    rolls: Rolls,
    play: Play,
    first_game: Integers,
    states: Integers,
    generator: np.random.Generator,
    most_logged: int = 0,
) -> Integers:
    """Play each turn once for each of its games, which start at first_game[turn].

    states[game] is a total and a hand: at first any offer, and at last what the turn banks and
    leaves. A total of 0 is no offer, or a farkle, which has its cause in place of the hand.
    Returns a log of the first rolls that score.
    """
    log, top = np.empty((most_logged, 3), np.int64), play.turns.top.max() * (play.way == BEST)
    count = _throw(sets, rolls, play, new_batch(top, sets), first_game, states, generator, log)
    return log[:count]


@kernel
def _throw(
    sets: ScoreSets,
    rolls: Rolls,
    play: Play,
    batch: Batch,
    first_game: Integers,
    states: Integers,
    generator: np.random.Generator,
    log: Integers,
) -> int:
    turns, count, last = len(first_game) - 1, 0, 0
    for turn in range(turns):
        lane = turn % LANES
        if lane == 0 and play.way == BEST:  # a few keys of thresholds cost less than their table
            pick(batch, turn, turns)
            last = decide(sets, play, batch, 0)
        for game in range(first_game[turn], first_game[turn + 1]):
            total, hand, key, banks = states[game, 0], states[game, 1], 0.0, False
            if not (total and _takes(sets, play, batch, turn, total, hand)):
                total, hand = 0, sets.full - 1
            elif hand == sets.full - 1 and sets.again and generator.random() < sets.again:
                key, banks = _key(sets, play, batch, last, turn, total, hand)
            cause = 0
            while not banks and sets.may_roll[hand + 1]:
                found = _roll(rolls, hand, generator)
                if found < 0:
                    cause = max(AGAIN - found, 0)
                    break
                if count < len(log):
                    log[count, GAME], log[count, TOTAL], log[count, SET] = game, total, found
                    count += 1
                before, key = total, -np.inf
                for option in range(rolls.first_option[found], rolls.first_option[found + 1]):
                    reached, left = before + rolls.options[option, 0], rolls.options[option, 1]
                    other, would_bank = _key(sets, play, batch, last, turn, reached, left)
                    if beats(other, key, play.tie):
                        total, hand, key, banks = reached, left, other, would_bank
            banks = banks and key > BARRED
            states[game, 0], states[game, 1] = total * banks, sets.handed[hand] if banks else cause
    return count


@helper
def _roll(rolls: Rolls, hand: int, generator: np.random.Generator) -> int:
    """The score set of a new roll, or its farkle."""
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
def _key(
    sets: ScoreSets, play: Play, batch: Batch, last: int, turn: int, total: int, hand: int
) -> tuple[float, bool]:
    """That of a state, and whether it banks."""
    if play.way != BEST:
        return keep_key(play.thresholds, play.infosets[turn], total, hand)
    if total >= last:
        return batch.table[cell_of(sets, last, BANK, turn % LANES)], True
    cell = cell_of(sets, total, hand + 1, turn % LANES)
    return batch.table[cell], batch.rolls[cell] == 0


@helper
def _takes(sets: ScoreSets, play: Play, batch: Batch, turn: int, total: int, hand: int) -> bool:
    if play.way == BEST:
        return takes(sets, batch.table, total, hand + 1, turn % LANES, play.tie)
    fresh = offer_key(play.thresholds, play.infosets[turn], 0, sets.full - 1)
    return beats(offer_key(play.thresholds, play.infosets[turn], total, hand), fresh, play.tie)
