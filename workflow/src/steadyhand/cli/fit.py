"""`steadyhand fit`."""

import json
from argparse import Namespace

from steadyhand.cli.logs import read_and_report
from steadyhand.cli.outputs import checked_output
from steadyhand.cli.terminal import say
from steadyhand.files.atomic import POLICY
from steadyhand.files.tensors import plain_json
from steadyhand.fitting import fit

_BULKY = ("learning_curve", "likelihood")


def run(arguments: Namespace) -> None:
    output = checked_output(arguments.output, arguments.logs, kind=POLICY)
    demos = read_and_report(arguments)
    names = ("action_bounds", "model", "steps", "horizon", "repair", "cautious")
    options = {name: getattr(arguments, name) for name in names}
    policy = fit(demos, arguments.method, arguments.seed, **options)
    policy.save(output)
    if arguments.json:
        result = {
            "policy": str(arguments.output),
            "episodes": len(demos),
            "rows": len(demos.states),
            "states": demos.state_names,
            "actions": demos.action_names,
            "notes": demos.notes,
            **{key: value for key, value in policy.info.items() if key not in _BULKY},
        }
        # JSON has no NaN or infinity, so they become null.
        say(json.dumps(json.loads(plain_json(result), parse_constant=lambda _: None), indent=2))
    else:
        say(policy.info.get("summary", f"Fitted with {arguments.method}."))
        say(f"Wrote {arguments.output}.")
