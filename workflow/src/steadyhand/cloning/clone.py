"""A network from the last states to the next actions, for continuous actions."""

from dataclasses import replace
from functools import partial

import numpy as np

from steadyhand.arrays import Bounds
from steadyhand.cloning.learner import Design, Learner
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.stats.episodes import ENOUGH_EPISODES, cut_into_stretches, shuffled_order
from steadyhand.stats.scaling import Units
from steadyhand.training.loop import Curve

FOLLOWS = 0.8  # The share of its variance that a position explains, if an action is its target.
CORNER = 0.2  # In deviations. Beyond it the robust loss grows linearly.
LEAST_CHANCE = 0.1  # Of drawing a row in a pause, beside one in motion.
HELD_OUT = 5  # One episode in this many.


class Clone:
    """Predicts `plan` actions, relative to the position if they are position targets.

    A position target lies close to the position, so most of its variance says nothing of the task.
    The skip path carries that part, and the network's outputs are scaled to the rest.
    """

    def __init__(
        self,
        demos: Demonstrations,
        seed: int,
        design: Design,
        bounds: Bounds | None = None,
        history: int = 1,
        plan: int = 1,
    ) -> None:
        self.demos, self.plan, self.size = demos, plan, demos.actions.shape[1]
        self.learner = learner = Learner(demos, seed, history, design, plan * self.size)
        self.bounds = bounds or (np.full(self.size, -np.inf), np.full(self.size, np.inf))
        ends = np.flatnonzero(np.r_[demos.history[1:] <= 0, True])
        self._last_row = ends[np.searchsorted(ends, np.arange(len(demos.states)))]

        inputs = learner.view(demos, learner.typical_rows).astype(float)
        plans = self._plans(learner.typical_rows)
        self.anchors = _anchors(inputs, plans, inputs.shape[1] // history, self.size)
        self.units = Units.standard(plans - inputs @ self.anchors)

    def _plans(self, rows: np.ndarray) -> np.ndarray:
        """The last action before a border or gap stands in for later ones."""
        ahead = np.minimum(rows[:, None] + np.arange(self.plan), self._last_row[rows, None])
        return self.demos.actions[ahead].reshape(len(rows), -1)

    def descend(self, rows: np.ndarray, steps: int, label: str, robust: bool = False) -> Curve:
        """Where people go one of two ways, a robust loss takes one, and the mean takes neither."""

        def targets(rows: np.ndarray, inputs: np.ndarray) -> np.ndarray:
            sides = self._plans(rows), *(np.tile(side, self.plan) for side in self.bounds)
            anchored = inputs @ self.anchors
            return np.stack([self.units(side - anchored) for side in sides], axis=1)

        if self.plan > 1 and self.anchors.any():
            rows = self._with_fewer_pauses(rows)
        return self.learner.descend(rows, targets, partial(_loss, robust=robust), steps, label)

    def _with_fewer_pauses(self, rows: np.ndarray) -> np.ndarray:
        """Rows repeated in proportion to how far the target is about to move, up to the median.

        A person's pause ends, but a policy that pauses sees the same state again, for ever.
        """
        ahead = np.minimum(rows + self.plan // 2, self._last_row[rows])
        actions = self.demos.actions / Units.standard(self.demos.actions).scale
        moves = np.linalg.norm(actions[ahead] - actions[rows], axis=1)
        chances = np.clip(moves / max(np.median(moves), 1e-12), LEAST_CHANCE, 1)
        return np.repeat(rows, np.rint(chances / LEAST_CHANCE).astype(int))

    def policy(self, chunk: int = 1) -> Policy:
        """The policy that plays the first `chunk` actions of each plan."""
        played = slice(chunk * self.size)
        # An action that never changes stays exactly what it was.
        varies = np.tile(np.ptp(self.demos.actions, axis=0) > 0, self.plan)
        policy = self.learner.policy(
            chunk=chunk,
            action_offset=self.units.offset[played],
            action_scale=(self.units.scale * varies)[played],
            low=self.bounds[0],
            high=self.bounds[1],
        )
        return replace(
            policy,
            weights=(*policy.weights[:-1], policy.weights[-1][..., played]),
            biases=(*policy.biases[:-1], policy.biases[-1][..., played]),
            skip=self.learner.view.fold(self.anchors / self.units.scale)[None, :, played],
        )


def held_out_rows(demos: Demonstrations, seed: int) -> np.ndarray:
    """A mask of a fifth of the episodes, or of their stretches if they are few. It may be empty."""
    if len(demos) < ENOUGH_EPISODES:
        demos = cut_into_stretches(demos, max(len(demos.states) // (2 * HELD_OUT), 1))
    order = shuffled_order(demos, seed)
    # Copies of an episode are missing from the order, and must not be trained on either.
    return ~np.isin(demos.episode_of_row, order[len(order) // HELD_OUT :])


def _anchors(inputs: np.ndarray, plans: np.ndarray, newest: int, size: int) -> np.ndarray:
    """Each planned action's slope on its position in the newest state, if all have one."""
    slopes = inputs.T @ (plans - plans.mean(0)) / len(inputs)
    slopes[:-newest] = 0
    explained = slopes[:, :size] ** 2
    # A gripper, which is open or shut, follows no position.
    exempt = [len(np.unique(column)) <= 2 for column in plans[:, :size].T]
    follows = explained.max(0) > FOLLOWS * plans[:, :size].var(0)
    best = (np.arange(len(slopes))[:, None] == explained.argmax(0)) & follows
    return slopes * np.tile(best, plans.shape[1] // size) * (follows | exempt).all()


def _loss(outputs: np.ndarray, targets: np.ndarray, robust: bool) -> tuple[float, np.ndarray]:
    wanted, low, high = targets.swapaxes(0, 1)
    clamped = np.minimum(np.maximum(outputs, low), high)
    errors = clamped - wanted
    sizes = np.sqrt(errors**2 + CORNER**2) if robust else errors**2
    slopes = errors / sizes if robust else 2 * errors
    return float(sizes.mean()), slopes * (outputs == clamped)
