"""Panels that compare methods. Their rows hold a mean and its spread for each case."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes

from steadyhand.study.analysis.intervals import as_shown
from steadyhand.study.figures.looks import Looks, in_order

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
    names = [name for name in by_memory(noises) if name in set(cases["noise"])]
    sizes = {name: set(cases.loc[cases["noise"] == name, "trajectories"]) for name in names}
    if not sizes:
        return []
    common = int(cases["trajectories"].mode().max())
    across = [name for name in sizes if common in sizes[name]]
    alone = [View([name], None) for name in sizes if sizes[name] != {common}]
    return [*alone, View(across, common)] if len(across) > 1 or len(alone) < len(sizes) else alone


def by_memory(noises: Noises) -> list[str]:
    """Moving sums by H, then autoregressive noise, then the rest."""
    sums = _moving_sums(noises)
    others = sorted(
        set(noises) - set(sums), key=lambda name: (_shape(noises[name]) != {"ar"}, name)
    )
    return sorted(sums, key=lambda name: (sums[name], name)) + others


def noise_labels(noises: Noises) -> dict[str, str]:
    """Each noise by its memory where that tells it from the others, else by its name."""
    labels, sums = {}, _moving_sums(noises)
    alone_of_its_kind = sum("ar" in settings for settings in noises.values()) == 1
    for name, settings in noises.items():
        if name in sums:
            labels[name] = f"H = {sums[name]}" if sums[name] else "white"
        elif alone_of_its_kind and _shape(settings) == {"ar"} and len(settings["ar"]) == 1:
            labels[name] = f"AR(1) {settings['ar'][0]:g}"
        else:
            labels[name] = name.replace("_", " ")
    return labels if len(set(labels.values())) == len(labels) else {name: name for name in noises}


def draw(ax: Axes, rows: pd.DataFrame, view: View, noises: Noises, looks: Looks) -> str:
    """Draw one view, and return the words that say which it is."""
    if view.size is None:
        against_episodes(ax, view.select(rows), looks)
        return f"training noise: {noise_labels(noises)[view.noises[0]]}"
    _against_noise(ax, view.select(rows), view.noises, noises, looks)
    return f"{view.size} training episodes"


def against_episodes(ax: Axes, rows: pd.DataFrame, looks: Looks) -> None:
    rows = as_shown(rows)
    is_expert = rows["method"] == "expert"
    for mean, low, high in rows.loc[is_expert, ["mean", "low", "high"]].to_numpy():
        color = looks["expert"].color
        ax.axhline(mean, color=color, linestyle="--", label=looks["expert"].text)
        ax.axhspan(low, high, color=color, alpha=0.06, linewidth=0)

    learners = rows[~is_expert].sort_values("trajectories")
    sizes = learners["trajectories"].unique()
    is_wide = sizes[-1] >= 8 * sizes[0]
    spacing = min(np.diff(np.log(sizes) if is_wide else sizes), default=1)
    for method, shift in shifts(learners, spacing / 2).items():
        own = learners[learners["method"] == method]
        episodes = own["trajectories"].to_numpy()
        _series(ax, episodes * np.exp(shift) if is_wide else episodes + shift, own, method, looks)
    ax.set_xscale("log" if is_wide else "linear")
    ax.set_xticks(sizes, map(str, sizes))
    ax.set_xticks([], minor=True)
    ax.set(xlabel="Training episodes", ylabel="")
    name_failures(ax, rows, looks)
    ax.grid(False, axis="x")


def _against_noise(
    ax: Axes, rows: pd.DataFrame, shown: list[str], noises: Noises, looks: Looks
) -> None:
    rows = as_shown(rows)
    # Lines join moving sums alone, since only they lie along one scale.
    sums = [name for name in shown if name in _moving_sums(noises)]
    for method, shift in shifts(rows, 1).items():
        own = rows[rows["method"] == method].set_index("noise").reindex(shown)
        _series(ax, np.arange(len(shown)) + shift, own, method, looks, joined=own.index.isin(sums))
    labels = [noise_labels(noises)[name] for name in shown]
    wrapped = [label if label.startswith("H =") else label.replace(" ", "\n") for label in labels]
    ax.set_xticks(range(len(shown)), wrapped)
    ax.set(
        xlim=(-0.5, len(shown) - 0.5),
        xlabel="Training noise" + " (H: its memory)" * bool(sums),
    )
    name_failures(ax, rows, looks)
    ax.grid(False, axis="x")


def name_failures(ax: Axes, rows: pd.DataFrame, looks: Looks) -> None:
    """A mean that is not finite has no place on the axis, but must not just vanish."""
    if failed := in_order(rows.loc[~np.isfinite(rows["mean"]), "method"]):
        names = ", ".join(looks[method].text for method in failed)
        ax.set_xlabel(f"{ax.get_xlabel()}\nDiverged, so points are missing: {names}")


def shifts(rows: pd.DataFrame, spacing: float) -> dict[str, float]:
    """How far to move each method sideways, so that no interval hides another."""
    methods = in_order(rows["method"])
    places = np.arange(len(methods)) - (len(methods) - 1) / 2
    return dict(zip(methods, places * 0.6 * spacing / max(len(methods), 5), strict=True))


def _series(
    ax: Axes,
    places: np.ndarray,
    rows: pd.DataFrame,
    method: str,
    looks: Looks,
    joined: np.ndarray | bool = True,
) -> None:
    look = looks[method]
    label, color, marker = look.text, look.color, look.marker
    means = rows["mean"].to_numpy()
    sns.lineplot(x=places, y=np.where(joined, means, np.nan), color=color, errorbar=None, ax=ax)
    ax.vlines(places, rows["low"], rows["high"], color=color, linewidth=1.1, alpha=0.75)
    size = 10 if method == "expert" else None  # A star looks smaller than it is.
    ax.plot(places, means, marker, color=color, label=label, markersize=size)


def _shape(settings: Mapping[str, Any]) -> set[str]:
    return set(settings) - {"std", "shared", "stationary"}


def _moving_sums(noises: Noises) -> dict[str, int]:
    """H of each noise that is a plain moving sum. Beside shared draws, others are a kind apart."""
    sums = {name: own for name, own in noises.items() if _shape(own) <= {"horizon"}}
    shared = {name: own for name, own in sums.items() if own.get("shared")}
    return {name: own.get("horizon", 0) for name, own in (shared or sums).items()}
