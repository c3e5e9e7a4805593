"""What a method does with actions that are codes rather than amounts."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.policy import Policy

LOWEST_CODE, HIGHEST_CODE = -2, 17  # From a five-way stick to Atari's 18 actions.
CLASSIFYING_METHODS = ("whitened_bc", "tuned_bc")


def is_discrete(demos: Demonstrations) -> bool:
    """Whether every action column holds only small whole numbers, and one of them varies."""
    actions = demos.actions
    return bool(
        LOWEST_CODE <= actions.min() <= actions.max() <= HIGHEST_CODE
        and (actions == actions.round()).all()
        and np.ptp(actions, axis=0).any()
    )


def minding_codes(fit: Callable[..., list[Policy]], method: str) -> Callable[..., list[Policy]]:
    """The method's `fit`, but for discrete actions a classifier, or a refusal."""

    @wraps(fit)
    def fit_any(
        datasets: Sequence[Demonstrations], seeds: Sequence[int], **options: Any
    ) -> list[Policy]:
        if not any(map(is_discrete, datasets)):
            return fit(datasets, seeds, **options)
        if method not in CLASSIFYING_METHODS:
            raise InputError(
                f"the actions are discrete, and {method} would return fractions between them: use "
                "the default method, which fits a classifier, or give action bounds if any value "
                "within them is valid"
            )
        from steadyhand.cloning.discrete import classifier

        return [
            classifier(demos, seed, options.get("steps"), options.get("model") == "linear")
            if is_discrete(demos)
            else fit([demos], [seed], **options)[0]
            for demos, seed in zip(datasets, seeds, strict=True)
        ]

    return fit_any
