"""Small control systems with known experts, for measuring the diagnosis.

Each maker draws one system from a family. All episodes of a log are stepped together.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import solve_discrete_are

from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.simulation.hands import Hands
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.world import World

Rng = np.random.Generator


@dataclass(frozen=True)
class System:
    step: Callable[[np.ndarray, np.ndarray], np.ndarray]
    expert: Callable[[np.ndarray], np.ndarray]
    start_std: np.ndarray
    disturbance: float | np.ndarray = 0.0  # The standard deviation of white process noise.
    logged: slice | None = None  # The state columns that reach the log, if not all.

    def demonstrate(
        self, noise: Noise | None, episodes: int, steps: int, rng: Rng
    ) -> Demonstrations:
        state = self.start_std * rng.normal(size=(episodes, len(self.start_std)))
        dims = self.expert(state).shape[1]
        states, actions = (
            np.empty((episodes, steps, state.shape[1])),
            np.zeros((episodes, steps, dims)),
        )
        if noise:
            actions += [noise.sample(rng, steps, dims) for _ in range(episodes)]
        for t in range(steps):
            states[:, t] = state
            actions[:, t] += self.expert(state)
            state = self.step(state, actions[:, t]) + self.disturbance * rng.normal(
                size=state.shape
            )
        return self._log(states, actions)

    def operate(self, world: World, episodes: int, steps: int, rng: Rng) -> Demonstrations:
        """The expert's intent, carried out by the world's operator and in its wind."""
        state = self.start_std * rng.normal(size=(episodes, len(self.start_std)))
        sized = Policy.linear(np.zeros((self.expert(state).shape[1], state.shape[1])), 0.0)
        hands, rows = Hands(world, sized, episodes, steps, int(rng.integers(2**31))), []
        for t in range(steps):
            action, felt = hands.act(np.arange(episodes), t, self.expert(state))
            rows.append((state, action))
            state = self.step(state, felt) + self.disturbance * rng.normal(size=state.shape)
        return self._log(*(np.stack(each, 1) for each in zip(*rows, strict=True)))

    def _log(self, states: np.ndarray, actions: np.ndarray) -> Demonstrations:
        logged = states[..., self.logged or slice(None)]
        return Demonstrations.from_episodes(zip(logged, actions, strict=True))


def _regulator(a: np.ndarray, b: np.ndarray, effort: float) -> np.ndarray:
    cost = effort * np.eye(b.shape[1])
    value = solve_discrete_are(a, b, np.eye(len(a)), cost)
    return -np.linalg.solve(cost + b.T @ value @ b, b.T @ value @ a)


def _maybe(rng: Rng, largest: float) -> float:
    """Half the systems are deterministic."""
    return rng.integers(2) * rng.uniform(0.1, 1) * largest


def _random_plant(rng: Rng, n: int, m: int) -> tuple[np.ndarray, np.ndarray]:
    dt = rng.uniform(0.05, 0.3)
    a = np.eye(n) + dt * rng.normal(size=(n, n)) / np.sqrt(n)
    return a * rng.uniform(0.85, 0.99) / np.abs(np.linalg.eigvals(a)).max(), dt * rng.normal(
        size=(n, m)
    )


def double_integrator(rng: Rng) -> System:
    a, b = np.array([[1, 0.1], [0, 1]]), np.array([[0.005], [0.1]])
    gain = _regulator(a, b, 0.1)
    return System(
        lambda s, u: s @ a.T + u @ b.T, lambda s: s @ gain.T, np.ones(2), _maybe(rng, 0.05)
    )


def random_linear(rng: Rng) -> System:
    n = rng.integers(1, 7)
    a, b = _random_plant(rng, n, rng.integers(1, min(n, 3) + 1))
    gain = _regulator(a, b, 10 ** rng.uniform(-1, 0.5))
    return System(
        lambda s, u: s @ a.T + u @ b.T, lambda s: s @ gain.T, np.ones(n), _maybe(rng, 0.2)
    )


def pendulum(rng: Rng) -> System:
    """Held at the bottom by a torque that saturates."""
    dt, stiffness, limit = rng.uniform(0.05, 0.1), rng.uniform(2, 6), rng.uniform(1, 2)

    def step(s: np.ndarray, u: np.ndarray) -> np.ndarray:
        speed = s[:, 1] + dt * (-4 * np.sin(s[:, 0]) - 0.2 * s[:, 1] + 2 * u[:, 0])
        return np.column_stack([s[:, 0] + dt * speed, speed])

    def expert(s: np.ndarray) -> np.ndarray:
        return np.clip(-stiffness * np.sin(s[:, :1]) - 1.5 * s[:, 1:], -limit, limit)

    return System(step, expert, np.array([1.2, 1.0]), _maybe(rng, 0.1))


def van_der_pol(rng: Rng) -> System:
    """A limit cycle, so the expert's curvature matters for the whole episode."""

    def step(s: np.ndarray, u: np.ndarray) -> np.ndarray:
        x, v = s.T
        speed = v + 0.1 * (2 * np.tanh(1 - x**2) * v - x + u[:, 0])
        return np.column_stack([x + 0.1 * speed, speed])

    def expert(s: np.ndarray) -> np.ndarray:
        return np.sin(2 * s[:, :1]) - np.tanh(2 * s[:, 1:]) + 0.5 * np.tanh(s[:, :1] * s[:, 1:])

    return System(step, expert, np.ones(2), _maybe(rng, 0.1))


