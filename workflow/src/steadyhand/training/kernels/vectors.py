"""Vector instructions for Numba's intrinsics. LLVM lowers them for whatever CPU it finds."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils

intrinsic: Any = extending.intrinsic  # Its stubs expect callers to pass the typing context.

_FLOAT, INT32, INDEX = ir.FloatType(), ir.IntType(32), ir.IntType(64)


class Vectors:
    """Emits operations on vectors of `size` floats."""

    def __init__(self, context: Any, builder: Any, size: int) -> None:
        self.context, self.builder = context, builder
        self.type = ir.VectorType(_FLOAT, size)
        self.zero = self.type([0.0] * size)

    def pointers(self, kind: Any, value: Any) -> Callable:
        """A function from an array's indices to the address of that element."""
        array = self.context.make_array(kind)(self.context, self.builder, value)
        return lambda *at: cgutils.get_item_pointer(self.context, self.builder, kind, array, at)

    def load(self, pointer: Any) -> Any:
        return self.builder.load(self.builder.bitcast(pointer, self.type.as_pointer()), align=4)

    def store(self, value: Any, pointer: Any) -> None:
        self.builder.store(value, self.builder.bitcast(pointer, self.type.as_pointer()), align=4)

    def pick(self, first: Any, second: Any, lanes: list[int]) -> Any:
        return self.builder.shuffle_vector(first, second, ir.VectorType(INT32, len(lanes))(lanes))

    def repeat(self, number: Any) -> Any:
        first = self.builder.insert_element(self.zero, number, INT32(0))
        return self.pick(first, first, [0] * self.type.count)

    def accumulators(self, count: int) -> list[Any]:
        return [cgutils.alloca_once_value(self.builder, self.zero) for _ in range(count)]

    def add_product(self, total: Any, left: Any, right: Any) -> None:
        fused = ("contract",)
        product = self.builder.fmul(left, right, flags=fused)
        self.builder.store(self.builder.fadd(self.builder.load(total), product, flags=fused), total)

    def sum_lanes(self, vectors: list[Any]) -> list[Any]:
        """Vectors whose lanes, read in order, are the sums of the given vectors."""
        size = self.type.count
        even, odd = list(range(0, 2 * size, 2)), list(range(1, 2 * size, 2))
        for _ in range(size.bit_length() - 1):
            pairs = zip(vectors[::2], [*vectors[1::2], self.zero], strict=False)
            vectors = [self.builder.fadd(self.pick(*p, even), self.pick(*p, odd)) for p in pairs]
        return vectors
