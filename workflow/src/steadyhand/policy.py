"""A trained policy: plain arrays and a NumPy forward pass."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from steadyhand.arrays import as_numbers, by_name, default_names, labels_of
from steadyhand.checks import whole_number
from steadyhand.errors import InputError
from steadyhand.files.tensors import Arrays, TensorFormat
from steadyhand.inputs import encode, rewrap, window_rows

if TYPE_CHECKING:
    from steadyhand.demonstrations import Demonstrations

FORMAT = TensorFormat("steadyhand policy", version=2)
ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "relu": lambda units: np.maximum(units, 0.0),
    "tanh": np.tanh,
    # One for the largest unit and zero elsewhere, which makes a layer a look-up table.
    "hardmax": lambda units: 1.0 * (np.arange(units.shape[-1]) == units.argmax(-1)[..., None]),
}
_TUPLES = ("state_names", "action_names", "angles", "periods")
_WRAPS = ("state_wraps", "action_wraps")  # Written only where there are any.
_FIELDS = ("activation", "info", "history", "chunk", "final_tanh", *_TUPLES)
_BLOCK_UNITS = 2**15  # Units computed at once: a layer's output then stays in the cache.


@dataclass(frozen=True, eq=False, repr=False)
class Policy:
    """The mean of one or more networks of the same shape, called members.

    With `z = (inputs - state_offset) / state_scale`, a member's outputs are
    `clip(action_offset + action_scale * (network(z) + z @ skip), low, high)`.
    By default the inputs are one state and the outputs one action; see `inputs.network_inputs`.
    An offset or scale is one number, one for each column of a step, or one for each column.
    The first call caches what it derives from the arrays, so change one with `dataclasses.replace`.
    """

    weights: tuple[np.ndarray, ...]  # One (members, inputs, outputs) array a layer.
    biases: tuple[np.ndarray, ...]  # One (members, outputs) array a layer.
    activation: str = "relu"  # Follows every layer but the last.
    skip: np.ndarray | None = None  # (members, inputs, outputs)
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
    history: int = 1  # States read, oldest first. An episode's first state stands in for earlier.
    chunk: int = 1  # Actions emitted at once, which the controller plays before it asks again.
    angles: tuple[int, ...] = ()  # State columns that are read as a sine and a cosine.
    periods: tuple[float, ...] = ()  # Each angle's full turn, such as 360; by default 2π.
    final_tanh: bool = False  # Whether `network(z) + z @ skip` passes through a tanh.
    # Angles that are moved into one turn, before all else and after all else: `inputs.rewrap`.
    state_wraps: tuple[Sequence, ...] = ()
    action_wraps: tuple[Sequence, ...] = ()

    @classmethod
    def linear(cls, gain: ArrayLike, intercept: ArrayLike = 0.0, **fields: Any) -> Self:
        """The policy `gain @ state + intercept`, with `gain` of shape (m, n)."""
        weight = np.atleast_2d(np.asarray(gain, dtype=np.float64)).T
        bias = np.zeros(weight.shape[1]) + np.asarray(intercept)
        return cls((weight[None],), (bias[None],), **fields)

    @property
    def state_size(self) -> int:
        return self.weights[0].shape[1] // self.history - len(self.angles)

    @property
    def action_size(self) -> int:
        return self.weights[-1].shape[2] // self.chunk

    def __repr__(self) -> str:
        sizes = "-".join(map(str, (self.weights[0].shape[1], *(b.shape[1] for b in self.biases))))
        return f"Policy({len(self.weights[0])} × {sizes}, method={self.info.get('method')!r})"

    def __call__(self, states: ArrayLike) -> np.ndarray:
        """Actions for one state (n,) or for any batch (..., n), if the policy has no memory."""
        if self.history > 1 or self.chunk > 1:
            raise InputError(
                f"this policy has memory (history {self.history}, chunk {self.chunk}): take "
                "act = policy.controller() for each episode and call act(state) at each step, "
                "or call policy.along(demos)"
            )
        network = self.folded
        if network.no_angles and type(states) is np.ndarray and states.shape == network.state_shape:
            return network(states.astype(np.float64, copy=False)[None])[0]  # A robot's usual call.
        states = self._checked(states)
        inputs = encode(states, self.angles, self.periods)
        if states.ndim == 1:
            return rewrap(network(inputs[None])[0], self.action_wraps, states)
        rows = inputs.reshape(-1, inputs.shape[-1])
        actions = network.in_blocks(len(rows), rows.__getitem__)
        actions = actions.reshape(*states.shape[:-1], self.action_size)
        return rewrap(actions, self.action_wraps, states)

    def controller(self) -> Controller:
        """A fresh `act(state) -> action` for one episode, or for a batch that starts together."""
        return Controller(self)

    def along(self, demos: Demonstrations) -> np.ndarray:
        """The controller's action at each logged state. It restarts at each border and gap."""
        states, names = demos.states, demos.state_names
        if names != self.state_names and sorted(names) == sorted(self.state_names):
            states = states[:, [names.index(name) for name in self.state_names]]
        if self.history == self.chunk == 1:
            return self(states)
        encoded = encode(self._checked(states), self.angles, self.periods)
        played = np.maximum(demos.history, 0) % self.chunk
        asked = np.flatnonzero(played == 0)
        plans = self.folded.in_blocks(
            len(asked), lambda block: encoded[window_rows(demos, self.history, asked[block])]
        )
        actions = plans.reshape(len(asked), self.chunk, -1)[np.cumsum(played == 0) - 1, played]
        return rewrap(actions, self.action_wraps, states)

    def _checked(self, states: ArrayLike) -> np.ndarray:
        if type(states) is not np.ndarray and (labels := labels_of(states)):
            unnamed = self.state_names in ((), default_names("state", self.state_size))
            names = (
                labels if unnamed and not set(labels) & set(self.state_names) else self.state_names
            )
            states = by_name(states, names, "the states")
        states = as_numbers(states, "the states")
        if states.shape[-1:] != self.folded.state_shape:
            raise InputError(
                f"the policy takes {self.state_size} state columns, not an array of {states.shape}"
            )
        return rewrap(states, self.state_wraps, states)

    @cached_property
    def folded(self) -> FoldedNetwork:
        return FoldedNetwork(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one safetensors file. Equal policies give equal bytes."""
        FORMAT.save(path, *self.contents())

    def contents(self) -> tuple[Arrays, dict[str, Any]]:
        """What a file holds of the policy. Raises unless it would load and act the same."""
        if type(self) is not Policy:
            raise InputError(
                f"a {type(self).__name__} cannot be saved: a file holds a Policy's arrays and no "
                "code, so it would act differently; express it as a plain Policy"
            )
        arrays = {} if self.skip is None else {"skip": self.skip}
        for layer, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            arrays |= {f"weight_{layer}": weight, f"bias_{layer}": bias}
        for name, array in arrays.items():
            if array.dtype != np.float32:
                arrays[name] = as_numbers(array, f"the policy's {name}")
        fields = {name: getattr(self, name) for name in _FIELDS}
        fields |= {name: getattr(self, name) for name in _WRAPS if getattr(self, name)}
        arrays |= _scaling(self)
        _build(arrays, fields)
        return arrays, fields


class Controller:
    """A policy at work: it remembers the last states and the actions that are still to play."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._steps = 0
        self._window = self._plan = np.empty(0)  # (..., history, columns) and (..., chunk, m)

    def __call__(self, state: ArrayLike) -> np.ndarray:
        """The action for the next state (n,), or for the next state of each episode (..., n)."""
        policy = self.policy
        if policy.history == policy.chunk == 1:
            return policy(state)
        state = policy._checked(state)
        newest = encode(state, policy.angles, policy.periods)
        episodes = newest.shape[:-1]
        if self._steps == 0:
            self._window = np.repeat(newest[..., None, :], policy.history, axis=-2)
        elif episodes != self._window.shape[:-2]:
            raise InputError(
                f"this controller follows episodes of shape {self._window.shape[:-2]}, not "
                f"{episodes}; drop ended ones with keep(), or take a new controller"
            )
        self._window[..., :-1, :] = self._window[..., 1:, :]
        self._window[..., -1, :] = newest
        played = self._steps % policy.chunk
        if played == 0:
            outputs = policy.folded(self._window.reshape(-1, policy.weights[0].shape[1]))
            self._plan = outputs.reshape(*episodes, policy.chunk, policy.action_size)
        self._steps += 1
        return rewrap(self._plan[..., played, :].copy(), policy.action_wraps, state)

    def keep(self, episodes: np.ndarray) -> None:
        """Go on with only these episodes of the batch: a mask, or their places in it."""
        if self._steps:
            self._window, self._plan = self._window[episodes], self._plan[episodes]


class FoldedNetwork:
    """A policy with its scaling multiplied into the layers, so that a call does little else.

    Every array is float64 and has the rank of what it is added to, which NumPy handles fastest.
    """

    def __init__(self, policy: Policy) -> None:
        scaling = _scaling(policy)
        self.state_shape = (policy.state_size,)
        self.no_angles = not (policy.angles or policy.state_wraps or policy.action_wraps)
        # Folding the offset in too would cancel digits where a state is far from zero.
        self.offset = scaling["state_offset"][None]
        state_scale = scaling["state_scale"][:, None]
        scale, shift = scaling["action_scale"], scaling["action_offset"]
        self.after_tanh = (scale, shift) if policy.final_tanh else None
        if policy.final_tanh:
            scale, shift = np.ones(1), np.zeros(1)
        weights = [np.asarray(weight, dtype=np.float64) for weight in policy.weights]
        biases = [np.asarray(bias, dtype=np.float64)[:, None] for bias in policy.biases]
        weights[0] = weights[0] / state_scale
        weights[-1] = weights[-1] * scale
        biases[-1] = biases[-1] * scale + shift
        self.layers = [
            (np.ascontiguousarray(weight), bias)
            for weight, bias in zip(weights, biases, strict=True)
        ]
        self.skip = None if policy.skip is None else policy.skip / state_scale * scale
        self.activation = policy.activation
        self.low = np.zeros_like(biases[-1]) + np.tile(scaling["low"], policy.chunk)
        self.high = np.zeros_like(biases[-1]) + np.tile(scaling["high"], policy.chunk)
        self.bounded = bool(np.isfinite([self.low, self.high]).any())
        self._block_rows = max(64, _BLOCK_UNITS // max(bias.size for bias in biases))

    def in_blocks(self, rows: int, inputs: Callable[[slice], np.ndarray]) -> np.ndarray:
        """The outputs for many rows, whose inputs are fetched a block at a time."""
        outputs = np.empty((rows, self.low.shape[-1]))
        for start in range(0, rows, self._block_rows):
            block = slice(start, start + self._block_rows)
            outputs[block] = self(inputs(block).reshape(-1, self.offset.size))
        return outputs

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        centred = units = rows - self.offset
        activate = ACTIVATIONS[self.activation]
        for weight, bias in self.layers:
            units = (centred if units is centred else activate(units)) @ weight
            units += bias
        if self.skip is not None:
            units += centred @ self.skip
        if self.after_tanh:
            units = np.tanh(units) * self.after_tanh[0] + self.after_tanh[1]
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


def _scaling(policy: Policy) -> Arrays:
    """Offsets, scales and bounds at full length, if the policy's fields fit its network."""
    inputs, outputs = policy.weights[0].shape[1], policy.weights[-1].shape[2]
    for name, size in (("history", inputs), ("chunk", outputs)):
        if size % whole_number(f"the policy's {name}", getattr(policy, name)):
            raise InputError(f"the policy's {name} does not divide its {size} columns")
    angles = [whole_number("an angle's column", column, least=0) for column in policy.angles]
    if len(set(angles)) < len(angles) or max(angles, default=0) >= policy.state_size:
        raise InputError(f"the policy's angles {angles} are not distinct state columns")
    if len(policy.periods) not in (0, len(angles)) or not all(x > 0 for x in policy.periods):
        raise InputError("the policy needs one period above 0 for each angle, or none at all")
    for wraps, size, most in (
        (policy.state_wraps, policy.state_size, 0),
        (policy.action_wraps, policy.action_size, 1),
    ):
        for column, low, period, *base in wraps:
            inside = whole_number("a wrap's column", column, least=0) < size and len(base) <= most
            inside &= all(whole_number("a wrap's state", x, 0) < policy.state_size for x in base)
            if not (inside and np.isfinite(low) and 0 < period < np.inf):
                raise InputError("the policy's wraps need a column, a low end and a period each")
    if policy.activation not in ACTIVATIONS:
        raise InputError(f"the policy has the unknown activation {policy.activation!r}")
    for role, size in (("state", policy.state_size), ("action", policy.action_size)):
        if len(getattr(policy, f"{role}_names")) not in (0, size):
            raise InputError(f"the policy's {size} {role} columns need one name each")
    layouts = dict.fromkeys(("state_offset", "state_scale"), (inputs, policy.history))
    layouts |= dict.fromkeys(("action_offset", "action_scale"), (outputs, policy.chunk))
    layouts |= dict.fromkeys(("low", "high"), (policy.action_size, 1))
    arrays = {}
    for name, (size, steps) in layouts.items():
        given = np.asarray(getattr(policy, name), np.float64)
        if given.size not in (1, size // steps, size):
            raise InputError(f"the policy's {name} has {given.size} numbers, not {size}")
        arrays[name] = np.resize(given, size)
    return arrays


def _build(arrays: Arrays, fields: dict[str, Any]) -> Policy:
    """The policy that a file's contents describe, if they fit together."""
    layers = range(sum(name.startswith("weight_") for name in arrays))
    fields = fields | {name: tuple(fields.get(name, ())) for name in _TUPLES + _WRAPS}
    fields |= {name: array for name, array in arrays.items() if not name[-1].isdigit()}
    policy = Policy(
        tuple(arrays[f"weight_{layer}"] for layer in layers),
        tuple(arrays[f"bias_{layer}"] for layer in layers),
        **fields,
    )
    members, inputs = policy.weights[0].shape[:2]
    shapes = {name: array.shape for name, array in _scaling(policy).items()}
    shapes["skip"] = members, inputs, policy.weights[-1].shape[2]
    for layer, weight in enumerate(policy.weights):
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
    return policy
