"""Panels that compare methods. Their rows hold `mean`, `low` and `high` for each case."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from steadyhand.figures.looks import in_order, look

# A study's noises by name, each with its settings.
Noises = Mapping[str, Mapping[str, Any]]


class View(NamedTuple):
    """Several noises at one size, or one noise (`size` is None) at all its sizes."""

    noises: list[str]
    size: int | None

    def select(self, rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows[rows["noise"].isin(self.noises)]
        if self.size is None:
            return rows
        return rows[(rows["trajectories"] == self.size) | (rows["method"] == "expert")]


def views(rows: pd.DataFrame, noises: Noises) -> list[View]:
    """Panels that between them show every case of a study."""
    cases = rows.loc[rows["method"] != "expert", ["noise", "trajectories"]].drop_duplicates()
    names = sorted(set(cases["noise"]), key=lambda name: (_memory(noises[name]), name))
    sizes = {name: set(cases.loc[cases["noise"] == name, "trajectories"]) for name in names}
    if not sizes:
        return []
    common = int(cases["trajectories"].mode().max())
    across = [name for name in sizes if common in sizes[name]]
    alone = [View([name], None) for name in sizes if sizes[name] != {common}]
    return [*alone, View(across, common)] if len(across) > 1 or len(alone) < len(sizes) else alone


def noise_labels(noises: Noises) -> dict[str, str]:
    """Each noise by its memory where that tells it from the others, else by its name."""
    labels = {}
    for name, settings in noises.items():
        if (horizon := _horizon(settings)) is not None:
            labels[name] = f"H = {horizon}" if horizon else "white"
        elif _shape(settings) == {"ar"} and len(settings["ar"]) == 1:
            labels[name] = f"AR(1) {settings['ar'][0]:g}"
        else:
            labels[name] = name.replace("_", " ")
    return labels if len(set(labels.values())) == len(labels) else {name: name for name in noises}


def draw(ax: Axes, rows: pd.DataFrame, view: View, noises: Noises) -> str:
    """Draw one view, and return the words that say which it is."""
    if view.size is None:
        against_episodes(ax, view.select(rows))
        return f"training noise: {noise_labels(noises)[view.noises[0]]}"
    _against_noise(ax, view.select(rows), view.noises, noises)
    return f"{view.size} training episodes"


def against_episodes(ax: Axes, rows: pd.DataFrame) -> None:
    sizes = sorted(set(rows.loc[rows["method"] != "expert", "trajectories"]))
    for method in in_order(rows["method"]):
        own, (label, color, marker) = rows[rows["method"] == method], look(method)
        if method == "expert":
            mean, low, high = own[["mean", "low", "high"]].iloc[0]
            ax.axhline(mean, color=color, linestyle="--", label=label)
            ax.axhspan(low, high, color=color, alpha=0.08, linewidth=0)
        elif len(own) == 1:
            _points(ax, own["trajectories"].to_numpy(), own, method)
        else:
            own = own.sort_values("trajectories")
            style = {"color": color, "marker": marker, "label": label}
            sns.lineplot(
                own, x="trajectories", y="mean", errorbar=None, ax=ax, legend=False, **style
            )
            ax.fill_between(
                own["trajectories"], own["low"], own["high"], color=color, alpha=0.14, linewidth=0
            )
    if sizes and sizes[-1] >= 8 * sizes[0]:
        ax.set_xscale("log")
        ax.set_xticks([], minor=True)
    ax.set_xticks(sizes, map(str, sizes))
    ax.set(xlabel="Training episodes", ylabel="")


def _against_noise(ax: Axes, rows: pd.DataFrame, shown: list[str], noises: Noises) -> None:
    methods = in_order(rows["method"])
    # Lines join moving sums alone, since only they lie along one scale.
    sums = [name for name in shown if _horizon(noises[name]) is not None]
    for number, method in enumerate(methods):
        own = rows[rows["method"] == method].set_index("noise").reindex(shown)
        places = np.arange(len(shown)) + (number - (len(methods) - 1) / 2) * 0.6 / max(
            len(methods), 5
        )
        joined = own["mean"].where(own.index.isin(sums))
        ax.plot(places, joined, color=look(method).color, linewidth=1, alpha=0.6)
        _points(ax, places, own, method)
    labels = [noise_labels(noises)[name] for name in shown]
    wrapped = [label if label.startswith("H =") else label.replace(" ", "\n") for label in labels]
    ax.set_xticks(range(len(shown)), wrapped)
    ax.set(
        xlim=(-0.5, len(shown) - 0.5),
        xlabel="Training noise" + " (H: steps that it remembers)" * bool(sums),
    )
    ax.grid(False, axis="x")


def _points(ax: Axes, places: np.ndarray, rows: pd.DataFrame, method: str) -> None:
    label, color, marker = look(method)
    ax.vlines(places, rows["low"], rows["high"], color=color, linewidth=1.2)
    size = 10 if method == "expert" else None  # A star looks smaller than it is.
    ax.plot(places, rows["mean"], marker, color=color, label=label, markersize=size)


def _shape(settings: Mapping[str, Any]) -> set[str]:
    return set(settings) - {"std", "shared"}


def _horizon(settings: Mapping[str, Any]) -> int | None:
    """H, if the noise is a plain moving sum."""
    return settings.get("horizon", 0) if _shape(settings) <= {"horizon"} else None


def _memory(settings: Mapping[str, Any]) -> tuple[int, int]:
    """Sorts moving sums by H, then autoregressive noise, then the rest."""
    horizon = _horizon(settings)
    return (0, horizon) if horizon is not None else (1, _shape(settings) != {"ar"})
