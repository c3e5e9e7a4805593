"""What a cloned policy's residuals look like: one number an action for each question asked.

Residuals hold the operator's noise, the fit's own error and whatever the state omits. All three
can be correlated over time, so each statistic is built to tell one from the others.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.linalg import cho_factor, cho_solve
from scipy.spatial.distance import cdist

from steadyhand.diagnostics.cloning import Cloning
from steadyhand.stats.instruments import cluster_sums

LAGS = 2
_TINY = 1e-24  # Keeps ratios finite where a fit is exact.
_SPARE_ROWS = 8  # A window's rows beyond those that a linear fit uses up.
_MOST_WINDOWS = 400
_MATCHED_ROWS = 1500
_CLOSEST_SHARE = 0.3
_MOST_CURVED = 48
_LINKED = 0.2  # The least correlation that ties a state's speed to an action's residual.
_ROWS_PER_OFFSET = 8
_JUMP = 3.0  # Robust standard deviations.
_LEAST_LEFT = 0.1
_MEDIAN_OF_SQUARE = stats.chi2.median(1)


@dataclass(frozen=True, eq=False)
class Signs:
    """docs/diagnosis.md defines each, with its value under each explanation."""

    unexplained: np.ndarray  # The share of the action's variance that the state leaves.
    unfitted: np.ndarray  # The same for the fit to all episodes, on its own rows.
    outliers: np.ndarray  # The share of the action's variance in its five most extreme rows.
    echo: np.ndarray  # What the state leaves of the previous action, over the residual's variance.
    lag_one: np.ndarray  # The residual's autocorrelation.
    lag_two: np.ndarray
    innovation: np.ndarray  # The share of the residual's variance that the past also leaves.
    steadiness: np.ndarray  # The innovations' median square over their mean square; 1 if normal.
    local_misfit: np.ndarray  # What short-window linear fits leave, over the innovations' variance.
    mismatch: np.ndarray  # How residuals differ at like states of other episodes; 1 if by chance.
    carry_over: np.ndarray  # The last residual's weight in this one, less the one's before it.
    carry_over_p: np.ndarray
    masked_carry_over: np.ndarray  # The same with earlier states fixed too, where that can be done.
    masked_carry_over_p: np.ndarray
    push_p: np.ndarray  # Null: the residual is unrelated to the state's next move.
    episode_share: np.ndarray  # The share of the innovations that an offset an episode explains.
    episode_f: np.ndarray  # Null: no episode has an offset of its own.
    episode_p: np.ndarray
    momentum: np.ndarray  # The share of a state's unforeseen move that its last move predicts.


def usable_rows(steps: np.ndarray) -> np.ndarray:
    """The rows that have `LAGS` rows before them, and one after, in their episode."""
    return np.flatnonzero((steps[:-1] >= LAGS) & (steps[1:] > 0))


def measure(cloning: Cloning, rng: np.random.Generator) -> Signs:
    demos, residuals = cloning.demos, cloning.residuals
    rows = usable_rows(demos.step_of_row)
    episodes = demos.episode_of_row[rows]
    variance = np.mean(residuals**2, 0) + _TINY
    past_states = np.hstack([demos.states[rows - lag] for lag in range(LAGS + 1)])
    # The fit to all episodes leaves less of its own error, and no offset between folds.
    fitted = cloning.features @ cloning.coefficients
    own = demos.actions - fitted
    linear = cloning.features[rows, : 1 + demos.states.shape[1]]
    series = np.stack(
        [*(own[rows - lag] for lag in range(LAGS + 1)), fitted[rows], fitted[rows - 1]], axis=2
    )
    innovations = _innovations(past_states - past_states.mean(0), series - series.mean(0))
    squares = np.mean(innovations**2, 0) + _TINY
    within = _innovations(_within(past_states, episodes), _within(series, episodes))
    within_squares = np.mean(within**2, 0) + _TINY
    offsets = len(np.unique(episodes)) - 1
    spare = max(len(rows) - offsets - past_states.shape[1] - series.shape[2], 1)
    episode_f = (squares / within_squares - 1) * spare / offsets
    if (
        len(rows) < _ROWS_PER_OFFSET * offsets
    ):  # An offset would only copy the rows it is fitted to.
        episode_f *= np.nan
    carry_over, carry_over_p = _carry_over(demos.states[rows], series[..., : LAGS + 1])
    masked, masked_p = _carry_over(past_states, series[..., : LAGS + 1])
    lag_one, lag_two = autocorrelation(residuals, demos.step_of_row, 2)[1:]
    return Signs(
        unexplained=variance,
        unfitted=np.mean(own**2, 0),
        outliers=np.sort(demos.actions**2, axis=0)[-5:].sum(0) / len(own),
        echo=_remove(linear, demos.actions[rows - 1]).var(0) / variance,
        lag_one=lag_one,
        lag_two=lag_two,
        innovation=squares / (np.mean(own**2, 0) + _TINY),
        steadiness=np.median(innovations**2, 0) / _MEDIAN_OF_SQUARE / squares,
        local_misfit=_local_misfit(cloning, own, squares, rng),
        mismatch=_mismatch(cloning, own, rng),
        carry_over=carry_over,
        carry_over_p=carry_over_p,
        masked_carry_over=masked,
        masked_carry_over_p=masked_p,
        push_p=_push_p(cloning, rows, past_states, own[rows], innovations),
        episode_share=1 - within_squares / squares,
        episode_f=episode_f,
        episode_p=stats.f.sf(episode_f, offsets, spare),
        momentum=_momentum(cloning, rows),
    )


def autocorrelation(values: np.ndarray, steps: np.ndarray, lags: int) -> np.ndarray:
    """Each column's, about zero and within episodes, at lags 0 to `lags`."""
    result = np.ones((lags + 1, values.shape[1]))
    for lag in range(1, lags + 1):
        rows = np.flatnonzero(steps >= lag)
        result[lag] = _cosine(values[rows], values[rows - lag])
    return result


