"""The settings that gradient-trained methods share."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from steadyhand.checks import require_flag, require_non_negative, whole_number
from steadyhand.errors import InputError

Model = Literal["mlp", "linear"]


def require_model(model: str) -> None:
    if model not in ("mlp", "linear"):
        raise InputError(f"model must be 'mlp' or 'linear', not {model!r}")


@dataclass(frozen=True)
class Recipe:
    learning_rate: float
    model: Model = "mlp"
    steps: int = 50_000
    batch_size: int = 128
    hidden: int = 64  # Units in each of an MLP's two ReLU layers.
    weight_decay: float = 1e-3
    standardise: bool = False  # A linear model always is.

    def __post_init__(self) -> None:
        for name in ("steps", "batch_size", "hidden"):
            whole_number(name, getattr(self, name))
        require_non_negative(learning_rate=self.learning_rate, weight_decay=self.weight_decay)
        if self.learning_rate == 0:
            raise InputError("learning_rate must be above 0")
        require_flag("standardise", self.standardise)

    def widths(self, inputs: int, outputs: int) -> tuple[int, ...]:
        hidden = () if self.model == "linear" else (self.hidden, self.hidden)
        return inputs, *hidden, outputs

    def slowing(self, step: int) -> float:
        """The share of the rate to use. A linear model's falls to zero, so that it settles."""
        return (1 - step / self.steps) ** 2 if self.model == "linear" else 1.0


# With whitened inputs and standardised actions every weight is near one, so one rate serves all.
LINEAR = Recipe(learning_rate=0.03, model="linear", steps=3000, batch_size=512, weight_decay=0.0)


def choose(mlp: Recipe, options: dict[str, Any]) -> Recipe:
    """The defaults for the model, with each of a method's options that names a field and is set."""
    require_model(options["model"])
    given = {name: options[name] for name in vars(mlp) if options.get(name) is not None}
    return replace(mlp if options["model"] == "mlp" else LINEAR, **given)
