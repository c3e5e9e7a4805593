"""The search, with a network and an objective that exist only here."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import minimize

from steadyhand.training.search import FIRST_PENALTY, FOLDS, Search


class Line:
    def __init__(self, inputs):
        self.parameters, self.gradients = np.zeros((2, FOLDS, inputs), np.float32)

    def forward(self, inputs, keep=True):
        if keep:
            self.inputs = inputs
        return inputs @ self.parameters[..., None]

    def backward(self, output_gradients):
        self.gradients[:] = np.sum(self.inputs * output_gradients, 1)

    def matrices(self, flat):
        return [flat[..., None]]


def poisson(batch, outputs):
    rates = np.exp(outputs)
    return np.sum(rates - batch.counts * outputs, (1, 2)), rates - batch.counts


def counts(weights, rows=200):
    rng = np.random.default_rng(0)
    states = rng.normal(size=(rows, len(weights))).astype(np.float32)
    drawn = rng.poisson(np.exp(states @ weights))[:, None]
    return SimpleNamespace(states=states, counts=drawn, folds=np.arange(rows) % FOLDS)


def part(data, rows):
    return SimpleNamespace(**{name: values[rows] for name, values in vars(data).items()})


def search_on(data, batches=None, decay=1.0):
    network = Line(data.states.shape[1])
    decay = np.ones_like(network.parameters) * np.float32(decay)
    return Search(network, decay, batches or [data], data, "test")


def optimum(data, penalties):
    def loss(weights):
        return (
            poisson(data, (data.states @ weights)[None, :, None])[0][0] + penalties @ weights**2 / 2
        )

    return minimize(loss, np.zeros(len(penalties))).x


@pytest.mark.parametrize("batches", [1, 2])
def test_the_last_round_reaches_scipys_penalised_optimum(batches):
    data, decay = counts([0.6, -0.4, 0.3]), np.array([1, 0, 3])
    search = search_on(data, [part(data, rows) for rows in np.split(np.r_[:200], batches)], decay)
    found = search.round(search.checkpoint(penalty=50), poisson, 400, hold_out=False)
    np.testing.assert_allclose(found.parameters, [optimum(data, 50 * decay)] * FOLDS, atol=3e-3)
    assert found.curve["step"][-1] == 400 and found.curve["loss"][-1] < found.curve["loss"][0]


def test_each_member_fits_all_but_its_own_fold_and_is_scored_on_that():
    data = counts([0.6, -0.4, 0.3])
    search = search_on(data)
    found = search.round(search.checkpoint(penalty=0), poisson, 400)
    weights = np.array([optimum(part(data, data.folds != k), np.zeros(3)) for k in range(FOLDS)])
    np.testing.assert_allclose(found.parameters, weights, atol=1e-3)
    held_out = np.sum(data.states * weights[data.folds], 1, keepdims=True)
    np.testing.assert_allclose(found.outputs, held_out, atol=3e-3)
    expected = poisson(data, held_out[None])[0][0]
    assert search.score(found, poisson) == pytest.approx(expected, abs=0.05)
    assert search.score(replace(found, outputs=found.fitted), poisson) < expected


def test_a_round_depends_on_its_parent_alone():
    search = search_on(counts([0.6, -0.4]))
    parent = search.checkpoint()
    first, second = (search.round(parent, poisson, 30).parameters for _ in range(2))
    np.testing.assert_array_equal(first, second)
    assert first.any() and not parent.parameters.any()


def test_the_penalty_rises_where_the_inputs_are_only_noise():
    chosen = []
    for weights in (np.zeros(20), np.array([1.0, -0.8])):
        search = search_on(counts(weights, rows=100))
        chosen.append(search.choose_penalty(search.checkpoint(), poisson, poisson, 200).penalty)
    assert chosen[0] >= 16 * FIRST_PENALTY and chosen[1] <= 4 * FIRST_PENALTY
