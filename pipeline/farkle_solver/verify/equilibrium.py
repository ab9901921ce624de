"""Whether a turn start's chances are those of a play that its player may be said to have made.

Between two players, one's chance settles the other's. Among more, the others' chances depend on
which play is made: the best, any of several that tie, or one that was kept at a regret.
"""

import numpy as np

from farkle_kernels.reference import Floats
from farkle_solver.verify.plain_turns import Ends, Play, smaller_aim

_ROUNDING = 1e-12
_TILT = 1e-10  # of the player's own worth: plays as close as that may tie
_HALVINGS = 56


def others_gap(ends: Ends, best: Play, stored: Floats, regrets: Floats) -> float:
    """How far the stored chances [turn, player] are from such a play's, absolutely."""
    differs = np.abs(best.chances()[0, :, 0] - stored).max(axis=1) >= _ROUNDING
    gaps = (
        (_gap_of_kept if regrets[turn] else _gap_among_ties)(ends.only(turn), stored[[turn]])
        for turn in np.flatnonzero(differs).tolist()
    )
    return max(gaps, default=0.0)


def _gap_among_ties(ends: Ends, stored: Floats) -> float:
    """Plays that tie for their player may differ for the others: any chance between will do."""
    aim = smaller_aim(stored)
    tilts = np.eye(aim.size)[:, None] * max(_TILT * abs(float((stored * aim).sum())), 1e-300)
    least, most = (np.diag(Play(ends, aim + s * tilts).chances()[:, 0, 0]) for s in (-1, 1))
    return float(np.abs(stored - stored.clip(least, most))[:, 1:].max())


def _gap_of_kept(ends: Ends, stored: Floats) -> float:
    """A kept play is the best for some wrong worth of a farkle, too high or too low.

    The larger the mistake, the less its player is left with. So bisection finds its size.
    """
    aims, gap = smaller_aim(stored)[[0, 0]], 1.0
    low, high = np.full(2, np.log(1e-300)), np.zeros(2)
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        played = Play(ends, aims, (np.exp(middle) * [-1, 1])[:, None]).chances()[:, 0, 0]
        if (gap := min(gap, float(np.abs(played - stored).max(axis=1).min()))) < _ROUNDING:
            break
        low, high = np.where((played - stored) @ aims[0, 0] > 0, (middle, high), (low, middle))
    return gap
