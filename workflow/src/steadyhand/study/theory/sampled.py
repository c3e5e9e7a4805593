"""The moments of `stationary`, estimated from simulated rollouts in place of a closed form."""

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.seeds import derive_seed
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate
from steadyhand.study.theory.stationary import Moments
from steadyhand.tasks import lqg

BURN_IN = 100  # Steps left out, as in the paper, so that the start is forgotten.


def simulate(horizon: int, episodes: int, seed: int) -> Demonstrations:
    noise = Noise.from_config({"horizon": horizon})
    own_seed = derive_seed(seed, "theory", horizon)
    return demonstrate(lqg, lqg.make_expert(seed), noise, episodes, own_seed)


def settled_rows(demos: Demonstrations, horizon: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """`s_{t-H}`, `s_t` and `a_t`, with `s_{t-H}` past the burn-in."""
    rows = demos.rows_with_history(BURN_IN + horizon)
    return demos.states[rows - horizon], demos.states[rows], demos.actions[rows]


def regress(outputs: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """The least-squares `W` in `output = W @ input`."""
    return np.linalg.lstsq(inputs, outputs)[0].T


def sample_moments(demos: Demonstrations, horizon: int) -> Moments:
    """Here `confounding` is what cloning really learns, less the expert's gain."""
    instruments, states, actions = settled_rows(demos, horizon)
    return Moments(
        covariance=states.T @ states / len(states),
        forecast=regress(states, instruments),
        confounding=regress(actions, states) - lqg.true_gain(),
    )
