"""Episodes that disagree in units, polarity or calibration.

Operators differ, and so do their noise and their goals, but one plant should serve all episodes.
The log cannot say which group is right, so nothing is repaired.
"""

import numpy as np

from steadyhand.audit.finding import name_episodes
from steadyhand.audit.log import Log, Outcome
from steadyhand.stats.ridge import ridge

_LEAST_ROWS = 10  # In an episode that is compared.
_LEAST_RATIO = 2
_UNHEARD_OF_RATIO = 20  # No operator is this much rougher than another.


def check_units(log: Log) -> Outcome:
    """One group's steps are larger, and only once it is rescaled does the other's plant fit it."""
    moves = _sums(log, log.steps != 0)
    sizes = np.log(_sums(log, np.abs(log.steps)) / np.maximum(moves, 1) + 1e-300)
    judged = moves >= np.maximum(_LEAST_ROWS, log.demos.lengths[:, None] / 4)
    splits = [_split(sizes[:, each], judged[:, each]) for each in range(sizes.shape[1])]
    widest = max(range(len(splits)), key=lambda column: splits[column][0])
    gap, small, large = splits[widest]
    if not gap:
        return None
    # Two groups, as opposed to the far end of one.
    distinct = gap > 4 * max(sizes[each, widest].std() for each in (small, large))
    ratios = np.ones(sizes.shape[1])
    for column, (size, known) in enumerate(zip(sizes.T, judged.T, strict=True)):
        low, high = size[small & known], size[large & known]
        if low.size and high.size and (high.min() > low.max() or low.min() > high.max()):
            ratios[column] = np.exp(np.median(high) - np.median(low))
    columns = np.flatnonzero(np.abs(np.log(ratios)) > np.log(_LEAST_RATIO))
    if not columns.size:
        return None
    factors = np.ones_like(ratios)
    factors[columns] = ratios[columns]
    few, many = _minority_first(log, large, small)
    factors = factors if few is large else 1 / factors
    ratio = factors[np.abs(np.log(factors)).argmax()]
    huge = abs(np.log(ratio)) > np.log(_UNHEARD_OF_RATIO)
    if not (huge or (distinct and (few.sum() > 1 or abs(np.log(ratio)) > np.log(5)))):
        return None
    fatal = _rescaling_reconciles(log, few, many, factors, 0.9 if distinct else 0.5)
    # A few episodes in which little happens are no cause for remark.
    if not (fatal or (huge and distinct and (ratio > 1 or few.sum() > many.sum() / 3))):
        return None
    seen = (
        f"Episodes disagree in units or scale: in {{episodes}}, the steps of {{columns}} are "
        f"about {ratio:.3g} times those in {_named(log, many)}. Convert one group, or leave it out."
    )
    return log.fault("units", seen, few[log.demos.episode_of_row], columns, fatal=fatal), log


def _rescaling_reconciles(
    log: Log, few: np.ndarray, many: np.ndarray, factors: np.ndarray, vaguest: float
) -> bool:
    """Only columns that the plant foretells, to within `vaguest` of their variance, can tell."""
    rows, others = (
        log.sample(each[log.demos.episode_of_row] & log.follows) for each in (few, many)
    )
    if not (plant := log.fit_plant(many[log.demos.episode_of_row])):
        return False

    def unexplained(rows: np.ndarray, factors: np.ndarray | float) -> np.ndarray:
        steps = log.steps[rows] / factors
        errors = steps - plant.forecast(log.values[rows - 1] / factors)
        return errors.var(0) / (steps.var(0) + 1e-300)

    own = unexplained(others, 1.0)
    raw, rescaled = unexplained(rows, 1.0) - own, unexplained(rows, factors) - own
    # Operators may differ a few times over in their gains, so small ratios rest on the plant alone.
    judges = log.moving & (own < vaguest)
    judges[log.n :] &= np.abs(np.log(factors)).max() > np.log(_UNHEARD_OF_RATIO)
    raw, rescaled = raw[judges], rescaled[judges]
    return bool(raw.size and raw.max() > 0.2 and rescaled.max() < min(0.3 * raw.max(), 0.3))


def check_polarity(log: Log) -> Outcome:
    """An action moves the state one way in one group, and as far the other way in the rest."""
    n, rows = log.n, log.sample(log.follows)
    if len(log.demos) < 2 or len(rows) < 2 * _LEAST_ROWS:
        return None
    # Changes from step to step, in which slow noise and the plant's own motion hardly show.
    known = log.demos.history > 1
    pushes = np.roll(log.steps, 1, axis=0) * known[:, None]
    responses = (log.steps[:, :n] - pushes[:, :n]) * known[:, None]
    for action in n + np.flatnonzero(log.moving[n:]):
        # An action that the state fixes cannot show what it does by itself.
        moves, changes = log.steps[rows, :n], log.steps[rows, action]
        if np.sum((changes - moves @ ridge(moves, changes)) ** 2) < 0.05 * np.sum(changes**2):
            continue
        moved = _most_related(responses[rows], pushes[rows, action])
        watched = _most_related(moves, changes)
        pairs = [
            (moved, responses[:, moved], pushes[:, action]),
            (watched, log.steps[:, action], log.steps[:, watched]),
        ]
        if len(np.unique(log.values[rows, action])) == 2:
            # A gripper often has no state of its own, so it is judged by when it closes.
            pairs += [(at, log.values[:, at], log.values[:, action]) for at in range(n)]
        for place, (column, effect, cause) in enumerate(pairs):
            if groups := _opposed(log, effect, cause):
                few, many = _minority_first(log, *groups)
                seen = (
                    "Episodes disagree in polarity: in {episodes}, {columns} go together with the "
                    f"opposite sign to {_named(log, many)}. Flip one group, or leave it out."
                )
                at_fault = few[log.demos.episode_of_row]
                # A curved policy may respond the other way in a few episodes; a plant does not.
                fatal = bool(place != 1 or few.sum() > max(2, 0.4 * many.sum()))
                return log.fault("polarity", seen, at_fault, [column, action], fatal=fatal), log
    return None


