"""Networks of one shape, stacked in one flat buffer, with NumPy in and out."""

from collections.abc import Sequence
from itertools import pairwise
from math import prod
from typing import Any, Literal

import numpy as np

from steadyhand.policy import Policy
from steadyhand.training.kernels import passes, sparse
from steadyhand.training.kernels.tiles import PANEL


class Stack:
    """One float32 network for each generator, initialised from it as `torch.nn.Linear` would be.

    `widths` runs from inputs to outputs. With `skip`, a linear path that starts at zero joins
    the two. Members never mix, so each computes bit for bit what it would alone.

    `parameters` and `gradients` are (members, size). `weights`, `biases` and `skip` are views of
    the first, shaped as in `Policy`.
    """

    def __init__(
        self,
        widths: Sequence[int],
        generators: Sequence[np.random.Generator],
        activation: Literal["relu", "tanh"] = "relu",
        skip: bool = False,
    ) -> None:
        self.widths, self.activation = tuple(widths), activation
        self._shapes = [(inputs + 1, outputs) for inputs, outputs in pairwise(widths)]
        self._skip_shape = (widths[0], widths[-1]) if skip else (0, 0)
        size = sum(map(prod, [*self._shapes, self._skip_shape]))
        self.parameters = np.zeros((len(generators), size), np.float32)
        self.gradients = np.zeros_like(self.parameters)
        self.weights, self.biases, self.skip = self.split(self.parameters)
        for member, generator in enumerate(generators):
            for weight, bias in zip(self.weights, self.biases, strict=True):
                limit = weight.shape[1] ** -0.5
                weight[member] = generator.uniform(-limit, limit, weight.shape[1:])
                bias[member] = generator.uniform(-limit, limit, bias.shape[1:])

        is_tanh = {"relu": False, "tanh": True}[activation]
        side = max(widths[1:]) // PANEL
        layers = len(widths) - 1 if sparse.PAYS and not is_tanh else 0
        blocks = _aligned(layers, side, side + 1, PANEL, PANEL)
        self._network = self.parameters, np.array(widths, np.int64), is_tanh, bool(skip), blocks
        self._errors = _aligned(2, passes.GROUP, max(widths[1:]), PANEL)
        self._scratch = _aligned(1, 1, sum(inputs + 1 for inputs in widths[:-1]), PANEL)
        self._trace, self._traced = self._scratch, (0, 0, 0)  # With the shape of its outputs.

    def matrices(self, flat: np.ndarray) -> list[np.ndarray]:
        """Views of an array shaped like `parameters`: each layer, then the skip if there is one.

        A layer is (members, inputs + 1, outputs), with the bias as its last row.
        """
        *parts, rest = np.split(flat, np.cumsum([prod(shape) for shape in self._shapes]), axis=1)
        layers = [part.reshape(-1, *shape) for part, shape in zip(parts, self._shapes, strict=True)]
        return [*layers, rest.reshape(-1, *self._skip_shape)] if rest.size else layers

    def split(self, flat: np.ndarray) -> tuple[list[np.ndarray], list[np.ndarray], Any]:
        """The same views as weights, biases and skip (or None)."""
        layers = self.matrices(flat)
        skip = layers.pop() if len(layers) == len(self.widths) else None
        return [layer[:, :-1] for layer in layers], [layer[:, -1] for layer in layers], skip

    def forward(self, inputs: np.ndarray, keep: bool = True) -> np.ndarray:
        """Outputs (members, rows, m) for inputs (members, rows, n), or (1, rows, n) for all.

        Without `keep` it is faster, and `backward` still refers to the last pass that was kept.
        """
        inputs = np.ascontiguousarray(inputs, np.float32)
        members, (given, rows, columns) = len(self.parameters), inputs.shape
        if given not in (1, members) or columns != self.widths[0]:
            raise ValueError(f"inputs {inputs.shape}, not ({members}, rows, {self.widths[0]})")
        outputs = np.empty((members, rows, self.widths[-1]), np.float32)
        if keep and outputs.shape != self._traced:
            self._trace = _aligned(members, -(-rows // PANEL), *self._scratch.shape[2:])
            self._traced = outputs.shape
        passes.forward(*self._network, inputs, self._trace if keep else self._scratch, outputs)
        return outputs

    def backward(self, output_gradients: np.ndarray) -> None:
        """Set `gradients` from the gradients of the last outputs that `forward` kept."""
        slopes = np.ascontiguousarray(output_gradients, np.float32)
        if slopes.shape != self._traced:
            raise ValueError(f"gradients {slopes.shape} do not match the outputs of `forward`")
        self.gradients.fill(0)
        passes.backward(*self._network, self._trace, slopes, self._errors, self.gradients)

    def policy(self, members: Sequence[int], **fields: Any) -> Policy:
        """A copy of these members as one policy. `fields` are its scaling, bounds and info."""
        weights, biases, skip = self.split(self.parameters[list(members)].astype(np.float64))
        return Policy(tuple(weights), tuple(biases), self.activation, skip, **fields)


def _aligned(*shape: int) -> np.ndarray:
    """Ones that start on a cache line: a vector that straddles two lines costs two loads."""
    spare = np.ones(prod(shape) + 16, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][: prod(shape)].reshape(shape)
