"""Finding episodes and the order of rows in a table."""

import numpy as np
import pandas as pd
import pytest

from steadyhand import InputError, read


def test_a_clean_table(frame, write, check):
    demos = read(write(frame))
    check(demos)
    assert "Episodes: by episode." in demos.notes


def test_gapped_ids_let_no_lag_cross_a_border(frame, write, check, episodes):
    demos = read(write(frame[frame.episode.isin([1, 2, 7])]))
    check(demos, [episodes[number] for number in (1, 2, 7)])
    rows = demos.rows_with_history(2)
    assert (demos.episode_of_row[rows] == demos.episode_of_row[rows - 2]).all()


@pytest.mark.parametrize(
    "ids",
    [
        list("zyxwvutsrqpo"),
        ["NA", "null", "1.1", "1.10", *"abcdefgh"],
        [bytes([number]) for number in range(12)],
        [2**60 + number for number in range(12)],  # All equal as floats.
    ],
)
def test_any_ids(frame, write, check, ids):
    check(read(write(frame.assign(episode=[ids[number] for number in frame.episode]))))


def test_interleaved_episodes(frame, write, check):
    check(read(write(frame.sort_values(["step", "episode"]).drop(columns="step"))))


@pytest.mark.parametrize("clock", ["step", "frame_index", "Time (s)", "timestamp"])
def test_shuffled_rows_are_sorted(frame, write, check, clock):
    steps = frame.pop("step")
    dates = pd.Timestamp("2024-05-01") + pd.to_timedelta(steps * 250, "ms")
    frame[clock] = {"Time (s)": steps / 30, "timestamp": dates}.get(clock, steps)
    demos = read(write(frame.sample(frac=1, random_state=0)))
    check(demos)
    assert f"Rows were sorted by {clock}." in demos.notes


def test_a_step_duration_does_not_reorder_rows(frame, write, check):
    jitter = np.random.default_rng(0).uniform(0.019, 0.021, len(frame))
    check(read(write(frame.drop(columns="step").assign(timestep=jitter))))


