"""Methods against each other, seed by seed.

Under one seed all methods get the same data, test states and luck. Pairing cancels what they
share, so it can separate two methods whose own intervals overlap.
"""

import numpy as np
import pandas as pd

from steadyhand.study.analysis.intervals import SPREAD, is_error, over_seeds

OVERALL = "geometric mean"  # Stands for a noise's name, which cannot hold a space.
PAIR = ["study", "noise", "trajectories", "metric", "measure", "method", "rival"]


def paired(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each case, metric and ordered pair of one study's methods.

    The measure `difference` is the method's score less its rival's; for returns, the expert is one
    of them. The measure `ratio`, for errors, is a geometric mean over seeds. Its noise `OVERALL`
    is the geometric mean over the noises that have the most methods, so all are held to the same.
    """
    learners = scores[scores["method"] != "expert"]
    cases = learners[["noise", "trajectories"]].drop_duplicates()
    expert = scores[(scores["method"] == "expert") & ~is_error(scores)].drop(columns="trajectories")
    rows = pd.concat([learners, expert.merge(cases)])
    rivals = rows.rename(columns={"method": "rival", "value": "theirs"})
    pairs = rows.merge(rivals).query("method != rival")

    differences = pairs.assign(measure="difference", value=pairs["value"] - pairs["theirs"])
    errors = pairs[is_error(pairs)]
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = errors.assign(measure="ratio", value=np.log(errors["value"] / errors["theirs"]))
    ratios = over_seeds(pd.concat([logs, _over_noises(logs)]), PAIR)
    ratios[SPREAD] = np.exp(ratios[SPREAD])
    return pd.concat([over_seeds(differences, PAIR), ratios], ignore_index=True)


def against(pairs: pd.DataFrame, baseline: str) -> pd.DataFrame:
    """Each method's errors over the baseline's, and its returns less the baseline's."""
    suits = (pairs["measure"] == "ratio") == is_error(pairs)
    return pairs[suits & (pairs["rival"] == baseline)]


def _over_noises(logs: pd.DataFrame) -> pd.DataFrame:
    methods = logs.groupby(["trajectories", "noise"])["method"].transform("nunique")
    full = logs[methods == methods.groupby(logs["trajectories"]).transform("max")]
    several = full[full.groupby("trajectories")["noise"].transform("nunique") > 1]
    groups = several.assign(noise=OVERALL).groupby([*PAIR, "seed"], sort=False)
    return groups["value"].mean(skipna=False).reset_index()
