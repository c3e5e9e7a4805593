"""Policies flying one start under one noise, side by side, as a GIF."""

import os

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.patches import Polygon
from PIL import Image

from steadyhand.files.atomic import atomic_path
from steadyhand.simulation.lander_geometry import body_outline
from steadyhand.study.figures import canvas
from steadyhand.study.figures.landscape import draw_landscape
from steadyhand.study.figures.looks import Looks

MAX_FRAMES = 90  # Keeps the file small, however long the flight.
FRAME_MS = 60
LAST_FRAME_MS = 2000


def animate_flights(
    flights: pd.DataFrame, path: str | os.PathLike[str], looks: Looks, *, draft: bool
) -> None:
    """`flights` holds one episode of the expert and of each method."""
    by_method = dict(list(flights.groupby("method", sort=False)))
    figure, (axes,) = canvas.new_figure(
        "The same start and the same noise", 1, len(by_method), (3.0, 2.7)
    )
    if draft:
        canvas.mark_draft(figure)
    landers = []
    for ax, (method, flight) in zip(axes, by_method.items(), strict=True):
        draw_landscape(ax, flights)
        ax.plot("x", "y", ":", data=by_method["expert"], color="0.55", linewidth=1)
        ax.set(title=looks[method].text, xticks=[], yticks=[])
        ax.spines[:].set_visible(True)
        landers.append(_Lander(ax, flight, looks[method].color))

    # The still parts are drawn once, and only the landers again for each frame.
    screen = FigureCanvasAgg(figure)
    screen.draw()
    background = screen.copy_from_bbox(figure.bbox)
    frames = []
    last = int(flights["step"].max())
    for step in np.linspace(0, last, min(last // 2 + 2, MAX_FRAMES)).round().astype(int):
        screen.restore_region(background)
        for lander in landers:
            for artist in lander.at(step):
                figure.draw_artist(artist)
        frames.append(Image.fromarray(np.asarray(screen.buffer_rgba())).convert("RGB"))

    # With one palette for all frames, the file stores only what changes between them.
    some = Image.fromarray(np.vstack([np.asarray(frame) for frame in frames[::-7]]))
    palette = some.quantize(128, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    with atomic_path(path) as scratch:
        first.save(
            scratch, save_all=True, append_images=rest, duration=durations, loop=0, optimize=False
        )


class _Lander:
    """One flight's body, flame, trail and caption."""

    def __init__(self, ax: Axes, flight: pd.DataFrame, color: str) -> None:
        self._states = flight.loc[:, "x":"spin"].to_numpy()
        self._throttle = flight["main_engine"].clip(0, 1).to_numpy()
        self._return = flight["return"].iloc[0]
        (self._trail,) = ax.plot([], [], color=color, linewidth=1.2, alpha=0.7, animated=True)
        self._body = Polygon(body_outline(self._states[0]), color=color, animated=True)
        self._flame = Polygon(np.zeros((3, 2)), color="#F0C808", linewidth=0, animated=True)
        ax.add_patch(self._body)
        ax.add_patch(self._flame)
        self._caption = ax.text(0.03, 0.97, "", va="top", transform=ax.transAxes, animated=True)

    def at(self, step: int) -> list[Artist]:
        flown = self._states[: step + 1]
        self._trail.set_data(flown[:, 0], flown[:, 1])
        corners = body_outline(flown[-1])
        self._body.set_xy(corners)
        top, base = corners[[0, 5]].mean(0), corners[[2, 3]].mean(0)
        tip = base + (base - top) * self._throttle[len(flown) - 1]
        self._flame.set_xy([*(base + corners[[2, 3]]) / 2, tip])
        if len(flown) == len(self._states):
            self._flame.set_visible(False)
            self._caption.set_text(f"Return {self._return:.0f}".replace("-", "−"))
        return [self._trail, self._flame, self._body, self._caption]
