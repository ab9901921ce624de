"""A turn's graph of hands for the kernels of policies, which may take any option."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Floats, Integers

AGAIN = -2  # in place of a roll's set, where it is only rolled again. A farkle has -1.


class Rolls(NamedTuple):
    """The arrays of a `TurnModel`, and the dice that give each score set.

    Hands count from 0 here, so each one's column in a turn's table is one more.
    """

    full: int
    dice: Integers  # [hand]
    may_bank: NDArray[np.bool_]  # [hand]
    again: float
    farkle: Floats  # [hand]
    first_set: Integers  # [hand + 1]
    chances: Floats  # [set]
    first_option: Integers  # [set + 1]
    options: Integers  # [option, 2] the steps and the next hand
    faces: Floats  # [hand, die, side] the chance of this side or a lower one
    first_throw: Integers  # [hand] where its throws start
    throws: NDArray[np.int32]  # [the dice thrown so far, the next one's side] the same, or the set
