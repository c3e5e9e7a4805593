"""Small simulated worlds in which a known intent is carried out by an imperfect operator."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from steadyhand import Demonstrations

FLAWS = (
    "white",
    "plain",
    "gust",
    "wind",
    "tones",
    "sensor",
    "saturation",
    "delay",
    "lag",
    "effort",
    "held",
    "lost",
    "mixed",
    "goal",
    "several",
)


@dataclass(frozen=True)
class System:
    intent: Callable
    step: Callable
    pushed: np.ndarray  # (m, n): the state columns that a gust on each action moves.


def _pendulum(states, actions):
    angle, speed = states.T
    speed = speed + 0.1 * (np.sin(angle) - 0.1 * speed + 2 * actions[:, 0])
    return np.c_[angle + 0.1 * speed, speed]


def _carts(states, actions):
    places, speeds = states[:, :2], states[:, 2:]
    speeds = speeds + 0.1 * (1.5 * actions - 0.2 * speeds + 0.4 * np.sin(places[:, ::-1]))
    return np.c_[places + 0.1 * speeds, speeds]


_CART_GAIN = np.array([[-1.5, 0.3, -1.2, 0], [-0.3, -1, 0, -1.4]])
SYSTEMS = {
    "pendulum": System(
        lambda s: -2 * np.tanh(s[:, :1]) - 1.2 * s[:, 1:] + 0.3 * np.sin(2 * s[:, :1]),
        _pendulum,
        np.eye(2)[1:],
    ),
    "carts": System(lambda s: 2 * np.tanh(s @ _CART_GAIN.T / 2), _carts, np.eye(4)[2:]),
    "tank": System(lambda s: -1.5 * s, lambda s, a: 0.98 * s + 0.15 * a, np.eye(1)),
}


def demonstrate(system, flaw, seed, episodes=60, steps=120, wobble=0.7):
    """AR(1) wobble at 0.8, and the named flaw on top."""
    random = np.random.default_rng(seed)
    flaws = {"delay", "lag", "saturation", "effort", "sensor"} if flaw == "several" else {flaw}
    actions_shape, states_shape = ((episodes, size) for size in system.pushed.shape)
    pole = {"white": 0, "mixed": np.resize([0.5, 0.8, 0.95], (episodes, 1))}.get(flaw, 0.8)
    state = 0.8 * random.normal(size=states_shape)
    noise, wind, goal = random.normal(size=(3, *actions_shape))
    phases = 7 * np.stack([wind, goal], axis=2)
    hand = action = system.intent(state)
    meant, states, actions = [], [], []
    for step in range(steps):
        draw, gust = random.normal(size=(2, *actions_shape))
        noise = pole * noise + np.sqrt(1 - pole**2) * draw
        wind = 0.95 * wind + 0.312 * gust
        meant.append(system.intent(state))
        lag = 0.6 * ("lag" in flaws)
        hand = lag * hand + (1 - lag) * meant[max(step - 2 * ("delay" in flaws), 0)]
        size = wobble * (0.5 + 0.5 * np.abs(hand) if "effort" in flaws else 1)
        moved = hand + size * noise + 0.5 * wind * (flaw == "wind") + 0.6 * goal * (flaw == "goal")
        moved = moved.clip(-1.3, 1.3) if "saturation" in flaws else moved
        keeps = (random.random((episodes, 1)) < 0.7) & (flaw == "held")
        action = np.where(keeps, action, moved)
        states.append(state + 0.1 * random.normal(size=states_shape) * ("sensor" in flaws))
        actions.append(action)
        push = 0.08 * draw * (flaw == "gust") + 0.06 * wind * (flaw == "wind")
        push += 0.1 * np.sin(step * np.array([0.06, 0.15]) + phases).sum(2) * (flaw == "tones")
        jolt = 0.02 * random.normal(size=states_shape) + push @ system.pushed
        state = (system.step(state, action) + jolt).clip(-8, 8)
    kept = random.random((episodes, steps)) >= 0.1 * (flaw == "lost")
    return Demonstrations(
        np.stack(states, 1)[kept], np.stack(actions, 1)[kept], kept.sum(1), ticks=kept.nonzero()[1]
    )
