import numpy as np
import pytest
from scipy.linalg import solve_discrete_are

from steadyhand.policy import Policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate, roll_out
from steadyhand.tasks import lqg

EXPERT = lqg.make_expert(0)


def test_the_gain_is_the_published_one():
    np.testing.assert_allclose(lqg.true_gain(), [[-2.585701, -3.443436]], atol=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_riccati_iteration_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    system = rng.normal(size=(4, 4)), rng.normal(size=(4, 2)), np.eye(4), 0.5 * np.eye(2)
    for a, b, q, r in (system, (lqg.A, lqg.B, lqg.Q, lqg.R)):
        cost_to_go, gain = lqg.solve_riccati(a, b, q, r)
        expected = solve_discrete_are(a, b, q, r)
        np.testing.assert_allclose(cost_to_go, expected, rtol=1e-8)
        np.testing.assert_allclose((r + b.T @ expected @ b) @ gain, -b.T @ expected @ a, rtol=1e-8)


def test_a_system_that_cannot_be_steered_is_refused():
    with pytest.raises(ArithmeticError, match="did not settle"):
        lqg.solve_riccati(lqg.A, 0 * lqg.B, lqg.Q, lqg.R, max_iterations=100)


def test_a_clean_return_is_minus_the_cost_to_go():
    rollouts = roll_out(lqg, EXPERT, None, 10, seed=0)
    starts = rollouts.episodes.states[rollouts.episodes.starts]
    cost_to_go = solve_discrete_are(lqg.A, lqg.B, lqg.Q, lqg.R)
    np.testing.assert_allclose(rollouts.returns, -(starts @ cost_to_go * starts).sum(1))


def test_a_wildly_unstable_policy_still_gets_a_return():
    returns = roll_out(lqg, Policy.linear([[1e4, 1e4]]), None, 3, seed=0).returns
    assert np.isfinite(returns).all() and returns.max() < -1e50


@pytest.mark.parametrize(("horizon", "limit"), [(1, [-2.370, -1.786]), (5, [-1.583, -0.584])])
def test_cloning_converges_to_its_biased_limit(horizon, limit):
    demos = demonstrate(lqg, EXPERT, Noise.from_config({"horizon": horizon}), 2000, seed=0)
    rows = demos.rows_with_history(100)
    gain = np.linalg.lstsq(demos.states[rows], demos.actions[rows, 0])[0]
    np.testing.assert_allclose(gain, limit, atol=0.04)


@pytest.mark.parametrize(
    "config",
    [
        {"horizon": 2},
        {"horizon": 2, "degrees_of_freedom": 5},
        {"hold": 2},
        {"horizon": 1, "push": [0.0, 0.1]},
    ],
)
def test_memory_is_the_first_lag_at_which_the_state_is_an_instrument(config):
    noise = Noise.from_config(config)
    demos = demonstrate(lqg, EXPERT, noise, 500, seed=0)
    rows = demos.rows_with_history(50)
    added = (demos.actions - EXPERT(demos.states))[rows, 0]

    def correlation(lag):
        return abs(np.corrcoef(added, demos.states[rows - lag, 1])[0, 1])

    assert correlation(noise.memory) < 0.015
    assert correlation(noise.memory - 1) > 0.05


def test_a_push_puts_the_newest_draw_into_the_state():
    demos = demonstrate(lqg, EXPERT, Noise(push=(0.0, 0.1)), 2, seed=0)
    rows = demos.rows_with_history(1)
    pushes = demos.states[rows] - lqg.make_simulator()(
        demos.states[rows - 1], demos.actions[rows - 1]
    )
    draws = (demos.actions - EXPERT(demos.states))[rows]
    np.testing.assert_allclose(pushes, draws * [0.0, 0.1], atol=1e-12)
