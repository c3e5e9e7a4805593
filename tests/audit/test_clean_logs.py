"""What only looks like a fault is left alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from steadyhand.audit.checks import audit
from steadyhand.demonstrations import Demonstrations


def is_left_alone(demos):
    result = audit(demos)
    return result.demos is demos and not any(x.repaired or x.fatal for x in result.findings)


def test_one_log_from_each_family_of_the_benchmark(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    from audit_logs import CLEAN

    logs = {
        name: record(np.random.default_rng(seed))
        for seed, (name, record) in enumerate(CLEAN.items())
    }
    assert [name for name, demos in logs.items() if not is_left_alone(demos)] == []


def test_a_plain_log_has_no_findings(crane):
    assert audit(crane.record()).findings == ()


def test_saturation_is_only_a_remark(crane):
    demos = crane.record(limit=0.5)
    [finding] = audit(demos).findings
    assert (finding.kind, finding.columns) == ("saturation", ("u", "v"))
    assert sum(finding.rows) == (np.abs(demos.actions) == 0.5).any(1).sum()
    assert is_left_alone(demos)


@pytest.mark.parametrize("rows", [2, 30])
def test_a_pause_in_mid_task(crane, rows):
    paused = (
        (np.insert(s, [50] * rows, s[50], axis=0), np.insert(a, [50] * rows, 0, axis=0))
        for s, a in crane.record()
    )
    assert is_left_alone(Demonstrations.from_episodes(paused))


def test_a_huge_push_that_the_plant_felt(crane):
    demos = crane.record()
    push = np.array([40.0, 0])
    demos.actions[1050] += push
    push = 0.5 * push
    for row in range(1051, 1100):
        demos.states[row] += push
        demos.actions[row] += crane.GAIN @ push
        push = push + 0.5 * crane.GAIN @ push
    assert is_left_alone(demos)


def test_columns_that_are_not_signals(crane):
    demos, rng = crane.record(), np.random.default_rng(1)
    goal = np.repeat(rng.normal(size=300), 10)
    extras = [goal, rng.random(3000) < 0.01, 1000 + demos.episode_of_row % 2 / 10, np.ones(3000)]
    assert is_left_alone(replace(demos, states=np.c_[demos.states, *extras], state_names=()))


def test_map_coordinates(crane):
    demos = crane.record()
    assert is_left_alone(replace(demos, states=demos.states + np.array([5e6, 4e5])))


def test_an_action_that_is_the_next_position(crane):
    assert is_left_alone(Demonstrations.from_episodes((s[:-1], s[1:]) for s, _ in crane.record()))


def test_a_switch_between_minus_and_plus_pi_is_no_angle(crane):
    demos = crane.record()
    assert is_left_alone(replace(demos, actions=np.pi * np.sign(demos.actions)))


@settings(max_examples=100, deadline=None, derandomize=True, database=None)
@given(st.data())
@pytest.mark.filterwarnings("error")
def test_any_table_of_numbers_is_audited(data):
    lengths = data.draw(st.lists(st.integers(1, 60), min_size=1, max_size=5))
    cells = st.floats(allow_nan=False, allow_infinity=False) | st.sampled_from(
        [0.0, 1.0, 3.1, -3.1]
    )
    table = data.draw(arrays(float, (sum(lengths), 3), elements=cells))
    table[:, 0] += data.draw(st.booleans()) * np.random.default_rng(0).normal(size=len(table))
    repaired = audit(Demonstrations(table[:, :2], table[:, 2:], lengths)).demos
    assert audit(repaired).demos is repaired
