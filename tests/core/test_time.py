import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from steadyhand import Demonstrations, InputError, fit

# Each row of each episode: the ticks since the row before, and whether it was observed.
ROW = st.tuples(st.sampled_from([1, 1, 1, 2, 5]), st.sampled_from([True, True, True, False]))
LOGS = st.lists(st.lists(ROW, min_size=1, max_size=8), min_size=1, max_size=4)


def build(log):
    ticks = np.concatenate([np.cumsum([jump for jump, _ in rows]) for rows in log])
    numbers = np.arange(len(ticks))
    return Demonstrations(
        numbers,
        -numbers,
        [len(rows) for rows in log],
        step_seconds=0.1,
        ticks=ticks,
        observed=[seen for rows in log for _, seen in rows],
        groups=tuple(f"person {number}" for number in range(len(log))),
    )


def runs_of(log):
    """(episode, row numbers) for each run of observed neighbours."""
    runs, row = [], 0
    for episode, rows in enumerate(log):
        seen_before = False
        for jump, seen in rows:
            if seen and seen_before and jump == 1:
                runs[-1][1].append(row)
            elif seen:
                runs.append((episode, [row]))
            seen_before, row = seen, row + 1
    return runs


@settings(max_examples=60, deadline=None, derandomize=True)
@given(LOGS.filter(runs_of), st.integers(0, 3))
def test_no_lag_crosses_a_border_a_gap_or_an_unobserved_row(log, lag):
    demos, runs = build(log), runs_of(log)
    if expected := [row for _, rows in runs for row in rows[lag:]]:
        assert demos.rows_with_history(lag).tolist() == expected
    else:
        with pytest.raises(InputError, match=f"a lag of {lag}"):
            demos.rows_with_history(lag)
    unbroken = demos.unbroken()
    assert [states[:, 0].tolist() for states, _ in unbroken] == [rows for _, rows in runs]
    assert unbroken.groups == tuple(f"person {episode}" for episode, _ in runs)


def test_chosen_episodes_keep_their_time_and_group():
    chosen = build([[(1, True), (3, False)], [(2, True), (1, True), (4, True)]]).select([1, 0])
    assert chosen.tick_of_row.tolist() == [0, 1, 5, 0, 3]
    assert chosen.history.tolist() == [0, 1, 0, 0, -1]
    assert (chosen.groups, chosen.step_seconds) == (("person 1", "person 0"), 0.1)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"ticks": [0, 0, 1]}, "episode 0: ticks must rise"),
        ({"ticks": [0, 1]}, "ticks needs one value"),
        ({"observed": [True]}, "observed needs one value"),
        ({"step_seconds": 0.0}, "step_seconds"),
        ({"groups": ("a",)}, "1 groups for 2 episodes"),
    ],
)
def test_time_that_cannot_be_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        Demonstrations(np.zeros(3), np.zeros(3), [2, 1], **fields)


@pytest.mark.parametrize("method", ["bc", "doubil", "residuil", "two_stage"])
def test_a_method_reads_gaps_as_borders_and_never_reads_a_stand_in(method):
    rng = np.random.default_rng(0)
    states, actions = rng.normal(size=(60, 2)).cumsum(0), rng.normal(size=(60, 1))
    runs = [slice(0, 20), slice(20, 40), slice(41, 60)]
    split = Demonstrations.from_episodes((states[run], actions[run]) for run in runs)
    states[40], actions[40] = 1e6, -1e6
    broken = Demonstrations(
        states, actions, [60], ticks=np.r_[:20, 30:70], observed=np.r_[:60] != 40
    )
    options = {"model": "linear", "steps": 20, "horizon": 2, "simulator": np.add}
    found, expected = (fit(demos, method, **options)(split.states) for demos in (broken, split))
    np.testing.assert_array_equal(found, expected)
