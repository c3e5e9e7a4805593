"""A small world whose right answers are known."""

from dataclasses import replace

import numpy as np
import pytest

from steadyhand.demonstrations import Demonstrations


class Crane:
    """Two axes, each moved by its own lever. The operator means `GAIN @ state`, and wobbles."""

    GAIN = np.array([[-0.9, 0.0], [0.3, -0.6]])

    def record(self, memory=0.6, gusts=0.1, episodes=30, steps=100, seed=0, limit=np.inf):
        rng = np.random.default_rng(seed)
        state, wobble = rng.normal(size=(episodes, 2)), np.zeros((episodes, 2))
        rows = []
        for _ in range(steps):
            wobble = memory * wobble + rng.normal(0, 0.3, state.shape)
            action = np.clip(state @ self.GAIN.T + wobble, -limit, limit)
            rows.append(np.hstack([state, action]))
            state = state + 0.5 * action + rng.normal(0, gusts, state.shape)
        table = np.stack(rows, axis=1).reshape(-1, 4)
        return Demonstrations(
            table[:, :2], table[:, 2:], [steps] * episodes, ("x", "y"), ("u", "v")
        )

    def gain_error(self, demos, memory=0.6):
        """Of least squares after taking out the known wobble, on the rows that are trusted."""
        rows = np.flatnonzero(demos.history >= (memory > 0))
        states, actions = (
            each[rows] - memory * each[rows - 1] for each in (demos.states[:, :2], demos.actions)
        )
        return np.abs(np.linalg.lstsq(states, actions)[0].T - self.GAIN).max()

    @staticmethod
    def put(demos, column, rows, values):
        table = np.hstack([demos.states, demos.actions])
        table[rows, (demos.state_names + demos.action_names).index(column)] = values
        n = demos.states.shape[1]
        return replace(demos, states=table[:, :n], actions=table[:, n:])

    @staticmethod
    def repeat(demos, copies):
        """Each row so many times, with no clock to show it."""
        rows = np.repeat(np.arange(len(demos.states)), copies)
        return demos.regroup(rows, np.bincount(demos.episode_of_row[rows]))


@pytest.fixture
def crane():
    return Crane()
