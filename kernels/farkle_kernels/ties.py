"""When two plays tie, and which is then taken: first banking, and then the richer keep.

Plays are compared by their *keys*. A key is the play's worth, raised a little if it banks.
"""

from farkle_kernels.compiling import helper
from farkle_kernels.signed import SMALLEST
from farkle_kernels.simd import Lanes, add, copy_sign, multiply_add, splat

TIE = 1e-12  # relative
SURE, BARRED = 1e300, -1e300  # keys that beat all others, and that lose to all


@helper
def beats(key: float, other: float, tie: float) -> bool:
    return key - tie * abs(key) > other


@helper
def lowered(keys: Lanes, tie: float) -> Lanes:
    """By the gap of a tie, so that they beat just what lies below."""
    return multiply_add(copy_sign(keys, splat(1.0)), splat(-tie), keys)


@helper
def raised(banks: Lanes, tie: float) -> Lanes:
    """The keys of banks with these worths."""
    return add(lowered(banks, -2 * tie), splat(SMALLEST))
