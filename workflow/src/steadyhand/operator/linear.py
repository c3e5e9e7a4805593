"""The best linear intent under a given operator."""

from dataclasses import replace

import numpy as np

from steadyhand.operator.likelihood import Track
from steadyhand.operator.model import Operator
from steadyhand.operator.record import Record
from steadyhand.operator.regression import Fit, Regression


def linear_fits(rows: Record, operator: Operator) -> list[Fit]:
    """One for each channel."""
    pairs = zip(operator.axes.T, operator.channels, strict=True)
    return [replace(_problem(rows, axis).start(channel)) for axis, channel in pairs]


def linear_weights(fits: list[Fit], operator: Operator) -> np.ndarray:
    """(n + 1, m), with the intercept last."""
    return np.linalg.solve(operator.axes.T, [fit.coefficients for fit in fits]).T


def linear_score(rows: Record, operator: Operator) -> float:
    """The linear intent's loss on held-out runs, to set beside the networks'."""
    meant = np.transpose([replace(fit).held_out_intent() for fit in linear_fits(rows, operator)])
    return float(operator.forgiving(rows, (meant @ np.linalg.inv(operator.axes))[None])[0][0])


def fit_linear(record: Record, sample: Record, operator: Operator) -> tuple[np.ndarray, Operator]:
    """Maximum likelihood: the operator's terms from the sample, and the weights from every row."""
    fits = linear_fits(sample, operator)
    if not record.frame.plain:
        fits = [replace(fit.descend(0.01)) for fit in fits]
    if len(record) > len(sample):
        widened = (replace(fit, problem=_problem(record, fit.problem.track.axis)) for fit in fits)
        fits = [replace(fit.moved(fit.channel), problem=fits[0].problem) for fit in widened]
    channels = tuple(fit.channel for fit in fits)
    return linear_weights(fits, operator), replace(operator, channels=channels)


def _problem(rows: Record, axis: np.ndarray) -> Regression:
    return Regression(Track(rows, axis), rows.linear_features, rows.linear_features.shape[1])
