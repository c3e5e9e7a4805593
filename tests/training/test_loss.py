from functools import partial

import numpy as np
import pytest
import torch

from steadyhand.methods import bc, residuil
from steadyhand.training.loss import Loss

REPLAYED = {
    "bc": bc.squared_error,
    "critic": partial(residuil.critic_loss, penalty=0.3),
    "absolute": lambda y, a: (y - a).abs().sum((1, 2)),
    "centred": lambda y, a: ((y - y.mean(1, keepdim=True)) ** 3 / (1 + a * a)).mean(-1).sum(1),
    "transposed": lambda y, a: (-y.transpose(1, 2) * a.mean()).pow(2).mean((1, 2)),
}
NOT_REPLAYED = {
    "huber": lambda y, a: torch.nn.functional.huber_loss(y, a, reduction="none").mean((1, 2)),
    "keyword": lambda y, a: torch.sub(y, a, alpha=2).pow(2).mean((1, 2)),
    "branching": lambda y, a: (y * a if a.sum() > 0 else y * y).mean((1, 2)),
    "sliced": lambda y, a: (y[:, 1:] * a[:, :-1]).mean((1, 2)),
    "in place": lambda y, a: (y * a.add_(1)).mean((1, 2)),
}


@pytest.mark.parametrize("name", [*REPLAYED, *NOT_REPLAYED])
def test_every_call_equals_autograd(name):
    function, calls = {**REPLAYED, **NOT_REPLAYED}[name], []
    loss = Loss(lambda *tensors: calls.append(1) or function(*tensors))
    generator = np.random.default_rng(0)
    for rows in (5, 5, 5, 5, 9, 9, 9):
        outputs, actions = generator.normal(size=(2, 3, rows, 2)).astype(np.float32)
        leaf = torch.tensor(outputs, requires_grad=True)
        expected = function(leaf, torch.tensor(actions))
        expected.sum().backward()
        losses, slopes = loss(outputs, actions)
        np.testing.assert_allclose(losses, expected.detach(), atol=1e-5)
        np.testing.assert_allclose(slopes, leaf.grad, atol=1e-5)
    assert (len(calls) == 2) == (name in REPLAYED)  # Once for each shape.
