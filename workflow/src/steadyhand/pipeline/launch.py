"""Setting up the process that starts the jobs."""

import os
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


def cap_cores(workflow: Any) -> None:
    """Run no more jobs than there are cores, or the expert would crawl while all else waits."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if workflow.local_exec and usable and usable < workflow.cores:
        workflow.scheduler.resources["_cores"] = usable
