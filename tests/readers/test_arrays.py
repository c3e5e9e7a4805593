"""HDF5 and npz layouts."""

import subprocess
import sys
import tracemalloc

import h5py
import numpy as np
import pytest

from steadyhand import InputError, read


def write_hdf5(path, arrays):
    with h5py.File(path, "w") as file:
        for key, values in arrays.items():
            file[key] = values
    return path


@pytest.fixture(params=["hdf5", "npz"])
def save(request, tmp_path):
    def save(arrays, name="logs"):
        path = tmp_path / f"{name}.{request.param}"
        path.parent.mkdir(exist_ok=True)
        write_hdf5(path, arrays) if request.param == "hdf5" else np.savez(path, **arrays)
        return path

    return save


@pytest.fixture
def flat(episodes):
    return {
        "observations": np.concatenate([states[:-1] for states, _ in episodes]),
        "actions": np.concatenate([actions for _, actions in episodes]),
    }


@pytest.fixture
def lengths(episodes):
    return np.array([len(actions) for _, actions in episodes])


@pytest.fixture
def robomimic(episodes):
    arrays = {"mask/train": np.array([b"demo_0"])}
    for number, (states, actions) in enumerate(episodes):
        demo = {
            "actions": actions,
            "actions_abs": actions + 1,
            "dones": np.arange(len(actions)) > 2,
            "states": np.ones((len(actions), 30)),
            "obs/object": states[:-1, :5],
            "obs/robot0_eef_pos": states[:-1, 5:],
            "next_obs/object": states[1:, :5],
            "obs/agentview_image": np.zeros((len(actions), 8, 8, 3), np.uint8),
            "obs/agentview_depth": np.zeros((len(actions), 8, 8, 1)),
        }
        arrays |= {f"data/demo_{number}/{key}": values for key, values in demo.items()}
    return arrays


def test_robomimic(robomimic, tmp_path, check):
    path = write_hdf5(tmp_path / "demo.hdf5", robomimic)
    check(read(path))
    check(read(path, states="obs", actions="actions"))
    check(read(path, states=["object", "robot0_eef_pos"]))
    with pytest.raises(InputError, match="an image"):
        read(path, states="obs/agentview_image")


def test_robomimic_without_observations_uses_the_simulator_state(robomimic, tmp_path):
    kept = {key: values for key, values in robomimic.items() if "obs/" not in key}
    assert read(write_hdf5(tmp_path / "demo.hdf5", kept)).states.shape[1] == 30


@pytest.mark.parametrize("key", ["obs/prev_action", "obs/actions", "obs/zz"])
def test_a_key_that_repeats_the_previous_action(robomimic, episodes, tmp_path, check, key):
    for number, (_, actions) in enumerate(episodes):
        robomimic[f"data/demo_{number}/{key}"] = np.vstack([[0, 0], actions[:-1]])
    demos = read(write_hdf5(tmp_path / "demo.hdf5", robomimic))
    check(demos)
    assert any("previous action" in note and key in note for note in demos.notes)


def test_an_episode_that_lacks_a_key_or_differs_in_width(robomimic, tmp_path):
    robomimic["data/demo_10/obs/object"] = np.zeros((6, 4))
    with pytest.raises(InputError, match=r"episode demo_10 has obs/object of shape \(6, 4\)"):
        read(write_hdf5(tmp_path / "demo.hdf5", robomimic))
    del robomimic["data/demo_10/obs/object"]
    with pytest.raises(InputError, match="episode demo_10 has no obs/object"):
        read(write_hdf5(tmp_path / "demo.hdf5", robomimic))


def test_images_are_not_loaded(flat, tmp_path):
    path = write_hdf5(tmp_path / "logs.hdf5", {"obs/joints": flat["observations"]})
    with h5py.File(path, "a") as file:
        file["actions"] = flat["actions"]
        file.create_dataset("obs/wrist", (len(flat["actions"]), 1000, 1000, 3), "u1", chunks=True)
    tracemalloc.start()
    notes = read(path).notes
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6  # The frames would take 264 MB.
    assert any("obs/wrist (an image" in note for note in notes)


@pytest.mark.parametrize("pattern", ["episode_{n}/{key}", "ep{n}_{key}", "{key}_{n}"])
def test_episodes_with_and_without_a_final_state_in_one_file(episodes, save, check, pattern):
    arrays = {}
    for n, (states, actions) in enumerate(episodes):
        arrays[pattern.format(n=n, key="observations")] = states[: len(actions) + n % 2]
        arrays[pattern.format(n=n, key="actions")] = actions
    check(read(save(arrays)))
    arrays[pattern.format(n=3, key="observations")] = np.zeros((58, 12))
    with pytest.raises(InputError, match=r"episode \D*3 has 58 rows of observations for 8"):
        read(save(arrays))


