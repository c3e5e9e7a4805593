"""A policy as an ONNX model, for runtimes without Python."""

import os
from typing import Any

import numpy as np

from steadyhand.errors import naming_extras
from steadyhand.files.atomic import atomic_path
from steadyhand.files.tensors import plain_json
from steadyhand.inputs import radians_per_unit
from steadyhand.policy import Policy


def export_onnx(policy: Policy, path: str | os.PathLike[str]) -> None:
    """Write a float32 model from `states` (rows, n) to `actions` (rows, m), in the logs' units.

    With memory, `states` is (rows, history, n), oldest first, and `actions` (rows, chunk, m).
    """
    policy.contents()  # Refuses what the arrays alone do not describe.
    with naming_extras("ONNX export"):
        from onnx import NodeProto, TensorProto, checker, helper, numpy_helper

    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def apply(operator: str, *operands: str | np.ndarray, **attributes: Any) -> str:
        inputs = []
        for operand in operands:
            if isinstance(operand, np.ndarray):
                name = f"constant_{len(constants)}"
                value = operand.astype(np.float32) if operand.dtype.kind == "f" else operand
                constants.append(numpy_helper.from_array(value, name))
                operand = name
            inputs.append(operand)
        output = f"value_{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output

    network = policy.folded
    inputs, n = "states", policy.state_size
    if policy.angles:
        angles = np.array(policy.angles, np.int64)
        turned = apply("Gather", inputs, angles, axis=-1)
        radians = apply("Mul", turned, radians_per_unit(policy.periods))
        joined = apply("Concat", inputs, apply("Cos", radians), apply("Sin", radians), axis=-1)
        order = np.arange(n + len(angles))
        order[angles] = len(order) + np.arange(len(angles))
        inputs = apply("Gather", joined, order, axis=-1)
    if policy.history > 1:
        inputs = apply("Flatten", inputs)
    centred = units = apply("Sub", inputs, network.offset)
    for layer, (weight, bias) in enumerate(network.layers):
        if layer:
            units = apply(policy.activation.capitalize(), units)  # Relu, Tanh or Hardmax.
        units = apply("Add", apply("MatMul", units, weight), bias)
    if network.skip is not None:
        units = apply("Add", units, apply("MatMul", centred, network.skip))
    if network.after_tanh:
        scale, shift = network.after_tanh
        units = apply("Add", apply("Mul", apply("Tanh", units), scale), shift)
    # Clip takes one bound for all columns, so Max and Min stand in for it.
    units = apply("Min", apply("Max", units, network.low), network.high)
    mean = apply("ReduceMean", units, axes=[0], keepdims=0)
    mean = apply("Min", apply("Max", mean, network.low[0]), network.high[0])
    if policy.chunk > 1:
        apply("Reshape", mean, np.array([-1, policy.chunk, policy.action_size], np.int64))
    nodes[-1].output[0] = "actions"

    def table(name: str, steps: int, columns: int) -> Any:
        shape: list = ["rows", steps, columns] if steps > 1 else ["rows", columns]
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, shape)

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
    with atomic_path(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
