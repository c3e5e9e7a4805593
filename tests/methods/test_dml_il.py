"""DML-IL against closed forms, and the instrument methods' own choice of horizon."""

import numpy as np
import pytest
import torch

import steadyhand as sh
from steadyhand.training.mixture import Mixture


def test_the_mixtures_loss_and_slopes_are_those_of_torch():
    rng = np.random.default_rng(0)
    outputs, targets = rng.normal(size=(2, 7, 3 * 5)), rng.normal(size=(2, 7, 2))
    terms = (leaf := torch.tensor(outputs, requires_grad=True)).reshape(2, 7, 3, 5)
    normal = torch.distributions.Normal(terms[..., 1:3], terms[..., 3:].exp())
    law = torch.distributions.MixtureSameFamily(
        torch.distributions.Categorical(logits=terms[..., 0]),
        torch.distributions.Independent(normal, 1),
    )
    (expected := -law.log_prob(torch.tensor(targets))).sum().backward()
    losses, slopes = Mixture(outputs, 3).loss(targets)
    np.testing.assert_allclose(losses + np.log(2 * np.pi), expected.detach())
    np.testing.assert_allclose(slopes, leaf.grad, atol=1e-9)


def test_draws_have_the_mixtures_moments():
    terms = [np.log(0.25), -2.0, np.log(0.5), np.log(0.75), 2.0, 0.0]
    draws = Mixture(np.tile(terms, (40_000, 1)), 2).draw(np.random.default_rng(0))
    assert draws.mean() == pytest.approx(1.0, abs=0.03)
    assert np.mean(draws**2) == pytest.approx(0.25 * 4.25 + 0.75 * 5, abs=0.06)


def unmoved(pole, gains, episodes=100):
    """An AR(1) state of variance one, and actions that weigh its last few values."""
    rng = np.random.default_rng(0)
    states = rng.normal(size=(episodes, 100, 1))
    for t in range(1, 100):
        states[:, t] = pole * states[:, t - 1] + np.sqrt(1 - pole**2) * states[:, t]
    actions = sum(gain * np.roll(states, lag, 1) for lag, gain in enumerate(gains))
    return sh.Demonstrations.from_episodes(zip(states, actions, strict=True))


@pytest.mark.parametrize("draws", [1, 8])
def test_the_gain_shrinks_by_the_variance_of_the_draws(draws):
    policy = sh.fit(unmoved(0.7, [-2.0]), "dml_il", model="linear", folds=2, steps=600, draws=draws)
    gain = (policy(np.ones(1)) - policy(np.zeros(1))).item()
    assert gain == pytest.approx(-2 * 0.49 / (0.49 + 0.51 / draws), abs=0.08)


def test_with_history_it_learns_what_one_state_cannot_give():
    demos = unmoved(0.5, [0.0, 1.0])
    policy = sh.fit(demos, "dml_il", history=2, folds=2, hidden=16, steps=800, learning_rate=0.01)
    later = demos.step_of_row > 0
    assert np.mean((policy.along(demos) - demos.actions)[later] ** 2) < 0.03


def wobbly(memory):
    rng = np.random.default_rng(memory)
    draws = rng.normal(size=(100, 100 + memory, 1))
    state, rows = rng.normal(size=(100, 1)), []
    for t in range(100):
        rows.append((state, -0.3 * state + draws[:, t : t + memory + 1].sum(1)))
        state = state + 0.1 * rows[-1][1]
    return sh.Demonstrations.from_episodes(zip(*np.transpose(rows, (1, 2, 0, 3)), strict=True))


@pytest.mark.parametrize("method", ["doubil", "residuil", "dml_il"])
def test_an_automatic_horizon_outlasts_each_logs_own_noise(method):
    logs = [wobbly(4), wobbly(1)]
    options = {"steps": 5, "hidden": 8, "simulator": lambda s, a: s + 0.1 * a}
    policies = sh.fit_many(logs, method, horizon="auto", **options)
    assert [policy.info["horizon"] for policy in policies] == [5, 2]
    told = sh.fit(logs[1], method, seed=1, horizon=2, **options)
    np.testing.assert_array_equal(told(logs[1].states), policies[1](logs[1].states))
