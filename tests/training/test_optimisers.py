import numpy as np
import pytest
import torch

from steadyhand.training.kernels.stack import Stack
from steadyhand.training.optimisers import Adam, OptimisticAdam


def point(weight, bias=0.0):
    stack = Stack((1, 1), [np.random.default_rng(0)])
    stack.parameters[:] = weight, bias
    return stack


def test_adam_equals_torchs():
    generator = np.random.default_rng(0)
    stack = Stack((5, 7, 3), [generator, generator])
    twin = torch.tensor(stack.parameters, requires_grad=True)
    ours, theirs = (
        Adam(stack, 0.01, weight_decay=0.1),
        torch.optim.Adam([twin], 0.01, weight_decay=0.1),
    )
    for _ in range(50):
        stack.gradients[:] = generator.normal(size=twin.shape)
        twin.grad = torch.tensor(stack.gradients)
        ours.step()
        theirs.step()
    np.testing.assert_allclose(stack.parameters, twin.detach(), atol=1e-6)


def test_optimistic_adam_by_hand():
    stack = point(1.0)
    optimiser = OptimisticAdam(stack, 0.1, betas=(0.5, 0.5))
    stack.gradients[:] = 3
    optimiser.step()  # The first direction is 3/√9 = 1.
    assert stack.parameters[0, 0] == pytest.approx(1 - 0.1 * 2)
    stack.gradients[:] = -6
    optimiser.step()  # The mean is (0.75 − 3)/0.75 = −3, the square (2.25 + 18)/0.75 = 27.
    assert stack.parameters[0, 0] == pytest.approx(0.8 - 0.1 * (2 * -3 / 27**0.5 - 1))


def distance_from_saddle(kind):
    """After simultaneous play of min_x max_y x·y from (1, 1)."""
    x, y = point(1.0), point(1.0)
    optimisers = [kind(player, 0.05, betas=(0.0, 0.999)) for player in (x, y)]
    for _ in range(2000):
        x.gradients[:], y.gradients[:] = y.parameters, -x.parameters
        for optimiser in optimisers:
            optimiser.step()
    return np.hypot(x.parameters[0, 0], y.parameters[0, 0])


def test_optimism_solves_a_bilinear_game_that_adam_does_not():
    assert distance_from_saddle(OptimisticAdam) < 0.01
    assert distance_from_saddle(Adam) > 1


def test_biases_can_be_spared_the_weight_decay():
    stack = point(1.0, 1.0)
    Adam(stack, 0.1, weight_decay=0.5, decay_biases=False).step()
    np.testing.assert_allclose(stack.parameters, [[0.9, 1.0]], rtol=1e-6)
