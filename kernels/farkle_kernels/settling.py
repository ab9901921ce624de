"""Every player's chances at the turn starts of a larger table, a stage at a time.

For a fixed play, with a[j] the chances if turn j banks and f[j] its chance of a farkle,

    v[j] = a[j] + f[j] * v[j + 1]

seen from the right player. Under a penalty, a farkle leads to a turn start whose chances are at
hand, and one best reply gives v[j]. With none, it hands the dice on with nothing changed, so the
turns of a *ring* depend on each other. The equations then have a closed form, and policy iteration
settles them: each round finds every turn's best reply to the latest values, until those replies
give the same values again. A ring that never gets there keeps the plays that left least to gain.

A seat with a given play keeps that, whatever the values.
"""

import numpy as np

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.replies import confirm, keep_to, list_waiting, reply
from farkle_kernels.rings import (
    MADE_FOR,
    MARK,
    RISK,
    Given,
    Rings,
    Room,
    Settled,
    signed_cell,
)
from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.signed import SMALLEST, difference
from farkle_kernels.simd import (
    LANES,
    Floats,
)
from farkle_kernels.turns.batch import (
    new_batch,
)
from farkle_kernels.turns.follow import Follower, new_follower
from farkle_kernels.turns.forward import new_reached
from farkle_kernels.turns.plays import REPLY

_ROUNDING = 1e-13  # of a chance, relative to itself
# After these rounds the players change their plays one at a time, since two who change together
# can pass each other for ever on their way to a stable pair. Each then has so many more goes.
_ROUNDS_TOGETHER, _GOES_ALONE = 5, 4


def settle(seats: tuple[ScoreSets, ...], rings: Rings, given: Given | None = None) -> Settled:
    """A ring in which no given play ever banks gets NaN, as does every one that can lead to it."""
    players, count, top = rings.cells.shape[1], len(rings.starts), int(rings.turns.top.max())
    replies, plays, best = np.empty((3, count, players + 3))
    room = Room(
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
    found = Settled(plays[:, MARK], *np.zeros((2, count)))
    _settle(seats, given, given and new_follower(top, seats, given.plays), room, found)
    return found


@kernel
def sign(cells: Floats, signed: Floats) -> None:
    """Fill the `Lines` of some cells."""
    for cell in range(len(cells)):
        signed[cell] = signed_cell(cells, cell)


@kernel
def _settle(
    seats: tuple[ScoreSets, ...],
    given: Given | None,
    follower: Follower | None,
    room: Room,
    found: Settled,
) -> None:
    rings, size = room.rings, room.rings.size
    for stage in range(len(rings.stages) - 1):
        first, end, has_replies = rings.stages[stage], rings.stages[stage + 1], False
        for ring in range(first, end):
            _open(room, ring)
        for round_ in range(_ROUNDS_TOGETHER + _GOES_ALONE * size):
            for own in range(len(seats)):
                count = list_waiting(room, first, end, own)
                if given is not None and follower is not None and given.plays[own].way != REPLY:
                    keep_to(seats[own], given.plays[own], given.turns, follower, room, count)
                    continue
                has_replies = True
                reply(seats[own], room, confirm(seats[own], room, count) if round_ else count)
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
def _open(room: Room, ring: int) -> None:
    """In a ring a farkle banks 0 steps, so its first guess continues those of 2 steps and 1."""
    rings, turns, cells = room.rings, room.rings.turns, room.rings.cells
    room.is_open[ring], room.least_regret[ring] = True, np.inf
    for turn in range(ring * rings.size, (ring + 1) * rings.size):
        room.holds[turn, 0], room.plays[turn, RISK] = np.inf, -1.0  # no reply or play as yet
        turns.frames[turn], turns.won[turn] = 0.0, 1.0
        for player in range(cells.shape[1] if rings.size > 1 else 0):
            near = cells[turns.origins[turn] + turns.lines.stride, player]
            far = cells[turns.origins[turn] + min(2, turns.top[turn]) * turns.lines.stride, player]
            cells[rings.farkled[turn], player] = min(near * (near / far), 1.0) if far > 0 else near


@helper
def _close(room: Room, ring: int, biases: Floats) -> None:
    rings = room.rings
    turns = range(ring * rings.size, (ring + 1) * rings.size)
    if room.is_open[ring]:
        for turn in turns:
            _copy(room.best[turn], room.plays[turn])
        _evaluate(room, ring)
    for turn in turns:
        rings.turns.lines.cells[rings.starts[turn]] = signed_cell(rings.cells, rings.starts[turn])
        if room.is_open[ring]:
            now = signed_cell(rings.cells, rings.farkled[turn])
            biases[turn] = difference(now, room.plays[turn, MADE_FOR])


@helper
def _hand_on(room: Room, turn: int) -> None:
    """Settle a turn that stands alone. Its farkle may lead to its own start, as that last was."""
    rings, players = room.rings, room.rings.cells.shape[1]
    room.is_open[turn], room.plays[turn, MARK] = False, room.replies[turn, MARK]
    for player in range(players):
        room.plays[turn, player] = _replied(room, turn, player)
    for player in range(players):
        rings.cells[rings.starts[turn], player] = room.plays[turn, player]


@helper
def _step(room: Room, ring: int, round_: int, has_replies: bool, regrets: Floats) -> None:
    """Close a ring if its plays are stable, and otherwise take up some of the replies."""
    rings, first = room.rings, ring * room.rings.size
    turns, has_plays = range(first, first + rings.size), room.plays[first, RISK] >= 0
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
def _evaluate(room: Room, ring: int) -> None:
    """The closed form. The chance that someone banks is summed, and not taken from 1."""
    cells, players = room.rings.cells, room.rings.size
    for j in range(players):
        start, total = room.rings.starts[ring * players + j], 0.0
        for player in range(players):
            chance, farkles = 0.0, 1.0
            for later in range(players):
                turn = ring * players + _around(j + later, players)
                chance += farkles * room.plays[turn, _around(player - later - 1 + players, players)]
                farkles *= room.plays[turn, RISK]
            cells[start, player] = chance
            total += chance
        for player in range(players):
            cells[start, player] /= total


@helper
def _around(place: int, players: int) -> int:
    """A place below twice the players, as one of theirs. A division would cost far more."""
    return place - players * (place >= players)


@helper
def _replied(room: Room, turn: int, player: int) -> float:
    """A player's chance, counted from the one with the dice, if that one takes up the reply."""
    cells = room.rings.cells
    column = (player if player else cells.shape[1]) - 1
    farkled = cells[room.rings.farkled[turn], column]
    return float(room.replies[turn, column] + room.replies[turn, RISK] * farkled)


@helper
def _gives_same(room: Room, turn: int) -> bool:
    cells, start, is_same = room.rings.cells, room.rings.starts[turn], True
    for player in range(cells.shape[1]):
        is_same &= not _differ(cells[start, player], _replied(room, turn, player))
    return is_same


@helper
def _gain(room: Room, turn: int) -> float:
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
