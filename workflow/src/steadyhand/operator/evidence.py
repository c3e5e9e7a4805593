"""What the fitted operator says of a log. The verdict and the default policy both rest on this."""

from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np

from steadyhand.operator import checks
from steadyhand.operator.estimator import SEARCH_ROWS, Estimator, Stage
from steadyhand.operator.portrait import LAGS, wobble_autocovariance
from steadyhand.operator.record import Record
from steadyhand.operator.regression import Fit
from steadyhand.operator.surprises import MOMENTUM
from steadyhand.stats.episodes import ENOUGH_EPISODES, STRETCH_ROWS
from steadyhand.stats.instruments import WEAK_BELOW, first_stage_strength

LEAST_ROWS, ROWS_PER_STATE, SHORTEST_EPISODE = 200, 15, 4
LEVEL = 0.005  # Of each test.
NEGLIGIBLE = 3e-4  # Of an action's variance. Rounding the logged states can leave this much.
RECURRING, SMALL = 0.3, 0.05  # A residual less fresh than this, and this small, is only misfit.
SMOOTH = 0.003  # Draws with less of the residual's variance are no noise: hands show 0.01 and more.
BURSTS = 0.3  # Less steady draws come in rare bursts, as decisions and misfit do.
MATERIAL = 0.2  # A smaller autocorrelation, or share of the wobble, may be the fit's own error.
ECHOED = 0.01  # The state gives the last action away if it leaves this little of it.
FORGOTTEN = 0.05  # An autocorrelation.


class Finding(StrEnum):
    """The first that a log shows decides its verdict."""

    TOO_SHORT = "too_short"
    FEW_ROWS = "few_rows"
    CONSTANT = "constant"
    WEAK_INSTRUMENTS = "weak_instruments"
    MISSING_SPEED = "missing_speed"
    DRIFT = "drift"
    FEW_EPISODES = "few_episodes"
    CONFOUNDING = "confounding"
    UNCLEAR = "unclear"
    ECHO = "echo"
    EPISODE_OFFSETS = "episode_offsets"
    HARMLESS = "harmless"
    WHITE = "white"
    STEADY = "steady"
    DISAGREEMENT = "disagreement"  # Only ever beside CONFOUNDING.


_VERDICTS = {Finding.CONFOUNDING: "confounded"} | dict.fromkeys(
    (Finding.HARMLESS, Finding.WHITE, Finding.STEADY), "no_evidence"
)
# Under these, the model of the operator describes the log, whether or not the verdict is decided.
_DESCRIBED = (Finding.CONFOUNDING, Finding.EPISODE_OFFSETS, Finding.HARMLESS, Finding.WHITE)


@dataclass(frozen=True)
class Sign:
    finding: Finding
    actions: tuple[int, ...] = ()
    values: dict[str, float] = field(default_factory=dict)  # The measurements behind it.


@dataclass(frozen=True, eq=False)
class Evidence:
    signs: tuple[Sign, ...]  # In the order of `Finding`.
    stage: Stage | None = (
        None  # None where there is too little, or no noise, to fit an operator to.
    )

    @property
    def verdict(self) -> str:
        return _VERDICTS.get(self.signs[0].finding, "inconclusive")

    @property
    def supports_model(self) -> bool:
        """Whether the operator's intent is a better guess than a clone."""
        findings = [sign.finding for sign in self.signs if sign.finding != Finding.FEW_EPISODES]
        return bool(findings) and findings[0] in _DESCRIBED


