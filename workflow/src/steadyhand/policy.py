"""A trained policy: plain arrays and a NumPy forward pass."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from steadyhand.errors import InputError

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda units: np.maximum(units, 0.0),
    "tanh": np.tanh,
    # One for the largest unit and zero elsewhere, which makes a layer a look-up table.
    "hardmax": lambda units: 1.0 * (np.arange(units.shape[-1]) == units.argmax(-1)[..., None]),
}


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """The mean of one or more networks of the same shape, called members.

    With `z = (state - state_offset) / state_scale`, a member's action is
    `clip(action_offset + action_scale * (network(z) + z @ skip), low, high)`.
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

    def __call__(self, states: ArrayLike) -> np.ndarray:
        """Actions for one state (n,) or for any batch (..., n)."""
        states = np.asarray(states, dtype=np.float64)
        if states.shape[-1:] != self.weights[0].shape[1:2]:
            raise InputError(f"states of shape {states.shape} for {self.weights[0].shape[1]} inputs")
        scaled = (states.reshape(-1, states.shape[-1]) - self.state_offset) / self.state_scale
        units = scaled @ self.weights[0] + self.biases[0][:, None]
        for weight, bias in zip(self.weights[1:], self.biases[1:], strict=True):
            units = ACTIVATIONS[self.activation](units) @ weight + bias[:, None]
        if self.skip is not None:
            units = units + scaled @ self.skip
        actions = np.clip(self.action_offset + self.action_scale * units, self.low, self.high)
        return actions.mean(0).reshape(*states.shape[:-1], -1)

    def save(self, path: str | os.PathLike[str]) -> None:
        raise NotImplementedError


def load_policy(path: str | os.PathLike[str]) -> Policy:
    raise NotImplementedError
