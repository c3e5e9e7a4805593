"""Whatever a user enters, as a driver that takes and gives the log's columns."""

import json
import os
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from steadyhand.arrays import as_numbers
from steadyhand.comparison.replay import Controller, Driver
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError, naming_extras
from steadyhand.policy import Policy, load_policy


def loaded(entrant: Any) -> Any:
    """A path becomes the policy that its file holds."""
    if not isinstance(entrant, str | os.PathLike):
        return entrant
    return OnnxPolicy(entrant) if Path(entrant).suffix.lower() == ".onnx" else load_policy(entrant)


def driver(name: str, policy: Any, demos: Demonstrations) -> Driver:
    """`policy` has a `controller()`, or is itself a function of a batch of states."""
    if not (hasattr(policy, "controller") or callable(policy)):
        raise InputError(f"{name} is not a policy, a policy's file or a function")
    own_states, own_actions = (
        getattr(policy, f"{role}_names") if isinstance(policy, Policy | OnnxPolicy) else ()
        for role in ("state", "action")
    )
    takes = _order(name, own_states, demos.state_names)
    gives = np.argsort(_order(name, own_actions, demos.action_names))

    def start() -> Controller:
        controller = policy.controller() if hasattr(policy, "controller") else policy

        def act(states: np.ndarray) -> np.ndarray:
            actions = as_numbers(calling(name, controller, states[:, takes]), f"{name}'s actions")
            actions = actions[:, None] if actions.ndim == 1 else actions
            if actions.shape != (len(states), len(gives)):
                raise InputError(
                    f"{name} returned shape {actions.shape} for a batch of {len(states)} states, "
                    f"not {(len(states), len(gives))}"
                )
            return actions[:, gives]

        return act

    return start


def calling(name: str, function: Callable, *arguments: Any) -> Any:
    """Run a user's code, so that its failure is blamed on it."""
    try:
        return function(*arguments)
    except Exception as error:
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{name} failed: {' '.join(str(cause).split())}") from error


def _order(name: str, own: Sequence[str], logged: Sequence[str]) -> list[int]:
    """The log's column for each of the policy's: by name, or by place if the names differ."""
    if sorted(own) == sorted(logged):
        return [logged.index(each) for each in own]
    moved = any(each in logged and logged.index(each) != at for at, each in enumerate(own))
    if own and (moved or len(own) != len(logged)):
        raise InputError(
            f"{name} has the columns {', '.join(own)}, but the logs have {', '.join(logged)}"
        )
    return list(range(len(logged)))


class OnnxPolicy:
    """A model from (rows, n) to (rows, m), or with memory as `export` writes it."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        with naming_extras("An ONNX policy"):
            import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self.session = calling(f"reading {path}", onnxruntime.InferenceSession, path, options)
        if len(self.session.get_inputs()) != 1:
            raise InputError(f"{path}: the model must have one input, the states")
        [self.input] = self.session.get_inputs()
        described = self.session.get_modelmeta()
        ours = described.custom_metadata_map if described.producer_name == "steadyhand" else {}
        self.state_names = json.loads(ours.get("state_names", "[]"))
        self.action_names = json.loads(ours.get("action_names", "[]"))

    def __call__(self, states: np.ndarray) -> np.ndarray:
        states = np.asarray(states, "f8" if self.input.type == "tensor(double)" else "f4")
        # Exporters fix the batch at one row unless they are told otherwise.
        batches = states[:, None] if self.input.shape[0] == 1 else [states]
        return np.concatenate([self.session.run(None, {self.input.name: x})[0] for x in batches])

    def controller(self) -> Controller:
        has_history = len(self.input.shape) == 3
        seen: deque[np.ndarray] = deque(maxlen=self.input.shape[1] if has_history else 1)
        plan: deque[np.ndarray] = deque()

        def act(states: np.ndarray) -> np.ndarray:
            seen.extend([states] * (1 if seen else seen.maxlen or 1))
            if not plan:
                actions = self(np.stack(seen, axis=1) if has_history else states)
                plan.extend(actions.swapaxes(0, 1) if actions.ndim == 3 else [actions])
            return plan.popleft()

        return act
