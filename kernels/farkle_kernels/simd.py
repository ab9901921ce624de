"""A vector of float64 that Numba keeps in registers: one lane for each turn of a batch.

The operations are plain LLVM vector instructions, which LLVM splits to fit any CPU.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from farkle_kernels.compiling import helper

# Long vectors share the cost of walking the score sets, until they no longer fit the registers.
# Numba's cache is keyed by these same features.
_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
LANES = 32 if "+avx512f" in _FEATURES.split(",") else 16

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Lanes = Any

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(ir.IntType(64), LANES)
_POSITIVE = (1 << 63) - 1
_INDEX = ir.IntType(32)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


register_model(_LanesType)(_LanesModel)
_LANES = _LanesType()


def _operation(returns: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn `emit(builder, *operands)` into an intrinsic. An array arrives as its data pointer."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(
                    signature.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True
                )
            ]
            result = emit(builder, *operands)
            return context.get_dummy_value() if returns is types.void else result

        def resolve(_: Any, *kinds: Any) -> Any:
            return returns(types.StarArgTuple.from_types(kinds)), generate

        resolve.__name__ = emit.__name__
        return intrinsic(resolve)

    return define


def _address(builder: Any, data: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(data, [index]), _VECTOR.as_pointer())


def _call(builder: Any, name: str, *operands: Any) -> Any:
    kind = ir.FunctionType(_VECTOR, [_VECTOR] * len(operands))
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, operands)


@_operation(_LANES)
def load(builder: Any, data: Any, index: Any) -> Any:
    """array[index : index + LANES] of a contiguous array, at any alignment."""
    return builder.load(_address(builder, data, index), align=1)


@_operation(types.void)
def store(builder: Any, data: Any, index: Any, lanes: Any) -> None:
    """array[index : index + LANES] = lanes."""
    builder.store(lanes, _address(builder, data, index), align=1)


@_operation(_LANES)
def load_integers(builder: Any, data: Any, index: Any) -> Any:
    """`load`, from an array of int64."""
    address = builder.bitcast(builder.gep(data, [index]), _INTEGERS.as_pointer())
    return builder.sitofp(builder.load(address, align=1), _VECTOR)


@_operation(types.void)
def store_integers(builder: Any, data: Any, index: Any, lanes: Any) -> None:
    """`store`, to an array of int64."""
    address = builder.bitcast(builder.gep(data, [index]), _INTEGERS.as_pointer())
    builder.store(builder.fptosi(lanes, _INTEGERS), address, align=1)


@_operation(_LANES)
def gather(builder: Any, data: Any, origins: Any, shift: Any) -> Any:
    """array.flat[origins + shift]."""
    lanes, base = ir.Constant(_VECTOR, None), builder.gep(data, [shift])
    for lane in map(_INDEX, range(LANES)):
        origin = builder.load(builder.gep(origins, [lane]))
        lanes = builder.insert_element(lanes, builder.load(builder.gep(base, [origin])), lane)
    return lanes


@_operation(_LANES)
def splat(builder: Any, number: Any) -> Any:
    """One float in every lane."""
    first = builder.insert_element(ir.Constant(_VECTOR, None), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.Constant(ir.VectorType(_INDEX, LANES), None))


@_operation(_LANES)
def add(builder: Any, a: Any, b: Any) -> Any:
    return builder.fadd(a, b)


@_operation(_LANES)
def subtract(builder: Any, a: Any, b: Any) -> Any:
    return builder.fsub(a, b)


@_operation(_LANES)
def multiply(builder: Any, a: Any, b: Any) -> Any:
    return builder.fmul(a, b)


@_operation(_LANES)
def multiply_add(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""
    return _call(builder, "fmuladd", a, b, c)


@_operation(_LANES)
def copy_sign(builder: Any, size: Any, sign: Any) -> Any:
    return _call(builder, "copysign", size, sign)


@_operation(_LANES)
def maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


@_operation(_LANES)
def minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


@_operation(_LANES)
def where_above(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where a > b, and `otherwise` in the rest."""
    return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)


@_operation(types.boolean)
def any_above(builder: Any, a: Any, b: Any) -> Any:
    """Whether a > b in some lane."""
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(LANES))
    return builder.icmp_unsigned("!=", bits, ir.IntType(LANES)(0))


@helper
def index(number: int) -> int:
    """The same, but plainly not negative, so that Numba need not test it for wrapping around."""
    return number & _POSITIVE


@helper
def span(first: int, end: int) -> range:
    """A range of unsigned indices, for the same reason."""
    return range(np.uint64(first), np.uint64(end))
