"""The captions and categories that rules give their figures with Snakemake's `report()` flag."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any


def describe_figures(paths: Iterable[str], rules: Collection[Any]) -> list[dict[str, Any]]:
    """One entry for each of the paths that a browser can show."""
    flagged = [output for rule in rules for output in rule.output if "report" in output.flags]
    flagged.sort(key=lambda output: output.contains_wildcard())  # The more specific comes first.
    entries = []
    for path in (path for path in paths if path.endswith((".png", ".gif"))):
        for output in [output for output in flagged if output.match(path)][:1]:
            flag, wildcards = output.flags["report"], output.match(path).groupdict()
            caption = Path(str(flag.caption)).read_text("utf-8") if flag.caption else ""
            category = (flag.category or "Figures").format(**wildcards)
            entries.append(dict(path=path, category=category, caption=caption, wildcards=wildcards))
    return entries
