"""What every script does at its start, and the folders that hold one file for each seed."""

import atexit
import logging
import os
import platform
import sys
import tempfile
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from steadyhand.errors import InputError
from steadyhand.seeds import derive_seed


def start(snakemake: Any) -> None:
    """Send all output to the job's log. The cause of a failure goes to the terminal as well."""
    terminal = os.dup(sys.stderr.fileno())
    with open(snakemake.log[0], "wb") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    logging.basicConfig(format="%(asctime)s %(name)s: %(message)s")
    logging.getLogger("steadyhand").setLevel(logging.INFO)

    def explain(kind: type[BaseException], error: BaseException, trace: Any) -> None:
        cause = str(error) if isinstance(error, InputError) else f"{kind.__name__}: {error}"
        os.write(terminal, f"{snakemake.rule} failed: {cause}\n".encode(errors="replace"))
        if isinstance(error, InputError):
            print(cause, file=sys.stderr)
        else:
            traceback.print_exception(kind, error, trace)

    sys.excepthook = explain
    atexit.register(_log_ending)


def _log_ending() -> None:
    """Under conda a job's packages are not those of the launcher, which provenance.json lists."""
    names = sorted({name.partition(".")[0] for name in sys.modules} - sys.stdlib_module_names)
    versions = {
        name: getattr(sys.modules.get(name), "__dict__", {}).get("__version__") for name in names
    }
    listed = ", ".join(f"{name} {version}" for name, version in versions.items() if version)
    logging.getLogger(__name__).info(
        "used %.1f s of CPU, with Python %s, %s",
        time.process_time(),
        platform.python_version(),
        listed,
    )


def job_seeds(snakemake: Any, *purpose: str) -> dict[int, int]:
    """For each of a study's seeds, the seed of its stream under this noise and for this purpose."""
    root, labels = snakemake.params.seeds["root"], snakemake.params.seeds["study"]
    identity = (snakemake.wildcards.study, snakemake.wildcards.noise, *purpose)
    return {label: derive_seed(root, *identity, label) for label in labels}


def seed_file(folder: str | Path, seed: int, part: str = "") -> Path:
    return Path(folder, f"seed{seed}{part and '-'}{part}.safetensors")


@contextmanager
def atomic_folder(path: str) -> Iterator[Path]:
    """Yield a scratch folder that takes the name `path` only if the block succeeds."""
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=Path(path).parent) as scratch:
        folder = Path(scratch, "folder")  # Unlike its parent, it gets the usual permissions.
        folder.mkdir()
        yield folder
        folder.rename(path)
