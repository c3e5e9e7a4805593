"""Choosing the state and the action."""

import numpy as np
import pandas as pd
import pytest

from steadyhand import InputError, read


@pytest.fixture
def read_header(tmp_path):
    def read_header(header, **wishes):
        columns = header.split(",")
        values = np.random.default_rng(0).normal(size=(20, len(columns)))
        pd.DataFrame(values, columns=columns).assign(episode=0).to_csv(
            tmp_path / "logs.csv", index=False
        )
        demos = read(tmp_path / "logs.csv", **wishes)
        return ",".join(demos.state_names), ",".join(demos.action_names)

    return read_header


@pytest.mark.parametrize(
    ("header", "states", "actions"),
    [
        ("state_10,action_1,state_2,action_0", "state_2,state_10", "action_0,action_1"),
        ("obs0,obs1,act0,reward,battery", "obs0,obs1", "act0"),
        ("obs[0],obs[1],action", "obs[0],obs[1]", "action"),
        ("State X,State VX,Action Force", "State X,State VX", "Action Force"),
        ("stateX,stateY,actionX,actionLogProb", "stateX,stateY", "actionX"),
        ("s0,s1,a0,r", "s0,s1", "a0"),
        ("x_1,x_2,u_1", "x_1,x_2", "u_1"),
        ("state,action", "state", "action"),
        ("obs_0,obs_noise_0,cmd_vx,cmd_wz", "obs_0", "cmd_vx,cmd_wz"),
        ("obs_0,steer_cmd,throttle_cmd,prev_cmd", "obs_0", "steer_cmd,throttle_cmd"),
        ("obs_0,action_0,action_gripper,action_noise_0", "obs_0", "action_0,action_gripper"),
        ("obs_x,obs_last_action,action,prev_action", "obs_x", "action"),
        ("obs_task_space_x,eps,action,action_is_pad", "obs_task_space_x", "action"),
        ('obs 12",action', 'obs 12"', "action"),
        ("state_x,state_x_new,state_x',state_x_tp1,state_prime_x,action", "state_x", "action"),
        ("state_x_t,state_x_t+1,action", "state_x_t", "action"),
        (
            "state_dist_to_pad,state_mean_speed,action",
            "state_dist_to_pad,state_mean_speed",
            "action",
        ),
        ("state_x,state_x_std,state_time,obs_lang_emb_0,action", "state_x", "action"),
        ("state.header.seq,state.x,cmd.header.stamp.nsecs,cmd.v", "state.x", "cmd.v"),
        (
            "obs_dim_0,action_dim_0,action_dim_1,action_dim",
            "obs_dim_0",
            "action_dim_0,action_dim_1",
        ),
        ("obs_x,control_mode,steer_cmd", "obs_x", "steer_cmd"),
        (
            "obs_x,action.left_0,action.left_1,action.grip",
            "obs_x",
            "action.left_0,action.left_1,action.grip",
        ),
        ("obs_x,actuator_heat,statement,action", "obs_x", "action"),
    ],
)
def test_inference(read_header, header, states, actions):
    assert read_header(header) == (states, actions)


@pytest.mark.parametrize(
    ("header", "role", "candidates"),
    [
        ("x,v,force", "action", "x, v, force"),
        ("x,v,reward,action", "state", "x, v"),
        ("obs_0,state_0,action", "state", "obs_0, state_0"),
        ("x1,y1,x2,y2,u", "state", "x1, y1, x2, y2"),
        ("state,x,y,action", "state", "state, x, y"),
        ("state_x,act_pos,cmd_x", "action", "act_pos, cmd_x"),
        ("state_x,control_mode,steer", "action", "state_x, control_mode, steer"),
        (
            "obs,action.joint_0,action.joint_1,action.eef_0,action.eef_1",
            "action",
            "action.joint_0.*eef_1",
        ),
        ("obs_0,action_0,action_abs_0", "action", "action_0, action_abs_0"),
    ],
)
def test_ambiguity_lists_the_candidates(read_header, header, role, candidates):
    with pytest.raises(InputError, match=f"--{role}s .* Candidates: {candidates}$"):
        read_header(header)


@pytest.mark.parametrize(
    ("wanted", "states"),
    [
        ("v, q_2", "v,q_2"),
        (["v", "q_2"], "v,q_2"),
        ("q", "q_2,q_10"),
        ("q_*,V", "q_2,q_10,v"),
        ("arm", "arm.x,arm.y"),
    ],
)
def test_named_columns(read_header, wanted, states):
    header = "q_10,q_2,v,arm.x,arm.y,force"
    assert read_header(header, states=wanted, actions="force") == (states, "force")


