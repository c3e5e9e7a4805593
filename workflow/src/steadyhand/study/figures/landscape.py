"""The ground that the lander flies over."""

import pandas as pd
from matplotlib.axes import Axes

from steadyhand.simulation.lander_geometry import ASPECT, PAD, TERRAIN

FLOOR = -0.2


def draw_landscape(ax: Axes, paths: pd.DataFrame) -> None:
    """Terrain and pad, undistorted, in a frame that holds the paths' `x` and `y`."""
    ax.fill_between(TERRAIN[:, 0], TERRAIN[:, 1], -1, color="0.82", linewidth=0)
    ground = TERRAIN[abs(TERRAIN[:, 0]).argmin(), 1]
    ax.plot(PAD, [ground, ground], color="0.25", linewidth=3, solid_capstyle="butt")
    reach = min(max(paths["x"].abs().max() + 0.12, 0.6), 1.0)
    ax.set(xlim=(-reach, reach), ylim=(FLOOR, paths["y"].max() + 0.15), aspect=ASPECT)
    ax.grid(False)
