"""A turn's graph of hands for the kernels of policies, which may take any option."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle_kernels.simd import Floats, Integers


class Rolls(NamedTuple):
    """The arrays of a `TurnModel`, and the dice that give each score set."""

    full: int
    dice: Integers  # [hand] which is also its column in a turn's table
    may_bank: NDArray[np.bool_]  # [hand]
    farkle: Floats  # [hand]
    first_set: Integers  # [hand + 1]
    chances: Floats  # [set]
    first_option: Integers  # [set + 1]
    options: Integers  # [option, 2] the steps and the next hand
    faces: Floats  # [face - 1] the chance of this face or a lower one
    set_of: NDArray[np.int16]  # [hand, the faces less one in base 6] -1 for a farkle
