"""Rings of turn starts, settled by policy iteration.

A farkle hands the dice on with no score changed, so the turns of a ring depend on each other. For
fixed plays, with a[j] the chances if turn j banks and f[j] its chance of a farkle,

    v[j] = a[j] + f[j] * v[j + 1]

seen from the right player, which has a closed form. Each round finds every turn's best reply to
the latest values, and a ring is settled once those replies give the same values again. A ring that
never gets there keeps the plays that left the least to gain.

A *cell* holds everyone's chances as the next player sees them, so the player with the dice comes
last. A turn's start is the cell that the turn before it reaches by a farkle: row 0 of that turn.
A likely winner judges by the sum of the others' chances. Nothing is subtracted from 1, so tiny
chances keep their digits. A seat with a given play keeps that, whatever the values.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.compiling import helper, kernel
from farkle_kernels.score_sets import BANK, ScoreSets
from farkle_kernels.simd import (
    LANES,
    Floats,
    Integers,
    any_above,
    gather,
    load,
    multiply,
    multiply_add,
    splat,
    store,
    store_integers,
    where_above,
)
from farkle_kernels.turns.batch import (
    Batch,
    Lines,
    Turns,
    cell_of,
    cells_of_row,
    load_turns,
    new_batch,
)
from farkle_kernels.turns.choose import choose, sparse_rows
from farkle_kernels.turns.follow import Follower, new_follower
from farkle_kernels.turns.forward import carry, forward, new_reached, take
from farkle_kernels.turns.plays import REPLY, Play, decide, mark_best

_ROUNDING = 1e-13  # of a chance, relative to itself
_MARGIN, _NO_GAIN = 1e-5, 1e-14  # see `_confirm`; both are relative to the turn's worth
_LEAST = 1e-290  # float64 runs out of digits soon after

# After these rounds the players change their plays one at a time, since two who change together
# can pass each other for ever on their way to a stable pair. Each then has so many more goes.
_ROUNDS_TOGETHER, _GOES_ALONE = 5, 4


class Rings(NamedTuple):
    """Rings in stages. Those of one stage read only their own cells and those of earlier ones."""

    cells: Floats  # [cell, player] each ring's own are filled in
    origins: Integers  # [ring, turn]
    goal: Integers  # [ring, turn]
    least: Integers  # [ring, turn]
    top: Integers  # [ring, turn]
    seats: Integers  # [ring, turn] whose dice and play it has
    stages: Integers  # [stage + 1] where each starts among the rings


class Given(NamedTuple):
    """How the seats play, unless all play their best."""

    plays: tuple[Play, ...]
    turns: Integers  # [ring, turn] which of its seat's


class _Stage(NamedTuple):
    """Room for one stage. Turn j of its ring r is number `r * players + j`."""

    cells: Floats
    turns: Turns  # their lines have each cell as one signed chance
    seats: Integers  # [turn]
    replies: Floats  # [turn, player + 1] outcomes, which end in the chance of a farkle
    holds: Floats  # [turn, 2] the least and most worth of a farkle for which a reply is the best
    plays: Floats  # the same for the plays that the cells now hold
    best: Floats  # [turn, player] the cells of the plays with the least regret so far
    least_regret: Floats  # [ring] that regret
    is_open: NDArray[np.bool_]  # [ring]
    waiting: Integers  # the turns whose replies are in doubt
    outcomes: Floats  # flat [player, lane]
    batch: Batch
    reached: Floats


def settle(seats: tuple[ScoreSets, ...], rings: Rings, given: Given | None = None) -> Floats:
    """Fill the rings' cells. Returns [ring, turn] what its player could gain: 0 if it is stable.

    A ring in which no given play ever banks gets NaN, as then does every one that can lead to it.
    """
    players, size = rings.cells.shape[1], int(np.diff(rings.stages).max())
    count, top = size * players, int(rings.top.max())
    origins, goal, least, tops, own, waiting = np.empty((6, count), np.int64)
    lines, ends = Lines(np.empty(len(rings.cells))), np.empty((3, count))
    stage = _Stage(
        rings.cells,
        Turns(lines, origins, origins, goal, least, tops, *ends),
        own,
        np.empty((count, players + 1)),
        np.empty((count, 2)),
        np.empty((count, players + 1)),
        np.empty((count, players)),
        np.empty(size),
        np.empty(size, bool),
        waiting,
        np.empty(players * LANES),
        new_batch(top, *seats),
        new_reached(top, *seats),
    )
    regrets = np.zeros(rings.origins.shape)
    _settle(seats, rings, given, given and new_follower(top, seats, given.plays), stage, regrets)
    return regrets


@kernel
def _settle(
    seats: tuple[ScoreSets, ...],
    rings: Rings,
    given: Given | None,
    follower: Follower | None,
    stage: _Stage,
    regrets: Floats,
) -> None:
    players = rings.cells.shape[1]
    for cell in range(len(rings.cells)):
        _sign(stage, cell)
    for index in range(len(rings.stages) - 1):
        first, count = rings.stages[index], rings.stages[index + 1] - rings.stages[index]
        has_replies = False
        for ring in range(count):
            _open(rings, stage, first + ring, ring)
        for round_ in range(_ROUNDS_TOGETHER + _GOES_ALONE * players):
            for own in range(len(seats)):
                waiting = _list_waiting(stage, count, own)
                if given is not None and follower is not None and given.plays[own].way != REPLY:
                    turns = given.turns[first:]
                    _keep_to(seats[own], given.plays[own], turns, follower, stage, waiting)
                    continue
                has_replies = True
                waiting = _confirm(seats[own], stage, waiting) if round_ else waiting
                _reply(seats[own], stage, waiting)
            for ring in range(count):
                if stage.is_open[ring]:
                    _step(stage, ring, round_, has_replies, regrets[first + ring])
        for turn in range(count * players):
            if stage.is_open[turn // players]:
                _copy(stage.best[turn], rings.cells[stage.turns.origins[turn]])
            _sign(stage, stage.turns.origins[turn])


@helper
def _sign(stage: _Stage, cell: int) -> None:
    wins, loses = _worth(stage.cells, cell, 0.0), -_worth(stage.cells, cell, 1.0)
    stage.turns.lines.cells[cell] = abs(loses) if loses <= wins else -abs(wins)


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
def _open(rings: Rings, stage: _Stage, source: int, ring: int) -> None:
    """A farkle banks 0 steps, so the first guess at its cell continues those of 2 steps and 1."""
    turns, cells, players = stage.turns, rings.cells, rings.cells.shape[1]
    stage.is_open[ring], stage.least_regret[ring] = True, np.inf
    for j in range(players):
        turn, origin = ring * players + j, rings.origins[source, j]
        turns.origins[turn], turns.goal[turn] = origin, rings.goal[source, j]
        turns.least[turn], turns.top[turn] = rings.least[source, j], rings.top[source, j]
        stage.holds[turn, 0], stage.plays[turn, players] = np.inf, -1.0  # no reply or play as yet
        stage.seats[turn], turns.frames[turn], turns.won[turn] = rings.seats[source, j], 0.0, 1.0
        for player in range(players):
            near, far = cells[origin + 1, player], cells[origin + min(2, turns.top[turn]), player]
            cells[origin, player] = min(near * (near / far), 1.0) if far > 0 else near


@helper
def _list_waiting(stage: _Stage, count: int, own: int) -> int:
    """List a seat's turns whose farkle has a new worth, with neighbours' like turns together."""
    turns, players, listed = stage.turns, stage.best.shape[1], 0
    for j in range(players):
        for ring in range(count):
            turn = ring * players + j
            if not stage.is_open[ring] or stage.seats[turn] != own:
                continue
            frame = 1.0 * (stage.cells[_start(stage, ring, j), 0] > 0.5)
            if frame != turns.frames[turn] and stage.holds[turn, 0] > -np.inf:
                turns.frames[turn], turns.won[turn], stage.holds[turn, 0] = frame, 1 - frame, np.inf
            if not stage.holds[turn, 0] <= _farkle(stage, turn) <= stage.holds[turn, 1]:
                stage.waiting[listed] = turn
                listed += 1
    return listed


@helper
def _confirm(sets: ScoreSets, stage: _Stage, count: int) -> int:
    """Strike off the waiting turns whose replies still hold, and return how many are left.

    A turn's worth is convex in that of its farkle, and a fixed play's is linear. So a reply that is
    the best at two worths is so between them, which takes only a pass of `choose` to show. The
    second lies a margin beyond the one wanted: then a change of play on the way gains far more than
    rounding can hide, unless its state is all but never reached.
    """
    turns, batch, left = stage.turns, stage.batch, 0
    for turn in stage.waiting[:count]:
        farkle = _farkle(stage, turn)
        margin = _MARGIN * max(abs(farkle), abs(_reply_worth(stage, turn, farkle)))
        turns.farkle[turn] = farkle + (2 * margin if farkle > stage.holds[turn, 0] else -2 * margin)
    for first in range(0, count, LANES):
        choose(sets, turns.lines, batch, _load(stage, first, count), 0)
        for lane in range(min(LANES, count - first)):
            turn, best = batch.turns[lane], batch.table[cell_of(sets, 0, sets.full, lane)]
            gain = best - _reply_worth(stage, turn, turns.farkle[turn])
            if gain <= _NO_GAIN * abs(best) and stage.holds[turn, 0] < np.inf:
                shown = (turns.farkle[turn] + _farkle(stage, turn)) / 2
                stage.holds[turn, int(shown > stage.holds[turn, 0])] = shown
            else:
                stage.waiting[left] = turn
                left += 1
    return left


@helper
def _reply(sets: ScoreSets, stage: _Stage, count: int) -> None:
    """Only equal plays tie, since those that are near for their player differ for the others."""
    for turn in stage.waiting[:count]:
        stage.turns.farkle[turn] = farkle = _farkle(stage, turn)
        stage.holds[turn, 0] = stage.holds[turn, 1] = farkle
    for first in range(0, count, LANES):
        last = choose(sets, stage.turns.lines, stage.batch, _load(stage, first, count), 0)
        mark_best(sets, stage.batch, last, sparse_rows(sets, 0), 0.0)
        _add_up(sets, stage, last, forward(sets, stage.batch, stage.reached, last, 0.0, 0.0))


@helper
def _keep_to(
    sets: ScoreSets, play: Play, turns: Integers, follower: Follower, stage: _Stage, count: int
) -> None:
    """`_reply`, by a given play, which holds for any worth of a farkle."""
    for first in range(0, count, LANES):
        _load(stage, first, count)
        for lane in range(LANES):
            turn = stage.batch.turns[lane]
            follower.keys.turns[lane] = turns[divmod(turn, turns.shape[1])]
            stage.holds[turn, 0], stage.holds[turn, 1] = -np.inf, np.inf
        last = decide(sets, play, follower.keys, 0)
        _add_up(sets, stage, last, carry(sets, play, follower, stage.reached, last, 0.0))


@helper
def _add_up(sets: ScoreSets, stage: _Stage, last: int, highest: int) -> None:
    """Turn the ends of a batch's turns into their outcomes."""
    batch, outcomes, players, none = stage.batch, stage.outcomes, stage.cells.shape[1], splat(0.0)
    for player in range(players):
        store(outcomes, player * LANES, none)
    if sets.can_win and highest == last:
        store(outcomes, (players - 1) * LANES, take(stage.reached, cell_of(sets, last, BANK, 0)))
    for row in range(1, highest + 1):
        banks = take(stage.reached, cell_of(sets, row, BANK, 0))
        if any_above(banks, none):
            cells = cells_of_row(sets, stage.turns.lines, batch, row)
            store_integers(batch.cursors, 0, multiply(cells, splat(float(players))))
            for player in range(players):
                chance = where_above(banks, none, gather(stage.cells, batch.cursors, player), none)
                total = multiply_add(banks, chance, load(outcomes, player * LANES))
                store(outcomes, player * LANES, total)
    for lane in range(LANES):
        stage.replies[batch.turns[lane], players] = stage.reached[cell_of(sets, 0, BANK, lane)]
        for player in range(players):
            stage.replies[batch.turns[lane], player] = outcomes[player * LANES + lane]
    take(stage.reached, cell_of(sets, 0, BANK, 0))


