"""Named tuples that compiled code passes by reference.

Numba would copy every field of every array of a tuple into each call. The kernels' tuples hold
dozens of arrays, so that most of the compiling would go into making those copies and undoing them.
"""

from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.datamodel import default_manager
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    typeof_impl,
    unbox,
)

Class = TypeVar("Class", bound=type)


def record(named_tuple: Class) -> Class:
    """For a class that Python makes, and of which kernels only read the fields."""
    typeof_impl.register(named_tuple)(_type_of)
    return named_tuple


class _Record(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, fields: dict[str, Any]) -> None:
        self.fields = fields
        super().__init__(f"{name}({', '.join(map(str, fields.values()))})")

    @property
    def mangling_args(self) -> tuple[str, tuple[()]]:
        """Symbols are unique without the fields, which would make them thousands of letters."""
        return self.name.partition("(")[0], ()


def _type_of(value: Any, context: Any) -> _Record:
    fields = {name: typeof_impl(each, context) for name, each in value._asdict().items()}
    return _Record(f"{type(value).__module__}.{type(value).__name__}", fields)


@register_model(_Record)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: _Record) -> None:
        fields = [manager.lookup(each).get_value_type() for each in kind.fields.values()]
        super().__init__(manager, kind, ir.LiteralStructType(fields).as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Record

    def generic_resolve(self, kind: _Record, name: str) -> Any:
        return kind.fields.get(name)


@unbox(_Record)  # type: ignore[untyped-decorator]
def _unbox(kind: _Record, value: Any, call: Any) -> Any:
    """Onto the stack of the call from Python, which outlasts the kernel."""
    builder, failed = call.builder, cgutils.false_bit
    place = cgutils.alloca_once(builder, default_manager[kind].get_value_type().pointee)
    for index, field in enumerate(kind.fields.values()):
        native = call.unbox(field, call.pyapi.tuple_getitem(value, index))
        builder.store(native.value, cgutils.gep_inbounds(builder, place, 0, index))
        failed = builder.or_(failed, native.is_error)
    return NativeValue(place, is_error=failed)


@lower_getattr_generic(_Record)  # type: ignore[untyped-decorator]
def _get(_: Any, builder: Any, kind: _Record, place: Any, name: str) -> Any:
    return _load(builder, cgutils.gep_inbounds(builder, place, 0, list(kind.fields).index(name)))


def _load(builder: Any, place: Any) -> Any:
    """Number by number, since only then does LLVM remember that none of them ever changes."""
    kind = place.type.pointee
    if not isinstance(kind, ir.Aggregate):
        number = builder.load(place)
        number.set_metadata("invariant.load", builder.module.add_metadata([]))
        return number
    value = ir.Constant(kind, None)
    for index in range(len(kind)):
        part = _load(builder, cgutils.gep_inbounds(builder, place, 0, index))
        value = builder.insert_value(value, part, index)
    return value
