"""Offline pages: a template filled with escaped text, and plots that live inside it."""

import base64
import io
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2
from matplotlib import rc_context
from matplotlib.figure import Figure

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")  # Okabe and Ito's.
_STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "steadyhand",  # The same result gives the same bytes.
    "text.parse_math": False,  # A column's name may hold dollar signs.
    "text.usetex": False,
}
_HEAD = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }}</title>
<style>
  body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem; color: #202124; background: white;
         font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word; }
  h1 { font-size: 1.2rem; font-weight: 500; color: #5f6368; }
  h2 { font-size: 1.25rem; margin: 2rem 0 0.75rem; }
</style>
"""


def fill(template: Path, **values: Any) -> str:
    """The template goes on from the middle of the page's head, which needs a `title`."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(_HEAD + template.read_text("utf-8")).render(values)


def image(draw: Callable[[Figure], None], width: float, height: float) -> str:
    """The `src` of an SVG image of this many inches."""
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, in its own fonts.
        figure, svg = Figure((width, height), layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"
