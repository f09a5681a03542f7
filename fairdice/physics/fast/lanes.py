"""A numba number that holds one float32 for each of WIDTH tosses, or for each of BLOCK corners.

It compiles to an LLVM vector, so every operation is a vector instruction by construction, on any
CPU. WIDTH spans several registers: their independent chains hide each other's latency. The
arithmetic also takes plain float64, so the same stages are the reference path.

There is no fast-math, and fusing is explicit, so all CPUs round alike.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, config
from numba.core.codegen import get_host_cpu_features
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import intrinsic, lower_builtin, models, overload, register_model


def _has_avx512() -> bool:
    features = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    return "+avx512f" in features


WIDTH = 32 if _has_avx512() else 16  # two registers: one leaves the core waiting, and four spill
BLOCK = 8

Lanes = Any  # a number for each lane
Mask = Any  # a truth for each lane

# A stage is inlined into the kernel and never called from Python; it allocates nothing.
_INLINED = {"forceinline": True, "error_model": "numpy", "_nrt": False}
stage = njit(**_INLINED, no_cpython_wrapper=True, no_cfunc_wrapper=True)


def by_type(stages: dict[type, Any]) -> Any:
    """A stage that is one of these, by the named tuple that comes first. Only that one is compiled."""

    def chosen(first: Any, *rest: Any) -> Any:
        raise NotImplementedError

    @overload(chosen, jit_options=_INLINED)
    def _(first, *rest):  # type: ignore[no-untyped-def]
        wanted = stages[first.instance_class]
        return lambda first, *rest: wanted(first, *rest)

    return chosen


_INT32 = ir.IntType(32)


class _LanesType(types.Type):
    def __init__(self, width: int, is_mask: bool = False) -> None:
        self.width, self.is_mask = width, is_mask
        super().__init__(f"{'bool' if is_mask else 'float32'}x{width}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        element = ir.IntType(1) if kind.is_mask else ir.FloatType()
        super().__init__(manager, kind, ir.VectorType(element, kind.width))


def _common(*kinds: Any) -> Any:
    """The type of number in which these operands meet."""
    return next((_LanesType(kind.width) for kind in kinds if isinstance(kind, _LanesType)), types.float64)


def _splat(builder: Any, value: Any, width: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, width)(None), value, _INT32(0))
    return builder.shuffle_vector(one, one, ir.VectorType(_INT32, width)(None))


def _operands(context: Any, builder: Any, sig: Any, values: Any) -> list[Any]:
    """The values, with plain numbers spread over the lanes."""
    wanted = _common(*sig.args)

    def widened(kind: Any, value: Any) -> Any:
        if not isinstance(kind, types.Number):
            return value
        if wanted == types.float64:
            return context.cast(builder, value, kind, wanted)
        return _splat(builder, context.cast(builder, value, kind, types.float32), wanted.width)

    return list(map(widened, sig.args, values))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, sig, values: emit(builder, *_operands(context, builder, sig, values))


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *values: Any) -> Any:
        kind = values[0].type
        suffix = f"v{kind.count}f32" if isinstance(kind, ir.VectorType) else "f64"
        shape = ir.FunctionType(kind, [kind] * len(values))
        return builder.call(
            cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.{suffix}"), values
        )

    return emit


def _compare(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _pick(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)


def _define_operator(symbol: Any, emit: Callable[..., Any], gives_mask: bool = False) -> None:
    @infer_global(symbol)
    class Typing(AbstractTemplate):
        def generic(self, kinds: Any, _: Any) -> Any:
            if not any(isinstance(kind, _LanesType) for kind in kinds):
                return None
            return signature(_LanesType(_common(*kinds).width, gives_mask), *map(types.unliteral, kinds))

    for kinds in ([_LanesType], [_LanesType] * 2, [_LanesType, types.Number], [types.Number, _LanesType]):
        lower_builtin(symbol, *kinds)(_lowering(emit))


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)
_define_operator(operator.truediv, ir.IRBuilder.fdiv)
_define_operator(operator.neg, ir.IRBuilder.fneg)
_define_operator(operator.lt, _compare("<"), gives_mask=True)
_define_operator(operator.gt, _compare(">"), gives_mask=True)
_define_operator(operator.and_, ir.IRBuilder.and_, gives_mask=True)
_define_operator(operator.or_, ir.IRBuilder.or_, gives_mask=True)
_define_operator(operator.invert, ir.IRBuilder.not_, gives_mask=True)


def _elementwise(emit: Callable[..., Any], *kinds: Any) -> Any:
    return _common(*kinds)(*kinds), _lowering(emit)


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once."""
    return _elementwise(_llvm("fma"), a, b, c)


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return _elementwise(_llvm("sqrt"), a)


