"""`steadyhand predict`."""

import csv
import io
import json
import re
from argparse import Namespace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from steadyhand.cli.outputs import checked_output
from steadyhand.cli.terminal import say
from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.files.atomic import atomic_path
from steadyhand.policy import Policy, load_policy
from steadyhand.readers import names
from steadyhand.readers.assembly import Rows, assemble
from steadyhand.readers.discovery import discover
from steadyhand.readers.selection import Wishes


def run(arguments: Namespace) -> None:
    output = checked_output(arguments.output, arguments.policy, arguments.logs)
    policy = load_policy(arguments.policy)
    states = arguments.states or policy.state_names or None
    wishes = Wishes(states, arguments.actions, arguments.episode, needs_actions=False)
    rows = assemble(discover(arguments.logs), wishes)
    order = _policy_order(policy, rows.state_names)
    in_order = order == sorted(order)
    ordered = rows.states if in_order else rows.states[:, order]
    actions = policy.along(Demonstrations(ordered, np.zeros(len(ordered)), rows.lengths))
    action_names = policy.action_names or tuple(f"action_{n}" for n in range(policy.action_size))
    _write(output, rows, actions, action_names)
    state_names = [rows.state_names[column] for column in order]
    if arguments.json:
        result = {"output": str(arguments.output), "episodes": len(rows.lengths)}
        result |= {"rows": len(actions), "states": state_names, "actions": action_names}
        say(json.dumps(result, indent=2))
    else:
        say(f"State: {names.listing(state_names)}.")
        say(f"Wrote the actions for {len(actions):,} rows to {arguments.output}.")


def _policy_order(policy: Policy, found: tuple[str, ...]) -> list[int]:
    """Columns that bear the policy's names go where it expects them; others fill in, in order."""
    if len(found) != policy.state_size:
        raise InputError(
            f"the policy takes {policy.state_size} state columns "
            f"({names.listing(policy.state_names)}), not {len(found)} ({names.listing(found)})"
        )
    if not policy.state_names:
        return list(range(len(found)))
    others = (place for place, name in enumerate(found) if name not in policy.state_names)
    return [found.index(name) if name in found else next(others) for name in policy.state_names]


def _write(path: Path, rows: Rows, actions: np.ndarray, action_names: tuple[str, ...]) -> None:
    episodes = pa.DictionaryArray.from_arrays(
        np.repeat(np.arange(len(rows.lengths)), rows.lengths), [*map(_inert, rows.labels)]
    )
    # As floats, whole numbers beyond ten digits would be written with an exponent.
    are_whole = not (rows.steps % 1).any() and np.abs(rows.steps).max() < 2**63
    columns = [episodes, rows.steps.astype(np.int64) if are_whole else rows.steps, *actions.T]
    header = ["episode", "step", *map(_inert, action_names)]
    line = io.StringIO()
    csv.writer(line).writerow(header)  # Arrow would quote every name.
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.write(line.getvalue().removesuffix("\r\n").encode() + b"\n")
        options = pyarrow.csv.WriteOptions(include_header=False)
        pyarrow.csv.write_csv(pa.table(columns, names=header), file, options)


def _inert(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the text as a formula."""
    is_formula = re.match(r"\s*[=+\-@]|[\t\r]", text) and not re.fullmatch(r"-\d+(\.\d+)?", text)
    return f"'{text}" if is_formula else text
