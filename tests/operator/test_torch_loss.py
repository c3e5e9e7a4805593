"""`operator_loss`, and the example that trains a network with it."""

import json
import re
import runpy
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch

import steadyhand as sh
from steadyhand.audit.checks import audit
from steadyhand.cli import main
from steadyhand.operator.channel import Channel
from steadyhand.operator.holds import usual_stride
from steadyhand.operator.model import Operator
from steadyhand.operator.record import make_record
from steadyhand.operator.stored import Stored
from steadyhand.stats.arma import Arma

ROOT = Path(__file__).parents[2]
DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


def page_code(name):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / name).read_text("utf-8"), re.DOTALL)


@cache
def walk_through(seed=0):
    """The page's log, drawn with this seed, and its default fit."""
    code, variables = page_code("your-logs.md")[0], {}
    assert "default_rng(0)" in code
    exec(code.replace("default_rng(0)", f"default_rng({seed})").split("table.to_csv")[0], variables)
    demos = sh.read(variables["table"])
    return demos, sh.fit(demos)


@pytest.fixture(scope="module")
def rough(tmp_path_factory):
    """A log with stops, holds, a detent, gaps and stand-ins, and a saved operator for it."""
    rng, lengths = np.random.default_rng(0), np.array([90, 60, 120, 75, 80, 100])
    rows = lengths.sum()
    states, actions = rng.normal(size=(rows, 2)), 3 * rng.normal(size=(rows, 2)) + [5, 0]
    actions[:, 0] = actions[:, 0].clip(1, 8)
    actions[np.abs(actions[:, 1]) < 1, 1] = 0
    actions[1::3, 1] = actions[:-1:3, 1]
    jumps = rng.choice([1, 2, 3, 20], rows, p=[0.9, 0.05, 0.04, 0.01])
    jumps[90:150] = np.resize([2, 2, 1], 60)  # Alone, it would pass for a log of longer steps.
    seen = rng.random(rows) > 0.05
    demos = sh.Demonstrations(states, actions, lengths, ticks=jumps.cumsum(), observed=seen)
    record = make_record(demos, None, 0, plain=False)
    assert record.frame.holds[1] and np.isfinite(record.frame.stops[:, 0]).all()
    cause = tuple(0.2 * rng.normal(size=2 * record.surprises.shape[1]))
    channels = (
        Channel(0.8, Arma((0.6,), (0.3,)), delay=2, lag=0.4, unevenness=0.1),
        Channel(0.9, Arma((), (0.5,)), delay=1, cause_lags=2, cause=cause, offset=0.3),
    )
    operator = Operator(np.eye(2), channels, np.outer([-np.inf, np.inf], [1, 1]))
    stored = Stored.of(operator, record, usual_stride(demos)).to_plain()
    info = json.loads(json.dumps({"likelihood": stored, "whitened": True}, allow_nan=False))
    names = {"state_names": demos.state_names, "action_names": demos.action_names}
    path = tmp_path_factory.mktemp("rough") / "policy.safetensors"
    sh.Policy.linear([[1, 2], [0.5, -1]], [5, 0], info=info, **names).save(path)
    return demos, sh.load_policy(path), record, operator


def total(policy, batch):
    loss = sh.operator_loss(policy)(torch.tensor(policy(batch.states)), batch)
    return loss.item() * np.sum(batch.history >= 0)


def test_a_saved_policy_gives_the_loss_that_its_fit_used(rough):
    demos, policy, record, operator = rough
    outputs = record.frame.scaled(policy(record.frame.states.undo(record.states)))
    assert total(policy, demos) == pytest.approx(operator(record, outputs[None])[0][0], rel=1e-6)


def test_an_episodes_loss_does_not_depend_on_its_batch(rough):
    demos, policy = rough[:2]
    alone = sum(total(policy, demos.select([episode])) for episode in range(len(demos)))
    assert alone == pytest.approx(total(policy, demos), rel=1e-9)


def test_the_gradient_matches_finite_differences_and_skips_stand_ins(rough):
    demos, policy = rough[:2]
    batch, loss = demos.select([1, 0]), sh.operator_loss(policy)
    predictions = torch.tensor(policy(batch.states), requires_grad=True)
    loss(predictions, batch).backward()
    assert not predictions.grad[~batch.observed].any() and not batch.observed.all()
    # The second action has no censored rows, after which slopes are approximate.
    first, second = predictions.detach().T
    second = second.clone().requires_grad_()
    assert torch.autograd.gradcheck(lambda x: 3 * loss(torch.stack([first, x], 1), batch), second)


