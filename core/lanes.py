"""Short float32 vectors as Numba values, so that a kernel's running sums stay in registers.

Numba's own vectoriser writes each partial sum back to memory. These are plain LLVM vectors, which compile
for any processor. They take `+`, `-`, `*` and `/` with each other or with a number on the right.
Nothing here checks bounds: arrays are C-ordered and padded to a whole number of vectors.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

_FLOAT = ir.FloatType()
_INDEX = ir.IntType(32)


class Lanes(types.Type):  # type: ignore[misc]
    """The Numba type of `width` float32 values."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Lanes{width}")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(_FLOAT, lanes.width))


def _as_vector(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    if isinstance(kind, Lanes):
        return value
    empty = ir.Constant(ir.VectorType(_FLOAT, width), None)
    first = builder.insert_element(empty, context.cast(builder, value, kind, types.float32), _INDEX(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INDEX, width), None))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    kind, index_kinds = signature.args[:2]
    array = context.make_array(kind)(context, builder, arguments[0])
    parts = zip(cgutils.unpack_tuple(builder, arguments[1]), index_kinds, strict=True)
    index = [context.cast(builder, part, part_kind, types.intp) for part, part_kind in parts]
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, ir.VectorType(context.get_value_type(kind.dtype), width).as_pointer())


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, width: Any) -> Any:
    """`width` values of a float32 or int32 array, from the tuple `index` onward."""
    lanes = Lanes(width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, lanes.width)
        values = builder.load(address, align=4)
        return (
            values if array.dtype == types.float32 else builder.sitofp(values, context.get_value_type(lanes))
        )

    return lanes(array, index, width), generate


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write a vector into a float32 or int32 array, from the tuple `index` onward."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values = arguments[2]
        if array.dtype == types.int32:
            values = builder.fptosi(values, ir.VectorType(_INDEX, lanes.width))
        builder.store(values, _address(context, builder, signature, arguments, lanes.width), align=4)

    return types.void(array, index, lanes), generate


@intrinsic(prefer_literal=True)
def filled(_: Any, value: Any, width: Any) -> Any:
    """One number in every lane."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], value, width.literal_value)

    return Lanes(width.literal_value)(value, width), generate


def _vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    pairs = zip(arguments, signature.args, strict=True)
    return [_as_vector(context, builder, value, kind, signature.return_type.width) for value, kind in pairs]


def _selector(comparison: str) -> Any:
    @intrinsic
    def select(_: Any, left: Any, right: Any, chosen: Any, otherwise: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first, second, *outcomes = _vectors(context, builder, signature, arguments)
            return builder.select(builder.fcmp_ordered(comparison, first, second), *outcomes)

        return left(left, right, chosen, otherwise), generate

    return select


# (left, right, chosen, otherwise), lane by lane. A comparison with NaN gives `otherwise`.
if_less = _selector("<")
if_equal = _selector("==")


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes, added in a fixed order."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        vector, half = arguments[0], lanes.width // 2
        while half:
            kind = ir.VectorType(_INDEX, half)
            picks = (ir.Constant(kind, list(range(start, start + half))) for start in (0, half))
            vector = builder.fadd(*[builder.shuffle_vector(vector, vector, pick) for pick in picks])
            half //= 2
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(lanes), generate


@intrinsic
def negative_bits(_: Any, lanes: Any) -> Any:
    """An integer whose bit i is set where lane i is below zero."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        below = builder.fcmp_ordered("<", arguments[0], ir.Constant(arguments[0].type, None))
        return builder.zext(builder.bitcast(below, ir.IntType(lanes.width)), ir.IntType(64))

    return types.int64(lanes), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = _vectors(context, builder, signature, arguments)
            return getattr(builder, instruction)(*operands, flags=["contract"])

        return left(left, right), generate

    # Numba wants both signatures alike to the letter, annotations included.
    @overload(operation)
    def choose(left: Any, right: Any) -> Any:
        def implementation(left: Any, right: Any) -> Any:
            return apply(left, right)

        return implementation if isinstance(left, Lanes) else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
