from dataclasses import replace

import numpy as np
import pytest

import steadyhand as sh
from steadyhand.comparison.identification import fit_plant
from steadyhand.comparison.plant import SimulatedPlant
from steadyhand.comparison.replay import Replay, sample, with_reaction

TANK = SimulatedPlant(lambda states, actions: 0.98 * states + 0.15 * actions, 1)


def rolled_out(gain, start, jolts):
    states = [start]
    for jolt in jolts:
        states.append((0.98 + 0.15 * gain) * states[-1] + jolt)
    return np.array(states)[:, None]


def test_replay_equals_a_rollout_under_the_same_jolts_whatever_the_episodes_lengths():
    random = np.random.default_rng(0)
    jolts = [random.normal(size=count) for count in (0, 3, 40, 200, 90)]
    logged = [rolled_out(-1.0, 2.0, each) for each in jolts]
    demos = sh.Demonstrations.from_episodes((states, -states) for states in logged)
    paths = Replay(demos, TANK).paths(sh.Policy.linear(-3.0).controller)
    np.testing.assert_allclose(paths, np.vstack([rolled_out(-3.0, 2.0, each) for each in jolts]))


def test_a_long_gap_restarts_the_replay_and_a_short_one_does_not(tank):
    demos = tank(episodes=1, steps=30)
    demos = replace(demos, ticks=np.r_[0:10, 11:21, 50:60])
    paths = Replay(demos, TANK).paths(sh.Policy.linear(-1.5).controller)
    assert np.flatnonzero(paths == demos.states).tolist() == [0, 20]


@pytest.mark.parametrize("action", [lambda s: 50 * s, lambda s: np.nan * s])
def test_a_policy_that_blows_up_gets_a_large_finite_error(tank, action):
    replay = Replay(tank(), TANK)
    errors = replay.errors(replay.paths(lambda: action))
    assert ((errors > 4) & (errors <= 5)).all()


def test_a_reaction_delays_and_smooths():
    act = with_reaction(lambda: np.array, delay=1, lag=0.5)()
    assert [act(value) for value in (0.0, 8.0, 8.0, 8.0)] == [0, 0, 4, 6]


def test_a_sample_of_one_long_episode_is_bounded():
    states = np.random.default_rng(0).normal(size=100_000)
    assert len(sample(sh.Demonstrations(states, states, [100_000]), 5000, 0).states) <= 5000


@pytest.mark.parametrize("name", ["pendulum", "carts", "tank"])
def test_the_fitted_plant_replays_as_the_true_one_does(worlds, name):
    system = worlds.SYSTEMS[name]
    demos = worlds.demonstrate(system, "plain", 0)
    plant = fit_plant(demos, 0)
    fitted, true = (
        Replay(demos, each).paths(lambda: system.intent)
        for each in (plant, SimulatedPlant(system.step, demos.states.shape[1]))
    )
    assert plant.doubt is None
    assert np.std(fitted - true) < 0.15 * np.std(true - demos.states)


def test_the_plant_is_doubted_where_the_operator_cancels_a_smooth_disturbance():
    random = np.random.default_rng(0)
    phases = random.uniform(0, 7, (10, 1, 3))
    tones = np.sin(np.arange(400)[:, None] * [0.06, 0.15, 0.3] + phases).sum(2)
    place, hand, rows = np.zeros(10), np.zeros(10), []
    for tone in tones.T:
        hand = 0.6 * hand - 2 * place + 0.2 * random.normal(size=10)
        rows.append((place, hand))
        place = place + 0.1 * (hand + tone)
    demos = sh.Demonstrations.from_episodes(np.transpose(rows, (2, 1, 0)))
    assert "state does not show" in fit_plant(demos, 0).doubt


def test_other_doubts_name_their_cause(tank):
    demos = tank()
    unrelated = np.random.default_rng(0).normal(size=(len(demos.states), 3))
    assert "too few" in fit_plant(tank(episodes=2, steps=8), 0).doubt
    assert "noisy" in fit_plant(tank("sensor"), 0).doubt
    assert "so exactly" in fit_plant(tank(wobble=0), 0).doubt
    assert "halves" in fit_plant(replace(demos, actions=unrelated, action_names=()), 0).doubt
