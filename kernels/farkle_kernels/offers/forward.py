"""Under piggybacking: the passes that find how turns end, from the offers with which they begin.

`offered` [turn, total, hand] is the chance of each offer, and in row 0 that of a turn with none.
The turns share one banked score.
"""

from typing import NamedTuple

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.offers.moves import Moves
from farkle_kernels.offers.turn import BANKS, ROLLS, VALUES, Tables, Turns, cell_of, pass_turns
from farkle_kernels.policies.forward import Forward, forward_pass, mark_choices
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.simd import LANES, Floats, load
from farkle_kernels.ties import beats


class OfferEnds(NamedTuple):
    """The chance of each way for some turns to end."""

    farkle: Floats  # [turn]
    banks: Floats  # [turn, row, hand] short of the goal
    at_goal: Floats  # [turn]
    won: Floats  # [turn]


@kernel
def carry(moves: Moves, chances: Floats) -> None:
    """Carry chances[place, turn] along a tabulated policy's moves."""
    for move in range(len(moves.chances)):
        source, target = chances[moves.sources[move]], chances[moves.targets[move]]
        share = moves.chances[move]
        for turn in range(len(source)):
            target[turn] += share * source[turn]


@kernel
def add_best_ends(
    sets: ScoreSets,
    turns: Turns,
    tables: Tables,
    forward: Forward,
    offered: Floats,
    ends: OfferEnds,
) -> None:
    """By the solved game's choices. Each turn can roll in the row of its highest offer."""
    keys, banks, goal = tables.worths[VALUES], tables.worths[BANKS], ends.banks.shape[1]
    for first in range(0, len(offered), LANES):
        end = min(first + LANES, len(offered))
        top = pass_turns(sets, turns, tables, first, end)
        mark_choices(sets, keys, banks, LANES, forward, load(tables.frames, 0), goal, top)
        for cell in range((top + 1) * sets.row):
            forward.starts[cell] = 0.0
        for turn in range(first, end):
            _start(sets, tables.worths[ROLLS], offered, forward, ends, top, turn)
        forward_pass(sets, keys, forward, top)
        for turn in range(first, end):
            _end(sets, forward.reached, ends, top, turn)


@helper
def _start(
    sets: ScoreSets,
    rolls: Floats,
    offered: Floats,
    forward: Forward,
    ends: OfferEnds,
    top: int,
    turn: int,
) -> None:
    """A declined offer starts a fresh hand. A taker may bank after a full hand's free pair."""
    fresh = cell_of(sets, 0, sets.full - 1, turn % LANES)
    for row in range(min(offered.shape[1], top)):
        for hand in range(sets.full):
            cell, chance = cell_of(sets, row, hand, turn % LANES), offered[turn, row, hand]
            if not (row and beats(rolls[cell], False, rolls[fresh], False)):
                cell = fresh
            elif hand == sets.full - 1 and not forward.rolls[cell]:
                _bank(sets, ends, turn, row, hand, sets.again * chance)
                chance *= 1.0 - sets.again
            forward.starts[cell] += chance


@helper
def _end(sets: ScoreSets, reached: Floats, ends: OfferEnds, top: int, turn: int) -> None:
    lane = turn % LANES
    ends.farkle[turn] += reached[BANK * LANES + lane]
    for row in range(top):
        for hand in range(sets.full):
            _bank(sets, ends, turn, row, hand, reached[cell_of(sets, row, hand, lane)])
    last = reached[top * sets.row + BANK * LANES + lane]
    if sets.can_win:
        ends.won[turn] += last
    else:
        _bank(sets, ends, turn, top, 0, last)


@helper
def _bank(sets: ScoreSets, ends: OfferEnds, turn: int, row: int, hand: int, chance: float) -> None:
    """Under an exact finish, what passes the goal is a farkle."""
    goal = ends.banks.shape[1]
    if row < goal:
        ends.banks[turn, row, hand] += chance
    elif sets.past_goal and row > goal:
        ends.farkle[turn] += chance
    else:
        ends.at_goal[turn] += chance
