"""Setting up the process that starts the jobs."""

import os
import re
import sys
from pathlib import Path
from typing import Any

from steadyhand.plugins import LIBRARY


def prepare_jobs(workflow_folder: Path) -> None:
    """Make jobs run the code whose edits are tracked, even if another copy is installed."""
    if LIBRARY.is_relative_to(workflow_folder):
        paths = [str(LIBRARY.parent), os.environ.get("PYTHONPATH", "")]
        os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    # Snakemake limits OpenMP and BLAS to a job's threads, but does not know of Numba.
    os.environ["NUMBA_NUM_THREADS"] = "1"
    os.environ["STEADYHAND_PYTHON"] = sys.executable  # For the scripts of profiles/generic.


def keep_names_as_text(workflow: Any) -> None:
    """Snakemake runs a resource as Python if it can, and `all.q` or `all` then is no queue."""
    defaults = workflow.resource_settings._parsed_default_resources
    for name in {"queue", "account", "slurm_partition", "slurm_account"} & set(defaults):
        if re.fullmatch(r"[\w.@,-]+", text := str(defaults[name].raw)):
            defaults[name] = defaults[name].from_cli_expression(name, repr(text))


def stop_polling(workflow: Any) -> None:
    """Drop Snakemake's default limit of 100 jobs a second, which no run here comes near.

    For its sake, every job that ends starts one more timer that wakes the scheduler each second,
    to work out all waiting jobs anew. A limit that the user set is kept.
    """
    limiter = workflow.scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


def cap_cores(workflow: Any) -> None:
    """Run no more jobs than there are cores, or the expert would crawl while all else waits."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if workflow.local_exec and usable and usable < workflow.cores:
        workflow.scheduler.resources["_cores"] = usable
