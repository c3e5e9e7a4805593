"""Stacked networks whose losses are written in torch."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch

from steadyhand.training import loop
from steadyhand.training.stack import Stack


class Network(Stack):
    """A stack that returns torch tensors. Autograd sees only the loss; the stack does the rest.

    Inputs are data: no gradient flows into them, so one network cannot feed another.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._tape: list[torch.Tensor] = []
        self._ones = torch.ones(len(self.parameters))

    def __call__(self, inputs: np.ndarray, gradient: bool = True) -> torch.Tensor:
        """Outputs (members, rows, m). Without `gradient` they are constants, and cost less."""
        if not (gradient and torch.is_grad_enabled()):
            return torch.from_numpy(self.forward(inputs, None))
        outputs = torch.from_numpy(self.forward(inputs, len(self._tape))).requires_grad_()
        self._tape.append(outputs)
        return outputs

    def differentiate(self, losses: torch.Tensor) -> np.ndarray:
        """Set `gradients` from one loss a member, through every call since the last time.

        Returns the losses' values.
        """
        tape, self._tape = self._tape, []
        for slot, slopes in enumerate(torch.autograd.grad(losses, tape, self._ones)):
            self.backward(slopes.numpy(), slot, add=slot > 0)
        return losses.detach().numpy()


def train(step: Callable[[int], np.ndarray | None], steps: int, label: str) -> Sequence[loop.Curve]:
    """`loop.train` with torch on one thread too, and gradients on whatever the caller has set."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.inference_mode(False), torch.enable_grad():
            return loop.train(step, steps, label)
    finally:
        torch.set_num_threads(threads)
