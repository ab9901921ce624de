"""Finding the turns that are alike in some whole numbers, so that they share their work."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from farkle_kernels.simd import Integers


def distinct(*keys: Integers) -> tuple[Integers, Integers]:
    """The first place with each combination of the keys, and [place] which of those it has."""
    if len(keys[0]) == 1:  # most questions are about one turn
        return (np.zeros(1, np.int64),) * 2
    numbers = np.zeros(len(keys[0]), np.int64)
    for key in keys:
        lowest, size = key.min(), int(np.ptp(key * 1)) + 1
        if int(numbers.max()) * size >= 2**62:
            numbers = np.unique(numbers, return_inverse=True)[1]
        numbers = numbers * size + (key * 1 - lowest)
    _, firsts, which = np.unique(numbers, return_index=True, return_inverse=True)
    return firsts, which


def groups(*keys: Integers, alone: Any = slice(None)) -> Iterable[tuple[tuple[int, ...], Any]]:
    """Each combination of the keys, with the places that have it.

    A single place is given as `alone`. Where its axis may go, 0 is far quicker to index with.
    """
    if len(keys[0]) == 1:
        return [(tuple(key.item() for key in keys), alone)]
    firsts, which = distinct(*keys)
    places: list[Integers | slice] = [slice(None)]
    if len(firsts) > 1:
        order = np.argsort(which.astype(np.min_scalar_type(len(firsts))), kind="stable")
        places = [*np.split(order, np.bincount(which).cumsum()[:-1])]
    return zip(zip(*(key[firsts].tolist() for key in keys), strict=True), places, strict=True)
