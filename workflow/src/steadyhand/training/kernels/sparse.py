"""Products that skip the zeros which a ReLU leaves: about half of a layer's inputs.

Each row of a batch has zeros of its own. So these products take one row at a time, against a
*block* of PANEL x PANEL numbers, which is small enough to stay in the first cache.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import register_jitable

from steadyhand.compiling import PROCESSOR
from steadyhand.training.kernels.tiles import PANEL
from steadyhand.training.kernels.vectors import INDEX, Vectors, intrinsic

Array = np.ndarray
# Wider vectors leave a row too few sums to keep the processor busy; narrower need too many loads.
PAYS = "+avx2" in PROCESSOR[2] and "+avx512f" not in PROCESSOR[2]
_SIDE = 8  # Of the squares that are transposed in registers.
# Three rounds transpose a square: how far apart the paired vectors lie, and each result's lanes.
_SHUFFLES = (
    (1, [0, 8, 2, 10, 4, 12, 6, 14], [1, 9, 3, 11, 5, 13, 7, 15]),
    (2, [0, 1, 8, 9, 4, 5, 12, 13], [2, 3, 10, 11, 6, 7, 14, 15]),
    (4, [0, 1, 2, 3, 8, 9, 10, 11], [4, 5, 6, 7, 12, 13, 14, 15]),
)


@register_jitable
def suits(matrix: Array) -> bool:
    """Whether a layer's matrix, less its bias row, is whole blocks."""
    return len(matrix) % PANEL == 1 and matrix.shape[1] % PANEL == 0


@register_jitable
def cut_into_blocks(matrix: Array, blocks: Array, transposed: bool) -> None:
    """`blocks[i, j]` is that part of the matrix, or of its transpose. A bias row is left out."""
    for i in range(len(matrix) // PANEL):
        for j in range(matrix.shape[1] // PANEL):
            if transposed:
                _transpose(matrix, i * PANEL, j * PANEL, blocks[j, i])
            else:
                for row in range(PANEL):
                    source, target = matrix[i * PANEL + row, j * PANEL :], blocks[i, j, row]
                    for column in range(PANEL):
                        target[column] = source[column]


@register_jitable
def multiply(blocks: Array, source: Array, target: Array, scratch: Array) -> None:
    """`target = matrix.T @ source`, for panels and a matrix in blocks."""
    masks = np.empty(PANEL, np.int64)
    factors, totals = scratch[0], scratch[1 : 1 + len(target) // PANEL]
    totals[:] = 0
    for i in range(len(source) // PANEL):
        _transpose(source, i * PANEL, 0, factors)
        for row in range(PANEL):
            masks[row] = _nonzeros(factors, row)
        for j in range(len(totals)):
            block, total = blocks[i, j], totals[j]
            for row in range(PANEL):
                _add_rows(masks[row], factors, block, total, row, 0)
    for j in range(len(totals)):
        _transpose(totals[j], 0, 0, target[j * PANEL :])


@register_jitable
def add_outer(inputs: Array, errors: Array, target: Array, scratch: Array) -> None:
    """`target += inputs @ errors.T`, for panels."""
    masks, block = np.empty(len(target), np.int64), scratch[0]
    for unit in range(len(target)):
        masks[unit] = _nonzeros(inputs, unit)
    for left in range(0, target.shape[1], PANEL):
        _transpose(errors, left, 0, block)
        for unit in range(len(target)):
            _add_rows(masks[unit], inputs, block, target, unit, left)


@intrinsic
def _nonzeros(_: Any, factors: Any, row: Any) -> Any:
    """A bit for each number of the row, set unless it is zero. NaN counts, for it must show."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vectors = Vectors(context, builder, PANEL)
        numbers = vectors.load(vectors.pointers(factors, values[0])(values[1], INDEX(0)))
        return builder.bitcast(builder.fcmp_unordered("!=", numbers, vectors.zero), INDEX)

    return types.int64(factors, types.int64), emit


@intrinsic
def _add_rows(_: Any, mask: Any, factors: Any, block: Any, target: Any, row: Any, left: Any) -> Any:
    """`target[row, left:][:PANEL] += factors[row, k] * block[k]` for each bit k of the mask."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vectors = Vectors(context, builder, PANEL)
        factor, read, write = (vectors.pointers(signature.args[n], values[n]) for n in (1, 2, 3))
        first, place = read(INDEX(0), INDEX(0)), write(values[4], values[5])
        total = cgutils.alloca_once_value(builder, vectors.load(place))
        rest = cgutils.alloca_once_value(builder, values[0])
        with cgutils.for_range(builder, builder.ctpop(values[0])):
            bits = builder.load(rest)
            k = builder.cttz(bits, cgutils.true_bit)
            builder.store(builder.and_(bits, builder.sub(bits, INDEX(1))), rest)
            numbers = vectors.load(builder.gep(first, [builder.mul(k, INDEX(PANEL))]))
            vectors.add_product(total, vectors.repeat(builder.load(factor(values[4], k))), numbers)
        vectors.store(builder.load(total), place)

    return types.void(types.int64, factors, block, target, types.int64, types.int64), emit


@intrinsic
def _transpose(_: Any, source: Any, top: Any, left: Any, target: Any) -> Any:
    """Fill the target's first block with the transpose of the source's block at (top, left)."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vectors = Vectors(context, builder, _SIDE)
        read, write = (vectors.pointers(signature.args[n], values[n]) for n in (0, 3))
        corners = builder, INDEX(0), INDEX(PANEL), INDEX(_SIDE)
        with (
            cgutils.for_range_slice(*corners) as (i, _),
            cgutils.for_range_slice(*corners) as (j, _),
        ):
            row, column = builder.add(values[1], i), builder.add(values[2], j)
            square = [vectors.load(read(builder.add(row, INDEX(k)), column)) for k in range(_SIDE)]
            for apart, *lanes in _SHUFFLES:
                square = [
                    vectors.pick(square[k & ~apart], square[k | apart], lanes[bool(k & apart)])
                    for k in range(_SIDE)
                ]
            for k, vector in enumerate(square):
                vectors.store(vector, write(builder.add(j, INDEX(k)), i))

    return types.void(source, types.int64, types.int64, target), emit
