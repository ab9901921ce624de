"""The vector operations that follow a play, beyond those that find it."""

from typing import Any

from farkle_kernels.simd import _LANES, _operation


@_operation(_LANES)
def multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b)


@_operation(_LANES)
def if_above(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, and `otherwise` in the rest."""
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)
