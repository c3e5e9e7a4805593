"""The operator as plain values, in the log's units."""

from typing import Any

import numpy as np

from steadyhand.operator.channel import Channel
from steadyhand.operator.checks import autocorrelation
from steadyhand.operator.likelihood import Likelihood, Track
from steadyhand.operator.model import Operator
from steadyhand.operator.record import Record
from steadyhand.stats.kalman import ABOVE, BELOW, MISSING

LAGS = 20  # Of the autocorrelation that is reported.


def wobble_autocovariance(
    track: Track, channel: Channel, meant: np.ndarray
) -> tuple[np.ndarray, float]:
    """At lags 0 to LAGS, for a typical effort, and the share of it that surprises explain."""
    found = Likelihood(track, channel, meant[:, None])
    squares = np.square(found.scale) / np.where(found.weights > 0, found.weights, 1)
    own = channel.arma.autocovariance(LAGS) * np.mean(squares)
    shared = np.zeros(LAGS + 1)
    if channel.cause:
        series = (
            track.causes(channel, np.array(channel.cause)) * np.transpose(found.scale) / channel.std
        )
        shared = np.mean(series**2) * autocorrelation(track.record, series, LAGS)[:, 0]
    return own + shared, float(shared[0] / (own[0] + shared[0]))


def time_constant(lag: float) -> float:
    """The steps in which the hand covers 63% of a sudden change."""
    return float(-1 / np.log(lag)) if lag else 0.0


def describe(record: Record, operator: Operator, outputs: np.ndarray) -> dict[str, Any]:
    """Single numbers are those of the loudest axis, and lists have an entry for each action."""
    frame, lead = record.frame, operator.channels[0]
    meant = outputs.clip(*operator.bounds) @ operator.axes
    covariances, shares = zip(
        *(
            wobble_autocovariance(Track(record, axis), channel, intent)
            for axis, channel, intent in zip(
                operator.axes.T, operator.channels, meant.T, strict=True
            )
        ),
        strict=True,
    )
    loadings = np.linalg.inv(operator.axes) ** 2
    covariance = np.transpose(covariances) @ loadings
    offsets = [channel.offset * channel.std**2 for channel in operator.channels] @ loadings
    own = [operator.channels[axis] for axis in (loadings * np.array(covariances)[:, :1]).argmax(0)]
    step_seconds = frame.step_seconds
    scale, seen = frame.actions.scale, record.history >= 0
    varies = np.ptp(record.actions, axis=0) > 0
    return {
        "step_seconds": step_seconds,
        "delay": lead.delay,
        "delay_seconds": step_seconds and lead.delay * step_seconds,
        "lag": lead.lag,
        "lag_seconds": step_seconds and time_constant(lead.lag) * step_seconds,
        "delays": [channel.delay for channel in own],
        "lags": [channel.lag for channel in own],
        "wobble": {
            "model": lead.arma.name,
            "ar": list(lead.arma.ar),
            "ma": list(lead.arma.ma),
            "std": (np.sqrt(covariance[0]) * scale * varies).tolist(),
            "autocorrelation": (covariance.sum(1) / covariance[0].sum()).tolist(),
        },
        "shared_cause": shares[0],
        "limits": {
            side: [float(stop) if np.isfinite(stop) else None for stop in stops]
            for side, stops in zip(("low", "high"), frame.stops, strict=True)
        },
        "saturated": np.isin(record.kinds[seen], (ABOVE, BELOW)).mean(0).tolist(),
        "effort": (np.array([channel.effort for channel in own]) / scale).tolist(),
        "unevenness": float(np.sqrt(lead.unevenness / 2)),
        "variety": lead.variety,
        "offset_std": (np.sqrt(offsets) * scale).tolist(),
        "held": np.mean(record.kinds[seen] == MISSING, 0).tolist(),
        "lost": float(1 - seen.mean()),
    }
