"""Training an expert for a Gymnasium environment with Stable-Baselines3's PPO."""

import logging
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from gymnasium import Env
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env import VecNormalize

from steadyhand.policy import Policy
from steadyhand.seeds import derive_seed
from steadyhand.simulation.fleet import EnvFleet
from steadyhand.simulation.vetting import vetted

logger = logging.getLogger(__name__)

ENVIRONMENTS = 32
LEARNING_RATE = 1e-3  # Falls linearly to zero.
SETTINGS: dict[str, Any] = {"n_steps": 256, "batch_size": 256, "n_epochs": 5, "gamma": 0.995}

FOR_WALKERS: dict[str, Any] = {
    "gamma": 0.98,
    "gae_lambda": 0.92,
    "n_steps": 128,
    "batch_size": 512,
    "policy_kwargs": {"log_std_init": -1.0},
}


def train_expert(
    make_env: Callable[[], Env],
    seed: int,
    *,
    steps: int,
    min_return: float,
    test_episodes: int = 100,
    **settings: Any,
) -> Policy:
    """Train without noise; return the mean action, clipped to the environment's bounds.

    The environment must end its own episodes. `settings` go to `PPO`, over `SETTINGS`.
    """
    model, progress = learn(make_env, seed, steps, **settings)
    return vetted(
        replace(as_policy(model), info={"learning_curve": progress}),
        "PPO",
        EnvFleet(make_env),
        seed,
        steps=sys.maxsize,
        episodes=test_episodes,
        min_return=min_return,
        advice=f"give it more than {steps} steps, or another seed",
    )


def learn(
    make_env: Callable[[], Env], seed: int, steps: int, **settings: Any
) -> tuple[PPO, dict[str, list[float]]]:
    """The trained model and its learning curve."""
    settings = SETTINGS | settings
    fused_adam = {"optimizer_kwargs": {"fused": True, "eps": 1e-5}}  # The eps is PPO's default.
    settings["policy_kwargs"] = fused_adam | settings.get("policy_kwargs", {})
    # Observations are not clipped, so that their scaling folds into a plain policy exactly.
    envs = VecNormalize(
        make_vec_env(make_env, ENVIRONMENTS), gamma=settings["gamma"], clip_obs=np.inf
    )
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # Faster at this size, and sums come out the same on any core count.
    try:
        model = PPO(
            "MlpPolicy",
            envs,
            learning_rate=lambda remaining: LEARNING_RATE * max(remaining, 0.0),
            seed=derive_seed(seed, "ppo") % 2**31,
            device="cpu",
            **settings,
        )
        model.set_logger(Logger(folder=None, output_formats=[]))
        model.learn(steps, callback=(progress := _Progress(steps)))
    finally:
        torch.set_num_threads(threads)
    return model, progress.curve


def as_policy(model: PPO) -> Policy:
    """The model's deterministic action on raw states, as plain arrays."""
    modules = [*model.policy.mlp_extractor.policy_net, model.policy.action_net]
    layers = [module for module in modules if isinstance(module, torch.nn.Linear)]
    scaling: Any = model.get_vec_normalize_env()
    return Policy(
        weights=tuple(layer.weight.detach().double().numpy().T[None].copy() for layer in layers),
        biases=tuple(layer.bias.detach().double().numpy()[None] for layer in layers),
        activation=model.policy.activation_fn.__name__.lower(),
        state_offset=scaling.obs_rms.mean,
        state_scale=np.sqrt(scaling.obs_rms.var + scaling.epsilon),
        low=scaling.action_space.low.astype(np.float64),
        high=scaling.action_space.high.astype(np.float64),
    )


class _Progress(BaseCallback):
    """Records the loss of each update, and the recent return of the exploring policy."""

    def __init__(self, steps: int) -> None:
        super().__init__()
        self._steps = steps
        self.curve: dict[str, list[float]] = {"step": [], "return": [], "loss": []}

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        if not self.model.ep_info_buffer:
            return
        recent = float(np.mean([episode["r"] for episode in self.model.ep_info_buffer]))
        loss = float(self.logger.name_to_value["train/loss"])
        for name, value in (("step", self.num_timesteps), ("return", recent), ("loss", loss)):
            self.curve[name].append(value)
        logger.info(
            "step %d of %d: return %.1f, loss %.4f", self.num_timesteps, self._steps, recent, loss
        )

    def _on_training_end(self) -> None:
        self._on_rollout_start()
