"""The one training loop."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

from steadyhand.errors import InputError

logger = logging.getLogger(__name__)

CURVE_POINTS = 100
SECONDS_BETWEEN_LOGS = 1.0

Curve = dict[str, list]  # {"step": [...], "loss": [...]}, as `Policy.info` holds it.


@contextmanager
def one_thread() -> Iterator[None]:
    """More threads only slow products this small, and would make sums depend on the machine."""
    with ExitStack() as restore:
        if torch := sys.modules.get("torch"):  # A method that has no use for it skips the import.
            restore.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        restore.enter_context(threadpool_limits(1))
        yield


def train(step: Callable[[int], np.ndarray], steps: int, label: str) -> list[Curve]:
    """Call `step(0)`, `step(1)`, ... on one thread, and return each member's learning curve.

    `step` updates the members and returns their losses. A point of a curve is the mean loss since
    the point before.
    """
    stride = -(-steps // CURVE_POINTS)
    marks, means, logged = [*range(stride, steps, stride), steps], [], time.monotonic()
    with one_thread(), np.errstate(over="ignore", invalid="ignore"):  # Reported as divergence.
        for first, done in pairwise([0, *marks]):
            means.append(np.array([*map(step, range(first, done))], np.float64).mean(0))
            require_finite(means[-1], label, done)
            if done == steps or time.monotonic() - logged >= SECONDS_BETWEEN_LOGS:
                logged = time.monotonic()
                text = f"{label}: step {done} of {steps}, loss {means[-1].mean():.4g}"
                logger.info(text, extra={"progress": (done, steps)})
    return [{"step": marks.copy(), "loss": loss.tolist()} for loss in np.transpose(means)]


def require_finite(values: np.ndarray, label: str, step: int) -> None:
    if not np.isfinite(values).all():
        raise InputError(
            f"{label} diverged by step {step}: its numbers are no longer finite; "
            "standardise the data or lower the learning rate"
        )