@intrinsic
def absolute(_: Any, a: Any) -> Any:
    return _elementwise(_llvm("fabs"), a)


@intrinsic
def floor(_: Any, a: Any) -> Any:
    return _elementwise(_llvm("floor"), a)


@intrinsic
def minimum(_: Any, a: Any, b: Any) -> Any:
    """The lesser; `b` if `a` is NaN."""
    return _elementwise(_pick("<"), a, b)


@intrinsic
def maximum(_: Any, a: Any, b: Any) -> Any:
    """The greater; `b` if `a` is NaN."""
    return _elementwise(_pick(">"), a, b)


@intrinsic
def like(_: Any, model: Any, value: Any) -> Any:
    """`value` in as many lanes as `model` has."""
    return _elementwise(lambda builder, _, spread: spread, model, value)


@intrinsic
def where(_: Any, mask: Any, yes: Any, no: Any) -> Any:
    return _elementwise(ir.IRBuilder.select, mask, yes, no)


def _row_address(context: Any, builder: Any, kind: Any, array: Any, row: Any, pointee: Any) -> Any:
    made = context.make_array(kind)(context, builder, array)
    return builder.gep(builder.bitcast(made.data, pointee.as_pointer()), [row])


def _lower_load(context: Any, builder: Any, sig: Any, values: Any) -> Any:
    pointee = context.get_value_type(sig.return_type)
    return builder.load(_row_address(context, builder, sig.args[0], values[0], values[1], pointee), align=4)


def _row_type(array: Any) -> Any:
    return _LanesType(WIDTH) if array.dtype == types.float32 else types.float64


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a float32 array (n, WIDTH) or of a float64 array (n, 1)."""
    return _row_type(array)(array, types.intp), _lower_load


@intrinsic
def load_block(_: Any, array: Any, row: Any) -> Any:
    """A row of a float32 array, taken as (n, BLOCK)."""
    return _LanesType(BLOCK)(array, types.intp), _lower_load


@intrinsic
def item(_: Any, array: Any, index: Any) -> Any:
    """`array.flat[index]`, with no check and no wrapping round."""
    return array.dtype(array, types.intp), _lower_load


@intrinsic
def anywhere(_: Any, mask: Any) -> Any:
    """Whether it holds in any lane. What a lane does must not depend on the answer."""

    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        bits = ir.IntType(getattr(mask, "width", 1))
        return builder.icmp_unsigned("!=", builder.bitcast(values[0], bits), bits(0))

    return types.boolean(mask), lower


def _lower_store(context: Any, builder: Any, sig: Any, values: Any) -> None:
    array, row, value = values
    builder.store(value, _row_address(context, builder, sig.args[0], array, row, value.type), align=4)


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    return types.void(array, types.intp, _row_type(array)), _lower_store


@intrinsic
def store_block(_: Any, array: Any, row: Any, value: Any) -> Any:
    return types.void(array, types.intp, _LanesType(BLOCK)), _lower_store


@intrinsic
def set_item(_: Any, array: Any, index: Any, value: Any) -> Any:
    return types.void(array, types.intp, array.dtype), _lower_store


@intrinsic
def least(_: Any, block: Any) -> Any:
    """The least of a block's numbers, and its place."""

    def lower(context: Any, builder: Any, sig: Any, values: Any) -> Any:
        lowest = values[0]
        for level in range(BLOCK.bit_length() - 1):
            partners = ir.VectorType(_INT32, BLOCK)([place ^ 1 << level for place in range(BLOCK)])
            lowest = _pick("<")(builder, lowest, builder.shuffle_vector(lowest, lowest, partners))
        places = builder.bitcast(builder.fcmp_ordered("==", values[0], lowest), ir.IntType(BLOCK))
        # The last place is always offered, so that NaN cannot lead outside the block.
        places = builder.or_(builder.zext(places, ir.IntType(64)), ir.IntType(64)(1 << BLOCK - 1))
        found = builder.extract_element(lowest, _INT32(0)), builder.cttz(places, cgutils.true_bit)
        return context.make_tuple(builder, sig.return_type, found)

    return types.Tuple([types.float32, types.int64])(block), lower
