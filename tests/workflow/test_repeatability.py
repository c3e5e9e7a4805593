"""The same tables come out on any number of cores, and after a kill or a full disk."""

import json
import os
import resource
import shutil
import signal
import subprocess
import time

import numpy as np

from steadyhand.files.demonstrations import load_demonstrations


def test_one_core_gives_the_tables_of_eight(fresh, reference):
    fresh.run("tables", cores=1)
    assert fresh.tables() == reference.tables()
    assert len(fresh.rows("scores.csv")) == 4 * 2 * 7  # Methods and expert, seeds, metrics.


def test_no_two_sets_of_episodes_share_a_start(reference):
    files = [
        *(reference.results / "demonstrations").rglob("seed*"),
        *(reference.results / "test_states").rglob("seed*-noisy*"),
    ]
    starts = [states[0] for file in files for states, _ in load_demonstrations(file)]
    assert len(np.unique(starts, axis=0)) == len(starts) == 2 * (20 + 2)


def test_the_configs_seed_changes_the_data(finished, reference):
    data = "results/demonstrations/tiny/ma2/20"
    finished.run(data, "--config", "seed=1")
    old, new = (each.root / data / "seed0.safetensors" for each in (reference, finished))
    assert not np.isin(load_demonstrations(new).states, load_demonstrations(old).states).any()


def test_a_killed_run_resumes(finished, reference):
    command = finished.command("study_tiny", "--forcerun", "results/policies/tiny/ma2/bc/20")
    log = finished.results / "logs/train/tiny/ma2/bc/20.log"
    log.unlink()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=finished.root, start_new_session=True, **quiet) as run:
        while not log.exists():
            assert run.poll() is None
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
    # The worst that a kill could leave, were outputs not written atomically.
    policies = finished.results / "policies/tiny/ma2/bc/20"
    policies.mkdir(exist_ok=True)
    (policies / "seed0.safetensors").write_bytes(b"half")
    (finished.results / "learning_curves/tiny/ma2/bc/20.csv").write_text("study,noise\ntiny,m")
    shutil.rmtree(finished.results / "tables/studies")

    finished.run("--unlock")
    finished.run("study_tiny")
    assert finished.tables() == reference.tables()


def test_a_run_resumes_after_a_full_disk(finished, reference):
    def no_room_for_demonstrations():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64_000, 64_000))

    for folder in ("demonstrations", "policies", "scores", "tables"):
        shutil.rmtree(finished.results / folder)
    status, output = finished.attempt("method_bc", preexec_fn=no_room_for_demonstrations)
    assert status != 0
    assert "demonstrate failed" in output and "File too large" in output
    assert not [path for path in finished.results.glob("demonstrations/**/*") if path.is_file()]

    finished.run("method_bc")
    assert finished.rows("methods/bc.csv") == reference.rows("methods/bc.csv")


def test_results_record_what_made_them(finished):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        return subprocess.check_output(["git", *identity, *arguments], cwd=finished.root, text=True)

    assert json.loads((finished.results / "provenance.json").read_text())["commit"] is None
    (finished.root / ".gitignore").write_text("__pycache__\n")
    git("init", "--quiet")
    git("add", "workflow", "config", "envs")
    git("commit", "--quiet", "--no-gpg-sign", "--message", "Start")
    finished.edit("study/report/tables.py")
    (finished.library / "methods" / "untracked.py").write_text("NOT_YET_ADDED = 1\n")
    finished.run()

    record = json.loads((finished.results / "provenance.json").read_text())
    assert record["commit"] == git("rev-parse", "HEAD").strip()
    assert "+EDITED = True" in record["uncommitted_changes"]
    assert "+NOT_YET_ADDED = 1" in record["uncommitted_changes"]
    assert record["config"]["seed"] == 0  # A default, which tiny.yaml leaves out.
    assert record["config"]["studies"]["tiny"]["noises"]["ma2"]["sizes"] == [20]
    assert record["packages"]["numpy"] == np.__version__
    assert [job["rule"] for job in record["jobs"] if job["runs_now"]] == ["write_report"]
    assert len(list((finished.results / "provenance").iterdir())) == 2
    assert record["commit"] in (finished.results / "report.html").read_text()
    assert f"numpy {np.__version__}" in (finished.results / "logs/train_expert/lqg.log").read_text()
