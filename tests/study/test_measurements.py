import numpy as np
import pytest

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate
from steadyhand.study.analysis.flights import estimate_confounding, fly, typical_episode
from steadyhand.study.analysis.paper_checks import lag1_correlation, paper_checks
from steadyhand.tasks import lqg, lunar_lander


@pytest.mark.parametrize(("ma", "expected"), [((0.1, 2.0), 0.2 / 4.01), ((1.0, 1.0), 0.5)])
def test_lag1_correlation_matches_the_filter(ma, expected):
    expert = lqg.make_expert(0)
    demos = demonstrate(lqg, expert, Noise(ma=ma), 300, seed=0)
    assert lag1_correlation(expert, demos) == pytest.approx(expected, abs=0.012)


def test_paper_checks_on_a_case_worked_by_hand():
    states = np.random.default_rng(0).uniform(size=(50, 1))
    training = Demonstrations(states, 2 * states + 1, [50])
    # At these states the fitted line gives 5, which the bound clips to 4: an error of 3 a step.
    test = Demonstrations(np.full((16, 1), 2.0), np.ones((16, 1)), [8, 8])
    table = paper_checks(Policy.linear([0.0]), {1: [training]}, {"noisy": [test]}, (-4, 4))
    found = table.set_index("quantity")["mean"]
    assert found["episode_steps_noisy"] == 8
    assert found["linear_mse_noisy"] == found["halved_mse_noisy"] == pytest.approx(9)
    assert found["linear_episode_norm_noisy"] == pytest.approx(3 * np.sqrt(8))
    assert found["halved_episode_norm_noisy"] == pytest.approx(3 * np.sqrt(4))


def test_flights_share_their_luck_and_the_typical_one_is_the_experts_median():
    idle, leaning = (Policy.linear(np.zeros((2, 6)), action) for action in ([0, 0], [-0.3, 0.4]))
    flights = fly(lunar_lander, {"expert": idle, "bc": leaning}, Noise(shared=True), 5, seed=0)
    first = flights[flights["step"] == 0].set_index(["method", "episode"])
    np.testing.assert_array_equal(first.loc["expert", "vx"], first.loc["bc", "vx"])
    np.testing.assert_allclose(
        first.loc["bc", "side_engine"] - first.loc["expert", "side_engine"], 0.4
    )

    typical = typical_episode(flights)
    assert typical["episode"].nunique() == 1 and set(typical["method"]) == {"expert", "bc"}
    assert typical["return"].iloc[0] == first.loc["expert", "return"].median()

    paths = estimate_confounding(flights, bc=leaning, residuil=idle)
    assert len(paths) == (flights["method"] == "expert").sum()
    np.testing.assert_allclose(paths["confounding"], 0.5)
