"""The solitaire game, for many dice sets at once: the fewest turns that reach the goal, on average.

With E(s) those turns from a score of s, and 0 from the goal on,

    E(s) = 1 - the worth of a turn in which banking t is worth -E(s + t), and a farkle -E(s)

The sets share one graph of hands and differ only in its chances, so each takes a lane. `choose` has
one chance for all lanes, and packing its sets costs more than this whole game. As there, keeps that
are poorer than hot dice are passed over while no hand beats the full one.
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
_NEAR, _MOST_ROUNDS = 0.05, 12  # a guess that was farther off is tried again


class Solitaire(NamedTuple):
    """The arrays of a `TurnModel` but for its chances, and the limits of each score's turn.

    A hand's sets are in order of their richest option. Once one is sure to win, all the rest are.
    """

    may_bank: NDArray[np.bool_]  # [hand]
    order: Integers  # of the hands, in a backward pass
    reachable: NDArray[np.bool_]  # [row, hand]
    first_set: Integers  # [hand + 1]
    first_option: Integers  # [set]
    ends: Integers  # [2, set] where its options end, and where those poorer than hot dice begin
    cells: Integers  # [option] where it leads: its steps times the number of hands, plus its hand
    least: Integers  # [score] the least row that may be banked
    top: Integers  # [score] the row that banks the goal
    past_goal: int  # so many rows on, a win is sure: at once, or else by a winning roll alone


class Chances(NamedTuple):
    """What each lane has of its own."""

    sets: Floats  # [set, lane]
    farkle: Floats  # [hand, lane]
    at_goal: Floats  # [2, hand, lane] that a turn still ends in a farkle: on the goal, and past it


def after_die(leads_to: Integers, before: Floats, sides: Floats) -> Floats:
    """The chances [outcome, lane] with one more die, from before[roll, lane] and sides[side, lane].

    `leads_to` [roll, side] gives the outcomes. There are two spare ones, for -2 and -1.
    """
    after = np.zeros((leads_to.max() + 3, LANES))
    _add_die(leads_to, before, sides, after)
    return after


@kernel
def _add_die(leads_to: Integers, before: Floats, sides: Floats, after: Floats) -> None:
    for roll in range(len(leads_to)):
        for side in range(len(sides)):
            place = leads_to[roll, side] % len(after) * LANES
            thrown, chance = load(before, roll * LANES), load(sides, side * LANES)
            store(after, place, multiply_add(thrown, chance, load(after, place)))


def expected_turns(game: Solitaire, chances: Chances) -> Floats:
    """E(0) of each lane."""
    turns = np.zeros((len(game.top) + int(game.top.max()) + 2, LANES))
    table = np.empty(((int(game.top.max()) + game.past_goal) * len(game.may_bank), LANES))
    game = game._replace(cells=game.cells * LANES)
    _solve(game, chances, table, turns, np.empty((3, LANES)))
    return np.asarray(turns[0])


@kernel
def _solve(game: Solitaire, chances: Chances, table: Floats, turns: Floats, tries: Floats) -> None:
    """A pass is all but linear in the E(s) of its farkle, so two passes show where they meet."""
    for score in range(len(game.top) - 1, -1, -1):
        for lane in range(LANES):
            turns[score, lane] = max(2 * turns[score + 1, lane] - turns[score + 2, lane], 1.0)
        for _ in range(_MOST_ROUNDS):
            store(tries, 0, load(turns, score * LANES))
            for done in range(2):
                lost = multiply(splat(-1.0), load(tries, done * LANES))
                worth = _pass(game, chances, table, turns, score, lost)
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
    game: Solitaire, chances: Chances, table: Floats, turns: Floats, score: int, lost: Lanes
) -> Lanes:
    hands, top, full = len(game.may_bank), game.top[score], splat(0.0)
    won = (top + game.past_goal) * hands * LANES
    for past in range(game.past_goal):
        for hand in range(hands):
            risk = load(chances.at_goal, (min(past, 1) * hands + hand) * LANES)
            store(table, ((top + past) * hands + hand) * LANES, multiply(risk, lost))
    trusts_hot_dice = not game.past_goal  # and so more points never hurt
    for row in range(top - 1, -1, -1):
        start, bank = row * hands * LANES, multiply(splat(-1.0), load(turns, (score + row) * LANES))
        best_hand, trust = splat(-np.inf), np.uint64(trusts_hot_dice)
        for hand in game.order:
            if not game.reachable[row, hand]:
                continue
            worth = multiply(load(chances.farkle, hand * LANES), lost)
            for found in span(game.first_set[hand], game.first_set[hand + 1]):
                if start + game.cells[game.first_option[found]] >= won:
                    break  # a win is worth 0
                best = splat(-np.inf)
                for option in span(game.first_option[found], game.ends[trust, found]):
                    best = maximum(best, load(table, start + game.cells[option]))
                worth = multiply_add(load(chances.sets, found * np.uint64(LANES)), best, worth)
            if game.may_bank[hand] and row >= game.least[score]:
                worth = maximum(worth, bank)
            store(table, start + hand * LANES, worth)
            best_hand = maximum(best_hand, worth)
            if hand == hands - 1:
                full = worth
        trusts_hot_dice = trusts_hot_dice and not any_above(best_hand, full)
    return full
