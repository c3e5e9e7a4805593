"""Each method's training loss in one study."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from steadyhand.study.figures import canvas
from steadyhand.study.figures.looks import Looks, in_order

COLUMNS = 3


def plot_learning_curves(curves: pd.DataFrame, study: str, looks: Looks) -> Figure:
    methods = in_order(curves["method"])
    columns = min(max(len(methods), 1), COLUMNS)
    rows = max(-(-len(methods) // columns), 1)
    title = f"Study “{study}”: training loss, one line for each fit"
    figure, axes = canvas.new_figure(title, rows, columns, (3.4, 2.7))
    for ax in axes.flat[len(methods) :]:
        canvas.say_empty(ax, "" if methods else "No method of this study records its loss.")
    for ax, method in zip(axes.flat, methods, strict=False):
        own, look = curves[curves["method"] == method], looks[method]
        fit = own.groupby(["noise", "trajectories", "seed"]).ngroup()
        marker = "." if own["step"].nunique() == 1 else ""
        style = {"color": look.color, "alpha": 0.5, "linewidth": 0.7, "marker": marker}
        sns.lineplot(own, x="step", y="loss", units=fit, estimator=None, ax=ax, **style)
        ax.set(title=look.text, xlabel="Training step", ylabel="The method's own loss")
        ax.xaxis.set(
            major_locator=MaxNLocator(6, steps=[1, 2, 5], integer=True),
            major_formatter=EngFormatter(sep=""),
        )
        if 0 < 20 * own["loss"].min() < own["loss"].max():
            canvas.log_axis(ax)
    return figure
