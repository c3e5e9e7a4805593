"""Each fault with a clear reading is put into a clean log, and the audit must undo it."""

from dataclasses import replace

import numpy as np
import pytest

from steadyhand.audit.checks import audit
from steadyhand.demonstrations import Demonstrations


def repaired(demos, *kinds):
    """The audit, once it has made these repairs and no others, for good, and in any order."""
    before = demos.states.copy(), demos.actions.copy()
    result = audit(demos)
    assert sorted(each.kind for each in result.findings if each.repaired) == sorted(kinds)
    result.require_usable()
    assert audit(result.demos).demos is result.demos
    assert np.array_equal(demos.states, before[0]) and np.array_equal(demos.actions, before[1])

    def contents(log):
        table = np.column_stack([log.states, log.actions, log.history])
        return table[np.lexsort(table.T)]

    backwards = audit(demos.select(slice(None, None, -1))).demos
    assert np.array_equal(contents(backwards), contents(result.demos))
    return result


def assert_same(demos, clean):
    for name in ("states", "actions", "lengths", "history"):
        assert np.array_equal(getattr(demos, name), getattr(clean, name)), name


def hidden_rows(result):
    return np.flatnonzero(result.demos.history < 0).tolist()


def chance(share, rows=3000):
    return np.random.default_rng(1).random(rows) < share


@pytest.mark.parametrize("column", ["x", "v"])
@pytest.mark.parametrize("value", [99.0, -9999.0, 3e38, -1e308])
@pytest.mark.parametrize(
    "rows", [[1234], [0, 599, 2999], [*range(520, 560)], [*range(7, 3000, 11)]], ids=len
)
def test_sentinels(crane, column, value, rows):
    result = repaired(crane.put(crane.record(), column, rows, value), "glitch")
    assert hidden_rows(result) == rows
    assert result.findings[0].columns == (column,)
    assert f"episode {rows[0] // 100}, row {rows[0] % 100}" in result.findings[0].message
    assert np.abs(result.demos.states).max() < 4 and np.abs(result.demos.actions).max() < 4


def test_spikes_within_the_range(crane):
    clean, rows = crane.record(), [150, 420, 421, 424, 1777, 2310]
    faulty = crane.put(clean, "y", rows, clean.states[rows, 1] + [2, -2, -2, 2, 2.5, -1.8])
    assert hidden_rows(repaired(faulty, "glitch")) == rows


@pytest.mark.parametrize("column", ["x", "u"])
def test_junk_of_every_size(crane, column):
    rows = np.flatnonzero(chance(0.01))
    faulty = crane.put(
        crane.record(), column, rows, np.random.default_rng(2).normal(0, 30, len(rows))
    )
    result = repaired(faulty, "glitch")
    assert set(hidden_rows(result)) <= set(rows)
    assert crane.gain_error(result.demos) < 0.07


def test_a_sensor_that_drops_to_zero(crane):
    rows = np.flatnonzero(chance(0.05))
    faulty = crane.put(crane.put(crane.record(), "x", rows, 0), "y", rows, 0)
    assert hidden_rows(repaired(faulty, "glitch")) == rows.tolist()


@pytest.mark.parametrize("ends", [[0], [99], [0, 99]])
@pytest.mark.parametrize("jitter", [0, 1e-3])
def test_idle_ends(crane, ends, jitter):
    clean = crane.record()
    copies = np.where(np.isin(clean.step_of_row, ends), 31, 1)
    padded = crane.repeat(clean, copies)
    step = np.repeat(clean.step_of_row, copies)
    idle = ((step == 0) & (np.roll(step, -1) == 0)) | ((step == 99) & (np.roll(step, 1) == 99))
    noise = np.random.default_rng(2).normal(0, jitter, (idle.sum(), 2))
    padded.actions[idle] = noise
    padded.states[idle] += noise[::-1]
    assert_same(repaired(padded, "idle").demos, clean)


@pytest.mark.parametrize("extra", [chance(0.3), chance(0.002), np.ones(3000, int)])
def test_rows_written_again(crane, extra):
    clean = crane.record()
    assert_same(repaired(crane.repeat(clean, 1 + extra), "repeated_rows").demos, clean)


