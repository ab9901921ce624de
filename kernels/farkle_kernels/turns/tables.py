"""The passes over any number of turns, with their results as plain arrays."""

import numpy as np
from numpy.typing import ArrayLike

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.signed import from_chances, worths
from farkle_kernels.simd import LANES, Floats, Integers
from farkle_kernels.turns.batch import (
    Batch,
    Lines,
    Turns,
    bank_of,
    cell_of,
    hands_banked,
    load_turns,
    new_batch,
    pick,
)
from farkle_kernels.turns.choose import choose
from farkle_kernels.turns.follow import Follower, follow, new_follower, offered
from farkle_kernels.turns.forward import carry, new_reached, take
from farkle_kernels.turns.plays import Play, decide, takes

# By the play, on banking, on taking an offer, and on being offered it, to take or to decline.
VALUES, BANKS, OFFERS, ANSWERS = range(4)
_FRAMES = np.array([0.0, 1.0])
NEGLIGIBLE = 1e-20  # a state that is reached less often than this is not followed forward


def best_tables(sets: ScoreSets, turns: Turns, rows: int, *tables: int) -> Floats:
    """[table, turn, row, hand] the worths in the first rows. A turn's last row has no offers."""
    found = np.empty((len(tables), len(turns.top), rows, sets.full))
    _fill_best(sets, turns, new_batch(int(turns.top.max()), sets), np.array(tables), found)
    return found


def repeated(turns: Turns, times: int) -> Turns:
    """All of them, and then all again."""
    return Turns._make([turns.lines, *(np.concatenate([each] * times) for each in turns[1:])])


def in_frames(turns: Turns, farkled: Floats, frames: Floats) -> Turns:
    """With their last fields, given the signed chance of not winning after each one's farkle."""
    return Turns(*turns[:9], frames, worths(farkled, frames), 1.0 - frames, 0 * frames)


def in_both_frames(turns: Turns, farkled: Floats) -> Turns:
    """All in frame 0, and then all in frame 1."""
    return in_frames(
        repeated(turns, 2), np.concatenate([farkled] * 2), _FRAMES.repeat(len(farkled))
    )


def signed_tables(sets: ScoreSets, twice: Turns, rows: int, *tables: int) -> Floats:
    """`best_tables` of turns `in_both_frames`, as signed chances, each from the better frame."""
    found, count = best_tables(sets, twice, rows, *tables), len(twice.top) // 2
    return from_chances(found[:, :count], -found[:, count:])


def turn_values(
    sets: ScoreSets,
    bank: Floats,
    farkle: Floats,
    rows: int | None = None,
    *,
    goals: ArrayLike | None = None,
    won: ArrayLike | None = None,
) -> Floats:
    """[turn, row, hand] the best play's worths, from those of bank[turn, row] and farkle[turn].

    The result has as many rows as `bank`, unless `rows` asks for more or fewer. `won` is the worth
    of winning at once, by default that of the last row, and `goals` are the rows of an exact goal.
    """
    count, length = bank.shape
    origins, zeros = np.arange(count) * length, np.zeros(count, np.int64)
    # Arrays of another type, read-only ones included, would each be compiled for anew.
    turns = Turns(
        Lines(np.array(bank, np.float64, order="C").ravel(), is_signed=False),
        origins,
        origins,
        np.full(count, length if goals is None else goals, np.int64),
        zeros,
        zeros + length - 1,
        zeros,
        zeros,
        zeros - 1,
        np.zeros(count),
        np.array(farkle, np.float64),
        np.full(count, bank[:, -1] if won is None else won, np.float64),
        np.zeros(count),
    )
    return np.asarray(best_tables(sets, turns, length if rows is None else rows, VALUES)[0])


