"""The banded whitening against dense linear algebra."""

import numpy as np
import pytest
from scipy.linalg import block_diag, solve_triangular, toeplitz
from scipy.signal import lfilter
from scipy.stats import multivariate_normal

from steadyhand.likelihood.arma import Arma
from steadyhand.likelihood.noise_model import NoiseModel

LENGTHS = (1, 2, 17, 40)
STEPS = np.concatenate([np.arange(length) for length in LENGTHS])
PAST = 600  # Draws before an episode, enough for every filter here to forget the earliest.
FILTERS = [
    Arma(),
    Arma(ar=(0.9,)),
    Arma(ar=(0.5, -0.3, 0.2), inherited=0.0),
    Arma(ma=(1.0,) * 5),  # Every root lies on the unit circle.
    Arma(ma=(20.0,), inherited=0.01),  # The paper's noise, which is not invertible.
    Arma(ar=(0.8,), ma=(0.4, -0.2), inherited=0.3),
    Arma(ar=(0.5, 0.2, 0.1), ma=(0.7,)),
]


def dense_covariance(arma, lengths=LENGTHS):
    """From the impulse response, with the draws before each episode scaled by `inherited`."""
    blocks = []
    for length in lengths:
        impulse = np.eye(1, PAST + length)[0]
        response = lfilter([1, *arma.ma], [1, *np.negative(arma.ar)], impulse)
        mixing = toeplitz(response, np.zeros_like(response))[PAST:]
        blocks.append(mixing * np.r_[[arma.inherited] * PAST, [1] * length] @ mixing.T)
    return block_diag(*blocks)


@pytest.mark.parametrize("arma", FILTERS, ids=lambda arma: arma.name)
class TestAgainstDenseCholesky:
    values = np.random.default_rng(0).normal(size=(len(STEPS), 2))

    def test_innovations(self, arma):
        factor = np.linalg.cholesky(dense_covariance(arma))
        expected = solve_triangular(factor, self.values, lower=True)
        np.testing.assert_allclose(arma.whiten(self.values, STEPS), expected, atol=1e-8)

    def test_transpose(self, arma):
        factor, series = np.linalg.cholesky(dense_covariance(arma)), self.values[:, 0]
        expected = solve_triangular(factor.T, series)
        np.testing.assert_allclose(arma.whiten_transposed(series, STEPS), expected, atol=1e-8)

    def test_determinant(self, arma):
        expected = np.linalg.slogdet(dense_covariance(arma))[1] / 2
        assert arma.log_scale(STEPS) == pytest.approx(expected, abs=1e-7)

    def test_autocovariance(self, arma):
        expected = dense_covariance(Arma(arma.ar, arma.ma), [12])[0]
        np.testing.assert_allclose(arma.autocovariance(11), expected, atol=1e-8)


def test_an_episode_longer_than_the_computed_factor_is_still_exact():
    arma, values = Arma(ar=(0.9,), ma=(0.8,)), np.random.default_rng(1).normal(size=700)
    factor = np.linalg.cholesky(dense_covariance(arma, [700]))
    expected = solve_triangular(factor, values, lower=True)
    np.testing.assert_allclose(arma.whiten(values, np.arange(700)), expected, atol=1e-8)


def test_the_loss_of_mixed_axes_is_scipys_density():
    axes, filters = np.array([[2.0, 0.5], [-1.0, 1.5]]), (FILTERS[1], FILTERS[3])
    covariance = sum(
        np.kron(dense_covariance(arma), np.outer(loading, loading))
        for arma, loading in zip(filters, np.linalg.inv(axes), strict=True)
    )
    residuals = np.random.default_rng(2).normal(size=(len(STEPS), 2))
    expected = -multivariate_normal(cov=covariance).logpdf(residuals.ravel())
    constant = residuals.size / 2 * np.log(2 * np.pi)
    assert NoiseModel(axes, filters).loss(residuals, STEPS) + constant == pytest.approx(expected)
