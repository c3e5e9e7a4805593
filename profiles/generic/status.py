#!/usr/bin/env python3
"""Print `running`, `success` or `failed` for a job that submit.py printed."""

import re
import subprocess
import sys
import time

from schedulers import SCHEDULERS, Job, exit_file

DISK_DELAY_SECONDS = 10


def recorded(job: Job) -> str | None:
    record = exit_file(job.log)
    code = record.read_text().strip() if record.exists() else ""
    if not code:
        return None
    return "success" if code == "0" else "failed"


def may_be_queued(job: Job) -> bool:
    """True also when the scheduler does not answer: silence is no reason to run a job twice."""
    command = SCHEDULERS[job.scheduler].unfinished
    jobs = subprocess.run(command, capture_output=True, text=True, check=False)
    if jobs.returncode and "No unfinished job" not in jobs.stdout + jobs.stderr:
        return True
    return job.number in re.findall(r"^\s*(\d+)", jobs.stdout, re.MULTILINE)


def status(job: Job) -> str:
    if outcome := recorded(job):
        return outcome
    if may_be_queued(job):
        return "running"
    # Either it was killed at a limit, or its exit status has yet to cross the shared disk.
    time.sleep(DISK_DELAY_SECONDS)
    return recorded(job) or "failed"


if __name__ == "__main__":
    print(status(Job.parse(sys.argv[1])))
