import numpy as np
import pytest
import torch

import steadyhand as sh
from steadyhand.ensemble.folds import FOLDS, Folds
from steadyhand.ensemble.members import Members
from steadyhand.likelihood.arma import Arma
from steadyhand.likelihood.noise_model import NoiseModel

NOISE = NoiseModel(np.array([[1.0, 0.4], [-0.3, 2.0]]), (Arma(ar=(0.8,)), Arma(ma=(1.0, 1.0))))


def make_members(spoilt_fold=None):
    rng = np.random.default_rng(0)
    episodes = [(rng.normal(size=(n, 3)), rng.normal(size=(n, 2))) for n in range(3, 13)]
    bounds = np.array([-0.8, -np.inf]), np.array([0.5, np.inf])
    data = Folds(sh.Demonstrations.from_episodes(episodes), bounds, rng)
    data.rows.actions[data.rows.folds == spoilt_fold] += 5
    members = Members(data, (8, 8), seed=0)
    members.start_near(rng.normal(size=(4, 2)))
    return members


@pytest.mark.parametrize("hold_out", [True, False])
def test_the_gradient_is_autograds(hold_out):
    members = make_members()
    data, stack, rows = members.data, members.stack, members.data.rows
    losses = members.set_gradients(rows, NOISE, hold_out)
    whiteners = [torch.tensor(arma.whiten(np.eye(len(rows)), rows.steps)) for arma in NOISE.filters]
    states, actions, axes = map(torch.tensor, (np.float64(rows.states), rows.actions, NOISE.axes))
    for member in range(FOLDS):
        parts = [
            torch.tensor(np.float64(each[member]), requires_grad=True)
            for each in stack.matrices(stack.parameters)
        ]
        *layers, last, skip = parts
        hidden = states
        for layer in layers:
            hidden = torch.tanh(hidden @ layer[:-1] + layer[-1])
        outputs = hidden @ last[:-1] + last[-1] + states @ skip
        errors = (outputs.clamp(torch.tensor(data.low), torch.tensor(data.high)) - actions) @ axes
        squares = sum((matrix @ errors[:, axis]) ** 2 for axis, matrix in enumerate(whiteners))
        loss = 0.5 * (squares[rows.folds != member] if hold_out else squares).mean()
        loss.backward()
        assert losses[member] == pytest.approx(loss.item(), rel=1e-4)
        for part, gradient in zip(parts, stack.matrices(stack.gradients), strict=True):
            np.testing.assert_allclose(gradient[member], part.grad, rtol=1e-3, atol=1e-4)


def test_a_member_learns_nothing_from_the_fold_that_it_holds_out():
    clean, spoilt = make_members(), make_members(spoilt_fold=2)
    for members in (clean, spoilt):
        members.descend(NOISE, penalty=1.0, steps=10, label="test")
    unchanged = (clean.stack.parameters == spoilt.stack.parameters).all(1)
    assert unchanged.tolist() == [False, False, True, False, False]
