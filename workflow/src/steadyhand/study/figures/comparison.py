"""Panels that compare methods. Their rows hold `mean`, `low` and `high` for each case."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from steadyhand.study.figures.looks import in_order, look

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
    _name_failures(ax, rows)
    is_expert = rows["method"] == "expert"
    for mean, low, high in rows.loc[is_expert, ["mean", "low", "high"]].to_numpy():
        label, color, _ = look("expert")
        ax.axhline(mean, color=color, linestyle="--", label=label)
        ax.axhspan(low, high, color=color, alpha=0.06, linewidth=0)

    learners = rows[~is_expert].sort_values("trajectories")
    sizes = learners["trajectories"].unique()
    is_wide = sizes[-1] >= 8 * sizes[0]
    spacing = min(np.diff(np.log(sizes) if is_wide else sizes), default=1)
    for method, shift in _shifts(learners, spacing / 2).items():
        own = learners[learners["method"] == method]
        episodes = own["trajectories"].to_numpy()
        _series(ax, episodes * np.exp(shift) if is_wide else episodes + shift, own, method)
    ax.set_xscale("log" if is_wide else "linear")
    ax.set_xticks(sizes, map(str, sizes))
    ax.set_xticks([], minor=True)
    ax.set(xlabel="Training episodes", ylabel="")
    ax.grid(False, axis="x")


def _against_noise(ax: Axes, rows: pd.DataFrame, shown: list[str], noises: Noises) -> None:
    _name_failures(ax, rows)
    # Lines join moving sums alone, since only they lie along one scale.
    sums = [name for name in shown if _horizon(noises[name]) is not None]
    for method, shift in _shifts(rows, 1).items():
        own = rows[rows["method"] == method].set_index("noise").reindex(shown)
        _series(ax, np.arange(len(shown)) + shift, own, method, joined=own.index.isin(sums))
    labels = [noise_labels(noises)[name] for name in shown]
    wrapped = [label if label.startswith("H =") else label.replace(" ", "\n") for label in labels]
    ax.set_xticks(range(len(shown)), wrapped)
    ax.set(
        xlim=(-0.5, len(shown) - 0.5),
        xlabel="Training noise" + " (H: steps that it remembers)" * bool(sums),
    )
    ax.grid(False, axis="x")


def _name_failures(ax: Axes, rows: pd.DataFrame) -> None:
    """A mean that is not finite has no place on the axis, but must not just vanish."""
    if failed := in_order(rows.loc[~np.isfinite(rows["mean"]), "method"]):
        names = ", ".join(look(method).label for method in failed)
        ax.text(0.02, 0.02, f"Diverged, so points are missing: {names}", transform=ax.transAxes)


def _shifts(rows: pd.DataFrame, spacing: float) -> dict[str, float]:
    """How far to move each method sideways, so that no interval hides another."""
    methods = in_order(rows["method"])
    places = np.arange(len(methods)) - (len(methods) - 1) / 2
    return dict(zip(methods, places * 0.6 * spacing / max(len(methods), 5), strict=True))


def _series(
    ax: Axes, places: np.ndarray, rows: pd.DataFrame, method: str, joined: np.ndarray | bool = True
) -> None:
    label, color, marker = look(method)
    means = rows["mean"].to_numpy()
    sns.lineplot(x=places, y=np.where(joined, means, np.nan), color=color, errorbar=None, ax=ax)
    ax.vlines(places, rows["low"], rows["high"], color=color, linewidth=1.1, alpha=0.75)
    size = 10 if method == "expert" else None  # A star looks smaller than it is.
    ax.plot(places, means, marker, color=color, label=label, markersize=size)


def _shape(settings: Mapping[str, Any]) -> set[str]:
    return set(settings) - {"std", "shared"}


def _horizon(settings: Mapping[str, Any]) -> int | None:
    """H, if the noise is a plain moving sum."""
    return settings.get("horizon", 0) if _shape(settings) <= {"horizon"} else None


def _memory(settings: Mapping[str, Any]) -> tuple[int, int]:
    """Sorts moving sums by H, then autoregressive noise, then the rest."""
    horizon = _horizon(settings)
    return (0, horizon) if horizon is not None else (1, _shape(settings) != {"ar"})
