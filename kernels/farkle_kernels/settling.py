"""Every player's chances at the turn starts of a larger table, a stage at a time.

For a fixed play, with a[j] the chances if turn j banks and f[j] its chance of a farkle,

    v[j] = a[j] + f[j] * v[j + 1]

seen from the right player. Under a penalty, a farkle leads to a turn start whose chances are at
hand, and one best reply gives v[j]. With none, it hands the dice on with nothing changed, so the
turns of a *ring* depend on each other. The equations then have a closed form, and policy iteration
settles them: each round finds every turn's best reply to the latest values, until those replies
give the same values again. A ring that never gets there keeps the plays that left least to gain.

A *cell* holds everyone's chances as the next player sees them, so the player with the dice comes
last. A likely winner judges by the sum of the others' chances. Nothing is subtracted from 1, so
tiny chances keep their digits. A seat with a given play keeps that, whatever the values.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.records import record
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.signed import SMALLEST, difference
from farkle_kernels.simd import (
    LANES,
    Floats,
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
    Batch,
    Turns,
    bank_of,
    cell_of,
    cells_of_row,
    gains_of_row,
    hands_banked,
    load_turns,
    new_batch,
    rows_in_step,
    weights,
)
from farkle_kernels.turns.choose import choose, sparse_rows
from farkle_kernels.turns.follow import Follower, new_follower
from farkle_kernels.turns.forward import carry, forward, new_reached, start_fresh, take
from farkle_kernels.turns.plays import REPLY, Play, decide, mark_best

_ROUNDING = 1e-13  # of a chance, relative to itself
_MARGIN, _NO_GAIN = 1e-5, 1e-14  # see `_confirm`; both are relative to the turn's worth

# After these rounds the players change their plays one at a time, since two who change together
# can pass each other for ever on their way to a stable pair. Each then has so many more goes.
_ROUNDS_TOGETHER, _GOES_ALONE = 5, 4

# An outcome has each player's chance through the banks, and then these.
_RISK = -3  # the chance of a farkle
_MARK, _MADE_FOR = -2, -1  # its mark, and the signed cell after a farkle that it was made for


@record
class Rings(NamedTuple):
    """Rings in stages, none of which reads a later one's cells for anything but a penalty.

    Turn j of ring r is number `r * size + j`. Under a penalty each turn stands alone, as a ring of
    size 1 whose farkle leads out of it.
    """

    cells: Floats  # [cell, player] in Fortran order. Those of the turns' starts are filled in
    turns: Turns  # their lines have each cell as one signed chance
    starts: Integers  # [turn] its own cell
    farkled: Integers  # [turn] the cell that its farkle leads to
    seats: Integers  # [turn] whose dice and play it has
    size: int
    stages: Integers  # [stage + 1] where each starts among the rings
    is_rough: bool  # whether replies prune on trust that more points never hurt


@record
class Given(NamedTuple):
    """How the seats play, unless all play their best."""

    plays: tuple[Play, ...]
    turns: Integers  # [turn] which of its seat's


@record
class Settled(NamedTuple):
    """By turn. The last two are 0 but in a ring with no stable play."""

    marks: Floats  # the mean of the `weights` of its play's ends, by which that play is known
    regrets: Floats  # what the player could gain
    biases: Floats  # how much more a farkle was worth when the play was made


@record
class _Room(NamedTuple):
    rings: Rings
    replies: Floats  # [turn, outcome]
    holds: Floats  # [turn, 2] the least and most worth of a farkle for which a reply is the best
    plays: Floats  # [turn, outcome] of the plays that the cells now hold
    best: Floats  # the same for those with the least regret so far
    least_regret: Floats  # [ring] that regret
    is_open: NDArray[np.bool_]  # [ring]
    waiting: Integers  # the turns whose replies are in doubt
    outcomes: Floats  # flat [player and then the mark, lane]
    batch: Batch
    reached: Floats


def settle(seats: tuple[ScoreSets, ...], rings: Rings, given: Given | None = None) -> Settled:
    """A ring in which no given play ever banks gets NaN, as does every one that can lead to it."""
    players, count, top = rings.cells.shape[1], len(rings.starts), int(rings.turns.top.max())
    replies, plays, best = np.empty((3, count, players + 3))
    room = _Room(
        rings,
        replies,
        np.empty((count, 2)),
        plays,
        best,
        np.empty(count // rings.size),
        np.empty(count // rings.size, bool),
        np.empty(count, np.int64),
        np.empty((players + 1) * LANES),
        new_batch(top, *seats),
        new_reached(top, *seats),
    )
    found = Settled(plays[:, _MARK], *np.zeros((2, count)))
    _settle(seats, given, given and new_follower(top, seats, given.plays), room, found)
    return found


@kernel
def sign(cells: Floats, signed: Floats) -> None:
    """Fill the `Lines` of some cells."""
    for cell in range(len(cells)):
        signed[cell] = _signed(cells, cell)


@kernel
def _settle(
    seats: tuple[ScoreSets, ...],
    given: Given | None,
    follower: Follower | None,
    room: _Room,
    found: Settled,
) -> None:
    rings, size = room.rings, room.rings.size
    for stage in range(len(rings.stages) - 1):
        first, end, has_replies = rings.stages[stage], rings.stages[stage + 1], False
        for ring in range(first, end):
            _open(room, ring)
        for round_ in range(_ROUNDS_TOGETHER + _GOES_ALONE * size):
            for own in range(len(seats)):
                count = _list_waiting(room, first, end, own)
                if given is not None and follower is not None and given.plays[own].way != REPLY:
                    _keep_to(seats[own], given.plays[own], given.turns, follower, room, count)
                    continue
                has_replies = True
                _reply(seats[own], room, _confirm(seats[own], room, count) if round_ else count)
            is_open = False
            for ring in range(first, end):
                if size == 1:
                    _hand_on(room, ring)
                elif room.is_open[ring]:
                    _step(room, ring, round_, has_replies, found.regrets)
                    is_open |= room.is_open[ring]
            if not is_open:
                break
        for ring in range(first, end):
            _close(room, ring, found.biases)


@helper
def _signed(cells: Floats, cell: int) -> float:
    wins, loses = _worth(cells, cell, 0.0), -_worth(cells, cell, 1.0)
    return abs(loses) if loses <= wins else -abs(wins)


@helper
def _worth(cells: Floats, cell: int, frame: float) -> float:
    """What a cell is worth to the player with the dice."""
    own, total = cells.shape[1] - 1, 0.0
    if not frame:
        return float(cells[np.uint64(cell), own])
    for player in range(own):
        total -= cells[np.uint64(cell), player]
    return total


@helper
def _farkle(rings: Rings, turn: int) -> float:
    return _worth(rings.cells, rings.farkled[turn], rings.turns.frames[turn])


@helper
def _open(room: _Room, ring: int) -> None:
    """In a ring a farkle banks 0 steps, so its first guess continues those of 2 steps and 1."""
    rings, turns, cells = room.rings, room.rings.turns, room.rings.cells
    room.is_open[ring], room.least_regret[ring] = True, np.inf
    for turn in range(ring * rings.size, (ring + 1) * rings.size):
        room.holds[turn, 0], room.plays[turn, _RISK] = np.inf, -1.0  # no reply or play as yet
        turns.frames[turn], turns.won[turn] = 0.0, 1.0
        for player in range(cells.shape[1] if rings.size > 1 else 0):
            near = cells[turns.origins[turn] + turns.lines.stride, player]
            far = cells[turns.origins[turn] + min(2, turns.top[turn]) * turns.lines.stride, player]
            cells[rings.farkled[turn], player] = min(near * (near / far), 1.0) if far > 0 else near


@helper
def _close(room: _Room, ring: int, biases: Floats) -> None:
    rings = room.rings
    turns = range(ring * rings.size, (ring + 1) * rings.size)
    if room.is_open[ring]:
        for turn in turns:
            _copy(room.best[turn], room.plays[turn])
        _evaluate(room, ring)
    for turn in turns:
        rings.turns.lines.cells[rings.starts[turn]] = _signed(rings.cells, rings.starts[turn])
        if room.is_open[ring]:
            now = _signed(rings.cells, rings.farkled[turn])
            biases[turn] = difference(now, room.plays[turn, _MADE_FOR])


@helper
def _list_waiting(room: _Room, first: int, end: int, own: int) -> int:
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
            if not room.holds[turn, 0] <= _farkle(rings, turn) <= room.holds[turn, 1]:
                room.waiting[listed] = turn
                listed += 1
    return listed


@helper
def _confirm(sets: ScoreSets, room: _Room, count: int) -> int:
    """Strike off the waiting turns whose replies still hold, and return how many are left.

    A turn's worth is convex in that of its farkle, and a fixed play's is linear. So a reply that is
    the best at two worths is so between them, which takes only a pass of `choose` to show. The
    second lies a margin beyond the one wanted: then a change of play on the way gains far more than
    rounding can hide, unless its state is all but never reached.
    """
    turns, batch, left = room.rings.turns, room.batch, 0
    for turn in room.waiting[:count]:
        farkle = _farkle(room.rings, turn)
        margin = _MARGIN * max(abs(farkle), abs(_reply_worth(room, turn, farkle)))
        turns.farkle[turn] = farkle + (2 * margin if farkle > room.holds[turn, 0] else -2 * margin)
    for first in range(0, count, LANES):
        choose(sets, turns.lines, batch, _load(room, first, count), 0)
        for lane in range(min(LANES, count - first)):
            turn, best = batch.turns[lane], batch.table[cell_of(sets, 0, sets.full, lane)]
            gain = best - _reply_worth(room, turn, turns.farkle[turn])
            if gain <= _NO_GAIN * abs(best) and room.holds[turn, 0] < np.inf:
                shown = (turns.farkle[turn] + _farkle(room.rings, turn)) / 2
                room.holds[turn, int(shown > room.holds[turn, 0])] = shown
            else:
                room.waiting[left] = turn
                left += 1
    return left


@helper
def _reply(sets: ScoreSets, room: _Room, count: int) -> None:
    """Only equal plays tie, since those that are near for their player differ for the others."""
    turns = room.rings.turns
    for turn in room.waiting[:count]:
        turns.farkle[turn] = room.holds[turn, 0] = room.holds[turn, 1] = _farkle(room.rings, turn)
        room.replies[turn, _MADE_FOR] = _signed(room.rings.cells, room.rings.farkled[turn])
    for first in range(0, count, LANES):
        top = _load(room, first, count)
        last = choose(sets, turns.lines, room.batch, top, 0, room.rings.is_rough)
        mark_best(sets, room.batch, last, sparse_rows(sets, 0), 0.0)
        start_fresh(sets, room.reached)
        _add_up(sets, room, last, forward(sets, room.batch, room.reached, last, 0.0, 0.0))


@helper
def _keep_to(
    sets: ScoreSets, play: Play, turns: Integers, follower: Follower, room: _Room, count: int
) -> None:
    """`_reply`, by a given play, which holds for any worth of a farkle."""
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
def _add_up(sets: ScoreSets, room: _Room, last: int, highest: int) -> None:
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
        room.replies[batch.turns[lane], _MARK] = outcomes[players * LANES + lane]
        room.replies[batch.turns[lane], _RISK] = room.reached[cell_of(sets, 0, BANK, lane)]
        for player in range(players):
            room.replies[batch.turns[lane], player] = outcomes[player * LANES + lane]
    take(room.reached, cell_of(sets, 0, BANK, 0))


@helper
def _add_banks(room: _Room, banks: Lanes, origins: Integers, shift: int) -> None:
    cells, none = room.rings.cells, splat(0.0)
    for player in range(cells.shape[1]):
        chance = where_above(banks, none, gather(cells, origins, player * len(cells) + shift), none)
        total = multiply_add(banks, chance, load(room.outcomes, player * LANES))
        store(room.outcomes, player * LANES, total)


@helper
def _load(room: _Room, first: int, count: int) -> int:
    for lane in range(LANES):
        room.batch.turns[lane] = room.waiting[min(first + lane, count - 1)]
    return load_turns(room.rings.turns, room.batch)


@helper
def _reply_worth(room: _Room, turn: int, farkle: float) -> float:
    banked = _worth(room.replies[:, :_RISK], turn, room.rings.turns.frames[turn])
    return float(banked + room.replies[turn, _RISK] * farkle)


@helper
def _hand_on(room: _Room, turn: int) -> None:
    """Settle a turn that stands alone. Its farkle may lead to its own start, as that last was."""
    rings, players = room.rings, room.rings.cells.shape[1]
    room.is_open[turn], room.plays[turn, _MARK] = False, room.replies[turn, _MARK]
    for player in range(players):
        room.plays[turn, player] = _replied(room, turn, player)
    for player in range(players):
        rings.cells[rings.starts[turn], player] = room.plays[turn, player]


@helper
def _step(room: _Room, ring: int, round_: int, has_replies: bool, regrets: Floats) -> None:
    """Close a ring if its plays are stable, and otherwise take up some of the replies."""
    rings, first = room.rings, ring * room.rings.size
    turns, has_plays = range(first, first + rings.size), room.plays[first, _RISK] >= 0
    if has_plays:
        regret, is_same = 0.0, True
        for turn in turns:
            regret = max(regret, _gain(room, turn))
            is_same &= _gives_same(room, turn)
        # Plays that tie for their player may differ for the others, and rounding picks among them.
        if is_same or (regret == 0 and round_ >= _ROUNDS_TOGETHER):
            room.is_open[ring], regrets[first : first + rings.size] = False, 0.0
            return
        if regret < room.least_regret[ring]:
            room.least_regret[ring] = regret
            for turn in turns:
                regrets[turn] = _gain(room, turn)
                _copy(room.plays[turn], room.best[turn])
    # Where scores are level, several turns of a ring are one turn start, with one play.
    chosen, banks = rings.starts[first + round_ % rings.size], False
    for turn in turns:
        changes = round_ < _ROUNDS_TOGETHER or rings.starts[turn] == chosen
        for player in range(rings.size):
            banks |= (room.replies if changes else room.plays)[turn, player] > 0
    if banks or not has_replies:
        for turn in turns:
            if round_ < _ROUNDS_TOGETHER or rings.starts[turn] == chosen:
                _copy(room.replies[turn], room.plays[turn])
        _evaluate(room, ring)
        room.is_open[ring] = has_replies
    elif not has_plays:
        # A game in which all wait for the others has no winner. Make the farkle worthless.
        for turn in turns:
            for player in range(rings.size):
                rings.cells[rings.farkled[turn], player] = player == 0


@helper
def _evaluate(room: _Room, ring: int) -> None:
    """The closed form. The chance that someone banks is summed, and not taken from 1."""
    cells, players = room.rings.cells, room.rings.size
    for j in range(players):
        start, total = room.rings.starts[ring * players + j], 0.0
        for player in range(players):
            chance, farkles = 0.0, 1.0
            for later in range(players):
                turn = ring * players + _around(j + later, players)
                chance += farkles * room.plays[turn, _around(player - later - 1 + players, players)]
                farkles *= room.plays[turn, _RISK]
            cells[start, player] = chance
            total += chance
        for player in range(players):
            cells[start, player] /= total


@helper
def _around(place: int, players: int) -> int:
    """A place below twice the players, as one of theirs. A division would cost far more."""
    return place - players * (place >= players)


@helper
def _replied(room: _Room, turn: int, player: int) -> float:
    """A player's chance, counted from the one with the dice, if that one takes up the reply."""
    cells = room.rings.cells
    column = (player if player else cells.shape[1]) - 1
    farkled = cells[room.rings.farkled[turn], column]
    return float(room.replies[turn, column] + room.replies[turn, _RISK] * farkled)


@helper
def _gives_same(room: _Room, turn: int) -> bool:
    cells, start, is_same = room.rings.cells, room.rings.starts[turn], True
    for player in range(cells.shape[1]):
        is_same &= not _differ(cells[start, player], _replied(room, turn, player))
    return is_same


@helper
def _gain(room: _Room, turn: int) -> float:
    """What the reply gains for its player, or 0 if that may be rounding."""
    cells, start = room.rings.cells, room.rings.starts[turn]
    worse, better = cells[start, 0], _replied(room, turn, 0)
    if worse > 0.5:
        worse = better = 0.0
        for player in range(1, cells.shape[1]):
            worse -= cells[start, player]
            better -= _replied(room, turn, player)
    return float(better - worse) if better > worse and _differ(better, worse) else 0.0


@helper
def _differ(a: float, b: float) -> bool:
    return not abs(a - b) <= _ROUNDING * max(abs(a), abs(b), SMALLEST)


@helper
def _copy(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]
