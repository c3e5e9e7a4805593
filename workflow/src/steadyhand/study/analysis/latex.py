"""One study as a booktabs table: a column for each method, and a panel for each measure."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from steadyhand.study.analysis.intervals import as_shown, spread_words
from steadyhand.study.analysis.paired import OVERALL, against

SPECIAL = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}


def booktabs(
    summary: pd.DataFrame, pairs: pd.DataFrame, labels: Mapping[str, str], baseline: str | None
) -> str:
    """`labels` names the methods, in the order of the columns."""
    labels = {name: label for name, label in labels.items() if name in set(summary["method"])}
    errors = summary.query("metric == 'mse_noisy' and method != 'expert'")
    panels = [("Mean squared error on noisy states", errors, min)]
    if baseline:
        ratios = against(pairs, baseline).query("metric == 'mse_noisy'")
        panels.append((f"That error, as a ratio to {labels[baseline]}", ratios, min))
    for test in ("noisy", "clean"):
        returns = summary[summary["metric"] == f"return_{test}"]
        panels.append((f"Return of {test} rollouts", returns, max))

    lines = [
        rf"% Needs \usepackage{{booktabs}}. Each cell: {spread_words(summary)}.",
        "% The best mean of a learner is bold.",
        rf"\begin{{tabular}}{{lr{'c' * len(labels)}}}",
        r"\toprule",
        _line(["Noise", "Episodes", *map(_text, labels.values())]),
    ]
    for title, rows, best in panels:
        heading = rf"\multicolumn{{{len(labels) + 2}}}{{l}}{{\emph{{{_text(title)}}}}}"
        lines += [r"\midrule", _line([heading]), *_panel(as_shown(rows), list(labels), best)]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def _panel(rows: pd.DataFrame, methods: list[str], best: Callable) -> Iterator[str]:
    is_expert = rows["method"] == "expert"
    cases = rows[~is_expert].groupby(["noise", "trajectories"])
    for (noise, size), case in sorted(cases, key=lambda item: item[0][0] == OVERALL):
        is_ratio = "measure" in case
        # A ratio's panel leaves out the baseline, which is the best where all others are above 1.
        top = best([*case["mean"].dropna(), *[1.0] * is_ratio], default=None)
        shown = pd.concat([case, rows[is_expert & (rows["noise"] == noise)]])
        cells = {
            row.method: _cell(row, row.mean == top and row.method != "expert")
            for row in shown.itertuples()
        }
        yield _line([_text(noise), str(size), *(cells.get(method, "") for method in methods)])


def _cell(row: Any, bold: bool) -> str:
    if not np.isfinite(row.mean):
        return "diverged"
    mean = rf"\mathbf{{{_number(row.mean)}}}" if bold else f"{{{_number(row.mean)}}}"
    if not np.isfinite([row.low, row.high]).all():
        return f"${mean}$"
    return rf"${mean}_{{{_number(row.low)}}}^{{{_number(row.high)}}}$"


def _number(value: float) -> str:
    digits, _, power = f"{float(f'{value:.3g}'):g}".partition("e")
    return rf"{digits}{{\cdot}}10^{{{int(power)}}}" if power else digits


def _text(text: str) -> str:
    return text.translate(str.maketrans(SPECIAL))


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
