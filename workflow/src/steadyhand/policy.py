"""A trained policy: plain arrays and a NumPy forward pass."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from steadyhand.errors import InputError
from steadyhand.files.tensors import Arrays, TensorFormat

FORMAT = TensorFormat("steadyhand policy", version=1)
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda units: np.maximum(units, 0.0),
    "tanh": np.tanh,
    # One for the largest unit and zero elsewhere, which makes a layer a look-up table.
    "hardmax": lambda units: 1.0 * (np.arange(units.shape[-1]) == units.argmax(-1)[..., None]),
}
_STATE_COLUMNS = ("state_offset", "state_scale")
_ACTION_COLUMNS = ("action_offset", "action_scale", "low", "high")
_CHUNK_UNITS = 2**15  # Units computed at once: a layer's output then stays in the cache.


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """The mean of one or more networks of the same shape, called members.

    With `z = (state - state_offset) / state_scale`, a member's action is
    `clip(action_offset + action_scale * (network(z) + z @ skip), low, high)`.
    The first call caches what it derives from the arrays, so change one with `dataclasses.replace`.
    """

    weights: tuple[np.ndarray, ...]  # One (members, inputs, outputs) array a layer.
    biases: tuple[np.ndarray, ...]  # One (members, outputs) array a layer.
    activation: str = "relu"  # Follows every layer but the last.
    skip: np.ndarray | None = None  # (members, n, m)
    state_offset: np.ndarray | float = 0.0
    state_scale: np.ndarray | float = 1.0
    action_offset: np.ndarray | float = 0.0
    action_scale: np.ndarray | float = 1.0
    low: np.ndarray | float = -np.inf
    high: np.ndarray | float = np.inf
    state_names: tuple[str, ...] = ()
    action_names: tuple[str, ...] = ()
    # Plain JSON values. `fit` sets "method" and "seed"; a method may add "summary" (one or two
    # sentences for the user), "noise", and "learning_curve" ({"step": [...], "loss": [...]}).
    info: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def linear(cls, gain: ArrayLike, intercept: ArrayLike = 0.0, **fields: Any) -> Self:
        """The policy `gain @ state + intercept`, with `gain` of shape (m, n)."""
        weight = np.atleast_2d(np.asarray(gain, dtype=np.float64)).T
        bias = np.zeros(weight.shape[1]) + np.asarray(intercept)
        return cls((weight[None],), (bias[None],), **fields)

    @property
    def state_size(self) -> int:
        return self.weights[0].shape[1]

    @property
    def action_size(self) -> int:
        return self.weights[-1].shape[2]

    def __repr__(self) -> str:
        sizes = "-".join(
            str(size) for size in (self.state_size, *(b.shape[1] for b in self.biases))
        )
        return f"Policy({len(self.weights[0])} × {sizes}, method={self.info.get('method')!r})"

    def __call__(self, states: ArrayLike) -> np.ndarray:
        """Actions for one state (n,) or for any batch (..., n)."""
        states = np.asarray(states, dtype=np.float64)
        network = self.folded
        if states.shape == network.offset.shape[1:]:
            return network(states[None])[0]
        if states.shape[-1:] != (self.state_size,):
            raise InputError(
                f"the policy takes {self.state_size} state columns, not an array of {states.shape}"
            )
        rows = states.reshape(-1, self.state_size)
        actions = np.empty((len(rows), self.action_size))
        for start in range(0, len(rows), network.chunk_rows):
            chunk = slice(start, start + network.chunk_rows)
            actions[chunk] = network(rows[chunk])
        return actions.reshape(*states.shape[:-1], self.action_size)

    @cached_property
    def folded(self) -> "FoldedNetwork":
        return FoldedNetwork(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one safetensors file. Equal policies give equal bytes."""
        arrays = {} if self.skip is None else {"skip": self.skip}
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            arrays |= {f"weight_{layer}": weight, f"bias_{layer}": bias}
        for name in _STATE_COLUMNS + _ACTION_COLUMNS:
            size = self.state_size if name in _STATE_COLUMNS else self.action_size
            arrays[name] = np.zeros(size) + getattr(self, name)
        names = ("activation", "state_names", "action_names", "info")
        fields = {name: getattr(self, name) for name in names}
        _build(arrays, fields)  # Never write a file that would not load.
        FORMAT.save(path, arrays, fields)


