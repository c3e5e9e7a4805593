"""`steadyhand predict`."""

import csv
import io
import json
import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.feather
import pyarrow.parquet

from steadyhand.cli.outputs import checked_output
from steadyhand.cli.terminal import say
from steadyhand.errors import InputError
from steadyhand.files.atomic import FileKind, atomic_path, standard_stream
from steadyhand.policy import Policy, load_policy
from steadyhand.readers import names
from steadyhand.readers.assembly import Assembled, assemble
from steadyhand.readers.discovery import discover
from steadyhand.readers.listing import FORMATS
from steadyhand.readers.log_file import Caution
from steadyhand.readers.selection import Wishes

_TEXT = (".csv", ".tsv", ".txt", ".gz")
_TABLE = FileKind("predicted table", (*_TEXT, *FORMATS["columnar"]), rb"episode,step,")


def run(arguments: Namespace) -> None:
    output = checked_output(arguments.output, arguments.policy, arguments.logs, kind=_TABLE)
    policy = load_policy(arguments.policy)
    action_names = policy.action_names or tuple(f"action_{n}" for n in range(policy.action_size))
    is_columnar = output.suffix.lower() in FORMATS["columnar"]
    header = ["episode", "step", *(action_names if is_columnar else map(_inert, action_names))]
    _spare_other_tables(output, header)
    states = arguments.states or policy.state_names or None
    wishes = Wishes(states, arguments.actions, arguments.episode, arguments.by, needs_actions=False)
    logs = assemble(discover(arguments.logs), wishes)
    demos, order = logs.demos, _policy_order(policy, logs.demos.state_names)
    if order != sorted(order):
        demos = replace(demos, states=demos.states[:, order], state_names=())
    _write(output, logs, policy.along(demos), header)
    state_names = [logs.demos.state_names[column] for column in order]
    cautions = [note for note in logs.notes if isinstance(note, Caution)]
    if arguments.json:
        result = {"output": str(arguments.output), "episodes": len(demos), "rows": len(logs.steps)}
        result |= {"states": state_names, "actions": action_names, "notes": cautions}
        say(json.dumps(result, indent=2))
    else:
        say("\n".join([f"State: {names.listing(state_names)}.", *cautions]))
        say(f"Wrote the actions for {len(logs.steps):,} rows to {arguments.output}.")


def _spare_other_tables(path: Path, header: list[str]) -> None:
    """A log has the same extension as predictions, so only its columns tell it from them."""
    if standard_stream(path) or not path.exists() or path.suffix.lower() not in _TABLE.suffixes:
        return
    try:
        columns = list(discover(path)[path.name].fields)
    except InputError:  # Not a table that can be read, which a log may still be.
        with path.open("rb") as file:
            columns = header if b"\n" not in file.read(4096).strip() and not file.read(1) else []
    if columns != header:
        raise InputError(f"{path}: holds something other than these predictions; write elsewhere")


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


def _write(path: Path, logs: Assembled, actions: np.ndarray, header: list[str]) -> None:
    suffix, steps, titles = path.suffix.lower(), logs.steps, logs.demos.episode_names
    is_text = suffix not in FORMATS["columnar"]
    # As floats, whole numbers beyond ten digits would be written with an exponent.
    if steps.dtype.kind == "f" and not (steps % 1).any() and np.abs(steps).max() < 2**63:
        steps = steps.astype(np.int64)
    episodes = pa.array(map(_inert, titles) if is_text else titles).take(logs.demos.episode_of_row)
    table = pa.table([episodes, steps, *actions.T], names=header)
    with atomic_path(path, _TABLE) as scratch:
        if suffix in (".parquet", ".pq"):
            pyarrow.parquet.write_table(table, scratch)
        elif not is_text:
            pyarrow.feather.write_feather(table, scratch)
        else:
            delimiter = "\t" if path.name.lower().endswith((".tsv", ".tsv.gz")) else ","
            line = io.StringIO()
            csv.writer(line, delimiter=delimiter).writerow(header)  # Arrow would quote every name.
            options = pyarrow.csv.WriteOptions(include_header=False, delimiter=delimiter)
            with pa.output_stream(scratch, "gzip" if suffix == ".gz" else None) as file:
                file.write(line.getvalue().removesuffix("\r\n").encode() + b"\n")
                pyarrow.csv.write_csv(table, file, options)


def _inert(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the text as a formula."""
    is_formula = re.match(r"\s*[=+\-@]|[\t\r]", text) and not re.fullmatch(r"-\d+(\.\d+)?", text)
    return f"'{text}" if is_formula else text
