"""`steadyhand export`."""

import json
from argparse import Namespace

from steadyhand.cli.outputs import checked_output
from steadyhand.cli.terminal import say
from steadyhand.files.atomic import ONNX
from steadyhand.onnx_export import export_onnx
from steadyhand.policy import load_policy


def run(arguments: Namespace) -> None:
    output = checked_output(arguments.output, arguments.policy, kind=ONNX)
    policy = load_policy(arguments.policy)
    dtype = export_onnx(policy, output)
    result = {
        "model": str(arguments.output),
        "states": policy.state_names,
        "actions": policy.action_names,
        "dtype": dtype,
    }
    why = " It takes float64: float32 cannot hold numbers this far from zero." * (
        dtype == "float64"
    )
    say(json.dumps(result, indent=2) if arguments.json else f"Wrote {arguments.output}.{why}")
