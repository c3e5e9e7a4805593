import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from steadyhand.training.kernels import sparse
from steadyhand.training.kernels.stack import Stack


def make(widths, seeds=(0, 1), **options):
    stack = Stack(widths, [np.random.default_rng(seed) for seed in seeds], **options)
    if stack.skip is not None:
        stack.skip[:] = np.random.default_rng(2).normal(size=stack.skip.shape[1:])
    return stack


def in_torch(stack, inputs, slopes):
    """Outputs, and the gradients of the weights, biases and skip, by autograd in float64."""
    arrays = [*stack.weights, *stack.biases, *([] if stack.skip is None else [stack.skip])]
    leaves = [torch.tensor(array, dtype=torch.float64, requires_grad=True) for array in arrays]
    layers, units = len(stack.weights), torch.tensor(inputs)
    for layer in range(layers):
        units = getattr(torch, stack.activation)(units) if layer else units
        units = units @ leaves[layer] + leaves[layers + layer][:, None]
    if stack.skip is not None:
        units = units + torch.tensor(inputs) @ leaves[-1]
    return units.detach().numpy(), torch.autograd.grad(units, leaves, torch.tensor(slopes))


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(
    widths=st.lists(st.integers(1, 40), min_size=2, max_size=5),
    rows=st.sampled_from([1, 63, 64, 65, 256, 321]),
    activation=st.sampled_from(["relu", "tanh"]),
    skip=st.booleans(),
)
def test_passes_equal_autograd(widths, rows, activation, skip):
    assert_equals_autograd(widths, rows, activation, skip)


def assert_equals_autograd(widths, rows, activation, skip):
    stack, generator = make(widths, activation=activation, skip=skip), np.random.default_rng(3)
    inputs, slopes = (generator.normal(size=(2, rows, n)) for n in (widths[0], widths[-1]))
    outputs, gradients = in_torch(stack, inputs, slopes)

    np.testing.assert_allclose(stack.forward(inputs), outputs, atol=2e-5)
    np.testing.assert_array_equal(stack.forward(inputs, keep=False), stack.forward(inputs))
    np.testing.assert_allclose(stack.policy([1])(inputs[1]), outputs[1], atol=1e-5)
    stack.backward(slopes)
    of_weights, of_biases, of_skip = stack.split(stack.gradients)
    ours = [*of_weights, *of_biases, *[of_skip] * skip]
    for mine, theirs in zip(ours, gradients, strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-4, rtol=1e-5)


@pytest.mark.parametrize("rows", [1, 65, 321])
@pytest.mark.parametrize(
    "widths", [(5, 64, 64, 2), (64, 192, 64, 128), (3, 64, 256, 70, 128, 128, 1)], ids=str
)
def test_skipping_zeros_equals_autograd(widths, rows, monkeypatch):
    monkeypatch.setattr(sparse, "PAYS", True)
    assert_equals_autograd(widths, rows, "relu", skip=True)


def test_skipping_zeros_hides_no_nan(monkeypatch):
    monkeypatch.setattr(sparse, "PAYS", True)
    outputs = make((1, 64, 64, 1)).forward(np.array([[[1.0], [np.nan]]]))
    assert np.isnan(outputs).ravel().tolist() == [False, True] * 2


def test_passes_equal_autograd_without_wide_vectors(tmp_path):
    generic = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    code = "import test_stack as t; t.test_passes_equal_autograd()"
    subprocess.run(
        [sys.executable, "-B", "-c", code], env=generic, cwd=Path(__file__).parent, check=True
    )


def test_a_pass_that_is_not_kept_leaves_the_kept_one_alone():
    stack, generator = make((3, 9, 2)), np.random.default_rng(0)
    inputs, slopes = generator.normal(size=(2, 100, 3)), generator.normal(size=(2, 70, 2))
    stack.forward(inputs)
    stack.forward(inputs[:, :70])
    stack.forward(inputs[:, 70:], keep=False)
    stack.backward(slopes)
    expected = in_torch(stack, inputs[:, :70], slopes)[1][0]
    np.testing.assert_allclose(stack.split(stack.gradients)[0][0], expected, atol=1e-4)


def test_members_can_share_their_inputs():
    stack, inputs = make((3, 9, 2)), np.random.default_rng(0).normal(size=(1, 10, 3))
    np.testing.assert_array_equal(stack.forward(inputs), stack.forward(inputs.repeat(2, axis=0)))


def test_tanh_is_accurate_to_float32():
    stack = make((1, 1, 1), seeds=[0], activation="tanh")
    stack.parameters[:] = 1, 0, 1, 0
    sizes = np.geomspace(1e-20, 1e20, 20_000)
    x = np.r_[sizes, -sizes, np.linspace(-10, 10, 20_001), np.nan].astype(np.float32)
    outputs = stack.forward(x[None, :, None]).ravel()
    np.testing.assert_allclose(outputs, np.tanh(x, dtype=float), rtol=5e-7)


def test_wrong_shapes_are_refused_before_they_reach_the_kernels():
    stack = make((3, 9, 2))
    with pytest.raises(ValueError, match="inputs"):
        stack.forward(np.zeros((2, 10, 4)))
    stack.forward(np.zeros((2, 10, 3)))
    with pytest.raises(ValueError, match="gradients"):
        stack.backward(np.zeros((2, 11, 2)))


def test_denormal_numbers_survive_outside_the_kernels():
    stack = make((3, 9, 2))
    stack.backward(stack.forward(np.zeros((2, 10, 3))))
    assert np.float32(1e-30) * np.float32(1e-10) > 0
