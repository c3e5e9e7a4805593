"""Simulated logs for measuring the audit: clean ones that look suspicious, and faults to add."""

from dataclasses import dataclass, replace

import diagnosis_systems as systems
import numpy as np

from steadyhand.demonstrations import Demonstrations
from steadyhand.simulation.noise import Noise

Rng = np.random.Generator
NOISES = [
    {"std": 0.7},
    {"std": 0.1},
    {"horizon": 1, "std": 0.7},
    {"horizon": 10, "std": 0.7},
    {"ar": [0.8], "std": 0.7},
    {"ar": [0.9], "std": 0.3, "shared": True},
]


def bouncing_ball(rng: Rng) -> systems.System:
    bounce = rng.uniform(0, 0.9)

    def step(s, u):
        speed = s[:, 1] + 0.05 * (u[:, 0] - 3)
        height = s[:, 0] + 0.05 * speed
        return np.column_stack([np.maximum(height, -2), np.where(height < -2, -bounce, 1) * speed])

    return systems.System(step, lambda s: -0.5 * s[:, :1] - 0.1 * s[:, 1:], np.array([0.5, 1]))


def force_sensor(rng: Rng) -> systems.System:
    """The ball again, with a noisy column that holds each impact."""
    ball = bouncing_ball(rng)

    def step(s, u):
        moved = ball.step(s, u)
        impact = (moved[:, 1] - s[:, 1]) * (moved[:, 0] == -2)
        return np.column_stack([moved, 20 * impact + 0.1 * rng.normal(size=len(s))])

    return systems.System(step, lambda s: ball.expert(s[:, :2]), np.array([0.5, 1, 0.1]))


def sticky_slider(rng: Rng) -> systems.System:
    """Friction holds it until the push is large enough, and walls stop it."""
    grip, n = rng.uniform(0.1, 0.8), rng.integers(1, 3)
    return systems.System(
        lambda s, u: np.clip(s + 0.2 * u * (np.abs(u) > grip), -1.5, 1.5), lambda s: -s, np.ones(n)
    )


def integrator(rng: Rng) -> systems.System:
    n, dt = rng.integers(1, 4), rng.choice([0.1, 1])
    gain = rng.uniform(0.3, 0.9)
    noise = rng.choice([0, 0.05, 0.2]) * dt
    return systems.System(lambda s, u: s + dt * u, lambda s: -gain * s, np.ones(n), noise)


SMOOTH = (*systems.LINEAR, *systems.NONLINEAR, integrator)


@dataclass(frozen=True)
class World:
    """A family of plants, and what is odd about the operator or the sensors."""

    makers: tuple = SMOOTH
    noises: tuple = tuple(NOISES)
    delay: int = 0
    lag: float = 0.0
    actuator: int = 0  # Steps before an action reaches the plant.
    stop: float = np.inf
    hold: float = 0.0  # The chance that the last action is kept.
    keys: bool = False  # Actions are -1, 0 or 1.
    gust: float = 0.0  # How far the noise's draws push the state.
    wind: float = 0.0
    kicks: float = 0.0  # The chance of a rare, large push.
    tails: float = 100.0  # Degrees of freedom of the process noise.
    sensor: float = 0.0
    resolution: float = 0.0
    people: bool = False  # Each episode has its own offset and level of noise.
    episodes: tuple[int, int] = (10, 50)
    steps: tuple[int, int] = (50, 199)

    def record(self, rng: Rng) -> Demonstrations:
        system = self.makers[rng.integers(len(self.makers))](rng)
        episodes, steps = (
            rng.integers(*each, endpoint=True) for each in (self.episodes, self.steps)
        )
        state = system.start_std * rng.normal(size=(episodes, len(system.start_std)))
        hand = action = np.zeros_like(system.expert(state))
        noise = np.zeros((steps, *hand.shape))
        if config := self.noises[rng.integers(len(self.noises))]:
            process = Noise.from_config(config)
            noise = np.stack([process.sample(rng, steps, hand.shape[1]) for _ in state], axis=1)
        if self.people:
            noise = noise * rng.choice([0.3, 1, 3], (episodes, 1)) + rng.normal(0, 0.5, hand.shape)
        direction, wind = rng.normal(size=state.shape[1]), np.zeros((episodes, 1))
        intents, states, actions = [hand] * self.delay, [], []
        for t in range(steps):
            wind = 0.95 * wind + self.wind * rng.normal(size=wind.shape)
            draw = noise[t, :, :1] - 0.8 * noise[t - 1, :, :1] * (t > 0)
            state = state + (self.gust * draw + 0.1 * wind) * direction
            intents.append(system.expert(state))
            hand = self.lag * hand + (1 - self.lag) * intents[t]
            fresh = np.clip(hand + noise[t] + wind, -self.stop, self.stop)
            fresh = np.clip(fresh.round(), -1, 1) if self.keys else fresh
            action = np.where(rng.random((episodes, 1)) < self.hold * (t > 0), action, fresh)
            states.append(state + self.sensor * rng.normal(size=state.shape))
            actions.append(action)
            applied = actions[max(t - self.actuator, 0)]
            kicked = rng.random((episodes, 1)) < self.kicks
            push = system.disturbance * rng.standard_t(self.tails, state.shape)
            state = system.step(state, applied) + push + kicked * rng.normal(0, 0.5, state.shape)
        seen = np.stack(states, axis=1)[..., system.logged or slice(None)]
        if self.resolution:
            seen = (seen / self.resolution).round() * self.resolution
        return Demonstrations.from_episodes(zip(seen, np.stack(actions, axis=1), strict=True))


