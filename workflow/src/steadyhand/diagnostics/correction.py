"""How far cloning is from the likelihood's policy, and whether an instrument agrees."""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from steadyhand.demonstrations import Demonstrations
from steadyhand.diagnostics.cloning import Cloning
from steadyhand.diagnostics.ridge import fit_ridge
from steadyhand.diagnostics.sample import at_most
from steadyhand.likelihood.arma import Arma
from steadyhand.likelihood.order import search_orders
from steadyhand.likelihood.regression import ArmaRegression
from steadyhand.stats.episodes import STRETCH_ROWS, cut_into_stretches
from steadyhand.stats.instruments import cluster_sums, first_stage_strength, orthonormalise

logger = logging.getLogger(__name__)

LONGEST_MEMORY = 200
FORGOTTEN = 0.05  # An autocorrelation below this counts as none.
_CURVED = 24  # Principal components of the curved features that are kept.
_GROUPS = 8
_EXAMPLE_ROWS = 200
_MOST_GRAM_CELLS = 40_000  # Features squared times actions corrected.
_AGREEMENT_LEVEL = 0.01


@dataclass(frozen=True)
class Agreement:
    """Null: the corrected policy's residual is unrelated to the state `lag` steps back."""

    lag: int
    p_value: float
    first_stage_f: float
    agrees: bool


@dataclass(frozen=True)
class Example:
    """One episode, in the user's units."""

    logged: list[float]
    cloned: list[float]
    corrected: list[float]


@dataclass(frozen=True)
class Correction:
    """One action's noise and policy, in the user's units."""

    rows: int  # Those that the fit used.
    noise_model: str
    noise_std: float
    noise_autocorrelation: list[float]
    memory: int | None  # Steps until the noise forgets; None if more than LONGEST_MEMORY.
    distance: float  # The root mean square of cloning less the corrected policy.
    distance_interval: tuple[float, float]  # 95%, by the jackknife over episodes.
    instrument: Agreement | None  # None if the noise outlasts the episodes.
    example: Example


