"""The turn pass as its equation reads, to check the fast one: every option of every state.

    V(t, n) = max(B(t), farkle[n] * F + sum over score sets of chance * max of V(t + steps, left))

It takes nothing from the other kernels, and assumes nothing about the worths.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import kernel


class PlainSets(NamedTuple):
    farkle: NDArray[np.float64]  # [hand - 1] the chance of a farkle
    chances: NDArray[np.float64]  # [set]
    sets: NDArray[np.int64]  # [set, 3] its hand - 1, its first option and the end of its options
    options: NDArray[np.int64]  # [option, 2] steps, and dice left - 1
    must_roll_hot_dice: bool


def plain_values(
    sets: PlainSets, bank: NDArray[np.float64], farkle: NDArray[np.float64]
) -> NDArray[np.float64]:
    """V[row, hand - 1, turn] from bank[row, turn] and farkle[turn].

    `bank` is -inf where banking is not allowed. Every total from the last row up is banked.
    """
    values = np.empty((len(bank), len(sets.farkle), len(farkle)))
    values[-1] = bank[-1]
    _fill(sets, np.array(bank, order="C"), np.array(farkle), values, np.empty(len(farkle)))
    return values


@kernel
def _fill(
    sets: PlainSets,
    bank: NDArray[np.float64],
    farkle: NDArray[np.float64],
    values: NDArray[np.float64],
    best: NDArray[np.float64],
) -> None:
    rows, hands, turns = values.shape
    for row in range(rows - 2, -1, -1):
        for hand in range(hands):
            for turn in range(turns):
                values[row, hand, turn] = sets.farkle[hand] * farkle[turn]
        for index in range(len(sets.sets)):
            hand, chance = sets.sets[index, 0], sets.chances[index]
            for turn in range(turns):
                best[turn] = -np.inf
            for option in range(sets.sets[index, 1], sets.sets[index, 2]):
                above, left = min(row + sets.options[option, 0], rows - 1), sets.options[option, 1]
                for turn in range(turns):
                    best[turn] = max(best[turn], values[above, left, turn])
            for turn in range(turns):
                values[row, hand, turn] += chance * best[turn]
        for hand in range(hands - 1 if sets.must_roll_hot_dice else hands):
            for turn in range(turns):
                values[row, hand, turn] = max(values[row, hand, turn], bank[row, turn])