def pause(demos: Demonstrations, rng: Rng) -> Demonstrations:
    """In mid-task the operator lets go, and the plant waits."""
    episodes = []
    for states, actions in demos:
        at = np.full(rng.integers(5, 40) * rng.integers(2), rng.integers(10, len(states) - 10))
        episodes.append((np.insert(states, at, states[at], 0), np.insert(actions, at, 0, 0)))
    return Demonstrations.from_episodes(episodes)


_HEAVY = tuple(each | {"degrees_of_freedom": 3} for each in NOISES)
_ANY = (*NOISES, None)
CLEAN = {
    "plain": World().record,
    "no noise": World(noises=(None,)).record,
    "1 to 7 episodes": World(noises=_ANY, episodes=(1, 7)).record,
    "heavy tails": World(noises=_HEAVY, tails=3).record,
    "rare kicks": World(kicks=0.01).record,
    "strongly correlated noise": World(noises=({"ar": [0.99], "std": 0.7},)).record,
    "held noise": World(noises=({"hold": 8, "std": 0.7},)).record,
    "contacts": World((bouncing_ball, force_sensor), _ANY).record,
    "friction and walls": World((sticky_slider,), _ANY).record,
    "bang-bang": World((systems.relay,), _ANY).record,
    "hidden goal or speed": World((systems.hidden_goal, systems.hidden_speed), _ANY).record,
    "unmoved state": World((systems.unmoved_state, systems.memoryless_state), _ANY).record,
    "a pause in mid-task": lambda rng: pause(World().record(rng), rng),
    "saturation": World(stop=0.6).record,
    "held actions": World(hold=0.7).record,
    "keyboard": World(hold=0.7, keys=True).record,
    "delay": lambda rng: World(delay=rng.integers(1, 5), stop=3).record(rng),
    "slow actuator": lambda rng: World(actuator=rng.integers(1, 4), stop=3).record(rng),
    "lag": World(lag=0.6).record,
    "gusts": lambda rng: World(gust=rng.uniform(0.05, 0.3)).record(rng),
    "wind": World(wind=0.1).record,
    "sensor noise": World(sensor=0.1).record,
    "coarse sensors": World(noises=_ANY, resolution=0.05, hold=0.5).record,
    "several people": World(people=True).record,
    "all of an operator": World(delay=2, lag=0.5, stop=1, sensor=0.03, people=True).record,
}


def _with_cells(demos, rng, role, count, value):
    table = getattr(demos, role).copy()
    column, rows = rng.integers(table.shape[1]), rng.choice(len(table), count, replace=False)
    table[rows, column] = value(table[rows, column], table[:, column].std())
    return replace(demos, **{role: table})


def _rows(demos, copies):
    rows = np.repeat(np.arange(len(demos.states)), copies)
    return demos.regroup(rows, np.bincount(demos.episode_of_row[rows]))


def _idle(demos, rng):
    at = [0, -1][rng.integers(2)]
    copies = np.ones(len(demos.states), int)
    copies[(demos.starts + at) % len(copies)] = 30
    padded = _rows(demos, copies)
    return replace(padded, actions=padded.actions * (np.repeat(copies, copies) == 1)[:, None])


def _stale(demos, fresh, columns=slice(None)):
    last = np.maximum.accumulate(np.arange(len(fresh)) * (fresh | (demos.step_of_row == 0)))
    states = demos.states.copy()
    states[:, columns] = states[last][:, columns]
    return replace(demos, states=states)


def _in_some_episodes(demos, rng, role, factor):
    table = getattr(demos, role).copy()
    chosen = rng.choice(len(demos), rng.integers(1, len(demos) // 2 + 1), replace=False)
    table[np.isin(demos.episode_of_row, chosen), rng.integers(table.shape[1])] *= factor
    return replace(demos, **{role: table})


def _chance(demos, rng, share):
    return rng.random(len(demos.states)) < share


# Each fault's name, the kind of finding that it should get, and how it is made.
FAULTS = {
    "one sentinel in a state": (
        "glitch",
        lambda d, rng: _with_cells(d, rng, "states", 1, lambda *_: 999),
    ),
    "50 sentinels in an action": (
        "glitch",
        lambda d, rng: _with_cells(d, rng, "actions", 50, lambda *_: -99),
    ),
    "10 spikes of 5 deviations": (
        "glitch",
        lambda d, rng: _with_cells(d, rng, "states", 10, lambda x, spread: x + 5 * spread),
    ),
    "50 dropouts to zero": (
        "glitch",
        lambda d, rng: _with_cells(d, rng, "states", 50, lambda *_: 0),
    ),
    "idle ends": ("idle", _idle),
    "a tenth of rows twice": ("repeated_rows", lambda d, rng: _rows(d, 1 + _chance(d, rng, 0.1))),
    "one sensor at a quarter rate": ("stale", lambda d, _: _stale(d, d.step_of_row % 4 == 0, [0])),
    "a fifth of states stale": ("stale", lambda d, rng: _stale(d, _chance(d, rng, 0.8))),
    "a tenth of rows lost, no clock": ("lost_rows", lambda d, rng: _rows(d, _chance(d, rng, 0.9))),
    "all episodes in one": ("reset", lambda d, _: replace(d, lengths=[len(d.states)])),
    "action beside the next state": (
        "shift",
        lambda d, _: Demonstrations.from_episodes((s[1:], a[:-1]) for s, a in d),
    ),
    "a state column in degrees": (
        "units",
        lambda d, rng: _in_some_episodes(d, rng, "states", 57.3),
    ),
    "an action flipped": ("polarity", lambda d, rng: _in_some_episodes(d, rng, "actions", -1)),
}