def test_ids_that_two_sessions_share(frame, write, check):
    frame = frame.assign(day=frame.episode // 6, episode=frame.episode % 6)
    check(read(write(frame)))
    with pytest.raises(InputError, match=r"different rows share a step.*--episode"):
        read(write(frame.sort_values(["episode", "step"])))
    check(read(write(frame), episode="day,episode"))
    check(read(write(frame.rename(columns={"day": "session"}))))


@pytest.mark.parametrize("column", ["participant", "who"])
@pytest.mark.parametrize("clock", ["jittery", "of the day", "none"])
def test_people_who_share_trial_numbers(frame, write, check, column, clock):
    episode, step = frame.pop("episode"), frame.pop("step")
    frame = frame.assign(**{column: np.array(list("cab"))[episode // 4]}, trial=episode % 4)
    if clock != "none":
        jitter = np.random.default_rng(0).uniform(0, 0.002, len(frame))
        frame["time"] = step / 50 + jitter + 60 * episode * (clock == "of the day")
    check(read(write(frame)))
    demos = read(write(frame), by=column)
    check(demos)
    assert demos.groups == tuple("ccccaaaabbbb")
    assert demos.episode_names[5] == "a/1"


def test_people_without_trials_are_kept_apart(frame, write, check):
    check(read(write(frame.drop(columns="step").rename(columns={"episode": "subject"}))))


def test_rows_that_a_machine_drove_are_left_out(frame, write, check, episodes):
    demos = read(write(frame.assign(intervention=frame.step.isin([1, 2, 4, 5]))))
    check(demos, [(s[at : at + 2], a[at : at + 2]) for s, a in episodes for at in (1, 4)])
    assert any("interventions" in note and "48 of 88" in note for note in demos.notes)
    check(read(write(frame.assign(intervention=0))))


def test_subfolders_are_read_and_other_files_named(frame, write, check, tmp_path):
    (tmp_path / "logs").mkdir()
    for number, rows in frame.groupby("episode"):
        write(rows, f"logs/a{number}" if number < 3 else f"logs/day{number // 5}/{number}")
    (tmp_path / "logs" / "loop").symlink_to(tmp_path / "logs")
    (tmp_path / "logs" / "more.xlsx").write_text("PK")
    demos = read(tmp_path / "logs")
    check(demos)
    assert "Files not read: more.xlsx." in demos.notes


def test_without_ids_a_clock_that_restarts_marks_episodes(frame, write, check):
    jitter = np.random.default_rng(0).uniform(0, 0.002, len(frame))
    check(read(write(frame.drop(columns="episode"))))
    timed = frame.assign(time=frame.step / 10 + jitter)
    check(read(write(timed.drop(columns=["episode", "step"]))))


@pytest.mark.parametrize(("flag", "shift"), [("done", -1), ("is_first", 1)])
def test_without_ids_flags_mark_episodes(frame, write, check, flag, shift):
    frame[flag] = frame.episode != frame.episode.shift(shift)
    check(read(write(frame.drop(columns=["episode", "step"]))))


def test_with_ids_flags_are_ignored(frame, write, check):
    check(read(write(frame.assign(done=frame.step > 3))))


def test_without_any_marker_all_rows_are_one_episode(frame, write):
    demos = read(write(frame.drop(columns=["episode", "step"])))
    assert demos.lengths.tolist() == [len(frame)]
    assert any("all rows are one" in note for note in demos.notes)


def test_one_shuffled_episode_is_sorted_but_several_are_refused(frame, write, check, episodes):
    shuffled = frame.sample(frac=1, random_state=0)
    check(read(write(shuffled[shuffled.episode == 1].drop(columns="episode"))), episodes[1:2])
    with pytest.raises(InputError, match="step repeats or runs backwards"):
        read(write(shuffled.drop(columns="episode")))


@pytest.mark.parametrize("constant_id", [False, True])
def test_one_file_an_episode(frame, write, check, constant_id):
    for number, rows in frame.groupby("episode"):
        rows = rows.assign(episode=0) if constant_id else rows.drop(columns="episode")
        rows = rows.assign(done=rows.step > 3).iloc[:, :: (-1) ** number]
        folder = write(rows, f"logs/run_{number}").parent
    (folder / "._run_0.csv").write_bytes(b"\0\5")  # As macOS leaves them.
    (folder / "README.txt").write_text("Tuesday")
    check(read(folder))


def test_a_table_cut_into_files_in_the_middle_of_an_episode(frame, write, check):
    write(frame[:18], "logs/part-1")
    check(read(write(frame[18:], "logs/part-2").parent))


def test_files_with_different_columns_are_refused(frame, write):
    write(frame, "logs/a")
    with pytest.raises(InputError, match=r"b\.\w+: its columns differ .* in state_12"):
        read(write(frame.assign(state_12=1.0), "logs/b").parent)


def test_a_final_state_without_an_action_is_dropped(frame, write, check):
    last = frame[frame.episode % 2 == 0].groupby("episode").tail(1)
    last = last.assign(step=last.step + 1, action_0=np.nan, action_1=np.nan)
    check(read(write(pd.concat([frame, last]).sort_values(["episode", "step"]))))


def test_a_total_in_any_language(frame, write, check):
    frame = frame.drop(columns="step").astype({"episode": str})
    total = frame.sum(numeric_only=True).to_frame().T.assign(episode="Gesamt")
    check(read(write(pd.concat([frame, total]))))


def test_short_episodes_are_counted_and_kept(frame, write):
    demos = read(write(frame[(frame.episode > 2) | (frame.step == 0)]))
    assert demos.lengths[:4].tolist() == [1, 1, 1, 8]
    assert any("3 with one row" in note for note in demos.notes)


@pytest.mark.parametrize("column", ["episode", "step"])
def test_a_missing_id_or_step_is_refused(frame, write, column):
    frame[column] = frame[column].mask(frame.index == 7)
    with pytest.raises(InputError, match=rf"column {column} .* \((line 9|row 7 of the file)\)"):
        read(write(frame))
