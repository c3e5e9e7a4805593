"""The length of a step, lost rows, and columns that only look like clocks."""

import numpy as np
import pandas as pd
import pytest

from steadyhand import InputError, read

STEPS = np.tile(np.arange(80), 10)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def table(rng):
    columns = {"state_x": rng.normal(size=800).cumsum(), "action": rng.normal(size=800)}
    return pd.DataFrame({"episode": np.arange(800) // 80} | columns)


@pytest.mark.parametrize(
    ("name", "times", "seconds"),
    [
        ("time", STEPS / 50, 0.02),
        ("Time (ms)", STEPS * 20, 0.02),
        ("t_s", STEPS * 2, 2),
        ("timestamp", 1_700_000_000_000 + STEPS * 20, 0.02),
        ("field.header.stamp", 1_700_000_000 * 10**9 + STEPS * 20_000_000, 0.02),
        (
            "timestamp",
            pd.Timestamp("2024-05-01", tz="UTC") + pd.to_timedelta(STEPS * 20, "ms"),
            0.02,
        ),
        ("time", np.round(STEPS / 60, 2), 1 / 60),
        ("time", STEPS * 20, None),
        ("time", STEPS * 16.67, None),
        ("step", STEPS * 5, None),
        ("frame", STEPS, None),
    ],
)
def test_the_length_of_a_step(table, write, name, times, seconds):
    demos = read(write(table.assign(**{name: times})))
    assert demos.step_seconds == (seconds and pytest.approx(seconds, rel=0.01))
    assert demos.ticks is None


def test_a_row_of_units_gives_the_unit(tmp_path):
    (tmp_path / "a.csv").write_text("time,state_x,action\nms,m,N\n0,1,2\n0.5,2,3\n1,3,3\n")
    assert read(tmp_path / "a.csv").step_seconds == 0.0005


@pytest.mark.parametrize("jitter", [0, 0.1, 0.2])
@pytest.mark.parametrize("share", [0.005, 0.25])
def test_lost_rows_are_counted_through_jitter(table, rng, jitter, share):
    kept = rng.random(800) > share
    table["time"] = (STEPS + rng.uniform(-jitter, jitter, 800)) / 50
    table = table[kept].assign(frame_index=table[kept].groupby("episode").cumcount())
    demos = read(table)
    expected = STEPS[kept] - np.repeat(STEPS[kept][demos.starts], demos.lengths)
    np.testing.assert_array_equal(demos.tick_of_row, expected)
    assert demos.step_seconds == pytest.approx(0.02, rel=0.01)


@pytest.mark.parametrize("jitter", [0.05, 0.3, 0.45])
def test_jitter_alone_loses_nothing(table, rng, jitter):
    assert read(table.assign(time=(STEPS + rng.uniform(-jitter, jitter, 800)) / 50)).ticks is None


def test_a_time_of_unknown_unit_shows_lost_rows_and_a_temperature_none(table, rng):
    kept = table.assign(time=STEPS * 20)[STEPS != 3]
    assert read(kept.assign(step=kept.groupby("episode").cumcount())).tick_of_row[3] == 4
    assert read(table.assign(step=STEPS, T=rng.integers(20, 25, 800))).ticks is None


def test_a_clock_that_only_counts_down(table):
    assert read(table.assign(step=STEPS)[::-1]).states[:, 0].tolist() == table.state_x.tolist()
    with pytest.raises(InputError, match="time only counts down"):
        read(table.assign(time=8 - STEPS / 10))


@pytest.mark.parametrize("jitter", [0, 0.1])
def test_people_who_take_turns_are_not_a_coarse_clock(table, rng, jitter):
    assert len(read(table.assign(time=STEPS // 5))) == 10
    table = table.assign(episode=table.episode // 5, time=STEPS + rng.uniform(0, jitter, 800))
    with pytest.raises(InputError, match=r"take turns at each time.*--episode"):
        read(table.sort_values(["episode", "time"], kind="stable"))


def test_a_counter_in_the_state_is_left_out(table):
    demos = read(table.assign(state_step=STEPS, state_lap_time=STEPS % 7, state_distance=STEPS))
    assert demos.state_names == ("state_x", "state_lap_time", "state_distance")


def test_a_gap_in_the_steps(table):
    demos = read(table.assign(step=STEPS)[STEPS != 3])
    assert demos.tick_of_row[:5].tolist() == [0, 1, 2, 4, 5]


def test_episodes_at_two_rates_have_lost_nothing(table):
    demos = read(table.assign(time=STEPS / np.where(table.episode < 3, 25, 50)))
    assert (demos.ticks, demos.step_seconds) == (None, None)
    assert any("differs between episodes" in note for note in demos.notes)


@pytest.mark.parametrize("clock", ["step", "time"])
def test_rows_written_twice_are_kept_and_mentioned(table, rng, clock):
    table[clock] = STEPS / 50 if clock == "time" else STEPS
    table = table.loc[table.index.repeat(rng.integers(1, 3, 800))]
    demos = read(table)
    np.testing.assert_array_equal(demos.states[:, 0], table.state_x)
    assert (len(demos), demos.ticks) == (10, None)
    assert any(f"repeat the {clock}" in note for note in demos.notes)


@pytest.mark.parametrize(
    "kind",
    ["temperature", "whole degrees", "cooling", "latency", "counter", "own counter", "minute"],
)
def test_rows_keep_their_order(table, rng, kind):
    columns = {
        "temperature": {"T": 20 + rng.normal(size=800)},
        "whole degrees": {"T": rng.integers(20, 22, 800)},
        "cooling": {"T": 90 * np.exp(-np.arange(800) / 500)},
        "latency": {"time": rng.exponential(0.01, 800)},
        "counter": {"frame": np.arange(800) % 256},
        "own counter": {"step": STEPS % 64},
        "minute": {"time": np.arange(800) / 2 % 60},
    }
    demos = read(table.assign(**columns[kind]))
    np.testing.assert_array_equal(demos.states[:, 0], table.state_x)
    assert (len(demos), demos.ticks) == (10, None)