def test_without_gaps_it_is_the_gaussian_density_of_the_reported_wobble():
    demos, policy = walk_through()
    [pole], batch = policy.info["noise"]["ar"], demos.select([3])
    predictions = torch.tensor(policy(batch.states), requires_grad=True)
    sh.operator_loss(policy)(predictions, batch).backward()
    lags = np.abs(np.subtract.outer(np.arange(60), np.arange(60)))
    covariance = policy.info["noise"]["std"][0] ** 2 * pole**lags
    expected = np.linalg.solve(covariance, policy(batch.states) - batch.actions) / 60
    # The first row's variance is fitted, not stationary.
    np.testing.assert_allclose(predictions.grad[1:], expected[1:], rtol=1e-6)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_loss_and_gradient_keep_the_predictions_type_and_device(dtype, device):
    demos, policy = walk_through()
    predictions = torch.tensor(policy(demos.states), dtype=dtype, device=device, requires_grad=True)
    value = sh.operator_loss(policy).to(device)(predictions, demos)
    value.backward()
    assert value.device == predictions.device
    assert value.dtype == predictions.grad.dtype == dtype and predictions.grad.any()
    assert value.item() == pytest.approx(total(policy, demos) / len(demos.states), abs=0.01)


@pytest.mark.parametrize("device", DEVICES)
def test_the_example_comes_within_twice_the_built_in_error(device):
    """One draw's error may be near zero by luck, so the page's is averaged with three more."""
    train, errors = runpy.run_path(str(ROOT / "examples/own_network.py"))["train"], []
    for demos, policy in map(walk_through, range(4)):
        network = train(demos, policy, device=device).cpu()
        own = network(torch.tensor(demos.states).float()).detach().numpy()
        cloned = np.polyval(np.polyfit(demos.states[:, 0], demos.actions[:, 0], 1), demos.states)
        actions = np.array([own, policy(demos.states), cloned])
        errors.append(np.mean((actions + 0.5 * demos.states) ** 2, (1, 2)))
    own, built_in, cloned = np.mean(errors, 0)
    assert own < 2 * built_in < 0.1 * cloned, errors


def test_the_pages_code_runs():
    demos = walk_through()[0]
    network = torch.nn.Linear(1, 1)
    exec(page_code("extending.md")[-1], {"demos": demos, "network": network})
    assert network.weight.grad.any()


def test_a_policy_with_no_model_of_the_operator_is_refused():
    demos, policy = walk_through()
    overruled = replace(policy, info=policy.info | {"chosen": "two_stage", "whitened": False})
    clones = sh.fit(demos, "tuned_bc", model="linear"), sh.fit(demos[:1], model="linear")
    for other in (overruled, *clones, sh.Policy.linear([[1.0]])):
        with pytest.raises(sh.InputError, match="cautious=False"):
            sh.operator_loss(other)


@pytest.mark.parametrize("fault", ["angle", "glitch"])
def test_a_log_that_the_audit_changed_is_refused_with_a_step_that_works(fault):
    demos = walk_through()[0]
    states = demos.states.copy()
    if fault == "angle":
        states %= 2 * np.pi
    else:
        states[100] = 1e9
    demos = replace(demos, states=states)
    with pytest.raises(sh.InputError, match=r"audit\(demos\).unwrapped\(\)"):
        sh.operator_loss(sh.fit(demos, model="linear", cautious=False))
    demos = audit(demos).unwrapped()
    policy = sh.fit(demos, model="linear", repair=False)
    assert total(policy, demos) == pytest.approx(total(*walk_through()[::-1]), rel=0.02)


def test_a_batch_that_does_not_match_is_refused():
    demos, policy = walk_through()
    loss, right = sh.operator_loss(policy), torch.zeros(len(demos.states), 1)
    for predictions, batch, cause in [
        (right[:, 0], demos, "shape"),
        (right.numpy(), demos, "tensor"),
        (right, demos.actions, "whole episodes"),
        (right, replace(demos, action_names=("other",)), "columns"),
    ]:
        with pytest.raises(sh.InputError, match=cause):
            loss(predictions, batch)
    timed = sh.operator_loss(sh.fit(replace(demos, step_seconds=0.1), model="linear"))
    with pytest.raises(sh.InputError, match=r"steps of 0\.05 s"):
        timed(right, replace(demos, step_seconds=0.05))


def test_without_torch_it_names_the_extra(monkeypatch):
    policy = walk_through()[1]
    monkeypatch.delitem(sys.modules, "steadyhand.operator.torch_loss", raising=False)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(sh.InputError, match=r"\[torch\]"):
        sh.operator_loss(policy)


def test_the_command_stores_the_likelihood_and_does_not_print_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(page_code("your-logs.md")[0], {})
    main(["fit", "logs.csv", "-o", "policy.safetensors", "--model", "linear", "--json"])
    printed = json.loads(capsys.readouterr().out)
    assert "operator" in printed and "likelihood" not in printed
    stored = sh.load_policy("policy.safetensors").info["likelihood"]
    assert stored["frame"]["forecast"] is None  # No cause is on, so nothing reads it.
