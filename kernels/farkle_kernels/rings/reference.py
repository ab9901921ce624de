"""One turn of a game of many players, as the rule reads, to check the fast passes.

Every option of every state is weighed, and carries every outcome's chance with it. It takes nothing
from the other kernels.
"""

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import kernel
from farkle_kernels.reference import PlainSets

Floats = NDArray[np.float64]


def plain_chances(sets: PlainSets, bank: Floats, least: int, farkle: Floats, aim: Floats) -> Floats:
    """[row, hand - 1, outcome] from bank[row, outcome] and farkle[outcome].

    The player makes the most of the outcomes' sum, weighed by `aim`. Of equal plays, banking is
    taken, and the last of a set's options. Every total from the last row up is banked.
    """
    chances = np.zeros((len(bank), len(sets.farkle), len(aim)))
    chances[-1] = bank[-1]
    _fill(sets, np.array(bank), least, np.array(farkle), aim, chances, chances @ aim)
    return chances


@kernel
def _fill(
    sets: PlainSets,
    bank: Floats,
    least: int,
    farkle: Floats,
    aim: Floats,
    chances: Floats,
    worths: Floats,
) -> None:
    rows, hands, outcomes = chances.shape
    for row in range(rows - 2, -1, -1):
        for index in range(len(sets.sets)):
            best, to_row, to_hand = -np.inf, 0, 0
            for option in range(sets.sets[index, 1], sets.sets[index, 2]):
                above, left = min(row + sets.options[option, 0], rows - 1), sets.options[option, 1]
                if worths[above, left] >= best:
                    best, to_row, to_hand = worths[above, left], above, left
            for outcome in range(outcomes):
                taken = chances[to_row, to_hand, outcome]
                chances[row, sets.sets[index, 0], outcome] += sets.chances[index] * taken
        for hand in range(hands):
            rolling = banking = 0.0
            for outcome in range(outcomes):
                chances[row, hand, outcome] += sets.farkle[hand] * farkle[outcome]
                rolling += aim[outcome] * chances[row, hand, outcome]
                banking += aim[outcome] * bank[row, outcome]
            must_roll = row < least or (sets.must_roll_hot_dice and hand == hands - 1)
            worths[row, hand] = rolling
            if banking >= rolling and not must_roll:
                worths[row, hand] = banking
                for outcome in range(outcomes):
                    chances[row, hand, outcome] = bank[row, outcome]
