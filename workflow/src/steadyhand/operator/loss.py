"""`operator_loss`: train a network of your own under the operator that a fit found."""

from typing import TYPE_CHECKING

from steadyhand.errors import InputError, naming_extras
from steadyhand.operator.stored import Stored
from steadyhand.policy import Policy

if TYPE_CHECKING:
    from steadyhand.operator.torch_loss import OperatorLoss


def operator_loss(policy: Policy) -> OperatorLoss:
    """A torch module `loss(predictions, batch)`, for a policy that `whitened_bc` fitted.

    `batch` is `Demonstrations`, and `predictions` the intended action at each of its rows, in the
    log's units. docs/extending.md has an example.
    """
    if not isinstance(policy, Policy):
        raise InputError("expected a Policy, from fit() or load_policy()")
    info = policy.info
    if "likelihood" not in info or not info.get("whitened"):
        raise InputError(
            f"this policy, from {info.get('chosen', info.get('method', 'elsewhere'))}, holds no "
            "model of the operator: fit(demos, cautious=False) gives one for continuous actions"
        )
    wraps = policy.angles or policy.state_wraps or policy.action_wraps
    if wraps or any(finding["repaired"] for finding in info.get("audit", ())):
        raise InputError(
            "the operator was fitted to a repaired or unwrapped log, so yours would mislead it: "
            "take demos = steadyhand.audit.checks.audit(demos).unwrapped(), and fit that with "
            "repair=False"
        )
    with naming_extras("operator_loss"):
        from steadyhand.operator.torch_loss import OperatorLoss
    columns = policy.state_names, policy.action_names
    return OperatorLoss(Stored.from_plain(info["likelihood"]), columns)
