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
from scipy import stats

import steadyhand as sh
from steadyhand.diagnostics import diagnosis as module
from steadyhand.diagnostics.wording import reasons
from steadyhand.operator.evidence import Evidence, Finding, Sign
from steadyhand.operator.intervals import mean_over_runs
from steadyhand.operator.record import make_record

GAIN, WOBBLE = -0.4, 0.3
ODD_NAME = "_<script>$\\x$&力"


def steer(pole=0.0, delay=0, lag=0.0, stop=np.inf, episodes=20, steps=50, seed=0):
    """A point that is steered to zero, by a hand with AR(1) wobble of deviation WOBBLE."""
    rng = np.random.default_rng(seed)
    states, actions = np.empty((2, episodes, steps))
    position, wobble = rng.normal(size=episodes), WOBBLE * rng.normal(size=episodes)
    hand = GAIN * position
    for t in range(steps):
        states[:, t] = position
        hand = lag * hand + (1 - lag) * GAIN * states[:, max(t - delay, 0)]
        wobble = pole * wobble + WOBBLE * np.sqrt(1 - pole**2) * rng.normal(size=episodes)
        actions[:, t] = np.clip(hand + wobble, -stop, stop)
        position = position + actions[:, t] + 0.3 * rng.normal(size=episodes)
    return sh.Demonstrations.from_episodes(zip(states, actions, strict=True))


def inside(value, interval):
    return interval[0] <= value <= interval[1]


def page_of(result, folder, title=""):
    result.save_html(folder / "page.html", title)
    return (folder / "page.html").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def demos():
    return steer(pole=0.8)


@pytest.fixture(scope="module")
def diagnosis(demos):
    return sh.diagnose(demos)


@pytest.fixture(scope="module")
def people(demos):
    """One whose wobble lasts, one who is late, and one with a single episode."""
    episodes = [*demos, *steer(delay=2, seed=1), *steer(episodes=1, seed=2)]
    both = sh.Demonstrations.from_episodes(episodes, ["<i>"], [ODD_NAME])
    groups = ("<u>$a$",) * 20 + ("late",) * 20 + ("brief",)
    return sh.diagnose(replace(both, groups=groups, notes=("<b>",), step_seconds=0.1))


def test_the_intervals_hold_the_true_wobble(diagnosis):
    assert diagnosis.verdict == "confounded"
    ends = diagnosis.intervals
    assert (ends["delay"], ends["lag"], ends["saturated"]) == ([0, 0], None, [[0, 0]])
    for truth, interval in (
        (WOBBLE, ends["wobble"]["std"][0]),
        (0.8, ends["wobble"]["autocorrelation"][1]),
    ):
        assert 0.7 * truth < interval[0] < truth < interval[1] < 1.4 * truth


def test_the_cost_is_the_distance_from_least_squares_to_the_truth(demos, diagnosis):
    states = demos.states[:, 0]
    cloned = np.polyval(np.polyfit(states, demos.actions[:, 0], 1), states)
    cost = diagnosis.cost_of_cloning
    distance = cost["distance"][0]
    assert distance == pytest.approx(np.sqrt(np.mean((cloned - GAIN * states) ** 2)), rel=0.25)
    assert 0.7 * distance < cost["interval"][0][0] < distance < cost["interval"][0][1]
    assert cost["share"][0] == pytest.approx(distance / demos.actions.std())


def test_a_mean_over_equal_runs_has_students_interval(demos):
    record = make_record(demos, None, 0, plain=True)
    means = record.actions.reshape(20, 50).mean(1) + 5
    interval = mean_over_runs(record, record.actions + 5, np.ones((1000, 1), bool))[1][0]
    np.testing.assert_allclose(interval, stats.ttest_1samp(means, 0).confidence_interval())


def test_fit_rests_on_the_same_verdict(demos, diagnosis):
    info = sh.fit(demos).info
    assert (info["verdict"], info["chosen"]) == (diagnosis.verdict, "whitened_bc")


def test_white_noise_gets_no_warning():
    result = sh.diagnose(steer())
    assert result.verdict == "no_evidence"
    assert "miss the intent" not in result.summary()
    assert result.cost_of_cloning["share"][0] < 0.15


def test_a_lag_and_stops_are_measured_and_said_to_mislead_cloning():
    logs = steer(lag=0.6, stop=0.6, episodes=30)
    result = sh.diagnose(logs)
    assert result.verdict == "no_evidence"
    assert "ignores the lag and the end stops" in result.reasons[-1]
    assert inside(0.6, result.intervals["lag"])
    assert np.ptp(result.intervals["lag"]) < 0.3
    stopped = np.mean(np.abs(logs.actions) == 0.6)
    assert result.operator["saturated"] == [pytest.approx(stopped)]
    assert inside(stopped, result.intervals["saturated"][0])


def test_each_action_keeps_its_own_traits_and_a_constant_one_has_none(demos):
    late = steer(delay=2, seed=3)
    actions = np.c_[demos.actions, late.actions, np.full(1000, 0.5)]
    names = {"action_names": ("wobbly", "late", "idle")}
    result = sh.diagnose(
        sh.Demonstrations(np.c_[demos.states, late.states], actions, demos.lengths, **names)
    )
    assert [sign["actions"] for sign in result.signs] == [["wobbly"], ["late"]]
    assert "a delay of" in " ".join(result.reasons)
    assert result.operator["delays"][:2] == [0, 2]
    assert "Wobble, late" in result.summary()
    assert "idle" not in result.summary()


def test_results_follow_the_units(demos, diagnosis):
    result = sh.diagnose(replace(demos, states=demos.states * 1e3, actions=100 * demos.actions))
    np.testing.assert_allclose(
        [result.cost_of_cloning["interval"], result.intervals["wobble"]["std"]],
        np.multiply(
            100, [diagnosis.cost_of_cloning["interval"], diagnosis.intervals["wobble"]["std"]]
        ),
        rtol=0.05,
    )


