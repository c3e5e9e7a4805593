"""Matrix products small enough to stay in registers, written as vector instructions for Numba.

For layers of 64 units, BLAS spends much of a call repacking its operands, and Numba's own
vectoriser does not keep sums in registers.

Data lies in *panels*: arrays of (units, PANEL) that hold PANEL rows of a batch side by side.
"""

import platform
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from steadyhand.compiling import PROCESSOR
from steadyhand.training.kernels.vectors import INDEX, INT32, Vectors, intrinsic

PANEL = 64

# Sizes that fill the vector registers: 32 of 16 floats with AVX-512, otherwise 16 of 8.
LANES, STRIP, OUTER_HEIGHT = (16, 64, 5) if "+avx512f" in PROCESSOR[2] else (8, 16, 3)


@intrinsic(prefer_literal=True)
def product_tile(
    _: Any, height: Any, first: Any, matrix: Any, source: Any, target: Any, floor: Any
) -> Any:
    """`target[j] = max(matrix[:, j] @ source, floor)` for `height` units j from `first` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vectors = Vectors(context, builder, STRIP)
        weight, read, write = (vectors.pointers(signature.args[n], values[n]) for n in (2, 3, 4))
        units = [builder.add(values[1], INDEX(j)) for j in range(height.literal_value)]
        inputs = builder.extract_value(
            context.make_array(matrix)(context, builder, values[2]).shape, 0
        )
        with cgutils.for_range_slice(builder, INDEX(0), INDEX(PANEL), INDEX(STRIP)) as (row, _):
            totals = vectors.accumulators(len(units))
            with cgutils.for_range(builder, inputs) as loop:
                strip = vectors.load(read(loop.index, row))
                for total, unit in zip(totals, units, strict=True):
                    factor = vectors.repeat(builder.load(weight(loop.index, unit)))
                    vectors.add_product(total, factor, strip)
            low = vectors.repeat(values[5])
            for total, unit in zip(totals, units, strict=True):
                value = builder.load(total)
                below = builder.fcmp_ordered("<", value, low)  # False for NaN, which must show.
                vectors.store(builder.select(below, low, value), write(unit, row))

    return types.void(height, types.int64, matrix, source, target, types.float32), emit


@intrinsic(prefer_literal=True)
def outer_tile(
    _: Any, height: Any, width: Any, top: Any, left: Any, inputs: Any, errors: Any, target: Any
) -> Any:
    """`target[i, j] += sum(inputs[:, i] * errors[:, j])` over panels, from corner (top, left)."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vectors = Vectors(context, builder, LANES)
        across = Vectors(context, builder, width.literal_value)
        read, error, write = (vectors.pointers(signature.args[n], values[n]) for n in (4, 5, 6))
        rows = [builder.add(values[2], INDEX(i)) for i in range(height.literal_value)]
        columns = [builder.add(values[3], INDEX(j)) for j in range(width.literal_value)]
        panels = builder.extract_value(
            context.make_array(errors)(context, builder, values[5]).shape, 0
        )
        totals = vectors.accumulators(len(rows) * len(columns))
        with cgutils.for_range(builder, panels) as loop:
            starts = [read(loop.index, i, INDEX(0)) for i in rows]
            others = [error(loop.index, j, INDEX(0)) for j in columns]
            for lane in range(0, PANEL, LANES):
                held = [vectors.load(builder.gep(start, [INDEX(lane)])) for start in starts]
                for j, other in enumerate(others):
                    factor = vectors.load(builder.gep(other, [INDEX(lane)]))
                    for total, vector in zip(totals[j :: len(columns)], held, strict=True):
                        vectors.add_product(total, vector, factor)
        sums = vectors.sum_lanes([builder.load(total) for total in totals])
        for number, row in enumerate(rows):
            which, lane = divmod(number * len(columns), LANES)
            part = vectors.pick(sums[which], sums[which], list(range(lane, lane + len(columns))))
            corner = write(row, columns[0])
            across.store(builder.fadd(across.load(corner), part), corner)

    return types.void(height, width, types.int64, types.int64, inputs, errors, target), emit


def _control_register(builder: Any, instruction: str, slot: Any) -> None:
    if platform.machine() in ("x86_64", "AMD64"):  # Arm handles denormal numbers at full speed.
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t])
        function = cgutils.get_or_insert_function(
            builder.module, kind, f"llvm.x86.sse.{instruction}"
        )
        builder.call(function, [builder.bitcast(slot, cgutils.voidptr_t)])


@intrinsic
def flush_denormals(_: Any) -> Any:
    """Treat denormal numbers as zero. Returns the mode to hand to `restore_denormals`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        slot = cgutils.alloca_once_value(builder, INT32(0))
        _control_register(builder, "stmxcsr", slot)
        mode = builder.load(slot)
        builder.store(builder.or_(mode, INT32(0x8040)), slot)  # The FTZ and DAZ bits.
        _control_register(builder, "ldmxcsr", slot)
        return mode

    return types.int32(), emit


@intrinsic
def restore_denormals(_: Any, mode: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _control_register(builder, "ldmxcsr", cgutils.alloca_once_value(builder, values[0]))

    return types.void(mode), emit
