"""Fit the plant from a log, and say when the log cannot tell what the actions do.

The operator reacts to whatever pushes the plant, so a regression of the next state on the action is
confounded just as cloning is. A second regression also reads the rows before, which hold the part
of a push that could be foreseen, and so measures an action's effect on its fresh part alone. It is
free of that bias, but its errors pile up over a long replay. So the first is used, and trusted only
where the second agrees with it: Hausman's test, on the response to a nudge.
"""

from dataclasses import replace

import numpy as np

from steadyhand.comparison.plant import FittedPlant, bends, random_directions
from steadyhand.demonstrations import Demonstrations
from steadyhand.seeds import stream
from steadyhand.stats.ridge import ridge, solve_ridge
from steadyhand.stats.scaling import Units

MEMORY = 4  # Earlier rows that the second regression reads,
MOST_COLUMNS = 400  # or as many as fit in these.
ROWS_A_COEFFICIENT = 5
BENDS = 48  # Random tanh features, for what is not linear.
BEND_PENALTIES = (1e-1, 1e-3, 1e-5)  # For each row.
BENDS_MUST_SAVE = 0.05  # Of a column's held-out squared error.
LINEAR_PENALTY = 1e-7
JUMP = 12.0  # A change of this many deviations is a reset or a wrapped angle, not dynamics.
PROBES = 200
PROBE_STEPS = 4  # Long enough for a speed that the state leaves out to settle.
LEAST_NUDGE = 1e-3  # In the actions' deviations.
MOST_DISAGREEMENT = 0.2  # Between two fits' responses, as a share of the response.
MOST_SENSOR_NOISE = 0.003  # As a share of the state's variance.


def fit_plant(demos: Demonstrations, seed: int) -> FittedPlant:
    pairs = np.hstack([demos.states, demos.actions])
    size, width = demos.states.shape[1], pairs.shape[1]
    units = Units.standard(pairs)
    directions = random_directions(width, BENDS, stream(seed, "plant"))
    still = FittedPlant(units, directions, np.zeros((width, size)), np.zeros((BENDS, size)))

    memory = int(np.clip(MOST_COLUMNS // width - 1, 1, MEMORY))
    rows = np.flatnonzero(demos.history > memory) - 1
    if len(rows) < ROWS_A_COEFFICIENT * (memory + 1) * width:
        return replace(still, doubt="the log has too few unbroken rows to show what actions do")
    changes = demos.states[rows + 1] - demos.states[rows]
    smooth = (np.abs(changes - changes.mean(0)) <= JUMP * changes.std(0) + 1e-12).all(1)
    rows, changes = rows[smooth], changes[smooth]

    scaled = units(pairs)
    lagged = [scaled[rows - lag] for lag in range(memory + 1)]
    design = np.hstack([np.ones((len(rows), 1)), bends(scaled[rows], directions), *lagged])
    halves = list(zip(np.array_split(design, 2), np.array_split(changes, 2), strict=True))
    grams = np.array([x.T @ x for x, _ in halves]) / len(rows)
    moments = np.array([x.T @ y for x, y in halves]) / len(rows)
    present = 1 + BENDS + width
    penalties = _bend_penalties(grams[:, :present, :present], moments[:, :present], halves)

    def plant(columns: int, half: slice = slice(None)) -> FittedPlant:
        gram, moment = grams[half, :columns, :columns].sum(0), moments[half, :columns].sum(0)
        found = np.empty_like(moment)
        for penalty in np.unique(penalties):
            found[:, penalties == penalty] = _solve(gram, moment[:, penalties == penalty], penalty)
        return replace(still, bent=found[1 : 1 + BENDS], linear=found[1 + BENDS :])

    # What the operator did beyond a linear function of the state: the nudges that the log tried.
    known = np.c_[scaled[:, :size], np.ones(len(pairs))]
    nudges = scaled[:, size:] - known @ ridge(known, scaled[:, size:])
    if nudges.std() < LEAST_NUDGE:
        cause = "the actions follow from the state so exactly that their own effect cannot be seen"
        return replace(plant(present), doubt=cause)
    probes = stream(seed, "probes").choice(rows, PROBES)
    rivals = plant(len(design.T)), plant(present, slice(0, 1)), plant(present, slice(1, 2))
    responses = [
        _response(each, pairs[probes], nudges[probes] * units.scale[size:])
        for each in (plant(present), *rivals)
    ]
    fitted = plant(present)
    surprises = changes - design[:, 1:present] @ np.vstack([fitted.bent, fitted.linear])
    doubt = _disagreement(*responses) or _sensor_noise(surprises / units.scale[:size], rows)
    return replace(fitted, doubt=doubt)


def _solve(gram: np.ndarray, moment: np.ndarray, bend_penalty: float) -> np.ndarray:
    """An infinite penalty leaves the bends out."""
    penalty = np.full(len(gram), LINEAR_PENALTY)
    penalty[0], penalty[1 : 1 + BENDS] = 0, bend_penalty
    kept = np.isfinite(penalty)
    found = np.zeros_like(moment)
    found[kept] = solve_ridge(gram[np.ix_(kept, kept)], moment[kept], penalty[kept])
    return found


def _bend_penalties(
    grams: np.ndarray, moments: np.ndarray, halves: list[tuple[np.ndarray, np.ndarray]]
) -> np.ndarray:
    """For each state column, the penalty with which each half of the log best fits the other."""
    options = np.array([np.inf, *BEND_PENALTIES])
    errors = np.zeros((len(options), moments.shape[2]))
    for gram, moment, (design, changes) in zip(grams, moments, halves[::-1], strict=True):
        for error, penalty in zip(errors, options, strict=True):
            error += ((changes - design[:, : len(gram)] @ _solve(gram, moment, penalty)) ** 2).sum(
                0
            )
    errors[0] *= 1 - BENDS_MUST_SAVE
    return options[errors.argmin(0)]


def _response(plant: FittedPlant, pairs: np.ndarray, nudges: np.ndarray) -> np.ndarray:
    """How far the state moves, in its deviations, when the nudges are held for a few steps."""
    size = plant.linear.shape[1]
    drift, apart = plant.start(), np.zeros((len(pairs), size))
    for _ in range(PROBE_STEPS):
        apart = drift(pairs, pairs + np.hstack([apart, nudges]))
    return apart / plant.units.scale[:size]


def _disagreement(
    plain: np.ndarray, careful: np.ndarray, first: np.ndarray, second: np.ndarray
) -> str | None:
    size = max(float(np.linalg.norm(careful)), 1e-100)
    # Two halves differ by twice the error of the whole.
    if np.linalg.norm(first - second) / 2 >= MOST_DISAGREEMENT * size:
        return "the two halves of the log disagree on what the actions do"
    if (share := np.linalg.norm(plain - careful) / size) > MOST_DISAGREEMENT:
        return (
            f"the fitted effect of an action changes by {share:.0%} once earlier rows are allowed "
            "for, so the operator reacts to something that the state does not show"
        )
    return None


def _sensor_noise(surprises: np.ndarray, rows: np.ndarray) -> str | None:
    """Noise of variance v in a reading is taken back by the next, so surprises covary by -v."""
    centred, pairs = surprises - surprises.mean(0), np.flatnonzero(np.diff(rows) == 1)
    products = centred[pairs] * centred[pairs + 1]
    count = max(len(pairs), 1)
    least = -products.sum(0) / count - 2 * np.linalg.norm(products, axis=0) / count
    if np.maximum(least, 0).mean() > MOST_SENSOR_NOISE:
        return "the logged state is noisy, which makes the plant seem to settle by itself"
    return None
