"""Carrying the chance of each turn start on by one turn."""

from farkle_kernels.compiling import kernel
from farkle_kernels.simd import Floats, Integers, span


@kernel
def add_banks(
    here: Floats, infosets: Integers, banks: Floats, origins: Integers, after: Floats
) -> None:
    """Hand the dice on from turns that begin with the chances `here`, by their banks[infoset, row].

    Banking a row leads to after[origin + row].
    """
    for turn in range(len(here)):
        if here[turn] > 0.0:
            line, chances, share = after[origins[turn] :], banks[infosets[turn]], here[turn]
            for row in span(1, len(chances)):
                line[row] += share * chances[row]