def test_wrong_names_are_refused(read_header):
    with pytest.raises(InputError, match=r"no state column named w; .* from x, v, u, episode"):
        read_header("x,v,u", states="x,w")
    with pytest.raises(InputError, match="u cannot be both"):
        read_header("x,v,u", states="x,u", actions="u")


def test_notes_name_what_was_taken_and_left(frame, write):
    notes = read(write(frame.assign(reward=1.0, operator="Ana"))).notes
    assert notes[:2] == ("State: state_0 to state_11 (12 columns).", "Action: action_0, action_1.")
    assert "Left out: reward, operator (text)." in notes


def test_a_copy_of_the_previous_action_is_left_out_unless_named(frame, write, check, caplog):
    frame["state_12"] = frame.groupby("episode").action_1.shift(fill_value=0.0)
    demos = read(write(frame))
    check(demos)
    assert any("previous action" in note and "state_12" in note for note in demos.notes)
    assert "previous action" in caplog.text
    assert read(write(frame), states="state").states.shape[1] == 13


@pytest.mark.parametrize("start", ["anywhere", "at zero"])
@pytest.mark.parametrize("prefix", ["state_", "obs_joint"])
def test_an_action_that_is_the_next_position_keeps_the_position(frame, write, start, prefix):
    table = frame[["episode", "action_0", "action_1"]].assign(**{f"{prefix}9": 0.5})
    for joint in "01":
        before = table.groupby("episode")[f"action_{joint}"].shift()
        table[prefix + joint] = before.fillna(frame.state_0 * (start == "anywhere"))
    table[f"{prefix}8"] = frame.state_5
    assert read(write(table)).states.shape[1] == 4


def test_a_next_state_is_found_by_its_values_but_a_past_one_is_kept(frame, write):
    frame["state_0_after"] = frame.groupby("episode").state_0.shift(-1, fill_value=0.0)
    frame["state_1_before"] = frame.groupby("episode").state_1.shift(fill_value=0.0)
    demos = read(write(frame))
    assert demos.state_names[12:] == ("state_1_before",)
    assert any("next row's state: state_0_after" in note for note in demos.notes)


def test_a_constant_setting_is_no_action(frame, write):
    table = frame.rename(columns={"action_0": "steer", "action_1": "gas"}).assign(control_rate=50)
    with pytest.raises(InputError, match=r"--actions .* steer, gas"):
        read(write(table))


@pytest.mark.parametrize("column", ["action_gripper", "state_door"])
def test_a_state_or_action_in_words_is_refused_not_dropped(frame, write, check, column):
    words = np.where(frame.step > 3, "open", "shut")
    with pytest.raises(InputError, match=f"column {column}: 'shut' is not"):
        read(write(frame.assign(**{column: words})))
    check(read(write(frame.assign(**{f"{column}_label": words}))))


def test_constant_whole_and_large_columns_are_kept_as_they_are(frame, write):
    frame = frame.assign(state_0=0, action_0=0, action_1=(frame.action_1 * 100).astype(int))
    frame["state_1"] *= 1e6
    demos = read(write(frame))
    np.testing.assert_array_equal(demos.actions, frame[["action_0", "action_1"]])
    np.testing.assert_array_equal(demos.states[:, :2], frame[["state_0", "state_1"]])
    assert demos.actions.dtype == np.float64


@pytest.mark.parametrize("as_row", [list, np.array])
def test_arrays_in_cells(frame, write, check, as_row):
    table = frame[["episode"]].copy()
    for key in ("state", "action"):
        table[key] = [as_row(row) for row in frame.filter(like=key).to_numpy().tolist()]
    with np.printoptions(precision=25):
        path = write(table)
    check(read(path))
    assert read(path, states="state_3,state_1").state_names == ("state_3", "state_1")


def test_arrays_of_uneven_width_are_refused(write):
    table = pd.DataFrame({"state": [[1, 2], [3], [4, 5, 6]], "action": [1, 2, 3]})
    with pytest.raises(InputError, match="column state has 1 values in row 1"):
        read(write(table))


def test_a_missing_array_is_located(write):
    table = pd.DataFrame({"state": [None, [1, 2]], "action": [1, 2]})
    with pytest.raises(InputError, match=r"row 0 .* column state_0: the value is empty"):
        read(write(table))
