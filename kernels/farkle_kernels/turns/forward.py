"""How a play ends its turns: one forward pass over a batch, which is `follow` run the other way.

With M(t, n) the chance of getting to t steps and the hand n, wherever the play rolls from there

    M(t + steps, left) += chance * M(t, n), for each score set and the keep that it takes

M is a table laid out as a batch's, which is all 0 between passes. A pass is given the chance of
taking each offer in that offer's column. It leaves each bank's chance in that bank's column, and
a farkle's in row 0: of BANK for a plain one, and else of its `lost` column. The reader of those
sets them to 0 again.
"""

import numpy as np

from farkle_kernels.compiling import helper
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
    span,
    splat,
    store,
    subtract,
    where_above,
)
from farkle_kernels.ties import lowered
from farkle_kernels.turns.batch import Batch, bank_of, by_goal, cell_of, new_table
from farkle_kernels.turns.follow import Follower
from farkle_kernels.turns.plays import ENDS, MOVES, WIN_PLACE, Lists, Play


def new_reached(top: int, *seats: ScoreSets) -> Floats:
    reached = new_table(max(seats, key=lambda sets: sets.full), top)
    reached[:] = 0.0
    return reached


@helper
def take(reached: Floats, cell: int) -> Lanes:
    """Read a chance, and leave 0."""
    lanes = load(reached, cell)
    store(reached, cell, splat(0.0))
    return lanes


@helper
def start_fresh(sets: ScoreSets, reached: Floats) -> None:
    """Let every lane start with a full hand and no offer."""
    store(reached, cell_of(sets, 0, sets.offers * (sets.banks > 0) + sets.full, 0), splat(1.0))


@helper
def carry(
    sets: ScoreSets, play: Play, follower: Follower, reached: Floats, last: int, least: float
) -> int:
    """`forward`, for a play of any way that has been decided."""
    if play.way != ENDS and play.way != MOVES:
        return forward(sets, follower.keys, reached, last, play.tie, least)
    for lane in range(LANES):
        infoset = play.infosets[follower.keys.turns[lane]]
        if play.way == ENDS:
            _copy_ends(sets, play.lists, infoset, reached, lane, last)
        else:
            _carry_moves(sets, play.lists, infoset, reached, lane, last, follower.places)
    return last


@helper
def forward(
    sets: ScoreSets, batch: Batch, reached: Floats, last: int, tie: float, least: float
) -> int:
    """By a batch's keys. With no offers, each turn starts for sure. Returns the last row reached.

    A state that is reached with a chance of `least` or less is not followed. What gets to the row
    `last` is left in its BANK column, whatever the hand.
    """
    none, farkled, highest = splat(0.0), splat(0.0), last if sets.banks else 0
    if not sets.banks:
        start_fresh(sets, reached)
    row, end = 0, cell_of(sets, last, BANK, 0)
    while row <= min(highest, last - 1):
        for place in range(sets.full - 1, -1, -1):
            hand = sets.order[place]
            here, rolls = take(reached, cell_of(sets, row, hand, 0)), none
            if sets.banks or any_above(here, none):
                rolls = load(batch.rolls, cell_of(sets, row, hand, 0))
            rolling = multiply(here, rolls)
            if sets.banks:
                taken = take(reached, cell_of(sets, row, sets.offers + hand, 0))
                # A full hand's pair for no points frees a taker to bank.
                freed = splat(sets.again if hand == sets.full else 0.0)
                freed = where_above(rolls, none, none, multiply(taken, freed))
                here, rolling = add(here, taken), add(rolling, subtract(taken, freed))
            banking = subtract(here, rolling)
            _add(reached, cell_of(sets, row, bank_of(sets, hand), 0), banking)
            if any_above(rolling, splat(least)):
                farkled = multiply_add(splat(sets.farkle[hand]), rolling, farkled)
                for cause in range(sets.causes.shape[1]):
                    lost = cell_of(sets, 0, sets.lost + cause, 0)
                    _add_share(reached, lost, sets.causes[hand, cause], rolling)
                highest = max(highest, row + sets.reach[BANK])
                _roll(sets, batch, reached, row, hand, end, rolling, tie)
        for hand in range(1, sets.full + 1 if sets.is_exact else 0):
            farkled = add(farkled, _passed(sets, batch, reached, row, bank_of(sets, hand)))
        row += 1
    if sets.is_exact and not sets.can_win:
        farkled = add(farkled, take(reached, end))
    store(reached, cell_of(sets, 0, BANK, 0), farkled)
    return min(highest, last)


