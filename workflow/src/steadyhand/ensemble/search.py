"""Choosing the noise, the penalty and the stopping point from held-out episodes.

Training goes in rounds, each a descent with a falling rate under a fixed noise model. Between
rounds the noise is refitted to held-out residuals, which no member has learnt by heart.
"""

from dataclasses import dataclass, replace

import numpy as np

from steadyhand.ensemble.folds import FOLDS, Rows
from steadyhand.ensemble.members import Members
from steadyhand.likelihood.linear import solve_linear
from steadyhand.likelihood.noise_model import (
    NoiseModel,
    fit_noise,
    fit_slow_noise,
    fit_white_noise,
    fit_white_noise_with_misfit,
)
from steadyhand.training.loop import Curve

# Shared noise leaves one axis almost exact. It may count this many times less variance, no more.
FLOOR = 1e-3
RIDGE = 1e-6
FIRST_PENALTY = 4.0
PENALTY_FACTOR = 4.0
MOST_PENALTY_MOVES = 3
SETTLING_ROUNDS = 6  # Each a third as long, in which policy and noise converge together.
MOST_EXTRA_ROUNDS = 3
MOST_ROUNDS = 2 * SETTLING_ROUNDS // 3 + (2 + MOST_PENALTY_MOVES) + MOST_EXTRA_ROUNDS + 1
# Two policies this far apart, in the actions' standard deviations, are two answers.
_DISTINCT = 0.3
_NUISANCE_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class Checkpoint:
    parameters: np.ndarray
    noise: NoiseModel
    penalty: float
    residuals: np.ndarray  # Of the scored rows, each under the member that holds it out.
    score: float  # Their negative log likelihood.
    curve: Curve


def is_rival(other: Checkpoint, best: Checkpoint, rows: Rows) -> bool:
    """Whether `other` is a distinct policy, yet within two standard errors over the folds."""
    if np.mean((other.residuals - best.residuals) ** 2) < _DISTINCT**2:
        return False
    gaps = [
        other.noise.loss(other.residuals[held], rows.steps[held])
        - best.noise.loss(best.residuals[held], rows.steps[held])
        for held in rows.folds == np.arange(FOLDS)[:, None]
    ]
    return bool(np.mean(gaps) < 2 * np.std(gaps, ddof=1) / np.sqrt(FOLDS))


class Search:
    def __init__(self, members: Members, white: bool, steps: int) -> None:
        self.members, self.white, self.steps = members, white, steps
        self.rows = members.data.scored
        self.label = "tuned_bc" if white else "whitened_bc"
        # The noise of a start that ended at another policy, and fits about as well as the winner.
        self.rival: NoiseModel | None = None

    def run(self) -> Checkpoint:
        """Leave the members trained on every episode, and return the choices that led there."""
        best, *others = sorted(map(self._settle, self._starts()), key=lambda each: each.score)
        self.rival = next((each.noise for each in others if is_rival(each, best, self.rows)), None)
        best = self._refit_noise(self._choose_penalty(best), search_orders=True)
        for _ in range(MOST_EXTRA_ROUNDS):
            trial = self._round(best, best.penalty, self.steps)
            if trial.score >= best.score:
                break
            best = self._refit_noise(trial, search_orders=False)
        final = self._round(best, best.penalty, self.steps, hold_out=False)
        return replace(best, curve=final.curve)

    def _starts(self) -> list[Checkpoint]:
        """Linear fits under white noise and, unless that is the model, under slow noise.

        In closed loop a wrong policy with a shorter memory can be a local optimum. Descent from
        cloning may stop there, so the second start comes from the other side.
        """
        rows = self.rows
        problem = rows.features, rows.actions, rows.steps
        plain = solve_linear(*problem, fit_white_noise(rows.actions, FLOOR), RIDGE)
        residuals = rows.actions - rows.features @ plain
        noises = [fit_white_noise(residuals, FLOOR)]
        if not self.white:
            noises.append(fit_slow_noise(residuals, rows.steps, FLOOR))
        starts = []
        for noise in noises:
            self.members.start_near(solve_linear(*problem, noise, RIDGE))
            starts.append(self._checkpoint(noise, FIRST_PENALTY, {"step": [], "loss": []}))
        return starts

    def _settle(self, checkpoint: Checkpoint) -> Checkpoint:
        for number in range(SETTLING_ROUNDS):
            checkpoint = self._round(checkpoint, checkpoint.penalty, -(-self.steps // 3))
            checkpoint = self._refit_noise(checkpoint, number in (0, 2, SETTLING_ROUNDS - 1))
        return checkpoint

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
        curve = self.members.descend(parent.noise, penalty, steps, label, hold_out)
        done = parent.curve["step"][-1] if parent.curve["step"] else 0
        joined = {
            "step": parent.curve["step"] + [done + step for step in curve["step"][::-10][::-1]],
            "loss": parent.curve["loss"] + curve["loss"][::-10][::-1],
        }
        return self._checkpoint(parent.noise, penalty, joined)

    def _refit_noise(self, checkpoint: Checkpoint, search_orders: bool) -> Checkpoint:
        residuals, rows = checkpoint.residuals, self.rows
        if self.white:
            noise = fit_white_noise_with_misfit(residuals, rows.steps, FLOOR)
        else:
            previous = None if search_orders else checkpoint.noise
            noise = fit_noise(
                residuals, rows.steps, rows.features, FLOOR, _NUISANCE_RIDGE, previous, mixed=False
            )
        return replace(checkpoint, noise=noise, score=noise.loss(residuals, rows.steps))

    def _checkpoint(self, noise: NoiseModel, penalty: float, curve: Curve) -> Checkpoint:
        residuals = self.members.held_out_residuals()
        score = noise.loss(residuals, self.rows.steps)
        parameters = self.members.stack.parameters.copy()
        return Checkpoint(parameters, noise, penalty, residuals, score, curve)
