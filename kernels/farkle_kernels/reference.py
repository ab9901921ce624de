"""The turn pass as its equation reads, to check the fast one: every option of every state.

    V(t, n) = max(B(t), farkle[n] @ F + wins[n] * W + sum of chance * max of V(t + steps, left))

It takes nothing from the other kernels, and assumes nothing about the worths. A second pass can
then carry the chance of every outcome down along the best play.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farkle_kernels.compiling import kernel

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class PlainSets(NamedTuple):
    farkle: Floats  # [hand - 1, cause] the chance of each sort of farkle, from the plain one
    wins: Floats  # [hand - 1] the chance of a roll that wins at once
    first_set: Integers  # [hand] where each one's sets start, and the end of the last
    chances: Floats  # [set]
    first_option: Integers  # [set + 1]
    options: Integers  # [option, 2] steps, and the next hand - 1
    may_bank: NDArray[np.bool_]  # [hand - 1]
    must_bank: NDArray[np.bool_]  # [hand - 1] it has no sets, and farkles only if it cannot bank
    handed: Integers  # [hand - 1] the one that its bank offers, less 1
    order: Integers  # each hand - 1, after those that it leads to for no points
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

    It also takes bank[row, hand - 1, turn] and farkle[cause, turn], and fills any `rolling` with
    the worths of having to roll, laid out as V.
    """
    (hands, causes), turns = sets.farkle.shape, farkle.shape[-1]
    values, best = np.empty((len(bank), hands, turns)), np.empty(turns)
    values[-1], won = bank[-1], np.full(turns, won, np.float64)
    goals = np.empty(0, np.int64) if to_go is None else np.array(to_go)
    bank = np.array(bank, order="C").reshape(len(bank), -1, turns)
    rolling = values[:0] if rolling is None else rolling
    _fill(sets, bank, np.full((causes, turns), farkle), won, goals, values, rolling, best)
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

    The ends give banked[row, turn, hand - 1, outcome] and farkled[turn, cause, outcome], which
    repeat along the turns and the hands. The first outcome is the player's own win. Of equal plays,
    banking is taken, and the last of a set's options.
    """
    rows, hands, turns = values.shape
    chances = np.empty((turns, rows, hands, farkled.shape[-1]))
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
    rows, _, turns = values.shape
    for row in range(rows - 2, -1, -1):
        for hand in sets.order:
            value = values[row, hand]
            banked = bank[row, hand % bank.shape[1]]
            for turn in range(turns):
                value[turn] = sets.wins[hand] * won[turn]
            for cause in range(len(farkle)):
                for turn in range(turns):
                    value[turn] += sets.farkle[hand, cause] * farkle[cause, turn]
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
                    taken = best[turn] if best[turn] > -np.inf else farkle[0, turn]
                    value[turn] += sets.chances[index] * taken
            for turn in range(turns if len(rolling) else 0):
                rolling[row, hand, turn] = value[turn]
            for turn in range(turns if sets.may_bank[hand] else 0):
                if banked[turn] > (-np.inf if sets.must_bank[hand] else value[turn]):
                    value[turn] = banked[turn]
            for turn in range(len(to_go)):
                if row >= to_go[turn]:
                    value[turn] = won[turn] if row == to_go[turn] else farkle[0, turn]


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
    turns, rows, _, outcomes = chances.shape
    for turn in range(turns):
        given = turn % len(farkled)
        for row in range(rows - 1, -1, -1):
            for hand in sets.order:
                column, may_bank = min(hand, bank.shape[1] - 1), sets.may_bank[hand]
                is_over = row >= min(to_go[turn], rows - 1)
                banks = is_over or (may_bank and bank[row, column, turn] >= values[row, hand, turn])
                for outcome in range(outcomes):
                    chance = banked[row, given, column, outcome] if banks else 0.0
                    chances[turn, row, hand, outcome] = chance
                if banks:
                    continue
                stuck = 0.0  # the chance of a roll whose every keep passes the goal
                for index in range(sets.first_set[hand], sets.first_set[hand + 1]):
                    best, to_row, to_hand = -np.inf, -1, 0
                    for option in range(sets.first_option[index], sets.first_option[index + 1]):
                        total, left = row + sets.options[option, 0], sets.options[option, 1]
                        above = min(total, rows - 1)
                        if values[above, left, turn] >= best and total <= to_go[turn]:
                            best, to_row, to_hand = values[above, left, turn], above, left
                    if to_row < 0:
                        stuck += sets.chances[index]
                        continue
                    for outcome in range(outcomes):
                        taken = chances[turn, to_row, to_hand, outcome]
                        chances[turn, row, hand, outcome] += sets.chances[index] * taken
                chances[turn, row, hand, 0] += sets.wins[hand]
                for cause in range(sets.farkle.shape[1]):
                    share = sets.farkle[hand, cause] + stuck * (cause == 0)
                    for outcome in range(outcomes):
                        chances[turn, row, hand, outcome] += share * farkled[given, cause, outcome]
