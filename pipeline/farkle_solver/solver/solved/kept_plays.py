"""The play that a ring with no stable play has kept, found again from the stored chances.

A store holds no plays. But each one that the solver tried was the best reply to some chances after
a farkle, and a turn's banks are the same for all of them. So one number gives the play: the worth
that it puts on a farkle. The farther that lies from the true worth, on either side, the more the
play gives up. The kept one gives up the stored regret, and gives everyone the stored chance.
"""

from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.simd import Floats
from farkle_kernels.turns.plays import BEST, Play
from farkle_kernels.turns.tables import followed_tables, in_frames, repeated
from farkle_solver.game.starts import Starts
from farkle_solver.solver.solved.game import Ends, Solved, handed_on
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.last_round import by_outcome
from farkle_solver.solver.turns.packing import packed_sets

_ROUNDING = 1e-13  # of a chance, relative to itself
_HALVINGS = 50
_FOUND: WeakKeyDictionary[Solved, dict[tuple[int, ...], Floats]] = WeakKeyDictionary()


def played(sets: ScoreSets, ends: Ends, judged: Floats, farkled: Floats, rows: int) -> Floats:
    """[row, hand, player] of the play that expects `judged` after a farkle, and gets `farkled`.

    All players count from the next one.
    """
    # The turn is played in both frames, and each state is taken from the one that suits it.
    turns = in_frames(repeated(ends.turns, 2), handed_on(judged).repeat(2), np.array([0.0, 1.0]))
    valued = by_outcome(turns, ends.cells, farkled, np.eye(len(farkled))[-1])
    chances = followed_tables(sets, Play(BEST, turns, tie=0.0), valued, rows, sets.full)
    own, others = np.moveaxis(chances, 0, -1)
    return np.asarray(np.where(own[..., -1:] > 0.5, others, own).clip(max=1.0))


def judged_farkle(solved: Solved, start: Starts) -> Floats:
    """The chances after a farkle to which the play that one start has kept is the best reply."""
    key = tuple(int(each[0]) for each in (start.seat, *start.scores, *start.farkles))
    if key not in (found := _FOUND.setdefault(solved, {})):
        found[key] = _judged_farkle(solved, start)
    return found[key]


def _judged_farkle(solved: Solved, start: Starts) -> Floats:
    rules, seat = solved.rules, int(start.seat[0])
    sets, ends = packed_sets(rules, seat), solved.ends(start, last_rows(rules, start))
    stored, farkled = np.roll(solved.cells(start)[0], -1), ends.farkled[0]

    def chances_by(judged: Floats) -> Floats:
        return np.asarray(played(sets, ends, judged, farkled, 1)[0, -1])

    tried = []
    for judged, chances in _search(chances_by, farkled, stored, solved.regrets(start)[0]):
        tried.append((np.max(np.abs(chances - stored) / stored.clip(min=1e-290)), judged))
        if tried[-1][0] <= _ROUNDING:
            break
    return min(tried, key=lambda each: each[0])[1]


def _search(
    start: Callable[[Floats], Floats], farkled: Floats, stored: Floats, regret: float
) -> Iterator[tuple[Floats, Floats]]:
    """Farkles on the way to a sure win and to a sure loss, each with the chances of its play.

    The steps double until a play gives up too much, and are then halved. So the play that is found
    is also close to the best in the states that it never reaches.
    """
    won = np.eye(len(stored))[-1]
    aim = won - (stored[-1] > 0.5)
    for sure in (won, (1 - won) / (len(won) - 1)):
        near, far, share, halvings = 0.0, np.inf, regret, 0
        while near < 1 and halvings < _HALVINGS:
            judged = (1 - share) * farkled + share * sure
            yield judged, (chances := start(judged))
            near, far = (share, far) if chances @ aim > stored @ aim else (near, share)
            share, halvings = min(2 * share, (near + far) / 2, 1.0), halvings + (far < np.inf)