def correct(
    cloning: Cloning, actions: list[int], rows: int, lags: int, rng: np.random.Generator
) -> dict[int, Correction]:
    """Correct `actions` on about `rows` rows. A very wide state leaves time for the first only."""
    demos = cloning.demos
    linear = 1 + demos.states.shape[1]
    actions = actions[: max(_MOST_GRAM_CELLS // (linear + _CURVED) ** 2, 1)]
    if not actions:
        return {}
    budget = max(rows, 20 * linear)
    if len(demos.states) > budget:
        demos = cut_into_stretches(demos, max(STRETCH_ROWS, budget // (2 * _GROUPS)))
    episodes = at_most(demos.lengths, np.arange(len(demos)), budget, rng)
    features = cloning.features[np.isin(demos.episode_of_row, episodes)]
    sample = demos.select(episodes)
    curved = features[:, linear:]
    curved = curved - features[:, :linear] @ np.linalg.lstsq(features[:, :linear], curved)[0]
    components = curved @ np.linalg.eigh(curved.T @ curved)[1][:, -_CURVED:]
    groups = (rng.permutation(len(sample)) % _GROUPS)[sample.episode_of_row]
    design = _Design(sample, features, np.hstack([features[:, :linear], components]), groups)

    corrections = {}
    for done, action in enumerate(actions):
        logger.debug("correcting action %d of %d", done + 1, len(actions))
        units = cloning.action_offset[action], cloning.action_scale[action]
        level = _AGREEMENT_LEVEL / len(actions)
        corrections[action] = _correct_one(design, sample.actions[:, action], units, lags, level)
    return corrections


@dataclass(frozen=True, eq=False)
class _Design:
    demos: Demonstrations
    features: np.ndarray
    # Fitting the noise solves hundreds of regressions, so its policy gets only these.
    few_features: np.ndarray
    groups: np.ndarray  # Of whole episodes.

    def tuned(self, target: np.ndarray, features: np.ndarray, arma: Arma) -> ArmaRegression:
        """The regression with the penalty that is best on held-out episodes under this noise."""
        problem = ArmaRegression(target, features, self.demos.step_of_row)
        whitened = problem.innovations(arma, features), problem.innovations(arma, target[:, None])
        ridge = fit_ridge(*whitened, self.groups, free=1 + self.demos.states.shape[1])
        return replace(problem, penalty=ridge.penalties[:, 0])


def _correct_one(
    design: _Design, target: np.ndarray, units: tuple[float, float], lags: int, level: float
) -> Correction:
    (offset, scale), demos = units, design.demos
    noise = design.tuned(target, design.few_features, Arma())
    arma = search_orders(noise).arma
    plain, whitened = (design.tuned(target, design.features, each) for each in (Arma(), arma))
    cloned = design.features @ plain.solve(Arma()).coefficients
    # What the few features miss looks like slow noise, so refit the noise without it.
    noise = replace(noise, target=target - design.features @ whitened.solve(arma).coefficients)
    arma = noise.fit(arma).arma
    corrected = design.features @ whitened.solve(arma).coefficients

    gaps = []
    for group in range(_GROUPS):
        kept = design.groups != group
        refitted = _on(noise, kept).fit(arma).arma
        without = _on(plain, kept).solve(Arma()), _on(whitened, kept).solve(refitted)
        gaps.append(scale * design.features @ (without[0].coefficients - without[1].coefficients))
    distance = float(scale * np.sqrt(np.mean((cloned - corrected) ** 2)))

    covariance = arma.autocovariance(LONGEST_MEMORY)
    last = int(np.flatnonzero(np.abs(covariance) >= FORGOTTEN * covariance[0])[-1])
    memory = last if last < LONGEST_MEMORY else None
    typical = np.argsort(demos.lengths)[len(demos) // 2]
    shown = np.flatnonzero(demos.episode_of_row == typical)[:_EXAMPLE_ROWS]
    return Correction(
        rows=len(target),
        noise_model=arma.name,
        noise_std=float(scale * np.std(target - corrected)),
        noise_autocorrelation=(covariance[: lags + 1] / covariance[0]).tolist(),
        memory=memory,
        distance=distance,
        distance_interval=_interval(distance, np.array(gaps)),
        instrument=_agreement(demos, target - corrected, memory, level),
        example=Example(
            *((offset + scale * a[shown]).tolist() for a in (target, cloned, corrected))
        ),
    )


def _on(problem: ArmaRegression, rows: np.ndarray) -> ArmaRegression:
    return ArmaRegression(
        problem.target[rows], problem.features[rows], problem.steps[rows], problem.penalty
    )


def _interval(distance: float, gaps: np.ndarray) -> tuple[float, float]:
    """The jackknife's, from the gap at every state with each group left out of the fits."""
    error = np.sqrt((_GROUPS - 1) * np.var(np.sqrt(np.mean(gaps**2, axis=1))))
    margin = stats.t.ppf(0.975, _GROUPS - 1) * error
    # Two estimates differ by chance alone, and the lower end must not count that as distance.
    chance = (_GROUPS - 1) * np.var(gaps, axis=0).mean()
    least = np.sqrt(max(distance**2 - chance, 0.0))
    return float(max(least - margin, 0.0)), float(distance + margin)


def _agreement(
    demos: Demonstrations, noise: np.ndarray, memory: int | None, level: float
) -> Agreement | None:
    """Anderson and Rubin's idea: test the reduced form, which stays valid however weak it is."""
    lag = memory or 1
    if memory is None or np.count_nonzero(demos.lengths > lag + 1) < _GROUPS:
        return None
    rows = demos.rows_with_history(lag)
    episodes = demos.episode_of_row[rows]
    instruments, _ = orthonormalise(demos.states[rows - lag])
    if instruments.size == 0:
        return None
    scores = cluster_sums(instruments * (noise[rows] - noise[rows].mean())[:, None], episodes)
    t = np.abs(scores.mean(0)) / (stats.sem(scores) + 1e-300)
    p_value = min(2 * len(t) * float(stats.t.sf(t.max(), len(scores) - 1)), 1.0)
    strength = first_stage_strength(demos.states[rows], demos.states[rows - lag], episodes)
    return Agreement(lag, p_value, float(strength.f[-1]), p_value >= level)
