"""The Slurm profile on a real Slurm, which with_slurm.sh starts."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest
import yaml

pytestmark = pytest.mark.slurm

# The profile polls as gently as a shared cluster asks. Here nobody else waits.
PROFILE = ("--profile", "profiles/slurm", "--slurm-init-seconds-before-status-checks", 1)
PROFILE += ("--seconds-between-status-checks", 1)
SUBMIT = {"cores": 1, "timeout": 1800}


def submitted(output, columns):
    """What Slurm recorded of each job that Snakemake's output says it submitted."""
    numbers = re.findall(r"submitted with SLURM jobid (\d+)", output)
    assert numbers, output
    query = ["squeue", "--noheader", "--states=all", "--sort=i", f"--jobs={','.join(numbers)}"]
    return subprocess.check_output([*query, f"--format={columns}"], text=True).splitlines()


def test_the_quick_paper_study_gives_the_tables_of_a_local_run(fresh, tmp_path):
    config = yaml.safe_load((fresh.root / "config" / "quick.yaml").read_text())
    # Slurm spends seconds on each job, and the other studies repeat this one's rules.
    config["studies"] = {"paper": config["studies"]["paper"]}
    config["logs"]["example"]["path"] = "config/example_logs.csv"
    fresh.configure(config | {"results": "results"})
    local = replace(fresh, root=shutil.copytree(fresh.root, tmp_path / "local"))
    local.run("study_paper")
    output = fresh.run(*PROFILE, **SUBMIT)

    assert set(submitted(output, "%T")) == {"COMPLETED"}
    assert "studies/paper/scores.csv" in local.tables()
    assert local.tables().items() <= fresh.tables().items()
    assert (fresh.results / "report.html").exists()


def test_another_working_directory_and_partition(fresh, reference, tmp_path):
    profile = fresh.root / "profiles" / "slurm" / "profile.yaml"
    profile.write_text(
        profile.read_text().replace("# slurm_partition: short", "slurm_partition: other")
    )
    elsewhere = replace(fresh, root=tmp_path / "elsewhere")
    output = fresh.run(*PROFILE, "--directory", elsewhere.root, **SUBMIT)

    assert set(submitted(output, "%P %T")) == {"other COMPLETED"}
    assert elsewhere.tables() == reference.tables()
    assert not fresh.results.exists()


def test_a_failing_job_is_retried_with_more_and_its_log_is_named(fresh):
    (fresh.root / "empty.csv").touch()
    fresh.configure({"logs": {"bad": {"path": "empty.csv"}}})
    status, output = fresh.attempt(*PROFILE, **SUBMIT)

    log = "results/logs/read_logs/bad.log"
    assert status != 0
    assert log in output.partition("Error in rule read_logs")[2], output
    assert "empty.csv" in (fresh.root / log).read_text()
    assert submitted(output, "%T") == ["FAILED"] * 3
    minutes = [int(limit.partition(":")[0]) for limit in submitted(output, "%l")]
    megabytes = [int(limit.removesuffix("M")) for limit in submitted(output, "%m")]
    for first, second, third in (minutes, megabytes):
        assert first < second < third
