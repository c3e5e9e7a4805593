"""Each part of the simulated operator, recovered from its log on a task with known dynamics."""

import numpy as np
import pytest
from scipy.signal import lfilter

from steadyhand.errors import InputError
from steadyhand.policy import Policy
from steadyhand.simulation.held_out import label_test_states
from steadyhand.simulation.rollouts import demonstrate, roll_out
from steadyhand.simulation.scores import score
from steadyhand.simulation.world import World
from steadyhand.tasks import lqg, lunar_lander

EXPERT, PROCESS = lqg.make_expert(0), {"ar": [0.8], "std": 0.7, "stationary": True}
EVERYTHING = {
    "delay": 1,
    "lag": 0.3,
    "saturation": [-1, 1],
    "effort": 0.5,
    "held_keys": 0.3,
    "wind": {"hand": 0.2, "plant": 0.2},
    "lost_frames": 0.2,
    "people": {"a": {}, "b": {"std": 0.2}},
}


def world(**operator):
    return World.from_config(PROCESS | {"operator": operator})


def log(episodes=6, **operator):
    return demonstrate(lqg, EXPERT, world(**operator), episodes, seed=0)


def by_episode(values):
    return values.reshape(-1, lqg.EPISODE_STEPS)


def felt(demos):
    """The force that moved the brick, at every step but the last."""
    return np.diff(by_episode(demos.states[:, 1])) / lqg.B[1, 0]


PLAIN = log()
WOBBLE = by_episode(PLAIN.actions - EXPERT(PLAIN.states))


def test_delay_lag_effort_and_stops_follow_their_equation():
    demos = log(delay=2, lag=0.4, effort=0.2, saturation=[-2, 1.5])
    meant = by_episode(EXPERT(demos.states))
    late = np.pad(meant, ((0, 0), (2, 0)), mode="edge")[:, :-2]
    hand = lfilter([0.6], [1, -0.4], late, zi=0.4 * late[:, :1])[0]
    expected = np.clip(hand + (1 + 0.2 * abs(hand)) * WOBBLE, -2, 1.5)
    np.testing.assert_allclose(by_episode(demos.actions), expected, atol=1e-12)
    np.testing.assert_allclose(felt(demos), expected[:, :-1], atol=1e-9)
    assert {-2, 1.5} < set(demos.actions[:, 0])


def test_a_held_key_repeats_the_action_while_the_wobble_moves_on():
    demos = log(held_keys=0.6)
    held = np.diff(by_episode(demos.actions), prepend=np.inf) == 0
    assert held.mean() == pytest.approx(0.6, abs=0.04)
    residuals = by_episode(demos.actions - EXPERT(demos.states))
    np.testing.assert_allclose(residuals[~held], WOBBLE[~held], atol=1e-12)


def test_one_wind_moves_hand_and_plant():
    demos = log(wind={"pole": 0.9, "hand": 0.5, "plant": 2.0})
    wind = (by_episode(demos.actions - EXPERT(demos.states)) - WOBBLE)[:, :-1] / 0.5
    np.testing.assert_allclose(felt(demos) - by_episode(demos.actions)[:, :-1], 2 * wind, atol=1e-9)
    assert wind.std() == pytest.approx(1, abs=0.2)
    assert (wind[:, 1:] * wind[:, :-1]).mean() / (wind**2).mean() == pytest.approx(0.9, abs=0.04)


def test_sensors_and_lost_frames_change_the_log_alone():
    noisy, lossy = log(sensor_noise=[0.1, 0.3]), log(lost_frames=0.2)
    np.testing.assert_array_equal(noisy.actions, PLAIN.actions)
    assert (noisy.states - PLAIN.states).std(0) == pytest.approx([0.1, 0.3], rel=0.08)
    assert len(lossy.states) / len(PLAIN.states) == pytest.approx(0.8, abs=0.04)
    rows = PLAIN.starts[lossy.episode_of_row] + lossy.ticks
    np.testing.assert_array_equal(lossy.states, PLAIN.states[rows])


def test_noise_in_the_log_alone_never_moves_the_plant():
    demos, clean = log(log_only=[0.0, 0.5]), demonstrate(lqg, EXPERT, None, 6, seed=0)
    np.testing.assert_allclose(by_episode(demos.actions - clean.actions), WOBBLE, atol=1e-12)
    np.testing.assert_allclose(demos.states - clean.states, np.outer(WOBBLE, [0, 0.5]), atol=1e-12)


def test_people_take_turns_with_their_own_noise():
    demos = log(people={"usual": {}, "calm": {"std": 0.07}})
    assert demos.groups == ("calm", "usual") * 3
    residuals = by_episode(demos.actions - EXPERT(demos.states))
    np.testing.assert_allclose(residuals, WOBBLE * np.tile([[0.1], [1]], (3, 1)), atol=1e-12)


def test_a_goal_is_one_offset_for_each_episode():
    demos, plain = log(300, goal=[0.5, 0.0]), log(300)
    offsets = by_episode(demos.actions - plain.actions - EXPERT(demos.states - plain.states))
    assert np.ptp(offsets, axis=1).max() < 1e-9
    assert offsets.std() == pytest.approx(0.5 * abs(lqg.true_gain()[0, 0]), rel=0.12)


def test_test_states_are_the_true_ones_labelled_within_the_stops():
    recorded = world(saturation=[-1, 1], sensor_noise=[1, 1], lost_frames=0.5)
    test = label_test_states(lqg, EXPERT, recorded, 3, seed=0)
    truth = roll_out(lqg, EXPERT, world(saturation=[-1, 1]), 3, seed=0).episodes
    np.testing.assert_array_equal(test.states, truth.states)
    np.testing.assert_allclose(test.actions, np.clip(truth.states @ lqg.true_gain().T, -1, 1))


def test_a_deployed_policy_meets_the_stops_but_not_the_operators_habits():
    def scores(world):
        noisy, clean = (label_test_states(lqg, EXPERT, met, 2, 0) for met in (world, world.calm))
        return score(lqg, EXPERT, world, noisy=noisy, clean=clean, rollouts=5, seed=0)

    stops = {"saturation": [-1, 1]}
    stopped = scores(world(**stops))
    assert scores(world(**stops, delay=2, lag=0.5, held_keys=0.5, goal=[1, 0])) == stopped
    assert stopped["mse_noisy"] == 0
    assert stopped["return_clean"] < scores(world())["return_clean"]


def test_all_parts_combine_on_a_task_whose_episodes_end_at_different_times():
    leaning = Policy.linear(np.full((2, 6), -0.1))
    busy = world(**EVERYTHING, goal=[0.1] * 6, sensor_noise=[0.01] * 6)
    few, many = (demonstrate(lunar_lander, leaning, busy, size, seed=0) for size in (2, 5))
    assert len(set(many.ticks[many.starts + many.lengths - 1])) > 2
    np.testing.assert_allclose(few.actions, many.select([0, 1]).actions, atol=1e-9)


@pytest.mark.parametrize(
    ("operator", "cause"),
    [
        ({"dealy": 1}, "unknown key 'dealy'"),
        ({"lag": 1}, "lag must be at least 0 and below 1"),
        ({"saturation": [1, -1]}, r"saturation must be \[low, high\]"),
        ({"goal": [1.0]}, "goal needs one number for each of 2 states"),
    ],
)
def test_a_bad_operator_names_its_cause(operator, cause):
    with pytest.raises(InputError, match=cause):
        log(**operator)
