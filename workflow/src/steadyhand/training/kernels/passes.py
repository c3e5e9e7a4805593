"""The forward and backward pass of stacked networks, one member and one panel at a time.

A member's parameters are one (inputs + 1, outputs) matrix a layer, whose last row is the bias,
then the (n, m) skip matrix if there is one. A panel of the *trace* holds each layer's inputs
followed by a row of ones, so a bias needs little code of its own.

`blocks` is room for each layer's matrix as `sparse` cuts it, or empty to skip no zeros. The first
layer's inputs have none, so its room serves as scratch.
"""

import numpy as np
from numba.extending import register_jitable

from steadyhand.compiling import compiled
from steadyhand.training.kernels import sparse
from steadyhand.training.kernels.tiles import (
    OUTER_HEIGHT,
    PANEL,
    flush_denormals,
    outer_tile,
    product_tile,
    restore_denormals,
)

Array = np.ndarray
GROUP = 4  # Panels whose errors stay in cache until their weight gradients are summed.
_NO_FLOOR = np.float32(-np.inf)
# tanh(x) = x·P(x²)/Q(x²) to within float32 rounding: a minimax fit of relative error on |x| ≤ 9.
_NUMERATOR = np.array([1.34198184e-08, 2.06612601e-05, 0.00349899593, 0.133839801, 1], np.float32)
_DENOMINATOR = np.array([7.80472796e-07, 0.000329103813, 0.0258902058, 0.467173016, 1], np.float32)
_ONE, _SATURATED = np.float32(1), np.float32(9)

_helper = register_jitable(error_model="numpy", fastmath={"contract"})


