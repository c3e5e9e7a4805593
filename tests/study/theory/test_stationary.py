import numpy as np
import pytest

from steadyhand.policy import Policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import roll_out
from steadyhand.study.theory.ill_posedness import ill_posedness_table, kappa
from steadyhand.study.theory.sampled import BURN_IN, sample_moments, settled_rows, simulate
from steadyhand.study.theory.stationary import clean_cost, expert_moments, noisy_cost
from steadyhand.tasks import lqg


def cloning_limit(horizon):
    """The gain that cloning reaches with endless data: the expert's plus `E[ε|s]` (Lemma 3)."""
    return lqg.true_gain() + expert_moments(horizon).confounding


WRONG_GAIN = np.array([[-1.5, -2.0]])


@pytest.mark.parametrize(("horizon", "limit"), [(1, [-2.370, -1.786]), (5, [-1.583, -0.584])])
def test_cloning_limit_matches_reference_values(horizon, limit):
    np.testing.assert_allclose(cloning_limit(horizon), [limit], atol=6e-4)


def test_white_noise_does_not_bias_cloning():
    np.testing.assert_allclose(cloning_limit(0), lqg.true_gain(), atol=1e-12)


def test_ill_posedness_matches_reference_values():
    table = ill_posedness_table(15)
    assert list(table) == ["horizon", "kappa_exact", "kappa_appendix", "kappa_published"]
    assert list(table["horizon"]) == list(range(1, 16))
    reference = [
        [1.200, 1.497, 1.664],
        [2.588, 7.049, 8.253],
        [5.204, 40.65, 68.11],
        [8.347, 209.8, 653.3],
    ]
    np.testing.assert_allclose(table.set_index("horizon").loc[[1, 5, 10, 15]], reference, rtol=4e-4)


@pytest.mark.parametrize("horizon", [1, 5, 10])
def test_closed_forms_agree_with_rollouts(horizon):
    demos = simulate(horizon, episodes=2000, seed=0)
    exact, sampled = expert_moments(horizon), sample_moments(demos, horizon)
    for name in ("covariance", "forecast"):
        expected = getattr(exact, name)
        assert np.linalg.norm(getattr(sampled, name) - expected) < 0.04 * np.linalg.norm(expected)
    # Lemma 3: what cloning adds to the expert is the mean of the noise at each state.
    assert exact.rms(sampled.confounding - exact.confounding) < 0.03 * exact.rms(exact.confounding)

    row = ill_posedness_table(horizon).iloc[-1]
    measured = kappa(sampled.covariance, sampled.forecast)
    assert measured == pytest.approx(row["kappa_exact"], rel=0.1)
    assert measured < 0.85 * row["kappa_appendix"]

    # PRMSE by its definition: the residual's regression on the instrument.
    instruments, states, actions = settled_rows(demos, horizon)
    errors = states @ (WRONG_GAIN - lqg.true_gain()).T
    projected = instruments @ np.linalg.lstsq(instruments, actions - states @ WRONG_GAIN.T)[0]
    error = WRONG_GAIN - lqg.true_gain()
    assert exact.rms(error) == pytest.approx(np.sqrt(np.mean(errors**2)), rel=0.03)
    assert exact.projected_rms(error) == pytest.approx(np.sqrt(np.mean(projected**2)), rel=0.06)


def test_costs_agree_with_rollouts():
    policy = Policy.linear(WRONG_GAIN)
    noisy = roll_out(lqg, policy, Noise.from_config({"horizon": 5}), 1000, seed=0).episodes
    settled = noisy.step_of_row >= BURN_IN
    costs = (noisy.states**2).sum(1) + 0.1 * noisy.actions[:, 0] ** 2
    assert noisy_cost(WRONG_GAIN, 5) == pytest.approx(costs[settled].mean(), rel=0.04)
    clean = roll_out(lqg, policy, None, 4000, seed=0).returns
    assert clean_cost(WRONG_GAIN) == pytest.approx(-clean.mean(), rel=0.05)


def test_an_unstable_gain_costs_without_limit():
    assert noisy_cost(-WRONG_GAIN, 1) == clean_cost(-WRONG_GAIN) == np.inf
