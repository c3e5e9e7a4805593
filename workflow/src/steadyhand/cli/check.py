"""`steadyhand check`."""

import json
from argparse import Namespace
from dataclasses import asdict

from steadyhand.audit.checks import audit
from steadyhand.audit.finding import Finding
from steadyhand.cli.logs import read_and_report
from steadyhand.cli.terminal import say

_LEVELS = ("fatal", "repair", "remark")  # From the gravest.
_WORST_SHOWN = 10


def run(arguments: Namespace) -> int:
    demos = read_and_report(arguments)
    result = audit(demos)
    failing = _LEVELS[: _LEVELS.index(arguments.fail_on) + 1]
    passed = not any(_level(finding) in failing for finding in result.findings)
    worst = result.worst_episodes()
    if arguments.json:
        report = {
            "passed": passed,
            "episodes": len(demos),
            "rows": len(demos.states),
            "notes": demos.notes,
            "findings": [asdict(finding) for finding in result.findings],
            "worst_episodes": [{"episode": episode, "rows": rows} for episode, rows in worst],
        }
        say(json.dumps(report, indent=2))
        return int(not passed)

    for finding in result.findings:
        say(f"{_level(finding):6}  {finding.message}")
    if worst:
        say("\nWorst episodes, counted from 0 in the order read:")
    for episode, rows in worst[:_WORST_SHOWN]:
        say(f"  episode {episode}: {rows:,} of {demos.lengths[episode]:,} rows")
    levels = {_level(finding) for finding in result.findings}
    if "fatal" in levels:
        say("\n`fit` refuses these logs.")
    elif "repair" in levels:
        say("\n`fit` and `diagnose` make these repairs in memory. The logs are not changed.")
    else:
        say("\nNothing needs repair." if levels else "No fault was found in the values.")
    return int(not passed)


def _level(finding: Finding) -> str:
    return "fatal" if finding.fatal else "repair" if finding.repaired else "remark"
