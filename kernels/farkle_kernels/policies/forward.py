"""The pass that follows the solved game's choices forward, and finds how its turns end.

With M(t, n) the chance that a keep leads to t steps and the hand n,

    M(t + steps, left) += chance * M(t, n) for each score set's best option, where (t, n) rolls

It is `optimal_pass` run the other way, and breaks ties alike. The lanes share one banked score.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.batch import Scratch
from farkle_kernels.compiling import helper, kernel
from farkle_kernels.policies.best_turns import BestTurns, best_pass
from farkle_kernels.policies.optimal_pass import lowered, tie_factors
from farkle_kernels.score_sets import BANK, UNPRUNED, ScoreSets
from farkle_kernels.signed import SMALLEST
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    Lanes,
    add,
    any_above,
    load,
    multiply,
    multiply_add,
    splat,
    store,
    subtract,
    where_above,
)
from farkle_kernels.turn import _span, new_table

NEGLIGIBLE = 1e-20  # a state that is reached less often than this is not followed


class Forward(NamedTuple):
    """Tables laid out as in `farkle_kernels.turn`."""

    starts: Floats  # the chance that the turn starts here, and so must roll
    rolls: Floats  # 1 where the best play rolls on, and 0 where the turn ends
    reached: Floats  # M. A pass leaves only what banks, and in row 0 of BANK what farkles


def new_forward(sets: ScoreSets, top: int) -> Forward:
    forward = Forward(*(new_table(sets, top) for _ in Forward._fields))
    forward.starts[:] = 0.0
    return forward


@kernel
def best_ends(
    sets: ScoreSets, best: BestTurns, scratch: Scratch, forward: Forward, ends: Floats
) -> None:
    """Fill ends[turn, row] with the chance of banking each row. Row 0 gets that of a farkle."""
    keys, reached = scratch.table, forward.reached
    store(forward.starts, sets.full * LANES, splat(1.0))
    for first in range(0, len(ends), LANES):
        end = min(first + LANES, len(ends))
        top = best_pass(sets, best, scratch, first, end)
        frames = load(scratch.frames, 0)
        mark_choices(sets, keys, keys, 0, forward, frames, top - sets.past_goal, top)
        forward_pass(sets, keys, forward, top)
        for row in range(top + 1):
            start = row * sets.row
            total = load(reached, start + BANK * LANES)
            for hand in range(1, sets.full + 1):
                total = add(total, load(reached, start + hand * LANES))
            store(reached, start, total)
            for lane in range(end - first):
                ends[first + lane, row] = reached[start + lane]


@kernel
def add_banks(visits: Floats, kinds: Integers, banks: Floats, score: int, after: Floats) -> None:
    """Hand the dice on from the turns of one score, by their banks[kind, row] short of the goal.

    `visits` and `kinds` are [farkles, opponent_farkles, opponent]. `after` is the opponent's, with
    the score before those.
    """
    for own, other, opponent in np.ndindex(visits.shape):
        here = visits[own, other, opponent]
        if here > 0.0:
            line, chances = after[opponent, other, 0, score:], banks[kinds[own, other, opponent]]
            for row in _span(1, len(chances)):
                line[row] += here * chances[row]


@helper
def mark_choices(
    sets: ScoreSets,
    keys: Floats,
    banks: Floats,
    stride: int,
    forward: Forward,
    frames: Lanes,
    goal: int,
    top: int,
) -> None:
    """Fill `forward.rolls`, and turn a solved table into the keys by which keeps are chosen.

    A row's banks are `stride` apart for each hand. A key that banks is raised a little, so that it
    wins ties, and one past an exact `goal` loses to all others.
    """
    (lower, higher), never = tie_factors(frames), splat(-np.inf)
    for row in range(top):
        for hand in range(1, sets.full + 1):
            cell, bank = row * sets.row + hand * LANES, load(banks, row * sets.row + hand * stride)
            value, raised = load(keys, cell), multiply_add(bank, higher, splat(SMALLEST))
            rolling, banking = multiply(value, lower), never if hand == sets.must_roll else bank
            if sets.past_goal and row >= goal:
                rolling, raised = never, raised if row == goal else never
            store(keys, cell, where_above(rolling, banking, value, raised))
            store(forward.rolls, cell, where_above(rolling, banking, splat(1.0), splat(0.0)))
    last = top * sets.row + BANK * LANES
    raised = multiply_add(load(keys, last), higher, splat(SMALLEST))
    store(keys, last, never if sets.past_goal and not sets.can_win else raised)


@helper
def forward_pass(sets: ScoreSets, keys: Floats, forward: Forward, top: int) -> None:
    """Fill `forward.reached`. What gets to the last row is in its BANK column."""
    reached, farkled = forward.reached, splat(0.0)
    for cell in range(0, (top + 1) * sets.row, LANES):
        store(reached, cell, splat(0.0))
    last = top * sets.row + BANK * LANES
    for row in range(top):
        start = row * sets.row
        for hand in range(1, sets.full + 1):
            cell = start + hand * LANES
            rolling = multiply(load(reached, cell), load(forward.rolls, cell))
            store(reached, cell, subtract(load(reached, cell), rolling))
            rolling = add(rolling, load(forward.starts, cell))
            if any_above(rolling, splat(NEGLIGIBLE)):
                farkled = multiply_add(splat(sets.farkle[hand]), rolling, farkled)
                _roll(sets, hand, keys, reached, start, last, rolling)
    store(reached, BANK * LANES, farkled)


@helper
def _roll(
    sets: ScoreSets,
    hand: int,
    keys: Floats,
    reached: Floats,
    start: int,
    last: int,
    rolling: Lanes,
) -> None:
    """Share the chance of rolling a hand among the options taken. Later ones win ties."""
    none = splat(0.0)
    for group in _span(sets.spans[UNPRUNED, hand, 0], sets.spans[UNPRUNED, hand, 1]):
        first, middle, end = sets.groups[group, 0], sets.groups[group, 1], sets.groups[group, 2]
        bar, best, shared = splat(-np.inf), none, none
        for term in _span(first, middle):
            key = load(keys, min(start + sets.offsets[term], last))
            best = where_above(bar, key, best, splat(float(term)))
            bar = where_above(bar, key, bar, lowered(key))
        for term in _span(middle, end):
            cell = min(start + sets.offsets[term], last)
            chance = multiply(splat(sets.chances[term]), rolling)
            taken = where_above(bar, load(keys, cell), none, chance)
            store(reached, cell, add(load(reached, cell), taken))
            shared = add(shared, subtract(chance, taken))
        if any_above(shared, none):
            for term in _span(first, middle):
                cell = min(start + sets.offsets[term], last)
                taken = where_above(best, splat(float(term)), none, shared)
                store(reached, cell, add(load(reached, cell), taken))
                shared = subtract(shared, taken)
