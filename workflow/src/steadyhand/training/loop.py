"""The one training loop."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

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


def train(step: Callable[[int], np.ndarray | None], steps: int, label: str) -> list[Curve]:
    """Call `step(0)`, `step(1)`, ... on one thread, and return each member's learning curve.

    `step` updates the members and returns their losses, or None to stop early. A point of a
    curve is the mean loss since the point before.
    """
    stride = -(-steps // CURVE_POINTS)
    marks: list[int] = []
    means: list[np.ndarray] = []
    logged = time.monotonic()
    with one_thread(), np.errstate(over="ignore", invalid="ignore"):  # Reported as divergence.
        for first in range(0, steps, stride):
            numbers = range(first, min(first + stride, steps))
            losses = []
            for number in numbers:
                if (loss := step(number)) is None:
                    break
                losses.append(loss)
            if losses:
                marks.append(first + len(losses))
                means.append(np.array(losses, np.float64).mean(0))
                require_finite(means[-1], label, marks[-1])
            stopped = len(losses) < len(numbers)
            finished = stopped or numbers.stop == steps
            if marks and (finished or time.monotonic() - logged >= SECONDS_BETWEEN_LOGS):
                logged = time.monotonic()
                done, total = marks[-1], marks[-1] if finished else steps
                text = f"{label}: step {done} of {total}, loss {means[-1].mean():.4g}"
                logger.info(text, extra={"progress": (done, total)})
            if stopped:
                break
    return [{"step": marks.copy(), "loss": loss.tolist()} for loss in np.transpose(means)]


def require_finite(values: np.ndarray, label: str, step: int) -> None:
    if not np.isfinite(values).all():
        raise InputError(
            f"{label} diverged by step {step}: its numbers are no longer finite; "
            "standardise the data or lower the learning rate"
        )