@helper
def _load(stage: _Stage, first: int, count: int) -> int:
    for lane in range(LANES):
        stage.batch.turns[lane] = stage.waiting[min(first + lane, count - 1)]
    return load_turns(stage.turns, stage.batch)


@helper
def _farkle(stage: _Stage, turn: int) -> float:
    return _worth(stage.cells, stage.turns.origins[turn], stage.turns.frames[turn])


@helper
def _reply_worth(stage: _Stage, turn: int, farkle: float) -> float:
    banked = _worth(stage.replies[:, :-1], turn, stage.turns.frames[turn])
    return float(banked + stage.replies[turn, -1] * farkle)


@helper
def _step(stage: _Stage, ring: int, round_: int, has_replies: bool, regrets: Floats) -> None:
    """Close a ring if its plays are stable, and otherwise take up some of the replies."""
    turns, players = stage.turns, len(regrets)
    first, has_plays = ring * players, stage.plays[ring * players, players] >= 0
    if has_plays:
        regret, is_same = 0.0, True
        for j in range(players):
            regret = max(regret, _gain(stage, ring, j))
            is_same &= _gives_same(stage, ring, j)
        # Plays that tie for their player may differ for the others, and rounding picks among them.
        if is_same or (regret == 0 and round_ >= _ROUNDS_TOGETHER):
            stage.is_open[ring] = False
            regrets[:] = 0.0
            return
        if regret < stage.least_regret[ring]:
            stage.least_regret[ring] = regret
            for j in range(players):
                regrets[j] = _gain(stage, ring, j)
                _copy(stage.cells[turns.origins[first + j]], stage.best[first + j])
    # Where scores are level, several turns of a ring are one turn start, with one play.
    chosen, banks = turns.origins[first + round_ % players], False
    for turn in range(first, first + players):
        changes = round_ < _ROUNDS_TOGETHER or turns.origins[turn] == chosen
        for player in range(players):
            banks |= (stage.replies if changes else stage.plays)[turn, player] > 0
    if banks or not has_replies:
        for turn in range(first, first + players):
            if round_ < _ROUNDS_TOGETHER or turns.origins[turn] == chosen:
                _copy(stage.replies[turn], stage.plays[turn])
        _evaluate(stage, ring)
        stage.is_open[ring] = has_replies
    elif not has_plays:
        # A game in which all wait for the others has no winner. Make the farkle worthless.
        for turn in range(first, first + players):
            stage.cells[turns.origins[turn]][:] = 0.0
            stage.cells[turns.origins[turn], 0] = 1.0


