"""The appendix's LunarLander: no legs, no engine dispersion and one fixed terrain.

The state is (x, y, x speed, y speed, angle, spin), scaled as in Gymnasium. Without legs these six
numbers are the whole state, so a flight can be restarted from any logged row.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import Box2D
import numpy as np
from gymnasium import Env, spaces
from gymnasium.envs.box2d import lunar_lander as stock
from gymnasium.utils import EzPickle
from numpy.typing import ArrayLike

from steadyhand.policy import Policy
from steadyhand.simulation import lander_geometry as geometry
from steadyhand.simulator import Simulator

ACTION_BOUNDS = (-1.0, 1.0)
EPISODE_STEPS = 1000
SOFT_LANDING_SPEED = 0.05

X_ORIGIN, Y_ORIGIN = geometry.ORIGIN
X_UNIT, Y_UNIT = geometry.METRES_PER_UNIT
X_SPEED_UNIT, Y_SPEED_UNIT, SPIN_UNIT = stock.FPS / X_UNIT, stock.FPS / Y_UNIT, stock.FPS / 20
START = (0.0, (stock.VIEWPORT_H / stock.SCALE - Y_ORIGIN) / Y_UNIT, 0.0, 0.0, 0.0, 0.0)

# As in Gymnasium, an engine's impulse is its power times its distance from the body's origin.
MAIN_OFFSET = stock.MAIN_ENGINE_Y_LOCATION / stock.SCALE
MAIN_IMPULSE = MAIN_OFFSET * stock.MAIN_ENGINE_POWER
SIDE_OFFSET = stock.SIDE_ENGINE_AWAY / stock.SCALE
SIDE_IMPULSE = SIDE_OFFSET * stock.SIDE_ENGINE_POWER
# Gymnasium uses two heights for the side engine, one in x and one in y.
SIDE_HEIGHT_X, SIDE_HEIGHT_Y = 17 / stock.SCALE, stock.SIDE_ENGINE_HEIGHT / stock.SCALE


def make_env() -> Lander:
    return Lander()


def make_simulator() -> Simulator:
    return Lander().simulate


def make_expert(
    seed: int, *, steps: int = 3_000_000, min_return: float = 200.0, test_episodes: int = 100
) -> Policy:
    from steadyhand.simulation.ppo import train_expert  # Only training needs torch.

    return train_expert(
        make_env, seed, steps=steps, min_return=min_return, test_episodes=test_episodes
    )


class Lander(stock.LunarLander):
    """Gymnasium's continuous lander, whose constants, action space and rendering it keeps.

    `reset` and `step` are replaced, since Gymnasium's have the legs and the dispersion built in.
    They work on Python floats, which Box2D needs and which are faster than NumPy at this size.
    """

    def __init__(self, render_mode: str | None = None) -> None:
        super().__init__(render_mode, continuous=True)
        EzPickle.__init__(self, render_mode)
        # Box2D caps a step at 2 m and a quarter turn, so no episode leaves these bounds.
        self.observation_space = spaces.Box(-2000.0, 2000.0, (6,), np.float32)
        self.world.contactListener = self._sensor = _GroundSensor()
        self._build_terrain()
        self._body = self.world.CreateDynamicBody(allowSleep=False)  # Its timer is hidden state.
        self._body.CreatePolygonFixture(
            vertices=geometry.BODY_METRES.tolist(), density=5.0, friction=0.1
        )
        self._body.color1, self._body.color2 = (128, 102, 230), (77, 77, 128)
        self.drawlist = [self._body]

    def _build_terrain(self) -> None:
        corners = geometry.TERRAIN_METRES.tolist()
        ground, top = self.world.CreateStaticBody(), stock.VIEWPORT_H / stock.SCALE
        self.sky_polys = []
        for left, right in pairwise(corners):
            ground.CreateEdgeFixture(vertices=[left, right], friction=0.1)
            self.sky_polys.append([left, right, (right[0], top), (left[0], top)])
        (self.helipad_x1, self.helipad_y), (self.helipad_x2, _) = corners[4], corners[6]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        Env.reset(self, seed=seed)
        self._place(START)
        force = self.np_random.uniform(-stock.INITIAL_RANDOM, stock.INITIAL_RANDOM, 2)
        self._body.ApplyForceToCenter(force.tolist(), True)
        self._steps, self._shaping = -1, 0.0  # The step that applies the force does not count.
        return self.step((0.0, 0.0))[0], {}

    def set_state(self, state: ArrayLike) -> None:
        """Continue the episode from `state`, with no memory of earlier contacts."""
        numbers = np.asarray(state, dtype=np.float64).tolist()
        self._place(numbers)
        self._shaping = _shaping(numbers)

    def step(self, action: ArrayLike) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        state, fuel = self._fly(*np.asarray(action).tolist())
        previous, self._shaping = self._shaping, _shaping(state)
        self._steps += 1
        reward = self._shaping - previous - fuel
        touched, out_of_time = self._sensor.touched, self._steps >= EPISODE_STEPS
        terminated = touched or abs(state[0]) >= 1.0
        if terminated or out_of_time:
            reward = 100.0 if touched and abs(state[3]) < SOFT_LANDING_SPEED else -100.0
        if self.render_mode == "human":
            self.render()
        return np.array(state, np.float32), reward, terminated, out_of_time, {}

    def simulate(self, states: np.ndarray, actions: np.ndarray) -> np.ndarray:
        """One step from each row. No row depends on those before it."""
        next_states = np.empty((len(states), 6))
        for row, (state, action) in enumerate(zip(states, actions, strict=True)):
            self._place(state.tolist())
            next_states[row] = self._fly(*action.tolist())[0]
        return next_states

    def _place(self, state: Sequence[float]) -> None:
        x, y, x_speed, y_speed, angle, spin = state
        self._pose = X_ORIGIN + x * X_UNIT, Y_ORIGIN + y * Y_UNIT, angle
        body = self._body
        body.active = False  # Drops the body's contacts, with the impulses that they remember.
        body.transform = self._pose[:2], angle
        body.active = True
        self.world.contactManager.FindNewContacts()
        body.linearVelocity = x_speed * X_SPEED_UNIT, y_speed * Y_SPEED_UNIT
        body.angularVelocity = spin * SPIN_UNIT
        self._sensor.touched = False

    def _fly(self, main: float, side: float) -> tuple[Sequence[float], float]:
        """Fire the engines and advance the world. Returns the state and the cost of the fuel."""
        body, fuel = self._body, 0.0
        x, y, angle = self._pose
        sin, cos = math.sin(angle), math.cos(angle)
        if main > 0.0:
            power = 0.5 + 0.5 * main if main < 1.0 else 1.0
            impulse = MAIN_IMPULSE * power
            nozzle = x + sin * MAIN_OFFSET, y - cos * MAIN_OFFSET
            body.ApplyLinearImpulse((-sin * impulse, cos * impulse), nozzle, True)
            fuel += 0.3 * power
        if (power := abs(side)) > 0.5:
            power = power if power < 1.0 else 1.0
            impulse = math.copysign(SIDE_IMPULSE * power, side)
            away = math.copysign(SIDE_OFFSET, side)
            nozzle = x - cos * away - sin * SIDE_HEIGHT_X, y - sin * away + cos * SIDE_HEIGHT_Y
            body.ApplyLinearImpulse((cos * impulse, sin * impulse), nozzle, True)
            fuel += 0.03 * power
        self.world.Step(1 / stock.FPS, 180, 60)

        position, velocity = body.position, body.linearVelocity
        self._pose = x, y, angle = position.x, position.y, body.angle
        state = (
            (x - X_ORIGIN) / X_UNIT,
            (y - Y_ORIGIN) / Y_UNIT,
            velocity.x / X_SPEED_UNIT,
            velocity.y / Y_SPEED_UNIT,
            angle,
            body.angularVelocity / SPIN_UNIT,
        )
        return state, fuel


class _GroundSensor(Box2D.b2ContactListener):
    touched = False

    def BeginContact(self, contact: Any) -> None:
        self.touched = True


def _shaping(state: Sequence[float]) -> float:
    x, y, x_speed, y_speed, angle, _ = state
    return -100 * (math.hypot(x, y) + math.hypot(x_speed, y_speed) + abs(angle))
