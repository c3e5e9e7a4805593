"""The command line's grammar. Imports nothing heavy, so that --help answers at once."""

import argparse
import re
from pathlib import Path
from typing import NoReturn

from steadyhand.errors import InputError

_EXAMPLES = """examples:
  steadyhand check logs.csv
  steadyhand diagnose logs.csv --html diagnosis.html
  steadyhand fit logs.csv -o policy.safetensors
  steadyhand compare logs.csv --html comparison.html
  steadyhand predict policy.safetensors new_logs.csv -o actions.csv

`steadyhand COMMAND --help` lists a command's options."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def parse(words: list[str]) -> argparse.Namespace:
    parser = _Parser(
        prog="steadyhand",
        description="Find out whether a cloned policy would learn the operator's wobble,\n"
        "and fit one that does not.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    version = _version() if "--version" in words else ""
    parser.add_argument("--version", action="version", version=f"steadyhand {version}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)

    def add(name: str, purpose: str) -> argparse.ArgumentParser:
        sentence = f"{purpose[0].upper()}{purpose[1:]}."
        command = commands.add_parser(name, help=purpose, description=sentence)
        command.add_argument("--json", action="store_true", help="print the result as JSON")
        return command

    check = add("check", "list the faults in the logs' values, and the worst episodes")
    check.epilog = "Exits with 1 if the check fails, and with 2 if the logs cannot be read."
    _add_logs(check)
    check.add_argument(
        "--fail-on",
        choices=["fatal", "repair", "remark"],
        default="fatal",
        help="the mildest finding that fails the check (default: fatal, which `fit` refuses)",
    )

    diagnose = add("diagnose", "say whether noise that lasts over time confounds the logs")
    diagnose.epilog = "The verdict is confounded, no_evidence or inconclusive; all exit with 0."
    _add_logs(diagnose)
    diagnose.add_argument(
        "-o", "--html", type=_path, metavar="PAGE", help="also write an offline page with plots"
    )
    _add_seed(diagnose)
    _add_repair(diagnose)

    fit = add("fit", "learn a policy from the logs and save it")
    _add_logs(fit)
    _add_output(fit, "POLICY", "the safetensors file to write")
    _add_fit_options(fit, list_methods="fit" in words)
    _add_repair(fit)
    fit.add_argument(
        "--no-caution",
        dest="cautious",
        action="store_const",
        const=False,
        help="with the default method, return the model's intent even where the evidence "
        "favours a clone or an instrument",
    )

    compare = add("compare", "say which policy follows the operator best in closed loop")
    _add_logs(compare)
    _add_compare_options(compare)

    predict = add("predict", "write a saved policy's action for each row of the logs")
    predict.epilog = (
        "State columns are matched to the policy's by name. If the logs call them something else, "
        "list them with --states in the policy's order. The logs need no actions."
    )
    _add_policy(predict)
    _add_logs(predict)
    _add_output(
        predict, "TABLE", "episode, step and actions: .csv, .tsv, .parquet, .arrow, or - to print"
    )

    export = add("export", "convert a saved policy to ONNX")
    _add_policy(export)
    _add_output(export, "MODEL", "the .onnx file to write: float32 `states` in, `actions` out")

    commands.add_parser("workflow", help="run the Snakemake workflow; arguments go to snakemake")
    # argparse takes -1,-2 or -1e-3 for an option, unless it holds a space.
    is_negative = re.compile(r"-(\.?\d|inf)").match
    words = [f" {word}" if is_negative(word) else word for word in words or ["--help"]]
    if words[0] == "compare":  # Its policies may stand before or after its options.
        return compare.parse_intermixed_args(words[1:], argparse.Namespace(command="compare"))
    return parser.parse_args(words)


def _version() -> str:
    from importlib.metadata import version

    return version("steadyhand")


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text.strip()!r} is not a number") from None


def _add_policy(command: argparse.ArgumentParser) -> None:
    command.add_argument("policy", type=_path, metavar="POLICY", help="a file written by `fit`")


def _add_output(command: argparse.ArgumentParser, name: str, purpose: str) -> None:
    command.add_argument("-o", "--output", type=_path, metavar=name, required=True, help=purpose)


def _add_seed(command: argparse.ArgumentParser) -> None:
    command.add_argument("--seed", type=int, default=0, help="fixes every random draw (default: 0)")


def _add_repair(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--no-repair",
        dest="repair",
        action="store_false",
        help="take the values as they are, whatever `check` finds",
    )


def _add_logs(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "logs",
        type=_path,
        metavar="LOGS",
        help="a CSV, TSV, Parquet, npz, MATLAB, Zarr or HDF5 file (robomimic, D4RL), a folder of "
        "such files, or a Minari or LeRobot folder",
    )
    group = command.add_argument_group(
        "columns",
        "Inferred from their names unless given. NAMES is a comma-separated list of columns, "
        "keys, groups (obs) or quoted patterns ('joint_*').",
    )
    group.add_argument("--states", metavar="NAMES", help="what the operator saw")
    group.add_argument("--actions", metavar="NAMES", help="what the operator did")
    group.add_argument("--episode", metavar="NAMES", help="what tells episodes apart")
    group.add_argument("--by", metavar="COLUMN", help="who made each episode, such as a person")


def _add_compare_options(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "policies",
        nargs="*",
        default=[],
        metavar="POLICY",
        help="your own: a file written by `fit`, an .onnx file, module:function or "
        "file.py:function. A function maps a batch of states to a batch of actions",
    )
    command.add_argument(
        "--methods",
        type=lambda text: [] if text == "none" else text.replace(",", " ").split(),
        metavar="NAMES",
        help="those to fit, with commas between, or none (default: whitened_bc,tuned_bc,two_stage)",
    )
    command.add_argument(
        "--simulator",
        metavar="MODULE:FUNCTION",
        help="next states from batches of states and actions (default: fitted from the logs)",
    )
    command.add_argument("--env", metavar="ID", help="also run in this Gymnasium environment")
    command.add_argument(
        "--env-episodes", type=int, default=20, metavar="N", help="for each policy (default: 20)"
    )
    command.add_argument(
        "-o", "--html", type=_path, metavar="PAGE", help="also write an offline page with plots"
    )
    _add_training_options(command)
    _add_repair(command)


def _add_fit_options(command: argparse.ArgumentParser, list_methods: bool) -> None:
    if list_methods:
        from steadyhand.fitting import DEFAULT_METHOD, method_names

        command.add_argument(
            "--method",
            default=DEFAULT_METHOD,
            help=f"{', '.join(method_names())} (default: {DEFAULT_METHOD}); "
            "a method that needs a simulator runs only from Python or the workflow",
        )
    _add_training_options(command)
    command.add_argument(
        "--horizon",
        type=lambda text: int(text) if text.strip().isdecimal() else text.strip(),
        help="steps after which the noise has forgotten, for methods that use instruments, or auto",
    )


def _add_training_options(command: argparse.ArgumentParser) -> None:
    _add_seed(command)
    command.add_argument(
        "--action-bounds",
        nargs=2,
        type=_numbers,
        metavar=("LOW", "HIGH"),
        help="keep actions within these: one number each, or one a column with commas between "
        "(default: no bounds)",
    )
    command.add_argument("--model", choices=["mlp", "linear"], help="default: the method's own")
    command.add_argument("--steps", type=int, help="training steps (default: the method's own)")