@helper
def _evaluate(stage: _Stage, ring: int) -> None:
    """The closed form. The chance that someone banks is summed, and not taken from 1."""
    players = stage.best.shape[1]
    for j in range(players):
        start, total = stage.cells[_start(stage, ring, j)], 0.0
        for player in range(players):
            chance, farkles = 0.0, 1.0
            for later in range(players):
                turn = ring * players + (j + later) % players
                chance += farkles * stage.plays[turn, (player - later - 1) % players]
                farkles *= stage.plays[turn, players]
            start[player] = chance
            total += chance
        for player in range(players):
            start[player] /= total


@helper
def _start(stage: _Stage, ring: int, j: int) -> int:
    """The cell of a turn's own start."""
    players = stage.best.shape[1]
    return int(stage.turns.origins[ring * players + (j if j else players) - 1])


@helper
def _replied(stage: _Stage, ring: int, j: int, player: int) -> float:
    """A player's chance, counted from the one with the dice, if that one takes up the reply."""
    players = stage.best.shape[1]
    turn, column = ring * players + j, (player if player else players) - 1
    farkled = stage.cells[stage.turns.origins[turn], column]
    return float(stage.replies[turn, column] + stage.replies[turn, players] * farkled)


@helper
def _gives_same(stage: _Stage, ring: int, j: int) -> bool:
    start, is_same = stage.cells[_start(stage, ring, j)], True
    for player in range(len(start)):
        is_same &= not _differ(start[player], _replied(stage, ring, j, player))
    return is_same


@helper
def _gain(stage: _Stage, ring: int, j: int) -> float:
    """What the reply gains for its player, or 0 if that may be rounding."""
    start = stage.cells[_start(stage, ring, j)]
    worse, better = start[0], _replied(stage, ring, j, 0)
    if start[0] > 0.5:
        worse = better = 0.0
        for player in range(1, len(start)):
            worse -= start[player]
            better -= _replied(stage, ring, j, player)
    return float(better - worse) if better > worse and _differ(better, worse) else 0.0


@helper
def _differ(a: float, b: float) -> bool:
    return not abs(a - b) <= _ROUNDING * max(abs(a), abs(b), _LEAST)


@helper
def _copy(source: Floats, target: Floats) -> None:
    for index in range(len(source)):
        target[index] = source[index]