def test_repeats_that_stand_in_for_lost_rows_leave_gaps(crane):
    clean = crane.record()
    fresh = np.flatnonzero(chance(0.8) | (clean.step_of_row == 0))
    rows = np.repeat(fresh, np.diff(fresh, append=3000))
    result = repaired(clean.regroup(rows, clean.lengths), "repeated_rows")
    assert np.array_equal(result.demos.tick_of_row, clean.step_of_row[fresh])


@pytest.mark.parametrize("columns", [[0], [0, 1]])
@pytest.mark.parametrize(
    "fresh",
    [np.arange(3000) % 5 == 0, np.arange(3000) % 2 == 0, chance(0.7), np.arange(3000) // 20 != 52],
    ids=["slow", "half rate", "now and then", "one freeze"],
)
def test_stale_readings(crane, columns, fresh):
    clean = crane.record(memory=0)
    fresh = fresh | (clean.step_of_row == 0)
    states = clean.states.copy()
    states[:, columns] = states[np.maximum.accumulate(np.arange(3000) * fresh)][:, columns]
    result = repaired(replace(clean, states=states), "stale")
    assert hidden_rows(result) == np.flatnonzero(~fresh).tolist()


def test_rows_lost_with_no_clock(crane):
    clean, kept = crane.record(gusts=0.005, memory=0.9), chance(0.85)
    result = repaired(crane.repeat(clean, kept), "lost_rows")
    true = replace(result.demos, ticks=clean.step_of_row[kept]).history == 0
    found = result.demos.history == 0
    assert found[true].mean() > 0.9 and true[found].mean() > 0.95


def test_gaps_in_the_clock_are_reported(crane):
    clean, kept = crane.record(), chance(0.75)
    result = repaired(replace(crane.repeat(clean, kept), ticks=clean.step_of_row[kept]))
    assert [each.kind for each in result.findings] == ["clock_gaps"]


def test_resets_of_takes_of_one_length(crane):
    clean = crane.record()
    assert_same(repaired(replace(clean, lengths=[500] * 6), "reset").demos, clean)


def test_resets_of_takes_of_any_length(crane):
    clean = crane.record(gusts=0.02)
    clean = crane.repeat(clean, clean.step_of_row < 60 + clean.episode_of_row)
    starts = repaired(replace(clean, lengths=[len(clean.states)]), "reset").demos.starts
    assert set(starts) <= set(clean.starts) and len(starts) > 20


@pytest.mark.parametrize("memory", [0, 0.6])
@pytest.mark.parametrize("lag", [1, 2, -1, -3])
def test_shifts(crane, lag, memory):
    clean = crane.record(memory)
    late, early = slice(abs(lag), None), slice(-abs(lag))
    pairs = [(s[late], a[early]) if lag > 0 else (s[early], a[late]) for s, a in clean]
    result = repaired(Demonstrations.from_episodes(pairs), "shift")
    inner = slice(abs(lag), -abs(lag))
    assert_same(result.demos, Demonstrations.from_episodes((s[inner], a[inner]) for s, a in clean))


@pytest.mark.parametrize(
    "values",
    [
        np.diff(np.arange(3001) * 0.1),
        np.diff(np.arange(3001, dtype=np.float32) * np.float32(0.02)),
        np.diff(1.7e9 + np.arange(3001) * 0.02),
        np.sin(np.pi * np.arange(3000)) * 1e-4,
    ],
)
def test_a_column_that_is_constant_up_to_rounding(crane, values):
    clean = crane.record()
    faulty = replace(clean, states=np.c_[clean.states, values], state_names=("x", "y", "dt"))
    result = repaired(faulty, "constant")
    assert np.ptp(result.demos.states[:, 2]) == 0
    assert np.array_equal(result.demos.states[:, :2], clean.states)


def test_faults_on_top_of_each_other_are_named_by_their_rows_as_read(crane):
    shifted = Demonstrations.from_episodes(
        ((s[1:], a[:-1]) for s, a in crane.record(episodes=60)), ("x", "y"), ("u", "v")
    )
    doubled = crane.repeat(shifted, 1 + (shifted.step_of_row % 7 == 3))
    faulty = crane.put(doubled, "x", doubled.starts[4] + 50, 7.0)
    result = repaired(faulty, "repeated_rows", "glitch", "shift")
    [glitch] = (each for each in result.findings if each.kind == "glitch")
    assert "episode 4, row 50" in glitch.message
    assert result.worst_episodes()[0] == (4, 15)
    assert crane.gain_error(faulty) > 0.3 > 0.05 > crane.gain_error(result.demos)
