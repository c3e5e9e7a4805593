"""κ against the noise's memory: as published, as the appendix defines it, and as it is."""

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from steadyhand.study.figures import canvas

CURVES = {
    "kappa_published": ("Published: element-wise power, upper bound", "0.6", ":"),
    "kappa_appendix": ("Appendix: $M = (A + BK)^H$", "0.4", "--"),
    "kappa_exact": ("Exact: $M s_{t-H} = E[s_t \\mid s_{t-H}]$", "black", "-"),
}


def plot_ill_posedness(kappas: pd.DataFrame, checks: pd.DataFrame) -> Figure:
    figure, ((ax,),) = canvas.new_figure("Ill-posedness of the LQG task", 1, 1, (7.4, 4.2))
    last = kappas.iloc[-1]
    for column, (label, color, dashes) in CURVES.items():
        style = {"color": color, "linestyle": dashes, "linewidth": 1.8}
        sns.lineplot(kappas, x="horizon", y=column, label=label, ax=ax, **style)
        end = (last["horizon"], last[column])
        ax.annotate(f"{last[column]:.3g}", end, (8, 0), textcoords="offset points", va="center")
    sampled = checks[checks["claim"] == "kappa"]
    label = "Measured on simulated rollouts"
    sns.scatterplot(sampled, x="horizon", y="measured", label=label, ax=ax, **canvas.MEASURED)
    ax.set(xlabel="H: steps that the noise remembers", ylabel="κ: the largest RMSE / PRMSE")
    ax.set_xlim(0.5, 1.06 * last["horizon"] + 0.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    canvas.log_axis(ax)
    canvas.shared_legend(figure)
    return figure
