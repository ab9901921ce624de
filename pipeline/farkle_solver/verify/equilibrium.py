"""Whether a turn start's chances are those of a play that its player may be said to have made.

Between two players, one's chance settles the other's. Among more, the others' chances depend on
which play is made: the best, any of several that tie, or one that was kept at a regret.
"""

from typing import NamedTuple

import numpy as np

from farkle_kernels.reference import Floats, Integers
from farkle_solver.verify.plain_turns import Ends, Play, smaller_aim

SMALLEST = 1e-290  # float64 runs out of digits soon after, so smaller chances are on this scale
_ROUNDING = 1e-12
_TILT = 1e-10  # of the player's own worth: plays as close as that may tie
_HALVINGS, _SPLITS = 56, 10


class Claims(NamedTuple):
    """What a store says of some turns. The first *case* of each is its start, the rest offers."""

    totals: Integers  # [turn, case] on offer, or 0 or less for none
    chances: Floats  # [turn, case, hand - 1, player]
    regrets: Floats  # [turn]
    biases: Floats | None  # [turn] that give the kept plays, if the store has them
    # In a game with sweeps: the share by which the chances after a farkle may since have changed.
    drift: float = 0.0

    def only(self, turn: int) -> "Claims":
        biases = None if self.biases is None else self.biases[[turn]]
        return Claims(
            self.totals[[turn]], self.chances[[turn]], self.regrets[[turn]], biases, self.drift
        )

    def played(self, ends: Ends, aims: Floats, shifts: Floats | float = 0.0) -> Floats:
        """[aim, *chances' axes] of the kept plays, with a farkle worth `shifts` more."""
        biases, rolls = self.biases, self.totals.shape[1] > 1
        if self.drift or biases is None:
            return Play(ends, aims, shifts, biases, rolls).answers(self.totals)
        return Play(ends, aims, shifts + biases, None, rolls).answers(self.totals)


def own_gaps(best: Play, aims: Floats, claims: Claims) -> Floats:
    """[turn, case] relatively. The best play gains up to the regret, and somewhere all of it."""
    worths, claimed = best.worths(claims.totals), np.einsum("tcho,ato->atch", claims.chances, aims)
    size = np.maximum(np.maximum(np.abs(worths), np.abs(claimed)), SMALLEST)
    gains, regrets = worths - claimed, claims.regrets[:, None, None]
    gaps = (np.abs(gains - gains.clip(0, regrets)) / size).max(axis=(0, 3))
    gaps[:, 0] = np.maximum(gaps[:, 0], ((regrets - gains) / size).min(axis=(0, 2, 3)))
    return np.asarray(gaps)


def others_gaps(ends: Ends, best: Play, aims: Floats, claims: Claims) -> Floats:
    """[turn, case] how far anyone's stored chance is from such a play's, absolutely."""
    is_biased = claims.biases is not None and claims.biases.any()
    played = claims.played(ends, aims) if is_biased else best.answers(claims.totals)
    gaps = np.abs(played[0] - claims.chances).max(axis=(2, 3))
    for turn in np.flatnonzero(gaps.max(axis=1) >= _ROUNDING + claims.drift).tolist():
        if claims.regrets[turn] and claims.biases is None:
            gaps[turn] = _gap_of_kept(ends.only(turn), claims.chances[turn, 0])
        else:
            gaps[turn] = _gaps_among_ties(ends.only(turn), claims.only(turn))
    return np.asarray(gaps)


def _gaps_among_ties(ends: Ends, claims: Claims) -> Floats:
    """Plays that tie for their player may differ for the others: any chance between will do.

    Those also tie that are the best for some worth of a farkle within its drift. That range is
    split wherever the chances change, to find the plays in between.
    """
    start, allowed = claims.chances[0, 0, :1], _ROUNDING + claims.drift
    aim = smaller_aim(start)
    tilts = np.eye(aim.size)[:, None] * max(_TILT * abs(float((start * aim).sum())), 1e-300)
    aims = np.concatenate([aim - tilts, aim + tilts])
    shifts = np.unique([-claims.drift, 0.0, claims.drift]) * np.abs(ends.farkle @ aim[0, 0]).max()
    for _ in range(_SPLITS):
        played = claims.played(
            ends, np.tile(aims, (len(shifts), 1, 1)), shifts.repeat(len(aims))[:, None]
        )
        between = claims.chances.clip(played.min(axis=0), played.max(axis=0))
        gaps = np.abs(claims.chances - between)[0].max(axis=(1, 2))
        changes = np.abs(np.diff(played.reshape(len(shifts), -1), axis=0)).max(axis=1) >= allowed
        if gaps.max() < allowed or not changes.any():
            break
        shifts = np.union1d(shifts, (shifts[:-1] + shifts[1:])[changes] / 2)
    return np.asarray(gaps)


def _gap_of_kept(ends: Ends, stored: Floats) -> float:
    """With no bias stored: a kept play is the best for a worth of a farkle that is too high or low.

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
