import base64
import json
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.signal import lfilter
from steadyhand.diagnostics.cloning import clone
from steadyhand.diagnostics.ridge import fit_ridge
from steadyhand.diagnostics.signs import autocorrelation
from steadyhand.diagnostics.verdict import examine

import steadyhand as sh
from steadyhand.simulation.noise import Noise

WHITE = Noise.from_config({"std": 0.7})
SUM_OF_SIX = Noise.from_config({"horizon": 5, "std": 0.7})
AUTOREGRESSION = Noise.from_config({"ar": [0.9], "std": 0.7})


def linear(states):
    return states @ [[-2.6], [-3.4]]


def saturating(states):
    return np.clip(linear(states), -1.5, 1.5)


def cart(noise, expert=linear, episodes=20, steps=100, goal=0.0, seed=0):
    rng = np.random.default_rng(seed)
    states, actions = np.empty((episodes, steps, 2)), np.zeros((episodes, steps, 1))
    pushes = np.zeros_like(states)
    for episode in range(episodes if noise else 0):
        actions[episode], pushed = noise.sample_with_pushes(rng, steps, 1)
        pushes[episode] = pushed if noise.push else 0
    state, target = rng.normal(size=(episodes, 2)), rng.normal(size=(episodes, 1)) * [goal, 0]
    for t in range(steps):
        state = states[:, t] = state + pushes[:, t]
        actions[:, t] += expert(state - target)
        state = state @ [[1, 0], [0.1, 1]] + actions[:, t] @ [[0.005, 0.1]]
    return sh.Demonstrations.from_episodes(zip(states, actions, strict=True))


def unmoved(persistence):
    rng = np.random.default_rng(0)
    states = lfilter([0.3], [1, -persistence], rng.normal(size=(20, 100, 2)), axis=1)
    episodes = [(each, linear(each) + SUM_OF_SIX.sample(rng, 100, 1)) for each in states]
    return sh.Demonstrations.from_episodes(episodes)


@pytest.fixture(scope="module")
def demos():
    return cart(SUM_OF_SIX)


@pytest.fixture(scope="module")
def diagnosis(demos):
    return sh.diagnose(demos)


@pytest.mark.parametrize("expert", [linear, saturating])
@pytest.mark.parametrize(
    ("noise", "verdict"),
    [
        (None, "no_evidence"),
        (WHITE, "no_evidence"),
        (Noise.from_config({"horizon": 1, "std": 0.7}), "confounded"),
        (Noise.from_config({"horizon": 10, "std": 0.7}), "confounded"),
        (AUTOREGRESSION, "confounded"),
    ],
)
def test_the_verdict_follows_the_noise(noise, verdict, expert):
    assert {examine(cart(noise, expert, seed=seed)).verdict for seed in range(5)} == {verdict}


def test_correlated_noise_that_does_not_move_the_state_is_not_confounding():
    found = examine(unmoved(persistence=0.95))
    assert found.verdict == "no_evidence"
    assert list(found.findings) == ["harmless"]


def with_a_glitch():
    logs = cart(SUM_OF_SIX)
    logs.actions[777] = -99999
    return logs


def with_the_previous_action():
    logs = cart(AUTOREGRESSION)
    return sh.Demonstrations(
        np.hstack([logs.states, np.roll(logs.actions, 1, 0)]), logs.actions, logs.lengths
    )


def positions_only():
    full = cart(WHITE)
    return sh.Demonstrations(full.states[:, :1], full.actions, full.lengths)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: cart(SUM_OF_SIX, episodes=3), "too few episodes"),
        (lambda: cart(SUM_OF_SIX, episodes=1, steps=1), "too short"),
        (lambda: cart(SUM_OF_SIX, episodes=500, steps=3), "too short"),
        (lambda: cart(SUM_OF_SIX, episodes=10, steps=10), "too few rows"),
        (lambda: replace(cart(WHITE), states=np.ones((2000, 2))), "No state column"),
        (lambda: replace(cart(WHITE), actions=np.ones((2000, 1))), "No action column"),
        (lambda: unmoved(persistence=0.0), "instruments are weak"),
        (lambda: cart(WHITE, goal=1.0), "such as a goal"),
        (lambda: cart(None, goal=1.0), "such as a goal"),
        (lambda: cart(SUM_OF_SIX, goal=2.0), "such as a goal"),
        (positions_only, "omit a speed"),
        (with_a_glitch, "glitches"),
        (with_the_previous_action, "gives away the previous"),
        (lambda: cart(Noise.from_config({"ar": [1.94, -0.9409], "std": 0.7})), "drifts"),
    ],
)
def test_logs_that_cannot_tell_are_inconclusive_and_say_why(make, reason, tmp_path):
    result = sh.diagnose(make())
    assert result.verdict == json.loads(result.to_json())["verdict"] == "inconclusive"
    assert reason in " ".join(result.reasons)
    result.save_html(tmp_path / "page.html")
    assert reason in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_the_noise_and_the_distance_match_the_truth(demos, diagnosis):
    plain = clone(demos, seed=0)
    cloned = plain.action_offset + plain.action_scale * (plain.features @ plain.coefficients)
    true_distance = np.sqrt(np.mean((cloned - linear(demos.states)) ** 2))
    fit = diagnosis.actions[0].correction
    low, high = fit.distance_interval
    assert 0.7 * true_distance < low < true_distance < high < 1.3 * true_distance
    assert fit.memory == fit.instrument.lag == 5
    assert fit.noise_std == pytest.approx(0.7, rel=0.1)
    np.testing.assert_allclose(fit.noise_autocorrelation[:7], 1 - np.arange(7) / 6, atol=0.05)
    assert fit.instrument.agrees
    assert diagnosis.instruments[0].first_stage_f > 10 * diagnosis.instruments[-1].first_stage_f


