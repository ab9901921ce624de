"""The pass over a batch of turns whose banks are offers to the opponent.

    R(t, n) = farkle[n] * F + sum over score sets of chance * max of V(t + steps, left)
    V(t, n) = max(B(t, n), R(t, n))

B depends on the hand that is left, so neither more points nor more dice need be better, and every
keep is weighed. R is kept beside V, since it is the worth of taking the offer (t, n).
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.score_sets import BANK, UNPRUNED, ScoreSets
from farkle_kernels.signed import worth
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    Lanes,
    load,
    maximum,
    multiply_add,
    splat,
    store,
    subtract,
    where_above,
)
from farkle_kernels.turn import _roll, new_table

BANKS, ROLLS, VALUES = range(3)


class Banks(NamedTuple):
    """The opponent's signed chance after each bank of some turns. Hands count from 0 here."""

    short: Floats  # flat, for banks short of the goal: [origin + row * stride + hand]
    stride: int
    origins: Integers  # [turn]
    past: Floats  # flat, for the others: [past origin + row * hands + hand]
    past_origins: Integers  # [turn]
    goal: Integers  # [turn] the first row that is read from `past`
    least: Integers  # [turn] the least row that may be banked
    top: Integers  # [turn] the last row


class Turns(NamedTuple):
    banks: Banks
    farkled: Floats  # [turn] the opponent's signed chance after a farkle
    frames: Floats  # [turn]


class Tables(NamedTuple):
    """Each is laid out as in `farkle_kernels.turn`."""

    worths: tuple[Floats, Floats, Floats]  # by BANKS, ROLLS and VALUES
    frames: Floats  # [lane]
    farkles: Floats  # [lane] the worth of a farkle
    ends: Floats  # [lane] the last row in which a keep is legal


def new_tables(sets: ScoreSets, banks: Banks) -> Tables:
    top = int(banks.top.max())
    worths = new_table(sets, top), new_table(sets, top), new_table(sets, top)
    return Tables(worths, np.empty(LANES), np.empty(LANES), np.empty(LANES))


def turn_worths(sets: ScoreSets, turns: Turns, rows: int, *tables: int) -> Floats:
    """[table, turn, row, hand] of the first rows. Only VALUES has a turn's last row."""
    worths = np.empty((len(tables), len(turns.frames), rows, sets.full))
    _fill_worths(sets, turns, new_tables(sets, turns.banks), np.array(tables), worths)
    return worths


@kernel
def _fill_worths(
    sets: ScoreSets, turns: Turns, tables: Tables, wanted: Integers, worths: Floats
) -> None:
    for first in range(0, len(turns.frames), LANES):
        end = min(first + LANES, len(turns.frames))
        top = pass_turns(sets, turns, tables, first, end)
        for place in range(len(wanted)):
            table = tables.worths[wanted[place]]
            for turn in range(first, end):
                for row in range(worths.shape[2]):
                    for hand in range(sets.full):
                        cell = cell_of(sets, min(row, top), hand, turn - first)
                        worths[place, turn, row, hand] = table[cell]


@helper
def cell_of(sets: ScoreSets, row: int, hand: int, lane: int) -> int:
    return row * sets.row + (hand + 1) * LANES + lane


@helper
def after_bank(sets: ScoreSets, banks: Banks, turn: int, row: int, hand: int) -> float:
    if row < banks.goal[turn]:
        return float(banks.short[banks.origins[turn] + row * banks.stride + hand])
    return float(banks.past[banks.past_origins[turn] + row * sets.full + hand])


@helper
def pass_turns(sets: ScoreSets, turns: Turns, tables: Tables, first: int, end: int) -> int:
    """Fill the tables with the turns from `first` to `end`, and return their last row."""
    for lane in range(LANES):
        turn = min(first + lane, end - 1)
        tables.frames[lane] = turns.frames[turn]
        tables.farkles[lane] = worth(turns.farkled[turn], turns.frames[turn])
    top = load_banks(sets, turns.banks, tables, first, end)
    pass_rows(sets, tables, top)
    return top


@helper
def load_banks(sets: ScoreSets, banks: Banks, tables: Tables, first: int, end: int) -> int:
    """Fill BANKS and the last row of VALUES, given the lanes' frames and farkles. Returns that row.

    Under an exact finish, the goal's row holds a win and each later one a farkle.
    """
    table, top = tables.worths[BANKS], 0
    for turn in range(first, end):
        top = max(top, banks.top[turn])
    for row in range(top + 1):  # outermost, so that a row is filled while it is in the cache
        for lane in range(LANES):
            turn, frame = min(first + lane, end - 1), tables.frames[lane]
            past_exact_goal = row - banks.goal[turn] if sets.past_goal else -1
            for hand in range(sets.full):
                if past_exact_goal >= 0:
                    bank = tables.farkles[lane] if past_exact_goal else 1.0 - frame
                elif row < banks.least[turn] or hand + 1 == sets.must_roll:
                    bank = -np.inf
                else:
                    bank = worth(after_bank(sets, banks, turn, row, hand), frame)
                table[cell_of(sets, row, hand, lane)] = bank
    for lane in range(LANES):
        tables.ends[lane] = banks.goal[min(first + lane, end - 1)] if sets.past_goal else top
        last = 1.0 - tables.frames[lane] if sets.can_win else -np.inf
        for hand in range(sets.full):
            last = max(last, table[cell_of(sets, top, hand, lane)])
        for column in range(sets.full + 1):
            tables.worths[VALUES][top * sets.row + column * LANES + lane] = last
    return top


@helper
def pass_rows(sets: ScoreSets, tables: Tables, top: int) -> None:
    banks, rolls, values = tables.worths
    last, farkle, ends = (
        top * sets.row + BANK * LANES,
        load(tables.farkles, 0),
        load(tables.ends, 0),
    )
    for row in range(top - 1, -1, -1):
        start = row * sets.row
        for hand in range(sets.full, 0, -1):
            cell = start + hand * LANES
            roll, bank = _roll(sets, UNPRUNED, hand, values, start, last, farkle), load(banks, cell)
            value = where_above(splat(float(row)), ends, bank, maximum(roll, bank))
            store(rolls, cell, taken_worth(sets, hand, roll, value))
            store(values, cell, value)


@helper
def taken_worth(sets: ScoreSets, hand: int, roll: Lanes, value: Lanes) -> Lanes:
    """A full hand's pair for no points is in no set, but it frees a taker to bank."""
    if sets.again and hand == sets.full:
        return multiply_add(splat(sets.again), subtract(value, roll), roll)
    return roll
