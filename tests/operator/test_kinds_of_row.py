"""Stops, holds and gaps, in series whose answers are known by construction."""

import numpy as np
import pytest

from steadyhand.demonstrations import Demonstrations
from steadyhand.operator.holds import LONGEST_GAP, fill_gaps, find_holds
from steadyhand.operator.stops import find_stops

NOISE = np.random.default_rng(0).normal(size=2000)
STEPS = np.arange(2000) % 100
NO_STOPS = [-np.inf, np.inf]


@pytest.mark.parametrize(
    ("series", "stops"),
    [
        (NOISE, NO_STOPS),
        (NOISE.clip(-1, 1.5), [-1, 1.5]),
        (NOISE.clip(0), [0, np.inf]),
        (NOISE.clip(-1, 1).round(2), [-1, 1]),
        (NOISE.round(1), NO_STOPS),
        (np.sign(NOISE), NO_STOPS),
        (np.r_[np.full(50, 9.0), NOISE], NO_STOPS),
        (np.ones(100), NO_STOPS),
    ],
    ids=["free", "both", "pedal", "coarse", "rounded", "keys", "one long visit", "constant"],
)
def test_stops_are_found_only_where_a_stick_was_clipped(series, stops):
    assert find_stops(series[:, None])[:, 0].tolist() == stops


def test_holds_are_the_repeats_within_an_episode_in_the_held_column_only():
    fresh = np.random.default_rng(1).random(2000) < 0.4
    fresh[0] = True
    keyed = NOISE[np.maximum.accumulate(np.arange(2000) * fresh)]
    held = find_holds(np.c_[keyed, NOISE], STEPS)
    np.testing.assert_array_equal(held[:, 0], ~fresh & (STEPS > 0))
    assert not held[:, 1].any()


@pytest.mark.parametrize(
    "series",
    [NOISE.round(1), NOISE * (np.abs(NOISE) > 0.7), NOISE.clip(-0.5, 0.5), np.ones(2000)],
    ids=["rounding", "detent", "stops", "constant"],
)
def test_other_repeats_are_no_holds(series):
    assert np.mean(np.diff(series) == 0) > 0.02
    assert not find_holds(series[:, None], STEPS).any()


def ramp(ticks, lengths, **fields):
    ticks = np.array(ticks)
    return Demonstrations(2.0 * ticks, -1.0 * ticks, lengths, ticks=ticks, **fields)


def test_short_gaps_and_stand_ins_are_interpolated_and_marked():
    demos = ramp([0, 1, 4, 5, 6, 7, 8, 0, 1, 2], [7, 3], observed=~np.isin(range(10), [4, 9]))
    demos.states[4] = demos.actions[4] = 99
    logged = demos.states.copy()
    grid, resumed = fill_gaps(demos)
    np.testing.assert_allclose(np.c_[grid.states, grid.actions], np.outer(np.r_[:9, :2], [2, -1]))
    assert np.flatnonzero(~grid.observed).tolist() == [2, 3, 6]
    assert grid.lengths.tolist() == [9, 2] and not resumed.any()
    np.testing.assert_array_equal(demos.states, logged)


@pytest.mark.parametrize(
    ("jump", "lengths", "resumes"),
    [(LONGEST_GAP, [LONGEST_GAP + 5], [False]), (LONGEST_GAP + 1, [3, 3], [False, True])],
)
def test_an_episode_resumes_after_a_long_gap(jump, lengths, resumes):
    grid, resumed = fill_gaps(ramp(np.cumsum([0, 1, 1, jump, 1, 1]), [6]))
    assert (grid.lengths.tolist(), resumed.tolist()) == (lengths, resumes)


def test_a_log_seen_every_few_rows_is_one_of_longer_steps():
    grid, _ = fill_gaps(ramp(range(12), [12], observed=np.arange(12) % 4 == 0, step_seconds=0.01))
    assert grid.states[:, 0].tolist() == [0, 8, 16] and grid.observed.all()
    assert grid.step_seconds == pytest.approx(0.04)
