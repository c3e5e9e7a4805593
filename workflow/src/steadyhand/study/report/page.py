"""results/report.html: one page that holds everything it shows, and so works offline."""

import base64
import json
import mimetypes
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from docutils.core import publish_parts
from markupsafe import Markup
from pygraphviz import AGraph

from steadyhand.files.atomic import atomic_path
from steadyhand.files.demonstrations import load_demonstrations
from steadyhand.pipeline.tables import read_table
from steadyhand.pipeline.timing import Job, longest_path, read_jobs, totals
from steadyhand.policy import load_policy
from steadyhand.study.analysis.frames import read_frame
from steadyhand.study.analysis.intervals import spread_words
from steadyhand.study.analysis.paired import against
from steadyhand.study.report.tables import by_run, rounded_cells


def write_report(
    page: Path,
    *,
    opening: str,
    figures: Sequence[dict[str, Any]],
    scores: str | None,
    summary: str | None,
    studies: dict[str, dict[str, str]],
    tables: Sequence[str],
    datasets: dict[str, dict[str, Any]],
    draft: bool,
) -> None:
    """`page` lies in the results folder, beside provenance.json and the benchmarks."""
    jobs = read_jobs(page.parent)
    record = json.loads(page.with_name("provenance.json").read_bytes())
    known = {"config": record["config"]}  # What Snakemake's own report offers these texts.
    categories: dict[str, list[dict[str, Any]]] = {}
    for figure in figures:
        caption = jinja2.Template(figure["caption"]).render(snakemake=figure)
        categories.setdefault(figure["category"], []).append(figure | {"caption": caption})

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {
        "rst": _rst,
        "embedded": _embedded,
        "rounded": rounded_cells,
        "name": lambda at: Path(at).name,
    }
    template = Path(__file__).with_name("page.html").read_text("utf-8")
    text = environment.from_string(template).render(
        opening=jinja2.Template(opening).render(snakemake=known),
        draft=draft,
        datasets={name: _dataset(files) for name, files in datasets.items()},
        categories=categories,
        scores=scores,
        studies={
            name: _study(name, summary, files, record["config"]["studies"][name].get("baseline"))
            for name, files in studies.items()
        },
        tables={path: read_table(path) for path in tables},
        times=totals(jobs, lambda job: job.kind if job.rule == "train" else (job.rule, "", "")),
        longest_path=longest_path(jobs),
        dag=draw_dag(jobs),
        record=record,
    )
    with atomic_path(page) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="replace")


def draw_dag(jobs: Sequence[Job]) -> Markup:
    """An SVG with a box for each rule, less the arrows that others imply."""
    graph = AGraph(directed=True, rankdir="LR", ranksep=0.3, nodesep=0.15, bgcolor="none")
    for rule, count in sorted(Counter(job.rule for job in jobs).items()):
        graph.add_node(rule, label=f"{rule}\\n× {count}", shape="box", fontname="sans-serif")
    arrows = {(jobs[need].rule, job.rule) for job in jobs for need in job.needs}
    graph.add_edges_from(sorted(arrow for arrow in arrows if arrow[0] != arrow[1]))
    return Markup(graph.tred(copy=True).draw(format="svg_inline", prog="dot").decode())


def _study(name: str, summary: Any, files: dict[str, str], baseline: str | None) -> dict[str, Any]:
    own = read_frame(summary).query("study == @name")
    tables = {f"Scores: {name}": by_run(own)}
    if baseline:
        title = f"Against {baseline}, errors as ratios and returns as differences: {name}"
        tables[title] = by_run(against(read_frame(files["pairs"]), baseline))
    return {"tables": tables, "spread": spread_words(own), **files}


def _dataset(files: dict[str, Any]) -> dict[str, Any]:
    return {
        "diagnosis": json.loads(Path(files["json"]).read_bytes()),
        "page": Path(files["html"]).read_text("utf-8"),
        "comparison": "".join(Path(page).read_text("utf-8") for page in files["comparison"]),
        "notes": load_demonstrations(files["demonstrations"]).notes,
        "policies": {path: load_policy(path) for path in files["policies"]},
    }


def _rst(text: str) -> Markup:
    settings = {"math_output": "MathML", "doctitle_xform": False, "initial_header_level": 3}
    return Markup(publish_parts(text, writer="html5", settings_overrides=settings)["body"])


def _embedded(path: str) -> str:
    content = base64.b64encode(Path(path).read_bytes()).decode()
    return f"data:{mimetypes.guess_type(path)[0]};base64,{content}"
