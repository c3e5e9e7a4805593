"""The network that becomes the policy: its units, its bounds and its export."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from steadyhand.arrays import Bounds
from steadyhand.demonstrations import Demonstrations
from steadyhand.policy import Policy
from steadyhand.seeds import stream
from steadyhand.stats.scaling import Units
from steadyhand.training.kernels.stack import Stack
from steadyhand.training.loop import Curve, require_finite
from steadyhand.training.recipe import Recipe


class Actor(Stack):
    """One member for each data set. It reads and writes training units, within the bounds.

    `states` and `actions` hold each member's data in those units.
    """

    def __init__(
        self,
        datasets: Sequence[Demonstrations],
        seeds: Sequence[int],
        purpose: str,
        recipe: Recipe,
        bounds: Bounds | None = None,
    ) -> None:
        widths = recipe.widths(datasets[0].states.shape[1], datasets[0].actions.shape[1])
        super().__init__(widths, [stream(seed, purpose) for seed in seeds])
        if recipe.model == "linear":
            for_states, for_actions = Units.white, Units.standard
        else:
            for_states = for_actions = Units.standard if recipe.standardise else Units.raw
        self.state_units = [for_states(demos.states) for demos in datasets]
        self.action_units = [for_actions(demos.actions) for demos in datasets]
        self.states = [to(each.states) for to, each in zip(self.state_units, datasets, strict=True)]
        self.actions = [
            to(each.actions) for to, each in zip(self.action_units, datasets, strict=True)
        ]
        self._bounds: np.ndarray | None = None  # (2, members, rows, m)
        if bounds is not None:
            scaled = np.stack([to(np.array(bounds)) for to in self.action_units], axis=1)
            self._bounds = scaled[:, :, None]
            # A clamped output has no gradient, so every output must start within the bounds.
            self.weights[-1].fill(0)
            means = [each.clip(*scaled[:, k]).mean(0, float) for k, each in enumerate(self.actions)]
            self.biases[-1][:] = np.clip(means, *scaled)

    def forward(self, inputs: np.ndarray, keep: bool = True) -> np.ndarray:
        outputs = super().forward(inputs, keep)
        if self._bounds is None:
            return outputs
        rows = outputs.shape[1]
        if self._bounds.shape[2] < rows:  # Broadcasting over a few columns is many times slower.
            self._bounds = self._bounds[:, :, :1].repeat(rows, axis=2)
        low, high = self._bounds[:, :, :rows]
        clamped = np.minimum(np.maximum(outputs, low), high)
        if keep:
            self._inside = clamped == outputs
        return clamped

    def backward(self, output_gradients: np.ndarray) -> None:
        if self._bounds is not None:
            output_gradients = output_gradients * self._inside
        super().backward(output_gradients)

    def policies(self, curves: Sequence[Curve]) -> list[Policy]:
        """Each member as a policy in the data's units. `fit_many` adds the bounds."""
        require_finite(self.parameters, "training", curves[0]["step"][-1])
        policies = []
        for member, curve in enumerate(curves):
            states, actions = self.state_units[member], self.action_units[member]
            policy = self.policy(
                [member],
                state_offset=states.offset,
                state_scale=states.scale,
                action_offset=actions.offset,
                action_scale=actions.scale,
                info={"learning_curve": curve},
            )
            if states.mixing is not None:
                first, *others = policy.weights
                policy = replace(policy, weights=(states.mixing @ first, *others))
            policies.append(policy)
        return policies
