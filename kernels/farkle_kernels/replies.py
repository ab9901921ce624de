"""Each turn's best reply to the chances that its ends lead to, and what that gives every player."""

import numpy as np

from farkle_kernels.compiling import helper
from farkle_kernels.rings import (
    MADE_FOR,
    MARK,
    RISK,
    Room,
    cell_worth,
    farkle_worth,
    signed_cell,
)
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Integers,
    Lanes,
    any_above,
    gather,
    load,
    multiply_add,
    splat,
    store,
    store_integers,
    where_above,
)
from farkle_kernels.turns.batch import (
    bank_of,
    cell_of,
    cells_of_row,
    gains_of_row,
    hands_banked,
    load_turns,
    rows_in_step,
    weights,
)
from farkle_kernels.turns.choose import choose, sparse_rows
from farkle_kernels.turns.follow import Follower
from farkle_kernels.turns.forward import carry, forward, start_fresh, take
from farkle_kernels.turns.plays import Play, decide, mark_best

_MARGIN, _NO_GAIN = 1e-5, 1e-14  # see `confirm`; both are relative to the turn's worth


@helper
def list_waiting(room: Room, first: int, end: int, own: int) -> int:
    """List a seat's turns whose farkle has a new worth, with neighbours' like turns together."""
    rings, turns, listed = room.rings, room.rings.turns, 0
    for j in range(rings.size):
        for ring in range(first, end):
            turn = ring * rings.size + j
            if not room.is_open[ring] or rings.seats[turn] != own:
                continue
            frame = 1.0 * (rings.cells[rings.starts[turn], 0] > 0.5)
            if frame != turns.frames[turn] and room.holds[turn, 0] > -np.inf:
                turns.frames[turn], turns.won[turn], room.holds[turn, 0] = frame, 1 - frame, np.inf
            if not room.holds[turn, 0] <= farkle_worth(rings, turn) <= room.holds[turn, 1]:
                room.waiting[listed] = turn
                listed += 1
    return listed


@helper
def confirm(sets: ScoreSets, room: Room, count: int) -> int:
    """Strike off the waiting turns whose replies still hold, and return how many are left.

    A turn's worth is convex in that of its farkle, and a fixed play's is linear. So a reply that is
    the best at two worths is so between them, which takes only a pass of `choose` to show. The
    second lies a margin beyond the one wanted: then a change of play on the way gains far more than
    rounding can hide, unless its state is all but never reached.
    """
    turns, batch, left = room.rings.turns, room.batch, 0
    for turn in room.waiting[:count]:
        farkle = farkle_worth(room.rings, turn)
        margin = _MARGIN * max(abs(farkle), abs(_reply_worth(room, turn, farkle)))
        turns.farkle[turn] = farkle + (2 * margin if farkle > room.holds[turn, 0] else -2 * margin)
    for first in range(0, count, LANES):
        choose(sets, turns.lines, batch, _load(room, first, count), 0)
        for lane in range(min(LANES, count - first)):
            turn, best = batch.turns[lane], batch.table[cell_of(sets, 0, sets.full, lane)]
            gain = best - _reply_worth(room, turn, turns.farkle[turn])
            if gain <= _NO_GAIN * abs(best) and room.holds[turn, 0] < np.inf:
                shown = (turns.farkle[turn] + farkle_worth(room.rings, turn)) / 2
                room.holds[turn, int(shown > room.holds[turn, 0])] = shown
            else:
                room.waiting[left] = turn
                left += 1
    return left


@helper
def reply(sets: ScoreSets, room: Room, count: int) -> None:
    """Only equal plays tie, since those that are near for their player differ for the others."""
    turns = room.rings.turns
    for turn in room.waiting[:count]:
        turns.farkle[turn] = room.holds[turn, 0] = room.holds[turn, 1] = farkle_worth(
            room.rings, turn
        )
        room.replies[turn, MADE_FOR] = signed_cell(room.rings.cells, room.rings.farkled[turn])
    for first in range(0, count, LANES):
        top = _load(room, first, count)
        last = choose(sets, turns.lines, room.batch, top, 0, room.rings.is_rough)
        mark_best(sets, room.batch, last, sparse_rows(sets, 0), 0.0)
        start_fresh(sets, room.reached)
        _add_up(sets, room, last, forward(sets, room.batch, room.reached, last, 0.0, 0.0))


