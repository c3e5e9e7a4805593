import json

import numpy as np
import pytest
from linearmodels.iv import IV2SLS
from scipy.signal import lfilter

import steadyhand as sh
from steadyhand.stats.instruments import first_stage_strength

GAIN = np.array([[-1.0, -2.0], [0.5, -0.5]])


def simulate(lengths, horizon=2, seed=0):
    rng = np.random.default_rng(seed)
    episodes = []
    for length in lengths:
        noise = lfilter(np.ones(horizon + 1), 1, rng.normal(size=(length, 2)), axis=0)
        states, actions = [rng.normal(size=2)], []
        for wobble in noise:
            actions.append(GAIN @ states[-1] + 0.3 + wobble)
            states.append(states[-1] + 0.1 * np.array([states[-1][1], actions[-1][0]]))
        episodes.append((states, actions))
    return sh.Demonstrations.from_episodes(episodes)


@pytest.fixture(scope="module")
def demos():
    return simulate([1, 2, *range(60, 120, 3)])


def with_states(demos, states):
    return sh.Demonstrations(states, demos.actions, demos.lengths)


@pytest.mark.parametrize("horizon", [1, 2, 7])
def test_coefficients_and_clustered_errors_match_linearmodels(demos, horizon):
    policy = sh.fit(demos, "two_stage", horizon=horizon, model="linear")
    usable = [(s, a) for s, a in demos if len(s) > horizon]
    now = np.concatenate([s[horizon:] for s, _ in usable])
    before = np.concatenate([s[:-horizon] for s, _ in usable])
    actions = np.concatenate([a[horizon:] for _, a in usable])
    episode = np.concatenate([np.full(len(s) - horizon, i) for i, (s, _) in enumerate(usable)])
    intercept = policy(np.zeros(2))
    gain = (policy(np.eye(2)) - intercept).T
    info = policy.info
    for column in range(2):
        model = IV2SLS(actions[:, column], np.ones(len(now)), now, before)
        theirs = model.fit(cov_type="clustered", clusters=episode)
        errors = [info["intercept_standard_error"][column], *info["gain_standard_error"][column]]
        np.testing.assert_allclose([intercept[column], *gain[column]], theirs.params, rtol=1e-8)
        np.testing.assert_allclose(errors, theirs.std_errors, rtol=1e-8)


def test_first_stage_f_of_one_column_matches_linearmodels(demos):
    rows = demos.rows_with_history(3)
    now, before = demos.states[rows, 1:], demos.states[rows - 3, 1:]
    episode = demos.episode_of_row[rows]
    model = IV2SLS(demos.actions[rows, 0], np.ones(len(rows)), now, before)
    theirs = model.fit(cov_type="clustered", clusters=episode).first_stage.diagnostics
    ours = first_stage_strength(now, before, episode)
    np.testing.assert_allclose(ours.f, theirs["f.stat"], rtol=1e-8)
    np.testing.assert_allclose(ours.correlation**2, theirs["partial.rsquared"], rtol=1e-8)


def test_one_long_episode_recovers_the_gain_within_its_errors():
    info = sh.fit(simulate([20_000]), "two_stage", horizon=2).info
    errors = np.array(info["gain_standard_error"])
    assert (np.abs(info["gain"] - GAIN) < 3.5 * errors).all()
    assert errors.max() < 0.15


def test_units_and_redundant_columns_change_no_action(demos):
    s = demos.states
    awkward = np.column_stack(
        [1e-9 * s[:, 0], 1e6 * s[:, 1] + 1e9, np.full(len(s), 0.1), s[:, 0] - 3 * s[:, 1]]
    )
    plain = sh.fit(demos, "two_stage", horizon=2)
    policy = sh.fit(with_states(demos, awkward), "two_stage", horizon=2)
    np.testing.assert_allclose(policy(awkward), plain(s), atol=1e-7)
    assert policy.info["first_stage_f"] == pytest.approx(plain.info["first_stage_f"])


def test_a_constant_state_gives_the_mean_action(demos):
    policy = sh.fit(with_states(demos, np.ones_like(demos.states)), "two_stage")
    np.testing.assert_allclose(policy(np.ones(2)), demos.actions[demos.step_of_row > 0].mean(0))
    json.dumps(policy.info, allow_nan=False)


def test_one_unpredictable_column_makes_the_instruments_weak(demos):
    static = np.random.default_rng(1).normal(size=len(demos.states))
    noisy = with_states(demos, np.column_stack([demos.states, static]))
    assert "weak" in sh.fit(noisy, "two_stage", horizon=2).info["summary"]
    summary = sh.fit(demos, "two_stage", horizon=2).info["summary"]
    assert "weak" not in summary
    assert "left out: 2" in summary


def test_one_short_episode_reports_no_errors():
    assert sh.fit(simulate([100]), "two_stage").info["gain_standard_error"] is None


@pytest.mark.parametrize("options", [{"model": "mlp"}, {"horizon": 500}])
def test_impossible_options_are_refused(demos, options):
    with pytest.raises(sh.InputError):
        sh.fit(demos, "two_stage", **options)