def _cosine(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.sum(left * right, 0) / np.sqrt(np.sum(left**2, 0) * np.sum(right**2, 0) + _TINY**2)


def _remove(design: np.ndarray, values: np.ndarray) -> np.ndarray:
    """What least squares on `design`, which may be collinear, leaves of `values`."""
    flat = values.reshape(len(values), -1)
    gram = design.T @ design
    gram[np.diag_indices_from(gram)] += 1e-10 * gram.diagonal().mean() + _TINY
    return (flat - design @ cho_solve(cho_factor(gram), design.T @ flat)).reshape(values.shape)


def _within(values: np.ndarray, episodes: np.ndarray) -> np.ndarray:
    _, labels, counts = np.unique(episodes, return_inverse=True, return_counts=True)
    means = cluster_sums(values.reshape(len(values), -1), labels) / counts[:, None]
    return values - means[labels].reshape(values.shape)


def _innovations(shared: np.ndarray, series: np.ndarray) -> np.ndarray:
    """What is left of each action's first series, given `shared` and that action's other series."""
    by_action = _remove(shared, series).transpose(1, 0, 2)
    return np.column_stack([_remove(own[:, 1:], own[:, 0]) for own in by_action])


def _carry_over(states: np.ndarray, lagged: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Slow error under white noise gives both earlier residuals the same weight; memory does not.

    Holding the state fixed restores some of the memory that cloning has absorbed.
    """
    now, last, before = _remove(states - states.mean(0), lagged - lagged.mean(0)).transpose(2, 0, 1)
    change, level = last - before, last + before
    # In a deterministic system the states fix the earlier actions, and only misfit is left.
    estimable = change.var(0) > _LEAST_LEFT * np.var(lagged[..., 1] - lagged[..., 2], 0)
    # A hidden goal that jumps now and then must not pass for memory, so leave the jumps out.
    usual = change**2 <= _JUMP**2 * np.median(change**2, 0) / _MEDIAN_OF_SQUARE
    now, change, level = now * usual, change * usual, level * usual
    for values in (now, change):
        values -= level * np.sum(values * level, 0) / (np.sum(level**2, 0) + _TINY)
    spread = np.sum(change**2, 0) + _TINY
    half = np.sum(now * change, 0) / spread
    error = np.linalg.norm(change * (now - half * change), axis=0) / spread
    p_value = 2 * stats.norm.sf(np.abs(half) / (error + _TINY))
    return np.where(estimable, 2 * half, np.nan), np.where(estimable, p_value, np.nan)


def _local_misfit(
    cloning: Cloning, own: np.ndarray, squares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Over a few steps a steady hand is nearly linear in the state, however curved its policy."""
    demos = cloning.demos
    linear = demos.states.shape[1] + 1
    width = linear + _SPARE_ROWS
    ends = np.flatnonzero((demos.step_of_row >= width - 1) & (demos.step_of_row % 4 == 3))
    if len(ends) * width < len(own) / 4:  # Episodes too short to ask; other signs must decide.
        return np.full(own.shape[1], np.nan)
    windows = rng.permutation(ends)[:_MOST_WINDOWS, None] - np.arange(width)
    misfits = []
    for batch in np.array_split(windows, -(-len(windows) * width**2 // 2**22)):
        basis = np.linalg.qr(cloning.features[:, :linear][batch])[0]
        values = np.concatenate([demos.actions[batch], own[batch]], axis=2)
        misfits.append(np.sum((values - basis @ (basis.mT @ values)) ** 2, 1) / _SPARE_ROWS)
    return np.median(np.concatenate(misfits), 0).reshape(2, -1).min(0) / squares


def _mismatch(cloning: Cloning, own: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The fit's error depends on the state, so it recurs in other episodes. Noise does not."""
    rows = rng.permutation(len(own))[:_MATCHED_ROWS]
    states, episodes = cloning.scaled_states[rows], cloning.demos.episode_of_row[rows]
    distances = cdist(states, states, "sqeuclidean")
    distances[episodes[:, None] == episodes] = np.inf
    closest = np.argsort(distances.min(1))[: int(_CLOSEST_SHARE * len(rows))]
    own = own[rows]
    matched = own[closest] - own[distances[closest].argmin(1)]
    # Above the median, because most noisy actions still tie if they are rounded or clipped.
    near, far = (np.quantile(pairs**2, 0.8, axis=0) for pairs in (matched, np.diff(own, axis=0)))
    return near / (far + _TINY)


def _push_p(
    cloning: Cloning,
    rows: np.ndarray,
    past_states: np.ndarray,
    own: np.ndarray,
    innovations: np.ndarray,
) -> np.ndarray:
    demos = cloning.demos
    episodes = demos.episode_of_row[rows]
    # Actuators may answer late, so look four steps ahead as well as one.
    later = np.minimum(rows + 4, (demos.starts + demos.lengths - 1)[episodes])
    ahead = np.hstack([demos.states[rows + 1], demos.states[later]])
    left = _remove(past_states - past_states.mean(0), ahead - ahead.mean(0))
    # A move that earlier states fix exactly leaves only rounding error.
    moves = left * (left.std(0) > 1e-6)
    strongest = np.zeros(own.shape[1])
    for action in range(own.shape[1]):
        for series in (own, innovations):
            scores = series[:, action, None] * moves
            mean = scores.mean(0)
            scores -= mean
            by_row, by_episode = scores**2, cluster_sums(scores, episodes) ** 2
            error = np.sqrt(np.maximum(by_row.sum(0), by_episode.sum(0)) + _TINY**2) / len(rows)
            strongest[action] = max(strongest[action], np.max(np.abs(mean) / error))
    return np.minimum(2 * moves.shape[1] * 2 * stats.norm.sf(strongest), 1.0)


def _momentum(cloning: Cloning, rows: np.ndarray) -> np.ndarray:
    """A complete state and the action fix the next state, so the last move should add nothing."""
    states, actions = cloning.scaled_states, cloning.demos.actions[rows]
    of_state = cloning.features[rows, : 1 + cloning.demos.states.shape[1] + _MOST_CURVED]
    last, coming = states[rows] - states[rows - 1], states[rows + 1] - states[rows]
    known = np.column_stack(
        [of_state, actions, *(np.tanh(2 * (actions - at)) for at in (-1, 0, 1))]
    )
    last_left, coming_left = _remove(known, last), _remove(known, coming)
    # Where nearly all of the move is foreseen, the rest is misfit and means nothing.
    weight = coming_left.var(0) / (coming_left.var(0) + 0.01 * coming.var(0) + 1e-12)
    shares = _cosine(last_left, coming_left) ** 2 * weight
    speed, residuals = _remove(of_state, last), cloning.residuals[rows]
    links = np.array([_cosine(speed, residual[:, None]) for residual in residuals.T])
    return np.max(shares * (np.abs(links) > _LINKED), axis=1)
