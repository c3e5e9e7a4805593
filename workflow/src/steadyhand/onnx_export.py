"""A policy as an ONNX model, for runtimes without Python."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from steadyhand.errors import InputError, naming_extras
from steadyhand.files.atomic import ONNX, atomic_path
from steadyhand.files.tensors import plain_json
from steadyhand.inputs import radians_per_unit
from steadyhand.policy import Policy
from steadyhand.seeds import stream

# The root mean square error that float32 may cause, as a share of an action's spread.
TOLERANCE = 3e-4


def export_onnx(policy: Policy, path: str | os.PathLike[str], dtype: str | None = None) -> str:
    """Write a model from `states` (rows, n) to `actions` (rows, m), and return their type.

    That is "float32", unless it cannot hold the states or actions, as with map coordinates.
    With memory, `states` is (rows, history, n), oldest first, and `actions` (rows, chunk, m).
    """
    policy.contents()  # Refuses what the arrays alone do not describe.
    with naming_extras("ONNX export"):
        from onnx import NodeProto, TensorProto, checker, helper, numpy_helper

    if dtype not in (None, "float32", "float64"):
        raise InputError(f"dtype must be 'float32' or 'float64', not {dtype!r}")
    centre, spread = _typical_inputs(policy)
    dtype = dtype or ("float32" if _float32_serves(policy, centre, spread) else "float64")
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def apply(operator: str, *operands: str | np.ndarray, **attributes: Any) -> str:
        inputs = []
        for operand in operands:
            if isinstance(operand, np.ndarray):
                name = f"constant_{len(constants)}"
                value = operand.astype(dtype) if operand.dtype.kind == "f" else operand
                constants.append(numpy_helper.from_array(value, name))
                operand = name
            inputs.append(operand)
        output = f"value_{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output

    def rewrap(table: str, wraps: Sequence[Sequence], columns: int) -> str:
        """Whole turns come off the columns that wrap, and none off the others."""
        low, period, per_turn = np.zeros((3, columns))
        for column, start, turn, *_ in wraps:
            low[column], period[column], per_turn[column] = start, turn, 1 / turn
        # Runtimes have no Floor for float64.
        turns = apply(
            "Cast", apply("Mul", apply("Sub", table, low), per_turn), to=TensorProto.FLOAT
        )
        return apply(
            "Sub", table, apply("Mul", apply("Cast", apply("Floor", turns), to=kind), period)
        )

    network = policy.folded
    inputs, n = "states", policy.state_size
    if policy.state_wraps:
        inputs = rewrap(inputs, policy.state_wraps, n)
    if policy.angles:
        angles = np.array(policy.angles, np.int64)
        turned = apply("Gather", inputs, angles, axis=-1)
        radians = apply("Mul", turned, radians_per_unit(policy.periods))
        # Runtimes have no Cos, nor Hardmax, for float64.
        cosines = apply("Sin", apply("Add", radians, np.array(np.pi / 2)))
        joined = apply("Concat", inputs, cosines, apply("Sin", radians), axis=-1)
        order = np.arange(n + len(angles))
        order[angles] = len(order) + np.arange(len(angles))
        inputs = apply("Gather", joined, order, axis=-1)
    if policy.history > 1:
        inputs = apply("Flatten", inputs)
    # Taking off a centre that the type holds exactly loses no digit. The biases get the rest.
    centre = centre.astype(dtype)[None]
    rest = centre - network.offset
    centred = units = apply("Sub", inputs, centre)
    for layer, (weight, bias) in enumerate(network.layers):
        if layer and policy.activation == "hardmax":
            units = apply(
                "Cast", apply("Hardmax", apply("Cast", units, to=TensorProto.FLOAT)), to=kind
            )
        elif layer:
            units = apply(policy.activation.capitalize(), units)
        units = apply(
            "Add", apply("MatMul", units, weight), bias if layer else bias + rest @ weight
        )
    if network.skip is not None:
        linear = apply("Add", apply("MatMul", centred, network.skip), rest @ network.skip)
        units = apply("Add", units, linear)
    if network.after_tanh:
        scale, shift = network.after_tanh
        units = apply("Add", apply("Mul", apply("Tanh", units), scale), shift)
    # Clip takes one bound for all columns, so Max and Min stand in for it.
    units = apply("Min", apply("Max", units, network.low), network.high)
    mean = apply("ReduceMean", units, axes=[0], keepdims=0)
    mean = apply("Min", apply("Max", mean, network.low[0]), network.high[0])
    if policy.chunk > 1:
        mean = apply("Reshape", mean, np.array([-1, policy.chunk, policy.action_size], np.int64))
    bases = np.zeros((n, policy.action_size))
    for column, _, _, *base in policy.action_wraps:
        bases[base, column] = 1
    if bases.any():
        if policy.history > 1 or policy.chunk > 1:
            raise InputError("ONNX export cannot add a state's angle to a policy that has memory")
        mean = apply("Add", mean, apply("MatMul", "states", bases))
    if policy.action_wraps:
        rewrap(mean, policy.action_wraps, policy.action_size)
    nodes[-1].output[0] = "actions"

    def table(name: str, steps: int, columns: int) -> Any:
        shape: list = ["rows", steps, columns] if steps > 1 else ["rows", columns]
        return helper.make_tensor_value_info(name, kind, shape)

    states = table("states", policy.history, n)
    actions = table("actions", policy.chunk, policy.action_size)
    model = helper.make_model(
        helper.make_graph(nodes, "policy", [states], [actions], constants),
        producer_name="steadyhand",
        # Old enough for the runtimes that robots ship with.
        opset_imports=[helper.make_opsetid("", 13)],
        ir_version=7,
    )
    names = ("state_names", "action_names", "history", "chunk")
    helper.set_model_props(model, {name: plain_json(getattr(policy, name)) for name in names})
    checker.check_model(model)
    with atomic_path(path, ONNX) as scratch:
        scratch.write_bytes(model.SerializeToString())
    return dtype


def _typical_inputs(policy: Policy) -> tuple[np.ndarray, np.ndarray]:
    """The centre and spread of what the network reads."""
    centre, spread = policy.state_offset, policy.state_scale
    if "state_range" in policy.info and not np.any(centre):
        low, high = np.array(policy.info["state_range"])
        centre, spread = (low + high) / 2, (high - low) / 6
    return np.resize(centre, policy.folded.offset.size), np.resize(
        spread, policy.folded.offset.size
    )


def _float32_serves(policy: Policy, centre: np.ndarray, spread: np.ndarray) -> bool:
    """Whether rounding typical states, and their actions, leaves the actions as they are."""
    inputs = centre + spread * stream("onnx probes").normal(size=(256, len(centre)))
    exact, rounded = policy.folded(inputs), policy.folded(inputs.astype(np.float32))
    size = np.abs(exact).max(0)
    by_states = (
        np.sqrt(np.mean((rounded - exact) ** 2, axis=0)) <= TOLERANCE * exact.std(0) + 1e-12 * size
    )
    # A constant action has no spread, but its scale is one.
    scale = np.maximum(exact.std(0), np.abs(np.resize(policy.action_scale, len(size))))
    return bool((by_states & (np.spacing(size.astype(np.float32)) / 4 <= TOLERANCE * scale)).all())
