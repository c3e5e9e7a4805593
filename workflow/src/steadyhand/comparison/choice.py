"""Keep a favourite policy, unless replay shows another to be decisively better.

Replay rewards following the logged path, which is not quite what the operator meant: a policy can
gain a little by mimicking a slow reaction, or a gust that moved both hand and plant. So a rival
must win by more than that, and also beat the favourite as the operator would have carried it out.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import stdtrit

from steadyhand.comparison.identification import fit_plant
from steadyhand.comparison.replay import Replay, sample, with_reaction
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy

MOST_ROWS = 40_000
DECISIVE = 0.02  # The share of the replay error that a winner must save, at the least.


def interval(values: np.ndarray) -> tuple[float, float]:
    """Student's 95% interval for the mean."""
    if len(values) < 2:
        return -np.inf, np.inf
    half = stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - half), float(values.mean() + half)


@dataclass(frozen=True)
class Margin:
    """The share of a rival's replay error that a policy saves, with its paired 95% interval."""

    share: float
    low: float
    high: float

    @classmethod
    def between(cls, errors: np.ndarray, rival_errors: np.ndarray) -> Self:
        saved = (rival_errors - errors) / max(rival_errors.mean(), 1e-12)
        return cls(float(saved.mean()), *interval(saved))

    @property
    def decisive(self) -> bool:
        return self.low > DECISIVE

    def __str__(self) -> str:
        sign, word = (1, "less") if self.share >= 0 else (-1, "more")
        low, high = sorted((sign * self.low, sign * self.high))
        spread = f"95% interval {low:z.0%} to {high:z.0%}" if np.isfinite(low) else "in one episode"
        return f"{sign * self.share:.0%} {word} ({spread})"


@dataclass(frozen=True)
class Choice:
    name: str
    sentence: str
    rival: str | None = None  # The favourite if it lost, or else the best of the others.
    margin: Margin | None = None  # Over the rival. None where replay cannot be trusted.


def choose(
    demos: Demonstrations,
    candidates: Mapping[str, Policy],
    favourite: str,
    seed: int,
    delay: int = 0,
    lag: float | np.ndarray = 0.0,
    hurdle: float = DECISIVE,
) -> Choice:
    """`delay` and `lag` are the operator's reaction, as the favourite's own fit found it."""
    rivals = [name for name in candidates if name != favourite]
    if not rivals:
        return Choice(favourite, f"{favourite} was the only candidate.")
    demos = sample(demos, MOST_ROWS, seed)
    plant = fit_plant(demos, seed)
    if plant.doubt:
        return Choice(favourite, f"Kept {favourite}: replay cannot judge, as {plant.doubt}.")

    replay = Replay(demos, plant)
    errors = {
        name: replay.errors(replay.paths(policy.controller)) for name, policy in candidates.items()
    }
    rival = min(rivals, key=lambda name: errors[name].mean())
    margin = Margin.between(errors[rival], errors[favourite])
    wins = margin.low > hurdle
    if wins and (delay or np.any(lag)):
        carried_out = replay.paths(with_reaction(candidates[favourite].controller, delay, lag))
        wins = Margin.between(errors[rival], replay.errors(carried_out)).low > hurdle
    if wins:
        sentence = f"Chose {rival}: in replay it strays {margin} than {favourite}."
        return Choice(rival, sentence, favourite, margin)
    margin = Margin.between(errors[favourite], errors[rival])
    ending = "." if margin.share >= 0 else ", which is not decisive."
    sentence = f"Kept {favourite}: in replay it strays {margin} than {rival}{ending}"
    return Choice(favourite, sentence, rival, margin)
