"""A hint to the processor that a kernel will soon read some part of an array."""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    """Start to load what is at this ``place`` of a contiguous array, counted as if it were flat.

    It changes no result, and a place outside the array does no harm.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.gep(first, [arguments[1]])
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        # For reading, into the nearest cache, as data.
        builder.call(hint, [builder.bitcast(address, pointer), number(0), number(3), number(1)])

    return types.void(array, types.intp), emit


prefetch: Callable[[Any, Any], None] = cast(Any, intrinsic(_prefetch))