def followed_tables(
    sets: ScoreSets,
    play: Play,
    turns: Turns,
    rows: int,
    hands: int,
    table: int = ANSWERS,
    skipped: Integers | int = 0,
) -> Floats:
    """[valuation, turn, row, hand] a play's worths in some rows, for the largest hands.

    `turns` has each of the play's turns once for each valuation. The rows are the first ones, less
    any that each turn has `skipped` after row 0. With no offers, ANSWERS are just VALUES.
    """
    count, top = len(play.turns.top), int(play.turns.top.max())
    found = np.empty((len(turns.top) // count, count, rows, hands))
    follower, skipped = new_follower(top, (sets,), (play,)), np.full(count, skipped, np.int64)
    table = table if sets.banks else VALUES
    _fill_followed(sets, play, follower, turns, new_batch(top, sets), table, skipped, found)
    return found


def turn_ends(
    sets: ScoreSets, play: Play, rows: int, starts: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """The chances of a farkle [turn, cause], a winning roll [turn] and a bank [turn, row, hand].

    The last row has all higher ones too. The hand's axis has length 1 unless a bank depends on it.
    starts[turn, total, hand] is then the chance of each offer, and in row 0 of there being none.
    """
    count, top = len(play.turns.top), int(play.turns.top.max())
    farkle, won = np.zeros((count, 1 + sets.causes.shape[1])), np.zeros(count)
    banks = np.zeros((count, rows, sets.full if sets.banks else 1))
    starts = np.empty((0, 0, 0)) if starts is None else starts
    follower = new_follower(top, (sets,), (play,))
    _fill_ends(sets, play, follower, new_reached(top, sets), starts, farkle, won, banks)
    return farkle, won, banks


@kernel
def _fill_best(
    sets: ScoreSets, turns: Turns, batch: Batch, tables: Integers, found: Floats
) -> None:
    _, count, rows, _ = found.shape
    for first in range(0, count, LANES):
        pick(batch, first, count)
        last = choose(sets, turns.lines, batch, load_turns(turns, batch), rows)
        for index in range(len(tables)):
            for lane in range(min(LANES, count - first)):
                _read(sets, batch.table, last, lane, tables[index], found[index, first + lane])


@helper
def _read(sets: ScoreSets, table: Floats, last: int, lane: int, which: int, found: Floats) -> None:
    """Fill found[row, hand]."""
    rows, hands = found.shape
    column = bank_of(sets, 1) if which == BANKS else 1 + sets.offers * (which == OFFERS)
    stride = 0 if column == BANK else LANES
    for row in range(rows):
        start = cell_of(sets, min(row, last), column, lane)
        for hand in range(hands):
            found[row, hand] = table[np.uint64(start + hand * stride)]


@kernel
def _fill_followed(
    sets: ScoreSets,
    play: Play,
    follower: Follower,
    turns: Turns,
    batch: Batch,
    which: int,
    skipped: Integers,
    found: Floats,
) -> None:
    valuations, count, rows, hands = found.shape
    for first in range(0, count, LANES):
        pick(follower.keys, first, count)
        last, keys = decide(sets, play, follower.keys, rows), follower.keys.table
        for valuation in range(valuations):
            pick(batch, valuation * count + first, (valuation + 1) * count)
            load_turns(turns, batch)
            follow(sets, play, follower, turns.lines, batch, last)
            for lane in range(min(LANES, count - first)):
                own = found[valuation, first + lane]
                for place in range(rows):
                    row = min(place + skipped[first + lane] * (place > 0), last)
                    for hand in range(hands):
                        column = hand + 1 + sets.full - hands
                        if which == ANSWERS and row < last:
                            worth = offered(sets, keys, batch.table, row, column, lane, play.tie)
                        else:
                            column += sets.offers * (which == OFFERS and row < last)
                            worth = batch.table[np.uint64(cell_of(sets, row, column, lane))]
                        own[place, hand] = worth


@kernel
def _fill_ends(
    sets: ScoreSets,
    play: Play,
    follower: Follower,
    reached: Floats,
    starts: Floats,
    farkle: Floats,
    won: Floats,
    banks: Floats,
) -> None:
    count, rows, _ = banks.shape
    for first in range(0, count, LANES):
        pick(follower.keys, first, count)
        last, lanes = decide(sets, play, follower.keys, 0), min(LANES, count - first)
        for lane in range(lanes if sets.banks else 0):
            _start(sets, follower.keys.table, play.tie, starts[first + lane], reached, last, lane)
        highest = carry(sets, play, follower, reached, last, NEGLIGIBLE)
        for row in range(highest + 1):
            is_edge = row == 0 or row == last
            for hand in range(1 if is_edge else hands_banked(sets)):
                cell = cell_of(sets, row, BANK if is_edge else bank_of(sets, hand + 1), 0)
                for lane in range(lanes):
                    if row == 0:
                        farkle[first + lane, 0] = reached[cell + lane]
                    elif row == last and sets.can_win:
                        won[first + lane] = reached[cell + lane]
                    else:
                        handed = sets.handed[hand]
                        banks[first + lane, min(row, rows - 1), handed] += reached[cell + lane]
                take(reached, cell)
        for cause in range(sets.causes.shape[1]):
            cell = cell_of(sets, 0, sets.lost + cause, 0)
            for lane in range(lanes):
                farkle[first + lane, 1 + cause] = reached[cell + lane]
            take(reached, cell)


@helper
def _start(
    sets: ScoreSets, keys: Floats, tie: float, starts: Floats, reached: Floats, last: int, lane: int
) -> None:
    """A declined offer starts a fresh hand."""
    for row in range(min(len(starts), last)):
        for hand in range(1, sets.full + 1):
            cell = cell_of(sets, 0, sets.offers + sets.full, lane)
            if takes(sets, keys, row, hand, lane, tie):
                cell = cell_of(sets, row, sets.offers + hand, lane)
            reached[cell] += starts[row, hand - 1]
