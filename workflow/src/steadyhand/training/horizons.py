"""Training side by side when each data set may have a horizon of its own."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from steadyhand.policy import Policy


def fit_by_horizon(
    fit: Callable, horizons: Sequence[int], arguments: dict[str, Any]
) -> list[Policy]:
    """Call a method's `fit` again with its `arguments`, once for each distinct horizon."""
    policies = {}
    for horizon in set(horizons):
        places = [place for place, each in enumerate(horizons) if each == horizon]
        own = {name: [arguments[name][at] for at in places] for name in ("datasets", "seeds")}
        for place, policy in zip(
            places, fit(**arguments | own | {"horizon": horizon}), strict=True
        ):
            policies[place] = replace(policy, info=policy.info | {"horizon": horizon})
    return [policies[place] for place in range(len(horizons))]