class FoldedNetwork:
    """A policy with its scaling multiplied into the layers, so that a call does little else.

    Every array is float64 and has the rank of what it is added to, which NumPy handles fastest.
    """

    def __init__(self, policy: Policy) -> None:
        # Folding the offset in too would cancel digits where a state is far from zero.
        self.offset = np.zeros((1, policy.state_size)) + policy.state_offset
        state_scale = (np.zeros(policy.state_size) + policy.state_scale)[:, None]
        weights = [np.asarray(weight, dtype=np.float64) for weight in policy.weights]
        biases = [np.asarray(bias, dtype=np.float64)[:, None] for bias in policy.biases]
        weights[0] = weights[0] / state_scale
        weights[-1] = weights[-1] * policy.action_scale
        biases[-1] = biases[-1] * policy.action_scale + policy.action_offset
        self.layers = [
            (np.ascontiguousarray(weight), bias)
            for weight, bias in zip(weights, biases, strict=True)
        ]
        self.skip = None if policy.skip is None else policy.skip / state_scale * policy.action_scale
        self.activation = policy.activation
        self.low = np.zeros_like(biases[-1]) + policy.low
        self.high = np.zeros_like(biases[-1]) + policy.high
        self.bounded = bool(np.isfinite([self.low, self.high]).any())
        self.chunk_rows = max(64, _CHUNK_UNITS // max(bias.size for bias in biases))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        centred = units = rows - self.offset
        activate = ACTIVATIONS[self.activation]
        for weight, bias in self.layers:
            units = (centred if units is centred else activate(units)) @ weight
            units += bias
        if self.skip is not None:
            units += centred @ self.skip
        if self.bounded:
            units = np.minimum(np.maximum(units, self.low), self.high)
        if len(units) == 1:
            return units[0]
        mean = np.add.reduce(units) / float(len(units))
        # Rounding can carry the mean of members that sit on a bound just past it.
        return np.minimum(np.maximum(mean, self.low[0]), self.high[0]) if self.bounded else mean


def load_policy(path: str | os.PathLike[str]) -> Policy:
    """Open a file written by `Policy.save`."""
    return FORMAT.load(path, _build)


def _build(arrays: Arrays, fields: dict[str, Any]) -> Policy:
    """The policy that a file's contents describe, if they fit together."""
    layers = range(sum(name.startswith("weight_") for name in arrays))
    weights = tuple(arrays[f"weight_{layer}"] for layer in layers)
    members, states, actions = *weights[0].shape[:2], weights[-1].shape[2]
    shapes: dict[str, tuple[int, ...]] = {"skip": (members, states, actions)}
    shapes |= dict.fromkeys(_STATE_COLUMNS, (states,)) | dict.fromkeys(_ACTION_COLUMNS, (actions,))
    inputs = states
    for layer, weight in enumerate(weights):
        shapes[f"weight_{layer}"] = members, inputs, weight.shape[2]
        inputs = weight.shape[2]
        shapes[f"bias_{layer}"] = members, inputs
    for name, array in arrays.items():
        if array.shape != shapes[name]:
            raise InputError(f"the policy's {name} has shape {array.shape}, not {shapes[name]}")
        if name not in ("low", "high") and not np.isfinite(array).all():
            raise InputError(f"the policy's {name} holds numbers that are not finite")
    if not (arrays["state_scale"].all() and (arrays["low"] <= arrays["high"]).all()):
        raise InputError("the policy has a state scale of zero, or bounds in the wrong order")
    if fields["activation"] not in ACTIVATIONS:
        raise InputError(f"the policy has the unknown activation {fields['activation']!r}")
    for role, size in (("state", states), ("action", actions)):
        if len(fields[f"{role}_names"]) not in (0, size):
            raise InputError(f"the policy's {size} {role} columns need one name each")
    return Policy(
        weights,
        tuple(arrays[f"bias_{layer}"] for layer in layers),
        fields["activation"],
        arrays.get("skip"),
        state_names=tuple(fields["state_names"]),
        action_names=tuple(fields["action_names"]),
        info=fields["info"],
        **{name: arrays[name] for name in _STATE_COLUMNS + _ACTION_COLUMNS},
    )
