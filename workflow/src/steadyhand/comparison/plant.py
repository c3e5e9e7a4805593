"""Plants for replay: the user's simulator, or a model of the state's change."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from steadyhand.errors import InputError
from steadyhand.simulator import Simulator
from steadyhand.stats.scaling import Units

# From logged and replayed rows of (state, action) to how far apart the next states lie.
Drift = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class SimulatedPlant:
    simulator: Simulator
    state_size: int
    doubt: None = None

    def check(self, pairs: np.ndarray) -> None:
        if not np.allclose(self._step(pairs), self._step(pairs)):
            raise InputError(
                "the simulator must give the same finite states when asked twice: leave out its "
                "noise, since replay takes the surprises from the log"
            )

    def start(self) -> Drift:
        return lambda logged, replayed: self._step(replayed) - self._step(logged)

    def _step(self, rows: np.ndarray) -> np.ndarray:
        states, actions = (part.copy() for part in np.split(rows, [self.state_size], axis=1))
        following = np.array(self.simulator(states, actions), float)
        if following.shape != states.shape:
            raise InputError(
                f"the simulator returned shape {following.shape} for states of {states.shape}"
            )
        return following


@dataclass(frozen=True)
class FittedPlant:
    """`s[t+1] - s[t] = Σ_j x[t-j] W_j + tanh(x[t] R + c) V + surprise[t]`, for `x = (s, a)`."""

    units: Units  # Of x.
    directions: np.ndarray  # R, with c as its last row.
    linear: np.ndarray  # The W_j stacked, newest first.
    bent: np.ndarray  # V
    doubt: str | None = None  # Why replay through this plant cannot be trusted, if it cannot.

    def start(self) -> Drift:
        """A function to call once a step, for one batch of replays."""
        recent = np.empty(0)

        def drift(logged: np.ndarray, replayed: np.ndarray) -> np.ndarray:
            nonlocal recent
            apart = replayed - logged
            if not recent.size:
                recent = np.zeros((len(apart), len(self.linear)))
            recent = np.hstack([apart / self.units.scale, recent[:, : -apart.shape[1]]])
            change = recent @ self.linear
            if self.bent.any():
                there, here = (bends(self.units(x), self.directions) for x in (replayed, logged))
                change += (there - here) @ self.bent
            return apart[:, : change.shape[1]] + change

        return drift


Plant = FittedPlant | SimulatedPlant


def random_directions(inputs: int, count: int, random: np.random.Generator) -> np.ndarray:
    """Weights for `bends`, with the biases as the last row."""
    return random.normal(size=(inputs + 1, count)) / np.sqrt([*[inputs] * inputs, 1])[:, None]


def bends(scaled: np.ndarray, directions: np.ndarray) -> np.ndarray:
    return np.tanh(scaled @ directions[:-1] + directions[-1])
