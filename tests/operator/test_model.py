"""The operator's loss against SciPy's densities, and its slopes against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, stats

from steadyhand.demonstrations import Demonstrations
from steadyhand.operator.channel import Channel
from steadyhand.operator.model import Operator
from steadyhand.operator.reaction import react
from steadyhand.operator.record import make_record
from steadyhand.stats.arma import Arma

UNBOUNDED = np.outer([-np.inf, np.inf], [1, 1])
AXES = np.array([[0.8, -0.28], [0.6, 0.96]])
WOBBLE = Channel(0.7, Arma((0.6,), (0.4, 0.2), 0.5))
PARTS = {
    "wobble": {},
    "delay": {"delay": 3},
    "lag": {"lag": 0.6},
    "cause": {"cause_lags": 2},
    "cause as draws": {"cause_lags": 1, "cause_draws": True},
    "effort": {"effort": 0.5},
    "offset": {"offset": 0.8},
    "unevenness": {"unevenness": 0.2},
    "all": {"delay": 2, "lag": 0.4, "cause_lags": 2, "effort": 0.3, "offset": 1, "unevenness": 0.1},
}


def random_record(lost=0.0, stop=np.inf):
    rng, lengths = np.random.default_rng(0), [30, 45, 3, 38, 50, 34]
    states, actions = rng.normal(size=(2, sum(lengths), 2))
    ticks = rng.choice([1, 3, 20], len(states), p=[1 - lost, 0.8 * lost, 0.2 * lost]).cumsum()
    demos = Demonstrations(states, actions.clip(-stop, stop), lengths, ticks=ticks)
    return make_record(demos, None, 0, plain=False)


def assert_slopes_match(operator, record):
    rng, step = np.random.default_rng(1), 1e-6
    outputs, *directions = rng.normal(size=(5, 2, len(record), 2))
    slopes = operator(record, outputs)[1]
    for direction in directions:
        up, down = (operator(record, outputs + x * direction)[0] for x in (step, -step))
        found = np.sum(slopes * direction, (1, 2))
        np.testing.assert_allclose(found, (up - down) / (2 * step), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("lost", [0.0, 0.1], ids=["whole", "with gaps"])
@pytest.mark.parametrize("parts", PARTS.values(), ids=PARTS)
def test_slopes_match_finite_differences(parts, lost):
    record, channel = random_record(lost), replace(WOBBLE, **parts)
    weights = np.linspace(-0.3, 0.4, channel.cause_lags * record.surprises.shape[1])
    channels = replace(channel, cause=tuple(weights)), WOBBLE
    assert_slopes_match(Operator(AXES, channels, UNBOUNDED), record)


def test_slopes_match_finite_differences_within_bounds():
    channels = (replace(WOBBLE, delay=1, lag=0.5), WOBBLE)
    bounds = np.array([[-0.5, -np.inf], [1.0, 0.2]])
    assert_slopes_match(Operator(AXES, channels, bounds), random_record())


@pytest.mark.parametrize("effort", [0.0, 0.5])
def test_slopes_match_finite_differences_at_stops_under_white_noise(effort):
    record, channel = random_record(stop=1.0), Channel(0.7, effort=effort)
    assert np.isfinite(record.frame.stops).all()
    assert_slopes_match(Operator(np.eye(2), (channel, channel), UNBOUNDED), record)


@pytest.mark.parametrize("unevenness", [0.0, 0.2])
def test_the_loss_is_a_normal_or_students_density_of_each_episode(unevenness):
    record, channel = random_record(), Channel(0.7, Arma((0.6,)), unevenness=unevenness)
    outputs = np.random.default_rng(1).normal(size=(len(record), 2))
    expected = -len(record) * np.log(2 * np.pi)
    for residuals in np.split((record.actions - outputs) @ AXES, record.starts[1:]):
        shape = 0.7**2 * linalg.toeplitz(0.6 ** np.arange(len(residuals))) / (1 - 0.6**2)
        law = stats.multivariate_normal(cov=shape)
        if unevenness:
            law = stats.multivariate_t(shape=shape, df=1 / unevenness)
        expected -= law.logpdf(residuals.T).sum()
    loss = Operator(AXES, (channel, channel), UNBOUNDED)(record, outputs[None])[0]
    assert loss == pytest.approx([expected], rel=1e-10)


def test_the_hand_follows_a_sudden_change_late_and_gradually_and_starts_anew_in_each_run():
    meant = np.array([[2, 2, 10, 10, 10, 10, 10, -1, 5]], float).T
    hand = react(meant, np.r_[:7, :2], delay=2, lag=0.5)
    np.testing.assert_allclose(hand[:, 0], [2, 2, 2, 2, 6, 8, 9, -1, -1])
