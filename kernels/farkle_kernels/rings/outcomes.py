"""How a chosen play ends a turn: the chance of a farkle, and everyone's chances if it banks.

The chance of reaching each state is carried up from the turn's start. That is one walk however
many the players are, and it visits only the states that the play reaches. Of equally good keeps
the richest is taken.
"""

import numpy as np

from farkle_kernels.compiling import helper
from farkle_kernels.exact import LANDED, if_past
from farkle_kernels.rings.choosing import Batch, if_rolls
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Floats,
    Lanes,
    add,
    any_above,
    load,
    maximum,
    multiply,
    multiply_add,
    splat,
    store,
    where_above,
)
from farkle_kernels.turn import _span


@helper
def find_outcomes(sets: ScoreSets, batch: Batch, last: int, outcomes: Floats) -> None:
    """Fill the flat outcomes[player, lane], which has one more row for the chance of a farkle."""
    reached, players, zero = batch.spare, len(outcomes) // LANES - 1, splat(0.0)
    for player in range(players + 1):
        store(outcomes, player * LANES, zero)
    store(reached, sets.full * LANES, splat(1.0))
    for row in range(last + 1):
        start = row * sets.row
        banks = _take(reached, start + BANK * LANES)
        for hand in range(1, sets.full + 1):
            here = _take(reached, start + hand * LANES)
            if not batch.rolling[row, hand]:
                banks = add(banks, here)
                continue
            banks = add(banks, if_rolls(sets, batch, start, hand, zero, here))
            here = if_rolls(sets, batch, start, hand, here, zero)
            if any_above(here, zero):
                _add(outcomes, players * LANES, multiply(splat(sets.farkle[hand]), here))
                _roll_on(sets, batch, row, hand, last * sets.row + BANK * LANES, here)
        if sets.past_goal:
            _add(outcomes, players * LANES, if_past(sets, batch.values, start, LANDED, banks, zero))
            banks = if_past(sets, batch.values, start, LANDED, zero, banks)
        for player in range(players):
            chance = load(batch.banked, (row * players + player) * LANES)
            _add(outcomes, player * LANES, multiply(banks, chance))


@helper
def _roll_on(sets: ScoreSets, batch: Batch, row: int, hand: int, end: int, here: Lanes) -> None:
    """Hand the chance of each score set to its best option."""
    values, reached, start, zero = batch.values, batch.spare, row * sets.row, splat(0.0)
    pruning = batch.prunings[row]
    for group in _span(sets.spans[pruning, hand, 0], sets.spans[pruning, hand, 1]):
        first, middle, stop = sets.groups[group, 0], sets.groups[group, 1], sets.groups[group, 2]
        if first == middle:
            for term in _span(middle, stop):
                place = min(start + sets.offsets[term], end)
                chance = splat(sets.chances[term])
                store(reached, place, multiply_add(chance, here, load(reached, place)))
            continue
        shared, rest = load(values, min(start + sets.offsets[first], end)), zero
        for term in _span(first + 1, middle):
            shared = maximum(shared, load(values, min(start + sets.offsets[term], end)))
        for term in _span(middle, stop):
            place = min(start + sets.offsets[term], end)
            value, chance = load(values, place), splat(sets.chances[term])
            taken = where_above(shared, value, zero, chance)
            store(reached, place, multiply_add(taken, here, load(reached, place)))
            rest = add(rest, where_above(shared, value, chance, zero))
        if not any_above(rest, zero):
            continue
        rest = multiply(rest, here)
        for term in range(middle - 1, first, -1):
            place = min(start + sets.offsets[np.uint64(term)], end)
            value = load(values, place)
            _add(reached, place, where_above(shared, value, zero, rest))
            rest = where_above(shared, value, rest, zero)
        _add(reached, min(start + sets.offsets[first], end), rest)


@helper
def _take(array: Floats, place: int) -> Lanes:
    """Read a chance and leave 0, so that the table is clear for the next batch."""
    lanes = load(array, place)
    store(array, place, splat(0.0))
    return lanes


@helper
def _add(array: Floats, place: int, lanes: Lanes) -> None:
    store(array, place, add(load(array, place), lanes))
