"""The search finds the noise that made the data, with no hint."""

import numpy as np
import pytest
from scipy.signal import lfilter

from steadyhand.likelihood.linear import fit_linear
from steadyhand.likelihood.noise_model import fit_white_noise_with_misfit

EPISODES, LENGTH = 30, 100
STEPS = np.tile(np.arange(LENGTH), EPISODES)
CONSTANT = np.ones((len(STEPS), 1))


def series(seed, ar=(), ma=()):
    draws = np.random.default_rng(seed).normal(size=(EPISODES, LENGTH))
    return lfilter([1, *ma], [1, *np.negative(ar)], draws).reshape(-1, 1)


@pytest.mark.parametrize(
    ("ar", "ma"),
    [((), ()), ((0.9,), ()), ((1.2, -0.5), ()), ((), (1.0,) * 5), ((), (1.0,) * 10)],
)
def test_it_finds_the_order_and_the_terms(ar, ma):
    [found] = fit_linear(CONSTANT, series(0, ar, ma), STEPS).noise.filters
    assert found.order == (len(ar), len(ma))
    np.testing.assert_allclose([*found.ar, *found.ma], [*ar, *ma], atol=0.06)


def test_it_gives_each_of_two_mixed_memories_its_own_axis():
    mixed = np.c_[series(1, ar=(0.9,)), series(2)] @ [[1.0, 0.5], [-1.0, 2.0]]
    noise = fit_linear(CONSTANT, mixed, STEPS).noise
    assert [arma.name for arma in noise.filters] == ["AR(1)", "white"]
    np.testing.assert_allclose(np.cov(noise.whiten(mixed, STEPS).T), np.eye(2), atol=0.06)


def test_shared_noise_leaves_the_difference_of_two_actions_exact():
    features = np.c_[np.random.default_rng(3).normal(size=(len(STEPS), 2)), CONSTANT]
    gain = np.array([[1.0, -2.0], [0.5, 0.3], [0.1, 0.0]])
    found = fit_linear(features, features @ gain + series(4, ma=(1.0,)), STEPS).coefficients
    np.testing.assert_allclose(found @ [1, -1], gain @ [1, -1], atol=1e-6)
    np.testing.assert_allclose(found, gain, atol=0.1)


def test_the_control_filters_a_quiet_axis_but_never_the_noise():
    residuals = series(5, ar=(0.9,)) * [1, 1] + 0.05 * series(6, ar=(0.7,)) * [1, -1]
    loud, quiet = fit_white_noise_with_misfit(residuals, STEPS, floor=1e-3).filters
    assert loud.name == "white"
    assert quiet.ar == pytest.approx([0.7], abs=0.05)
