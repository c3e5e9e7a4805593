"""From the same weights and batches, `fit` moves as the benchmark's plain torch loops do."""

import runpy
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import steadyhand as sh
from steadyhand.seeds import stream
from steadyhand.training.batches import BLOCK, batches
from steadyhand.training.kernels.stack import Stack

baseline = SimpleNamespace(**runpy.run_path(Path(__file__).parents[2] / "benchmarks/baseline.py"))

SEED, STEPS, WIDTHS = 3, 12, (6, 64, 64, 2)
DEMOS = sh.Demonstrations.from_episodes(
    (episode[:, :6], episode[:, 6:]) for episode in np.random.default_rng(0).normal(size=(5, 40, 8))
)
ROWS = np.arange(200).reshape(5, 40)[:, 1:].ravel()

pytestmark = pytest.mark.parametrize("authors", [False, True])


def fresh(purpose):
    stack, network = Stack(WIDTHS, [stream(SEED, purpose)]), baseline.mlp(6, 2, 64)
    for layer, weight, bias in zip(network[::2], stack.weights, stack.biases, strict=True):
        layer.load_state_dict({"weight": torch.tensor(weight[0].T), "bias": torch.tensor(bias[0])})
    return network


def data(purpose, *tables):
    for batch in islice(batches([SEED], purpose, 128, *([table] for table in tables)), STEPS):
        yield [torch.tensor(each[0], dtype=torch.float32) for each in batch]


def assert_same_weights(policy, network):
    """A step moves a weight by 5e-5 or more. Adam magnifies rounding in a gradient near zero."""
    for layer, weight, bias in zip(network[::2], policy.weights, policy.biases, strict=True):
        for ours, theirs in (weight[0].T, layer.weight), (bias[0], layer.bias):
            gaps = np.abs(ours - theirs.detach().numpy())
            assert gaps.mean() < 1e-7 and gaps.max() < 2e-5


def test_bc(authors):
    network = fresh("bc weights")
    baseline.bc(network, data("bc batches", DEMOS.states, DEMOS.actions), authors)
    assert_same_weights(sh.fit(DEMOS, "bc", SEED, steps=STEPS), network)


def test_doubil(authors):
    redrawn = []

    def simulator(states, actions):
        redrawn.append(states + np.tile(actions, 3))
        return redrawn[-1]

    policy = sh.fit(DEMOS, "doubil", SEED, steps=STEPS, simulator=simulator)
    network = fresh("doubil weights")
    orders = stream(SEED, "doubil splits").permuted(np.tile(np.arange(16), (BLOCK, 1)), axis=1)
    pairs = data("doubil batches", np.stack(redrawn, axis=1), DEMOS.actions[ROWS])
    baseline.doubil(network, pairs, torch.tensor(orders), authors)
    assert_same_weights(policy, network)


def test_residuil(authors):
    network = fresh("residuil weights")
    tables = DEMOS.states[ROWS - 1], DEMOS.states[ROWS], DEMOS.actions[ROWS]
    baseline.residuil(network, fresh("residuil critic"), data("residuil batches", *tables), authors)
    assert_same_weights(sh.fit(DEMOS, "residuil", SEED, steps=STEPS), network)
