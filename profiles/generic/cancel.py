#!/bin/sh
""":"
exec "${STEADYHAND_PYTHON:-python3}" "$0" "$@" # The workflow's own: a site's may be too old.

Cancel jobs that submit.py printed.
"""

import subprocess
import sys

from schedulers import SCHEDULERS, Job

if __name__ == "__main__":
    jobs = [Job.parse(word) for word in sys.argv[1:]]
    cancel = SCHEDULERS[jobs[0].scheduler].cancel
    sys.exit(subprocess.call([cancel, *(job.id for job in jobs)]))
