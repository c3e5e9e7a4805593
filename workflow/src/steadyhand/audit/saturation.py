"""Actions that pile up at an end stop. The default method models that, so this is only a remark."""

import numpy as np

from steadyhand.audit.log import Log, Outcome

_LEAST_SHARE = 0.02


def check(log: Log) -> Outcome:
    actions = log.values[:, log.n :]
    stops = [actions == end for end in (actions.min(0), actions.max(0))]
    piled = np.any([at & (at.sum(0) >= max(5, _LEAST_SHARE * len(at))) for at in stops], axis=0)
    sample = actions[log.sample(log.demos.history >= 0)]
    # A switch is always at one end or the other.
    piled[:, [len(np.unique(column)) < 20 for column in sample.T]] = False
    if not piled.any():
        return None
    seen = "Saturation: an end stop holds {columns} in {rows} of {episodes}. They are kept."
    return log.fault("saturation", seen, piled.any(1), log.n + np.flatnonzero(piled.any(0))), log
