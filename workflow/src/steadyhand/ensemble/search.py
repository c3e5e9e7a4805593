"""Choosing the noise, the penalty and the stopping point from held-out episodes.

Training goes in rounds, each a descent with a falling rate under a fixed noise model. Between
rounds the noise is refitted to held-out residuals, which no member has learnt by heart.
"""

from dataclasses import dataclass

import numpy as np

from steadyhand.ensemble.members import Members
from steadyhand.likelihood.noise_model import NoiseModel, fit_noise, fit_white_noise
from steadyhand.training.loop import Curve

# Shared noise leaves one axis almost exact. It may count this many times less variance, no more.
FLOOR = 1e-3
FIRST_PENALTY = 4.0
PENALTY_FACTOR = 4.0
MOST_PENALTY_MOVES = 3
SETTLING_ROUNDS = 6  # Short ones, in which policy and noise converge together.
MOST_EXTRA_ROUNDS = 3
MOST_ROUNDS = 2 + (2 + MOST_PENALTY_MOVES) + MOST_EXTRA_ROUNDS + 1  # In full rounds' steps.
_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Checkpoint:
    parameters: np.ndarray
    penalty: float
    score: float  # The held-out negative log likelihood of one row.
    curve: Curve


class Search:
    def __init__(self, members: Members, noise: NoiseModel, white: bool, steps: int) -> None:
        self.members, self.noise, self.white, self.steps = members, noise, white, steps
        self.label = "tuned_bc" if white else "whitened_bc"

    def run(self) -> Checkpoint:
        """Leave the members trained on every episode, and return the choices that led there."""
        best = Checkpoint(self._parameters(), FIRST_PENALTY, np.inf, {"step": [], "loss": []})
        for number in range(SETTLING_ROUNDS):
            best = self._round(best, best.penalty, -(-2 * self.steps // SETTLING_ROUNDS))
            self._refit_noise(best, search_orders=number in (1, SETTLING_ROUNDS - 1))
        best = self._choose_penalty(best)
        self._refit_noise(best, search_orders=True)
        for _ in range(MOST_EXTRA_ROUNDS):
            score = self._score()
            trial = self._round(best, best.penalty, self.steps)
            if trial.score >= score:
                break
            best = trial
            self._refit_noise(best, search_orders=False)
        final = self._round(best, best.penalty, self.steps, hold_out=False)
        return Checkpoint(final.parameters, best.penalty, best.score, final.curve)

    def _choose_penalty(self, parent: Checkpoint) -> Checkpoint:
        """Every trial starts from `parent`, so none wins by having trained for longer."""
        trials = {move: self._trial(parent, move) for move in (-1, 0, 1)}
        while True:
            move = min(trials, key=lambda move: trials[move].score)
            further = move + int(np.sign(move))
            if further in trials or abs(further) > MOST_PENALTY_MOVES:
                return trials[move]
            trials[further] = self._trial(parent, further)

    def _trial(self, parent: Checkpoint, move: int) -> Checkpoint:
        return self._round(parent, parent.penalty * PENALTY_FACTOR**move, self.steps)

    def _round(
        self, parent: Checkpoint, penalty: float, steps: int, hold_out: bool = True
    ) -> Checkpoint:
        self.members.stack.parameters[:] = parent.parameters
        label = f"{self.label}, {'folds' if hold_out else 'all episodes'}, penalty {penalty:g}"
        curve = self.members.descend(self.noise, penalty, steps, label, hold_out)
        done = parent.curve["step"][-1] if parent.curve["step"] else 0
        joined = {
            "step": parent.curve["step"] + [done + step for step in curve["step"][::-10][::-1]],
            "loss": parent.curve["loss"] + curve["loss"][::-10][::-1],
        }
        return Checkpoint(self._parameters(), penalty, self._score(), joined)

    def _refit_noise(self, checkpoint: Checkpoint, search_orders: bool) -> None:
        self.members.stack.parameters[:] = checkpoint.parameters
        residuals, rows = self.members.held_out_residuals(), self.members.data.scored
        if self.white:
            self.noise = fit_white_noise(residuals, FLOOR)
        else:
            previous = None if search_orders else self.noise
            self.noise = fit_noise(
                residuals, rows.steps, rows.features, FLOOR, _RIDGE, previous, mixed=False
            )

    def _score(self) -> float:
        rows = self.members.data.scored
        return self.noise.loss(self.members.held_out_residuals(), rows.steps) / len(rows)

    def _parameters(self) -> np.ndarray:
        return self.members.stack.parameters.copy()