def drone(rng: Rng) -> System:
    """A planar rotorcraft whose motors and expert both saturate."""
    dt, sharpness = rng.uniform(0.02, 0.06), rng.uniform(1, 3)

    def step(s: np.ndarray, u: np.ndarray) -> np.ndarray:
        thrust, torque = np.clip(u, -1, 1).T
        lift = 3 + 2 * thrust
        push = np.column_stack([-lift * np.sin(s[:, 2]), lift * np.cos(s[:, 2]) - 3, 6 * torque])
        speed = s[:, 3:] + dt * (push - 0.3 * s[:, 3:])
        return np.column_stack([s[:, :3] + dt * speed, speed])

    def expert(s: np.ndarray) -> np.ndarray:
        lean = np.clip(0.3 * s[:, 0] + 0.5 * s[:, 3], -0.4, 0.4)
        wish = np.column_stack([-s[:, 1] - s[:, 4], 2 * (lean - s[:, 2]) - 0.8 * s[:, 5]])
        return np.clip(sharpness * wish, -1, 1)

    return System(step, expert, np.array([1, 1, 0.2, 0.5, 0.5, 0.2]), _maybe(rng, 0.03))


def random_network(rng: Rng) -> System:
    """A regulator plus a random network, clipped: curved in every direction of the state."""
    n, m = rng.integers(2, 7), rng.integers(1, 3)
    a, b = _random_plant(rng, n, m)
    gain = _regulator(a, b, 0.5)
    first = rng.normal(size=(n, 16)) * rng.uniform(1, 3) / np.sqrt(n)
    bias, second = rng.normal(size=16), rng.normal(size=(16, m)) / 4

    def expert(s: np.ndarray) -> np.ndarray:
        return np.clip(s @ gain.T + np.tanh(s @ first + bias) @ second, -1.5, 1.5)

    return System(lambda s, u: s @ a.T + u @ b.T, expert, np.ones(n), _maybe(rng, 0.2))


def relay(rng: Rng) -> System:
    """Nearly bang-bang, so the action chatters along a line that a smooth fit cannot follow."""
    plant = double_integrator(rng)
    return replace(plant, expert=lambda s: np.clip(100 * plant.expert(s), -1, 1))


def hidden_goal(rng: Rng) -> System:
    """The expert steers to a goal that differs by episode and is not logged."""
    plant = rng.choice([double_integrator, pendulum, drone])(rng)
    n = len(plant.start_std)
    return System(
        lambda s, u: np.column_stack([plant.step(s[:, :n], u), s[:, n]]),
        lambda s: plant.expert(s[:, :n] - np.outer(s[:, n], np.eye(n)[0])),
        np.append(plant.start_std, 1.0),
        np.append(np.full(n, plant.disturbance), 0.0),
        slice(n),
    )


def hidden_speed(rng: Rng) -> System:
    """The expert damps a speed, but only positions are logged."""
    plant = rng.choice([double_integrator, pendulum, drone])(rng)
    positions = len(plant.start_std) // 2
    disturbance = np.repeat([0.0, plant.disturbance], positions)
    return System(plant.step, plant.expert, plant.start_std, disturbance, slice(positions))


def unmoved_state(rng: Rng, persistence: float | None = None) -> System:
    """The state goes its own way, whatever the action."""
    plant = rng.choice([random_linear, random_network])(rng)
    keep = rng.uniform(0.8, 0.97) if persistence is None else persistence
    return System(lambda s, _: keep * s, plant.expert, plant.start_std, np.sqrt(1 - keep**2))


def memoryless_state(rng: Rng) -> System:
    """No earlier state says anything about the present one, so every instrument is weak."""
    return unmoved_state(rng, persistence=0.0)


LINEAR = (double_integrator, random_linear)
NONLINEAR = (pendulum, van_der_pol, drone, random_network)
