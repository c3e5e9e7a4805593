"""The captions and categories that rules give their figures with Snakemake's `report()` flag."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any


def describe_figures(paths: Iterable[str], rules: Collection[Any]) -> list[dict[str, Any]]:
    """One entry for each of the paths that a browser can show."""
    flagged = [output for rule in rules for output in rule.output if "report" in output.flags]
    flagged.sort(key=lambda output: output.contains_wildcard())  # The more specific comes first.
    pictures = (path for path in paths if path.endswith((".png", ".gif")))
    return [entry for path in pictures if (entry := _describe(path, flagged))]


def _describe(path: str, flagged: list[Any]) -> dict[str, Any] | None:
    for output in flagged:
        if match := output.match(path):
            flag, wildcards = output.flags["report"], match.groupdict()
            return {
                "path": path,
                "category": (flag.category or "Figures").format(**wildcards),
                "caption": Path(str(flag.caption)).read_text("utf-8") if flag.caption else "",
                "wildcards": wildcards,
            }
    return None