def test_the_instrument_disagrees_where_noise_also_pushes_the_state():
    noise = Noise.from_config({"horizon": 4, "push": [0.0, 0.2]})
    result = sh.diagnose(cart(noise, episodes=100))
    assert not result.actions[0].correction.instrument.agrees
    assert "disagree" in result.summary()


def test_results_follow_the_units_and_ignore_constant_columns(demos, diagnosis):
    constant = np.full((len(demos.states), 1), 0.3)
    states = np.hstack([demos.states * [1e6, 1e-6] + [1e7, 0], constant])
    actions = np.hstack([constant, 100 * demos.actions - 7])
    result = sh.diagnose(sh.Demonstrations(states, actions, demos.lengths))
    (action,) = result.actions
    assert (result.verdict, action.name) == ("confounded", "action_1")
    expected = 100 * diagnosis.actions[0].correction.distance
    assert action.correction.distance == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("episodes", "steps"), [(1, 4000), (1000, 6), (600, 100)])
def test_any_shape_of_log_gets_the_right_verdict(episodes, steps):
    assert examine(cart(WHITE, episodes=episodes, steps=steps)).verdict == "no_evidence"
    result = sh.diagnose(cart(AUTOREGRESSION, episodes=episodes, steps=steps))
    assert result.verdict == "confounded"
    assert ("A random" in result.summary()) == (episodes * steps > 50_000)


def test_short_episodes_are_counted_and_the_rest_is_examined(demos):
    found = examine(sh.Demonstrations.from_episodes([*demos, ([[0, 0]], [[1]]), ([[1, 0]], [[2]])]))
    assert found.verdict == "confounded"
    assert found.notes == ("Episodes of fewer than 4 rows were left out: 2.",)


def test_copied_episodes_change_nothing_but_a_note(demos):
    once, twice = examine(demos), examine(demos.select([*range(20), *range(20)]))
    assert twice.reasons == once.reasons
    assert twice.notes == ("Exact copies of other episodes were left out: 20.",)


@pytest.mark.parametrize("logged", [np.sign, lambda actions: np.clip(actions, -0.8, 0.8)])
def test_actions_that_often_tie_still_show_their_noise(logged):
    for noise, verdict in ((WHITE, "no_evidence"), (SUM_OF_SIX, "confounded")):
        logs = cart(noise)
        assert examine(replace(logs, actions=logged(logs.actions))).verdict == verdict


def test_input_past_the_limits_is_refused():
    with pytest.raises(sh.InputError, match="at most 512 state"):
        sh.diagnose(sh.Demonstrations(np.zeros((5, 513)), np.zeros(5), [5]))
    with pytest.raises(sh.InputError, match="expected Demonstrations"):
        sh.diagnose("logs.csv")


def test_the_same_seed_gives_the_same_json(demos, diagnosis):
    assert sh.diagnose(demos).to_json() == diagnosis.to_json()


def test_the_page_is_offline_and_keeps_names_as_text(demos, tmp_path):
    name = "_<script>$\\x$&\x01力"
    named = replace(demos, action_names=(name,), state_names=("<i>", "$title"), notes=("<b>",))
    sh.diagnose(named).save_html(tmp_path / "page.html", title="</title><u>")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(page)
    assert not tags & {"script", "link", "i", "b", "u"}
    assert name in texts
    assert "http" not in re.sub('base64,[^"]*', "", page)
    images = [base64.b64decode(each) for each in re.findall('base64,([^"]*)', page)]
    labelled = ["_<script>$\\x$&" in "".join(ElementTree.fromstring(i).itertext()) for i in images]
    assert labelled == [True, False, True, True, True]


def test_diagnosing_loads_no_heavy_library():
    code = "import sys, steadyhand.diagnostics.diagnosis; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "gymnasium", "snakemake", "matplotlib"} & set(loaded)


def test_autocorrelation_never_crosses_an_episode_border():
    values, steps = np.array([[1.0], [1], [-1], [-1]]), np.array([0, 1, 0, 1])
    assert autocorrelation(values, steps, 1)[1, 0] == pytest.approx(1)


def test_ridge_residuals_come_from_the_other_folds():
    rng = np.random.default_rng(0)
    features, targets = rng.normal(size=(60, 5)), rng.normal(size=(60, 2))
    targets[:, 1] += 5 * features[:, 4]
    folds = np.arange(60) % 3
    fit = fit_ridge(features, targets, folds, free=1)
    assert fit.penalties[-1, 0] > fit.penalties[-1, 1]
    design = np.vstack([features[folds > 0], np.diag(np.sqrt(fit.penalties[:, 0]))])
    weights = np.linalg.lstsq(design, np.append(targets[folds > 0, 0], np.zeros(5)))[0]
    expected = targets[folds == 0, 0] - features[folds == 0] @ weights
    np.testing.assert_allclose(fit.residuals[folds == 0, 0], expected, atol=1e-9)
