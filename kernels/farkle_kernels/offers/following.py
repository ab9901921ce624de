"""A batch in a match under piggybacking, where each seat plays a given policy.

A tabulated policy's turn is a list of `moves`. `optimal` follows the solved game's choices, as in
`farkle_kernels.policies.optimal_pass`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper
from farkle_kernels.offers.moves import WIN_PLACE, Moves, add_gains
from farkle_kernels.offers.turn import (
    BANKS,
    ROLLS,
    VALUES,
    Banks,
    Tables,
    Turns,
    after_bank,
    cell_of,
    load_banks,
    pass_turns,
    taken_worth,
)
from farkle_kernels.policies.given_play import OPTIMAL
from farkle_kernels.policies.optimal_pass import _roll, tie_factors
from farkle_kernels.score_sets import BANK, UNPRUNED, ScoreSets
from farkle_kernels.signed import SMALLEST, worth
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    load,
    multiply,
    multiply_add,
    splat,
    store,
    where_above,
)


class Followed(NamedTuple):
    """How each turn of an `Order` is played."""

    kinds: Integers  # [turn] a list of moves, OPTIMAL or REPLY
    firsts: Integers  # [kind + 1] where each list starts
    moves: Moves
    rows: Integers  # [kind] those that its moves and its offers lie in
    takes: NDArray[np.bool_]  # [kind, row, hand] which offers
    gains: Floats  # [place] scratch space
    solved: Turns  # by turn; read only for those of `optimal`
    tables: Tables  # for the solved game. Its ROLLS decide the offers, whoever plays


@helper
def follow(
    sets: ScoreSets, followed: Followed, banks: Banks, tables: Tables, first: int, end: int
) -> None:
    """Fill ROLLS, given the lanes' frames and farkles."""
    if followed.kinds[first] == OPTIMAL:
        pass_turns(sets, followed.solved, followed.tables, first, end)
        _follow_solved(sets, followed.tables, tables, load_banks(sets, banks, tables, first, end))
    else:
        for turn in range(first, end):
            _follow_moves(sets, followed, banks, tables, turn, turn - first)


@helper
def _follow_moves(
    sets: ScoreSets, followed: Followed, banks: Banks, tables: Tables, turn: int, lane: int
) -> None:
    kind, gains, top = followed.kinds[turn], followed.gains, banks.top[turn]
    frame, farkle = tables.frames[lane], tables.farkles[lane]
    for row in range(followed.rows[kind]):
        for hand in range(sets.full):
            place = (row * sets.full + hand) * 2
            bank = worth(after_bank(sets, banks, turn, min(row, top), hand), frame)
            gains[place], gains[place + 1] = 0.0, bank - farkle
    gains[WIN_PLACE] = 1.0 - frame - farkle
    add_gains(followed.moves, followed.firsts[kind], followed.firsts[kind + 1], gains)
    for row in range(min(followed.takes.shape[1], top)):
        for hand in range(sets.full):
            cell = cell_of(sets, row, hand, lane)
            tables.worths[ROLLS][cell] = farkle + gains[(row * sets.full + hand) * 2]
            followed.tables.worths[ROLLS][cell] = followed.takes[kind, row, hand]


@helper
def _follow_solved(sets: ScoreSets, solved: Tables, tables: Tables, top: int) -> None:
    """The solved VALUES are used up: each that banks is raised a little, so that it wins ties."""
    keys, (banks, rolls, values) = solved.worths[VALUES], tables.worths
    frames, farkle, last = load(solved.frames, 0), load(tables.farkles, 0), top * sets.row + BANK
    lower, higher = tie_factors(frames)
    store(keys, last, multiply_add(load(keys, last), higher, splat(SMALLEST)))
    for row in range(top - 1, -1, -1):
        start = row * sets.row
        for hand in range(sets.full, 0, -1):
            cell = start + hand * LANES
            roll = _roll(sets, UNPRUNED, hand, keys, values, start, last, farkle)
            key, bank = load(keys, cell), load(solved.worths[BANKS], cell)
            rolling, raised = multiply(key, lower), multiply_add(bank, higher, splat(SMALLEST))
            value = where_above(rolling, bank, roll, load(banks, cell))
            store(rolls, cell, taken_worth(sets, hand, roll, value))
            store(values, cell, value)
            store(keys, cell, where_above(rolling, bank, key, raised))
