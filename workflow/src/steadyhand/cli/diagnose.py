"""`steadyhand diagnose`."""

from argparse import Namespace

from steadyhand.cli.logs import read_and_report
from steadyhand.cli.outputs import checked_output
from steadyhand.cli.terminal import say
from steadyhand.files.atomic import PAGE


def run(arguments: Namespace) -> None:
    page = arguments.html and checked_output(arguments.html, arguments.logs, kind=PAGE)
    demos = read_and_report(arguments)
    # Imported late, so that bad input is refused without waiting for it.
    from steadyhand.diagnostics.diagnosis import diagnose

    diagnosis = diagnose(demos, arguments.seed, repair=arguments.repair)
    if page:
        diagnosis.save_html(page, title=arguments.logs.absolute().name)
    say(diagnosis.to_json() if arguments.json else diagnosis.summary())
    if page and not arguments.json:
        say(f"Wrote {arguments.html}.")
