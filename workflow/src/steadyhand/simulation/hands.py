"""The operators of a fleet of episodes: the equations of `world.py`, one step at a time."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.simulation.lockstep import PerfectHands
from steadyhand.simulation.world import World


class Hands(PerfectHands):
    """All luck is drawn ahead, each kind from its own stream, so adding a part moves no other."""

    def __init__(
        self, world: World, policy: Policy, episodes: int, steps: int, *identity: int | str
    ) -> None:
        """`identity` names the random streams: a seed and a purpose."""
        states, actions = policy.state_size, policy.action_size
        shape = episodes, steps, states
        world.check_fits(states)
        self._world, self._shape, self._identity = world, shape, identity
        self._wobble = np.zeros((episodes, steps, actions))
        for episode in range(episodes):
            if noise := world.noise_of(episode):
                rng = stream(*identity, episode, "noise")
                self._wobble[episode], pushes = noise.sample_with_pushes(rng, steps, actions)
                if noise.push:
                    self.pushes = np.zeros(shape) if self.pushes is None else self.pushes
                    self.pushes[episode] = pushes
        if wind := world.wind:
            noise = wind.noise
            self._wind = self._draw("wind", lambda rng: noise.sample(rng, steps, actions))
        if world.goal:
            self._goals = self._draw("goal", lambda rng: rng.standard_normal(states)) * world.goal
        if world.held_keys:
            self._held = self._draw("held keys", lambda rng: rng.random(steps) < world.held_keys)
        self._meant = np.zeros((episodes, world.delay + 1, actions))
        self._hand, self._moved = np.zeros((2, episodes, actions))

    def see(self, running: np.ndarray, states: np.ndarray) -> np.ndarray:
        return states - self._goals[running] if self._world.goal else states

    def act(
        self, running: np.ndarray, step: int, meant: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        world = self._world
        hand = self._react(running, step, meant)
        wobble = self._wobble[running, step]
        if world.effort:
            wobble = wobble * (1 + world.effort * np.abs(hand))
        moved = hand if world.log_only else hand + wobble
        if world.wind:
            moved = moved + world.wind.hand * self._wind[running, step]
        if world.saturation:
            moved = world.stopped(moved)
        if world.held_keys:
            if step:
                moved = np.where(self._held[running, step, None], self._moved[running], moved)
            self._moved[running] = moved
        felt = moved + world.wind.plant * self._wind[running, step] if world.wind else moved
        return moved + wobble if world.log_only else moved, felt

    def record(self, truth: Demonstrations) -> Demonstrations:
        world, (_, steps, states) = self._world, self._shape
        rows = truth.episode_of_row, truth.step_of_row
        log = truth
        if world.sensor_noise:
            errors = self._draw("sensors", lambda rng: rng.standard_normal((steps, states)))
            log = replace(log, states=log.states + errors[rows] * world.sensor_noise)
        if world.log_only:
            log = replace(log, states=log.states + self._wobble[rows][:, :1] * world.log_only)
        if world.people:
            log = replace(log, groups=tuple(map(world.person, range(len(log)))))
        if world.lost_frames:
            kept = self._draw("lost frames", lambda rng: rng.random(steps) >= world.lost_frames)
            kept[:, 0] = True  # An episode begins with its first logged row.
            chosen = np.flatnonzero(kept[rows])
            lengths = np.bincount(truth.episode_of_row[chosen])
            log = replace(log, ticks=truth.step_of_row).regroup(chosen, lengths)
        return log

    def _react(self, running: np.ndarray, step: int, meant: np.ndarray) -> np.ndarray:
        """Before an episode, the operator has long been looking at its first state."""
        delay, lag = self._world.delay, self._world.lag
        if delay:
            self._meant[running, step % (delay + 1)] = meant
            meant = self._meant[running, max(step - delay, 0) % (delay + 1)]
        if lag:
            meant = lag * self._hand[running] + (1 - lag) * meant if step else meant
            self._hand[running] = meant
        return meant

    def _draw(self, kind: str, draw: Callable[[np.random.Generator], np.ndarray]) -> np.ndarray:
        episodes = range(self._shape[0])
        return np.array([draw(stream(*self._identity, episode, kind)) for episode in episodes])
