"""How some turns are played, in any of the four ways to say so.

The first two give each state a *key* (see `ties`), and each roll takes the keep that leads to the
highest. `decide` puts the keys in a batch's table, so that `follow`, `forward` and `throw` need not
know where they came from. The other two list what happens, and so serve any play at all.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper
from farkle_kernels.records import record
from farkle_kernels.score_sets import BANK, UNPRUNED, ScoreSets
from farkle_kernels.simd import LANES, Floats, Integers, load, splat, store, where_above
from farkle_kernels.ties import BARRED, SURE, TIE, beats, lowered, raised
from farkle_kernels.turns.batch import Batch, Turns, bank_of, by_goal, cell_of, load_turns
from farkle_kernels.turns.choose import choose, sparse_rows
from farkle_kernels.turns.thresholds import Thresholds, keep_key, offer_key

BEST = 0  # the best play by the worths of `turns`, which need not be those that it is valued by
THRESHOLDS = 1
ENDS = 2  # by the chance of banking each row, which is all that matters with no offers
MOVES = 3
REPLY = 4  # no given play: the best by the worths that it is valued by

# A *place* is a flat index of [row, hand from 0, whether it banks]. Nobody banks 0, so such a place
# can stand for winning at once, as row 0 does among the ends.
WIN_PLACE = 1


@record
class Lists(NamedTuple):
    """For each infoset, its ends or its moves. What their chances leave over is a plain farkle.

    A move goes from one place to another, and the place -c stands for a farkle of cause c. They are
    in the order of play, so none leads to the source of an earlier one.
    """

    firsts: Integers = np.zeros(1, np.int64)  # [infoset + 1] where each list starts
    chances: Floats = np.empty(0)  # [end or move]
    sources: NDArray[np.int32] = np.empty(0, np.int32)  # [move]
    targets: NDArray[np.int32] = np.empty(0, np.int32)  # [move]
    takes: NDArray[np.bool_] = np.empty((0, 0, 0), bool)  # [infoset, row, hand] which offers
    rows: int = 0  # those that the moves lie in
    causes: Floats = np.empty((0, 0))  # [infoset, cause] with ends: each farkle but the plain one


_NO_THRESHOLDS = Thresholds(
    np.empty((0, 0, 3), np.int64),
    np.empty(0, np.int64),
    np.empty((0, 0, 0)),
    np.empty((0, 0, 0)),
    False,
    np.empty(0, bool),
    np.empty(0, np.int64),
    np.empty((0, 0), np.int64),
)


@record
class Play(NamedTuple):
    way: int
    turns: Turns  # only the best play reads their worths
    infosets: Integers = np.empty(0, np.int64)  # [turn] which of the thresholds or the lists
    thresholds: Thresholds = _NO_THRESHOLDS
    lists: Lists = Lists()
    tie: float = TIE


@helper
def decide(sets: ScoreSets, play: Play, batch: Batch, rows: int) -> int:
    """Fill a batch with the keys of the turns that it holds, and return its last row.

    `rows` is as for `choose`. A list gives no keys but those of its offers.
    """
    last = load_turns(play.turns, batch)
    if play.way == BEST:
        last = choose(sets, play.turns.lines, batch, last, rows)
        mark_best(sets, batch, last, sparse_rows(sets, rows), play.tie)
    elif play.way == THRESHOLDS:
        _mark_thresholds(sets, play, batch, last)
    elif play.way == MOVES:
        _mark_takes(sets, play, batch, last)
    return last


@helper
def takes(sets: ScoreSets, keys: Floats, row: int, hand: int, lane: int, tie: float) -> bool:
    """Whether an offer beats a fresh hand."""
    offered = keys[cell_of(sets, row, sets.offers + hand, lane)]
    return row > 0 and beats(offered, keys[cell_of(sets, 0, sets.offers + sets.full, lane)], tie)


@helper
def mark_best(sets: ScoreSets, batch: Batch, last: int, sparse: int, tie: float) -> None:
    """Turn the values of a batch into its keys. A keep past an exact goal is barred here."""
    table, never, barred = batch.table, splat(0.0), splat(BARRED)
    for row in range(last):
        for hand in range(1, sets.full + 1):
            cell = cell_of(sets, row, hand, 0)
            if row < sparse and not sets.reachable[row, hand]:
                store(batch.rolls, cell, never)
                continue
            value, bank = load(table, cell), load(table, cell_of(sets, row, bank_of(sets, hand), 0))
            rolls = splat(1.0)
            if sets.may_bank[hand]:
                rival = lowered(value, tie) if sets.may_roll[hand] else barred
                rolls = where_above(rival, bank, rolls, never)
            rolls = by_goal(sets, batch, row, rolls, never, never)
            key = where_above(rolls, never, value, raised(bank, tie))
            store(table, cell, by_goal(sets, batch, row, key, key, barred))
            store(batch.rolls, cell, rolls)
        if not sets.banks:
            key = raised(load(table, cell_of(sets, row, BANK, 0)), tie)
            store(table, cell_of(sets, row, BANK, 0), by_goal(sets, batch, row, key, key, barred))
    key = raised(load(table, cell_of(sets, last, BANK, 0)), tie)
    store(table, cell_of(sets, last, BANK, 0), barred if _ends_barred(sets) else key)


@helper
def _mark_thresholds(sets: ScoreSets, play: Play, batch: Batch, last: int) -> None:
    for row in range(last):
        batch.prunings[row] = UNPRUNED
        for hand in range(1, sets.full + 1):
            for lane in range(LANES):
                infoset, cell = play.infosets[batch.turns[lane]], cell_of(sets, row, hand, lane)
                batch.table[cell], banks = keep_key(play.thresholds, infoset, row, hand - 1)
                batch.rolls[cell] = not banks
                if sets.banks:
                    key = offer_key(play.thresholds, infoset, row, hand - 1)
                    batch.table[cell + sets.offers * LANES] = key
    store(batch.table, cell_of(sets, last, BANK, 0), splat(BARRED if _ends_barred(sets) else SURE))


@helper
def _mark_takes(sets: ScoreSets, play: Play, batch: Batch, last: int) -> None:
    listed = play.lists.takes
    for row in range(last):
        for hand in range(sets.full):
            for lane in range(LANES):
                infoset = play.infosets[batch.turns[lane]]
                is_taken = row < listed.shape[1] and listed[infoset, row, hand]
                batch.table[cell_of(sets, row, sets.offers + hand + 1, lane)] = is_taken


@helper
def _ends_barred(sets: ScoreSets) -> bool:
    """Whether the last row is one that passes an exact goal."""
    return sets.is_exact and not sets.can_win
