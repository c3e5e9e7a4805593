"""All that lies between a policy and its log: the operator, the weather and the recorder.

    meant_t = π(s_{t-delay} − goal)
    hand_t  = lag·hand_{t-1} + (1 − lag)·meant_t
    a_t     = clip(hand_t + (1 + effort·|hand_t|)·ε_t + wind.hand·w_t, saturation)

A held key repeats `a_{t-1}` instead. The plant receives `a_t + wind.plant·w_t`, and the log holds
`a_t` beside what the sensors made of `s_t`. Every part is off by default, and any may be combined.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np

from steadyhand.errors import InputError
from steadyhand.policy import Policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.settings import check_keys, check_share, check_steps, is_number, numbers

PER_STATE = ("goal", "sensor_noise", "log_only")


@dataclass(frozen=True)
class Wind:
    """A slow force `w` of unit variance, in the units of an action. No log holds it."""

    pole: float = 0.95
    hand: float = 0.0
    plant: float = 0.0

    @property
    def noise(self) -> Noise:
        return Noise(ma=((1 - self.pole**2) ** 0.5,), ar=(self.pole,), stationary=True)


@dataclass(frozen=True)
class World:
    noise: Noise | None = None  # The wobble `ε`.
    delay: int = 0
    lag: float = 0.0
    saturation: tuple[float, ...] = ()  # The stick's stops, low and high.
    effort: float = 0.0
    held_keys: float = 0.0  # The chance that a step repeats the action before it.
    # The deviations of a hidden offset, drawn once an episode, from which the state is judged.
    goal: tuple[float, ...] = ()
    people: Mapping[str, Noise] = field(default_factory=dict)  # They take turns, each with an `ε`.
    wind: Wind | None = None
    sensor_noise: tuple[float, ...] = ()  # The deviations of white noise on the logged state.
    lost_frames: float = 0.0  # The chance that a row is missing from the log.
    # DML-IL's world (Shao et al., arXiv 2502.07656): the plant never feels `ε`. It is added to the
    # logged action, and the first action's `ε` to the logged state, with these weights.
    log_only: tuple[float, ...] = ()

    def __post_init__(self) -> None:
        for name in ("saturation", *PER_STATE):
            object.__setattr__(self, name, numbers(f"operator: {name}", getattr(self, name)))
        check_steps("operator: delay", self.delay)
        for name in ("lag", "held_keys", "lost_frames"):
            check_share(f"operator: {name}", getattr(self, name))
        if not (is_number(self.effort) and self.effort >= 0):
            raise InputError(f"operator: effort must be at least 0, not {self.effort!r}")
        stops = self.saturation
        if stops and not (len(stops) == 2 and stops[0] < stops[1]):
            raise InputError(f"operator: saturation must be [low, high], not {list(stops)}")

    @classmethod
    def from_config(cls, config: Mapping[str, Any]) -> Self:
        """Takes the keys of a `Noise`, and the other fields under `operator`.

        Each of the `people` gives the keys in which their noise differs.
        """
        process = dict(config)
        traits = dict(process.pop("operator", {}))
        check_keys("operator", traits, [each.name for each in fields(cls)][1:])
        if "wind" in traits:
            traits["wind"] = Wind(**traits["wind"])
        people = sorted(traits.pop("people", {}).items())
        noises = {name: Noise.from_config(process | own) for name, own in people}
        return cls(Noise.from_config(process), people=noises, **traits)

    @classmethod
    def of(cls, noise: Noise | Self | None) -> Self:
        """A bare noise is the world in which nothing else happens."""
        return cls(noise) if noise is None or isinstance(noise, Noise) else noise

    @property
    def truly_logged(self) -> Self:
        """The same episodes, with a log of every true state."""
        return replace(self, sensor_noise=(), lost_frames=0.0, log_only=(0.0,) * len(self.log_only))

    @property
    def deployed(self) -> Self:
        """What a policy meets in the operator's place: the noise and wind, but not their habits."""
        return replace(self.truly_logged, delay=0, lag=0.0, held_keys=0.0, goal=())

    @property
    def calm(self) -> Self:
        """Nothing but the stops."""
        return type(self)(saturation=self.saturation)

    def stopped(self, actions: np.ndarray | float) -> np.ndarray:
        low, high = self.saturation
        return np.clip(actions, low, high)

    def within_stops(self, policy: Policy) -> Policy:
        """No log tells what was meant beyond a stop, and no stick could do it."""
        if not self.saturation:
            return policy
        low, high = (self.stopped(side) for side in (policy.low, policy.high))
        return replace(policy, low=low, high=high)

    def person(self, episode: int) -> str:
        return list(self.people)[episode % len(self.people)]

    def noise_of(self, episode: int) -> Noise | None:
        return self.people[self.person(episode)] if self.people else self.noise

    def check_fits(self, states: int) -> None:
        pushes = [noise.push for noise in (self.noise, *self.people.values()) if noise]
        lists = [("noise: push", push) for push in pushes]
        lists += [(f"operator: {name}", getattr(self, name)) for name in PER_STATE]
        for key, values in lists:
            if len(values) not in (0, states):
                raise InputError(f"{key} needs one number for each of {states} states")