def test_an_empty_episode_is_mentioned(episodes, save, check):
    arrays = {}
    for n, (states, actions) in enumerate([(np.zeros((1, 12)), np.zeros((0, 2))), *episodes]):
        arrays |= {f"demo_{n}/obs": states, f"demo_{n}/actions": actions}
    demos = read(save(arrays))
    check(demos)
    assert any("no steps" in note and "demo_0" in note for note in demos.notes)


def test_d4rl_flags(flat, lengths, save, check):
    ends = np.zeros((lengths.sum(), 1), bool)
    ends[np.cumsum(lengths) - 1] = True
    early = np.arange(len(ends))[:, None] < 40
    extras = {"infos/qpos": flat["observations"] + 1, "metadata/algorithm": "SAC"}
    check(
        read(save(flat | extras | {"terminals": ends & early, "timeouts": 1.0 * (ends & ~early)}))
    )


def test_d4rl_adjacent_flags_and_an_unflagged_tail(save):
    arrays = {"observations": np.eye(7), "actions": np.ones(7), "terminals": [0, 0, 1, 1, 0, 1, 0]}
    assert read(save(arrays)).lengths.tolist() == [3, 1, 2, 1]


def test_terminals_that_stay_true(flat, lengths, save, check):
    steps_left = np.concatenate([np.arange(length)[::-1] for length in lengths])
    check(read(save(flat | {"terminals": steps_left < 3})))
    check(read(save(flat | {"terminals": (steps_left - 2) % 9 < 3, "timeouts": steps_left == 0})))


def test_the_last_row_of_rlds_has_no_action(episodes, save, check):
    arrays = {
        "observation": np.concatenate([states for states, _ in episodes]),
        "action": np.concatenate([np.r_[actions, [[-9, -9]]] for _, actions in episodes]),
        "is_last": np.concatenate([np.arange(len(s)) == len(a) for s, a in episodes]),
    }
    check(read(save(arrays)))


def test_splits_are_not_episodes(flat, lengths, episodes, save, check):
    flat["terminals"] = np.isin(np.arange(lengths.sum()), np.cumsum(lengths) - 1)
    splits = {"test": slice(15), "train": slice(15, None)}
    check(read(save({f"{s}/{k}": v[rows] for s, rows in splits.items() for k, v in flat.items()})))
    nested = {
        f"{'test' if n < 2 else 'train'}/demo_{n}/{key}": values
        for n, episode in enumerate(episodes)
        for key, values in zip(("obs", "actions"), episode, strict=True)
    }
    check(read(save(nested)))
    cubes = {f"{split}/{key}": np.ones((5, 9, 2)) for split in splits for key in ("obs", "actions")}
    with pytest.raises(InputError, match="test, train each hold many episodes"):
        read(save(cubes))


def test_an_empty_first_demo(robomimic, tmp_path, episodes, check):
    kept = {key: values for key, values in robomimic.items() if "demo_0/" not in key}
    path = write_hdf5(tmp_path / "a.h5", kept | {"data/demo_0/actions": np.zeros(0)})
    check(read(path), episodes[1:])
    with h5py.File(path, "a") as file:
        del file["data/demo_0/actions"]
    check(demos := read(path), episodes[1:])
    assert "Left out, with no steps: demo_0." in demos.notes


def test_episodes_that_are_links_to_other_files(robomimic, tmp_path, check):
    whole = write_hdf5(tmp_path / "a.h5", robomimic)
    links = {f"data/demo_{n}": h5py.ExternalLink(whole, f"data/demo_{n}") for n in range(12)}
    check(read(write_hdf5(tmp_path / "b.h5", links)))


def test_the_simulators_time_is_no_state(episodes, save, check):
    arrays = {}
    for n, (states, actions) in enumerate(episodes):
        timed = np.c_[0.05 * np.arange(len(states)), states]
        arrays |= {f"data/demo_{n}/states": timed, f"data/demo_{n}/actions": actions}
    check(read(save(arrays)))


def test_a_small_matrix_is_no_image(save):
    path = save({"observations": np.ones((40, 15, 10)), "actions": np.ones((40, 2))})
    assert read(path).states.shape == (40, 150)


def test_one_column_of_a_wide_array_is_loaded_alone(save):
    wide = np.zeros((20_000, 2000), np.uint8)
    wide[:, 1500] = np.arange(20_000) % 7
    path = save({"obs": wide, "actions": np.ones(20_000)})
    tracemalloc.start()
    states = read(path, "obs_1500").states
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(states[:, 0], wide[:, 1500])
    assert peak < wide.nbytes / 3