@helper
def keep_to(
    sets: ScoreSets, play: Play, turns: Integers, follower: Follower, room: Room, count: int
) -> None:
    """`reply`, by a given play, which holds for any worth of a farkle."""
    for first in range(0, count, LANES):
        _load(room, first, count)
        for lane in range(LANES):
            turn = room.batch.turns[lane]
            follower.keys.turns[lane] = turns[turn]
            room.holds[turn, 0], room.holds[turn, 1] = -np.inf, np.inf
        last = decide(sets, play, follower.keys, 0)
        if sets.banks:
            start_fresh(sets, room.reached)
        _add_up(sets, room, last, carry(sets, play, follower, room.reached, last, 0.0))


@helper
def _add_up(sets: ScoreSets, room: Room, last: int, highest: int) -> None:
    """Turn the ends of a batch's turns into their outcomes."""
    batch, outcomes, players, none = (
        room.batch,
        room.outcomes,
        room.rings.cells.shape[1],
        splat(0.0),
    )
    lines = room.rings.turns.lines
    for player in range(players):
        store(outcomes, player * LANES, none)
    if sets.can_win and highest == last:
        store(outcomes, (players - 1) * LANES, take(room.reached, cell_of(sets, last, BANK, 0)))
    (first, end), marks = rows_in_step(sets, lines, batch), none
    for row in range(1, highest + 1):
        for hand in range(1 if row == last else hands_banked(sets)):
            column = BANK if row == last else bank_of(sets, hand + 1)
            banks = take(room.reached, cell_of(sets, row, column, 0))
            if not any_above(banks, none):
                continue
            gains = gains_of_row(lines, batch, row)
            marks = multiply_add(banks, weights(sets, batch, row, hand, gains), marks)
            if first <= row < end:
                _add_banks(room, banks, batch.origins, row * lines.stride + sets.handed[hand])
            else:
                store_integers(batch.cursors, 0, cells_of_row(sets, lines, batch, gains))
                _add_banks(room, banks, batch.cursors, sets.handed[hand])
    for cause in range(sets.causes.shape[1]):
        lost = take(room.reached, cell_of(sets, 0, sets.lost + cause, 0))
        _add_banks(room, lost, batch.causes, cause)
    store(outcomes, players * LANES, marks)
    for lane in range(LANES):
        room.replies[batch.turns[lane], MARK] = outcomes[players * LANES + lane]
        room.replies[batch.turns[lane], RISK] = room.reached[cell_of(sets, 0, BANK, lane)]
        for player in range(players):
            room.replies[batch.turns[lane], player] = outcomes[player * LANES + lane]
    take(room.reached, cell_of(sets, 0, BANK, 0))


@helper
def _add_banks(room: Room, banks: Lanes, origins: Integers, shift: int) -> None:
    cells, none = room.rings.cells, splat(0.0)
    for player in range(cells.shape[1]):
        chance = where_above(banks, none, gather(cells, origins, player * len(cells) + shift), none)
        total = multiply_add(banks, chance, load(room.outcomes, player * LANES))
        store(room.outcomes, player * LANES, total)


@helper
def _load(room: Room, first: int, count: int) -> int:
    for lane in range(LANES):
        room.batch.turns[lane] = room.waiting[min(first + lane, count - 1)]
    return load_turns(room.rings.turns, room.batch)


@helper
def _reply_worth(room: Room, turn: int, farkle: float) -> float:
    banked = cell_worth(room.replies[:, :RISK], turn, room.rings.turns.frames[turn])
    return float(banked + room.replies[turn, RISK] * farkle)
