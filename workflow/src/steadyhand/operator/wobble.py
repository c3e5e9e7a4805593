"""The noise on the hand, as a process that the Kalman filter can follow.

    residual[t] = ε[t] + offset + δ[t]

`ε` is ARMA. The offset is drawn once an episode, as a goal that the log omits would be. `δ` is how
wrong `reaction.py` is about the hand when the episode began, and fades as the lag does.
"""

import numpy as np

from steadyhand.operator.channel import Channel
from steadyhand.stats.kalman import Process


def wobble_process(channel: Channel) -> Process:
    """Variances are relative to a draw's."""
    feedback, loading, stationary = channel.arma.state_space()
    r, reacts = len(feedback), int(channel.delay + channel.lag > 0)
    poles = np.array([channel.lag] * reacts + [1.0] * bool(channel.offset))
    size, draw = r + len(poles), np.outer(loading, loading)
    initial = np.zeros((2, size, size))
    inherited = channel.arma.inherited * (1 + channel.blind * channel.cause_draws)
    initial[:, :r, :r] = draw + inherited * (stationary - draw), max(inherited, 1) * stationary
    initial[:, -1, -1] += channel.offset
    early, blind = (
        np.zeros((max(channel.delay, reacts), size)),
        np.zeros((channel.cause_lags, size, size)),
    )
    early[:, r : r + 1] = channel.startup
    entry = r if channel.cause_draws else 1
    blind[:, :entry, :entry] = channel.blind * draw[:entry, :entry]
    return Process(feedback, loading, poles, initial, early, blind)