@compiled
def forward(
    parameters: Array,
    widths: Array,
    tanh: bool,
    skip: bool,
    blocks: Array,
    x: Array,
    trace: Array,
    y: Array,
) -> None:
    """Fill `y` from `x`. A trace of one panel is reused: enough if no backward pass follows."""
    mode = flush_denormals()
    n, m, last = widths[0], widths[-1], len(widths) - 2
    ends = np.empty((2, m, PANEL), np.float32)
    for member in range(len(parameters)):
        for first in range(0, x.shape[1], PANEL):
            panel = trace[min(member, len(trace) - 1), min(first // PANEL, trace.shape[1] - 1)]
            _pack(x[min(member, len(x) - 1), first : first + PANEL], panel)
            at = unit = 0
            for layer in range(last + 1):
                inputs, outputs = widths[layer] + 1, widths[layer + 1]
                matrix = _matrix(parameters[member], at, inputs, outputs)
                target = ends[0] if layer == last else panel[unit + inputs :][:outputs]
                floor = _NO_FLOOR if tanh or layer == last else np.float32(0)
                if _skips_zeros(blocks, layer, matrix):
                    if first == 0:
                        sparse.cut_into_blocks(matrix, blocks[layer], False)
                    sparse.multiply(blocks[layer], panel[unit:][: inputs - 1], target, blocks[0, 0])
                    _add_bias(matrix[-1], target, floor)
                else:
                    _multiply(matrix, panel[unit:], target, floor)
                if tanh and layer < last:
                    _tanh(target)
                at, unit = at + matrix.size, unit + inputs
            if skip:
                _multiply(_matrix(parameters[member], at, n, m), panel, ends[1], _NO_FLOOR)
            for j in range(m):
                column = y[member, first : first + PANEL, j]
                for row in range(len(column)):
                    column[row] = ends[0, j, row] + ends[1, j, row] if skip else ends[0, j, row]
    restore_denormals(mode)


@compiled
def backward(
    parameters: Array,
    widths: Array,
    tanh: bool,
    skip: bool,
    blocks: Array,
    trace: Array,
    slopes: Array,
    errors: Array,
    gradients: Array,
) -> None:
    """Add to `gradients`, given the loss's `slopes` with respect to the traced pass's outputs."""
    mode = flush_denormals()
    n, m, last = widths[0], widths[-1], len(widths) - 2
    for member in range(len(parameters)):
        for group in range(0, trace.shape[1], GROUP):
            panels = trace[member, group : group + GROUP]
            here, below = errors[0, : len(panels)], errors[1, : len(panels)]
            for p in range(len(panels)):
                _pack(slopes[member, (group + p) * PANEL :][:PANEL], here[p])
            at, unit = parameters.shape[1] - skip * n * m, trace.shape[2]
            if skip:
                _add_outer(panels[:, 0:], here, _matrix(gradients[member], at, n, m))
            for layer in range(last, -1, -1):
                inputs, outputs = widths[layer] + 1, widths[layer + 1]
                at, unit = at - inputs * outputs, unit - inputs
                gradient = _matrix(gradients[member], at, inputs, outputs)
                skips = _skips_zeros(blocks, layer, gradient)
                if skips:
                    for p in range(len(panels)):
                        sparse.add_outer(panels[p, unit:], here[p], gradient, blocks[0, 0])
                else:
                    _add_outer(panels[:, unit:], here, gradient)
                if layer > 0:
                    weights = _matrix(parameters[member], at, inputs - 1, outputs)
                    if skips and group == 0:
                        sparse.cut_into_blocks(weights, blocks[layer], True)
                    for p in range(len(panels)):
                        target = below[p, : inputs - 1]
                        if skips:
                            sparse.multiply(blocks[layer], here[p, :outputs], target, blocks[0, 0])
                        else:
                            _multiply(weights.T, here[p], target, _NO_FLOOR)
                        _through_activation(target, panels[p, unit:], tanh)
                    here, below = below, here
    restore_denormals(mode)


@_helper
def _matrix(flat: Array, at: int, inputs: int, outputs: int) -> Array:
    return flat[at : at + inputs * outputs].reshape(inputs, outputs)


@_helper
def _skips_zeros(blocks: Array, layer: int, matrix: Array) -> bool:
    return 0 < layer < len(blocks) and sparse.suits(matrix)


@_helper
def _add_bias(bias: Array, target: Array, floor: np.float32) -> None:
    for unit in range(len(target)):
        shift = bias[unit]
        for row in range(PANEL):
            value = target[unit, row] + shift
            target[unit, row] = floor if value < floor else value


@_helper
def _pack(rows: Array, panel: Array) -> None:
    """Transpose up to PANEL rows into a panel. Zeros pad it, and add nothing to any gradient."""
    for column in range(rows.shape[1]):
        if len(rows) == PANEL:  # A loop of known length is unrolled.
            for row in range(PANEL):
                panel[column, row] = rows[row, column]
        else:
            for row in range(PANEL):
                panel[column, row] = rows[row, column] if row < len(rows) else 0


@_helper
def _multiply(matrix: Array, source: Array, target: Array, floor: np.float32) -> None:
    unit, units = 0, matrix.shape[1]
    while units - unit >= 6:
        product_tile(6, unit, matrix, source, target, floor)
        unit += 6
    if units - unit >= 4:
        product_tile(4, unit, matrix, source, target, floor)
        unit += 4
    if units - unit >= 2:
        product_tile(2, unit, matrix, source, target, floor)
        unit += 2
    if unit < units:
        product_tile(1, unit, matrix, source, target, floor)


@_helper
def _add_outer(inputs: Array, errors: Array, target: Array) -> None:
    height, width = target.shape
    tall, wide = height - height % OUTER_HEIGHT, width - width % 4
    for top in range(0, tall, OUTER_HEIGHT):
        for left in range(0, wide, 4):
            outer_tile(OUTER_HEIGHT, 4, top, left, inputs, errors, target)
        for left in range(wide, width):
            outer_tile(OUTER_HEIGHT, 1, top, left, inputs, errors, target)
    for top in range(tall, height):
        for left in range(0, wide, 4):
            outer_tile(1, 4, top, left, inputs, errors, target)
        for left in range(wide, width):
            outer_tile(1, 1, top, left, inputs, errors, target)


@_helper
def _tanh(units: Array) -> None:
    flat = units.reshape(units.size)
    for i in range(len(flat)):
        x = _SATURATED if flat[i] > _SATURATED else flat[i]
        x = -_SATURATED if x < -_SATURATED else x
        top = bottom = np.float32(0)
        for power in range(len(_NUMERATOR)):
            top = top * (x * x) + _NUMERATOR[power]
            bottom = bottom * (x * x) + _DENOMINATOR[power]
        flat[i] = x * top / bottom


@_helper
def _through_activation(errors: Array, units: Array, tanh: bool) -> None:
    flat, outputs = errors.reshape(errors.size), units.reshape(units.size)
    if tanh:
        for i in range(len(flat)):
            flat[i] *= _ONE - outputs[i] * outputs[i]
    else:
        for i in range(len(flat)):
            flat[i] = flat[i] if outputs[i] > 0 else np.float32(0)
