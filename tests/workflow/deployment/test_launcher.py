"""`steadyhand workflow`, outside the checkout."""

import subprocess
import sys


def plan(folder, *arguments):
    command = [sys.executable, "-m", "steadyhand", "workflow", "--dry-run", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_a_shipped_config_is_found_by_its_name(tmp_path):
    assert "results-logs/report.html" in plan(tmp_path, "--configfile=config/logs.yaml").stdout


def test_the_users_file_comes_first_and_its_failure_is_passed_on(tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config" / "logs.yaml").write_text("misspelt: 1\n")
    done = plan(tmp_path, "--configfile", "config/logs.yaml")
    assert done.returncode == 1
    assert "misspelt" in done.stdout + done.stderr
