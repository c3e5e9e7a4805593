"""Zarr, MATLAB files and DataFrames."""

import shutil

import h5py
import numcodecs
import numpy as np
import pandas as pd
import pytest
import zarr
from scipy.io import savemat

from steadyhand import InputError, read
from steadyhand.readers import limits


@pytest.fixture
def flat(episodes):
    return {
        "state": np.concatenate([states[:-1] for states, _ in episodes]),
        "action": np.concatenate([actions for _, actions in episodes]),
        "episode_ends": np.cumsum([len(actions) for _, actions in episodes]),
    }


@pytest.mark.parametrize("version", [2, 3])
def test_zarr_as_a_folder_and_zipped(flat, tmp_path, check, version):
    root = zarr.open_group(folder := tmp_path / "replay.zarr", zarr_format=version)
    for key, values in flat.items():
        root.create_array(("meta/" if key == "episode_ends" else "data/") + key, data=values)
    root.create_array("data/img", shape=(88, 96, 96, 3), dtype="u1")
    check(demos := read(folder))
    assert any("only in images" in note and "img" in note for note in demos.notes)
    check(read(tmp_path))
    check(read(shutil.make_archive(tmp_path / "inside.zarr", "zip", folder)))
    check(read(shutil.make_archive(tmp_path / "around", "zip", tmp_path, folder.name)))


def test_zarr_with_an_unknown_codec_or_one_that_unpickles(flat, tmp_path, check, monkeypatch):
    root = zarr.open_group(tmp_path, zarr_format=2)
    for key, values in (flat | {"camera": flat["action"]}).items():
        root.create_array(key, data=values, compressors=numcodecs.Zlib())
    root.create_array("risky", data=flat["state"], compressors=numcodecs.Pickle())
    header = tmp_path / "camera" / ".zarray"
    header.write_text(header.read_text().replace("zlib", "imagecodecs_jpegxl"))
    monkeypatch.setattr(numcodecs.Pickle, "decode", lambda *_: pytest.fail("unpickled"))
    check(read(tmp_path))
    with pytest.raises(InputError, match="risky cannot serve"):
        read(tmp_path, "risky")


def cells(values):
    array = np.empty(len(values), object)
    array[:] = list(values)
    return array


@pytest.mark.parametrize("across", [False, True])
@pytest.mark.parametrize("form", ["arrays", "cells", "cell of structs", "struct array", "struct"])
def test_matlab(episodes, flat, tmp_path, check, form, across):
    turn = np.transpose if across else np.asarray
    pairs = [{"obs": turn(states), "actions": turn(actions)} for states, actions in episodes]
    contents = {
        "arrays": {key: turn(values) for key, values in flat.items()} | {"dt": 0.1, "by": "Ana"},
        "cells": {key: cells([pair[key] for pair in pairs]) for key in pairs[0]},
        "cell of structs": {"trials": cells(pairs)},
        "struct array": {
            "d": np.array([(*p.values(),) for p in pairs], [(k, "O") for k in pairs[0]])
        },
        "struct": {"log": {key: turn(values) for key, values in flat.items()}},
    }
    savemat(tmp_path / "logs.mat", contents[form], do_compression=across)
    check(read(tmp_path / "logs.mat"))


def test_matlab_7_3_reverses_the_axes_and_refers_to_its_cells(episodes, tmp_path, check):
    with h5py.File(tmp_path / "logs.mat", "w", userblock_size=512) as file:
        for key, arrays in zip(("X", "U"), zip(*episodes, strict=True), strict=True):
            stored = [
                file.create_dataset(f"#refs#/{key}{n}", data=a.T) for n, a in enumerate(arrays)
            ]
            file[f"demos/{key}"] = np.array([[each.ref] for each in stored], h5py.ref_dtype)
    check(read(tmp_path / "logs.mat", "X", "U"))


def test_matlab_files_that_are_refused(flat, tmp_path, monkeypatch):
    savemat(tmp_path / "a.mat", {"states": np.ones((80, 2, 9)), "actions": np.ones((80, 2, 9))})
    with pytest.raises(InputError, match="permute"):
        read(tmp_path / "a.mat")
    savemat(tmp_path / "a.mat", flat | {"more": cells([np.zeros(10**5)])}, do_compression=True)
    monkeypatch.setattr(limits, "MAX_MATLAB_BYTES", 10**5)
    with pytest.raises(InputError, match="bytes of a MATLAB file exceed"):
        read(tmp_path / "a.mat")


def test_data_frames(frame, check):
    before = frame.copy()
    check(read(frame))
    check(read(frame.set_index(["episode", "step"]).sample(frac=1, random_state=0)))
    check(read(frame.convert_dtypes().astype({"episode": "category"}).assign(thing=object())))
    check(read(frame.set_axis(range(16), axis=1), range(2, 14), [14, 15], episode=[0]))
    vectors = {key: list(frame.filter(like=key).to_numpy()) for key in ("state", "action")}
    check(read(frame[["episode"]].assign(**vectors)))
    pd.testing.assert_frame_equal(frame, before)
    timed = frame.set_index(pd.to_timedelta(frame.step.to_numpy() * 100, "ms"))
    assert read(timed).step_seconds == pytest.approx(0.1)


def test_data_frames_that_are_refused(frame):
    with pytest.raises(InputError, match=r"the DataFrame: .* column state_3: 'oops'"):
        read(frame.assign(state_3=frame.state_3.astype(object).mask(frame.index == 5, "oops")))
    with pytest.raises(InputError, match="column step twice"):
        read(frame.rename(columns={"state_0": "step"}))
    with pytest.raises(InputError, match="not a ndarray"):
        read(frame.to_numpy())
