import numpy as np
import pytest
from scipy.linalg import solve_triangular, toeplitz
from scipy.signal import lfilter

from steadyhand.errors import InputError
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate
from steadyhand.study.theory.cramer_rao import bound_table, gain_error_bound
from steadyhand.tasks import lqg

GAIN = lqg.true_gain()[0]


def colouring(ma, ar, steps):
    """The dense matrix that turns an episode's draws into its noise."""
    response = lfilter(ma, [1.0, *np.negative(ar)], np.eye(steps)[0])
    return toeplitz(response, np.zeros(steps))


@pytest.mark.parametrize("config", [{}, {"horizon": 5}, {"ar": [0.9], "std": 0.7}])
def test_least_squares_told_the_noise_attains_the_bound(config):
    noise, episodes, repeats, steps = Noise.from_config(config), 20, 250, lqg.EPISODE_STEPS
    demos = demonstrate(lqg, lqg.make_expert(0), noise, episodes * repeats, seed=0)
    whitening = np.linalg.inv(colouring(noise.ma, noise.ar, steps))
    rows = np.column_stack([demos.states, demos.actions]).reshape(-1, steps, 3)
    white = (whitening @ rows).reshape(repeats, -1, 3)
    gains = np.array([np.linalg.lstsq(each[:, :2], each[:, 2])[0] for each in white])
    error = np.sqrt(((gains - GAIN) ** 2).sum(1).mean())
    # Over so many repeats, the error's own standard error is about 4%.
    assert 0.9 < error / gain_error_bound(noise, episodes, noise_known=True) < 1.2


@pytest.mark.parametrize(
    "config", [{"horizon": 2}, {"ar": [0.9]}, {"ma": [2.0, 1.0], "ar": [0.5, 0.2]}]
)
def test_bound_matches_the_sampled_information_of_all_unknowns(config):
    noise, episodes, steps = Noise.from_config(config), 40_000, 25
    rng = np.random.default_rng(0)
    added = colouring(noise.ma, noise.ar, steps) @ rng.standard_normal((steps, episodes))
    states = np.empty((steps + 1, episodes, 2))
    states[0] = rng.standard_normal((episodes, 2))
    for t in range(steps):
        states[t + 1] = states[t] @ lqg.A.T + np.outer(states[t] @ GAIN + added[t], lqg.B)
    actions = states[:-1] @ GAIN + added

    def log_likelihood(unknowns):
        gain, intercept, ma, ar = np.split(unknowns, [2, 3, 3 + len(noise.ma)])
        residuals = actions - states[:-1] @ gain - intercept
        draws = solve_triangular(colouring(ma, ar, steps), residuals, lower=True)
        return -0.5 * (draws**2).sum(0) - steps * np.log(ma[0])

    truth = np.array([*GAIN, 0.0, *noise.ma, *noise.ar])
    nudges = 1e-6 * np.eye(len(truth))
    scores = (
        np.array([log_likelihood(truth + d) - log_likelihood(truth - d) for d in nudges]) / 2e-6
    )
    covariance = np.linalg.inv(scores @ scores.T / episodes)
    expected = np.sqrt(np.trace(covariance[:2, :2]) / 7)
    assert gain_error_bound(noise, 7, steps) == pytest.approx(expected, rel=0.02)


def test_not_knowing_an_autoregression_costs_accuracy():
    noise = Noise(ar=(0.9,))
    assert gain_error_bound(noise, 20) > 1.2 * gain_error_bound(noise, 20, noise_known=True)


@pytest.mark.parametrize(
    "config",
    [{"degrees_of_freedom": 3}, {"hold": 2}, {"push": [0, 0.1]}, {"ma": [0.1, 2]}, {"ma": [0, 1]}],
)
def test_noise_outside_the_model_gets_no_bound(config):
    with pytest.raises(InputError, match="Gaussian ARMA"):
        gain_error_bound(Noise.from_config(config), 20)
    table = bound_table([("lqg", "odd", config, 20), ("lqg", "ma10", {"horizon": 10}, 20)])
    assert list(table["noise"]) == ["ma10"]
