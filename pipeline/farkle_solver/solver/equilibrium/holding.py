"""Holding the plays that would swing from sweep to sweep for ever.

A player who is all but indifferent may change play for next to nothing, and so move the others'
chances a good deal. Through a penalty that comes back to the same turn, and can undo its reason.

Such a turn is then *held* by a bias: it is played as if each bank were worth so many times its
*weight* more. A play is known by its *mark*, which is the mean weight of what it banks. The larger
the bias, the higher the mark of the best play, so a small one tips the choice one way for good.
"""

import numpy as np

from farkle_kernels.simd import Floats
from farkle_solver.solver.tuning import Tuning

# A record has these for each turn start. The step and the change are of its last change of play.
_MARK, _STEP, _CHANGE, _BIAS, _RETURNS = range(5)
_ROUNDING = 1e-13


def biases(last: Floats | None, stored: Floats | None) -> Floats | float:
    """For the next sweep: by the last one's record, or else as a finished store had them."""
    if last is not None:
        return np.asarray(last[_BIAS])
    return 0.0 if stored is None else stored


def record(
    last: Floats | None,
    marks: Floats,
    new: Floats,
    old: Floats,
    used: Floats,
    sweep: int,
    tuning: Tuning,
) -> Floats:
    """Of a sweep whose plays had these marks under the biases that it `used`, and these chances.

    While a run converges, many plays change and change back, each time with a smaller change in
    their players' chances. In a swing that change does not shrink.
    """
    now = np.zeros((5, *marks.shape))
    if last is None or sweep < tuning.hold_from:
        now[_MARK], now[_BIAS] = marks, used
        return now
    now[_MARK], now[1:] = marks, last[1:]
    turns = np.abs(marks - last[_MARK]) > _ROUNDING * (1 + marks)
    mark, step, change, bias, returns = last[:, turns]
    new, old = new[turns], old[turns]
    size, then = (
        np.where(new[:, 0] > 0.5, each[:, 1:].sum(axis=1), each[:, 0]) for each in (new, old)
    )
    moved, changed = marks[turns] - mark, np.abs(size - then) + _ROUNDING * size
    goes_back = (np.abs(moved + step) <= _ROUNDING * (1 + mark)) | (sweep >= tuning.hold_all_from)
    returns = (returns + 1) * (goes_back & (changed >= tuning.swing * change))
    first = (returns >= tuning.returns) * np.sign(moved) * tuning.first_bias * changed
    bias = np.where(bias == 0, first, bias * np.where(moved * bias < 0, tuning.bias_growth, 1.0))
    if sweep >= tuning.hold_all_from:  # a swing may go one way by far less than the other
        changed = np.where(change > 0, np.minimum(change, changed), changed)
    now[1:, turns] = moved, changed, bias.clip(-size, size), returns
    return now