def test_a_file_that_a_recorder_holds_open(flat, tmp_path):
    path = write_hdf5(tmp_path / "a.h5", flat)
    holder = f"import h5py; file = h5py.File({str(path)!r}, 'a'); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", holder], stdin=-1, stdout=-1) as recorder:
        recorder.stdout.readline()
        with pytest.raises(InputError, match="a recorder holds it open"):
            read(path)
        recorder.communicate(b"\n")


def test_d4rl_without_timeouts(flat, episodes, save, check):
    flat["next_observations"] = np.concatenate([states[1:] for states, _ in episodes])
    flat["terminals"] = np.zeros(len(flat["actions"]), bool)
    check(read(save(flat)))
    shuffle = np.random.default_rng(0).permutation(len(flat["actions"]))
    with pytest.raises(InputError, match="shuffled transitions"):
        read(save({key: values[shuffle] for key, values in flat.items()}))


def test_flat_arrays_of_different_lengths_are_never_trimmed(flat, save):
    with pytest.raises(InputError, match="observations has 88 rows, but actions has 38"):
        read(save(flat | {"actions": flat["actions"][:38]}))


@pytest.mark.parametrize("key", ["episode_lengths", "episode_ends", "episode_starts", "episode_id"])
def test_episodes_given_by_an_array(flat, lengths, save, check, key):
    marks = {
        "episode_lengths": lengths,
        "episode_ends": np.cumsum(lengths),
        "episode_starts": np.concatenate([np.arange(length) == 0 for length in lengths]),
        "episode_id": np.repeat([f"run {n}".encode() for n in range(12)], lengths),
    }
    check(read(save(flat | {key: marks[key]})))


def test_arrays_of_episodes_by_steps(episodes, lengths, save, check):
    states, actions = np.zeros((12, 10, 12)), np.zeros((12, 9, 2))
    for number, length in enumerate(lengths):
        states[number, : length + 1], actions[number, :length] = episodes[number]
    padded = {"states": states, "actions": actions}
    check(read(save(padded | {"lengths": lengths})))
    check(read(save(padded | {"mask": np.arange(9) < lengths[:, None]})))
    even = save({"X": states[:, :7], "U": actions[:, :6]})
    check(read(even, "X", "U"), [(s[:7], a[:6]) for s, a in episodes])
    with pytest.raises(InputError, match="padded"):
        read(save(padded))
    with pytest.raises(InputError, match="ends early"):
        read(save({"states": states + 1, "actions": actions, "dones": np.eye(12, 9)}))


def test_flat_arrays_within_one_group(flat, lengths, tmp_path, check):
    arrays = {f"data/{key}": values for key, values in flat.items()}
    check(read(write_hdf5(tmp_path / "a.h5", arrays | {"meta/episode_ends": np.cumsum(lengths)})))


def test_a_vector_that_looks_like_an_image_can_be_named(save):
    path = save({"obs_depth": np.eye(40), "obs_speed": np.arange(40), "actions": np.ones(40)})
    assert read(path).state_names == ("obs_speed",)
    assert read(path, "obs_depth").states.shape == (40, 40)


def test_a_folder_of_aloha_episodes(episodes, save, check):
    for number, (states, actions) in enumerate(episodes):
        arrays = {
            "action": actions,
            "base_action": actions + 1,
            "observations/qpos": states[:-1, :6],
            "observations/qvel": states[:-1, 6:],
            "observations/images/top": np.zeros((len(actions), 500), np.uint8),  # JPEG bytes.
            "compress_len": np.ones((1, len(actions))),
        }
        folder = save(arrays, f"aloha/episode_{number}").parent
    check(read(folder))


class Explosive:
    def __reduce__(self):
        return pytest.fail, ("something was unpickled",)


def test_imitation_npz_is_read_without_unpickling(episodes, flat, lengths, tmp_path, check):
    arrays = {
        "obs": np.concatenate([states for states, _ in episodes]),
        "acts": flat["actions"],
        "infos": np.array([Explosive()] * 3),
        "terminal": np.ones(12, bool),
        "indices": np.cumsum(lengths)[:-1],
    }
    np.savez_compressed(tmp_path / "demos.npz", **arrays)
    check(read(tmp_path / "demos.npz"))
    np.savez(tmp_path / "demos.npz", **arrays | {"obs": arrays["infos"]})
    for states in (None, "obs"):
        with pytest.raises(InputError, match=r"obs \(pickled, so never loaded\)"):
            read(tmp_path / "demos.npz", states)


def test_short_names_and_a_clock_of_another_length(flat, episodes, save, check):
    successors = np.concatenate([states[1:] for states, _ in episodes])
    arrays = {"s": flat["observations"], "a": flat["actions"], "s_next": successors}
    check(read(save(arrays | {"timestamp": np.arange(12)})))
