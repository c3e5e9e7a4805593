"""Copies of the project in which tests edit files and run Snakemake."""

import csv
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Checkout:
    root: Path

    @property
    def library(self):
        return self.root / "workflow" / "src" / "steadyhand"

    @property
    def results(self):
        return self.root / "results"

    def command(self, *arguments, cores=8, config="tiny.yaml"):
        options = ["--cores", str(cores), "--configfile", str(self.root / config)]
        return [sys.executable, "-m", "snakemake", *options, "--nocolor", *map(str, arguments)]

    def attempt(self, *arguments, cores=8, config="tiny.yaml", **options):
        """Snakemake's exit status and all that it printed."""
        done = subprocess.run(
            self.command(*arguments, cores=cores, config=config),
            cwd=self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
            **options,
        )
        return done.returncode, done.stdout

    def run(self, *arguments, **options):
        status, output = self.attempt(*arguments, **options)
        assert status == 0, output
        return output

    def planned(self, *arguments, **options):
        """The jobs that would run, named by their logs, as in "train/tiny/ma2/bc/20"."""
        output = self.run(*arguments, "--dry-run", **options)
        return set(re.findall(r"^ +log: results[^/]*/logs/(.*)\.log$", output, re.MULTILINE))

    def edit(self, module):
        with (self.library / module).open("a") as file:
            file.write("\nEDITED = True\n")

    def config(self):
        return yaml.safe_load((self.root / "tiny.yaml").read_text())

    def configure(self, config):
        (self.root / "tiny.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

    def rows(self, table):
        with (self.results / "tables" / table).open(newline="") as file:
            return list(csv.DictReader(file))

    def tables(self):
        folder = self.results / "tables"
        return {os.path.relpath(file, folder): file.read_bytes() for file in folder.rglob("*.csv")}


def copy_project(root):
    for folder in ("workflow", "config", "envs", "profiles"):
        shutil.copytree(ROOT / folder, root / folder)
    shutil.copy(ROOT / "Snakefile", root)
    shutil.copy(Path(__file__).with_name("tiny.yaml"), root)
    return Checkout(root)


@pytest.fixture
def fresh(tmp_path):
    return copy_project(tmp_path / "fresh")


@pytest.fixture(scope="session")
def reference(tmp_path_factory):
    """A finished run of the tiny config on eight cores. Tests only read it."""
    checkout = copy_project(tmp_path_factory.mktemp("reference") / "project")
    checkout.run()
    return checkout


@pytest.fixture
def finished(reference, tmp_path):
    """The finished run, moved to another folder."""
    return Checkout(shutil.copytree(reference.root, tmp_path / "moved" / "with a space"))
