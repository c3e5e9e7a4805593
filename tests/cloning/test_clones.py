from dataclasses import replace

import numpy as np
import pytest

import steadyhand as sh
from steadyhand.cloning.clone import Clone, held_out_rows
from steadyhand.cloning.learner import Design
from steadyhand.cloning.wide import WideClone

TINY = Design(hidden=(16,), rate=0.02)


def circling(seed, episodes=20, steps=60):
    """Position targets on circles, which go either way round: only a history tells which."""
    random = np.random.default_rng(seed)
    turns = np.resize([-0.2, 0.2], (episodes, 1)) * np.arange(steps + 1)
    angles = random.uniform(0, 7, (episodes, 1)) + turns
    places = 500 + 100 * np.stack([np.cos(angles), np.sin(angles)], axis=2)
    return sh.Demonstrations.from_episodes((each, each[1:]) for each in places)


def test_chunked_bc_finds_that_it_needs_a_history():
    policy, test = sh.fit(circling(0), "chunked_bc", steps=400), circling(1)
    later = test.step_of_row >= 16
    assert policy.history > 1
    # A step is 20 long, and is all that a policy with no history can get wrong.
    assert np.abs(policy.along(test) - test.actions)[later].mean() < 3


def test_lengths_can_be_given_and_are_checked():
    policy = sh.fit(circling(0), "chunked_bc", history=3, chunk=5, steps=5)
    assert (policy.history, policy.chunk) == (3, 5)
    with pytest.raises(sh.InputError, match="chunk must be"):
        sh.fit(circling(0), "chunked_bc", chunk=0)


def test_no_plan_reaches_across_a_gap():
    demos = sh.Demonstrations(np.arange(6.0), np.arange(6.0), [4, 2], ticks=[0, 1, 5, 6, 0, 1])
    plans = Clone(demos, 0, TINY, plan=2)._plans(np.arange(6))
    assert plans[:, 1].tolist() == [1, 1, 3, 3, 5, 5]


def test_position_targets_take_the_skip_path_even_beside_a_gripper():
    demos = circling(0)
    gripper = np.resize([0.0, 1.0], len(demos.states))
    policy = Clone(replace(demos, actions=np.c_[demos.actions, gripper], action_names=()), 0, TINY)
    slopes = policy.policy().folded.skip[0]
    np.testing.assert_allclose(slopes, np.eye(2, 3), atol=0.05)


def test_the_wide_clones_error_is_honest_about_noise():
    random = np.random.default_rng(0)
    states = random.normal(size=(1000, 10))
    demos = sh.Demonstrations(states, states[:, :1] + random.normal(size=(1000, 1)), [50] * 20)
    trial = WideClone(demos, 0, None, steps=1000)
    assert trial.held_out.sum() == 200
    assert 0.45 < trial.error < 0.9  # Half of the variance is noise.
    seen = (demos.actions - trial.finish()(states)) / demos.actions.std(0)
    assert np.mean(seen**2) < 0.3  # Seen rows flatter it.


def test_copies_of_episodes_are_not_trained_on():
    demos = circling(0).select(np.tile(np.arange(20), 2))
    held = held_out_rows(demos, 0)
    assert len(np.unique(demos.states[~held], axis=0)) == (~held).sum() == 16 * 60


def test_a_pause_is_drawn_a_tenth_as_often_as_a_move():
    places = np.r_[np.arange(30.0), np.full(10, 29.0), np.arange(30.0, 60)]
    clone = Clone(sh.Demonstrations(places, places + 1, [70]), 0, TINY, plan=4)
    counts = np.bincount(clone._with_fewer_pauses(np.arange(70)))
    assert (counts[10], counts[33]) == (10, 1)


def test_loud_shared_noise_does_not_hide_which_network_fits_better():
    """The actions' differences are exact, and one sharp cue explains much of their common part."""
    random = np.random.default_rng(0)
    states = random.normal(size=(2000, 30))
    meant = np.tanh(states[:, :4])
    loud = 3 * np.abs(states[:, 4:12]).sum(1) + random.normal(size=2000)
    demos = sh.Demonstrations(states, meant + loud[:, None], [100] * 20)
    policy = sh.fit(demos, "tuned_bc", steps=1500)
    probes = random.normal(size=(500, 30))
    assert np.mean(np.diff(policy(probes) - np.tanh(probes[:, :4])) ** 2) < 0.02
