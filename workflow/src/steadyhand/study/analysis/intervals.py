"""Means over seeds with 95% intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

CASE = ["study", "noise", "method", "trajectories"]
SPREAD = ["mean", "low", "high", "least", "most"]
ENOUGH_SEEDS = 5  # With two, Student's interval is 13 times as wide as the seeds lie apart.


def over_seeds(values: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """`seeds`, `mean` and Student's t interval `low`..`high` of `value`, for each set of keys.

    `least` and `most` are the extreme seeds. One seed gives no interval. A seed that is not a
    number makes its mean none either.
    """
    groups = values.astype({"value": float}).groupby(list(keys), sort=False)["value"]
    seeds, mean = groups.size(), groups.mean(skipna=False)
    margin = stdtrit(seeds - 1, 0.975) * groups.std(skipna=False) / np.sqrt(seeds)
    columns = {"seeds": seeds, "mean": mean, "low": mean - margin, "high": mean + margin}
    columns |= {"least": groups.min(skipna=False), "most": groups.max(skipna=False)}
    return pd.DataFrame(columns).reset_index()


def as_shown(summary: pd.DataFrame) -> pd.DataFrame:
    """For figures and pages: too few seeds show their own range in place of an interval."""
    few = summary["seeds"].between(2, ENOUGH_SEEDS - 1)
    low, high = (
        summary["low"].mask(few, summary["least"]),
        summary["high"].mask(few, summary["most"]),
    )
    return summary.assign(low=low, high=high)


def spread_words(summary: pd.DataFrame) -> str:
    """What `as_shown` shows of one study."""
    seeds = max(summary["seeds"], default=1)
    if seeds == 1:
        return "one seed"
    spread = "range" if seeds < ENOUGH_SEEDS else "95% interval"
    return f"mean and {spread} over {seeds} seeds"


def is_error(rows: pd.DataFrame) -> pd.Series:
    return ~rows["metric"].str.startswith("return")


def keep_positive(summary: pd.DataFrame) -> pd.DataFrame:
    """The same intervals taken on the logarithm of the mean, for what is never negative."""
    factor = np.exp(
        (summary["high"] - summary["mean"]) / summary["mean"].where(summary["mean"] > 0, 1)
    )
    return summary.assign(low=summary["mean"] / factor, high=summary["mean"] * factor)


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each case and metric of the table of scores."""
    summary = over_seeds(scores, [*CASE, "metric"])
    errors = is_error(summary)
    summary.loc[errors, ["low", "high"]] = keep_positive(summary[errors])[["low", "high"]]
    return summary


def compare_to_bound(scores: pd.DataFrame, bounds: pd.DataFrame) -> pd.DataFrame:
    """The root mean square of `gain_error` over seeds, and its ratio to the Cramér-Rao bound.

    The bound limits the root mean square; a plain mean can lie below it. Cases with no bound stay.
    """
    errors = scores[(scores["metric"] == "gain_error") & (scores["method"] != "expert")]
    table = keep_positive(over_seeds(errors.assign(value=errors["value"] ** 2), CASE))
    table[SPREAD] **= 0.5
    shared = ["study", "noise", "trajectories"]
    table = table.rename(columns={"mean": "rms"}).merge(bounds[[*shared, "bound"]], "left", shared)
    return table.assign(ratio=table["rms"] / table["bound"].astype(float))
