"""A flexible cloned policy in closed form: ridge regression on linear and random features."""

from dataclasses import dataclass

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.ridge import fit_ridge
from steadyhand.seeds import stream
from steadyhand.stats.instruments import orthonormalise, varying_columns

_FOLDS = 5
_UNITS_PER_STATE = 32
_MOST_UNITS = 256
_BENDS = np.linspace(0.04, 0.96, 8)  # Quantiles of the linear fit at which it may bend.
_MOST_BENT_ACTIONS = 4


@dataclass(frozen=True, eq=False)
class Cloning:
    """A fit to the actions that vary, each scaled to mean zero and variance one."""

    demos: Demonstrations  # With orthonormal states and scaled actions.
    scaled_states: np.ndarray  # The columns that vary, each scaled but not mixed.
    action_offset: np.ndarray
    action_scale: np.ndarray
    features: np.ndarray  # The constant, the states, then the curved features.
    coefficients: np.ndarray  # (features, actions), fitted to all episodes.
    residuals: np.ndarray  # Each row's comes from a fit that did not see its episode.


def clone(demos: Demonstrations, seed: int) -> Cloning:
    """Needs two episodes, and at least one state and one action column that vary."""
    varying = varying_columns(demos.actions)
    actions, scale = _standardise(demos.actions[:, varying])
    scaled_states, _ = _standardise(demos.states[:, varying_columns(demos.states)])
    states, _ = orthonormalise(demos.states)
    curved = _curved_features(scaled_states, states, actions, stream(seed, "features"))
    features = np.column_stack([np.ones(len(states)), states, curved])
    folds = (stream(seed, "folds").permutation(len(demos)) % _FOLDS)[demos.episode_of_row]
    ridge = fit_ridge(features, actions, folds, free=1 + states.shape[1])
    names = tuple(np.compress(varying, demos.action_names).tolist())
    return Cloning(
        Demonstrations(states, actions, demos.lengths, action_names=names),
        scaled_states,
        demos.actions[:, varying].mean(0),
        scale,
        features,
        ridge.coefficients,
        ridge.residuals,
    )


def _standardise(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scale = values.std(0)
    return (values - values.mean(0)) / scale, scale


def _curved_features(
    scaled: np.ndarray, states: np.ndarray, actions: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    units = min(_UNITS_PER_STATE * states.shape[1], _MOST_UNITS)
    weights = rng.normal(size=(scaled.shape[1], units)) / np.sqrt(scaled.shape[1])
    weights *= rng.choice([0.5, 1.0, 2.0], units)
    # Each unit bends at a logged state, so that none is wasted on empty space.
    centres = np.sum(scaled[rng.integers(len(scaled), size=units)].T * weights, axis=0)
    blocks = [np.tanh(scaled @ weights - centres)]
    # Random directions seldom match the one along which an expert saturates; the linear fit does.
    if actions.shape[1] <= _MOST_BENT_ACTIONS:
        for linear in (states @ (states.T @ actions)).T:
            linear = linear / (linear.std() + 1e-300)
            blocks.append(np.tanh(2 * (linear[:, None] - np.quantile(linear, _BENDS))))
    return np.hstack(blocks)
