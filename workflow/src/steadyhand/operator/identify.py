"""Fitting the operator to a log, around an intent that may still be somewhat wrong."""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from steadyhand.operator.axes import QUIET, choose_axes
from steadyhand.operator.channel import Channel
from steadyhand.operator.checks import autocorrelation
from steadyhand.operator.likelihood import Likelihood, Track
from steadyhand.operator.model import Operator
from steadyhand.operator.record import Record
from steadyhand.operator.regression import LEAST_STD, Fit, Regression
from steadyhand.operator.structure import PARTS, StructureSearch
from steadyhand.stats.arma import Arma
from steadyhand.stats.features import Bends

_FLOOR = 0.01  # No axis's draws count as smaller than this share of the loudest axis's.
# A white model overrates an axis whose noise has memory, by the ratio of its long-run variance to
# its variance. So a clone leans that much harder on an axis that holds none, up to this limit.
_MOST_TRUST = 0.3
_SLOWEST_ERROR = 0.9  # A slower filter would stop the loss from seeing a constant error.
_SEARCHED = 3  # Axes. The quieter ones take the structure of the loudest.
_MOST_LINEAR = 32  # Directions of a wide state along which the intent may change.


class Depth(IntEnum):
    WHITE = 0  # Only the noise's covariance across actions, as for cloning.
    TERMS = 1  # The terms of the parts that are on.
    NEARBY = 2  # Also the structures next to the present one.
    SURVEY = 3  # Also from starts far from it.


@dataclass(frozen=True, eq=False)
class Identified:
    operator: Operator
    fits: dict[int, Fit]  # For the channels that hold noise.
    searches: dict[int, StructureSearch]  # For those whose structure was searched.


def identify(
    record: Record,
    guess: np.ndarray,
    fitted: np.ndarray,
    previous: Operator,
    depth: Depth,
    bends: Bends | None = None,
) -> Identified:
    """`guess` is the intent (rows, m), from fits blind to each row's run. `fitted` is not blind.

    The intent may change by any linear function of the state, the guess and the `bends`. Without
    that freedom, a wrong intent and a wrong operator would hold each other in place.
    """
    residuals = previous.residuals(record, fitted)
    axes = choose_axes(record, residuals)
    guess = guess.clip(*previous.bounds)
    variances = np.mean((residuals @ axes) ** 2, 0)
    before = residuals @ previous.axes
    likeness = np.abs(axes.T @ residuals.T @ before) / (np.linalg.norm(before, axis=0) + 1e-300)
    linear = record.linear_features if depth else np.empty((0, 0))
    if linear.shape[1] > _MOST_LINEAR + 1:
        leading = np.linalg.eigh(record.states.T @ record.states)[1][:, -_MOST_LINEAR:]
        linear = np.c_[record.states @ leading, linear[:, -1]]
    curved = [bends(record.states)] if bends and depth else []

    is_quiet = variances <= QUIET * variances[0]
    is_exact = is_quiet & (np.count_nonzero(axes, axis=0) > 1)
    parts = [*PARTS]
    if depth == Depth.NEARBY and is_exact.any():
        # Exact axes take the loudest one's reaction, and they fit without it. The search hears
        # only the noisy axis, where a delay can gain by chance.
        lead = previous.channels[0]
        parts = [part for part in PARTS if part not in ("delay", "lag") or getattr(lead, part)]

    channels: list[Channel] = []
    fits, searches = {}, {}
    for j, axis in enumerate(axes.T):
        track, meant = Track(record, axis), guess @ axis
        switch = record.switches[track.column]
        quiet = bool(is_quiet[j]) and not switch
        if quiet or switch or depth == Depth.WHITE:
            lead = channels[0] if j and not switch else Channel()
            intent = fitted.clip(*previous.bounds) @ axis if is_exact[j] else meant
            channel = _plain_channel(track, intent, lead, smooth=quiet)
            std = channel.std
            if is_exact[j] and depth == Depth.WHITE:
                memory = autocorrelation(record, residuals @ axes[:, :1], 1)[1, 0]
                std *= float(np.clip((1 - memory) / (1 + memory), _MOST_TRUST, 1))
            std = max(std, _FLOOR * channels[0].std if j else 0, LEAST_STD)
            channels.append(replace(channel, std=std))
            continue
        free = np.c_[linear, meant] if bends else linear
        problem = Regression(track, np.hstack([free, *curved]), free.shape[1])
        start = previous.channels[likeness[j].argmax()]
        alone = j == 0 or np.count_nonzero(axis) == np.count_nonzero(axes[:, 0]) == 1
        if j and depth == Depth.SURVEY and not (alone and j < _SEARCHED):
            start = channels[0]
        elif j and not (alone and j < _SEARCHED):
            start = replace(start, delay=channels[0].delay, lag=channels[0].lag)
        if depth == Depth.TERMS or j >= _SEARCHED:
            fits[j] = problem.start(start).descend(iterations=8).scored()
        else:
            searches[j] = search = StructureSearch(problem, start, parts if alone else ())
            if depth == Depth.SURVEY:
                search.survey()
            fits[j] = search.settle()
        channels.append(fits[j].channel)
    return Identified(Operator(axes, tuple(channels), previous.bounds), fits, searches)


def loosen(record: Record, guess: np.ndarray, found: Identified) -> Identified:
    """For a rough intent: trust an axis that holds no noise only as far as `guess` fits it.

    Networks that trust it fully from their first step fit it at the others' cost, and stay so.
    """
    operator = found.operator
    misfits = np.sqrt(np.mean((operator.residuals(record, guess) @ operator.axes) ** 2, 0)).tolist()
    channels = tuple(
        each if j in found.fits else replace(each, arma=Arma(), std=max(each.std, misfits[j]))
        for j, each in enumerate(operator.channels)
    )
    return replace(found, operator=replace(operator, channels=channels))


def _plain_channel(track: Track, meant: np.ndarray, lead: Channel, smooth: bool) -> Channel:
    """White noise or, on an axis that holds only the policy's error, a short filter for that."""
    channel = Channel(delay=lead.delay, lag=lead.lag, startup=100 * lead.startup)
    found = Likelihood(track, channel, meant[:, None])
    if smooth:
        errors, rows = found.filtered.z[0], np.flatnonzero(track.record.history >= 1)
        now, before = errors[rows], errors[rows - 1]
        pole = float(np.clip(now @ before / (before @ before + 1e-300), 0, _SLOWEST_ERROR))
        channel = replace(channel, arma=Arma((pole,)))
        found = Likelihood(track, channel, meant[:, None])
    squares = track.exact @ found.filtered.z[0] ** 2 / max(track.exact.sum(), 1)
    return replace(channel, std=float(np.sqrt(squares)))
