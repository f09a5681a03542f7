"""A numba number that holds one float32 for each of WIDTH tosses.

It compiles to an LLVM vector, so every operation is a vector instruction by construction, on any
CPU. WIDTH spans several registers: their independent chains hide each other's latency. Every
function here also takes plain float64, so the same stages are the reference path.

There is no fast-math, and fusing is explicit, so all CPUs round alike.
"""

import operator
import os
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, register_model

WIDTH = int(os.environ.get("FD_W", 64))
BLOCK = 8  # points that `least_in_block` compares at once

Lanes = Any  # a number for each toss
Mask = Any  # a truth for each toss

# A stage is inlined into the kernel and never called from Python; it allocates nothing.
stage = njit(
    forceinline=True, error_model="numpy", _nrt=False, no_cpython_wrapper=True, no_cfunc_wrapper=True
)

_INT32 = ir.IntType(32)


class _LanesType(types.Type):
    pass


_NUMBERS, _TRUTHS = _LanesType(f"float32x{WIDTH}"), _LanesType(f"boolx{WIDTH}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        element = ir.FloatType() if kind == _NUMBERS else ir.IntType(1)
        super().__init__(manager, kind, ir.VectorType(element, WIDTH))


def _common(*kinds: Any) -> Any:
    return _NUMBERS if _NUMBERS in kinds or _TRUTHS in kinds else types.float64


def _splat(builder: Any, value: Any, width: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INT32(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT32, width)(None))


def _widen(context: Any, builder: Any, kinds: Any, values: Any, wanted: Any) -> list[Any]:
    def one(kind: Any, value: Any) -> Any:
        if wanted != _NUMBERS:
            return context.cast(builder, value, kind, wanted)
        return (
            value
            if kind == wanted
            else _splat(builder, context.cast(builder, value, kind, types.float32), WIDTH)
        )

    return [one(kind, value) for kind, value in zip(kinds, values, strict=True)]


def _llvm(builder: Any, name: str, *values: Any) -> Any:
    kind = values[0].type
    suffix = f"v{kind.count}f32" if isinstance(kind, ir.VectorType) else "f64"
    shape = ir.FunctionType(kind, [kind] * len(values))
    return builder.call(
        cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.{suffix}"), values
    )


def _define_operator(symbol: Any, takes: Any, gives: Any, emit: Callable[..., Any], arity: int = 2) -> None:
    @infer_global(symbol)
    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, _: Any) -> Any:
            fits = takes in kinds and all(k == takes or isinstance(k, types.Number) for k in kinds)
            return signature(gives, *map(types.unliteral, kinds)) if fits else None

    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        return emit(
            builder, *(values if takes == _TRUTHS else _widen(context, builder, sig.args, values, takes))
        )

    lower_builtin(symbol, *[_LanesType] * arity)(lower)
    if arity == 2:
        lower_builtin(symbol, _LanesType, types.Number)(lower)
        lower_builtin(symbol, types.Number, _LanesType)(lower)


_define_operator(operator.add, _NUMBERS, _NUMBERS, ir.IRBuilder.fadd)
_define_operator(operator.sub, _NUMBERS, _NUMBERS, ir.IRBuilder.fsub)
_define_operator(operator.mul, _NUMBERS, _NUMBERS, ir.IRBuilder.fmul)
_define_operator(operator.truediv, _NUMBERS, _NUMBERS, ir.IRBuilder.fdiv)
_define_operator(operator.neg, _NUMBERS, _NUMBERS, ir.IRBuilder.fneg, arity=1)
_define_operator(operator.lt, _NUMBERS, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define_operator(operator.gt, _NUMBERS, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered(">", a, b))
_define_operator(operator.and_, _TRUTHS, _TRUTHS, ir.IRBuilder.and_)
_define_operator(operator.or_, _TRUTHS, _TRUTHS, ir.IRBuilder.or_)


def _elementwise(emit: Callable[..., Any], *kinds: Any) -> Any:
    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        return emit(builder, *_widen(context, builder, sig.args, values, sig.return_type))

    return _common(*kinds)(*kinds), lower


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once."""
    return _elementwise(lambda builder, *values: _llvm(builder, "fma", *values), a, b, c)


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return _elementwise(lambda builder, x: _llvm(builder, "sqrt", x), a)


@intrinsic
def absolute(_: Any, a: Any) -> Any:
    return _elementwise(lambda builder, x: _llvm(builder, "fabs", x), a)


@intrinsic
def floor(_: Any, a: Any) -> Any:
    return _elementwise(lambda builder, x: _llvm(builder, "floor", x), a)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The lesser; `b` if `a` is NaN."""
    return _elementwise(lambda builder, x, y: builder.select(builder.fcmp_ordered("<", x, y), x, y), a, b)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The greater; `b` if `a` is NaN."""
    return _elementwise(lambda builder, x, y: builder.select(builder.fcmp_ordered(">", x, y), x, y), a, b)


@intrinsic
def like(_: Any, model: Any, value: Any) -> Any:
    """`value` in as many lanes as `model` has."""
    return _elementwise(lambda builder, _, x: x, model, value)


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        return builder.select(values[0], *_widen(context, builder, sig.args[1:], values[1:], sig.return_type))

    return _common(mask)(mask, yes, no), lower


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any, pointee: Any) -> Any:
    made = context.make_array(kind)(context, builder, array)
    index = [row] + [row.type(0)] * (kind.ndim - 1)
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, kind, made, index), pointee.as_pointer()
    )


def _row_type(array: Any) -> Any:
    return _NUMBERS if array.dtype == types.float32 else types.float64


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a float32 array (n, WIDTH) or of a float64 array (n, 1)."""

    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        pointee = context.get_value_type(sig.return_type)
        return builder.load(_address(context, builder, array, values[0], values[1], pointee), align=4)

    return _row_type(array)(array, types.intp), lower


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def lower(context: Any, builder: Any, sig: Any, values: Any) -> None:
        builder.store(
            values[2], _address(context, builder, array, values[0], values[1], values[2].type), align=4
        )

    return types.void(array, types.intp, _row_type(array)), lower


@intrinsic
def least_in_block(_: Any, blocks: Any, block: Any, x: Any, y: Any, z: Any) -> Any:
    """Of one block of float32 points (n, 4, BLOCK), the least dot product with (x, y, z), and its place."""

    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        start = _address(context, builder, blocks, values[0], values[1], ir.VectorType(ir.FloatType(), BLOCK))
        rows = [builder.load(builder.gep(start, [_INT32(k)]), align=4) for k in range(3)]
        along = [_splat(builder, value, BLOCK) for value in values[2:]]
        dots = builder.fmul(rows[0], along[0])
        dots = _llvm(builder, "fma", rows[2], along[2], _llvm(builder, "fma", rows[1], along[1], dots))
        least = dots
        for stride in (4, 2, 1):
            order = ir.VectorType(_INT32, BLOCK)([place ^ stride for place in range(BLOCK)])
            other = builder.shuffle_vector(least, least, order)
            least = builder.select(builder.fcmp_ordered("<", least, other), least, other)
        places = builder.bitcast(builder.fcmp_ordered("==", dots, least), ir.IntType(BLOCK))
        # The last place is always offered, so that NaN cannot lead outside the block.
        places = builder.or_(builder.zext(places, ir.IntType(64)), ir.IntType(64)(1 << BLOCK - 1))
        found = builder.extract_element(least, _INT32(0)), builder.cttz(places, cgutils.true_bit)
        return context.make_tuple(builder, sig.return_type, found)

    return types.Tuple([types.float32, types.int64])(blocks, types.intp, *[types.float32] * 3), lower
