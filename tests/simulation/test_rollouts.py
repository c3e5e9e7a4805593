import numpy as np
import pytest

from steadyhand.errors import InputError
from steadyhand.policy import Policy
from steadyhand.simulation.noise import Noise
from steadyhand.simulation.rollouts import demonstrate, roll_out
from steadyhand.tasks import load_task, lqg, lunar_lander

EXPERT, NOISE = lqg.make_expert(0), Noise(ma=(1.0, 1.0))
FALLING = Policy.linear(np.zeros((2, 6)))


def added_noise(policy, episodes):
    return episodes.actions - policy(episodes.states)


def test_no_start_or_noise_repeats_across_episodes_seeds_or_purposes():
    sets = [demonstrate(lqg, EXPERT, NOISE, 5, seed) for seed in (0, 1)]
    sets += [roll_out(lqg, EXPERT, NOISE, 5, seed).episodes for seed in (0, 1)]
    starts = np.concatenate([each.states[each.starts] for each in sets])
    noise = np.concatenate([added_noise(EXPERT, each) for each in sets])
    assert np.unique(starts).size == starts.size
    assert np.unique(noise.round(12)).size == noise.size


def test_every_policy_meets_the_same_starts_and_noise():
    other = Policy.linear([[-1.0, -1.0]])
    first, second = (roll_out(lqg, policy, NOISE, 3, seed=0).episodes for policy in (EXPERT, other))
    np.testing.assert_array_equal(first.states[first.starts], second.states[second.starts])
    np.testing.assert_allclose(added_noise(EXPERT, first), added_noise(other, second), atol=1e-12)


def test_episodes_of_unequal_length_keep_their_own_rows_and_returns(monkeypatch):
    monkeypatch.setattr(
        "steadyhand.simulation.rollouts.derive_seed", lambda seed, purpose, episode, _: episode
    )
    rollouts = roll_out(lunar_lander, FALLING, NOISE, 5, seed=0)
    assert len(set(rollouts.episodes.lengths)) > 1
    assert np.abs(rollouts.episodes.actions).max() > 1  # Logged before the environment clips.
    env = lunar_lander.make_env()
    for episode, (states, actions) in enumerate(rollouts.episodes):
        start = env.reset(seed=episode)[0]
        visited, rewards, terminated, _, _ = zip(*map(env.step, actions), strict=True)
        np.testing.assert_array_equal(states, [start, *visited[:-1]])
        assert terminated[-1] and not any(terminated[:-1])
        assert rollouts.returns[episode] == pytest.approx(sum(rewards))


def test_a_push_reaches_a_gymnasium_environment():
    demos = demonstrate(lunar_lander, FALLING, Noise(push=(0, 0, 0.01, 0, 0, 0)), 2, seed=0)
    rows = demos.rows_with_history(1)
    unpushed = lunar_lander.make_simulator()(demos.states[rows - 1], demos.actions[rows - 1])
    expected = np.outer(demos.actions[rows, 0], [0, 0, 0.01, 0, 0, 0])
    np.testing.assert_allclose(demos.states[rows] - unpushed, expected, atol=1e-5)


def test_bad_requests_name_their_cause():
    with pytest.raises(InputError, match="push needs one number for each of 2 states"):
        demonstrate(lqg, EXPERT, Noise(push=(1.0,)), 1, seed=0)
    with pytest.raises(InputError, match="episodes must be at least 1"):
        demonstrate(lqg, EXPERT, NOISE, 0, seed=0)
    with pytest.raises(InputError, match=r"unknown task 'lander'.*lunar_lander"):
        load_task("lander")
