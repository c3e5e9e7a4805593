"""Reading the logs that a command names."""

from argparse import Namespace

from steadyhand.cli.terminal import say
from steadyhand.demonstrations import Demonstrations
from steadyhand.readers.dispatch import read


def read_and_report(arguments: Namespace) -> Demonstrations:
    """Say at once what was taken from the logs, so that a wrong choice costs no long run."""
    columns = arguments.states, arguments.actions, arguments.episode, arguments.by
    demos = read(arguments.logs, *columns)
    if not arguments.json:
        say(f"Read {len(demos.states):,} rows in {len(demos):,} episodes from {arguments.logs}.")
        say("".join(f"  {note}\n" for note in demos.notes))
    return demos
