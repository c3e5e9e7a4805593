import json
from dataclasses import replace

import gymnasium
import numpy as np
import pandas as pd
import pytest

import steadyhand as sh
from steadyhand.cli import main
from steadyhand.onnx_export import export_onnx

INTENT = sh.Policy.linear(-1.5)


def step(states, actions):
    return 0.98 * states + 0.15 * actions


def errors(result):
    return result.table.set_index("name").replay_error


def test_replay_prefers_what_was_meant_though_cloning_predicts_actions_best(tank):
    result = sh.compare(tank(), ["tuned_bc", "two_stage"], model="linear")
    table = result.table.set_index("name")
    assert list(result.table) == ["name", "replay_error", "low", "high", "action_error"]
    assert (result.best, table.action_error.idxmin()) == ("two_stage", "tuned_bc")
    gains = {name: policy([1.0])[0] - policy([0.0])[0] for name, policy in result.policies.items()}
    assert abs(gains[result.best] + 1.5) < 0.6 * abs(gains["tuned_bc"] + 1.5)
    assert table.high["two_stage"] < table.low["tuned_bc"]
    assert "Best: two_stage." in result.summary()


def test_no_scored_row_is_fitted_on_even_in_one_long_episode(tank, monkeypatch):
    seen = []
    monkeypatch.setattr(
        "steadyhand.contest.scoring.fit", lambda demos, **_: seen.append(demos.states) or INTENT
    )
    scored = sh.compare(tank(episodes=1, steps=3000), ["two_stage"]).replay.windows.states
    assert (len(scored), len(seen[0])) == (1000, 2000)
    assert not np.isin(scored, seen[0]).any()


def test_equals_have_no_winner_unless_both_beat_the_clone(tank):
    twins = {"one": INTENT, "other": lambda states: -1.5 * states[:, 0]}
    result = sh.compare(tank(), [], twins)
    assert result.best is None
    assert "cannot be told apart" in result.summary()
    assert sh.compare(tank(), ["tuned_bc"], twins, model="linear").best == "one"
    assert sh.compare(tank("white"), ["tuned_bc"], twins, model="linear").best is None


def test_a_doubted_plant_names_no_winner_but_a_simulator_does(tank):
    policies = {"intent": INTENT, "nothing": np.zeros_like}
    result = sh.compare(tank("tones"), [], policies)
    assert result.best is None
    assert "cannot be trusted" in result.summary()
    assert sh.compare(tank("tones"), [], policies, step).best == "intent"


def test_a_wrapped_angle_scores_as_the_same_angle_unwrapped(tank):
    demos = tank()
    wrapped = replace(demos, states=demos.states % (2 * np.pi))
    plain = errors(sh.compare(demos, [], {"intent": INTENT}))
    turned = {"intent": lambda states: INTENT((states + np.pi) % (2 * np.pi) - np.pi)}
    assert errors(sh.compare(wrapped, [], turned))["intent"] == pytest.approx(plain["intent"])


def test_files_and_reordered_columns_score_as_the_policy_does(worlds, tmp_path):
    demos = worlds.demonstrate(worlds.SYSTEMS["carts"], "plain", 0, episodes=12)
    policy = sh.fit(demos, "chunked_bc", history=2, chunk=3, steps=50)
    policy.save(tmp_path / "p.safetensors")
    export_onnx(policy, tmp_path / "p.onnx")
    gain = np.array([[-1.5, 0.3, -1.2, 0], [-0.3, -1, 0, -1.4]])
    names = {"state_names": demos.state_names[::-1], "action_names": demos.action_names[::-1]}
    policies = {"policy": policy, "linear": sh.Policy.linear(gain)}
    policies["reordered"] = sh.Policy.linear(gain[::-1, ::-1], **names)
    policies |= {kind: tmp_path / f"p.{kind}" for kind in ("safetensors", "onnx")}
    found = errors(sh.compare(demos, [], policies))
    assert list(found[["safetensors", "onnx"]]) == pytest.approx([found["policy"]] * 2, rel=1e-4)
    assert found["reordered"] == pytest.approx(found["linear"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"policies": {"mine": lambda states: 1 / 0}}, "mine failed: ZeroDivisionError"),
        ({"policies": {"mine": lambda states: states[0]}}, "mine returned shape"),
        ({"policies": {"mine": 3}}, "not a policy"),
        ({"policies": {"tuned_bc": INTENT}}, "names both"),
        ({"policies": [INTENT]}, "must be a dict"),
        ({"methods": []}, "nothing to compare"),
        ({"methods": ["cloning"]}, "unknown method"),
        ({"simulator": lambda states, actions: states[:1]}, "simulator returned shape"),
        ({"simulator": lambda s, a: np.random.default_rng().normal(s)}, "leave out its noise"),
        ({"env": "CartPole-v1"}, "4 state and 1 action"),
        ({"env": "Nothing-v0"}, "making Nothing-v0 failed"),
    ],
)
def test_bad_entries_are_named(tank, options, cause):
    with pytest.raises(sh.InputError, match=cause):
        sh.compare(tank(), **options)


def test_returns_come_from_the_environment_and_discrete_logs_work():
    env, random, episodes = gymnasium.make("CartPole-v1"), np.random.default_rng(0), []
    for start in range(12):
        states, actions = [env.reset(seed=start)[0]], []
        for _ in range(100):
            actions.append(int(states[-1] @ [0.1, 0.5, 5, 1] + 0.1 * random.normal() > 0))
            states.append(env.step(actions[-1])[0])
        episodes.append((states, actions))
    demos = sh.Demonstrations.from_episodes(episodes)
    left = {"left": lambda states: np.zeros(len(states))}
    result = sh.compare(demos, policies=left, env="CartPole-v1", env_episodes=3)
    earned = result.table.set_index("name")["return"]
    assert earned["whitened_bc"] > 200 and 8 <= earned["left"] <= 11
    assert "Left out two_stage: the actions are discrete" in result.summary()
    with pytest.raises(sh.InputError, match="not in Discrete"):
        sh.compare(demos, [], {"half": lambda states: states[:, 0]}, env="CartPole-v1")


def test_the_command_loads_code_and_writes_a_page_where_names_stay_text(tank, tmp_path, capsys):
    demos, hostile = tank(), "<script>{{ 7 * 7 }} $x^"
    columns = {"episode": demos.episode_of_row, f"state_{hostile}": demos.states[:, 0]}
    pd.DataFrame(columns | {"action": demos.actions[:, 0]}).to_csv(tmp_path / "l.csv", index=False)
    code = tmp_path / f"{hostile}.py"
    code.write_text("good = lambda s: -1.5 * s\nbad = abs\nstep = lambda s, a: 0.98 * s + 0.15 * a")
    logs, page = str(tmp_path / "l.csv"), tmp_path / "page.html"
    words = ["compare", logs, f"{code}:bad", "--methods", "none", f"{code}:good", "--json"]
    assert main([*words, "--simulator", f"{code}:step", "--html", str(page)]) == 0
    assert json.loads(capsys.readouterr().out)["best"] == f"{code}:good"
    assert "&lt;script&gt;{{ 7 * 7 }}" in page.read_text() and "<script" not in page.read_text()
    assert main([*words, "--html", logs]) == main(["compare", logs, f"{code}:absent"]) == 2
    assert main(["compare", logs, "absent.onnx"]) == 2
