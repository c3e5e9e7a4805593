import json
import logging
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest

import steadyhand as sh
from steadyhand.cli.terminal import showing_progress


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "steadyhand", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(name in done.stdout for name in ("diagnose", "fit", "predict", "export", "workflow"))
    assert "numpy" not in done.stderr


def test_fit_help_lists_the_methods(run):
    status, out, _ = run("fit --help")
    assert status == 0
    assert "two_stage" in out


def test_fit_writes_what_python_writes(run, logs):
    status, out, err = run("fit logs.csv -o a --method two_stage --seed 3 --action-bounds -1e0 2")
    policy = sh.fit(sh.read("logs.csv"), "two_stage", 3, action_bounds=(-1, 2))
    policy.save("b")
    assert (status, err) == (0, "")
    assert Path("a").read_bytes() == Path("b").read_bytes()
    assert policy.info["summary"] in out
    assert "State: state_x, state_v." in out


def test_fit_as_json(run, logs):
    result = json.loads(run("fit logs.csv -o p --method two_stage --states state_v --json").out)
    assert (result["method"], result["states"], result["rows"]) == ("two_stage", ["state_v"], 200)


def test_diagnose_as_json_and_as_a_page(run, logs):
    status, out, _ = run("diagnose logs.csv --json --html page.html")
    assert status == 0
    assert json.loads(out)["verdict"] == sh.diagnose(sh.read("logs.csv")).verdict
    assert "logs.csv" in Path("page.html").read_text(encoding="utf-8")


def test_diagnose_can_take_the_values_as_they_are(run, logs):
    logs.assign(action=logs.state_x).to_csv("copied.csv", index=False)
    assert "`fit` refuses" in run("diagnose copied.csv").out
    assert "`fit` refuses" not in run("diagnose copied.csv --no-repair").out


def test_no_caution_keeps_the_model_where_a_clone_is_favoured(run, logs):
    chosen = [
        json.loads(run(f"fit logs.csv -o p --json {option}").out)["chosen"]
        for option in ("", "--no-caution")
    ]
    assert chosen == ["tuned_bc", "whitened_bc"]
    assert "cautious" in run("fit logs.csv -o p --method two_stage --no-caution").err


def test_predict_matches_columns_by_name_and_needs_no_actions(run, logs):
    logs.assign(state_extra=1.0)[["state_extra", "state_v", "episode", "state_x"]].to_csv("new.csv")
    for option in ("", "--states state_v,state_x"):
        assert run(f"predict true.safetensors new.csv -o out.csv {option}").status == 0
        predicted = pd.read_csv("out.csv")
        np.testing.assert_allclose(predicted.action, logs.action)
        assert predicted.episode.tolist() == logs.episode.tolist()
        assert predicted.step.tolist() == list(range(20)) * 10


def test_predict_takes_other_names_only_when_told(run, logs):
    logs.rename(columns={"state_x": "state_p"}).to_csv("new.csv")
    assert "no state column named state_x" in run("predict true.safetensors new.csv -o o.csv").err
    assert "takes 2" in run("predict true.safetensors new.csv -o o.csv --states state_p").err
    run("predict true.safetensors new.csv -o o.csv --states state_p,state_v")
    np.testing.assert_allclose(pd.read_csv("o.csv").action, logs.action)


def test_predict_skips_final_states_as_fit_does(run, logs):
    np.savez("new.npz", obs=np.arange(14).reshape(7, 2), acts=np.zeros(5), indices=[2])
    out = run("predict true.safetensors new.npz -o out.csv --states obs --json").out
    assert json.loads(out)["rows"] == 5
    assert pd.read_csv("out.csv").action.tolist() == [-0.5, 1.5, 5.5, 7.5, 9.5]


def test_predict_keeps_text_as_text(run, logs):
    ids = ["007", "=1+1", 'a,"b"\nc', "größe", "-3", "@x"]
    logs[:6].assign(episode=ids).to_csv("new.csv", index=False)
    sh.Policy.linear([[1, 1]], action_names=("+cmd",)).save("p")
    run("predict p new.csv -o out.csv")
    predicted = pd.read_csv("out.csv", dtype=str)
    assert predicted.episode.tolist() == ["007", "'=1+1", 'a,"b"\nc', "größe", "-3", "'@x"]
    assert predicted.columns[-1] == "'+cmd"


def test_export(run, logs):
    assert run("export true.safetensors -o p.onnx").status == 0
    states = np.array([[1, 3]], np.float32)
    assert onnxruntime.InferenceSession("p.onnx").run(None, {"states": states})[0] == -0.5


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("fit absent.csv -o p", "absent.csv: no such file"),
        ("fit logs.csv", "-o/--output"),
        ("fit logs.csv -o p --method magic", "unknown method"),
        ("fit logs.csv -o p --method doubil", "simulator"),
        ("fit logs.csv -o p --method bc --steps 0", "at least 1"),
        ("fit logs.csv -o p --method two_stage --action-bounds 1 -1", "low bound"),
        ("fit logs.csv -o p --action-bounds a b", "not a number"),
        ("diagnose logs.csv --states \x1b[2Jz", r"named \x1b[2Jz"),
        ("predict logs.csv true.safetensors -o p", "not a steadyhand policy"),
        ("polish", "invalid choice"),
    ],
)
def test_errors_are_one_line(run, logs, command, cause):
    status, _, err = run(command)
    assert (status, err.count("\n")) == (2, 1)
    assert cause in err
    assert not Path("p").exists()


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_bars_appear_only_on_a_terminal(capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    with showing_progress():
        logging.getLogger("steadyhand.training").info("Training", extra={"progress": (1, 4)})
    assert ("Training  25%" in capsys.readouterr().err) == is_terminal
