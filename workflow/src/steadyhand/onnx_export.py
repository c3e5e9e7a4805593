"""A policy as an ONNX model, for runtimes without Python."""

import json
import os
from typing import Any

import numpy as np

from steadyhand.errors import InputError
from steadyhand.files.atomic import atomic_path
from steadyhand.policy import Policy


def export_onnx(policy: Policy, path: str | os.PathLike[str]) -> None:
    """Write a float32 model from `states` (rows, n) to `actions` (rows, m), in the logs' units."""
    try:
        from onnx import NodeProto, TensorProto, checker, helper, numpy_helper
    except ImportError as error:
        raise InputError("ONNX export needs the package onnx: pip install onnx") from error

    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def apply(operator: str, *operands: str | np.ndarray, **attributes: Any) -> str:
        inputs = []
        for operand in operands:
            if isinstance(operand, np.ndarray):
                name = f"constant_{len(constants)}"
                constants.append(numpy_helper.from_array(operand.astype(np.float32), name))
                operand = name
            inputs.append(operand)
        output = f"value_{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], output, **attributes))
        return output

    network = policy.folded
    centred = units = apply("Sub", "states", network.offset)
    for layer, (weight, bias) in enumerate(network.layers):
        if layer:
            units = apply(policy.activation.capitalize(), units)  # Relu, Tanh or Hardmax.
        units = apply("Add", apply("MatMul", units, weight), bias)
    if network.skip is not None:
        units = apply("Add", units, apply("MatMul", centred, network.skip))
    # Clip takes one bound for all columns, so Max and Min stand in for it.
    units = apply("Min", apply("Max", units, network.low), network.high)
    mean = apply("ReduceMean", units, axes=[0], keepdims=0)
    apply("Min", apply("Max", mean, network.low[0]), network.high[0])
    nodes[-1].output[0] = "actions"

    states, actions = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["rows", size])
        for name, size in (("states", policy.state_size), ("actions", policy.action_size))
    )
    model = helper.make_model(
        helper.make_graph(nodes, "policy", [states], [actions], constants),
        producer_name="steadyhand",
        # Old enough for the runtimes that robots ship with.
        opset_imports=[helper.make_opsetid("", 13)],
        ir_version=7,
    )
    names = {"state_names": policy.state_names, "action_names": policy.action_names}
    helper.set_model_props(model, {key: json.dumps(value) for key, value in names.items()})
    checker.check_model(model)
    with atomic_path(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
