"""One wobble that shakes two bounded actions, so that their difference is exact."""

import numpy as np

import steadyhand as sh
from steadyhand.operator.estimator import Estimator, Settings
from steadyhand.operator.identify import Depth, identify
from steadyhand.stats.features import Bends

GAINS = np.array([[-3.0, 1.0], [-4.0, 0.5], [1.0, -3.0], [0.5, -4.0]])


def expert(states):
    return (states @ GAINS + np.sin(2 * states[:, [2, 0]])).clip(-1, 1)


def two_carts(seed, episodes=30, steps=80):
    rng = np.random.default_rng(seed)
    draws = 0.5 * rng.normal(size=(steps + 1, episodes, 1))
    state, rows = 0.6 * rng.normal(size=(episodes, 4)), []
    for wobble in draws[1:] + draws[:-1]:
        action = expert(state) + wobble
        rows.append(np.c_[state, action])
        state[:, ::2] += 0.1 * state[:, 1::2]
        state[:, 1::2] += 0.1 * action
    return sh.Demonstrations.from_episodes(
        [(log[:, :4], log[:, 4:]) for log in np.swapaxes(rows, 0, 1)]
    )


def test_the_exact_difference_is_not_fitted_at_the_cost_of_the_sum():
    demos, states = two_carts(seed=1), two_carts(seed=99).states
    errors = []
    for plain in (False, True):
        estimator = Estimator(demos, 0, Settings(bounds=(-1, 1)), plain)
        policy = estimator.rough_policy(estimator.settled)
        errors.append(np.mean((policy(states) - expert(states)) ** 2))
    assert errors[0] < errors[1] < 0.01


def test_the_noisy_sum_cannot_add_a_delay_that_the_exact_difference_refutes():
    demos = two_carts(seed=2)
    meant = expert(demos.states)
    late = np.where(demos.history[:, None] > 0, np.roll(meant, 1, axis=0), meant)
    actions = demos.actions + (late - meant).mean(1, keepdims=True)
    demos = sh.Demonstrations(demos.states, actions, demos.lengths)
    estimator = Estimator(demos, 0, Settings("linear"), plain=False)
    rows, frame = estimator.scored, estimator.record.frame
    units = frame.policy_units
    guess = frame.scaled(expert(rows.states * units["state_scale"] + units["state_offset"]))
    start = identify(rows, guess, guess, estimator.white, Depth.WHITE).operator
    found = identify(
        rows,
        guess,
        guess,
        start,
        Depth.NEARBY,
        Bends.draw(rows.states, 8, np.random.default_rng(0)),
    ).operator
    assert [(channel.delay, channel.lag) for channel in found.channels] == [(0, 0)] * 2
