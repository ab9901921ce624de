"""One turn of a game of many players, as the rule reads, to check the fast passes.

Every option of every state is weighed, and carries every outcome's chance with it. It takes nothing
from the other kernels.
"""

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import kernel
from farkle_kernels.reference import PlainSets

Floats = NDArray[np.float64]


def plain_chances(
    sets: PlainSets, bank: Floats, least: int, farkle: Floats, aim: Floats, is_exact: bool = False
) -> Floats:
    """[row, hand - 1, outcome] from bank[row, outcome] and farkle[outcome].

    The player makes the most of the outcomes' sum, weighed by `aim`. The first is the player's own
    win. Of equal plays, banking is taken, and the last of a set's options. Every total from the
    last row up is banked or, with `is_exact`, no keep may pass that row.
    """
    chances = np.zeros((len(bank), len(sets.farkle), len(aim)))
    chances[-1] = bank[-1]
    _fill(sets, np.array(bank), least, np.array(farkle), aim, is_exact, chances, chances @ aim)
    return chances


@kernel
def _fill(
    sets: PlainSets,
    bank: Floats,
    least: int,
    farkle: Floats,
    aim: Floats,
    is_exact: bool,
    chances: Floats,
    worths: Floats,
) -> None:
    rows, hands, outcomes = chances.shape
    for row in range(rows - 2, -1, -1):
        for hand in range(hands - 1, -1, -1):
            farkles = sets.farkle[hand]
            for index in range(sets.first_set[hand], sets.first_set[hand + 1]):
                best, to_row, to_hand = -np.inf, -1, 0
                for option in range(sets.first_option[index], sets.first_option[index + 1]):
                    total, left = row + sets.options[option, 0], sets.options[option, 1]
                    above = min(total, rows - 1)
                    if worths[above, left] >= best and (total == above or not is_exact):
                        best, to_row, to_hand = worths[above, left], above, left
                if to_row < 0:
                    farkles += sets.chances[index]
                    continue
                for outcome in range(outcomes):
                    taken = chances[to_row, to_hand, outcome]
                    chances[row, hand, outcome] += sets.chances[index] * taken
            chances[row, hand, 0] += sets.wins[hand]
            rolling = banking = 0.0
            for outcome in range(outcomes):
                chances[row, hand, outcome] += farkles * farkle[outcome]
                rolling += aim[outcome] * chances[row, hand, outcome]
                banking += aim[outcome] * bank[row, outcome]
            must_roll = row < least or (sets.must_roll_hot_dice and hand == hands - 1)
            worths[row, hand] = rolling
            if banking >= rolling and not must_roll:
                worths[row, hand] = banking
                for outcome in range(outcomes):
                    chances[row, hand, outcome] = bank[row, outcome]
