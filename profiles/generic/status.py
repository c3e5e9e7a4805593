#!/bin/sh
""":"
exec "${STEADYHAND_PYTHON:-python3}" "$0" "$@" # The workflow's own: a site's may be too old.

Print `running`, `success` or `failed` for a job that submit.py printed.
"""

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


def listed_state(job: Job) -> str | None:
    """None if the job is gone. A scheduler's silence is no reason to run a job twice."""
    scheduler = SCHEDULERS[job.scheduler]
    jobs = subprocess.run(scheduler.unfinished, capture_output=True, text=True, check=False)
    if jobs.returncode and "No unfinished job" not in jobs.stdout + jobs.stderr:
        return "unknown"
    number = job.id.partition(".")[0]  # A listing cuts the server's name short.
    line = re.search(rf"^ *{number}\b.*", jobs.stdout, re.MULTILINE)
    return line[0].split()[scheduler.state_column] if line else None


def status(job: Job) -> str:
    if outcome := recorded(job):
        return outcome
    if state := listed_state(job):
        scheduler = SCHEDULERS[job.scheduler]
        if not re.fullmatch(scheduler.stuck, state):
            return "running"
        # Left in the queue, it could be released later and run beside its retry.
        print(f"Job {job.id} is stuck in the state {state}, so it is cancelled.", file=sys.stderr)
        subprocess.run([scheduler.cancel, job.id], stdout=sys.stderr, check=False)
        return "failed"
    # Either it was killed at a limit, or its exit status has yet to cross the shared disk.
    time.sleep(DISK_DELAY_SECONDS)
    return recorded(job) or "failed"


if __name__ == "__main__":
    print(status(Job.parse(sys.argv[1])))
