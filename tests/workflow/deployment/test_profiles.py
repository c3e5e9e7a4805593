"""Job groups, and the generic profile against stand-ins for a scheduler's commands."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

REPLIES = {"pbs": "41.head", "sge": "41", "lsf": "Job <41> is submitted to queue <short>."}
LISTINGS = {
    "pbs": "41.he* me short train 7 1 2 900mb 01:05 {} 00:01",
    "sge": "   41 0.5 train me {} 01/04/2027 12:00:00 1",
    "lsf": "41 me {} short",
}
RUNNING = {"pbs": "R", "sge": "r", "lsf": "RUN"}
IDS = {"pbs": "41.head", "sge": "41", "lsf": "41"}
COMMANDS = {
    "pbs": ("qsub", "qstat", "qdel"),
    "sge": ("qsub", "qstat", "qdel"),
    "lsf": ("bsub", "bjobs", "bkill"),
}
REQUESTS = {
    "pbs": ["-l select=1:ncpus=2:mem=900mb", "-l walltime=01:05:00", "-q short", "-A lab"],
    "sge": ["-pe smp 2", "-l mem_free=450M", "-l h_rt=01:05:00", "-q short", "-P lab"],
    "lsf": ["-n 2", "-R rusage[mem=900MB]", "-W 65", "-q short", "-P lab"],
}


@pytest.fixture
def mock(tmp_path, monkeypatch):
    """Put a shell script on the PATH. It records its arguments in the file that is returned."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(tmp_path)

    def define(name, body=""):
        (folder / name).write_text(f'#!/bin/sh\necho "$@" >> "$0.calls"\n{body}\n')
        (folder / name).chmod(0o755)
        return folder / f"{name}.calls"

    return define


@pytest.fixture
def call(pytestconfig):
    folder = pytestconfig.rootpath / "profiles" / "generic"
    return lambda script, word: subprocess.check_output([folder / script, word], text=True).strip()


def job_script(scheduler, body):
    resources = {"mem_mb": 900, "runtime": 65, "queue": "short", "account": "lab"}
    job = {"rule": "train", "threads": 2, "resources": {"scheduler": scheduler, **resources}}
    Path("a job.sh").write_text(f"#!/bin/sh\n# properties = {json.dumps(job)}\n{body}\n")
    return "a job.sh"


@pytest.mark.parametrize("scheduler", COMMANDS)
@pytest.mark.parametrize(("code", "outcome"), [(0, "success"), (3, "failed")])
def test_a_job_is_submitted_followed_and_cancelled(mock, call, scheduler, code, outcome):
    submit, listing, cancel = COMMANDS[scheduler]
    requests = mock(submit, f"cat > queued.sh; echo '{REPLIES[scheduler]}'")
    mock(listing, f"echo 'JOBID USER'; echo '{LISTINGS[scheduler].format(RUNNING[scheduler])}'")
    cancelled = mock(cancel)

    job = call("submit.py", job_script(scheduler, f"exit {code}"))
    assert all(request in requests.read_text() for request in REQUESTS[scheduler])
    assert call("status.py", job) == "running"
    call("cancel.py", job)
    assert cancelled.read_text() == f"{IDS[scheduler]}\n"
    subprocess.check_call(["sh", "queued.sh"])
    assert call("status.py", job) == outcome


@pytest.mark.parametrize(
    ("scheduler", "waiting", "stuck"),
    [("pbs", "Q", "H"), ("sge", "qw", "Eqw"), ("sge", "hr", "hqw"), ("lsf", "PEND", "PSUSP")],
)
def test_a_stuck_job_is_cancelled_and_has_failed(mock, call, scheduler, waiting, stuck):
    submit, listing, cancel = COMMANDS[scheduler]
    mock(submit, f"echo '{REPLIES[scheduler]}'")
    cancelled = mock(cancel, "echo deleted")
    job = call("submit.py", job_script(scheduler, "exit 0"))
    mock(listing, f"echo '{LISTINGS[scheduler].format(waiting)}'")
    assert call("status.py", job) == "running" and not cancelled.exists()
    mock(listing, f"echo '{LISTINGS[scheduler].format(stuck)}'")
    assert call("status.py", job) == "failed"
    assert cancelled.read_text() == f"{IDS[scheduler]}\n"


@pytest.mark.parametrize(
    ("given", "planned"), [("all", "all"), ("'all.q'", "all.q"), ("'a' + 'b'", "ab")]
)
def test_a_partition_is_a_name_unless_it_is_plainly_python(fresh, given, planned):
    options = ("--profile", "profiles/slurm", "--default-resources", f"slurm_partition={given}")
    assert f"slurm_partition={planned}" in fresh.run("experts", "--dry-run", *options, cores=1)


def test_a_job_has_failed_once_the_scheduler_says_that_it_is_gone(mock, call):
    mock("qsub", "echo 41.head")
    job = call("submit.py", job_script("pbs", "exit 0"))
    mock("qstat", "echo 'cannot connect to server' >&2; exit 1")
    assert call("status.py", job) == "running"
    mock("qstat", "echo '411.head me short train'")
    assert call("status.py", job) == "failed"


def test_the_generic_profile_gives_the_tables_of_a_local_run(mock, fresh, reference):
    shutil.copytree(reference.results, fresh.results)
    shutil.rmtree(fresh.results / "tables")
    for made in ("policies", "scores"):
        shutil.rmtree(fresh.results / made / "tiny" / "ma2" / "bc")
    requests = mock("qsub", "sh >&2; echo $$.head")
    mock("python3", "exit 1")  # A site's own, which is too old.
    settings = fresh.root / "profiles/generic/profile.yaml"
    settings.write_text(settings.read_text().replace("# queue: all.q", "queue: all.q"))

    profile = ("--profile", "profiles/generic", "--seconds-between-status-checks", 1)
    fresh.run("method_bc", *profile, cores=1, timeout=600)
    assert "-N fits" in requests.read_text() and "-q all.q" in requests.read_text()
    assert fresh.rows("methods/bc.csv") == reference.rows("methods/bc.csv")


def test_the_full_run_submits_dozens_of_jobs(fresh):
    plan = fresh.run(
        "--dry-run", "--profile", "profiles/slurm", cores=1, config="config/config.yaml"
    )
    groups = len(re.findall(r"Group job \w+", plan))
    alone = len(re.findall(r"^rule \w+:", plan, re.MULTILINE))
    jobs = int(re.search(r"^total +(\d+)", plan, re.MULTILINE)[1])
    assert 24 <= groups <= groups + alone < 100 < jobs
