"""The turn pass as its equation reads, to check the fast one: every option of every state.

    V(t, n) = max(B(t), farkle[n] * F + wins[n] * W + sum of chance * max of V(t + steps, left))

It takes nothing from the other kernels, and assumes nothing about the worths. Hands go from the
full one down, since a keep for no points leads to it. A second pass can then carry the chance of
every outcome down along the best play.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farkle_kernels.compiling import kernel

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class PlainSets(NamedTuple):
    farkle: Floats  # [hand - 1] the chance of a farkle
    wins: Floats  # [hand - 1] the chance of a roll that wins at once
    first_set: Integers  # [hand] where each one's sets start, and the end of the last
    chances: Floats  # [set]
    first_option: Integers  # [set + 1]
    options: Integers  # [option, 2] steps, and the next hand - 1
    must_roll_hot_dice: bool
    free_pairs: float  # the chance of a roll of the full hand that only leads back to it


def plain_values(
    sets: PlainSets,
    bank: Floats,
    farkle: Floats,
    won: ArrayLike = 0.0,
    to_go: Integers | None = None,
    rolling: Floats | None = None,
) -> Floats:
    """V[row, hand - 1, turn] from bank[row, turn], farkle[turn] and the worth of a win.

    `bank` is -inf where banking is not allowed. Every total from the last row up is banked. With
    to_go[turn], which lies below that row, just that total wins and no keep may pass it.

    It also takes bank[row, hand - 1, turn], and fills any `rolling` with the worths of having to
    roll, laid out as V.
    """
    values, best = np.empty((len(bank), len(sets.farkle), len(farkle))), np.empty(len(farkle))
    values[-1], won = bank[-1], np.full(len(farkle), won, np.float64)
    goals = np.empty(0, np.int64) if to_go is None else np.array(to_go)
    bank = np.array(bank, order="C").reshape(len(bank), -1, len(farkle))
    rolling = values[:0] if rolling is None else rolling
    _fill(sets, bank, np.array(farkle), won, goals, values, rolling, best)
    rolling[:, -1] += sets.free_pairs * (values[: len(rolling), -1] - rolling[:, -1])
    return values


def plain_chances(
    sets: PlainSets,
    banked: Floats,
    farkled: Floats,
    bank: Floats,
    values: Floats,
    to_go: Integers | None,
) -> Floats:
    """[turn, row, hand - 1, outcome] along the play that `plain_values` found from `bank`.

    The outcomes' chances are banked[row, turn, hand - 1, outcome] and farkled[turn, outcome], which
    repeat along the turns and the hands. The first outcome is the player's own win. Of equal plays,
    banking is taken, and the last of a set's options.
    """
    rows, hands, turns = values.shape
    chances = np.empty((turns, rows, hands, farkled.shape[1]))
    goals = np.full(turns, np.iinfo(np.int64).max) if to_go is None else np.array(to_go)
    banked, farkled, bank = (np.array(each, order="C") for each in (banked, farkled, bank))
    _follow(sets, banked, farkled, bank, values, goals, chances)
    return chances


@kernel
def _fill(
    sets: PlainSets,
    bank: Floats,
    farkle: Floats,
    won: Floats,
    to_go: Integers,
    values: Floats,
    rolling: Floats,
    best: Floats,
) -> None:
    rows, hands, turns = values.shape
    for row in range(rows - 2, -1, -1):
        for hand in range(hands - 1, -1, -1):
            value = values[row, hand]
            banked = bank[row, hand % bank.shape[1]]
            for turn in range(turns):
                value[turn] = sets.farkle[hand] * farkle[turn] + sets.wins[hand] * won[turn]
            for index in range(sets.first_set[hand], sets.first_set[hand + 1]):
                best[:] = -np.inf
                for option in range(sets.first_option[index], sets.first_option[index + 1]):
                    total, left = row + sets.options[option, 0], sets.options[option, 1]
                    above = min(total, rows - 1)
                    for turn in range(0 if len(to_go) else turns):
                        best[turn] = max(best[turn], values[above, left, turn])
                    for turn in range(len(to_go)):
                        if total <= to_go[turn]:
                            best[turn] = max(best[turn], values[above, left, turn])
                for turn in range(turns):
                    taken = best[turn] if best[turn] > -np.inf else farkle[turn]
                    value[turn] += sets.chances[index] * taken
            for turn in range(turns if len(rolling) else 0):
                rolling[row, hand, turn] = value[turn]
            if hand < hands - 1 or not sets.must_roll_hot_dice:
                for turn in range(turns):
                    value[turn] = max(value[turn], banked[turn])
            for turn in range(len(to_go)):
                if row >= to_go[turn]:
                    value[turn] = won[turn] if row == to_go[turn] else farkle[turn]


@kernel
def _follow(
    sets: PlainSets,
    banked: Floats,
    farkled: Floats,
    bank: Floats,
    values: Floats,
    to_go: Integers,
    chances: Floats,
) -> None:
    turns, rows, hands, outcomes = chances.shape
    for turn in range(turns):
        given = turn % len(farkled)
        for row in range(rows - 1, -1, -1):
            for hand in range(hands - 1, -1, -1):
                column = min(hand, bank.shape[1] - 1)
                may_bank = hand < hands - 1 or not sets.must_roll_hot_dice
                is_over = row >= min(to_go[turn], rows - 1)
                banks = is_over or (may_bank and bank[row, column, turn] >= values[row, hand, turn])
                for outcome in range(outcomes):
                    chance = banked[row, given, column, outcome] if banks else 0.0
                    chances[turn, row, hand, outcome] = chance
                if banks:
                    continue
                farkles = sets.farkle[hand]
                for index in range(sets.first_set[hand], sets.first_set[hand + 1]):
                    best, to_row, to_hand = -np.inf, -1, 0
                    for option in range(sets.first_option[index], sets.first_option[index + 1]):
                        total, left = row + sets.options[option, 0], sets.options[option, 1]
                        above = min(total, rows - 1)
                        if values[above, left, turn] >= best and total <= to_go[turn]:
                            best, to_row, to_hand = values[above, left, turn], above, left
                    if to_row < 0:
                        farkles += sets.chances[index]
                        continue
                    for outcome in range(outcomes):
                        taken = chances[turn, to_row, to_hand, outcome]
                        chances[turn, row, hand, outcome] += sets.chances[index] * taken
                chances[turn, row, hand, 0] += sets.wins[hand]
                for outcome in range(outcomes):
                    chances[turn, row, hand, outcome] += farkles * farkled[given, outcome]
