import numpy as np
import pytest

from steadyhand.study.theory import cost_gap, guarantees
from steadyhand.study.theory.checks import check_theory
from steadyhand.study.theory.ill_posedness import kappa
from steadyhand.study.theory.sampled import settled_rows, simulate
from steadyhand.study.theory.stationary import expert_moments
from steadyhand.tasks import lqg


@pytest.fixture(scope="module")
def checks():
    table = check_theory(max_horizon=10, episodes=255, seed=0)
    return table.assign(ratio=table["measured"] / table["theory"])


@pytest.mark.parametrize(
    ("claim", "closest"), [("theorem_1", 0.8), ("theorem_2", 0.7), ("theorem_3", 0.99)]
)
def test_each_bound_holds_and_is_nearly_reached(checks, claim, closest):
    ratios = checks.loc[checks["claim"] == claim, "ratio"]
    assert len(ratios) >= 24
    assert ratios.notna().all()
    assert closest < ratios.max() <= 1


@pytest.mark.parametrize(("claim", "power"), [("cost_noisy", 1), ("cost_clean", 2)])
def test_the_cost_gap_grows_as_its_law_says(checks, claim, power):
    small = checks[(checks["claim"] == claim) & (checks["prmse"] < 0.002)]
    assert set(small["horizon"]) == {1, 5, 10}
    np.testing.assert_allclose(small["ratio"], 1, atol=0.02)
    for _, rows in small.groupby("horizon"):
        slope = np.polyfit(np.log(rows["prmse"]), np.log(rows["measured"]), 1)[0]
        assert slope == pytest.approx(power, abs=0.01)


def test_longer_memory_makes_the_same_projected_error_cost_more(checks):
    gaps = checks[checks["claim"] == "cost_noisy"].pivot(
        index="prmse", columns="horizon", values="measured"
    )
    assert (gaps.diff(axis=1).iloc[:, 1:] > 0).all(axis=None)


@pytest.mark.parametrize("horizon", [1, 5, 15])
def test_kappa_is_the_worst_ratio_over_all_directions(horizon):
    moments = expert_moments(horizon)
    errors = cost_gap.unit_errors(moments.forecast_covariance)
    worst = max(moments.rms(error) / moments.projected_rms(error) for error in errors)
    assert 0.99 < worst / kappa(moments.covariance, moments.forecast) <= 1


def test_theorem_1_needs_its_first_stage_term():
    """A gain can fit perfectly through a wrong first stage, and still be wrong."""
    moments = expert_moments(5)
    gain, forecast = lqg.true_gain() / 2, 2 * moments.forecast
    prmse = moments.projected_rms(gain - lqg.true_gain())
    assert 0.1 < prmse <= guarantees.two_stage_bound(gain, forecast, moments)
    assert guarantees.two_stage_bound(lqg.true_gain(), moments.forecast, moments) == 0


def test_the_game_settles_on_the_two_stage_gain():
    sample = settled_rows(simulate(1, episodes=200, seed=0), 1)
    *_, (gain, critic) = guarantees.play_game(*sample)
    np.testing.assert_allclose(gain, guarantees.two_stage_fit(*sample)[0], atol=1e-6)
    np.testing.assert_allclose(critic, 0, atol=1e-6)
    # Against an idle critic, the only regret is the critic's, and that is PRMSE squared.
    moments = expert_moments(1)
    prmse = moments.projected_rms(gain - lqg.true_gain())
    assert guarantees.game_bound(gain, 0 * critic, moments) == pytest.approx(np.sqrt(2) * prmse)
