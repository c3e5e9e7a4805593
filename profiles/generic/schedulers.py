"""What PBS, SGE and LSF call the same things. Adapt a flag here if your site differs."""

import getpass
from pathlib import Path
from typing import NamedTuple


class Scheduler(NamedTuple):
    submit: str  # reads the job's script from standard input
    queue: str
    account: str
    unfinished: list[str]  # prints the user's jobs, each line starting with a job's number
    cancel: str


SCHEDULERS = {
    "pbs": Scheduler(
        submit="qsub -V -S /bin/sh -N {name} -j oe -o {log}"
        " -l select=1:ncpus={threads}:mem={mem_mb}mb -l walltime={clock}",
        queue="-q",
        account="-A",
        unfinished=["qstat", "-u", getpass.getuser()],
        cancel="qdel",
    ),
    "sge": Scheduler(
        submit="qsub -terse -V -S /bin/sh -N {name} -j y -o {log}"
        " -pe smp {threads} -l mem_free={mem_mb_per_thread}M -l h_rt={clock}",
        queue="-q",
        account="-P",
        unfinished=["qstat", "-u", getpass.getuser()],
        cancel="qdel",
    ),
    "lsf": Scheduler(
        submit="bsub -J {name} -o {log} -n {threads}"
        " -R span[hosts=1] -R rusage[mem={mem_mb}MB] -M {mem_mb}MB -W {minutes}",
        queue="-q",
        account="-P",
        unfinished=["bjobs"],
        cancel="bkill",
    ),
}


class Job(NamedTuple):
    """Snakemake passes a job to status.py and cancel.py as one word, which holds all of this."""

    scheduler: str
    number: str
    log: str

    @classmethod
    def parse(cls, word: str) -> "Job":
        return cls(*word.split(":", 2))

    def __str__(self) -> str:
        return ":".join(self)


def exit_file(log: str | Path) -> Path:
    """Where the job writes its exit status, which not every scheduler remembers."""
    return Path(log).with_suffix(".exit")
