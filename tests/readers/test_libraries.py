"""Data sets as Minari, LeRobot, imitation and steadyhand itself store them."""

import json

import minari
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from gymnasium import spaces
from minari.data_collector import EpisodeBuffer

from steadyhand import Demonstrations, InputError, read
from steadyhand.files.demonstrations import save_demonstrations


def box(*shape):
    return spaces.Box(-np.inf, np.inf, shape, np.float64)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("data_format", ["hdf5", "arrow", "parquet"])
@pytest.mark.parametrize("nested", [False, True])
def test_files_written_by_minari(episodes, tmp_path, monkeypatch, check, data_format, nested):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    camera = spaces.Box(0, 255, (32, 32, 3), np.uint8)
    parts = spaces.Dict(arm=spaces.Tuple([box(2), box(2, 2)]), goal=box(6), view=camera)

    def observe(states):
        arm = states[:, :2], states[:, 2:6].reshape(-1, 2, 2)
        view = np.zeros((len(states), *camera.shape), np.uint8)
        return {"view": view, "goal": states[:, 6:], "arm": arm} if nested else states

    buffers = [
        EpisodeBuffer(
            observations=observe(states),
            actions=actions,
            rewards=[0.0] * len(actions),
            terminations=[False] * len(actions),
            truncations=[False] * (len(actions) - 1) + [True],
            infos={"state": np.ones((len(states), 3))},
        )
        for states, actions in episodes
    ]
    minari.create_dataset_from_buffers(
        "arm/reach-v0",
        buffers,
        observation_space=parts if nested else box(12),
        action_space=box(2),
        data_format=data_format,
    )
    check(read(tmp_path / "arm" / "reach-v0"))
    check(read(tmp_path / "arm" / "reach-v0" / "data"))
    with pytest.raises(InputError, match=r"holds whole data sets.*reach-v0"):
        read(tmp_path / "arm")


@pytest.fixture(params=["v2.1", "v3.0"])
def lerobot(request, episodes, tmp_path):
    is_v2 = request.param == "v2.1"
    tables = [
        pa.table(
            {
                "observation.images.top": [{"bytes": b"png", "path": "a.png"}] * len(actions),
                "observation.environment_state": states[:-1, 2:].tolist(),
                "observation.state": pa.array(states[:-1, :2].tolist(), pa.list_(pa.float32(), 2)),
                "observation.effort": states[:-1].tolist(),
                "action": actions.tolist(),
                "action.joint_position": (actions + 1).tolist(),
                "episode_index": [number] * len(actions),
                "frame_index": range(len(actions)),
                "next.done": np.arange(len(actions)) >= len(actions) - 2,
            }
        )
        for number, (states, actions) in enumerate(episodes)
    ]
    template = "data/chunk-{chunk:03d}/" + ("episode_{n:06d}" if is_v2 else "file-{n:03d}")
    files = tables if is_v2 else [pa.concat_tables(tables[:5]), pa.concat_tables(tables[5:])]
    for n, table in enumerate(files):
        path = tmp_path / f"{template.format(chunk=n // 8, n=n)}.parquet"
        path.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(table, path)
    features = {
        "observation.state": {"names": [["pan", "lift"]] if is_v2 else ["pan", "lift"]},
        "observation.environment_state": {"names": ["keypoints"]},
        "observation.images.wrist": {"dtype": "video", "names": ["height", "width", "channel"]},
        "action": {"names": {"motors": ["pan", "lift"]}},
    }
    info = {"codebase_version": request.param, "data_path": f"{template}.parquet"}
    info |= {"fps": 30, "total_episodes": 12}
    (tmp_path / "meta").mkdir()
    (tmp_path / "meta" / "info.json").write_text(json.dumps(info | {"features": features}))
    pq.write_table(pa.table({"task": ["reach"]}), tmp_path / "meta" / "tasks.parquet")
    return tmp_path


def test_lerobot(lerobot, check):
    demos = read(lerobot)
    check(demos)
    assert demos.action_names == ("action.pan", "action.lift")
    assert demos.state_names[1:3] == ("observation.state.lift", "observation.environment_state_0")
    assert read(lerobot, "observation.state", "action").states.shape[1] == 2
    check(read(lerobot / "data"))
    assert demos.step_seconds == pytest.approx(1 / 30)
    assert any("only in images" in note and "images.wrist" in note for note in demos.notes)
    assert not any("missing" in note for note in demos.notes)


def test_an_unfinished_lerobot_download(lerobot, caplog):
    max(lerobot.glob("data/*/*")).unlink()
    assert f"{len(read(lerobot))} of 12" in caplog.text


def test_lerobot_cloned_without_git_lfs(lerobot):
    files = sorted(lerobot.glob("data/*/*"))
    files[1].write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")
    with pytest.raises(InputError, match=f"{files[1].name}: is a Git LFS placeholder"):
        read(lerobot)
    for file in files:
        file.unlink()
    with pytest.raises(InputError, match=r"info\.json: the data files .* are missing"):
        read(lerobot)


def test_one_row_an_episode(episodes, tmp_path, check):
    table = {
        "obs": [states.tolist() for states, _ in episodes],
        "acts": [actions.tolist() for _, actions in episodes],
        "infos": [["{}"] * len(actions) for _, actions in episodes],
        "terminal": [True] * len(episodes),
    }
    pq.write_table(pa.table(table), tmp_path / "train.parquet")
    check(read(tmp_path / "train.parquet"))


def test_our_own_files(episodes, tmp_path, check):
    path = tmp_path / "demos.safetensors"
    save_demonstrations(Demonstrations.from_episodes(episodes, action_names=["l", "r"]), path)
    check(read(path))
    check(read(path, "state_3", "r"), [(s[:, 3:4], a[:, 1:]) for s, a in episodes])