def _most_related(table: np.ndarray, values: np.ndarray) -> int:
    """The column that is large when `values` is, whatever their signs."""
    sizes = np.abs(table) - np.abs(table).mean(0)
    return int((np.abs(values) @ sizes / (sizes.std(0) + 1e-300)).argmax())


def _opposed(log: Log, effect: np.ndarray, cause: np.ndarray) -> tuple[np.ndarray, ...]:
    """The episodes with a clearly positive slope and with a clearly negative one, if it is both."""
    count = _sums(log, log.follows)
    x, y = (
        np.where(log.follows, each - _means(log, each)[log.demos.episode_of_row], 0)
        for each in (cause, effect)
    )
    xx, xy, yy = _sums(log, x * x), _sums(log, x * y), _sums(log, y * y)
    judged = (count >= _LEAST_ROWS) & (xx > 1e-6 * xx.max()) & (yy > 0)
    correlation = xy / np.sqrt(xx * yy + 1e-300)
    clear = judged & (np.abs(correlation) > np.maximum(0.3, 3.5 / np.sqrt(count + 1)))
    up, down = clear & (xy > 0), clear & (xy < 0)
    if not (up.any() and down.any()) or clear.sum() < 0.8 * judged.sum():
        return ()
    # A car's speed moves it east or west too, by every amount between, and its heading says which.
    slopes = np.abs(xy / (xx + 1e-300))
    low, high = np.quantile(slopes[judged], [0.1, 0.9])
    if low < 0.4 * high or not 0.5 < np.median(slopes[up]) / np.median(slopes[down]) < 2:
        return ()
    means, spread = _means(log, log.values[:, : log.n]), _spread_within(log)[: log.n]
    gaps = np.maximum(means[up].min(0) - means[down].max(0), means[down].min(0) - means[up].max(0))
    return () if (gaps > spread).any() else (up, down)


def check_offsets(log: Log) -> Outcome:
    """Two groups far apart in one column: a new calibration, or just another place or goal."""
    judged = _sums(log, log.follows) >= _LEAST_ROWS
    if judged.sum() < 4:
        return None
    means, spread = _means(log, log.values), _spread_within(log)
    lively = _sums(log, log.steps != 0) > 0
    for column in np.flatnonzero(log.moving):
        gap, low, high = _split(means[:, column], judged)
        scatter = max(np.ptp(means[each, column]) for each in (low, high)) if gap else 0
        if gap > 3 * spread[column] and gap > 1.5 * scatter:
            few, many = _minority_first(log, low, high)
            offset = np.median(means[few, column]) - np.median(means[many, column])
            dead = not lively[few, column].any() and lively[many, column].all()
            fatal = dead and gap > 30 * spread[column]
            # Where another place needs other actions, the log is consistent.
            apart = np.abs(means[few].mean(0) - means[many].mean(0)) > spread
            if not fatal and (few.sum() < 2 or (apart[: log.n].any() and apart[log.n :].any())):
                continue
            seen = (
                f"Episodes disagree by an offset: in {{episodes}}, {{columns}} lies {offset:+.3g} "
                f"from where it is in {_named(log, many)}"
            ) + (
                ", and never moves. Leave those episodes or that column out."
                if fatal
                else ". If the calibration changed, correct one group."
            )
            at_fault = few[log.demos.episode_of_row]
            return log.fault("offset", seen, at_fault, [column], fatal=bool(fatal)), log
    return None


def _sums(log: Log, values: np.ndarray) -> np.ndarray:
    return np.add.reduceat(values, log.demos.starts, dtype=float)


def _means(log: Log, values: np.ndarray) -> np.ndarray:
    """Of each episode's rows that follow another."""
    sums = _sums(log, (values.T * log.follows).T)
    return (sums.T / np.maximum(_sums(log, log.follows), 1)).T


def _spread_within(log: Log) -> np.ndarray:
    rows = log.sample(log.follows)
    return (log.values[rows] - _means(log, log.values)[log.demos.episode_of_row[rows]]).std(0)


def _split(values: np.ndarray, judged: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """The widest gap between the episodes' values, and the episodes below and above it."""
    gaps = np.diff(ordered := np.sort(values[judged]))
    if not gaps.any():
        return 0.0, np.zeros_like(judged), np.zeros_like(judged)
    above = values > ordered[gaps.argmax()]
    return float(gaps.max()), judged & ~above, judged & above


def _minority_first(log: Log, one: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    lengths = log.demos.lengths
    return (one, other) if lengths[one].sum() <= lengths[other].sum() else (other, one)


def _named(log: Log, episodes: np.ndarray) -> str:
    return name_episodes(np.unique(log.read.episode_of_row[log.origin[log.demos.starts[episodes]]]))
