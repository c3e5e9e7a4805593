"""Imitation learning from demonstrations whose noise is correlated over time."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from steadyhand.contest.scoring import compare
    from steadyhand.demonstrations import Demonstrations
    from steadyhand.diagnostics.diagnosis import diagnose
    from steadyhand.errors import InputError
    from steadyhand.fitting import fit, fit_many
    from steadyhand.operator.loss import operator_loss
    from steadyhand.policy import Policy, load_policy
    from steadyhand.readers.dispatch import read

# Loaded on first use, so that running a policy imports neither torch nor pandas.
_HOMES = {
    "Demonstrations": "demonstrations",
    "InputError": "errors",
    "Policy": "policy",
    "compare": "contest.scoring",
    "diagnose": "diagnostics.diagnosis",
    "fit": "fitting",
    "fit_many": "fitting",
    "load_policy": "policy",
    "operator_loss": "operator.loss",
    "read": "readers.dispatch",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'steadyhand' has no attribute {name!r}")
    return getattr(import_module(f"steadyhand.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
