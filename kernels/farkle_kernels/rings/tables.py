"""Every player's chance in every state of some turns, under the best play of the one with the dice.

Each player's chances are carried down the table in a pass of their own, along the chosen play.
"""

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.exact import LANDED, if_past
from farkle_kernels.rings.choosing import Batch, Turns, choose, if_rolls, new_batch
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Floats,
    Lanes,
    load,
    maximum,
    multiply,
    multiply_add,
    splat,
    store,
    where_above,
)
from farkle_kernels.turn import _span


def turn_chances(sets: ScoreSets, turns: Turns, farkled: Floats, rows: int, hands: int) -> Floats:
    """[turn, row, hand, player] for the first `rows` rows and the largest `hands` hands.

    `farkled` is the cell after a farkle, in each of the turns.
    """
    chances = np.empty((len(turns.top), rows, hands, turns.cells.shape[1]))
    _fill(
        sets, turns, farkled, new_batch(sets, int(turns.top.max()), turns.cells.shape[1]), chances
    )
    return chances


@kernel
def _fill(sets: ScoreSets, turns: Turns, farkled: Floats, batch: Batch, chances: Floats) -> None:
    count, rows, hands, players = chances.shape
    for first in range(0, count, LANES):
        for lane in range(LANES):
            batch.turns[lane] = min(first + lane, count - 1)
        last = choose(sets, turns, batch, rows)
        for player in range(players):
            _follow(sets, batch, last, player, players, splat(farkled[player]))
            for lane in range(min(LANES, count - first)):
                for row in range(rows):
                    start = min(row, last) * sets.row + (sets.full + 1 - hands) * LANES + lane
                    for hand in range(hands):
                        chances[first + lane, row, hand, player] = batch.spare[start + hand * LANES]


@helper
def _follow(
    sets: ScoreSets, batch: Batch, last: int, player: int, players: int, farkle: Lanes
) -> None:
    for row in range(last, -1, -1):
        start, bank = row * sets.row, load(batch.banked, (row * players + player) * LANES)
        bank = if_past(sets, batch.values, start, LANDED, farkle, bank)
        store(batch.spare, start + BANK * LANES, bank)
        for hand in range(sets.full, 0, -1):
            chance = bank
            if batch.rolling[row, hand]:
                rolled = _rolled(sets, batch, row, hand, last * sets.row + BANK * LANES, farkle)
                chance = if_rolls(sets, batch, start, hand, rolled, bank)
            store(batch.spare, start + hand * LANES, chance)


@helper
def _rolled(sets: ScoreSets, batch: Batch, row: int, hand: int, end: int, farkle: Lanes) -> Lanes:
    """The chance on rolling, where each score set leads to its best option, or the richest such."""
    values, chances, start, pruning = batch.values, batch.spare, row * sets.row, batch.prunings[row]
    total = multiply(splat(sets.farkle[hand]), farkle)
    for group in _span(sets.spans[pruning, hand, 0], sets.spans[pruning, hand, 1]):
        first, middle, stop = sets.groups[group, 0], sets.groups[group, 1], sets.groups[group, 2]
        best = shared = splat(-np.inf)
        for term in _span(first, middle):
            place = min(start + sets.offsets[term], end)
            shared = where_above(best, load(values, place), shared, load(chances, place))
            best = maximum(best, load(values, place))
        for term in _span(middle, stop):
            place = min(start + sets.offsets[term], end)
            chance = where_above(best, load(values, place), shared, load(chances, place))
            total = multiply_add(splat(sets.chances[term]), chance, total)
    return total
