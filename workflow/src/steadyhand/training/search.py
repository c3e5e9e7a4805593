"""Training an ensemble, with the penalty and the stopping point chosen on held-out episodes.

The search is handed a network and an objective, and knows neither. Member `k` of the network never
sees fold `k` until the last round. Each round is a descent with a falling rate.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from steadyhand.policy import Policy
from steadyhand.training.loop import Curve, train
from steadyhand.training.soap import Soap

FOLDS = 5
RATE = 0.02
WARM_UP_STEPS = 20
FIRST_PENALTY = 4.0
PENALTY_FACTOR = 4.0
MOST_PENALTY_MOVES = 3


class Network(Protocol):
    """One member for each fold. `parameters` and `gradients` are (members, size)."""

    parameters: np.ndarray
    gradients: np.ndarray

    def forward(self, inputs: np.ndarray, keep: bool = True) -> np.ndarray:
        """Outputs (members, rows, m) for inputs (1, rows, n). `backward` needs `keep`."""

    def backward(self, output_gradients: np.ndarray) -> None:
        """Set `gradients`."""

    def matrices(self, flat: np.ndarray) -> list[np.ndarray]:
        """An array shaped like `parameters`, as views of one (members, ·, ·) matrix a layer."""

    def policy(self, members: Sequence[int], **fields: Any) -> Policy: ...


class Batch(Protocol):
    """Whole episodes."""

    @property
    def states(self) -> np.ndarray: ...

    @property
    def folds(self) -> np.ndarray:
        """The fold that holds each row out."""


# Maps a batch and outputs (members, rows, m) to each member's loss, and its slopes in the outputs.
# Rows of different episodes must not interact.
Objective = Callable[[Any, np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Checkpoint:
    parameters: np.ndarray
    penalty: float
    outputs: np.ndarray  # On the scored rows, each from the member that holds it out.
    fitted: np.ndarray  # The same, each from a member that trains on it.
    curve: Curve


@dataclass(frozen=True, eq=False)
class Search:
    network: Network
    decay: np.ndarray  # Each parameter's share of the penalty.
    batches: Sequence[Batch]
    scored: Batch
    label: str

    def checkpoint(self, penalty: float = FIRST_PENALTY, curve: Curve | None = None) -> Checkpoint:
        """The network as it stands."""
        folds = self.scored.folds
        outputs = self.network.forward(self.scored.states[None], keep=False)
        held_out, fitted = outputs[[folds, (folds + 1) % FOLDS], np.arange(len(folds))].astype(
            float
        )
        curve = curve or {"step": [], "loss": []}
        return Checkpoint(self.network.parameters.copy(), penalty, held_out, fitted, curve)

    def score(self, checkpoint: Checkpoint, objective: Objective) -> float:
        return float(objective(self.scored, checkpoint.outputs[None])[0][0])

    def round(
        self, parent: Checkpoint, objective: Objective, steps: int, hold_out: bool = True
    ) -> Checkpoint:
        """Minimise the objective plus half the parent's penalty times the squared weights."""
        network = self.network
        network.parameters[:] = parent.parameters
        optimiser = Soap(network.matrices(network.parameters), network.matrices(network.gradients))
        decay = self.decay * np.float32(parent.penalty / sum(len(b.folds) for b in self.batches))
        done = parent.curve["step"][-1] if parent.curve["step"] else 0

        def step(number: int) -> np.ndarray:
            batch = self.batches[(done + number) % len(self.batches)]
            losses, slopes = objective(batch, network.forward(batch.states[None]))
            seen = (batch.folds != np.arange(FOLDS)[:, None]) | (not hold_out)
            network.backward(slopes * (seen / np.maximum(seen.sum(1, keepdims=True), 1))[..., None])
            network.gradients += decay * network.parameters
            optimiser.step(RATE * min((number + 1) / WARM_UP_STEPS, 1, 2 - 2 * number / steps))
            return losses.mean(keepdims=True) / len(batch.folds)

        rows = "folds" if hold_out else "all episodes"
        curve = train(step, steps, f"{self.label}, {rows}, penalty {parent.penalty:g}")[0]
        joined = {
            "step": parent.curve["step"] + [done + step for step in curve["step"][::-10][::-1]],
            "loss": parent.curve["loss"] + curve["loss"][::-10][::-1],
        }
        return self.checkpoint(parent.penalty, joined)

    def choose_penalty(
        self, parent: Checkpoint, objective: Objective, judge: Objective, steps: int
    ) -> Checkpoint:
        """Every trial starts from `parent`, so none wins by having trained for longer."""
        trials: dict[int, tuple[float, Checkpoint]] = {}
        untried = [0, -1]
        while untried:
            for move in untried:
                start = replace(parent, penalty=parent.penalty * PENALTY_FACTOR**move)
                trial = self.round(start, objective, steps)
                trials[move] = self.score(trial, judge), trial
            best = min(trials, key=lambda move: trials[move][0])
            beside = (best - 1, best + 1)
            untried = [m for m in beside if m not in trials and abs(m) <= MOST_PENALTY_MOVES]
        return trials[best][1]
