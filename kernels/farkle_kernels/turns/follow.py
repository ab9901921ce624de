"""A given play, valued by any worths: one backward pass over a batch of turns.

With B and F the worths of banking and of a farkle,

    W(t, n) = B(t, n) where the play banks, else farkle[n] * F + sum of chance * W(the keep taken)

A pruned keep can win no tie, so the prunings that `choose` found hold here too.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper
from farkle_kernels.records import record
from farkle_kernels.score_sets import BANK, NEVER, ScoreSets
from farkle_kernels.signed import worth
from farkle_kernels.simd import (
    LANES,
    Floats,
    Lanes,
    any_above,
    load,
    multiply_add,
    span,
    splat,
    store,
    where_above,
)
from farkle_kernels.ties import lowered
from farkle_kernels.turns.batch import (
    Batch,
    Lines,
    after_bank,
    bank_of,
    cell_of,
    end_table,
    farkled,
    load_banks,
    new_batch,
    store_offer,
)
from farkle_kernels.turns.choose import add_sets
from farkle_kernels.turns.plays import ENDS, MOVES, WIN_PLACE, Lists, Play, takes


@record
class Follower(NamedTuple):
    """Room for a play, beside the batch that it is valued in."""

    keys: Batch
    places: Floats  # a number for each


def new_follower(top: int, seats: tuple[ScoreSets, ...], plays: tuple[Play, ...]) -> Follower:
    top = max(top, *(int(play.turns.top.max(initial=0)) for play in plays))
    rows = max(top + 1, *(play.lists.rows for play in plays))
    places = 2 * rows * max(sets.full for sets in seats) + seats[0].causes.shape[1]
    return Follower(new_batch(top, *seats), np.empty(places))


@helper
def follow(
    sets: ScoreSets, play: Play, follower: Follower, lines: Lines, batch: Batch, last: int
) -> None:
    """Fill the table of a seated batch, for a play that has been decided up to the row `last`.

    A list gives only the worths of the turn's start and of its offers.
    """
    keys, table = follower.keys, batch.table
    if play.way == ENDS or play.way == MOVES:
        for lane in range(LANES):
            infoset = play.infosets[keys.turns[lane]]
            if play.way == ENDS:
                gain = _gain_of_ends(sets, play.lists, infoset, lines, batch, lane)
            else:
                gain = _follow_moves(
                    sets, play.lists, infoset, lines, batch, lane, last, follower.places
                )
            table[cell_of(sets, 0, sets.full, lane)] = batch.farkle[lane] + gain
        return
    load_banks(sets, lines, batch, table, last, NEVER)
    end_table(sets, table, last, sets.full)
    end, never = cell_of(sets, last, BANK, 0), splat(0.0)
    for row in range(last - 1, -1, -1):
        for hand in sets.order:
            rolls = load(keys.rolls, cell_of(sets, row, hand, 0))
            worth = load(table, cell_of(sets, row, bank_of(sets, hand), 0))
            if sets.banks or any_above(rolls, never):
                roll = _roll(
                    sets, keys, table, row, hand, end, farkled(sets, batch, hand), play.tie
                )
                worth = where_above(rolls, never, roll, worth)
                if sets.banks:
                    store_offer(sets, table, row, hand, roll, worth)
            store(table, cell_of(sets, row, hand, 0), worth)


@helper
def offered(
    sets: ScoreSets, keys: Floats, table: Floats, row: int, hand: int, lane: int, tie: float
) -> float:
    """The worth of being offered a total and a hand, to one who answers by these keys."""
    if not takes(sets, keys, row, hand, lane, tie):
        row, hand = 0, sets.full
    return float(table[cell_of(sets, row, sets.offers + hand, lane)])


@helper
def _roll(
    sets: ScoreSets,
    batch: Batch,
    table: Floats,
    row: int,
    hand: int,
    last: int,
    total: Lanes,
    tie: float,
) -> Lanes:
    """The worth of rolling a hand, by the keys of `batch`. Later options win ties, being richer."""
    keys, start, pruning = batch.table, row * sets.row, batch.prunings[row]
    for group in span(sets.spans[pruning, hand, 0], sets.spans[pruning, hand, 1]):
        if start + sets.groups[group, 3] >= last:
            return multiply_add(splat(sets.rest[group]), load(table, last), total)
        if sets.groups[group, 0] == sets.groups[group, 1]:
            total = add_sets(sets, group, table, start, last, total)
            continue
        bar, shared = splat(-np.inf), splat(0.0)
        for term in span(sets.groups[group, 0], sets.groups[group, 1]):
            cell = min(start + sets.offsets[term], last)
            key = load(keys, cell)
            shared = where_above(bar, key, shared, load(table, cell))
            bar = where_above(bar, key, bar, lowered(key, tie))
        for term in span(sets.groups[group, 1], sets.groups[group, 2]):
            cell = min(start + sets.offsets[term], last)
            worth = where_above(bar, load(keys, cell), shared, load(table, cell))
            total = multiply_add(splat(sets.chances[term]), worth, total)
    return total


@helper
def _gain_of_ends(
    sets: ScoreSets, lists: Lists, infoset: int, lines: Lines, batch: Batch, lane: int
) -> float:
    """Over a farkle."""
    first, farkle = lists.firsts[infoset], batch.farkle[lane]
    gain = lists.chances[first] * (batch.won[lane] - farkle)
    rows, origin, frame = lists.firsts[infoset + 1] - first, batch.origins[lane], batch.frames[lane]
    short = min(rows, batch.goal[lane], batch.top[lane]) * lines.is_signed
    least, short = (1, 1) if len(lines.gains) else (batch.least[lane], short)
    for row in range(least, short):  # most of them, which need no looking for
        bank = worth(lines.cells[np.uint64(origin + row * lines.stride)], frame)
        gain += lists.chances[np.uint64(first + row)] * (bank - farkle)
    for row in range(max(least, short), rows):
        bank = after_bank(sets, lines, batch, lane, row, 0)
        if bank > -np.inf:
            gain += lists.chances[np.uint64(first + row)] * (bank - farkle)
    for cause in range(lists.causes.shape[1]):
        gain += lists.causes[infoset, cause] * (batch.lost[cause * LANES + lane] - farkle)
    return float(gain)


@helper
def _follow_moves(
    sets: ScoreSets,
    lists: Lists,
    infoset: int,
    lines: Lines,
    batch: Batch,
    lane: int,
    last: int,
    gains: Floats,
) -> float:
    """Fill the worths of a lane's offers, and return what its start gains over a farkle."""
    farkle = batch.farkle[lane]
    for row in range(max(lists.rows, last)):
        for hand in range(sets.full):
            place = (row * sets.full + hand) * 2
            gains[place] = gains[place + 1] = 0.0
            bank = after_bank(sets, lines, batch, lane, row, hand)
            if bank > -np.inf:
                gains[place + 1] = bank - farkle
    for cause in range(sets.causes.shape[1]):
        gains[-1 - cause] = batch.lost[cause * LANES + lane] - farkle
    gains[WIN_PLACE] = batch.won[lane] - farkle
    for move in range(lists.firsts[infoset + 1] - 1, lists.firsts[infoset] - 1, -1):
        gains[lists.sources[move]] += lists.chances[move] * gains[lists.targets[move]]
    for row in range(last):
        for hand in range(sets.full):
            cell = cell_of(sets, row, sets.offers + hand + 1, lane)
            batch.table[cell] = farkle + gains[(row * sets.full + hand) * 2]
    return float(gains[(sets.full - 1) * 2])
