#!/bin/sh
""":"
exec "${STEADYHAND_PYTHON:-python3}" "$0" "$@" # The workflow's own: a site's may be too old.

Submit the job script that Snakemake wrote, and print the job for status.py to follow.
"""

import json
import math
import re
import shlex
import subprocess
import sys
import uuid
from pathlib import Path

from schedulers import SCHEDULERS, Job, exit_file

LOGS = Path(".snakemake/cluster_logs")


def submit(script: Path) -> Job:
    (line,) = re.findall(r"^# properties = (.*)$", script.read_text(), re.MULTILINE)
    job = json.loads(line)
    resources, threads = job["resources"], job["threads"]
    if resources.get("scheduler") not in SCHEDULERS:
        sys.exit(f"set scheduler to one of {', '.join(SCHEDULERS)} under default-resources")
    scheduler = SCHEDULERS[resources["scheduler"]]

    name = job.get("rule") or job["groupid"]
    log = LOGS / f"{name}-{uuid.uuid4().hex[:12]}.log"
    LOGS.mkdir(parents=True, exist_ok=True)
    minutes = math.ceil(resources["runtime"])
    fields = {
        "name": name,
        "log": log.resolve(),
        "threads": threads,
        "mem_mb": resources["mem_mb"],
        "mem_mb_per_thread": math.ceil(resources["mem_mb"] / threads),
        "minutes": minutes,
        "clock": f"{minutes // 60:02}:{minutes % 60:02}:00",
    }
    command = [word.format(**fields) for word in scheduler.submit.split()]
    for key, flag in (("queue", scheduler.queue), ("account", scheduler.account)):
        if key in resources:
            command += [flag, str(resources[key])]

    run, record = (shlex.quote(str(path.resolve())) for path in (script, exit_file(log)))
    wrapper = f"#!/bin/sh\nsh {run}\necho $? > {record}\n"
    reply = subprocess.run(command, input=wrapper, stdout=subprocess.PIPE, text=True, check=False)
    found = re.search(r"^(?:Job <)?(\d+(?:\.[\w.-]+)?)", reply.stdout, re.MULTILINE)
    if reply.returncode or not found:
        sys.exit(f"{shlex.join(command)} submitted nothing. {reply.stdout}")
    return Job(resources["scheduler"], found[1], str(log))


if __name__ == "__main__":
    print(submit(Path(sys.argv[1])))
