"""The operator's likelihood as a torch module. `Operator` does the work, on the CPU."""

from functools import partial
from typing import Any

import numpy as np
import torch

from steadyhand.demonstrations import Demonstrations
from steadyhand.errors import InputError
from steadyhand.operator.stored import Stored

_SAME_STEP = 0.05  # Clocks that differ by a larger share are not the same rate.


class OperatorLoss(torch.nn.Module):
    def __init__(self, stored: Stored, columns: tuple[tuple[str, ...], tuple[str, ...]]) -> None:
        super().__init__()
        self.stored, self.columns = stored, columns

    def forward(self, predictions: torch.Tensor, batch: Demonstrations) -> torch.Tensor:
        """The negative log likelihood a row, less a constant, of the intent `predictions`."""
        self._check(predictions, batch)
        record, units = self.stored.record(batch), self.stored.frame.actions
        intent = predictions.cpu().double()[torch.from_numpy(batch.history >= 0)]
        scaled = (intent - torch.from_numpy(units.offset)) / torch.from_numpy(units.scale)
        # A delay or lag reads the intent at lost steps too. It lies between its neighbours'.
        seen = np.flatnonzero(record.history >= 0)
        place = torch.from_numpy(np.interp(np.arange(len(record)), seen, np.arange(len(seen))))
        outputs = scaled[place.long()].lerp(scaled[place.ceil().long()], place.frac()[:, None])
        total = _WithSlopes.apply(outputs, partial(self.stored.operator, record))
        return (total / len(seen)).to(predictions.dtype).to(predictions.device)

    def _check(self, predictions: torch.Tensor, batch: Demonstrations) -> None:
        if not isinstance(batch, Demonstrations):
            raise InputError("the batch must be whole episodes, as from demos.select([0, 1])")
        if (given := (batch.state_names, batch.action_names)) != self.columns:
            raise InputError(f"the batch has the columns {given}, but the policy {self.columns}")
        if not (torch.is_tensor(predictions) and predictions.is_floating_point()):
            raise InputError("the predictions must be a tensor of floats")
        if (shape := tuple(predictions.shape)) != batch.actions.shape:
            raise InputError(f"predictions of shape {shape} for actions of {batch.actions.shape}")
        fitted = self.stored.frame.step_seconds
        step = batch.step_seconds and batch.step_seconds * self.stored.stride
        if fitted and step and abs(step / fitted - 1) > _SAME_STEP:
            raise InputError(f"the batch has steps of {step:g} s, but the operator {fitted:g} s")


class _WithSlopes(torch.autograd.Function):
    """An objective that gives its own slopes, as in `training.search`."""

    @staticmethod
    def forward(ctx: Any, outputs: torch.Tensor, objective: Any) -> torch.Tensor:
        losses, slopes = objective(outputs.detach().numpy()[None])
        ctx.slopes = torch.from_numpy(slopes[0])
        return outputs.new_tensor(losses[0])

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, upstream: torch.Tensor) -> tuple[torch.Tensor, None]:
        return upstream * ctx.slopes, None