@helper
def _passed(sets: ScoreSets, batch: Batch, reached: Floats, row: int, column: int) -> Lanes:
    """Take from a cell what has passed an exact goal: the roll had no legal keep."""
    here = take(reached, cell_of(sets, row, column, 0))
    passed = by_goal(sets, batch, row, splat(0.0), splat(0.0), here)
    store(reached, cell_of(sets, row, column, 0), subtract(here, passed))
    return passed


@helper
def _roll(
    sets: ScoreSets,
    batch: Batch,
    reached: Floats,
    row: int,
    hand: int,
    last: int,
    rolling: Lanes,
    tie: float,
) -> None:
    """Share the chance of rolling a hand among the options taken. Later ones win ties."""
    keys, start, pruning, none = batch.table, row * sets.row, batch.prunings[row], splat(0.0)
    for group in span(sets.spans[pruning, hand, 0], sets.spans[pruning, hand, 1]):
        if start + sets.groups[group, 3] >= last:
            _add_share(reached, last, sets.rest[group], rolling)
            return
        first, middle, end = sets.groups[group, 0], sets.groups[group, 1], sets.groups[group, 2]
        if first == middle:
            for term in span(middle, end):
                _add_share(
                    reached, min(start + sets.offsets[term], last), sets.chances[term], rolling
                )
            continue
        bar, shared = load(keys, min(start + sets.offsets[first], last)), none
        for term in span(first + 1, middle):
            bar = maximum(bar, load(keys, min(start + sets.offsets[term], last)))
        bar = lowered(bar, tie)
        for term in span(middle, end):
            cell = min(start + sets.offsets[term], last)
            taken = where_above(bar, load(keys, cell), none, rolling)
            _add_share(reached, cell, sets.chances[term], taken)
            shared = multiply_add(splat(sets.chances[term]), subtract(rolling, taken), shared)
        while middle > first and any_above(shared, none):
            middle -= 1
            cell = min(start + sets.offsets[np.uint64(middle)], last)
            taken = where_above(bar, load(keys, cell), none, shared)
            _add(reached, cell, taken)
            shared = subtract(shared, taken)


@helper
def _add(reached: Floats, cell: int, lanes: Lanes) -> None:
    store(reached, cell, add(load(reached, cell), lanes))


@helper
def _add_share(reached: Floats, cell: int, chance: float, lanes: Lanes) -> None:
    store(reached, cell, multiply_add(splat(chance), lanes, load(reached, cell)))


@helper
def _copy_ends(
    sets: ScoreSets, lists: Lists, infoset: int, reached: Floats, lane: int, last: int
) -> None:
    first, farkle = lists.firsts[infoset], 1.0
    for row in range(lists.firsts[infoset + 1] - first):
        reached[cell_of(sets, min(row, last) if row else last, BANK, lane)] += lists.chances[
            first + row
        ]
        farkle -= lists.chances[first + row]
    for cause in range(lists.causes.shape[1]):
        reached[cell_of(sets, 0, sets.lost + cause, lane)] = lists.causes[infoset, cause]
        farkle -= lists.causes[infoset, cause]
    reached[cell_of(sets, 0, BANK, lane)] = max(farkle, 0.0)


@helper
def _carry_moves(
    sets: ScoreSets,
    lists: Lists,
    infoset: int,
    reached: Floats,
    lane: int,
    last: int,
    places: Floats,
) -> None:
    rows, farkle = max(lists.rows, last), 0.0
    for row in range(rows):
        for hand in range(sets.full):
            place = (row * sets.full + hand) * 2
            cell = cell_of(sets, min(row, last), sets.offers + hand + 1, lane)
            places[place], places[place + 1] = reached[cell], 0.0
            farkle, reached[cell] = farkle + reached[cell], 0.0
    for cause in range(sets.causes.shape[1]):
        places[-1 - cause] = 0.0
    for move in range(lists.firsts[infoset], lists.firsts[infoset + 1]):
        places[lists.targets[move]] += lists.chances[move] * places[lists.sources[move]]
    for cause in range(sets.causes.shape[1]):
        reached[cell_of(sets, 0, sets.lost + cause, lane)] = places[-1 - cause]
        farkle -= places[-1 - cause]
    for row in range(rows):
        for hand in range(sets.full):
            place = (row * sets.full + hand) * 2 + 1
            cell = cell_of(sets, row, sets.banks + hand + 1, lane)
            if row >= last or place == WIN_PLACE:
                cell = cell_of(sets, last, BANK, lane)
            reached[cell] += places[place]
            farkle -= places[place]
    reached[cell_of(sets, 0, BANK, lane)] = max(farkle, 0.0)
