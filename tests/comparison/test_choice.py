import numpy as np
import pytest
from scipy import stats

import steadyhand as sh
from steadyhand.comparison.choice import choose, interval
from steadyhand.comparison.instrument import fit_curved_instrument, fit_instrument

INTENT = sh.Policy.linear(-1.5)


def rivals(demos):
    slope, intercept = np.polyfit(demos.states[:, 0], demos.actions[:, 0], 1)
    return {"clone": sh.Policy.linear(slope, intercept), "instrument": fit_instrument(demos)}


def test_the_interval_is_students():
    values = np.random.default_rng(0).normal(size=7)
    assert interval(values) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_the_intent_is_not_overruled_whatever_the_operators_flaw(worlds, tank):
    for flaw in worlds.FLAWS:
        demos = tank(flaw, seed=1)
        candidates = {"intent": INTENT, "curved": fit_curved_instrument(demos, 0), **rivals(demos)}
        assert choose(demos, candidates, "intent", 0).name == "intent"


def test_a_confounded_favourite_is_overruled(tank):
    choice = choose(tank(), rivals(tank()), "clone", 0)
    assert (choice.name, choice.rival) == ("instrument", "clone")
    assert 0.02 < choice.margin.low < choice.margin.share < choice.margin.high
    assert f"{choice.margin.share:.0%} less" in choice.sentence


def test_a_policy_that_mimics_a_slow_hand_does_not_beat_the_intent_behind_it(tank):
    demos = tank("delay", steps=15, episodes=200, wobble=0.05)
    candidates = {"intent": INTENT, "mimic": sh.Policy.linear(-2.0)}
    assert choose(demos, candidates, "intent", 0).name == "mimic"
    assert choose(demos, candidates, "intent", 0, delay=2).name == "intent"


@pytest.mark.parametrize("options", [{"flaw": "sensor"}, {"episodes": 1}, {"steps": 1}])
def test_without_evidence_even_a_bad_favourite_stays(tank, options):
    candidates = {"bad": sh.Policy.linear(0.0), "intent": INTENT}
    assert choose(tank(**options), candidates, "bad", 0).name == "bad"


@pytest.mark.parametrize("horizon", [1, 3, 6])
def test_the_instrument_finds_how_long_a_moving_average_lasts(horizon):
    random = np.random.default_rng(horizon)
    draws = random.normal(size=(200, 200 + horizon))
    noise = sum(draws[:, lag : lag + 200] for lag in range(horizon)) / np.sqrt(horizon)
    state, rows = random.normal(size=200), []
    for wobble in noise.T:
        rows.append((state, -0.5 * state + wobble))
        state = state + 0.1 * rows[-1][1]
    demos = sh.Demonstrations.from_episodes(np.transpose(rows, (2, 1, 0)))
    info = sh.fit(demos, "two_stage", horizon="auto").info
    assert info["horizon"] == horizon
    assert info["gain"][0][0] == pytest.approx(-0.5, abs=0.08)


def test_the_curved_instrument_finds_a_curved_intent_under_correlated_noise():
    random = np.random.default_rng(0)
    draws, state, rows = random.normal(size=(102, 300)), 2 * random.normal(size=300), []
    for wobble in draws[2:] + draws[1:-1] + draws[:-2]:
        rows.append((state, -np.tanh(state) + 0.7 * wobble))
        state = state + 0.2 * rows[-1][1]
    demos = sh.Demonstrations.from_episodes(np.transpose(rows, (2, 1, 0)))
    curved, straight = (
        np.mean((policy(demos.states) + np.tanh(demos.states)) ** 2)
        for policy in (fit_curved_instrument(demos, 0), fit_instrument(demos))
    )
    assert curved < 0.2 * straight


def test_a_method_that_cannot_find_the_horizon_refuses_to(tank):
    with pytest.raises(sh.InputError, match="horizon must be a whole number"):
        sh.fit(tank(), "tuned_bc", horizon="auto")
