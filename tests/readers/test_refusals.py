"""Files that cannot be used are refused by name, in one line."""

import gzip

import h5py
import numpy as np
import pytest

from steadyhand import InputError, read
from steadyhand.readers import limits

SUFFIXES = [".csv", ".tsv", ".parquet", ".arrow", ".hdf5", ".npz", ".safetensors", ".mat", ".zip"]


def refusal(path):
    with pytest.raises(InputError) as caught:
        read(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert "\n" not in str(caught.value)
    return str(caught.value).removeprefix(str(path))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_missing_empty_placeholder_and_random_files(suffix, tmp_path):
    path = tmp_path / f"logs{suffix}"
    assert "no such file" in refusal(path)
    path.touch()
    assert "empty" in refusal(path)
    path.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    assert "Git LFS" in refusal(path)
    path.write_bytes(np.random.default_rng(0).bytes(5000))
    refusal(path)


@pytest.mark.parametrize("suffix", [".parquet", ".arrow", ".hdf5", ".npz"])
def test_truncated_files(frame, suffix, tmp_path):
    path = tmp_path / f"logs{suffix}"
    if suffix == ".hdf5":
        with h5py.File(path, "w") as file:
            file.update(frame.to_dict("list"))
    elif suffix == ".npz":
        np.savez(path, **frame)
    else:
        (frame.to_parquet if suffix == ".parquet" else frame.to_feather)(path)
    assert len(read(path)) == 12
    whole = path.read_bytes()
    for share in (0.01, 0.5, 0.98):
        path.write_bytes(whole[: int(share * len(whole))])
        assert "truncated" in refusal(path)


def test_pickles_unknown_types_and_odd_folders(frame, tmp_path):
    assert "holds no logs" in refusal(tmp_path)
    frame.to_pickle(tmp_path / "logs.pkl")
    assert "never opened" in refusal(tmp_path / "logs.pkl")
    (tmp_path / "logs.xlsx").write_text("PK")
    assert "reads CSV" in refusal(tmp_path / "logs.xlsx")
    frame.to_csv(tmp_path / "logs.csv")
    frame.to_parquet(tmp_path / "logs.parquet")
    assert "mixes formats" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "remedy"),
    [
        ("a.mcap", "rosbags"),
        ("a.bag", "rosbags"),
        ("a.db3", "rosbags"),
        ("a-train.tfrecord-00000-of-00002", "tensorflow_datasets"),
        ("a.pkl", "numpy.savez"),
    ],
)
def test_other_formats_say_how_to_convert(name, remedy, tmp_path):
    (tmp_path / name).write_text("data")
    assert remedy in refusal(tmp_path / name)
    assert remedy in refusal(tmp_path)


@pytest.mark.parametrize(("text", "what"), [(b"1,2\n", "rows"), (b"1,2,", "bytes in one line")])
def test_an_archive_is_refused_before_its_end_is_reached(text, what, tmp_path):
    archive = gzip.compress(b"obs,action\n1,2\n") + gzip.compress(text * 2**20) * 12
    (tmp_path / "logs.csv.gz").write_bytes(archive + b"damage that is never seen")
    assert f"{what} exceed the limit" in refusal(tmp_path / "logs.csv.gz")


def test_a_nan_names_file_episode_row_and_column(frame, write):
    frame.loc[(frame.episode == 2) & (frame.step == 4), "state_10"] = np.nan
    message = refusal(write(frame.assign(episode="take " + frame.episode.astype(str))))
    assert "episode take 2, row 4 " in message
    assert "column state_10" in message


@pytest.mark.parametrize(
    ("rows", "columns", "what"),
    [(10**10, 2, "rows"), (9_000_000, 50, "numbers"), (10, 600, "state and action columns")],
)
def test_sizes_past_the_limits_are_refused_from_the_header(rows, columns, what, tmp_path):
    with h5py.File(tmp_path / "huge.hdf5", "w") as file:
        for key in ("observations", "actions"):
            file.create_dataset(key, (rows, columns), "f4", chunks=True)
    assert f"{what} exceed the limit" in refusal(tmp_path / "huge.hdf5")


def test_the_limits_hold_for_tables_and_across_files(frame, write, monkeypatch):
    limits.check_size(4_000_000, 26 + 26)
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    assert len(read(write(frame, "logs/a"))) == 12
    with pytest.raises(InputError, match="rows exceed the limit of 100"):
        read(write(frame, "logs/b").parent)
