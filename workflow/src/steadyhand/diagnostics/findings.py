"""The thresholds that turn each action's statistics into a finding."""

from enum import StrEnum

import numpy as np

from steadyhand.diagnostics.signs import Signs

_LEVEL = 0.005  # Of the tests for memory and for a push, shared among the actions.
_OFFSET_LEVEL = 1e-4
_NEGLIGIBLE = 3e-4  # Of the action's variance. Rounding the logged states can leave this much.


class Finding(StrEnum):
    """What an action's residual is, the most suspect first."""

    # Three signs that the state omits something that the expert saw.
    DRIFT = "drift"
    MISSING_SPEED = "missing_speed"
    EPISODE_OFFSETS = "episode_offsets"

    CONFOUNDING = "confounding"
    OUTLIERS = "outliers"  # A few rows swamp the fit.
    ECHO = "echo"  # The state holds the previous action, which hides any memory.
    UNCLEAR = "unclear"  # Slow or uneven, as misfit and omitted inputs both are.
    HARMLESS = "harmless"  # Noise with memory that does not move the state.
    WHITE = "white"
    STEADY = "steady"  # There is no noise: the action is a function of the state.


OMISSIONS = (Finding.DRIFT, Finding.MISSING_SPEED, Finding.EPISODE_OFFSETS)
UNDECIDED = (Finding.OUTLIERS, Finding.ECHO, Finding.UNCLEAR)


def classify(signs: Signs) -> dict[Finding, np.ndarray]:
    """The findings that occur, each with a mask of its actions. A NaN meets no condition."""
    actions = len(signs.unexplained)
    level = _LEVEL / actions
    exact = signs.unexplained < _NEGLIGIBLE
    of_the_state = exact | (signs.mismatch < 0.3)
    settled = exact | (of_the_state & (signs.unfitted < 0.03))
    not_noise = (signs.local_misfit < 0.12) | (signs.steadiness < 0.35)
    # The more slow error there may be, the more carry-over it can fake.
    allowance = 0.1 + 0.6 * np.maximum(signs.lag_two, 0)
    remembers = ((np.abs(signs.carry_over) > allowance) & (signs.carry_over_p < level)) | (
        (signs.masked_carry_over > np.maximum(allowance, 0.3)) & (signs.masked_carry_over_p < level)
    )
    offsets = (
        (signs.episode_f > 3.5)
        & (signs.episode_share > 0.015)
        & (signs.episode_p < _OFFSET_LEVEL / actions)
    )
    found = {
        Finding.DRIFT: ~of_the_state & (signs.innovation < 0.04),
        Finding.MISSING_SPEED: ~settled & (signs.momentum > 0.6),
        Finding.EPISODE_OFFSETS: ~settled & offsets,
    }
    swamped = ~exact & (signs.outliers > 0.9)
    found = {finding: holds & ~swamped for finding, holds in found.items()}
    # Signs of omission may come together. Any other action gets the first of these that holds.
    left = ~np.any(list(found.values()), axis=0)
    for finding, holds in [
        (Finding.OUTLIERS, swamped),
        (Finding.STEADY, of_the_state),
        (Finding.UNCLEAR, not_noise | (~remembers & (signs.lag_two > 0.3))),
        (Finding.CONFOUNDING, remembers & (signs.push_p < level)),
        (Finding.ECHO, signs.echo < 0.01),
        (Finding.HARMLESS, remembers),
        (Finding.WHITE, np.ones(actions, bool)),
    ]:
        found[finding], left = left & holds, left & ~holds
    return {finding: found[finding] for finding in Finding if found[finding].any()}
