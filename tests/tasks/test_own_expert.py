"""A user's expert acts as Stable-Baselines3 itself says that it does."""

import io
import zipfile

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.wrappers import RescaleAction
from stable_baselines3 import PPO, SAC, TD3
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

import steadyhand as sh
from steadyhand.errors import InputError
from steadyhand.simulation.own_expert import load_expert, read_archive
from steadyhand.tasks import load_task

STATES = np.random.default_rng(0).normal(size=(200, 3)).astype(np.float32) * 3


def lopsided():
    return RescaleAction(gymnasium.make("Pendulum-v1"), np.float32(-0.5), np.float32(1.5))


def saved(model, folder):
    with torch.no_grad():  # Large enough weights that the bounds and the tanh matter.
        for parameter in model.policy.parameters():
            parameter.normal_(0, 0.4)
    model.save(folder / "model.zip")
    return folder / "model.zip"


@pytest.mark.parametrize(
    ("kind", "sde", "settings"),
    [
        (PPO, False, {}),
        (PPO, False, {"activation_fn": torch.nn.ReLU, "net_arch": [8] * 7}),
        (PPO, True, {"squash_output": True}),
        (SAC, False, {"net_arch": [16, 16]}),
        (SAC, True, {"net_arch": [32], "activation_fn": torch.nn.Tanh, "clip_mean": 1.0}),
    ],
)
def test_an_archive_gives_the_models_own_actions(kind, sde, settings, tmp_path):
    model = kind("MlpPolicy", lopsided(), use_sde=sde, policy_kwargs=settings, seed=0)
    policy = read_archive(saved(model, tmp_path))
    expected = model.predict(STATES, deterministic=True)[0]
    assert expected.std() > 1e-3
    np.testing.assert_allclose(policy(STATES), expected, atol=1e-4)


def test_a_model_trained_on_scaled_states_is_refused_and_a_plain_one_is_not(tmp_path):
    short = {"n_steps": 8, "batch_size": 8}
    PPO("MlpPolicy", lopsided(), **short).learn(8).save(tmp_path / "plain.zip")
    assert read_archive(tmp_path / "plain.zip").state_size == 3
    scaled = VecNormalize(make_vec_env(lopsided))
    PPO("MlpPolicy", scaled, **short).learn(8).save(tmp_path / "scaled.zip")
    with pytest.raises(InputError, match="VecNormalize"):
        read_archive(tmp_path / "scaled.zip")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: TD3("MlpPolicy", lopsided(), buffer_size=10), "not a PPO or SAC"),
        (lambda: PPO("MlpPolicy", "CartPole-v1"), "continuous actions"),
        (
            lambda: PPO("MlpPolicy", lopsided(), policy_kwargs={"activation_fn": torch.nn.ELU}),
            "ELU",
        ),
    ],
)
def test_what_a_policy_cannot_express_is_refused(make, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        read_archive(saved(make(), tmp_path))


def test_code_in_the_weights_is_not_run(tmp_path):
    class Toucher:
        def __reduce__(self):
            return open, (str(tmp_path / "touched"), "w")

    torch.save({"weight": Toucher()}, weights := io.BytesIO())
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("data", "{}")
        archive.writestr("policy.pth", weights.getvalue())
    with pytest.raises(InputError, match="more than tensors"):
        read_archive(tmp_path / "model.zip")
    assert not (tmp_path / "touched").exists()


@pytest.mark.parametrize("data", [None, "", "[]", "{}"])
def test_another_kind_of_zip_is_refused(data, tmp_path):
    torch.save({}, weights := io.BytesIO())
    with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
        archive.writestr("policy.pth", weights.getvalue())
        archive.writestr("notes" if data is None else "data", data or "")
    with pytest.raises(InputError, match="no Stable-Baselines3 archive"):
        read_archive(tmp_path / "model.zip")


def test_an_expert_must_fit_the_task_and_is_held_within_its_bounds(tmp_path):
    lander, file = load_task("lunar_lander"), tmp_path / "expert.safetensors"
    for shape, cause in (((2, 8), "8 state columns"), ((3, 6), "3 actions")):
        sh.Policy.linear(np.ones(shape)).save(file)
        with pytest.raises(InputError, match=cause):
            load_expert(file, lander, 0)
    sh.Policy.linear(np.ones((2, 6))).save(file)
    with pytest.raises(InputError, match="below min_return 200"):
        load_expert(file, lander, 0)
    np.testing.assert_array_equal(load_expert(file, lander, 0, -np.inf)(np.ones(6)), [1, 1])
