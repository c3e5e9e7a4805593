"""Faults with no clear reading are named, with their columns and episodes."""

from dataclasses import replace

import numpy as np
import pytest

from steadyhand import InputError, fit
from steadyhand.audit.checks import audit


def refusal(demos):
    [finding] = (each for each in audit(demos).findings if each.fatal)
    with pytest.raises(InputError) as error:
        fit(demos, "two_stage")
    assert str(error.value) == finding.message and "\n" not in finding.message
    return finding.kind, finding.columns, sorted(finding.episodes)


def changed(crane, demos, column, episodes, change):
    rows = np.isin(demos.episode_of_row, episodes)
    values = np.hstack([demos.states, demos.actions])[rows, "xyuv".index(column)]
    return crane.put(demos, column, rows, change(values))


@pytest.mark.parametrize("episodes", [[7], [*range(0, 28, 2)]], ids=len)
@pytest.mark.parametrize("factor", [180 / np.pi, 1e-3, 10])
@pytest.mark.parametrize("column", ["x", "v"])
def test_units(crane, column, factor, episodes):
    faulty = changed(crane, crane.record(), column, episodes, lambda values: factor * values)
    assert refusal(faulty) == ("units", (column,), episodes)


def test_feet_and_metres(crane):
    faulty = changed(crane, crane.record(), "y", range(10), lambda values: values / 0.3048)
    assert refusal(faulty) == ("units", ("y",), [*range(10)])


@pytest.mark.parametrize("episodes", [[3, 4], [*range(14)]], ids=len)
@pytest.mark.parametrize("column", ["x", "u"])
def test_polarity(crane, column, episodes):
    faulty = changed(crane, crane.record(), column, episodes, np.negative)
    assert refusal(faulty) == ("polarity", ("x", "u"), episodes)


def test_the_polarity_of_a_gripper_with_no_state_of_its_own(crane):
    clean = crane.record()
    closed = (clean.states[:, 0] > 0) ^ (clean.episode_of_row < 12)
    faulty = replace(clean, actions=np.c_[clean.actions, closed], action_names=("u", "v", "grip"))
    assert refusal(faulty) == ("polarity", ("x", "grip"), [*range(12)])


def test_a_sensor_that_is_dead_for_whole_episodes(crane):
    faulty = changed(crane, crane.record(), "y", [2, 9], lambda values: -9999)
    assert refusal(faulty) == ("offset", ("y",), [2, 9])


def test_a_new_calibration_is_named(crane):
    faulty = changed(crane, crane.record(), "y", range(20, 30), lambda values: values + 5)
    [finding] = audit(faulty).findings
    assert (finding.kind, finding.columns, finding.fatal) == ("offset", ("y",), False)
    assert sorted(finding.episodes) == [*range(20, 30)]


def test_an_action_that_copies_the_state(crane):
    clean = crane.record()
    faulty = replace(clean, actions=clean.states[:, ::-1].astype(np.float32))
    assert refusal(faulty) == ("copied_action", ("x", "y", "u", "v"), [*range(30)])
    [finding] = fit(faulty, "two_stage", repair=False).info["audit"]
    assert finding["fatal"]


def test_a_copy_in_some_episodes(crane):
    clean = crane.record()
    rows = clean.episode_of_row[:, None] >= 27
    assert refusal(replace(clean, actions=np.where(rows, clean.states, clean.actions)))[2] == [
        27,
        28,
        29,
    ]


def test_a_copy_in_one_column_is_named(crane):
    clean = crane.record()
    policy = fit(crane.put(clean, "v", slice(None), clean.states[:, 1]), "two_stage")
    assert "copy of the state" in policy.info["summary"]
    assert policy.info["audit"][0]["columns"] == ["y", "v"]
