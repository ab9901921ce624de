"""The play that is kept at a turn start with no stable play.

A store holds no plays. But each one that the solver keeps is the best by worths that are a little
off, and one number says how far: its *bias*. A store with a penalty or offers holds that. In any
other it is found again. The larger a bias is, on either side, the more its play gives up, and the
kept one gives up the stored regret, and gives everyone the stored chance.
"""

from collections.abc import Callable, Iterator
from weakref import WeakKeyDictionary

import numpy as np

from farkle_kernels.score_sets import ScoreSets
from farkle_kernels.simd import Floats
from farkle_kernels.turns.batch import Turns
from farkle_kernels.turns.plays import BEST, Play
from farkle_kernels.turns.tables import VALUES, followed_tables, in_both_frames
from farkle_solver.game.starts import Starts
from farkle_solver.solver.solved.game import Ends, Solved
from farkle_solver.solver.turns.endings import last_rows
from farkle_solver.solver.turns.last_round import by_outcome, handed_on
from farkle_solver.solver.turns.packing import packed_sets

_ROUNDING = 1e-13  # of a chance, relative to itself
_HALVINGS = 50
_FOUND: WeakKeyDictionary[Solved, dict[tuple[int, ...], float]] = WeakKeyDictionary()


def as_seen(solved: Solved, ends: Ends, bias: float) -> Turns:
    """One turn in both frames, as a play with this bias sees it."""
    twice = in_both_frames(ends.turns, handed_on(ends.farkled))
    return solved.problem.biased(twice, np.full(2, bias)) if bias else twice


def played(sets: ScoreSets, ends: Ends, seen: Turns, rows: int, table: int = VALUES) -> Floats:
    """[row, hand, player] of the best play of a turn `as_seen`. Players count from the next one."""
    valued = by_outcome(seen, ends.cells, ends.farkled, np.eye(ends.farkled.shape[1])[-1])
    chances = followed_tables(sets, Play(BEST, seen, tie=0.0), valued, rows, sets.full, table)
    own, others = np.moveaxis(chances, 0, -1)
    # Each state is taken from the frame that suits it.
    return np.asarray(np.where(own[..., -1:] > 0.5, others, own).clip(max=1.0))


def bias_of(solved: Solved, start: Starts) -> float:
    """That of the play which one start with a regret has kept."""
    if solved.has_biases:
        return float(solved.biases(start)[0])
    key = tuple(int(each[0]) for each in (start.seat, *start.scores))
    if key not in (found := _FOUND.setdefault(solved, {})):
        found[key] = _found_again(solved, start)
    return found[key]


def _found_again(solved: Solved, start: Starts) -> float:
    rules, seat = solved.rules, int(start.seat[0])
    sets, ends = packed_sets(rules, seat), solved.ends(start, last_rows(rules, start))
    stored = np.roll(solved.cells(start)[0], -1)

    def chances_by(bias: float) -> Floats:
        return np.asarray(played(sets, ends, as_seen(solved, ends, bias), 1)[0, -1])

    tried = []
    for bias, chances in _search(chances_by, ends.farkled[0], stored, solved.regrets(start)[0]):
        tried.append((np.max(np.abs(chances - stored) / stored.clip(min=1e-290)), bias))
        if tried[-1][0] <= _ROUNDING:
            break
    return min(tried)[1]


def _search(
    start: Callable[[float], Floats], farkled: Floats, stored: Floats, regret: float
) -> Iterator[tuple[float, Floats]]:
    """Biases on the way to a sure win and to a sure loss, each with the chances of its play.

    The steps double until a play gives up too much, and are then halved. So the play that is found
    is also close to the best in the states that it never reaches.
    """
    aim = np.eye(len(stored))[-1] - (stored[-1] > 0.5)
    for sure in (farkled[:-1].sum(), -farkled[-1]):
        near, far, share, halvings = 0.0, np.inf, regret, 0
        while near < 1 and halvings < _HALVINGS:
            yield share * sure, (chances := start(share * sure))
            near, far = (share, far) if chances @ aim > stored @ aim else (near, share)
            share, halvings = min(2 * share, (near + far) / 2, 1.0), halvings + (far < np.inf)