def test_each_person_is_diagnosed_as_if_alone(people, diagnosis):
    first, late, brief = json.loads(people.to_json())["groups"].values()
    assert first["intervals"] == diagnosis.intervals
    assert (late["verdict"], late["intervals"]["delay"]) == ("no_evidence", [2, 2])
    assert "ignores the delay" in late["reasons"][-1]
    assert (brief["verdict"], brief["operator"]) == ("inconclusive", None)
    assert re.search(r"\nlate +no_evidence +0.2 s", people.summary())
    assert "- brief: There are too few rows" in people.summary()


def test_of_very_many_groups_only_the_largest_are_diagnosed():
    lengths = [2] * 20 + [3] * module.MOST_GROUPS
    states, actions = np.random.default_rng(0).normal(size=(2, sum(lengths)))
    names = tuple(map(str, range(len(lengths))))
    result = sh.diagnose(sh.Demonstrations(states, actions, lengths, groups=names))
    assert (tuple(result.groups), result.groups_left_out) == (names[20:], 20)
    assert "For the other 20" in " ".join(result.summary().split())


def unrelated_rows():
    states, wobble = np.random.default_rng(0).normal(size=(2, 600))
    return sh.Demonstrations(states, wobble - states, [30] * 20)


@pytest.mark.parametrize(
    ("make", "step"),
    [
        (lambda: steer(episodes=1, steps=1), "Log longer ones"),
        (lambda: steer(episodes=10, steps=10), "Log more."),
        (lambda: steer(pole=0.8, episodes=3, steps=100), "from varied starts"),
        (lambda: replace(steer(), states=np.ones(1000)), "Choose the columns"),
        (lambda: replace(steer(), actions=np.sign(steer().actions)), "log its position"),
        (lambda: replace(steer(), actions=steer().states), "steadyhand check"),
        (unrelated_rows, "Put the rows in order"),
    ],
)
def test_an_inconclusive_verdict_ends_in_a_step(make, step, tmp_path):
    result = sh.diagnose(make())
    assert result.verdict == json.loads(result.to_json())["verdict"] == "inconclusive"
    assert step in result.reasons[-1]
    assert step in page_of(result, tmp_path)


def test_terms_that_the_evidence_does_not_support_are_withheld(tmp_path):
    logs = steer(pole=0.8)
    states = np.c_[logs.states, np.roll(logs.actions, 1)]
    result = sh.diagnose(sh.Demonstrations(states, logs.actions, logs.lengths))
    assert result.verdict == "inconclusive"
    assert result.signs[0]["values"]
    assert result.operator is result.intervals is result.cost_of_cloning is None
    assert "Delay" not in result.summary() + page_of(result, tmp_path)


def test_a_quiet_axis_does_not_clear_the_actions_of_a_confounded_one():
    values = {"autocorrelation": 0.5}
    signs = [Sign(Finding.CONFOUNDING, (0, 1), values), Sign(Finding.WHITE, (0, 1), values)]
    told = reasons(Evidence((*signs, Sign(Finding.WHITE, (2,), values))), "abc")
    assert [text[:16] for text in told] == ["The wobble in a ", "The noise in c s"]


def test_the_audits_findings_are_shown_and_its_repairs_can_be_declined(tmp_path):
    logs = steer(episodes=10, steps=15)
    logs.actions[77] = -99999
    result = sh.diagnose(logs)
    (finding,) = json.loads(result.to_json())["findings"]
    assert finding["repaired"]
    assert finding["message"] in " ".join(result.summary().split())
    assert finding["message"][:30] in page_of(result, tmp_path)
    assert not sh.diagnose(logs, repair=False).findings[0].repaired


def test_a_fatal_finding_decides_unless_the_values_are_taken_as_they_are():
    copied = replace(steer(), actions=steer().states)
    assert "copy of the state" in sh.diagnose(copied).reasons[0]
    assert sh.diagnose(copied, repair=False).verdict == "no_evidence"


def test_the_page_is_offline_and_keeps_names_as_text(people, tmp_path):
    page = page_of(people, tmp_path, "</title><u>")
    tags, texts, parser = set(), [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(page)
    assert not tags & {"script", "link", "i", "b", "u"}
    assert {"<u>$a$", "<b>"} <= set(texts)
    assert "http" not in re.sub('base64,[^"]*', "", page)
    images = [base64.b64decode(each) for each in re.findall('base64,([^"]*)', page)]
    assert "<u>$a$" in ElementTree.fromstring(images[-1]).itertext()


def test_the_plots_keep_an_actions_name_as_text(people, tmp_path):
    images = re.findall('base64,([^"]*)', page_of(people.groups["late"], tmp_path))
    assert len(images) == 3
    assert ODD_NAME in ElementTree.fromstring(base64.b64decode(images[-1])).itertext()


def test_anything_but_demonstrations_is_refused():
    with pytest.raises(sh.InputError, match="expected Demonstrations"):
        sh.diagnose("logs.csv")


def test_diagnosing_loads_no_heavy_library():
    code = "import sys, steadyhand.diagnostics.diagnosis; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "gymnasium", "snakemake", "matplotlib"} & set(loaded)


def test_a_hidden_goal_is_named_and_is_not_called_confounding():
    logs = steer()
    goals = np.repeat(np.random.default_rng(0).normal(size=len(logs)), logs.lengths)
    result = sh.diagnose(
        sh.Demonstrations(logs.states + goals[:, None], logs.actions, logs.lengths)
    )
    assert result.verdict == "inconclusive"
    assert "such as a goal" in result.reasons[0]
