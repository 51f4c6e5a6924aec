"""A vector register's float32 values, or lanes, as one numba value.

numba vectorises simple loops, but cannot keep several running sums in vector registers, and
that is what scoring mixtures needs. Arrays are C-contiguous, and an index counts whole rows of
lanes. After editing this file, clear the cached kernels that use it.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

# Wider than the CPU's registers, the running sums would not fit in them.
WIDTH = 16 if binding.get_host_cpu_features().get("avx512f") else 8
_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTEGERS = ir.VectorType(ir.IntType(32), WIDTH)
# Read as an integer, a positive float is nearly linear in its logarithm: within 0.03 nats.
_BITS_PER_NAT = 2**23 / math.log(2)
_BITS_OF_ONE = (127 - 0.043) * 2**23


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


_LANES = _Lanes("lanes")
_intrinsic: Callable[..., Any] = intrinsic  # numba's own types count an argument that calls omit.


def _operation(result: Any, *arguments: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a function of an LLVM builder and one or two values callable in kernels."""

    def define(emit: Callable[..., Any]) -> Any:
        typed = result(*arguments), lambda _, builder, __, values: emit(builder, *values)
        if len(arguments) == 1:
            return intrinsic(lambda _, first: typed)
        return intrinsic(lambda _, first, second: typed)

    return define


def _constant(value: float) -> Any:
    return ir.Constant(_FLOATS, [value] * WIDTH)


def _row(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.gep(builder.bitcast(data, _FLOATS.as_pointer()), [values[1]])


@_intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    return _LANES(array, types.intp), lambda *call: call[1].load(_row(*call), align=4)


@_intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _row(context, builder, signature, values), align=4)

    return types.void(array, types.intp, _LANES), emit


@_operation(_LANES, types.float32)
def spread(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_constant(0), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.Constant(_INTEGERS, None))


@_operation(_LANES, _LANES, _LANES)
def larger(builder: Any, first: Any, second: Any) -> Any:
    """The greater in each lane; `second` where `first` is NaN."""
    return builder.select(builder.fcmp_ordered(">", first, second), first, second)


@_operation(_LANES, _LANES)
def rough_exp(builder: Any, value: Any) -> Any:
    """e to a power between -87 and 87, within 3%."""
    bits = builder.fadd(builder.fmul(value, _constant(_BITS_PER_NAT)), _constant(_BITS_OF_ONE))
    return builder.bitcast(builder.fptosi(bits, _INTEGERS), _FLOATS)


@_operation(_LANES, _LANES)
def rough_log(builder: Any, value: Any) -> Any:
    """The logarithm of a positive number, within 0.03."""
    bits = builder.sitofp(builder.bitcast(value, _INTEGERS), _FLOATS)
    return builder.fmul(builder.fsub(bits, _constant(_BITS_OF_ONE)), _constant(1 / _BITS_PER_NAT))


def _define_arithmetic(symbol: Any, instruction: str) -> None:
    @_operation(_LANES, _LANES, _LANES)
    def apply(builder: Any, first: Any, second: Any) -> Any:
        return getattr(builder, instruction)(first, second, flags=["contract"])

    @overload(symbol)
    def _(first, second):  # type: ignore[no-untyped-def]
        if first == second == _LANES:
            return lambda first, second: apply(first, second)


_define_arithmetic(operator.add, "fadd")
_define_arithmetic(operator.sub, "fsub")
_define_arithmetic(operator.mul, "fmul")
