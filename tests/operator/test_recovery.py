"""Each part of the operator is found where it was put, in the log's units, and nowhere else."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy.signal import lfilter

import steadyhand as sh

GAIN, POLE, DRAW, STEP_SECONDS = -0.4, 0.7, 0.2, 0.05
UNIT = 50  # The log's actions are this many times the simulation's.
SWITCHES = ("delay", "lag", "shared_cause", "effort", "unevenness", "variety", "offset_std")


@cache
def steered(
    delay=0, lag=0, gust=0, sensor=0, stop=np.inf, effort=0, uneven=0, held=0, lost=0, goal=0
):
    """60 episodes of 80 steps, in which a point that drifts is steered back to zero."""
    rng, episodes, steps = np.random.default_rng(0), 60, 80
    state, goals, sizes = rng.normal(size=(3, episodes))
    wobble, seen, actions = DRAW * rng.normal(size=episodes), [], []
    for step in range(steps):
        draw, drift = rng.normal(size=(2, episodes))
        state = state + 0.2 * drift
        seen.append(state)
        meant = GAIN * (seen[max(step - delay, 0)] - goal * goals)
        hand = lag * hand + (1 - lag) * meant if step else meant  # noqa: F821
        wobble = POLE * wobble + DRAW * (draw + gust * drift)
        action = hand + wobble * (1 + effort * np.abs(hand)) * np.exp(uneven * sizes)
        if step:
            action = np.where(rng.random(episodes) < held, actions[-1], action)
        actions.append(action.clip(-stop, stop))
        state = state + 0.5 * actions[-1]
    states = np.transpose(seen).ravel() + sensor * rng.normal(size=episodes * steps)
    kept = rng.random((episodes, steps)) >= lost
    rows, ticks = kept.ravel(), np.nonzero(kept)[1]
    logged = states[rows], UNIT * np.transpose(actions).ravel()[rows]
    return sh.Demonstrations(*logged, kept.sum(1), step_seconds=STEP_SECONDS, ticks=ticks)


def gain(policy):
    return (policy([0.25]) - policy([-0.25]))[0] / 0.5 / UNIT


@cache
def fitted(**world):
    return sh.fit(steered(**world), model="linear")


def recovered(on, **world):
    """What the default says of the operator, once its gain and its switches have been checked."""
    policy = fitted(**world)
    found = policy.info["operator"]
    assert policy.info["chosen"] == "whitened_bc", policy.info["summary"]
    assert gain(policy) == pytest.approx(GAIN, abs=0.05), policy.info["summary"]
    assert {name for name in SWITCHES if np.any(found[name])} == set(on), policy.info["summary"]
    return found


def test_a_plain_log_has_a_wobble_and_nothing_else():
    found = recovered([])
    assert found["wobble"]["ar"] == pytest.approx([POLE], abs=0.05) and not found["wobble"]["ma"]
    assert found["wobble"]["std"] == pytest.approx([UNIT * DRAW / (1 - POLE**2) ** 0.5], rel=0.1)
    assert found["limits"] == {"low": [None], "high": [None]}
    assert found["saturated"] == found["held"] == [0] and found["lost"] == 0


def test_delay():
    found = recovered(["delay"], delay=3)
    assert found["delay"] == 3 and found["delay_seconds"] == pytest.approx(3 * STEP_SECONDS)


def test_lag():
    found = recovered(["lag"], lag=0.6)
    assert found["lag"] == pytest.approx(0.6, abs=0.08)
    assert np.exp(-STEP_SECONDS / found["lag_seconds"]) == pytest.approx(found["lag"])


def test_a_gust_that_moves_hand_and_plant():
    assert recovered(["shared_cause"], gust=1)["shared_cause"] == pytest.approx(0.5, abs=0.15)


def test_sensor_noise():
    recovered(["shared_cause"], sensor=0.2)


def test_saturation():
    policy = fitted(stop=0.3)
    found = policy.info["operator"]
    assert policy.info["chosen"] == "whitened_bc" and gain(policy) == pytest.approx(GAIN, abs=0.05)
    assert found["limits"] == {"low": [-0.3 * UNIT], "high": [0.3 * UNIT]}
    share = np.mean(np.abs(steered(stop=0.3).actions) == 0.3 * UNIT)
    assert share > 0.2 and found["saturated"] == pytest.approx([share])


def test_saturation_does_not_pass_for_another_part():
    recovered([], stop=0.3)


def test_effort():
    assert recovered(["effort"], effort=2)["effort"] == pytest.approx([2 / UNIT], rel=0.3)


def test_unevenness():
    assert recovered(["unevenness"], uneven=0.4)["unevenness"] == pytest.approx(0.4, rel=0.3)


def test_held_keys():
    assert recovered([], held=0.5)["held"] == pytest.approx([0.5], abs=0.03)


def test_lost_frames():
    assert recovered([], lost=0.2)["lost"] == pytest.approx(0.2, abs=0.03)


def test_a_hidden_goal():
    found = recovered(["offset_std"], goal=1)
    assert found["offset_std"] == pytest.approx([UNIT * -GAIN], rel=0.3)


def test_without_a_clock_there_are_no_seconds():
    demos = replace(steered(delay=3), step_seconds=None)
    found = sh.fit(demos, model="linear").info["operator"]
    assert (found["delay"], found["delay_seconds"], found["lag_seconds"]) == (3, None, None)


def test_the_order_of_episodes_does_not_change_a_networks_actions():
    demos = steered()[:15]
    demos = replace(demos, actions=demos.actions + UNIT * np.sin(3 * demos.states))
    first, second = (sh.fit(each, steps=300, cautious=False) for each in (demos, demos[::-1]))
    assert first.info["model"] == "mlp"
    np.testing.assert_array_equal(first(demos.states), second(demos.states))


def test_white_and_wobbly_episodes_give_one_right_gain_in_any_order():
    rng, steps = np.random.default_rng(0), 30
    draws = DRAW * rng.normal(size=(1000, steps + 5))
    noise = np.r_[draws[:200], lfilter(np.ones(6) / 6**0.5, 1, draws[200:])][:, 5:]
    states = [rng.normal(size=1000)]
    for wobble in noise.T[:-1]:
        states.append(states[-1] + 0.5 * (GAIN * states[-1] + wobble))
    states = np.transpose(states)
    demos = sh.Demonstrations.from_episodes(
        zip(states, UNIT * (GAIN * states + noise), strict=True)
    )
    orders = demos, demos[::-1], demos[rng.permutation(1000)]
    first, *others = (sh.fit(each, model="linear") for each in orders)
    for other in others:
        np.testing.assert_array_equal(first(demos.states), other(demos.states))
    assert gain(first) == pytest.approx(GAIN, abs=0.05)