def weigh(estimator: Estimator) -> Evidence:
    rows = estimator.scored.sample(SEARCH_ROWS)
    if shortfall := _shortfall(rows):
        return Evidence((shortfall,))
    signs = []
    if (parts := np.maximum(estimator.episode_lengths // STRETCH_ROWS, 1).sum()) < ENOUGH_EPISODES:
        signs.append(Sign(Finding.FEW_EPISODES, values={"episodes": int(parts)}))
    clone = estimator.clone
    fitted = clone.checkpoint.fitted if clone.checkpoint else clone.outputs
    residuals = estimator.white.residuals(rows, fitted[: len(rows)])
    if _steady(rows, residuals).all():
        return Evidence((*signs, Sign(Finding.STEADY, tuple(range(residuals.shape[1])))))

    stage = estimator.settled
    signs += _weak_instruments(rows)
    for axis in stage.found.searches:
        signs += _judge(stage.found.fits[axis], residuals)
    order = list(Finding)
    return Evidence(tuple(sorted(signs, key=lambda sign: order.index(sign.finding))), stage)


def _shortfall(rows: Record) -> Sign | None:
    usable = np.count_nonzero((rows.steps >= SHORTEST_EPISODE - 1) & (rows.history >= 0))
    varying = int(np.count_nonzero(np.ptp(rows.states, axis=0)))
    needed = min(max(LEAST_ROWS, ROWS_PER_STATE * varying), SEARCH_ROWS // 2)
    if usable == 0:
        return Sign(Finding.TOO_SHORT, values={"needed": SHORTEST_EPISODE})
    if (observed := int(np.sum(rows.history >= 0))) < needed:
        return Sign(Finding.FEW_ROWS, values={"rows": observed, "needed": needed})
    if not (varying and np.ptp(rows.actions, axis=0).any()):
        return Sign(Finding.CONSTANT, values={"states": varying})
    return None


def _steady(rows: Record, residuals: np.ndarray) -> np.ndarray:
    """Which of a clone's residual columns hold no noise."""
    size = np.mean(residuals**2, 0)
    return (size < NEGLIGIBLE) | ((size < SMALL) & (checks.freshness(rows, residuals) < RECURRING))


def _weak_instruments(rows: Record) -> list[Sign]:
    now = np.flatnonzero(rows.history >= 1)
    if len(now) < LEAST_ROWS // 2:
        return []
    states, runs = rows.states.astype(float), rows.each_row(rows.starts)
    best = first_stage_strength(states[now], states[now - 1], runs[now]).correlation[0]
    # Between unrelated sets of n columns, the best correlation is about 2·√(n / rows).
    chance = (2 * np.sqrt(states.shape[1]) + np.sqrt(WEAK_BELOW)) / np.sqrt(len(now))
    weak = Sign(Finding.WEAK_INSTRUMENTS, values={"correlation": float(best)})
    return [weak] * bool(best < max(chance, MATERIAL))


def _judge(fit: Fit, cloning_residuals: np.ndarray) -> list[Sign]:
    """What one axis's wobble is."""
    track, channel = fit.problem.track, fit.channel
    rows, forecast = track.record, track.record.frame.forecast
    assert forecast is not None
    residuals = cloning_residuals @ track.axis[:, None]
    covariance, shared = wobble_autocovariance(track, channel, fit.meant)
    # What outlasts every lag is as good as an offset.
    lasting = max(covariance[-1], 0)
    slow = lasting * max(channel.arma.inherited, 1) + channel.offset * channel.std**2
    draws = checks.draws(fit)
    values = {
        "autocorrelation": float(covariance[1] / covariance[0]),
        "memory": float(
            np.abs(covariance[1:] - lasting * (covariance[1:] > 0)).max()
            / (covariance[0] - lasting)
        ),
        "shared_cause": shared,
        "offset_share": float(slow / (slow + covariance[0] - lasting)),
        "innovation": float(np.mean(draws**2) / (np.mean(residuals**2) + 1e-24)),
        "steadiness": checks.steadiness(draws),
        "freshness": float(checks.freshness(rows, residuals)[0]),
        "momentum": forecast.momentum,
        "echo": checks.echo(rows, track.actions, residuals),
        "push_p": checks.push_p(fit),
    }
    # Noise that holds each draw for a while comes in bursts too, but is large and fresh.
    doubtful = values["freshness"] < 2 * RECURRING or values["innovation"] < SMALL / 2
    bursts = values["steadiness"] < BURSTS and doubtful
    remembers = values["memory"] > MATERIAL
    # A hidden goal's effect changes a little with the state, which gives its offset some memory.
    wobbles = remembers and values["memory"] > values["offset_share"]
    tests = {
        Finding.STEADY: lambda: _steady(rows, residuals)[0],
        Finding.DRIFT: lambda: values["innovation"] < SMOOTH,
        Finding.MISSING_SPEED: lambda: (
            forecast.momentum > MOMENTUM and checks.gain_from_speed(fit) > 0
        ),
        Finding.UNCLEAR: lambda: bursts and (remembers or shared > MATERIAL),
        Finding.ECHO: lambda: values["echo"] < ECHOED,
        Finding.CONFOUNDING: lambda: (wobbles and values["push_p"] < LEVEL) or shared > SMALL,
        Finding.EPISODE_OFFSETS: lambda: values["offset_share"] > MATERIAL,
        Finding.HARMLESS: lambda: remembers,
    }
    finding = next((finding for finding, holds in tests.items() if holds()), Finding.WHITE)
    actions = tuple(np.flatnonzero(track.axis**2 >= MATERIAL * np.max(track.axis**2)).tolist())
    signs = [Sign(finding, actions, values)]
    lag = int(np.flatnonzero(np.abs(covariance) >= FORGOTTEN * covariance[0])[-1])
    if finding == Finding.CONFOUNDING and lag < LAGS and not channel.offset:
        wobble = fit.likelihood.residuals[0] * track.exact
        p = checks.instrument_p(rows, wobble, lag + 1)
        if p < LEVEL / 5 and track.exact.sum() == track.rows_of_runs.sum():
            signs.append(Sign(Finding.DISAGREEMENT, actions, {"lag": lag + 1, "p": p}))
    return signs
