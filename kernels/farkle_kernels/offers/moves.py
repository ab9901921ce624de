"""A policy's turn as a list of *moves*, each a chance of going from one state to a later one.

Such a turn can start from any offer that it takes. With G what a state gains over a farkle,

    G(state) = sum over its moves of chance * G(where the move leads)
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.policies.rolls import Rolls
from farkle_kernels.policies.thresholds import FROM, NEEDED, NEVER, UNTIL, Thresholds, choose
from farkle_kernels.simd import Floats

# A *place* is a flat index of [row, hand, whether it banks]. Nobody banks 0, so such a place can
# stand for winning at once.
WIN_PLACE = 1


class Moves(NamedTuple):
    """In the order of play: no move leads to the place of an earlier one."""

    sources: NDArray[np.int32]  # [move] a place
    targets: NDArray[np.int32]  # [move]
    chances: Floats  # [move]


@kernel
def fill_gains(moves: Moves, gains: Floats) -> None:
    """Fill the places that roll, which hold 0, from those that bank."""
    add_gains(moves, 0, len(moves.chances), gains)


@helper
def add_gains(moves: Moves, first: int, end: int, gains: Floats) -> None:
    for move in range(end - 1, first - 1, -1):
        gains[moves.sources[move]] += moves.chances[move] * gains[moves.targets[move]]


@helper
def banks_unchanged(
    rolls: Rolls, thresholds: Thresholds, turn: int, total: int, hand: int
) -> float:
    """The chance of banking this very total, after a full hand's pair for no points."""
    at = thresholds.totals[turn, hand]
    banks = total >= at[NEEDED] or at[FROM] <= total < at[UNTIL]
    return rolls.again if banks and hand == rolls.full else 0.0


@kernel
def threshold_moves(
    rolls: Rolls, thresholds: Thresholds, rolled: NDArray[np.bool_], moves: Moves
) -> int:
    """List the first turn's moves, and count them. Whatever reaches the last row banks there.

    `rolled` [row, hand] marks the states from which the turn may start, and is used up.
    """
    top, hands, count = len(rolled) - 1, len(rolls.dice), 0
    for row in range(top):
        for hand in range(hands):
            if not rolled[row, hand]:
                continue
            source, unchanged = (
                (row * hands + hand) * 2,
                banks_unchanged(rolls, thresholds, 0, row, hand),
            )
            if unchanged:
                moves.sources[count], moves.targets[count] = source, source + 1
                moves.chances[count], count = unchanged, count + 1
            own = count
            for found in range(rolls.first_set[hand], rolls.first_set[hand + 1]):
                first, end = rolls.first_option[found], rolls.first_option[found + 1]
                option, banks = choose(thresholds, 0, row, rolls.options, first, end)
                if option < 0:
                    continue
                steps, left = rolls.options[option, 0], rolls.options[option, 1]
                reached = min(row + steps, top)
                banks = banks or reached == top
                rolled[reached, left] |= not banks
                target, move = (
                    WIN_PLACE if steps >= NEVER else (reached * hands + left) * 2 + banks,
                    own,
                )
                while move < count and moves.targets[move] != target:
                    move += 1
                if move == count:
                    moves.sources[move], moves.targets[move] = source, target
                    moves.chances[move], count = 0.0, count + 1
                moves.chances[move] += (1.0 - unchanged) * rolls.chances[found]
    return count
