"""The fewest turns in which a lone player can expect to reach the goal, for many dice sets at once.

With E(s) those turns from a score of s, and 0 from the goal on,

    E(s) = 1 - the worth of a turn in which banking t is worth -E(s + t), and a farkle -E(s)

The sets share one graph of hands and differ only in its chances, so each takes a lane. As in
`turn`, keeps that are poorer than hot dice are passed over while no hand beats the full one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    Lanes,
    any_above,
    load,
    maximum,
    multiply,
    multiply_add,
    span,
    splat,
    store,
)

_LEAST_BANK_CHANCE = 1e-9
_NEAR, _MOST_ROUNDS = 0.05, 4  # a guess that was farther off is tried again


class Race(NamedTuple):
    """The arrays of a `TurnModel` but for its chances, and the limits of each score's turn.

    A hand's sets are in order of their richest option. Once one reaches the goal, all the rest do.
    """

    may_bank: NDArray[np.bool_]  # [hand]
    reachable: NDArray[np.bool_]  # [row, hand]
    first_set: Integers  # [hand + 1]
    first_option: Integers  # [set]
    ends: Integers  # [2, set] where its options end, and where those poorer than hot dice begin
    cells: Integers  # [option] where it leads: its steps times the number of hands, plus its hand
    least: Integers  # [score] the least row that may be banked
    top: Integers  # [score] the row that banks the goal


def expected_turns(race: Race, chances: Floats, farkle: Floats) -> Floats:
    """E(0) of each lane, from chances[set, lane] and farkle[hand, lane]."""
    turns = np.zeros((len(race.top) + int(race.top.max()) + 2, LANES))
    table = np.empty(((int(race.top.max()) + 1) * len(farkle), LANES))
    _race(
        race._replace(cells=race.cells * LANES), chances, farkle, table, turns, np.empty((3, LANES))
    )
    return np.asarray(turns[0])


@kernel
def _race(
    race: Race, chances: Floats, farkle: Floats, table: Floats, turns: Floats, tries: Floats
) -> None:
    """A pass is all but linear in the E(s) of its farkle, so two passes show where they meet."""
    for score in range(len(race.top) - 1, -1, -1):
        for lane in range(LANES):
            turns[score, lane] = max(2 * turns[score + 1, lane] - turns[score + 2, lane], 1.0)
        for _ in range(_MOST_ROUNDS):
            store(tries, 0, load(turns, score * LANES))
            for done in range(2):
                lost = multiply(splat(-1.0), load(tries, done * LANES))
                worth = _pass(race, chances, farkle, table, turns, score, lost)
                store(tries, (done + 1) * LANES, multiply_add(splat(-1.0), worth, splat(1.0)))
            if _extrapolate(tries, turns[score]) < _NEAR:
                break


@helper
def _extrapolate(tries: Floats, turns: Floats) -> float:
    """Aitken's step from three tries in each lane. Returns the largest relative move."""
    moved = 0.0
    for lane in range(LANES):
        first, second = tries[1, lane] - tries[0, lane], tries[2, lane] - tries[1, lane]
        risk = min(max(second / first, 0.0), 1 - _LEAST_BANK_CHANCE) if abs(first) > 1e-12 else 0.0
        turns[lane] = tries[1, lane] + second / (1 - risk)
        moved = max(moved, abs(turns[lane] / tries[0, lane] - 1))
    return moved


@helper
def _pass(
    race: Race,
    chances: Floats,
    farkle: Floats,
    table: Floats,
    turns: Floats,
    score: int,
    lost: Lanes,
) -> Lanes:
    hands, top = len(farkle), race.top[score]
    last, worth = top * hands * LANES, splat(0.0)
    store(table, last, worth)
    full, trusts_hot_dice = worth, race.may_bank[hands - 1]
    for row in range(top - 1, -1, -1):
        start, bank = row * hands * LANES, multiply(splat(-1.0), load(turns, (score + row) * LANES))
        best_hand, trust = splat(-np.inf), np.uint64(trusts_hot_dice)
        for hand in range(hands):
            if not race.reachable[row, hand]:
                continue
            worth = multiply(load(farkle, hand * LANES), lost)
            for found in span(race.first_set[hand], race.first_set[hand + 1]):
                if start + race.cells[race.first_option[found]] >= last:
                    break  # the goal is worth 0
                best = splat(-np.inf)
                for option in span(race.first_option[found], race.ends[trust, found]):
                    best = maximum(best, load(table, min(start + race.cells[option], last)))
                worth = multiply_add(load(chances, found * np.uint64(LANES)), best, worth)
            if race.may_bank[hand] and row >= race.least[score]:
                worth = maximum(worth, bank)
            store(table, start + hand * LANES, worth)
            best_hand = maximum(best_hand, worth)
        if race.reachable[row, hands - 1]:
            full = worth
        trusts_hot_dice = trusts_hot_dice and not any_above(best_hand, full)
    return worth
