"""Means over seeds with 95% intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit

CASE = ["study", "noise", "method", "trajectories"]


def over_seeds(values: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """`seeds`, `mean` and Student's t interval `low`..`high` of `value`, for each set of keys.

    One seed gives no interval. A seed that is not a number makes its mean none either.
    """
    groups = values.astype({"value": float}).groupby(list(keys), sort=False)["value"]
    seeds, mean = groups.size(), groups.mean(skipna=False)
    margin = stdtrit(seeds - 1, 0.975) * groups.std(skipna=False) / np.sqrt(seeds)
    columns = {"seeds": seeds, "mean": mean, "low": mean - margin, "high": mean + margin}
    return pd.DataFrame(columns).reset_index()


def keep_positive(summary: pd.DataFrame) -> pd.DataFrame:
    """The same intervals taken on the logarithm of the mean, for what is never negative."""
    factor = np.exp(
        (summary["high"] - summary["mean"]) / summary["mean"].where(summary["mean"] > 0, 1)
    )
    return summary.assign(low=summary["mean"] / factor, high=summary["mean"] * factor)


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each case and metric of the table of scores."""
    summary = over_seeds(scores, [*CASE, "metric"])
    is_error = ~summary["metric"].str.startswith("return")
    summary.loc[is_error, ["low", "high"]] = keep_positive(summary[is_error])[["low", "high"]]
    return summary


def compare_to_bound(scores: pd.DataFrame, bounds: pd.DataFrame) -> pd.DataFrame:
    """The root mean square of `gain_error` over seeds, and its ratio to the Cramér-Rao bound.

    The bound limits the root mean square; a plain mean can lie below it. Cases with no bound stay.
    """
    errors = scores[(scores["metric"] == "gain_error") & (scores["method"] != "expert")]
    table = keep_positive(over_seeds(errors.assign(value=errors["value"] ** 2), CASE))
    table[["mean", "low", "high"]] **= 0.5
    shared = ["study", "noise", "trajectories"]
    table = table.rename(columns={"mean": "rms"}).merge(bounds[[*shared, "bound"]], "left", shared)
    return table.assign(ratio=table["rms"] / table["bound"].astype(float))
