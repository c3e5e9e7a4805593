"""What people really pass from Python works, or gets an InputError."""

import numpy as np
import pandas as pd
import pytest
import torch

import steadyhand as sh

RNG = np.random.default_rng(0)
STATES = RNG.normal(size=(400, 2)).cumsum(0)
ACTIONS = np.c_[RNG.uniform(-1, 1, 400), RNG.uniform(0, 5, 400)]
DEMOS = sh.Demonstrations(STATES, ACTIONS, [100] * 4, ("x", "v"), ("steer", "push"))
TABLE = pd.DataFrame(np.c_[STATES, ACTIONS], columns=["x", "v", "steer", "push"])
POLICY = sh.Policy.linear([[1.0, 10.0]], state_names=("x", "v"))


def test_a_policy_finds_its_columns_by_name():
    expected = STATES @ [[1.0], [10.0]]
    table = TABLE[["push", "v", "x"]].assign(note="text")
    np.testing.assert_allclose(POLICY(table), expected)
    np.testing.assert_allclose(POLICY(table.iloc[3]), expected[3])
    np.testing.assert_allclose(POLICY.controller()({"v": 1, "x": 2}), [12])
    swapped = sh.Demonstrations(STATES[:, ::-1], ACTIONS, [400], ("v", "x"))
    np.testing.assert_allclose(POLICY.along(swapped), expected)
    with pytest.raises(sh.InputError, match="one column named 'x'"):
        POLICY(TABLE[["v", "push"]])


def test_without_names_on_both_sides_columns_go_by_order():
    np.testing.assert_array_equal(POLICY(pd.DataFrame(STATES)), POLICY(STATES))
    unnamed = sh.Policy.linear([[1.0, 10.0]], state_names=("state_0", "state_1"))
    np.testing.assert_allclose(unnamed(TABLE[["x", "v"]]), POLICY(STATES))


@pytest.mark.parametrize(
    ("given", "names", "order"),
    [((), ("x", "v"), [0, 1]), (("v", "x"), ("v", "x"), [1, 0]), (("a", "b"), ("a", "b"), [0, 1])],
)
def test_episodes_line_up_by_name(given, names, order):
    first, second = TABLE[:100], TABLE[100:]
    episodes = [(first[["x", "v"]], first["push"]), (second[["v", "x"]], second["push"])]
    demos = sh.Demonstrations.from_episodes(episodes, given)
    np.testing.assert_array_equal(demos.states, STATES[:, order])
    assert demos.state_names == names


@pytest.mark.parametrize(
    ("columns", "message"),
    [(["x", "steer"], "named 'v'"), (["x", "v", "steer"], "3 state columns")],
)
def test_an_episode_with_other_columns_is_named(columns, message):
    episodes = [(TABLE[["x", "v"]], ACTIONS), (TABLE[columns], ACTIONS)]
    with pytest.raises(sh.InputError, match=f"episode 1.*{message}"):
        sh.Demonstrations.from_episodes(episodes)


@pytest.mark.parametrize(
    "bounds", [[(-1, 1), (0, 5)], np.array([(-1, 1), (0, 5)]), [(-1, 1), (-1, 1)]]
)
def test_a_range_for_each_column_is_not_read_as_low_and_high(bounds):
    with pytest.raises(sh.InputError, match=r"a range for each column.*low \[-1.0, "):
        sh.fit(DEMOS, "two_stage", action_bounds=bounds)


@pytest.mark.parametrize("noise", [0.0, 0.5])
@pytest.mark.parametrize("bounds", [((-1, 0), (1, 5)), ((-1, 1), (0, 5)), (-1, (1, 5))])
def test_low_and_high_that_the_actions_bear_out_are_kept(bounds, noise):
    rng = np.random.default_rng(1)
    actions = rng.uniform(*bounds, (400, 2)) + noise * rng.normal(size=(400, 2))
    policy = sh.fit(sh.Demonstrations(STATES, actions, [400]), "two_stage", action_bounds=bounds)
    assert policy.high.tolist() == list(bounds[1])


def test_two_arrays_are_always_low_and_high():
    bounds = np.array([-1, 1]), np.array([0, 5])
    assert sh.fit(DEMOS, "two_stage", action_bounds=bounds).high.tolist() == [0, 5]


def test_tensors_and_numpy_integers_act_as_plain_numbers(tmp_path):
    states = torch.tensor(STATES, requires_grad=True)
    demos = sh.Demonstrations.from_episodes([(states, torch.tensor(ACTIONS))])
    options = {"steps": np.int32(5), "hidden": np.int64(4), "horizon": torch.tensor(2)}
    policy = sh.fit(demos, "residuil", np.uint8(3), action_bounds=torch.tensor([-1, 5]), **options)
    plain = sh.fit(demos, "residuil", 3, action_bounds=(-1, 5), steps=5, hidden=4, horizon=2)
    np.testing.assert_array_equal(policy(states), plain(STATES))
    policy.save(tmp_path / "policy")
    assert sh.fit(demos, "two_stage", seed=None).info["seed"] == 0


def test_episodes_can_be_indexed_and_sliced():
    np.testing.assert_array_equal(DEMOS[1:3].states, STATES[100:300])
    np.testing.assert_array_equal(DEMOS[np.int64(-1)][1], ACTIONS[300:])
    np.testing.assert_array_equal(DEMOS[torch.tensor([2, 0])].states[100:], STATES[:100])


@pytest.mark.parametrize(
    "call",
    [
        lambda: sh.fit(DEMOS, "two_stage", seed=1.5),
        lambda: sh.fit(DEMOS, "two_stage", horizon=True),
        lambda: sh.fit_many([DEMOS], "two_stage", seeds=3),
        lambda: sh.fit(DEMOS[0]),
        lambda: sh.Demonstrations.from_episodes([STATES, ACTIONS]),
        lambda: sh.Demonstrations.from_episodes([(torch.zeros(3), ["a", "b", "c"])]),
        lambda: DEMOS[4],
        lambda: DEMOS[2:2],
        lambda: DEMOS.select([]),
        lambda: DEMOS["x"],
        lambda: POLICY("x"),
        lambda: POLICY([[1, 2], [3]]),
        lambda: POLICY(DEMOS),
    ],
)
def test_the_rest_is_refused_in_one_line(call):
    with pytest.raises(sh.InputError) as refusal:
        call()
    assert "\n" not in str(refusal.value)
