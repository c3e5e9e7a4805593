"""The `steadyhand` command. Each subcommand is a module with `run`, imported when it is used."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module

from steadyhand.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status. A failure is one line on standard error."""
    from steadyhand.cli.arguments import parse
    from steadyhand.cli.terminal import say, showing_progress

    words = list(sys.argv[1:] if argv is None else argv)
    try:
        if words[:1] == ["workflow"]:  # Every argument is Snakemake's, even --help.
            return import_module("steadyhand.cli.workflow").run(words[1:])
        arguments = parse(words)
        with showing_progress(), redirect_stdout(sys.stdout):
            status = import_module(f"steadyhand.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
        return status or 0
    except BrokenPipeError:  # As with `| head`. Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        message, status = "interrupted", 130
    except InputError as error:
        message, status = f"error: {error}", 2
    except (OSError, MemoryError) as error:
        message, status = f"error: {str(error) or 'out of memory'}", 1
    except Exception as error:
        if os.environ.get("STEADYHAND_DEBUG"):
            raise
        message, status = f"bug: {error!r}; set STEADYHAND_DEBUG=1 to see where", 1
    say(f"steadyhand: {' '.join(message.splitlines())}", sys.stderr)
    return status
