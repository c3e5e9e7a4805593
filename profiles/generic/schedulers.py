"""What PBS, SGE and LSF call the same things. Adapt a flag here if your site differs."""

import getpass
from pathlib import Path
from typing import NamedTuple


class Scheduler(NamedTuple):
    submit: str  # reads the job's script from standard input
    queue: str
    account: str
    unfinished: list[str]  # prints the user's jobs, each line starting with a job's number
    state_column: int  # of those lines
    stuck: str  # matches the states that only a person can end
    cancel: str


SCHEDULERS = {
    "pbs": Scheduler(
        submit="qsub -V -S /bin/sh -N {name} -j oe -o {log}"
        " -l select=1:ncpus={threads}:mem={mem_mb}mb -l walltime={clock}",
        queue="-q",
        account="-A",
        unfinished=["qstat", "-u", getpass.getuser()],
        state_column=-2,
        stuck="H",
        cancel="qdel",
    ),
    "sge": Scheduler(
        submit="qsub -terse -V -S /bin/sh -N {name} -j y -o {log}"
        " -pe smp {threads} -l mem_free={mem_mb_per_thread}M -l h_rt={clock}",
        queue="-q",
        account="-P",
        unfinished=["qstat", "-u", getpass.getuser()],
        state_column=4,
        stuck="E.*|h.*qw",
        cancel="qdel",
    ),
    "lsf": Scheduler(
        submit="bsub -J {name} -o {log} -n {threads}"
        " -R span[hosts=1] -R rusage[mem={mem_mb}MB] -M {mem_mb}MB -W {minutes}",
        queue="-q",
        account="-P",
        unfinished=["bjobs"],
        state_column=2,
        stuck="PSUSP",
        cancel="bkill",
    ),
}


class Job(NamedTuple):
    """Snakemake passes a job to status.py and cancel.py as one word, which holds all of this."""

    scheduler: str
    id: str  # a number, which PBS follows with its server: 41.head
    log: str

    @classmethod
    def parse(cls, word: str) -> Job:
        return cls(*word.split(":", 2))

    def __str__(self) -> str:
        return ":".join(self)


def exit_file(log: str | Path) -> Path:
    """Where the job writes its exit status, which not every scheduler remembers."""
    return Path(log).with_suffix(".exit")
