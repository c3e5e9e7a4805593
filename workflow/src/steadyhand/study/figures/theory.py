"""The appendix's claims beside what we measure. Reads the table of `theory.checks`."""

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from steadyhand.study.figures import canvas

# Panels of measurement against bound: title, the bound, what it limits.
BOUNDS = {
    "theorem_1": ("Theorem 1: two-stage fits", r"$\sqrt{\epsilon} + \sqrt{\delta}$", "PRMSE"),
    "theorem_2": ("Theorem 2: stages of the game", r"$\sqrt{\epsilon}$", "PRMSE"),
    "theorem_3": ("Theorem 3: error of those policies", "κ · PRMSE", "RMSE"),
}
# Panels of cost against PRMSE: title, the law that holds for small errors.
COSTS = {
    "cost_noisy": ("Theorem 3: cost under the noise", "c · κ · PRMSE"),
    "cost_clean": ("Cost without noise", "c′ · PRMSE²"),
}
COLORS = ("#B59BD0", "#7B52A8", "#2D1052")  # One hue, which no method has, darker with H.
MARKERS = ("o", "s", "^")


def plot_theory(checks: pd.DataFrame) -> Figure:
    figure, axes = canvas.new_figure("The appendix's theory on the LQG task", 2, 3, (3.7, 3.2))
    _draw_bias(axes[0, 0], checks)
    for ax, claim in zip(axes.flat[1:4], BOUNDS, strict=True):
        _draw_bound(ax, checks[checks["claim"] == claim], *BOUNDS[claim])
    for ax, claim in zip(axes.flat[4:], COSTS, strict=True):
        _draw_cost(ax, checks[checks["claim"] == claim], *COSTS[claim])
    canvas.shared_legend(figure)
    return figure


def _draw_bound(ax: Axes, rows: pd.DataFrame, title: str, bound: str, limited: str) -> None:
    _scatter(ax, rows, "theory")
    span = [rows["measured"].min() / 1.5, rows["theory"].max() * 1.5]
    ax.plot(span, span, color=canvas.INK, linewidth=1)
    ax.fill_between(span, span, span[1], color="0.93", zorder=0)
    ax.text(0.05, 0.9, "ruled out", color=canvas.INK, transform=ax.transAxes)
    ax.set(title=title, xlabel=f"Bound: {bound}", ylabel=limited, xlim=span, ylim=span)


def _draw_cost(ax: Axes, rows: pd.DataFrame, title: str, law: str) -> None:
    _scatter(ax, rows, "prmse")
    for (_, own), color in zip(rows.groupby("horizon"), COLORS, strict=False):
        ax.plot(own["prmse"], own["theory"], color=color, linewidth=1)
    ax.text(0.05, 0.9, f"lines: {law}", color=canvas.INK, transform=ax.transAxes)
    ax.set(title=title, xlabel="PRMSE", ylabel="Worst extra cost / expert's cost")


def _draw_bias(ax: Axes, checks: pd.DataFrame) -> None:
    for state in ("position", "velocity"):
        rows = checks[checks["claim"] == f"bias_{state}"]
        sns.lineplot(rows, x="horizon", y="theory", color=canvas.INK, linewidth=1, ax=ax)
        sns.scatterplot(rows, x="horizon", y="measured", s=22, ax=ax, **canvas.MEASURED)
        end = rows[["horizon", "theory"]].iloc[-1]
        ax.annotate(state, end, (8, 0), textcoords="offset points", va="center")
    ax.set(
        title="Lemma 3: cloning's bias\nlines: E[ε | s]; circles: measured",
        xlabel="H: steps that the noise remembers",
        ylabel="Cloned gain − expert's gain",
    )
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))


def _scatter(ax: Axes, rows: pd.DataFrame, x: str) -> None:
    for (horizon, own), color, marker in zip(
        rows.groupby("horizon"), COLORS, MARKERS, strict=False
    ):
        style = {"color": color, "marker": marker, "label": f"H = {horizon}", "s": 22, "zorder": 3}
        sns.scatterplot(own, x=x, y="measured", legend=False, ax=ax, **style)
    ax.set(xscale="log", yscale="log")
    ax.minorticks_off()
