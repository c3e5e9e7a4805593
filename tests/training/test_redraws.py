import numpy as np
import pytest

from steadyhand.training.redraws import noise_covariance, redraw

OVER_TIME = np.array([[1.0, 0.5], [0.5, 1.0]])
ACROSS = np.array([[4.0, -1.0], [-1.0, 1.0]])


@pytest.mark.parametrize(
    ("scale", "shared", "across"),
    [
        (None, False, ACROSS),
        (None, True, [[4, 2], [2, 1]]),
        (1.1, False, 1.21 * np.eye(2)),
        (1.1, True, 1.21 * np.ones((2, 2))),
    ],
)
def test_redrawn_noise_has_the_stated_or_estimated_law(scale, shared, across):
    generator, rows = np.random.default_rng(0), 50_000
    residuals = generator.multivariate_normal(np.zeros(4), np.kron(OVER_TIME, ACROSS), rows)
    covariance = noise_covariance(residuals.reshape(rows, 2, 2), scale, shared)

    def remember(states, actions):
        return np.c_[states[:, 2:], actions]

    plans = np.broadcast_to([[1.0, 2.0], [3.0, 4.0]], (rows, 2, 2))
    played = redraw(remember, np.zeros((rows, 4)), plans, covariance, generator)
    np.testing.assert_allclose(played.mean(0), [1, 2, 3, 4], atol=0.04)
    np.testing.assert_allclose(np.cov(played.T), np.kron(OVER_TIME, across), atol=0.1)


def test_residuals_of_zero_leave_a_stated_scale_as_it_is():
    np.testing.assert_allclose(noise_covariance(np.zeros((9, 1, 2)), 2.0, False), 4 * np.eye(2))
