"""The plots of the diagnosis page, each as SVG."""

import io
import warnings
from collections.abc import Callable, Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from steadyhand.diagnostics.correction import Correction
from steadyhand.diagnostics.measurements import ActionReport, InstrumentReport
from steadyhand.stats.instruments import WEAK_BELOW

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")  # Distinct to colour-blind readers too.
_GREY = "#9aa0a6"
_LONGEST_LABEL = 24
_STYLE = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "steadyhand",  # The same diagnosis gives the same bytes.
    "text.parse_math": False,  # A column's name may hold dollar signs.
    "text.usetex": False,
}


def to_svg(draw: Callable[[Axes], None], width: float = 5.2) -> bytes:
    with rc_context(_STYLE), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph")  # The browser draws the text, in its own fonts.
        figure = Figure((width, 3.2), layout="constrained")
        draw(figure.subplots())
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None})
    return image.getvalue()


def autocorrelations(axes: Axes, curves: dict[str, list[float]]) -> None:
    """The first few in colour and the rest in grey."""
    axes.axhline(0, color="black", linewidth=0.6)
    values = list(curves.values())
    for curve in values[len(_COLOURS) :]:
        axes.plot(curve, color=_GREY, linewidth=0.7, alpha=0.6)
    lines = [
        axes.plot(curve, ".-", color=colour)[0]
        for curve, colour in zip(values, _COLOURS, strict=False)
    ]
    labels = [_label(name) for name in curves][: len(lines)]
    axes.legend(lines, labels, loc="lower left", bbox_to_anchor=(0, 1), ncols=2, fontsize=9)
    axes.set(xlabel="Lag (steps)", ylabel="Autocorrelation")
    axes.set_ylim(min(-0.3, np.min(values) - 0.05), 1.05)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))


def strength(axes: Axes, instruments: Sequence[InstrumentReport]) -> None:
    f = np.maximum([each.first_stage_f for each in instruments], 0.1)
    axes.axhspan(0.07, WEAK_BELOW, color=_GREY, alpha=0.2, linewidth=0, label="Weak")
    axes.plot([each.lag for each in instruments], f, ".-", color="black")
    axes.set(xlabel="Lag of the instrument (steps)", ylabel="First-stage F", yscale="log")
    axes.set_ylim(0.07, max(100, 3 * f.max()))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper right")


def distances(axes: Axes, actions: Sequence[ActionReport]) -> None:
    fits = [(action, action.correction) for action in actions if action.correction]
    for row, (action, fit) in enumerate(fits):
        colour = _COLOURS[row] if row < len(_COLOURS) else _GREY
        axes.plot(np.divide(fit.distance_interval, action.std), [row, row], "|-", color=colour)
        axes.plot(fit.distance / action.std, row, "o", color=colour)
    axes.set_yticks(range(len(fits)), [_label(action.name) for action, _ in fits])
    axes.set(xlabel="Share of the action's standard deviation", ylim=(len(fits) - 0.4, -0.6))
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def episode(axes: Axes, name: str, fit: Correction) -> None:
    axes.plot(fit.example.logged, color=_GREY, linewidth=0.9, label="Logged")
    axes.plot(fit.example.cloned, "--", color="black", linewidth=1.2, label="Cloning")
    axes.plot(fit.example.corrected, color=_COLOURS[0], label="Corrected")
    axes.set(xlabel="Step", ylabel=_label(name))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3)


def _label(name: str) -> str:
    # XML has no way to write a control character.
    text = "".join(letter if letter.isprintable() else " " for letter in name)
    return text if len(text) <= _LONGEST_LABEL else "…" + text[1 - _LONGEST_LABEL :]
