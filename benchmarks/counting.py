"""Print how many vector operations the last sweep of the article's game takes.

It compiles the kernels with a counter in each operation, so it needs a Numba cache of its own.
"""

import os
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from farkle_kernels import simd

_COUNT = np.zeros(1, np.int64)


@intrinsic  # type: ignore[untyped-decorator]
def _tick(_: Any) -> Any:
    def generate(context: Any, builder: Any, *_: Any) -> Any:
        integer = ir.IntType(64)
        cell = builder.inttoptr(integer(_COUNT.ctypes.data), integer.as_pointer())
        builder.store(builder.add(builder.load(cell), integer(1)), cell)
        return context.get_dummy_value()

    return numba.void(), generate


def _counted(operation: Callable[..., Any]) -> Any:
    def run(*operands: Any) -> Any:
        _tick()
        return operation(*operands)

    return numba.njit(run)


def main() -> None:
    if "NUMBA_CACHE_DIR" not in os.environ:
        raise SystemExit("Name an empty folder in NUMBA_CACHE_DIR.")
    for name in ("maximum", "multiply_add", "any_above"):
        setattr(simd, name, _counted(getattr(simd, name)))
    from benchmarks.serial import article_sweeps

    counts = [int(_COUNT[0]) for _ in article_sweeps()]
    print(simd.LANES * (counts[-1] - counts[-2]))


if __name__ == "__main__":
    main()
