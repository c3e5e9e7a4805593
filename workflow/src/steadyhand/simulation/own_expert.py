"""A user's expert: a policy file, or a Stable-Baselines3 archive of PPO or SAC.

Of an archive, only the JSON and the tensors are read. The Python objects in it are never loaded.
"""

import io
import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path
from pickle import UnpicklingError
from types import ModuleType
from typing import Any

import numpy as np

from steadyhand.errors import InputError
from steadyhand.plugins import parameters_of
from steadyhand.policy import Policy, load_policy
from steadyhand.simulation.rollouts import make_fleet
from steadyhand.simulation.vetting import vetted

TEST_EPISODES = 20
MOST_BYTES = 2**28  # Unpacked. A large SAC's weights take about 10 MB.
_MALFORMED = (AttributeError, LookupError, RuntimeError, TypeError, ValueError, zipfile.BadZipFile)
# The actor's hidden layers, its last layer, and its activation unless the archive names one.
_ACTORS = {
    "stable_baselines3.common.policies": ("mlp_extractor.policy_net", "action_net", "Tanh"),
    "stable_baselines3.sac.policies": ("actor.latent_pi", "actor.mu", "ReLU"),
}


def load_expert(
    path: str | Path, task: ModuleType, seed: int, min_return: float | None = None
) -> Policy:
    """Checked against the task, whose own `min_return` is the default, and held in its bounds."""
    expert = read_archive(path) if zipfile.is_zipfile(path) else load_policy(path)
    columns = make_fleet(task).reset([0]).shape[1]
    if expert.state_size != columns:
        raise InputError(f"{path} reads {expert.state_size} state columns; the task has {columns}")
    if hasattr(task, "make_env") and (shape := task.make_env().action_space.shape) != (
        expert.action_size,
    ):
        raise InputError(f"{path} gives {expert.action_size} actions; the task takes {shape[0]}")
    bounds = task.ACTION_BOUNDS or (-np.inf, np.inf)
    usual = parameters_of(task.make_expert).get("min_return")
    return vetted(
        replace(expert, low=np.clip(expert.low, *bounds), high=np.clip(expert.high, *bounds)),
        Path(path).name,
        make_fleet(task),
        seed,
        steps=task.EPISODE_STEPS,
        episodes=TEST_EPISODES,
        min_return=(usual.default if usual else -np.inf) if min_return is None else min_return,
        advice="lower min_return or, if it reads scaled states, save it with its scaling",
    )


def read_archive(path: str | Path) -> Policy:
    """The model's deterministic action."""
    try:
        return _actor(path, *_contents(path))
    except InputError:
        raise
    except UnpicklingError:
        raise InputError(f"{path} holds more than tensors, and was not loaded") from None
    except _MALFORMED as error:
        raise InputError(f"{path} is no Stable-Baselines3 archive: {error!r}") from error


def _actor(path: str | Path, data: dict[str, Any], tensors: dict[str, Any]) -> Policy:
    module, settings = data["policy_class"].get("__module__"), data["policy_kwargs"]
    if module not in _ACTORS or "Box" not in data["action_space"][":type:"]:
        raise InputError(f"{path} is not a PPO or SAC model with continuous actions")
    hidden, last, usual = _ACTORS[module]
    is_sac = last == "actor.mu"
    if data.get("_last_original_obs") and not is_sac:  # SAC's archive does not tell.
        raise InputError(
            f"{path} was trained under VecNormalize, whose statistics the archive lacks: load "
            "both yourself, and save steadyhand.simulation.ppo.as_policy(model)"
        )
    activation = re.findall(r"\w+", settings.get("activation_fn", usual))[-1]
    if activation not in ("Tanh", "ReLU"):
        raise InputError(f"{path} uses {activation}; only Tanh and ReLU can be read")
    if "features_extractor_class" in settings or "Box" not in data["observation_space"][":type:"]:
        raise InputError(f"{path} has a features extractor; only MlpPolicy can be read")

    layers = [
        name.removesuffix("weight")
        for name in tensors
        if name.startswith((hidden, last)) and name.endswith("weight")
    ]
    low, high = (
        np.array(data["action_space"][x].strip("[]").split(), float) for x in ("low", "high")
    )
    fields: dict[str, Any] = {"low": low, "high": high}
    if is_sac or settings.get("squash_output"):
        middle, half = (high + low) / 2, (high - low) / 2
        # With state-dependent exploration, SAC clips its mean before the tanh.
        clip = settings.get("clip_mean", 2.0) if is_sac and data["use_sde"] else 0
        reach = half * np.tanh(clip or np.inf)
        fields = {"final_tanh": True, "action_offset": middle, "action_scale": half}
        fields |= {"low": middle - reach, "high": middle + reach}
    return Policy(
        tuple(tensors[f"{layer}weight"].double().numpy().T[None].copy() for layer in layers),
        tuple(tensors[f"{layer}bias"].double().numpy()[None] for layer in layers),
        activation.lower(),
        **fields,
    )


def _contents(path: str | Path) -> tuple[dict[str, Any], dict[str, Any]]:
    import torch  # A policy file needs none.

    with zipfile.ZipFile(path) as archive:
        if any(archive.getinfo(name).file_size > MOST_BYTES for name in ("data", "policy.pth")):
            raise InputError(f"{path} unpacks to more than {MOST_BYTES >> 20} MB")
        weights = io.BytesIO(archive.read("policy.pth"))
        return json.loads(archive.read("data")), torch.load(weights, "cpu", weights_only=True)
