"""`steadyhand compare`."""

import os
import pkgutil
import runpy
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from steadyhand.cli.logs import read_and_report
from steadyhand.cli.outputs import checked_output
from steadyhand.cli.terminal import say
from steadyhand.contest.entrants import calling
from steadyhand.errors import InputError
from steadyhand.files.atomic import PAGE


def run(arguments: Namespace) -> None:
    paths = {text: Path(text).expanduser() for text in arguments.policies}
    page = arguments.html and checked_output(
        arguments.html, arguments.logs, *paths.values(), kind=PAGE
    )
    policies = {
        text: path if path.exists() or ":" not in text else _function(text)
        for text, path in paths.items()
    }
    simulator = arguments.simulator and _function(arguments.simulator)
    if arguments.env and ":" in arguments.env:
        sys.path.append(os.getcwd())
    demos = read_and_report(arguments)
    # Imported late, so that bad input is refused without waiting for it.
    from steadyhand.contest.scoring import compare

    names = ("env", "env_episodes", "repair", "action_bounds", "model", "steps")
    options = {name: getattr(arguments, name) for name in names}
    result = compare(demos, arguments.methods, policies, simulator, arguments.seed, **options)
    if page:
        result.save_html(page, title=arguments.logs.absolute().name)
    say(result.to_json() if arguments.json else result.summary())
    if page and not arguments.json:
        say(f"Wrote {arguments.html}.")


def _function(text: str) -> Any:
    """What `module:name` or `file.py:name` names. A module may lie in the working directory."""
    source, _, name = text.rpartition(":")
    if not (source and name):
        raise InputError(f"{text}: expected module:function or file.py:function")
    if source.endswith(".py"):
        file = Path(source).expanduser()
        sys.path.append(str(file.parent.resolve()))
        return calling(f"loading {text}", lambda: runpy.run_path(str(file))[name])
    sys.path.append(os.getcwd())
    return calling(f"loading {text}", pkgutil.resolve_name, text)
