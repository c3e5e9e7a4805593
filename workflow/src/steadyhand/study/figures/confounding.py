"""The expert's flight paths, coloured by the paper's estimate of the confounding."""

import pandas as pd
import seaborn as sns
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from steadyhand.study.figures import canvas
from steadyhand.study.figures.landscape import draw_landscape


def plot_confounding(paths: pd.DataFrame) -> Figure:
    title = "Estimated confounding along the expert's noisy flights"
    figure, ((ax,),) = canvas.new_figure(title, 1, 1, (7.4, 4.6))
    figure.set_layout_engine("compressed")
    draw_landscape(ax, paths)
    # A few far-out states would otherwise take the whole colour scale.
    scale = Normalize(0, paths["confounding"].quantile(0.98))
    colors = {"hue": "confounding", "hue_norm": scale, "palette": "viridis"}
    dots = {"s": 9, "linewidth": 0, "rasterized": True, "legend": False}
    sns.scatterplot(paths, x="x", y="y", ax=ax, **colors, **dots)
    label = r"$\Vert\pi_\mathrm{BC}(s) - \pi_\mathrm{ResiduIL}(s)\Vert$"
    figure.colorbar(ScalarMappable(scale, "viridis"), ax=ax, label=label, extend="max")
    ax.set(xlabel="Horizontal position (state units)", ylabel="Height (state units)")
    return figure
